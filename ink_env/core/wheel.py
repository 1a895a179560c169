"""The bag, the wheel and reserved tiles."""

from ink_env._compile.intrinsics import copy_bytes
from ink_env._compile.jit import kernel
from ink_env._compile.structs import Array
from ink_env.core.actions import CROSS, PASS, PLAY, TAKE
from ink_env.core.state import GETTING, NO_TILE, PLACING, START, Seat, Table
from ink_env.pieces import MAX_TILES, QUILLS


@kernel
def _take_out(faces: Array, index: int, count: int) -> int:
    face = faces[index]
    copy_bytes(faces[index:], faces[index + 1 :], faces.itemsize * (count - index - 1))
    faces[count - 1] = NO_TILE
    return face


@kernel
def draw_from_bag(table: Table) -> int:
    count = table.bag_count
    table.bag_count -= 1
    return _take_out(table.bag, table.picks[count - 1], count)


@kernel
def refill_wheel(table: Table) -> None:
    for index in range(QUILLS):
        if table.wheel[index] == NO_TILE and table.bag_count > 0:
            table.wheel[index] = draw_from_bag(table)


@kernel
def has_room(seat: Seat) -> bool:
    return seat.tile_count < MAX_TILES


@kernel
def list_ways_to_get(table: Table, seat: Seat, legal: Array) -> int:
    count = 0
    if has_room(seat):
        for index in range(seat.inkwell, QUILLS):
            if table.wheel[index] != NO_TILE:
                legal[count] = TAKE + index
                count += 1
        if table.phase == GETTING:
            if seat.inkwell != START:
                legal[count] = CROSS
                count += 1
            for index in range(seat.reserved_count):
                legal[count] = PLAY + index
                count += 1
    legal[count] = PASS
    return count + 1


@kernel
def take(table: Table, seat: Seat, index: int) -> None:
    seat.inkwell = index + 1
    table.hand = table.wheel[index]
    table.wheel[index] = NO_TILE
    table.phase = PLACING


@kernel
def play_reserved(table: Table, seat: Seat, index: int) -> None:
    table.hand = _take_out(seat.reserved, index, seat.reserved_count)
    seat.reserved_count -= 1
    table.phase = PLACING
