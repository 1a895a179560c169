"""Compiling on the idle cores what this process will need next.

Numba compiles one kernel at a time, and learns which comes next only by running the last. So other processes
run the warm-ups in `warm_ups.py` meanwhile, and this one then finds their kernels in the cache.
"""

import contextlib
import multiprocessing
import os
import subprocess
import sys
from collections.abc import Iterator

from ink_env.kernels import watch_cache


@contextlib.contextmanager
def compiling_ahead(*warm_ups: str) -> Iterator[None]:
    """Return a context in which the first kernel that has to be compiled starts these `warm_ups` elsewhere.

    With a full cache it does nothing. The other processes end with the block, and their failures are ignored,
    since this one compiles whatever it does not find.
    """
    waiting = list(dict.fromkeys(warm_ups))
    with contextlib.ExitStack() as stack:

        def start() -> None:
            names, waiting[:] = waiting.copy(), []
            count = min(_idle_cores(), len(names)) if names else 0
            for first in range(count):
                with contextlib.suppress(OSError):
                    process = stack.enter_context(_started(names[first::count]))
                    stack.callback(process.kill)

        stack.enter_context(watch_cache(start))
        yield


def _idle_cores() -> int:
    """A worker's neighbours are busy, and the executable of a frozen program is no Python."""
    from loky import cpu_count

    if multiprocessing.parent_process() or getattr(sys, "frozen", False) or not sys.executable:
        return 0
    return int(cpu_count()) - 1


def _started(names: list[str]) -> "subprocess.Popen[bytes]":
    path = os.pathsep.join(os.path.abspath(folder) for folder in sys.path)
    return subprocess.Popen(
        [sys.executable, "-P", "-m", "ink_agents.warm_ups", *names],
        env=os.environ | {"PYTHONPATH": path},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
