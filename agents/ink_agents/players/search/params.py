"""How the champion spends its effort."""

import numpy as np

from ink_agents.players.search.lookahead import NARROW, PRIOR, TURN_WORTH
from ink_agents.players.search.variations import Breadth, breadth_of
from ink_env.kernels import Array, Bool, Float64, Int64, Struct, dtype_of


class SearchParams(Struct):
    effort: Int64  # positions that the network may judge for one decision
    variations: Int64
    gap: Float64  # variations that score this far below the best are not tried
    prior: Float64  # the rollouts that the network's own opinion of a variation counts as
    margin: Float64  # the chance of winning that a turn of margin is worth
    turns: Int64  # that a rollout lasts
    decay: Float64  # λ: the share of a rollout's value that comes from beyond each of its turns
    sampling_cost: Float64  # racing: the chance of winning that a position must gain. 0 is sequential halving
    crossing_bonus: Float64  # log-odds: a rollout plays the rest of that turn worse than the search will
    stratified: Bool  # whether the determinizations take Sumi's next colours in due proportion
    finalists: Int64  # halving: when so few variations remain, rollouts begin to count a turn later
    effort_exponent: Float64  # halving: how steeply the effort falls as the result grows certain
    now: Breadth
    last: Breadth  # in the last turn, where there is no future to spend the effort on
    later: Breadth  # in the first turn of a rollout
    latest: Breadth  # in the others
    later_last: Breadth  # in a rollout that reaches the last turn


SEARCH_PARAMS = dtype_of(SearchParams)
WIDEST_LAST = breadth_of(shortlist=128, later_shortlist=32, per_tile=32, beam=64, gap=100.0, per_opening=3)
WIDE_LAST = breadth_of(shortlist=80, later_shortlist=24, per_tile=32, beam=32, gap=20.0, per_opening=3)
WIDE = breadth_of(shortlist=80, later_shortlist=12, per_tile=16, beam=24, gap=1.8, per_opening=5)
MODEST = breadth_of(shortlist=32, later_shortlist=4, per_tile=8, beam=8, gap=0.8, per_opening=3)
QUICK = breadth_of(shortlist=6, later_shortlist=4, per_tile=2, beam=1, gap=0.0, per_opening=1, eager=True)
QUICKEST = breadth_of(shortlist=4, later_shortlist=3, per_tile=1, beam=1, gap=0.0, per_opening=1, eager=True)
QUICK_LAST = breadth_of(
    shortlist=10, later_shortlist=5, per_tile=3, beam=3, gap=20.0, per_opening=1, eager=True
)


def params_for(effort: int, design: int) -> Array:
    """Shape (1,). A network of design 1 keeps its own search, so that stored runs play as they did."""
    params = np.zeros(1, SEARCH_PARAMS)
    settings = (_halving if design == 1 else _racing)(effort) | {"effort": effort, "margin": TURN_WORTH}
    for name, value in settings.items():
        params[name] = value
    return params


def _halving(effort: int) -> dict[str, object]:
    return {
        "variations": 24 if effort >= 4000 else 12,
        "gap": 1.2,
        "prior": PRIOR,
        "turns": 1,
        "finalists": 3,
        "effort_exponent": 0.25,
        "now": breadth_of(shortlist=64, later_shortlist=12, per_tile=16, beam=24, gap=1.5, per_opening=5),
        "last": WIDEST_LAST,
        "later": NARROW,
        "later_last": NARROW,
    }


def _racing(effort: int) -> dict[str, object]:
    # Weighing more moves, and looking a second turn ahead, pay only when there are rollouts to spare.
    ample = effort >= 3000
    return {
        "variations": 20 if ample else 6,
        "gap": 2.6 if ample else 1.2,
        "prior": PRIOR,
        "turns": 2 if ample else 1,
        "decay": 0.62,
        "sampling_cost": 0.06 / effort,
        "crossing_bonus": 0.12,
        "stratified": True,
        "now": WIDE if ample else MODEST,
        "last": WIDE_LAST,
        "later": QUICK,
        "latest": QUICKEST,
        "later_last": QUICK_LAST,
    }
