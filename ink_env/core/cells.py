"""Reading and changing cell codes and faces. `ink_env.pieces` gives the bits."""

import numpy as np

from ink_env._compile.jit import kernel
from ink_env.pieces import BRIDGED, COLOUR_BITS, COVERED, MARK_BITS, MARK_SHIFT, MIN_NUMBER, SPOT

# The cells of a tile, in reading order, after it is laid in each orientation:
#
#   0 1   2 0   3 2   1 3   1 0   3 1   2 3   0 2
#   2 3   3 1   1 0   0 2   3 2   2 0   0 1   1 3
ORIENTATIONS = np.array(
    [
        [0, 1, 2, 3],
        [2, 0, 3, 1],
        [3, 2, 1, 0],
        [1, 3, 0, 2],
        [1, 0, 3, 2],
        [3, 1, 2, 0],
        [2, 3, 0, 1],
        [0, 2, 1, 3],
    ],
    dtype=np.int8,
)
ORIENTATION_COUNT = len(ORIENTATIONS)


@kernel
def colour_of(code: int) -> int:
    return code & COLOUR_BITS


@kernel
def mark_of(code: int) -> int:
    return (code & MARK_BITS) >> MARK_SHIFT


@kernel
def is_available(code: int) -> bool:
    return code & COVERED == 0


@kernel
def is_available_in(code: int, colour: int) -> bool:
    return code & (COLOUR_BITS | COVERED) == colour


@kernel
def is_free_spot(code: int) -> bool:
    return code & (MARK_BITS | COVERED) == SPOT << MARK_SHIFT


@kernel
def is_free_objective(code: int) -> bool:
    return (code & COVERED == 0) & (code & MARK_BITS >= MIN_NUMBER << MARK_SHIFT)


@kernel
def has_upright_bottle(code: int) -> bool:
    return code & (MARK_BITS | COVERED) == SPOT << MARK_SHIFT | COVERED


@kernel
def with_mark(code: int, mark: int) -> int:
    return code & ~MARK_BITS | mark << MARK_SHIFT


@kernel
def as_square(code: int, colour: int) -> int:
    """The cell under a plain square of `colour`. Its bridge stays."""
    return code & BRIDGED | colour


@kernel
def face_cell(face: int, corner: int) -> int:
    return (face >> 8 * corner) & 0xFF


@kernel
def with_bottle(face: int, corner: int) -> int:
    return face | COVERED << 8 * corner


@kernel
def oriented(face: int, orientation: int) -> int:
    """The face as it reads when laid in `orientation`."""
    turned = 0
    for corner in range(4):
        turned |= face_cell(face, ORIENTATIONS[orientation, corner]) << 8 * corner
    return turned
