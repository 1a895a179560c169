"""Fresh arrays without fresh memory.

A step hands out megabytes that the caller may keep. Getting them from the system each time costs more than
the step, in page faults, so memory is used again once nothing refers to the array that was made on it.
"""

import weakref
from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

_SMALL = 1 << 16  # below this, the allocator keeps memory at hand itself
_MOST_BLOCKS = 3  # a loop holds the last step's arrays, and perhaps the ones before


class Recycler:
    """Makes uninitialised arrays of one shape, with items of one byte."""

    def __init__(self, shape: tuple[int, ...], dtype: type[np.int8 | np.uint8]) -> None:
        self._shape, self._dtype, self._size = shape, dtype, prod(shape)
        self._blocks: list[tuple[bytearray, weakref.ref[NDArray[Any]]]] = []

    def take(self) -> NDArray[Any]:
        if self._size < _SMALL:
            return np.empty(self._shape, self._dtype)
        for index, (memory, user) in enumerate(self._blocks):  # noqa: B007
            if user() is None:
                del self._blocks[index]
                break
        else:
            memory = bytearray(self._size)
        # On memory that is no ndarray, every view of `array` keeps `array` itself alive.
        array: NDArray[Any] = np.ndarray(self._shape, self._dtype, memory)
        self._blocks = [(memory, weakref.ref(array)), *self._blocks[: _MOST_BLOCKS - 1]]
        return array

    def __reduce__(self) -> tuple[Any, ...]:
        return Recycler, (self._shape, self._dtype)
