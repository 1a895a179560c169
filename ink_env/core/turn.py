"""A player's turn: which moves are legal, and what a move does.

`step` is `make_move`, which reveals nothing, and then `resolve_chance`. Between the two lies the
afterstate, which an agent may look at without learning the hidden order.
"""

import numpy as np

from ink_env._compile.intrinsics import local_array, prefetch
from ink_env._compile.jit import inlined_kernel, kernel
from ink_env._compile.prefetch import prefetch_row
from ink_env._compile.structs import Array
from ink_env.core.actions import (
    COMPLETE,
    COVER,
    CROSS,
    DONE,
    FILL,
    MAX_LEGAL,
    PASS,
    PLACE,
    PLAY,
    SKIP,
    TAKE,
    VERB_OF,
)
from ink_env.core.areas import SOURCES, complete, fill, list_completions, list_fills
from ink_env.core.bonuses import end_bonus, list_bonus_moves, list_drops, play_bonus
from ink_env.core.cells import ORIENTATION_COUNT, oriented
from ink_env.core.chance import below
from ink_env.core.painting import add_tile, list_placements, site_position
from ink_env.core.rounds import end_turn, finish_game
from ink_env.core.state import (
    BONUS,
    COMPLETING,
    COVERING,
    CROSSED,
    DROPPING,
    FILLING,
    NO_TILE,
    OVER,
    PLACING,
    START,
    TILE_DUE,
    TOKEN_DUE,
    TURN_ENDED,
    Seat,
    Seats,
    Table,
    bottles_left,
    convert_bottles,
)
from ink_env.core.tokens import cover, draw_token, list_covers
from ink_env.core.wheel import draw_from_bag, list_ways_to_get, play_reserved, take

BOTTLES_CONVERTED_BY_PASSING = 2


@kernel
def list_legal(table: Table, seats: Seats, legal: Array) -> int:
    """Write the legal actions, ascending, to `legal` (int16, MAX_LEGAL long) and return how many."""
    seat = seats[table.player]
    phase = table.phase
    if phase <= CROSSED:
        return list_ways_to_get(table, seat, legal)
    if phase == PLACING:
        return list_placements(seat, legal)
    if phase == COVERING:
        return list_covers(table, seat, legal)
    if phase == COMPLETING:
        count = list_completions(seat, legal)
        legal[count] = DONE
        return count + 1
    if phase == BONUS:
        count = list_bonus_moves(table, seat, legal)
        legal[count] = SKIP
        return count + 1
    if phase == FILLING:
        return list_fills(table, seat, legal)
    if phase == DROPPING:
        return list_drops(seat, table.lifted, legal)
    return 0


@inlined_kernel
def prefetch_to_list(tables: Array, seats: Array, row: int) -> None:
    """Start to bring into the cache what `list_legal` reads of one row of a batch. It may be past the end."""
    prefetch(tables, row * tables.strides[0])  # all but the bag
    prefetch(tables, row * tables.strides[0] + 64)
    prefetch_row(seats, row)


@kernel
def is_legal(table: Table, seats: Seats, action: int) -> bool:
    """Whether the deciding player may play `action`, which can be any number."""
    legal = local_array(MAX_LEGAL, np.int16)
    found = False
    for i in range(list_legal(table, seats, legal)):
        found |= legal[i] == action
    return found


@kernel
def random_action(table: Table, seats: Seats, random: int) -> int:
    """A legal action chosen by `random`, a result of `mix`; PASS once the game is over."""
    legal = local_array(MAX_LEGAL, np.int16)
    count = list_legal(table, seats, legal)
    return legal[below(random, count)] if count > 0 else PASS


@kernel
def _place(table: Table, seat: Seat, placement: int) -> None:
    row, column = site_position(seat, placement // ORIENTATION_COUNT)
    add_tile(seat, oriented(table.hand, placement % ORIENTATION_COUNT), row, column)
    table.hand = NO_TILE
    table.phase = COMPLETING


@kernel
def apply_action(table: Table, seat: Seat, action: int) -> None:
    """The direct effect of a legal action, even if it leads to a decision with nothing to choose."""
    verb = VERB_OF[action]
    operand = action - verb
    if verb == TAKE:
        take(table, seat, operand)
    elif verb == PLACE:
        _place(table, seat, operand)
    elif verb == CROSS:
        seat.inkwell = START
        table.phase = TOKEN_DUE
    elif verb == PLAY:
        play_reserved(table, seat, operand)
    elif verb == PASS:
        convert_bottles(seat, BOTTLES_CONVERTED_BY_PASSING)
        table.phase = TURN_ENDED
    elif verb == COVER:
        cover(table, seat, operand)
    elif verb == COMPLETE:
        complete(table, seat, operand // SOURCES, operand % SOURCES)
    elif verb == FILL:
        fill(table, seat, operand)
    elif verb == DONE:
        table.phase = TURN_ENDED
    else:
        play_bonus(table, seat, verb, operand)


@kernel
def _skip_empty_decisions(table: Table, seat: Seat) -> None:
    legal = local_array(MAX_LEGAL, np.int16)
    if table.phase == BONUS and list_bonus_moves(table, seat, legal) == 0:
        end_bonus(table)
    if table.phase == COMPLETING and list_completions(seat, legal) == 0:
        table.phase = TURN_ENDED


@kernel
def make_move(table: Table, seats: Seats, action: int) -> None:
    """Play a legal action, up to the next decision or the next thing to be revealed."""
    apply_action(table, seats[table.player], action)
    if table.player_count == 1 and bottles_left(seats[0]) == 0:
        finish_game(table, 1)
    else:
        _skip_empty_decisions(table, seats[table.player])


@kernel
def resolve_chance(table: Table, seats: Seats) -> None:
    """Draw tokens and tiles, and play Sumi, until a player must decide or the game is over."""
    while table.phase > OVER:
        if table.phase == TOKEN_DUE:
            draw_token(table, seats[table.player])
            _skip_empty_decisions(table, seats[table.player])
        elif table.phase == TILE_DUE:
            table.hand = draw_from_bag(table)
            table.phase = PLACING
        else:
            end_turn(table, seats)


@kernel
def step(table: Table, seats: Seats, action: int) -> None:
    """Play a legal action. Nothing checks that it is one."""
    make_move(table, seats, action)
    resolve_chance(table, seats)
