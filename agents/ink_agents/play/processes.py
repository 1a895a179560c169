"""A pool of local processes."""

import contextlib
import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from itertools import islice
from typing import Any

from ink_agents.play.pool import RETRIES, TASKS_A_WORKER, Pool, Result, Task, worker_died


class ProcessPool(Pool):
    in_process = False

    def __init__(self, workers: int) -> None:
        self.workers = workers
        self._start()

    def _start(self) -> None:
        # Forking a process that has threads, as torch and the progress bar do, can deadlock.
        self._executor = ProcessPoolExecutor(self.workers, multiprocessing.get_context("spawn"), _prepare)

    def _submit(self, function: Callable[[Task], Result], task: Task) -> Future[Result]:
        try:
            with _interrupts_held():
                return self._executor.submit(function, task)
        except BrokenProcessPool as error:
            failed: Future[Result] = Future()
            failed.set_exception(error)
            return failed

    def map(self, function: Callable[[Task], Result], tasks: Iterable[Task]) -> Iterator[Result]:
        waiting = iter(tasks)
        running: deque[tuple[Task, Future[Result]]] = deque()
        deaths = 0
        while True:
            for task in islice(waiting, TASKS_A_WORKER * self.workers - len(running)):
                running.append((task, self._submit(function, task)))
            if not running:
                return
            if not isinstance(running[0][1].exception(), BrokenProcessPool):
                deaths = 0
                yield running.popleft()[1].result()
            elif (deaths := deaths + 1) > RETRIES:
                raise worker_died()
            else:
                self.close()
                self._start()
                running = deque(
                    (task, future if _succeeded(future) else self._submit(function, task))
                    for task, future in running
                )

    def close(self) -> None:
        for process in list((self._executor._processes or {}).values()):
            process.kill()  # what they are still playing is no longer wanted
        self._executor.shutdown(cancel_futures=True)


def _succeeded(future: Future[Any]) -> bool:
    return future.done() and not future.cancelled() and future.exception() is None


@contextlib.contextmanager
def _interrupts_held() -> Iterator[None]:
    """A worker started meanwhile inherits the mask, so Ctrl-C cannot make it print a traceback."""
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _prepare() -> None:
    """Make a worker keep to one core and off standard output, and end with its parent."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.environ["OMP_NUM_THREADS"] = "1"
    os.dup2(2, 1)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
