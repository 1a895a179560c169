"""Running a kernel over slices of a batch on several threads.

Numba's `prange` brings a threading layer that can hang after a fork, which is how subprocess vector
environments start. Serial kernels that release the GIL, on a pool that a child process rebuilds, do not.
"""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from functools import cache
from itertools import pairwise
from typing import Any

from ink_env.errors import InkError

MAX_THREADS = 256


def check_threads(threads: object) -> int:
    if isinstance(threads, bool) or not isinstance(threads, int) or not 1 <= threads <= MAX_THREADS:
        raise InkError(f"threads must be a whole number from 1 to {MAX_THREADS}, not {threads!r}")
    return threads


@cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(MAX_THREADS, thread_name_prefix="ink")


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_pool.cache_clear)


def run_sliced(kernel: Callable[..., None], threads: int, sliced: Sequence[Any], *shared: Any) -> None:
    """Call `kernel(*sliced, *shared)`, with the arrays of `sliced` cut along their first axis."""
    rows = len(sliced[0])
    threads = min(threads, rows)
    if threads <= 1:
        kernel(*sliced, *shared)
        return
    bounds = [rows * part // threads for part in range(threads + 1)]
    own, *others = ([array[start:stop] for array in sliced] for start, stop in pairwise(bounds))
    futures = [_pool().submit(kernel, *arrays, *shared) for arrays in others]
    try:
        kernel(*own, *shared)
    finally:
        wait(futures)
    for future in futures:
        future.result()
