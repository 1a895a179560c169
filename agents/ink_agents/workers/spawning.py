"""How a worker process starts."""

import contextlib
import multiprocessing
import os
import re
import signal
import sys
import threading
from collections.abc import Iterator
from multiprocessing.context import SpawnContext, SpawnProcess
from pathlib import Path
from types import ModuleType

# Numerical libraries read these as they are imported, which is before any code of ours runs in a worker.
ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)
_GUARD = re.compile(rb"^[ \t]*if\b(?=.*__name__).*__main__", re.MULTILINE)
_STARTING = threading.Lock()


class _Worker(SpawnProcess):
    """Keeps to one core and off standard output, leaves Ctrl-C to its parent, and ends with it."""

    def start(self) -> None:
        with _STARTING, environment(ONE_THREAD), _interrupts_held(), _script_hidden_unless_guarded():
            super().start()

    def run(self) -> None:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        os.dup2(2, 1)
        threading.Thread(target=_end_with_parent, daemon=True).start()
        super().run()


class Workers(SpawnContext):
    """Spawned, since forking a process that has threads, as torch and the progress bar do, can deadlock."""

    Process = _Worker


@contextlib.contextmanager
def environment(settings: dict[str, str]) -> Iterator[None]:
    """Environment variables for the processes that the block starts."""
    before = {name: os.environ.get(name) for name in settings}
    os.environ.update(settings)
    try:
        yield
    finally:
        for name, value in before.items():
            if value is None:
                os.environ.pop(name, None)
            else:
                os.environ[name] = value


@contextlib.contextmanager
def _script_hidden_unless_guarded() -> Iterator[None]:
    """A worker imports its parent's script. One with no guard, or no file, would only make it fail."""
    main, source = sys.modules["__main__"], b""
    with contextlib.suppress(OSError):
        if (file := Path(getattr(main, "__file__", None) or "")).is_file():
            source = file.read_bytes()
    if not _GUARD.search(source):
        sys.modules["__main__"] = nameless = ModuleType("__main__")
        vars(nameless).update(vars(main), __spec__=None, __file__=None)
    try:
        yield
    finally:
        sys.modules["__main__"] = main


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


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
