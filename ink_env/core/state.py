"""The state of a game: one TABLE record, and a SEAT record for each player.

Each record begins with the fields that everyone at the table can see; an observation is a copy of those.
A face is a tile off the painting: its four cell codes in one integer, cell 0 in the lowest byte, or 0.
"""

from typing import Any, TypeAlias

import numpy as np

from ink_env._compile.jit import kernel
from ink_env.pieces import (
    CARDS,
    COLOUR_COUNT,
    MAX_BAG,
    MAX_CELLS,
    MAX_RESERVED,
    MAX_TILES,
    NUMBER_COUNT,
    QUILLS,
    X_TOKENS,
    XX_TOKENS,
)

Table: TypeAlias = Any  # a TABLE record
Seat: TypeAlias = Any  # a SEAT record
Seats: TypeAlias = Any  # the SEAT records of one game
Array: TypeAlias = Any

# Phases in which a player decides.
GETTING = 0
CROSSED = 1
COVERING = 2
PLACING = 3
COMPLETING = 4
FILLING = 5
BONUS = 6
DROPPING = 7
OVER = 8
# Phases that wait for something hidden to be revealed. Only a search ever sees them.
TOKEN_DUE = 9
TILE_DUE = 10
TURN_ENDED = 11
PHASE_COUNT = 12

# Where a bottle comes from.
PALETTE = 0
WILD = 1
BLACK = 2

START = 0
NO_TILE = 0
NO_CELL = -1
NO_EFFECT = 0
CENTRE = 64  # the row and column of a painting's first tile, so that every position fits a byte

VISIBLE_TABLE_FIELDS: list[Any] = [
    ("phase", "i1"),
    ("effect", "i1"),  # the bonus that is on offer, or will be after `fill`
    ("player", "i1"),  # who decides
    ("mover", "i1"),  # whose turn it is
    ("player_count", "i1"),
    ("turn", "i1"),
    ("last_turn", "i1"),
    ("winners", "i1"),  # a bit for each player
    ("paying", "i1"),  # the reserve that `fill` takes from
    ("bottle_moves", "i1"),  # made so far with this move_bottles bonus
    ("lifted", "i1"),  # the cell whose bottle is in the air
    ("token_colour", "i1"),
    ("token_crosses", "i1"),  # 1 for an X token in hand, 2 for XX
    ("tokens_drawn", "i1"),
    ("sumi_inkwell", "i1"),
    ("sumi_colour", "i1"),  # the colour she revealed last
    ("sumi_corner", "i1"),  # the cell she marked then, from 1; 0 if she discarded a tile
    ("spot_tokens", "i1"),
    ("squares", "i1", COLOUR_COUNT),
    ("number_tokens", "i1", NUMBER_COUNT),
    ("effects", "i1", CARDS),
    ("x_unseen", "i1", COLOUR_COUNT),
    ("xx_unseen", "i1", COLOUR_COUNT),
    ("bag_count", "i2"),
    ("unfilled", "u1", MAX_CELLS // 8),  # a bit for each spot that `fill` may name
    ("hand", "u4"),
    ("wheel", "u4", QUILLS),
    ("bag", "u4", MAX_BAG),  # sorted, so it shows which tiles remain and not their order
]
TABLE = np.dtype(
    [
        *VISIBLE_TABLE_FIELDS,
        ("cards", "i2", CARDS),
        # The hidden order. With n tiles in the bag, the next one is bag[picks[n - 1]].
        ("picks", "u1", MAX_BAG),
        ("x_tokens", "i1", X_TOKENS),
        ("xx_tokens", "i1", XX_TOKENS),
    ],
    align=True,
)

VISIBLE_SEAT_FIELDS: list[Any] = [
    ("inkwell", "i1"),
    ("palette", "i1", 2),
    ("bottles", "i1", 2),  # by PALETTE and WILD
    ("black_bottles", "u1"),
    ("tile_count", "i1"),
    ("reserved_count", "i1"),
    ("pinned", "u4"),  # a bit for each tile that shares a token with another
    ("reserved", "u4", MAX_RESERVED),
    ("rows", "i1", MAX_TILES),
    ("columns", "i1", MAX_TILES),
    ("cells", "u1", MAX_CELLS),  # cell 4t + k is cell k of tile t
]
SEAT = np.dtype(
    [
        *VISIBLE_SEAT_FIELDS,
        # What to add to `rows` and `columns` for the coordinates of the notation.
        ("row_shift", "i2"),
        ("column_shift", "i2"),
        # Kept up to date as tiles are placed.
        ("sites", "i2", MAX_TILES),  # a bit for each free site that the tile names
        ("beside", "i1", MAX_CELLS),  # the cell of another tile to the left or right
        ("above_below", "i1", MAX_CELLS),
    ],
    align=True,
)


@kernel
def bottles_left(seat: Seat) -> int:
    return seat.bottles[PALETTE] + seat.bottles[WILD]


@kernel
def on_palette(seat: Seat, colour: int) -> bool:
    return (colour == seat.palette[0]) | (colour == seat.palette[1])


@kernel
def can_pay(seat: Seat, reserve: int, colour: int) -> bool:
    """Whether `reserve` has a bottle for a cell of `colour`."""
    if reserve == BLACK:
        return bottles_left(seat) == 0
    return seat.bottles[reserve] > 0 and (reserve == WILD or on_palette(seat, colour))


@kernel
def convert_bottles(seat: Seat, most: int) -> None:
    moved = min(most, seat.bottles[PALETTE])
    seat.bottles[PALETTE] -= moved
    seat.bottles[WILD] += moved
