"""An afterstate as the value network reads it: a list of table rows, each added to one of seven sums.

Five sums belong to the colours and share their rows, so the network cannot tell one colour from another.
The sixth is added to each of those, and the seventh joins after they are pooled.
Shipped and users' weights are indexed by these rows: a change here needs a new `network.DESIGN`.
"""

from math import prod
from typing import Any, TypeAlias

import numpy as np

from ink_agents.players.credit import (
    BOTTLES,
    CREDIT_ROWS,
    EFFECT_CODES,
    HORIZONS,
    MOST_TURNS,
    PAYERS,
    SHAPES,
    SPOTS,
)
from ink_env.kernels import (
    PHASE_COUNT,
    kernel,
)
from ink_env.pieces import CARDS, COLOUR_COUNT, MAX_CELLS, MAX_NUMBER, QUILLS

Description: TypeAlias = Any

# Sums 0 to 4 are the colours.
CONTEXT, HEAD = COLOUR_COUNT, COLOUR_COUNT + 1
SUMS = COLOUR_COUNT + 2
SUM_BITS = 3

MAX_JOINS = 32
MAX_ENTRIES = 6 * MAX_CELLS + 2 * MAX_JOINS + 192
# Each entry is `row << SUM_BITS | sum`.
DESCRIPTION = np.dtype([("count", "i8"), ("entries", "i4", MAX_ENTRIES)], align=True)

OFFERED = QUILLS + 2  # the wheel, and the two oldest reserved tiles

REACH_CLASS = np.array([0, 1, 2, 2, 3, 3, 3, 4, 4, 4, 4, 5])
REACHES, MOST_REACH = 6, len(REACH_CLASS) - 1
YIELDS = 10
HARMS = 7
LEFT = 25
LEFT_UNDONE, SECOND_BOTTLE = PHASE_COUNT, PHASE_COUNT + 1
STAGES = PHASE_COUNT + 2

_blocks = [CREDIT_ROWS]


def _rows(*sizes: int) -> int:
    _blocks.append(_blocks[-1] + prod(sizes))
    return _blocks[-2]


REACH_ROWS = _rows(SHAPES, REACHES, 5, 3)
SUPPLIED_ROWS = _rows(PAYERS, 2, YIELDS, 3, 2)
JOIN_ROWS = _rows(3, PAYERS, SHAPES, SPOTS)
GROUP_ROWS = _rows(5, 3, 3, MAX_NUMBER + 1)
RESERVE_ROWS = _rows(2, 2 * BOTTLES)
HARM_ROWS = _rows(3, 2, 4, HARMS)
# The rest come in pairs: one for CONTEXT, and the next for HEAD.
BOTTLE_ROWS = _rows(BOTTLES, BOTTLES, 2)
PACE_ROWS = _rows(MOST_TURNS + 1, LEFT, 2)
TURN_ROWS = _rows(MOST_TURNS + 1, 2)
STAGE_ROWS = _rows(STAGES, EFFECT_CODES, 2)
CARD_ROWS = _rows(CARDS, EFFECT_CODES, 2)
WHEEL_ROWS = _rows(QUILLS + 1, 2, 3, 2)
SUMI_ROWS = _rows(QUILLS + 1, 2, 2)
STORE_ROWS = _rows(3, HORIZONS, 2)
READY_ROWS = _rows(3, LEFT, 2)
NEXT_ROWS = _rows(3, LEFT + 1, 2)
PROMISE_ROWS = _rows(HORIZONS, LEFT, 2)
YIELD_ROWS = _rows(OFFERED, 2, YIELDS, 2)
ROWS = _blocks[-1]


@kernel
def note(description: Description, total: int, row: int) -> None:
    description.entries[np.uint64(description.count)] = row << SUM_BITS | total
    description.count += 1


@kernel
def note_overall(description: Description, block: int, index: int) -> None:
    note(description, CONTEXT, block + 2 * index)
    note(description, HEAD, block + 2 * index + 1)
