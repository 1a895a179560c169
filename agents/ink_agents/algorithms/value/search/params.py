"""How the champion spends its effort."""

import numpy as np

from ink_agents.algorithms.value.search.lookahead import PRIOR, TURN_WORTH
from ink_agents.algorithms.value.search.variations import Breadth, breadth_of
from ink_env.kernels import Array, Float64, Int64, Struct, dtype_of


class SearchParams(Struct):
    effort: Int64  # positions that the network may judge for one decision
    variations: Int64
    gap: Float64  # variations that score this far below the best are not tried
    prior: Float64  # the rollouts that the network's own opinion of a variation counts as
    margin: Float64  # the chance of winning that a turn of margin is worth
    turns: Int64  # that a rollout lasts
    decay: Float64  # λ: the share of a rollout's value that comes from beyond each of its turns
    sampling_cost: Float64  # the chance of winning that a position must gain
    crossing_bonus: Float64  # log-odds: a rollout plays the rest of that turn worse than the search will
    now: Breadth
    last: Breadth  # in the last turn, where there is no future to spend the effort on
    later: Breadth  # in the first turn of a rollout
    latest: Breadth  # in the others
    later_last: Breadth  # in a rollout that reaches the last turn


SEARCH_PARAMS = dtype_of(SearchParams)
WIDE_LAST = breadth_of(shortlist=80, later_shortlist=24, per_tile=32, beam=32, gap=20.0, per_opening=3)
WIDE = breadth_of(shortlist=80, later_shortlist=12, per_tile=16, beam=24, gap=1.8, per_opening=5)
MODEST = breadth_of(shortlist=32, later_shortlist=4, per_tile=8, beam=8, gap=0.8, per_opening=3)
QUICK = breadth_of(shortlist=6, later_shortlist=4, per_tile=2, beam=1, gap=0.0, per_opening=1, eager=True)
QUICKEST = breadth_of(shortlist=4, later_shortlist=3, per_tile=1, beam=1, gap=0.0, per_opening=1, eager=True)
QUICK_LAST = breadth_of(
    shortlist=10, later_shortlist=5, per_tile=3, beam=3, gap=20.0, per_opening=1, eager=True
)


def params_for(effort: int) -> Array:
    """Shape (1,): a SEARCH_PARAMS record."""
    # Weighing more moves, and looking a second turn ahead, pay only when there are rollouts to spare.
    ample = effort >= 3000
    settings = {
        "effort": effort,
        "margin": TURN_WORTH,
        "variations": 20 if ample else 6,
        "gap": 2.6 if ample else 1.2,
        "prior": PRIOR,
        "turns": 2 if ample else 1,
        "decay": 0.62,
        "sampling_cost": 0.06 / effort,
        "crossing_bonus": 0.12,
        "now": WIDE if ample else MODEST,
        "last": WIDE_LAST,
        "later": QUICK,
        "latest": QUICKEST,
        "later_last": QUICK_LAST,
    }
    params = np.zeros(1, SEARCH_PARAMS)
    for name, value in settings.items():
        params[name] = value
    return params
