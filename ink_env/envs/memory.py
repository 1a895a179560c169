"""Fresh arrays without fresh memory.

A step hands out megabytes that the caller may keep. Getting them from the system each time costs more than
the step, in page faults, so memory is used again once nothing refers to the array that was made on it.
"""

import ctypes
import weakref
from math import prod
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

_CACHE_LINE = 64
_SMALL = 1 << 16  # below this, the allocator keeps memory at hand itself
_MOST_BLOCKS = 3  # of one size: a loop holds the last step's arrays, and perhaps the ones before


def aligned_bytes(size: int) -> memoryview:
    """Return `size` zero bytes that begin a cache line, so that no vector store straddles two.

    They come from NumPy, which asks the system for huge pages, and are handed out as no ndarray.
    """
    memory = np.empty(size + _CACHE_LINE, np.uint8)
    memory.fill(0)
    return memoryview((ctypes.c_uint8 * size).from_buffer(memory.data, -memory.ctypes.data % _CACHE_LINE))


class Recycler:
    """Makes uninitialised arrays, of a few different sizes."""

    def __init__(self) -> None:
        self._blocks: dict[tuple[Any, ...], list[list[Any]]] = {}  # memory, and a weak reference to its array

    def take(self, shape: tuple[int, ...], dtype: DTypeLike) -> NDArray[Any]:
        """Like `np.empty`."""
        blocks = self._blocks.get((shape, dtype))
        if blocks is None:
            if prod(shape) * np.dtype(dtype).itemsize < _SMALL:
                return np.empty(shape, dtype)
            blocks = self._blocks[shape, dtype] = []
        for block in blocks:
            if block[1]() is None:
                break
        else:
            block = [aligned_bytes(prod(shape) * np.dtype(dtype).itemsize), None]
            blocks[:] = [block, *blocks[: _MOST_BLOCKS - 1]]
        # On memory that is no ndarray, every view of `array` keeps `array` itself alive.
        array: NDArray[Any] = np.ndarray(shape, dtype, block[0])
        block[1] = weakref.ref(array)
        return array
