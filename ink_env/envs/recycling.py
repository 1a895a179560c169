"""Fresh arrays without fresh memory.

A step hands out megabytes that the caller may keep. Getting them from the system each time costs more than
the step, in page faults, so memory is used again once nothing refers to the array that was made on it.
"""

import weakref
from math import prod
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

_SMALL = 1 << 16  # below this, the allocator keeps memory at hand itself
_MOST_BLOCKS = 3  # of one size: a loop holds the last step's arrays, and perhaps the ones before


class Recycler:
    """Makes uninitialised arrays, of a few different sizes."""

    def __init__(self, *_: object) -> None:  # pickles of 0.1.0 pass a shape and a dtype
        self._blocks: dict[int, list[tuple[bytearray, weakref.ref[NDArray[Any]]]]] = {}

    def take(self, shape: tuple[int, ...], dtype: DTypeLike) -> NDArray[Any]:
        """Like `np.empty`."""
        size = prod(shape) * np.dtype(dtype).itemsize
        if size < _SMALL:
            return np.empty(shape, dtype)
        blocks = self._blocks.setdefault(size, [])
        free = next((index for index, (_, user) in enumerate(blocks) if user() is None), None)
        memory = bytearray(size) if free is None else blocks.pop(free)[0]
        # On memory that is no ndarray, every view of `array` keeps `array` itself alive.
        array: NDArray[Any] = np.ndarray(shape, dtype, memory)
        blocks[:] = [(memory, weakref.ref(array)), *blocks[: _MOST_BLOCKS - 1]]
        return array

    def __reduce__(self) -> tuple[Any, ...]:
        return Recycler, ()
