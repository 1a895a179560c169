"""Areas, and the completion of their objectives."""

from typing import Any

import numpy as np

from ink_env._compile.intrinsics import clear, local_array
from ink_env._compile.jit import inlined_kernel, kernel
from ink_env._compile.structs import Array
from ink_env.core.actions import COMPLETE, FILL
from ink_env.core.cells import colour_of, is_available_in, is_free_objective, is_free_spot, mark_of
from ink_env.core.state import BLACK, BONUS, FILLING, NO_CELL, NO_EFFECT, Seat, Table, can_pay
from ink_env.pieces import BRIDGED, COVERED, MAX_CELLS, MIN_NUMBER

SOURCES = 3


@inlined_kernel
def neighbours_of(seat: Seat, cell: int) -> tuple[Any, ...]:
    """The four cells that share a side with `cell`, and the one across its bridge. Each may be NO_CELL."""
    opposite = cell ^ 3 if seat.cells[cell] & BRIDGED else NO_CELL
    return cell ^ 1, cell ^ 2, np.int64(seat.beside[cell]), np.int64(seat.above_below[cell]), opposite


@kernel
def gather_area(seat: Seat, start: int, members: Array, labels: Array, label: int) -> int:
    """List the area of the available cell `start` in `members`, label its cells, and return its size.

    `label` is not 0, and the area's `labels` are 0 so far.
    """
    colour = colour_of(seat.cells[start])
    members[0] = start
    labels[start] = label
    size = 1
    visited = 0
    while visited < size:
        cell = members[visited]
        visited += 1
        for other in neighbours_of(seat, cell):
            if other > NO_CELL and is_available_in(seat.cells[other], colour) and labels[other] == 0:
                labels[other] = label
                members[size] = other
                size += 1
    return size


@kernel
def effect_under(table: Table, number: int) -> int:
    """The code of the bonus that an objective with this number earns; 0 for none."""
    return table.effects[number - MIN_NUMBER - 1] if number > MIN_NUMBER else NO_EFFECT


@kernel
def list_completions(seat: Seat, legal: Array) -> int:
    members = local_array(MAX_CELLS, np.int8)
    labels = local_array(MAX_CELLS, np.uint8)
    sizes = local_array(MAX_CELLS, np.int16)
    clear(labels)
    count = 0
    for cell in range(4 * seat.tile_count):
        code = seat.cells[cell]
        if not is_free_objective(code):
            continue
        if labels[cell] == 0:
            sizes[cell] = gather_area(seat, cell, members, labels, cell + 1)
        if sizes[np.int64(labels[cell]) - 1] >= mark_of(code):
            for source in range(SOURCES):
                if can_pay(seat, source, colour_of(code)):
                    legal[count] = COMPLETE + SOURCES * cell + source
                    count += 1
    return count


@kernel
def _put_bottle(seat: Seat, cell: int, source: int) -> None:
    seat.cells[cell] |= COVERED
    if source == BLACK:
        seat.black_bottles += 1
    else:
        seat.bottles[source] -= 1


@kernel
def complete(table: Table, seat: Seat, objective: int, source: int) -> None:
    """Fill an objective and its area's spots, or ask which spots if the bottles do not suffice."""
    members = local_array(MAX_CELLS, np.int8)
    labels = local_array(MAX_CELLS, np.uint8)
    clear(labels)
    spots = 0
    for i in range(gather_area(seat, objective, members, labels, 1)):
        if is_free_spot(seat.cells[members[i]]):
            members[spots] = members[i]
            spots += 1

    _put_bottle(seat, objective, source)
    table.effect = effect_under(table, mark_of(seat.cells[objective]))
    table.phase = BONUS
    if source == BLACK or seat.bottles[source] >= spots:
        for i in range(spots):
            _put_bottle(seat, members[i], source)
    elif seat.bottles[source] > 0:
        table.phase = FILLING
        table.paying = source
        for i in range(spots):
            table.unfilled[members[i] >> 3] |= 1 << (members[i] & 7)


@kernel
def list_fills(table: Table, seat: Seat, legal: Array) -> int:
    count = 0
    for cell in range(4 * seat.tile_count):
        if table.unfilled[cell >> 3] & 1 << (cell & 7):
            legal[count] = FILL + cell
            count += 1
    return count


@kernel
def fill(table: Table, seat: Seat, spot: int) -> None:
    _put_bottle(seat, spot, table.paying)
    table.unfilled[spot >> 3] &= ~(1 << (spot & 7))
    if seat.bottles[table.paying] == 0:
        clear(table.unfilled)
        table.paying = 0
        table.phase = BONUS
