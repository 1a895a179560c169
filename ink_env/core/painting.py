"""The geometry of a painting: where tiles lie, which cells touch, and where a tile may go.

A painting has no frame. A site, a place for a tile, is named by a tile that it touches and one of
twelve offsets; only the oldest such tile names it.
Each number below is the top-left cell of that site, around a tile with the cells a b c d:

     .  0  1  2  .
     3  .  .  .  4
     5  .  a  b  6
     7  .  c  d  8
     .  9 10 11  .
"""

import numpy as np

from ink_env._compile.intrinsics import lowest_bit
from ink_env._compile.jit import inlined_kernel, kernel
from ink_env._compile.structs import Array
from ink_env.core.actions import PLACE, SITES_PER_TILE
from ink_env.core.cells import ORIENTATION_COUNT, face_cell
from ink_env.core.state import CENTRE, NO_CELL, Seat
from ink_env.pieces import MAX_TILES

SITE_OFFSETS = np.array(
    [
        (row, column)
        for row in range(-2, 3)
        for column in range(-2, 3)
        if (abs(row) == 2) != (abs(column) == 2)
    ],
    dtype=np.int8,
)
MAX_SITES = SITES_PER_TILE * MAX_TILES
ALL_SITES = (1 << SITES_PER_TILE) - 1
REACH = 4  # tiles further apart than this share no site


def _site_tables() -> tuple[np.ndarray, np.ndarray]:
    """For a second tile at each offset: which sites of the first it overlaps, and which it names too."""
    overlapped, shared = np.zeros((2, 2 * REACH + 1, 2 * REACH + 1), np.int16)
    offsets = SITE_OFFSETS.tolist()
    for row, column in np.ndindex(overlapped.shape):
        for bit, (site_row, site_column) in enumerate(offsets):
            gap = [site_row - row + REACH, site_column - column + REACH]
            overlapped[row, column] |= (abs(gap[0]) < 2 and abs(gap[1]) < 2) << bit
            shared[row, column] |= (gap in offsets) << bit
    return overlapped, overlapped | shared


OVERLAPPED, OVERLAPPED_OR_SHARED = _site_tables()


@kernel
def _link_tiles(seat: Seat, tile: int, other: int) -> None:
    """Record the cell sides that two tiles share."""
    for corner in range(4):
        cell = 4 * tile + corner
        row = seat.rows[tile] + (corner >> 1) - seat.rows[other]
        column = seat.columns[tile] + (corner & 1) - seat.columns[other]
        outer_row = row + (1 if corner & 2 else -1)
        outer_column = column + (1 if corner & 1 else -1)
        if (row | outer_column) & ~1 == 0:
            seat.beside[cell] = 4 * other + 2 * row + outer_column
            seat.beside[seat.beside[cell]] = cell
        if (outer_row | column) & ~1 == 0:
            seat.above_below[cell] = 4 * other + 2 * outer_row + column
            seat.above_below[seat.above_below[cell]] = cell


@kernel
def _join_tile(seat: Seat, tile: int) -> None:
    """Bring the links and sites up to date for `tile`, given the tiles before it."""
    for cell in range(4 * tile, 4 * tile + 4):
        seat.beside[cell] = seat.above_below[cell] = NO_CELL
    sites = ALL_SITES
    for other in range(tile):
        down = seat.rows[tile] - seat.rows[other]
        right = seat.columns[tile] - seat.columns[other]
        distance = max(abs(down), abs(right))
        if distance <= REACH:
            seat.sites[other] &= ~OVERLAPPED[REACH + down, REACH + right]
            sites &= ~OVERLAPPED_OR_SHARED[REACH - down, REACH - right]
            if distance == 2:
                _link_tiles(seat, tile, other)
    seat.sites[tile] = sites


@kernel
def rejoin_tiles(seat: Seat) -> None:
    for tile in range(seat.tile_count):
        _join_tile(seat, tile)


@kernel
def add_tile(seat: Seat, face: int, row: int, column: int) -> None:
    tile = seat.tile_count
    seat.tile_count += 1
    seat.rows[tile] = row
    seat.columns[tile] = column
    for corner in range(4):
        seat.cells[4 * tile + corner] = face_cell(face, corner)
    _join_tile(seat, tile)


