"""Choosing where tasks run: in this process, in local processes, or on Ray."""

import contextlib
from collections.abc import Iterator

from ink_agents.workers.pool import Pool
from ink_agents.workers.processes import ProcessPool
from ink_agents.workers.ray_pool import LOCAL_RAY, RayPool
from ink_env._checks.numbers import whole_number

MAX_WORKERS = 1024


@contextlib.contextmanager
def worker_pool(workers: int = 1, ray: str | bool | None = None) -> Iterator[Pool]:
    """A pool of `workers` local processes or, given `ray`, of Ray's workers.

    `ray` is a cluster's address, or "local" (or True) for an instance that lasts as long as the pool.
    Functions must be importable, and tasks and results picklable. Arrays from Ray are read-only.
    """
    workers = whole_number(workers, "workers", 1, MAX_WORKERS)
    pool: Pool
    if ray is None or ray is False:
        pool = Pool() if workers == 1 else ProcessPool(workers)
    else:
        pool = RayPool(ray if isinstance(ray, str) and ray else LOCAL_RAY, workers)
    with contextlib.closing(pool):
        yield pool
