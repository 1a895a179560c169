"""Wrappers: the paintings of `InkSolo-v0` as planes, and the mask in the observation."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.vector import VectorEnv, VectorObservationWrapper
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray

from ink_env import pieces
from ink_env._checks.numbers import whole_number
from ink_env.envs.masks import MaskInObservation, VectorMaskInObservation
from ink_env.envs.observations import as_records
from ink_env.errors import InkError

__all__ = [
    "PLANES",
    "GridPlanes",
    "MaskInObservation",
    "VectorGridPlanes",
    "VectorMaskInObservation",
    "grid_planes",
]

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
    """Shape (..., players * len(PLANES), size, size): each painting, the observer's first, centred.

    Cells that do not fit are left out. A size of 64 holds any painting.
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


def _with_planes(flat: Any, size: int) -> spaces.Dict:
    if not isinstance(flat, spaces.Box):
        raise InkError(f"grid planes are made from flat observations, not from a {type(flat).__name__}")
    high = np.ones_like(grid_planes(np.zeros(flat.shape, np.uint8), size))
    high[PLANES.index("tile") :: len(PLANES)] = pieces.MAX_TILES
    return spaces.Dict({"planes": spaces.Box(0, high, dtype=np.uint8), "flat": flat})


class GridPlanes(gymnasium.ObservationWrapper, gymnasium.utils.RecordConstructorArgs):
    """Observations become `{"planes": grid_planes(flat, size), "flat": flat}`."""

    def __init__(self, env: gymnasium.Env, size: int = DEFAULT_SIZE) -> None:
        gymnasium.utils.RecordConstructorArgs.__init__(self, size=size)
        gymnasium.ObservationWrapper.__init__(self, env)
        self.size = size
        self.observation_space = _with_planes(env.observation_space, size)

    def observation(self, observation: Any) -> dict[str, Any]:
        return {"planes": grid_planes(observation, self.size), "flat": observation}


class VectorGridPlanes(VectorObservationWrapper):
    """`GridPlanes` for a vector environment."""

    def __init__(self, env: VectorEnv, size: int = DEFAULT_SIZE) -> None:
        super().__init__(env)
        self.size = size
        self.single_observation_space = _with_planes(env.single_observation_space, size)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)

    def observations(self, observations: Any) -> dict[str, Any]:
        return {"planes": grid_planes(observations, self.size), "flat": observations}
