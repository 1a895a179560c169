"""The state of a game: one TABLE record, and a SEAT record for each player.

Each record begins with the fields that everyone at the table can see; an observation is a copy of those.
A face is a tile off the painting: its four cell codes in one integer, cell 0 in the lowest byte, or 0.
"""

from typing import Annotated, TypeAlias

from ink_env._compile.jit import kernel
from ink_env._compile.structs import (
    Array,
    Int8,
    Int16,
    Struct,
    Structs,
    UInt8,
    UInt32,
    dtype_of,
)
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


class VisibleTable(Struct):
    phase: Int8
    effect: Int8  # the bonus that is on offer, or will be after `fill`
    player: Int8  # who decides
    mover: Int8  # whose turn it is
    player_count: Int8
    turn: Int8
    last_turn: Int8
    winners: Int8  # a bit for each player
    paying: Int8  # the reserve that `fill` takes from
    bottle_moves: Int8  # made so far with this move_bottles bonus
    lifted: Int8  # the cell whose bottle is in the air
    token_colour: Int8
    token_crosses: Int8  # 1 for an X token in hand, 2 for XX
    tokens_drawn: Int8
    sumi_inkwell: Int8
    sumi_colour: Int8  # the colour she revealed last
    sumi_corner: Int8  # the cell she marked then, from 1; 0 if she discarded a tile
    spot_tokens: Int8
    squares: Annotated[Array, "i1", COLOUR_COUNT]
    number_tokens: Annotated[Array, "i1", NUMBER_COUNT]
    effects: Annotated[Array, "i1", CARDS]
    x_unseen: Annotated[Array, "i1", COLOUR_COUNT]
    xx_unseen: Annotated[Array, "i1", COLOUR_COUNT]
    bag_count: Int16
    unfilled: Annotated[Array, "u1", MAX_CELLS // 8]  # a bit for each spot that `fill` may name
    hand: UInt32
    wheel: Annotated[Array, "u4", QUILLS]
    bag: Annotated[Array, "u4", MAX_BAG]  # sorted, so it shows which tiles remain and not their order


class Table(VisibleTable):
    """All of a game that belongs to no one player, the hidden order included."""

    cards: Annotated[Array, "i2", CARDS]
    # The hidden order. With n tiles in the bag, the next one is bag[picks[n - 1]].
    picks: Annotated[Array, "u1", MAX_BAG]
    x_tokens: Annotated[Array, "i1", X_TOKENS]
    xx_tokens: Annotated[Array, "i1", XX_TOKENS]


TABLE = dtype_of(Table)


class VisibleSeat(Struct):
    inkwell: Int8
    palette: Annotated[Array, "i1", 2]
    bottles: Annotated[Array, "i1", 2]  # by PALETTE and WILD
    black_bottles: UInt8
    tile_count: Int8
    reserved_count: Int8
    pinned: UInt32  # a bit for each tile that shares a token with another
    reserved: Annotated[Array, "u4", MAX_RESERVED]
    rows: Annotated[Array, "i1", MAX_TILES]
    columns: Annotated[Array, "i1", MAX_TILES]
    cells: Annotated[Array, "u1", MAX_CELLS]  # cell 4t + k is cell k of tile t


class Seat(VisibleSeat):
    """One player's painting and reserves."""

    # What to add to `rows` and `columns` for the coordinates of the notation.
    row_shift: Int16
    column_shift: Int16
    # Kept up to date as tiles are placed.
    sites: Annotated[Array, "i2", MAX_TILES]  # a bit for each free site that the tile names
    beside: Annotated[Array, "i1", MAX_CELLS]  # the cell of another tile to the left or right
    above_below: Annotated[Array, "i1", MAX_CELLS]


SEAT = dtype_of(Seat)
Seats: TypeAlias = Structs[Seat]  # those of one game


@kernel
def bottles_left(seat: Seat) -> int:
    """The bottles in both reserves."""
    return seat.bottles[PALETTE] + seat.bottles[WILD]


@kernel
def on_palette(seat: Seat, colour: int) -> bool:
    """Whether `colour`, from 1, is on the seat's palette card."""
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
