"""The bonus effects.

An effect is a name in EFFECTS, a branch of `list_bonus_moves`, a branch of `play_bonus`, and its verbs
in `actions`.
"""

from ink_env._compile.jit import kernel
from ink_env._compile.structs import Array
from ink_env.core.actions import (
    CONVERT,
    DONATE,
    DRAW,
    DROP,
    LIFT,
    NUMBER,
    PICK,
    REMOVE,
    RESERVE,
    SMUDGE,
    SPOT_TOKEN,
    SQUARE,
)
from ink_env.core.cells import (
    as_square,
    colour_of,
    face_cell,
    has_upright_bottle,
    is_available,
    is_free_objective,
    is_free_spot,
    mark_of,
    with_bottle,
    with_mark,
)
from ink_env.core.painting import is_on_edge, remove_tile, stays_connected_without
from ink_env.core.state import (
    BONUS,
    COMPLETING,
    DROPPING,
    NO_CELL,
    NO_EFFECT,
    NO_TILE,
    PALETTE,
    PLACING,
    TILE_DUE,
    TOKEN_DUE,
    WILD,
    Seat,
    Table,
    can_pay,
    convert_bottles,
)
from ink_env.core.tokens import queue_has_token
from ink_env.core.wheel import has_room
from ink_env.pieces import COLOUR_COUNT, COVERED, MAX_RESERVED, MIN_NUMBER, NUMBER_COUNT, PLAIN, QUILLS, SPOT

# An effect's code is its place here, from 1. Observations and weights hold codes, so only append.
EFFECTS = (
    "remove_bottle",
    "move_bottles",
    "colour_square",
    "move_tile",
    "reserve_tile",
    "donate_bottle",
    "spot_token",
    "change_number",
    "draw_tile",
    "smudge_opponents",
)
(
    REMOVE_BOTTLE,
    MOVE_BOTTLES,
    COLOUR_SQUARE,
    MOVE_TILE,
    RESERVE_TILE,
    DONATE_BOTTLE,
    ADD_SPOT,
    CHANGE_NUMBER,
    DRAW_TILE,
    SMUDGE_OPPONENTS,
) = range(1, len(EFFECTS) + 1)
NEEDS_OPPONENTS = frozenset({"donate_bottle", "smudge_opponents"})
BOTTLE_MOVES = 2


@kernel
def _offer(legal: Array, count: int, action: int, allowed: bool) -> int:
    legal[count] = action
    return count + allowed


@kernel
def _list_upright_bottles(seat: Seat, verb: int, legal: Array) -> int:
    count = 0
    for cell in range(4 * seat.tile_count):
        count = _offer(legal, count, verb + cell, has_upright_bottle(seat.cells[cell]))
    return count


@kernel
def list_drops(seat: Seat, lifted: int, legal: Array) -> int:
    """Write the `drop` actions for the bottle from cell `lifted` to `legal`, and count them."""
    count = 0
    for cell in range(4 * seat.tile_count):
        count = _offer(legal, count, DROP + cell, is_free_spot(seat.cells[cell]) & (cell != lifted))
    return count


@kernel
def _list_bottle_moves(seat: Seat, legal: Array) -> int:
    count = _list_upright_bottles(seat, LIFT, legal) if list_drops(seat, NO_CELL, legal) > 0 else 0
    return _offer(legal, count, CONVERT, seat.bottles[PALETTE] > 0)


@kernel
def _list_squares(table: Table, seat: Seat, legal: Array) -> int:
    count = 0
    for cell in range(4 * seat.tile_count):
        if is_available(seat.cells[cell]):
            for index in range(COLOUR_COUNT):
                count = _offer(legal, count, SQUARE + COLOUR_COUNT * cell + index, table.squares[index] > 0)
    return count


@kernel
def _list_picks(seat: Seat, legal: Array) -> int:
    count = 0
    for tile in range(seat.tile_count):
        is_loose = seat.pinned & 1 << tile == 0 and is_on_edge(seat, tile)
        count = _offer(legal, count, PICK + tile, is_loose and stays_connected_without(seat, tile))
    return count


@kernel
def _list_reservations(table: Table, seat: Seat, legal: Array) -> int:
    count = 0
    if seat.reserved_count < MAX_RESERVED:
        for index in range(QUILLS):
            count = _offer(legal, count, RESERVE + index, table.wheel[index] != NO_TILE)
    return count


@kernel
def _list_donations(table: Table, seat: Seat, legal: Array) -> int:
    count = 0
    for cell in range(4 * QUILLS):
        code = face_cell(table.wheel[cell >> 2], cell & 3)
        if is_free_spot(code):
            for reserve in (PALETTE, WILD):
                count = _offer(
                    legal, count, DONATE + 2 * cell + reserve, can_pay(seat, reserve, colour_of(code))
                )
    return count


