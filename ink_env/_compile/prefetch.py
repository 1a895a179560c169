"""Asking for a batch's rows before they are needed. A learner's work pushes them out of the cache."""

from ink_env._compile.intrinsics import prefetch
from ink_env._compile.jit import inlined_kernel
from ink_env._compile.structs import Array

_CACHE_LINE = 64


@inlined_kernel
def prefetch_row(array: Array, row: int) -> None:
    """Start to bring one row of a contiguous `array` into the cache. A row past the end does no harm."""
    size = array.strides[0]
    for offset in range(row * size, (row + 1) * size, _CACHE_LINE):
        prefetch(array, offset)