@kernel
def site_position(seat: Seat, site: int) -> tuple[int, int]:
    """The row and column of the site's top-left cell."""
    tile, offset = site // SITES_PER_TILE, site % SITES_PER_TILE
    return seat.rows[tile] + SITE_OFFSETS[offset, 0], seat.columns[tile] + SITE_OFFSETS[offset, 1]


@kernel
def remove_tile(seat: Seat, tile: int) -> int:
    """Take a tile out, renumbering the later ones, and return its face."""
    face = 0
    for corner in range(4):
        face |= np.int64(seat.cells[4 * tile + corner]) << 8 * corner  # type: ignore[assignment]
    seat.tile_count -= 1
    last = seat.tile_count
    for later in range(tile, last):
        seat.rows[later] = seat.rows[later + 1]
        seat.columns[later] = seat.columns[later + 1]
    for cell in range(4 * tile, 4 * last + 4):
        seat.cells[cell] = seat.cells[cell + 4] if cell < 4 * last else np.uint8(0)
    seat.rows[last] = seat.columns[last] = seat.sites[last] = 0
    pinned = np.int64(seat.pinned)
    seat.pinned = int(pinned & ((1 << tile) - 1) | (pinned >> (tile + 1)) << tile)
    _recentre(seat)
    rejoin_tiles(seat)
    return face


@kernel
def _recentre(seat: Seat) -> None:
    down, right = seat.rows[0] - CENTRE, seat.columns[0] - CENTRE
    seat.row_shift += down
    seat.column_shift += right
    for tile in range(seat.tile_count):
        seat.rows[tile] -= down
        seat.columns[tile] -= right


@kernel
def placement_action(site: int, orientation: int) -> int:
    """The `place` action for a site and an orientation."""
    return PLACE + ORIENTATION_COUNT * site + orientation


@inlined_kernel
def _list_by_site(seat: Seat, first: int, per_site: int, numbers: Array) -> int:
    """Write `per_site` numbers in a row for each free site, counted from `first`, and return how many."""
    count = 0
    for tile in range(seat.tile_count):
        free = np.int64(seat.sites[tile])
        while free:
            start = first + (tile * SITES_PER_TILE + lowest_bit(free)) * per_site
            for index in range(per_site):
                numbers[np.uint64(count + index)] = start + index
            count += per_site
            free &= free - 1
    return count


@kernel
def list_sites(seat: Seat, sites: Array) -> int:
    """Write the free sites, ascending, to `sites` (MAX_SITES long) and return how many there are."""
    return _list_by_site(seat, 0, 1, sites)


@kernel
def list_placements(seat: Seat, legal: Array) -> int:
    """Write every `place` action of the painting, ascending, to `legal` and return how many there are."""
    return _list_by_site(seat, PLACE, ORIENTATION_COUNT, legal)


@kernel
def second_of_pair(seat: Seat, pair: int) -> int:
    """The cell to the right of (even `pair`) or below (odd) cell `pair // 2`, or NO_CELL."""
    cell = pair >> 1
    if pair & 1:
        return seat.above_below[cell] if cell & 2 else cell + 2
    return seat.beside[cell] if cell & 1 else cell + 1


@kernel
def is_on_edge(seat: Seat, tile: int) -> bool:
    on_edge = False
    for cell in range(4 * tile, 4 * tile + 4):
        on_edge |= (seat.beside[cell] == NO_CELL) | (seat.above_below[cell] == NO_CELL)
    return on_edge


@kernel
def stays_connected_without(seat: Seat, tile: int) -> bool:
    """Whether the other tiles are one piece. A `tile` past the last one leaves none out."""
    waiting = 2 if tile == 0 else 1
    reached = waiting | 1 << tile
    while waiting:
        current = lowest_bit(waiting)
        waiting &= waiting - 1
        for cell in range(4 * current, 4 * current + 4):
            for other in (seat.beside[cell], seat.above_below[cell]):
                if other != NO_CELL:
                    waiting |= 1 << (other >> 2) & ~reached
                    reached |= waiting
    return reached == (1 << seat.tile_count) - 1 | 1 << tile
