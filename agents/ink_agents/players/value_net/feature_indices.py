"""The value network's input: a list of active features, whose embeddings are added into seven sums.

Five sums belong to the colours and share their embeddings, so the network cannot tell one colour from
another. The sixth is added to each of those, and the seventh joins after they are pooled.
Shipped and users' weights are indexed by these features: a change here needs a new `network.DESIGN`.
"""

from math import prod
from typing import Annotated

import numpy as np

from ink_agents.players.shortlist.linear_score import (
    BOTTLES,
    EFFECT_CODES,
    HORIZONS,
    LINEAR_FEATURES,
    MOST_TURNS,
    PAYERS,
    SHAPES,
    SPOTS,
)
from ink_env.kernels import (
    PHASE_COUNT,
    Array,
    Int64,
    Struct,
    dtype_of,
    kernel,
)
from ink_env.pieces import CARDS, COLOUR_COUNT, MAX_CELLS, MAX_NUMBER, QUILLS

# Sums 0 to 4 are the colours.
SHARED, HEAD = COLOUR_COUNT, COLOUR_COUNT + 1
SUMS = COLOUR_COUNT + 2
SUM_BITS = 3

MAX_JOINS = 32
MAX_ENTRIES = 6 * MAX_CELLS + 2 * MAX_JOINS + 192


class ActiveFeatures(Struct):
    """Each entry is `feature << SUM_BITS | sum`."""

    count: Int64
    entries: Annotated[Array, "i4", MAX_ENTRIES]


ACTIVE_FEATURES = dtype_of(ActiveFeatures)

OFFERED = QUILLS + 2  # the wheel, and the two oldest reserved tiles

REACH_CLASS = np.array([0, 1, 2, 2, 3, 3, 3, 4, 4, 4, 4, 5])
REACHES, MOST_REACH = 6, len(REACH_CLASS) - 1
YIELDS = 10
HARMS = 7
LEFT = 25
LEFT_UNDONE, SECOND_BOTTLE = PHASE_COUNT, PHASE_COUNT + 1
STAGES = PHASE_COUNT + 2

_blocks = [LINEAR_FEATURES]


def _block(*sizes: int) -> int:
    _blocks.append(_blocks[-1] + prod(sizes))
    return _blocks[-2]


REACH_FEATURES = _block(SHAPES, REACHES, 5, 3)
SUPPLIED_FEATURES = _block(PAYERS, 2, YIELDS, 3, 2)
JOIN_FEATURES = _block(3, PAYERS, SHAPES, SPOTS)
GROUP_FEATURES = _block(5, 3, 3, MAX_NUMBER + 1)
RESERVE_FEATURES = _block(2, 2 * BOTTLES)
HARM_FEATURES = _block(3, 2, 4, HARMS)
# The rest come in pairs: one for SHARED, and the next for HEAD.
BOTTLE_FEATURES = _block(BOTTLES, BOTTLES, 2)
PACE_FEATURES = _block(MOST_TURNS + 1, LEFT, 2)
TURN_FEATURES = _block(MOST_TURNS + 1, 2)
STAGE_FEATURES = _block(STAGES, EFFECT_CODES, 2)
CARD_FEATURES = _block(CARDS, EFFECT_CODES, 2)
WHEEL_FEATURES = _block(QUILLS + 1, 2, 3, 2)
SUMI_FEATURES = _block(QUILLS + 1, 2, 2)
STORE_FEATURES = _block(3, HORIZONS, 2)
READY_FEATURES = _block(3, LEFT, 2)
NEXT_FEATURES = _block(3, LEFT + 1, 2)
PROMISE_FEATURES = _block(HORIZONS, LEFT, 2)
YIELD_FEATURES = _block(OFFERED, 2, YIELDS, 2)
FEATURE_COUNT = _blocks[-1]


@kernel
def activate(active: ActiveFeatures, total: int, feature: int) -> None:
    active.entries[np.uint64(active.count)] = feature << SUM_BITS | total
    active.count += 1


@kernel
def activate_global(active: ActiveFeatures, block: int, index: int) -> None:
    activate(active, SHARED, block + 2 * index)
    activate(active, HEAD, block + 2 * index + 1)
