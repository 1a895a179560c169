"""The value network's input: a list of active features, whose embeddings are added into a few sums.

Five sums belong to the colours and share their embeddings, so the network cannot tell one colour from
another. The tiles on offer have eight more, likewise. SHARED is added to each of those, and HEAD joins after
they are pooled. Stored weights are indexed by these features, so a new design only adds to the end.
"""

from math import prod
from typing import Annotated

import numpy as np

from ink_agents.algorithms.shortlist.linear_score import (
    BOTTLES,
    EFFECT_CODES,
    HORIZONS,
    LINEAR_BLOCKS,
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

OFFERED = QUILLS + 2  # the wheel, and the two oldest reserved tiles

# Sums 0 to 4 are the colours.
SHARED, HEAD, FIRST_TILE = range(COLOUR_COUNT, COLOUR_COUNT + 3)
SUMS = FIRST_TILE + OFFERED
SUM_BITS = 4

MAX_JOINS = 32
MAX_ENTRIES = 32 * MAX_CELLS + 7 * MAX_JOINS + 64 * OFFERED + 192


class ActiveFeatures(Struct):
    """Each entry is `feature << SUM_BITS | sum`."""

    count: Int64
    entries: Annotated[Array, "i4", MAX_ENTRIES]


ACTIVE_FEATURES = dtype_of(ActiveFeatures)

REACH_CLASS = np.array([0, 1, 2, 2, 3, 3, 3, 4, 4, 4, 4, 5])
REACHES, MOST_REACH = 6, len(REACH_CLASS) - 1
YIELDS = 10
HARMS = 7
LEFT = 25
LEFT_UNDONE, SECOND_BOTTLE = PHASE_COUNT, PHASE_COUNT + 1
STAGES = PHASE_COUNT + 2
GAINS = 24
THREATS = 4
COSTS = 16

BLOCKS = list(LINEAR_BLOCKS)  # the shape of each block of features, in order


def _block(*sizes: int) -> int:
    BLOCKS.append(sizes)
    return sum(map(prod, BLOCKS[:-1]))


REACH_FEATURES = _block(SHAPES, REACHES, 5, 3)
SUPPLIED_FEATURES = _block(PAYERS, 2, YIELDS, 3, 2)
JOIN_FEATURES = _block(3, PAYERS, SHAPES, SPOTS)
GROUP_FEATURES = _block(5, 3, 3, MAX_NUMBER + 1)
RESERVE_FEATURES = _block(2, 2 * BOTTLES)
HARM_FEATURES = _block(3, 2, 4, HARMS)
# These come in pairs: one for SHARED, and the next for HEAD.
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

# Design 2 adds the best placement of each tile on offer,
OFFER_FEATURES = _block(OFFERED, QUILLS + 1)
OFFER_TIMING_FEATURES = _block(OFFERED, 2, HORIZONS)
GAIN_FEATURES = _block(GAINS, HORIZONS)
MADE_FEATURES = _block(PAYERS, SHAPES, SPOTS, 3, 2)
EARNED_FEATURES = _block(EFFECT_CODES, 3, 4)
LOST_FEATURES = _block(2, PAYERS, SHAPES, SPOTS)
PLACED_FEATURES = _block(YIELDS, HORIZONS)
REMAINING_FEATURES = _block(3, LEFT)
THREAT_FEATURES = _block(2, THREATS, THREATS, 2)
# and what a bonus could do.
EDIT_FEATURES = _block(2, 2, PAYERS, SHAPES, SPOTS)
PENDING_FEATURES = _block(EFFECT_CODES, SHAPES, 4)

# Design 3 adds every objective of an area,
OBJECTIVE_FEATURES = _block(6, 2, EFFECT_CODES, 4, 5)
CHOICE_FEATURES = _block(2, EFFECT_CODES, EFFECT_CODES, 2)
REMAINDER_FEATURES = _block(6, 5, 6, 5)
# every bonus within reach, what a token would cost,
OPTION_FEATURES = _block(3, EFFECT_CODES, 4, 6, 4)
CHAIN_FEATURES = _block(2, EFFECT_CODES, EFFECT_CODES, 3)
WALLED_FEATURES = _block(3, EFFECT_CODES, 3, 4, 4)
NEXT_EDIT_FEATURES = _block(2, PAYERS, SHAPES, SPOTS)
COST_FEATURES = _block(2, 3, 3, COSTS)
# and more of each tile's best placement.
GROWN_FEATURES = _block(2, PAYERS, SHAPES, SPOTS)
SEQUEL_FEATURES = _block(PAYERS, 2, YIELDS, 3, 2)
SPLIT_FEATURES = _block(3, BOTTLES, BOTTLES)

FEATURE_COUNTS = {1: OFFER_FEATURES, 2: OBJECTIVE_FEATURES, 3: sum(map(prod, BLOCKS))}  # by design
PAIRED = range(BOTTLE_FEATURES, OFFER_FEATURES)


@kernel
def activate(active: ActiveFeatures, total: int, feature: int) -> None:
    active.entries[np.uint64(active.count)] = feature << SUM_BITS | total
    active.count += 1


@kernel
def activate_global(active: ActiveFeatures, block: int, index: int) -> None:
    activate(active, SHARED, block + 2 * index)
    activate(active, HEAD, block + 2 * index + 1)
