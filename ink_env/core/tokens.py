"""X and XX tokens: the queue, and laying one on a painting."""

import numpy as np

from ink_env._compile.intrinsics import local_array
from ink_env._compile.jit import kernel
from ink_env._compile.structs import Array
from ink_env.core.actions import COVER
from ink_env.core.cells import colour_of, is_available, with_mark
from ink_env.core.painting import second_of_pair
from ink_env.core.state import COMPLETING, COVERING, CROSSED, NO_CELL, TOKEN_DUE, Seat, Table
from ink_env.pieces import COVERED, MAX_CELLS, TOKEN, XX_TOKENS

MAX_PAIRS = 2 * MAX_CELLS


@kernel
def queued_x_tokens(table: Table) -> int:
    """How many X tokens come before the XX tokens in the queue."""
    return 1 if table.player_count == 1 else 3 * table.player_count


@kernel
def queue_has_token(table: Table) -> bool:
    """Whether crossing would draw a token."""
    return table.tokens_drawn < queued_x_tokens(table) + XX_TOKENS


@kernel
def reveal_x_token(table: Table, index: int) -> int:
    colour = table.x_tokens[index]
    table.x_unseen[colour - 1] -= 1
    return colour


@kernel
def _list_pairs(seat: Seat, colour: int, matches: int, legal: Array) -> int:
    """Pairs of available cells with at least `matches` in `colour`."""
    count = 0
    for cell in range(4 * seat.tile_count):
        first = seat.cells[cell]
        if not is_available(first):
            continue
        for pair in (2 * cell, 2 * cell + 1):
            other = second_of_pair(seat, pair)
            if other > NO_CELL:
                second = seat.cells[other]
                matching = (colour_of(first) == colour) + (colour_of(second) == colour)
                legal[count] = COVER + pair
                count += is_available(second) & (matching >= matches)
    return count


@kernel
def list_covers(table: Table, seat: Seat, legal: Array) -> int:
    count = _list_pairs(seat, table.token_colour, table.token_crosses, legal)
    if count == 0 and table.token_crosses == 2:
        return _list_pairs(seat, table.token_colour, 1, legal)
    return count


@kernel
def _finish_token(table: Table) -> None:
    """After one's own crossing comes a tile; after a smudge, the next opponent or the mover's step 3."""
    table.token_colour = table.token_crosses = 0
    if table.player == table.mover:
        table.phase = CROSSED
    else:
        table.player = (table.player + 1) % table.player_count
        table.phase = COMPLETING if table.player == table.mover else TOKEN_DUE


@kernel
def draw_token(table: Table, seat: Seat) -> None:
    if not queue_has_token(table):
        _finish_token(table)
        return
    xx_index = table.tokens_drawn - queued_x_tokens(table)
    if xx_index < 0:
        table.token_crosses = 1
        table.token_colour = reveal_x_token(table, table.tokens_drawn)
    else:
        table.token_crosses = 2
        table.token_colour = table.xx_tokens[xx_index]
        table.xx_unseen[table.token_colour - 1] -= 1
    table.tokens_drawn += 1
    table.phase = COVERING
    if list_covers(table, seat, local_array(MAX_PAIRS, np.int16)) == 0:
        _finish_token(table)


@kernel
def cover(table: Table, seat: Seat, pair: int) -> None:
    first, second = pair >> 1, second_of_pair(seat, pair)
    for cell in (first, second):
        seat.cells[cell] = with_mark(seat.cells[cell], TOKEN) | COVERED
        if first >> 2 != second >> 2:
            seat.pinned |= 1 << (cell >> 2)
    _finish_token(table)
