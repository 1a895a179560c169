"""A pool of Ray's workers, with every use of Ray's private parts."""

import contextlib
import os
import signal
import socket
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Any
from urllib.parse import urlsplit

from ink_agents.matches.workers.pool import (
    ONE_THREAD,
    RETRIES,
    TASKS_A_WORKER,
    Pool,
    Result,
    Work,
    worker_died,
)
from ink_env import InkError
from ink_env.checks.libraries import expecting_internals, require, require_attributes, unsupported
from ink_env.checks.messages import show

LOCAL_RAY = "local"
NEWEST_TESTED = (2, 61)  # pyproject.toml has the same cap
_RAY_QUIET: dict[str, Any] = {"log_to_driver": False, "logging_level": "error"}


class RayPool(Pool):
    """Runs tasks on the Ray at `address`, or on the one that this process has already joined.

    `workers` tasks run at a time, or one for each of Ray's CPUs if that is 1. Each asks for `gpus`, which
    is 0 by default. Raises `InkError` if Ray is not installed, or cannot be started or reached.
    """

    in_process = False

    def __init__(self, address: str, workers: int, gpus: float = 0) -> None:
        require("ray", "ray")
        import ray

        self._ray, self._gpus = ray, gpus
        self._owned = not ray.is_initialized()
        try:
            with _own_handler_kept():
                if self._owned and address == LOCAL_RAY:
                    _start_local_ray(ray, workers if workers > 1 else None)
                elif self._owned:
                    _knock(address)
                    ray.init(address, **_RAY_QUIET)
        except Exception as error:  # a start that times out raises no narrower kind
            with contextlib.suppress(Exception):
                self.close()
            raise InkError(f"cannot use Ray at {show(address)}: {error}") from None
        if gpus and self._owned and address == LOCAL_RAY and ray.cluster_resources().get("GPU", 0) < gpus:
            self.close()  # Ray would wait for one for ever
            raise InkError(f"each worker is to have {gpus:g} GPUs, and Ray finds fewer on this machine")
        self.workers = workers if workers > 1 else max(1, int(ray.cluster_resources().get("CPU", 1)))

    def map(self, function: Callable[[Work], Result], tasks: Iterable[Work]) -> Iterator[Result]:
        remote = self._ray.remote(max_retries=RETRIES, num_gpus=self._gpus, max_calls=0)(_call)
        waiting = iter(tasks)
        running: deque[Any] = deque()
        while True:
            room = TASKS_A_WORKER * self.workers - len(running)
            running.extend(remote.remote(function, task) for task in islice(waiting, room))
            if not running:
                return
            try:
                result = self._ray.get(running.popleft())
            except self._ray.exceptions.RayTaskError as error:
                raise error.cause from None
            except self._ray.exceptions.WorkerCrashedError:
                raise worker_died() from None
            except self._ray.exceptions.RayError as error:
                raise InkError(f"Ray failed: {error}") from None
            yield result

    def close(self) -> None:
        if self._owned:
            self._ray.shutdown()


@contextlib.contextmanager
def _own_handler_kept() -> Iterator[None]:
    """`ray.init` replaces the handler of SIGTERM, with which training saves its run."""
    handler = signal.getsignal(signal.SIGTERM)
    try:
        yield
    finally:
        if callable(handler) and signal.getsignal(signal.SIGTERM) is not handler:
            signal.signal(signal.SIGTERM, handler)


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

    # Its protection is a patch to private parts, and a newer Ray could get round that unseen.
    if tuple(map(int, ray.__version__.split(".")[:2])) > NEWEST_TESTED:
        raise unsupported("ray", "a local instance of it is not known to make no outside request")
    with expecting_internals("ray"):
        from ray._private import ray_constants, services

        require_attributes(ray_constants, "ENABLE_RAY_CLUSTER")
        require_attributes(services, "start_api_server")
    # Despite its name, the second setting is what keeps Ray on loopback on every system.
    settings = {"RAY_USAGE_STATS_ENABLED": "0", "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}
    settings["RAY_worker_niceness"] = "0"  # or any other busy program starves the workers
    with (
        patch.dict(os.environ, settings | ONE_THREAD),
        patch.object(ray_constants, "ENABLE_RAY_CLUSTER", False),
        # Even with the dashboard and reporting off, this server asks cloud metadata services where it runs.
        patch.object(services, "start_api_server", return_value=("", None)),
    ):
        ray.init(
            LOCAL_RAY, num_cpus=cpus, include_dashboard=False, object_store_memory=256 << 20, **_RAY_QUIET
        )


def _call(function: Callable[[Work], Result], task: Work) -> Result:
    return function(task)
