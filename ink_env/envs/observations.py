"""The space of observations, and their fields by name."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ink_env import pieces
from ink_env.core.observe import BIT_FIELDS, FACE_FIELDS, observation_bytes, observation_dtype
from ink_env.encodings.flat import FlatEncoding

__all__ = ["observation_space", "unpack"]


def observation_space(players: int = 1) -> Any:
    """A Box of flat bytes. Neither the size nor the bounds depend on the components."""
    return FlatEncoding().observation_space(players)


def as_records(observations: ArrayLike) -> NDArray[Any]:
    """Observations of shape (..., size) as records of shape (...)."""
    observed, players = observation_bytes(observations)
    return observed.view(observation_dtype(players))[..., 0]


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
    if name not in (*FACE_FIELDS, *BIT_FIELDS):
        return values.astype(np.int16)
    codes = values[..., None].copy().view(np.uint8)
    if name in FACE_FIELDS:
        return codes
    bits = np.unpackbits(codes, axis=-1, bitorder="little").view(np.bool_)
    return bits if name == "pinned" else bits.reshape(*leading, pieces.MAX_TILES, 4)