@kernel
def _list_spots(table: Table, seat: Seat, legal: Array) -> int:
    count = 0
    if table.spot_tokens > 0:
        for cell in range(4 * seat.tile_count):
            code = seat.cells[cell]
            count = _offer(legal, count, SPOT_TOKEN + cell, is_available(code) & (mark_of(code) == PLAIN))
    return count


@kernel
def _list_numbers(table: Table, seat: Seat, legal: Array) -> int:
    count = 0
    for cell in range(4 * seat.tile_count):
        if is_free_objective(seat.cells[cell]):
            for index in range(NUMBER_COUNT):
                allowed = table.number_tokens[index] > 0 and MIN_NUMBER + index != mark_of(seat.cells[cell])
                count = _offer(legal, count, NUMBER + NUMBER_COUNT * cell + index, allowed)
    return count


@kernel
def list_bonus_moves(table: Table, seat: Seat, legal: Array) -> int:
    """The moves of the bonus on offer, apart from `skip`."""
    effect = table.effect
    if effect == REMOVE_BOTTLE:
        return _list_upright_bottles(seat, REMOVE, legal)
    if effect == MOVE_BOTTLES:
        return _list_bottle_moves(seat, legal)
    if effect == COLOUR_SQUARE:
        return _list_squares(table, seat, legal)
    if effect == MOVE_TILE:
        return _list_picks(seat, legal)
    if effect == RESERVE_TILE:
        return _list_reservations(table, seat, legal)
    if effect == DONATE_BOTTLE:
        return _list_donations(table, seat, legal)
    if effect == ADD_SPOT:
        return _list_spots(table, seat, legal)
    if effect == CHANGE_NUMBER:
        return _list_numbers(table, seat, legal)
    if effect == DRAW_TILE:
        return _offer(legal, 0, DRAW, table.bag_count > 0 and has_room(seat))
    if effect == SMUDGE_OPPONENTS:
        return _offer(legal, 0, SMUDGE, table.player_count > 1 and queue_has_token(table))
    return 0


@kernel
def end_bonus(table: Table) -> None:
    table.effect = NO_EFFECT
    table.bottle_moves = 0
    table.phase = COMPLETING


@kernel
def _move_bottle(table: Table, seat: Seat, verb: int, cell: int) -> None:
    if verb == LIFT:
        seat.cells[cell] ^= COVERED
        table.lifted = cell
        table.phase = DROPPING
        return
    if verb == DROP:
        seat.cells[cell] |= COVERED
        table.lifted = 0
    else:
        convert_bottles(seat, 1)
    table.bottle_moves += 1
    table.phase = BONUS
    if table.bottle_moves == BOTTLE_MOVES:
        end_bonus(table)


@kernel
def play_bonus(table: Table, seat: Seat, verb: int, operand: int) -> None:
    """Make a move of the bonus on offer, or skip it."""
    if verb == LIFT or verb == DROP or verb == CONVERT:  # noqa: SIM109 (`in` compiles to a loop)
        _move_bottle(table, seat, verb, operand)
        return
    end_bonus(table)
    if verb == REMOVE:
        seat.cells[operand] ^= COVERED
    elif verb == SQUARE:
        cell, index = operand // COLOUR_COUNT, operand % COLOUR_COUNT
        seat.cells[cell] = as_square(seat.cells[cell], index + 1)
        table.squares[index] -= 1
    elif verb == PICK:
        table.hand = remove_tile(seat, operand)
        table.phase = PLACING
    elif verb == RESERVE:
        seat.reserved[seat.reserved_count] = table.wheel[operand]
        seat.reserved_count += 1
        table.wheel[operand] = NO_TILE
    elif verb == DONATE:
        index, corner, reserve = operand >> 3, operand >> 1 & 3, operand & 1
        table.wheel[index] = with_bottle(table.wheel[index], corner)
        seat.bottles[reserve] -= 1
    elif verb == SPOT_TOKEN:
        seat.cells[operand] = with_mark(seat.cells[operand], SPOT)
        table.spot_tokens -= 1
    elif verb == NUMBER:
        cell, index = operand // NUMBER_COUNT, operand % NUMBER_COUNT
        seat.cells[cell] = with_mark(seat.cells[cell], MIN_NUMBER + index)
        table.number_tokens[index] -= 1
    elif verb == DRAW:
        table.phase = TILE_DUE
    elif verb == SMUDGE:
        table.player = (table.player + 1) % table.player_count
        table.phase = TOKEN_DUE
