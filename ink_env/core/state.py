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
    phase: Int8  # The kind of decision that is at hand.
    effect: Int8  # The bonus that is on offer, or will be after `fill`.
    player: Int8  # The player who decides.
    mover: Int8  # The player whose turn it is.
    player_count: Int8  # The number of players.
    turn: Int8  # The present turn or round, counted from 1.
    last_turn: Int8  # The turn after which the game ends at the latest.
    winners: Int8  # A bit is set for each player who has won.
    paying: Int8  # The reserve that `fill` takes from.
    bottle_moves: Int8  # The moves made so far with this `move_bottles` bonus.
    lifted: Int8  # The cell whose bottle has been lifted.
    token_colour: Int8  # The colour of the token in hand.
    token_crosses: Int8  # This is 1 for an X token in hand, and 2 for an XX.
    tokens_drawn: Int8  # The number of tokens that have left the queue.
    sumi_inkwell: Int8  # The quill on which Sumi stands.
    sumi_colour: Int8  # The colour that Sumi revealed last.
    sumi_corner: Int8  # The cell that she marked then, from 1, or 0 if she discarded a tile.
    spot_tokens: Int8  # The supply of spot tokens.
    squares: Annotated[Array, "i1", COLOUR_COUNT]  # The supply of squares in each colour.
    number_tokens: Annotated[Array, "i1", NUMBER_COUNT]  # The supply of tokens for each number.
    effects: Annotated[Array, "i1", CARDS]  # The codes of the bonuses under the numbers 4 to 7.
    x_unseen: Annotated[Array, "i1", COLOUR_COUNT]  # The X tokens of each colour that have not appeared.
    xx_unseen: Annotated[Array, "i1", COLOUR_COUNT]  # The same for the XX tokens.
    bag_count: Int16  # The number of tiles in the bag.
    unfilled: Annotated[Array, "u1", MAX_CELLS // 8]  # A bit is set for each spot that `fill` may name.
    hand: UInt32  # The face of the tile in hand.
    wheel: Annotated[Array, "u4", QUILLS]  # The face of the tile on each quill.
    # The faces in the bag are sorted, so that they show which tiles remain and not their order.
    bag: Annotated[Array, "u4", MAX_BAG]


class Table(VisibleTable):
    """All of a game that belongs to no one player, the hidden order included."""

    cards: Annotated[Array, "i2", CARDS]  # The numbers of the four bonus cards.
    # The hidden order. With n tiles in the bag, the next one is bag[picks[n - 1]].
    picks: Annotated[Array, "u1", MAX_BAG]
    x_tokens: Annotated[Array, "i1", X_TOKENS]  # The hidden order of the X tokens.
    xx_tokens: Annotated[Array, "i1", XX_TOKENS]  # The hidden order of the XX tokens.


TABLE = dtype_of(Table)


class VisibleSeat(Struct):
    inkwell: Int8  # The quill on which the player stands, or 0 for START.
    palette: Annotated[Array, "i1", 2]  # The two colours of the palette card.
    bottles: Annotated[Array, "i1", 2]  # The two reserves, by PALETTE and WILD.
    black_bottles: UInt8  # The number of black bottles that have been placed.
    tile_count: Int8  # The number of tiles in the painting.
    reserved_count: Int8  # The number of reserved tiles.
    pinned: UInt32  # A bit is set for each tile that shares a token with another.
    reserved: Annotated[Array, "u4", MAX_RESERVED]  # The faces of the reserved tiles, oldest first.
    rows: Annotated[Array, "i1", MAX_TILES]  # The row of each tile's top-left cell.
    columns: Annotated[Array, "i1", MAX_TILES]  # The column of that cell.
    cells: Annotated[Array, "u1", MAX_CELLS]  # The cell codes. Item 4t + k is cell k of tile t.


class Seat(VisibleSeat):
    """One player's painting and reserves."""

    row_shift: Int16  # Add this to `rows` for the coordinates of the notation.
    column_shift: Int16  # Add this to `columns` likewise.
    # A bit is set for each free site that a tile names. It is kept up to date as tiles are placed.
    sites: Annotated[Array, "i2", MAX_TILES]
    beside: Annotated[Array, "i1", MAX_CELLS]  # The cell of another tile to the left or right of each cell.
    above_below: Annotated[Array, "i1", MAX_CELLS]  # The same for the cell above or below.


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
