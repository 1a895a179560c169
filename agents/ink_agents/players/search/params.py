"""How the champion spends its effort."""

import numpy as np

from ink_agents.players.search.lookahead import NARROW, PRIOR, TURN_WORTH
from ink_agents.players.search.variations import Breadth, breadth_of
from ink_env.kernels import Array, Float64, Int64, Struct, dtype_of


class SearchParams(Struct):
    effort: Int64  # positions that the network may judge for one decision
    variations: Int64
    gap: Float64  # variations that score this far below the best are not tried
    prior: Float64  # the rollouts that the network's own opinion of a variation counts as
    margin: Float64  # the chance of winning that a turn of margin is worth
    turns: Int64  # that a rollout lasts
    decay: Float64  # λ: the share of a rollout's value that comes from beyond each of its turns
    price: Float64  # racing: the chance of winning that a position must gain. 0 is sequential halving
    finalists: Int64  # halving: when so few variations remain, rollouts begin to count a turn later
    thrift: Float64  # halving: how steeply the effort falls as the result grows certain
    now: Breadth
    last: Breadth  # in the last turn, where there is no future to spend the effort on
    later: Breadth  # within a rollout


SEARCH_PARAMS = dtype_of(SearchParams)
WIDEST_LAST = breadth_of(shortlist=128, later_shortlist=32, per_tile=32, beam=64, gap=100.0, per_opening=3)
WIDE_LAST = breadth_of(shortlist=48, later_shortlist=12, per_tile=16, beam=16, gap=100.0, per_opening=3)
WIDE = breadth_of(shortlist=80, later_shortlist=12, per_tile=16, beam=24, gap=1.8, per_opening=5)
MODEST = breadth_of(shortlist=32, later_shortlist=4, per_tile=8, beam=8, gap=0.8, per_opening=3)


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
        "thrift": 0.25,
        "now": breadth_of(shortlist=64, later_shortlist=12, per_tile=16, beam=24, gap=1.5, per_opening=5),
        "last": WIDEST_LAST,
        "later": NARROW,
    }


def _racing(effort: int) -> dict[str, object]:
    # Weighing more moves, and looking a second turn ahead, pay only when there are rollouts to spare.
    ample = effort >= 3000
    return {
        "variations": 16,
        "gap": 2.2 if ample else 1.2,
        "prior": 2.0,
        "turns": 2 if ample else 1,
        "decay": 0.5,
        "price": 0.036 / effort,
        "now": WIDE if ample else MODEST,
        "last": WIDE_LAST,
        "later": NARROW,
    }
