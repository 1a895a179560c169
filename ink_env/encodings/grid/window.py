"""The square window, centred on a painting. A square is numbered `row * size + column`."""

from ink_env._compile.jit import kernel
from ink_env.core.state import Seat
from ink_env.pieces import MAX_TILES

MIN_WINDOW, MAX_WINDOW = 6, 2 * MAX_TILES
OUTSIDE = -1


@kernel
def window_origin(seat: Seat, size: int) -> tuple[int, int]:
    """The row and column, as the seat counts them, of the window's top-left square."""
    top = bottom = seat.rows[0] + 0
    left = right = seat.columns[0] + 0
    for tile in range(seat.tile_count):
        top, bottom = min(top, seat.rows[tile]), max(bottom, seat.rows[tile])
        left, right = min(left, seat.columns[tile]), max(right, seat.columns[tile])
    return (top + bottom + 2 - size) >> 1, (left + right + 2 - size) >> 1


@kernel
def square_at(row: int, column: int, height: int, width: int, size: int) -> int:
    """The top-left square of a rectangle in the window's rows and columns, or OUTSIDE if any of it is."""
    fits = (row >= 0) & (column >= 0) & (row + height <= size) & (column + width <= size)
    return row * size + column if fits else OUTSIDE


@kernel
def cell_position(seat: Seat, cell: int) -> tuple[int, int]:
    return seat.rows[cell >> 2] + (cell >> 1 & 1), seat.columns[cell >> 2] + (cell & 1)
