"""A pool of local processes."""

import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from itertools import islice
from typing import Any

from ink_agents.workers.pool import RETRIES, TASKS_A_WORKER, Pool, Result, Task, worker_died
from ink_agents.workers.spawning import Workers
from ink_env import InkError

MAX_ON_WINDOWS = 61  # the limit of `ProcessPoolExecutor`


class ProcessPool(Pool):
    in_process = False

    def __init__(self, workers: int) -> None:
        if sys.platform == "win32" and workers > MAX_ON_WINDOWS:
            raise InkError(
                f"Windows allows {MAX_ON_WINDOWS} workers at most, not {workers}; for more, use Ray"
            )
        self.workers = workers
        self._start()

    def _start(self) -> None:
        self._executor = ProcessPoolExecutor(self.workers, Workers())

    def _submit(self, function: Callable[[Task], Result], task: Task) -> Future[Result]:
        try:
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
