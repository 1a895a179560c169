"""The space of observations, and their fields by name."""

from functools import cache
from typing import Any

import numpy as np
from gymnasium.spaces import Box
from numpy.typing import ArrayLike, NDArray

from ink_env import pieces
from ink_env.core.bonuses import EFFECTS
from ink_env.core.observe import observation_bytes, observation_dtype
from ink_env.core.state import CENTRE, OVER

__all__ = ["observation_space", "unpack"]

_FACES = ("hand", "wheel", "bag", "reserved")
_BIT_SETS = ("unfilled", "pinned")
_LAST_PLAYER = pieces.MAX_PLAYERS - 1
_HIGHEST_CELL = pieces.BRIDGED | pieces.MARK_BITS | pieces.COVERED | pieces.COLOUR_COUNT

# The highest value of each byte of a field, whatever the components.
_HIGHEST = {
    **dict.fromkeys((*_FACES, "cells"), _HIGHEST_CELL),
    **dict.fromkeys((*_BIT_SETS, "black_bottles"), 255),
    **dict.fromkeys(("effect", "effects"), len(EFFECTS)),
    **dict.fromkeys(("player", "mover", "observer"), _LAST_PLAYER),
    **dict.fromkeys(("turn", "last_turn"), pieces.MAX_ROUNDS),
    **dict.fromkeys(("paying", "bottle_moves", "token_crosses"), 2),
    **dict.fromkeys(("token_colour", "sumi_colour", "palette"), pieces.COLOUR_COUNT),
    **dict.fromkeys(("inkwell", "sumi_inkwell"), pieces.QUILLS),
    **dict.fromkeys(("spot_tokens", "squares", "number_tokens"), pieces.MAX_SUPPLY),
    **dict.fromkeys(("rows", "columns"), CENTRE + 2 * pieces.MAX_TILES),
    "phase": OVER,
    "player_count": pieces.MAX_PLAYERS,
    "winners": (1 << pieces.MAX_PLAYERS) - 1,
    "lifted": pieces.MAX_CELLS - 1,
    "tokens_drawn": pieces.X_TOKENS + pieces.XX_TOKENS,
    "sumi_corner": 4,
    "x_unseen": pieces.X_TOKENS,
    "xx_unseen": pieces.XX_TOKENS,
    "bag_count": pieces.MAX_BAG,
    "bottles": 2 * pieces.MAX_RESERVE_BOTTLES,
    "tile_count": pieces.MAX_TILES,
    "reserved_count": pieces.MAX_RESERVED,
}


def _highest_bytes(dtype: np.dtype) -> list[int]:
    highest: list[int] = []
    for name in dtype.names or ():
        field = dtype[name]
        is_seats = field.base.names is not None
        highest += (
            _highest_bytes(field.base) * field.shape[0] if is_seats else [_HIGHEST[name]] * field.itemsize
        )
    return highest


def observation_space(players: int = 1) -> Any:
    """A Box of flat bytes. Neither the size nor the bounds depend on the components."""
    high = np.array(_highest_bytes(_dtype(players)), np.uint8)
    return Box(np.zeros_like(high), high, dtype=np.uint8)


@cache
def _dtype(players: int) -> np.dtype:
    return observation_dtype(players)


def as_records(observations: ArrayLike) -> NDArray[Any]:
    """Observations of shape (..., size) as records of shape (...)."""
    observed, players = observation_bytes(observations)
    return observed.view(_dtype(players))[..., 0]


def unpack(observations: ArrayLike) -> dict[str, NDArray[Any]]:
    """The fields of one observation, or of an array of them, as new arrays.

    A seat's fields have an axis for the seats, the observer's first. A tile is four cell codes.
    """
    records = as_records(observations)
    fields = {}
    for source in (records, records["seats"]):
        for name in source.dtype.names or ():
            if name != "seats":
                fields[name] = _unpacked(name, source[name], source.shape)
    return fields


def _unpacked(name: str, values: NDArray[Any], leading: tuple[int, ...]) -> NDArray[Any]:
    if name == "cells":
        return values.reshape(*leading, pieces.MAX_TILES, 4).copy()
    if name not in (*_FACES, *_BIT_SETS):
        return values.astype(np.int16)
    codes = values[..., None].copy().view(np.uint8)
    if name in _FACES:
        return codes
    bits = np.unpackbits(codes, axis=-1, bitorder="little").view(np.bool_)
    return bits if name == "pinned" else bits.reshape(*leading, pieces.MAX_TILES, 4)
