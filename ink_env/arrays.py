"""Checks on the arrays that users hand in. Nothing reaches a kernel without one."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ink_env.core.observe import observation_size
from ink_env.errors import InkError
from ink_env.pieces import MAX_PLAYERS


def as_array(values: ArrayLike, what: str) -> np.ndarray:
    try:
        return np.asarray(values)
    except (ValueError, TypeError) as error:
        raise InkError(f"{what} must be an array of whole numbers: {error}") from None


def whole_numbers(values: ArrayLike, count: int | None, what: str) -> NDArray[np.int64]:
    """`count` integers (any number if None), as the writable, contiguous int64 that kernels take."""
    array = as_array(values, what)
    if array.dtype.kind not in "iu" and array.size:
        raise InkError(f"{what} must be whole numbers, not {array.dtype}")
    if array.ndim != 1 or (count is not None and len(array) != count):
        raise InkError(f"{what} must have shape ({'n' if count is None else count},), not {array.shape}")
    return array.astype(np.int64, order="C")


def numbers_below(values: ArrayLike, count: int | None, bound: int, what: str) -> NDArray[np.int64]:
    """Like `whole_numbers`, and each in [0, bound)."""
    array = whole_numbers(values, count, what)
    if array.size and array.view(np.uint64).max() >= bound:
        index = int(np.argmax(array.view(np.uint64) >= bound))
        raise InkError(
            f"{what} must be from 0 to {bound - 1}, and entry {index} is {np.asarray(values)[index]}"
        )
    return array


def observation_bytes(observations: ArrayLike) -> tuple[NDArray[np.uint8], int]:
    """A contiguous copy of observations of shape (..., size), and the number of players that they show."""
    given = as_array(observations, "observations")
    sizes = [observation_size(players) for players in range(1, MAX_PLAYERS + 1)]
    if given.ndim == 0 or given.shape[-1] not in sizes or given.dtype.kind not in "iuf":
        raise InkError(
            f"observations must be numbers of shape (..., one of {sizes}), not {given.dtype} of {given.shape}"
        )
    with np.errstate(invalid="ignore"):
        observed = given.astype(np.uint8, order="C")
    if given.dtype != np.uint8 and not np.array_equal(observed, given):
        raise InkError("observations hold whole numbers from 0 to 255; were these scaled or changed?")
    return observed, sizes.index(given.shape[-1]) + 1
