"""Where tasks run: in this process, in local processes, or on Ray.

A task is a pure function of its argument, so one whose worker died is simply run again.
"""

import contextlib
import multiprocessing
import os
import signal
import socket
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from itertools import islice
from typing import Any, TypeVar
from urllib.parse import urlsplit

from ink_env import InkError
from ink_env.extras import require
from ink_env.messages import show

Task = TypeVar("Task")
Result = TypeVar("Result")

MAX_WORKERS = 1024
LOCAL_RAY = "local"
RETRIES = 3
_TASKS_A_WORKER = 3  # in flight: enough to ride out a slow task, and few enough to bound memory
_RAY_QUIET: dict[str, Any] = {"log_to_driver": False, "logging_level": "error"}
_DIED = f"a worker died {RETRIES + 1} times on one task; is memory short, or does the agent crash Python?"


class Pool:
    """Runs tasks in this process."""

    workers = 1
    in_process = True

    def map(self, function: Callable[[Task], Result], tasks: Iterable[Task]) -> Iterator[Result]:
        """The results in order. Tasks are drawn only a little ahead of the results that are read."""
        return map(function, tasks)

    def close(self) -> None:
        pass


class _ProcessPool(Pool):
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
            for task in islice(waiting, _TASKS_A_WORKER * self.workers - len(running)):
                running.append((task, self._submit(function, task)))
            if not running:
                return
            if not isinstance(running[0][1].exception(), BrokenProcessPool):
                deaths = 0
                yield running.popleft()[1].result()
            elif (deaths := deaths + 1) > RETRIES:
                raise InkError(_DIED)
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


class _RayPool(Pool):
    in_process = False

    def __init__(self, address: str, workers: int) -> None:
        require("ray", "ray")
        import ray

        self._ray = ray
        self._owned = not ray.is_initialized()
        try:
            if self._owned and address == LOCAL_RAY:
                _start_local_ray(ray, workers if workers > 1 else None)
            elif self._owned:
                _knock(address)
                ray.init(address, **_RAY_QUIET)
        except (OSError, ValueError, RuntimeError) as error:
            raise InkError(f"cannot use Ray at {show(address)}: {error}") from None
        self.workers = workers if workers > 1 else max(1, int(ray.cluster_resources().get("CPU", 1)))

    def map(self, function: Callable[[Task], Result], tasks: Iterable[Task]) -> Iterator[Result]:
        remote = self._ray.remote(max_retries=RETRIES)(_call)
        waiting = iter(tasks)
        running: deque[Any] = deque()
        while True:
            room = _TASKS_A_WORKER * self.workers - len(running)
            running.extend(remote.remote(function, task) for task in islice(waiting, room))
            if not running:
                return
            try:
                result = self._ray.get(running.popleft())
            except self._ray.exceptions.RayTaskError as error:
                raise error.cause from None
            except self._ray.exceptions.WorkerCrashedError:
                raise InkError(_DIED) from None
            except self._ray.exceptions.RayError as error:
                raise InkError(f"Ray failed: {error}") from None
            yield result

    def close(self) -> None:
        if self._owned:
            self._ray.shutdown()


def _knock(address: str) -> None:
    """Ray retries for minutes where nothing listens."""
    if address != "auto":
        place = urlsplit(address if "://" in address else f"//{address}")
        if not place.hostname or not place.port:
            raise ValueError("an address is HOST:PORT, ray://HOST:PORT or auto; put agents before --ray")
        socket.create_connection((place.hostname, place.port), timeout=10).close()


def _start_local_ray(ray: Any, cpus: int | None) -> None:
    """An instance that listens on loopback alone and makes no outside request."""
    from unittest.mock import patch

    # Despite its name, the second setting is what keeps Ray on loopback on every system.
    settings = {"RAY_USAGE_STATS_ENABLED": "0", "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}
    with (
        patch.dict(os.environ, settings),
        patch("ray._private.ray_constants.ENABLE_RAY_CLUSTER", False),
        # Even with the dashboard and reporting off, this server asks cloud metadata services where it runs.
        patch("ray._private.services.start_api_server", return_value=("", None)),
    ):
        ray.init(
            LOCAL_RAY, num_cpus=cpus, include_dashboard=False, object_store_memory=256 << 20, **_RAY_QUIET
        )


def _call(function: Callable[[Task], Result], task: Task) -> Result:
    return function(task)


@contextlib.contextmanager
def worker_pool(workers: int = 1, ray: str | bool | None = None) -> Iterator[Pool]:
    """A pool of `workers` local processes or, given `ray`, of Ray's workers.

    `ray` is a cluster's address, or "local" (or True) for an instance that lasts as long as the pool.
    Functions must be importable, and tasks and results picklable. Arrays from Ray are read-only.
    """
    if isinstance(workers, bool) or not isinstance(workers, int) or not 1 <= workers <= MAX_WORKERS:
        raise InkError(f"workers must be a whole number from 1 to {MAX_WORKERS}, not {show(workers)}")
    pool: Pool
    if ray is None or ray is False:
        pool = Pool() if workers == 1 else _ProcessPool(workers)
    else:
        pool = _RayPool(ray if isinstance(ray, str) and ray else LOCAL_RAY, workers)
    with contextlib.closing(pool):
        yield pool
