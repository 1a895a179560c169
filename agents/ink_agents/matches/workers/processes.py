"""A pool of local processes."""

import contextlib
import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, wait
from itertools import islice
from typing import Any

import psutil
from loky import BrokenProcessPool, ProcessPoolExecutor

from ink_agents.matches.workers.pool import (
    ONE_THREAD,
    RETRIES,
    TASKS_A_WORKER,
    Pool,
    Result,
    Work,
    worker_died,
)


class ProcessPool(Pool):
    """Runs tasks in `workers` fresh processes, each held to one thread."""

    in_process = False

    def __init__(self, workers: int) -> None:
        self.workers = workers
        self._start()

    def _start(self) -> None:
        self._executor = ProcessPoolExecutor(
            self.workers, initializer=_settle_in, initargs=[os.getpid()], env=ONE_THREAD
        )

    def _submit(self, function: Callable[[Work], Result], task: Work) -> Future[Result]:
        try:
            with _interrupts_held():
                return self._executor.submit(function, task)
        except BrokenProcessPool as error:
            failed: Future[Result] = Future()
            failed.set_exception(error)
            return failed

    def map(self, function: Callable[[Work], Result], tasks: Iterable[Work]) -> Iterator[Result]:
        waiting = iter(tasks)
        running: deque[tuple[Work, Future[Result]]] = deque()
        deaths = 0
        while True:
            for task in islice(waiting, TASKS_A_WORKER * self.workers - len(running)):
                running.append((task, self._submit(function, task)))
            if not running:
                return
            if not isinstance(_failure_of(running[0][1]), BrokenProcessPool):
                deaths = 0
                yield running.popleft()[1].result()
            else:
                self.close()
                self._start()  # even when giving up, or the next task would be blamed for this death
                if (deaths := deaths + 1) > RETRIES:
                    raise worker_died()
                running = deque(
                    (task, future if _succeeded(future) else self._submit(function, task))
                    for task, future in running
                )

    def close(self) -> None:
        self._executor.shutdown(kill_workers=True)  # what they are still playing is no longer wanted


def _failure_of(future: Future[Any]) -> BaseException | None:
    """It waits in short spells, since on Windows Ctrl-C does not interrupt a wait for a lock."""
    while not wait([future], timeout=0.2).done:
        pass
    return future.exception()


def _succeeded(future: Future[Any]) -> bool:
    return future.done() and not future.cancelled() and future.exception() is None


def _settle_in(parent: int) -> None:
    """A worker keeps off standard output, leaves Ctrl-C to its parent, and ends with it."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.dup2(2, 1)
    threading.Thread(target=end_with, args=[parent], daemon=True).start()


def end_with(parent: int) -> None:
    """Wait until the process with the id `parent` has ended, and then end this one at once."""
    with contextlib.suppress(psutil.Error):
        process = psutil.Process(parent)
        while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.2)
    os._exit(1)


@contextlib.contextmanager
def _interrupts_held() -> Iterator[None]:
    """A worker started meanwhile inherits the mask, so Ctrl-C cannot make it print a traceback."""
    with contextlib.ExitStack() as stack:
        if mask := getattr(signal, "pthread_sigmask", None):  # Windows has none
            stack.callback(mask, signal.SIG_SETMASK, mask(signal.SIG_BLOCK, {signal.SIGINT}))
        yield
