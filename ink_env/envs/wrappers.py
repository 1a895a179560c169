"""The paintings of `InkSolo-v0` as planes, and the wrappers that put the mask in the observation.

`PLANES` names each player's 19 planes: five colours, `spot`, the numbers 3 to 7, `token`, `bottle`, `bridge`,
the four corners of a tile, and `tile`, the tile's number from 1. The last five tell which action names a
square. To learn from planes, use `InkGrid-v0`, whose actions lie on its grid.
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ink_env import pieces
from ink_env.checks.numbers import whole_number
from ink_env.envs.masks import MaskInObservation, VectorMaskInObservation
from ink_env.envs.observations import as_records
from ink_env.migrations import moved_class

__all__ = ["PLANES", "MaskInObservation", "VectorMaskInObservation", "grid_planes"]

DEFAULT_SIZE = 32
FULL_SIZE = 2 * pieces.MAX_TILES  # holds any painting


def _code_planes() -> dict[str, NDArray[np.bool_]]:
    """For each plane that a cell's code decides, whether each of the 256 codes is on it."""
    codes = np.arange(256)
    colours, marks = codes & pieces.COLOUR_BITS, (codes & pieces.MARK_BITS) >> pieces.MARK_SHIFT
    return {
        **{letter: colours == code for code, letter in enumerate(pieces.COLOURS, 1)},
        "spot": marks == pieces.SPOT,
        **{str(number): marks == number for number in range(pieces.MIN_NUMBER, pieces.MAX_NUMBER + 1)},
        "token": marks == pieces.TOKEN,
        "bottle": (codes & pieces.COVERED > 0) & (marks != pieces.TOKEN),
        "bridge": codes & pieces.BRIDGED > 0,
    }


PLANES = (*_code_planes(), "nw", "ne", "sw", "se", "tile")
_OF_CODE = np.array(list(_code_planes().values()), np.uint8).T
_OF_CELL = np.array(
    [[*(cell % 4 == corner for corner in range(4)), cell // 4 + 1] for cell in range(pieces.MAX_CELLS)],
    np.uint8,
)


def grid_planes(observations: ArrayLike, size: int = DEFAULT_SIZE) -> NDArray[np.uint8]:
    """Draw the paintings of some observations of `InkSolo-v0` as planes.

    `observations` is one observation, or an array of them. `size` is the number of squares along a side, from
    2 to 64. Each painting is centred, and cells that do not fit are left out. A size of 64 holds any
    painting.

    Returns an array of shape (..., players * len(PLANES), size, size), with the observer's painting first.
    """
    size = whole_number(size, "size", 2, FULL_SIZE)
    all_seats = as_records(observations)["seats"]
    seats = all_seats.reshape(-1)
    laid = np.arange(pieces.MAX_TILES) < seats["tile_count"][:, None]
    seat, cell = np.nonzero(np.repeat(laid, 4, axis=1))
    row = _centred(seats["rows"], laid, size)[seat, cell >> 2] + (cell >> 1 & 1)
    column = _centred(seats["columns"], laid, size)[seat, cell >> 2] + (cell & 1)
    fits = (np.minimum(row, column) >= 0) & (np.maximum(row, column) < size)
    seat, cell, row, column = seat[fits], cell[fits], row[fits], column[fits]
    planes = np.zeros((len(seats), len(PLANES), size, size), np.uint8)
    planes[seat, :, row, column] = np.hstack([_OF_CODE[seats["cells"][seat, cell]], _OF_CELL[cell]])
    return planes.reshape(*all_seats.shape[:-1], all_seats.shape[-1] * len(PLANES), size, size)


def _centred(positions: NDArray[np.int8], laid: NDArray[np.bool_], size: int) -> NDArray[np.int64]:
    wide = positions.astype(np.int64)
    placed = np.where(laid, wide, wide[:, :1])
    first, past_last = placed.min(axis=1, keepdims=True), placed.max(axis=1, keepdims=True) + 2
    return wide - first + (size - (past_last - first)) // 2


def __getattr__(name: str) -> Any:
    return moved_class(__name__, name)
