"""Choosing where tasks run: in this process, in local processes, or on Ray."""

import contextlib
from collections.abc import Iterator

from ink_agents.matches.workers.pool import Pool
from ink_agents.matches.workers.ray_pool import LOCAL_RAY, RayPool
from ink_env.checks.numbers import real_number, whole_number
from ink_env.errors import InkError

MAX_WORKERS = 1024


@contextlib.contextmanager
def worker_pool(workers: int = 1, ray: str | bool | None = None, gpus: float = 0) -> Iterator[Pool]:
    """Yield a pool of workers, and end them after the block.

    `workers` is the number of processes, up to 1,024. With the default of 1, tasks run in this process.
    `ray` moves them to Ray, which by default is not used. It is a cluster's address, or "local" (or True)
    for an instance that lasts as long as the pool. Arrays that come from Ray are read-only.
    `gpus` is how many GPUs each of Ray's workers asks for. It may be a fraction, and is 0 by default.

    Raises `InkError` if a number is out of range, or if Ray cannot be started or reached.
    """
    workers = whole_number(workers, "workers", 1, MAX_WORKERS)
    pool: Pool
    if (gpus := real_number(gpus, "gpus", 0, MAX_WORKERS)) > 1 and not gpus.is_integer():
        raise InkError(f"gpus is a fraction of one or a whole number, not {gpus:g}")
    if ray is not None and ray is not False:
        pool = RayPool(ray if isinstance(ray, str) and ray else LOCAL_RAY, workers, gpus)
    elif gpus:
        raise InkError("gpus is for Ray's workers; local workers see every GPU without asking")
    elif workers > 1:
        from ink_agents.matches.workers.processes import ProcessPool

        pool = ProcessPool(workers)
    else:
        pool = Pool()
    with contextlib.closing(pool):
        yield pool
