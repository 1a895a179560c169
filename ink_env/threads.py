"""Running a kernel over slices of a batch on several threads.

Numba's `prange` brings a threading layer that can hang after a fork, which is how subprocess vector
environments start. Serial kernels that release the GIL, on a pool that a child process rebuilds, do not.
"""

import os
from collections.abc import Callable, Sequence
from itertools import pairwise
from queue import SimpleQueue
from threading import Thread
from typing import Any

from ink_env.errors import InkError

MAX_THREADS = 256


def check_threads(threads: object) -> int:
    if isinstance(threads, bool) or not isinstance(threads, int) or not 1 <= threads <= MAX_THREADS:
        raise InkError(f"threads must be a whole number from 1 to {MAX_THREADS}, not {threads!r}")
    return threads


class _Worker:
    """A thread that makes one call at a time. An executor's futures cost several times as much a call."""

    def __init__(self) -> None:
        self.calls: SimpleQueue[tuple[Callable[..., None], Sequence[Any]]] = SimpleQueue()
        self.errors: SimpleQueue[BaseException | None] = SimpleQueue()
        Thread(target=self._serve, name="ink", daemon=True).start()

    def _serve(self) -> None:
        while True:
            self.errors.put(_error_of(*self.calls.get()))  # holds no array while it waits


def _error_of(kernel: Callable[..., None], arguments: Sequence[Any]) -> BaseException | None:
    try:
        kernel(*arguments)
    except BaseException as error:
        return error
    return None


_idle: list[_Worker] = []
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_idle.clear)


def _hire() -> _Worker:
    try:
        return _idle.pop()
    except IndexError:
        return _Worker()


def run_sliced(kernel: Callable[..., None], threads: int, sliced: Sequence[Any], *shared: Any) -> None:
    """Call `kernel(*sliced, *shared)`, with the arrays of `sliced` cut along their first axis."""
    rows = len(sliced[0])
    threads = min(threads, rows)
    if threads <= 1:
        kernel(*sliced, *shared)
        return
    bounds = [rows * part // threads for part in range(threads + 1)]
    own, *others = ([*(array[start:stop] for array in sliced), *shared] for start, stop in pairwise(bounds))
    workers = [_hire() for _ in others]
    for worker, arguments in zip(workers, others, strict=True):
        worker.calls.put((kernel, arguments))
    errors = [_error_of(kernel, own), *(worker.errors.get() for worker in workers)]
    _idle.extend(reversed(workers))  # so that each has the same slice, and its cache, next time
    for error in errors:
        if error is not None:
            raise error
