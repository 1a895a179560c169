"""Running a kernel over slices of a batch on several threads.

Numba's `prange` brings a threading layer that can hang after a fork, which is how subprocess vector
environments start. Serial kernels that release the GIL, on a pool that a child process rebuilds, do not.
"""

import os
from collections import deque
from collections.abc import Callable, Sequence
from functools import wraps
from itertools import pairwise
from queue import SimpleQueue
from threading import RLock, Thread
from typing import Any, TypeVar, cast

import numpy as np

from ink_env.checks.numbers import whole_number
from ink_env.errors import InkError
from ink_env.limits import MAX_THREADS

SLICE_ROWS = 512  # enough work to hide the cost of a call


Method = TypeVar("Method", bound=Callable[..., Any])


class Serialised:
    """An object whose state kernels trust. They release the GIL, so its `serialised` methods take turns."""

    lock: RLock  # Calls from several threads take turns by holding this.

    def __getstate__(self) -> Any:
        return {name: value for name, value in vars(self).items() if name != "lock"}

    def __setstate__(self, state: Any) -> None:
        vars(self).update(state, lock=RLock())


def serialised(method: Method) -> Method:
    @wraps(method)
    def locked(self: Serialised, *args: Any, **kwargs: Any) -> Any:
        with self.lock:
            return method(self, *args, **kwargs)

    return cast(Method, locked)


def check_threads(threads: object) -> int:
    return whole_number(threads, "threads", 1, MAX_THREADS)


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


def _claim(spans: deque[tuple[int, int]]) -> tuple[int, int] | None:
    try:
        return spans.popleft()
    except IndexError:
        return None


_NUMPY_TYPES = np.ndarray, np.void


def _check_arrays(rows: int, sliced: Sequence[Any], shared: Sequence[Any]) -> None:
    for array in sliced:
        if not isinstance(array, np.ndarray) or not array.ndim or len(array) != rows:
            given = f"shape {array.shape}" if isinstance(array, np.ndarray) else type(array).__name__
            raise InkError(f"each sliced argument must be a NumPy array of {rows} rows, not {given}")
    # Numba refuses to compile a write to a read-only array, except where it holds records.
    for array in (*sliced, *shared):
        if isinstance(array, _NUMPY_TYPES) and not array.flags.writeable and array.dtype.names:
            raise InkError("a kernel may write an array of records, and this one is read-only; pass a copy")


def run_sliced(kernel: Callable[..., None], threads: int, sliced: Sequence[Any], *shared: Any) -> None:
    """Call `kernel(*sliced, *shared)` on up to so many `threads`.

    The arrays of `sliced` are cut along their first axis, and each call of `kernel` gets a part of each. It
    gets the arguments in `shared` whole.
    """
    rows = len(sliced[0])
    _check_arrays(rows, sliced, shared)
    threads = min(threads, rows)
    if threads <= 1:
        kernel(*sliced, *shared)
        return
    slices = max(threads, rows // SLICE_ROWS)
    spans = list(pairwise(rows * part // slices for part in range(slices + 1)))
    # Each thread has one slice of its own. The rest go to whichever is free, since cores differ in speed.
    unclaimed = deque(spans[threads:])

    def work(span: tuple[int, int] | None) -> None:
        while span:
            kernel(*(array[span[0] : span[1]] for array in sliced), *shared)
            span = _claim(unclaimed)

    workers = [_hire() for _ in range(threads - 1)]
    for worker, span in zip(workers, spans[1:threads], strict=True):
        worker.calls.put((work, [span]))
    errors = [_error_of(work, [spans[0]]), *(worker.errors.get() for worker in workers)]
    _idle.extend(reversed(workers))  # so that each has the same slice, and its cache, next time
    for error in errors:
        if error is not None:
            raise error
