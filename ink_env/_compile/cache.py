"""The disk cache of compiled kernels.

Numba's own cache looks only at the file that defines a function, so it serves stale code after an edit to a
kernel that the function calls. Here an entry is named by the kernel's `fingerprint`. The cache lives in the
user's cache folder, and each entry is one file, written atomically, so read-only installs and processes
that compile at the same time both work. An entry begins with a checksum, since damaged machine code would
crash or, worse, play wrongly.

A process claims an entry while it compiles it, and another that needs the same one waits for it. So processes
that compile different things at once share the work on the kernels that they have in common.
"""

import contextlib
import gc
import hashlib
import os
import pickle
import re
import shutil
import sys
import time
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

import numba
import numpy as np
from platformdirs import user_cache_path

from ink_env._compile.fingerprint import fingerprint
from ink_env.errors import InkError
from ink_env.storage.files import write_atomic

DAY = 24 * 60 * 60
UNUSED_DAYS = 30
PROGRESS_SECONDS = 10
PATIENCE_SECONDS = 30  # for another process's claim
VERSIONS_KEPT = 3  # of one kernel, so that a few installs can share the folder
_CHECKSUM_BYTES = hashlib.sha256().digest_size
# Entries, and the folders of drafts that a killed process left. The cache's folder may hold other files too.
_OURS = re.compile(r"ink_(env|agents)\.[\w.]+-[0-9a-f]{16}-[0-9a-f]{24}|\.ink_(env|agents)\..*\.tmp")
_watchers: list[Callable[[], None]] = []


def cache_folder() -> Path:
    """Return the folder of the compiled kernels: `INK_CACHE_DIR`, or else the user's cache folder."""
    return Path(os.environ.get("INK_CACHE_DIR") or user_cache_path("ink-env", appauthor=False))


@contextlib.contextmanager
def watch_cache(on_miss: Callable[[], None]) -> Iterator[None]:
    """Return a context within which `on_miss` is called whenever a kernel is not in the cache."""
    _watchers.append(on_miss)
    try:
        yield
    finally:
        _watchers.remove(on_miss)


class KernelCache:
    """Stores the compiled forms of one kernel."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function, self._until_compiled = function, contextlib.ExitStack()

    @contextlib.contextmanager
    def in_use(self) -> Iterator[None]:
        """Return a context that gives up, as it ends, what a `load` within it has taken."""
        with self._until_compiled:
            yield

    def load(self, variant: str) -> bytes | None:
        """The code that `save` was given, or None if there is none or it cannot be used."""
        path = self._path(variant)
        if (code := _read(path)) is not None:
            return code
        if numba.config.DISABLE_JIT:
            raise InkError(
                "ink-env has to compile a kernel, and NUMBA_DISABLE_JIT forbids that. Kernels cannot run "
                "as plain Python, so run this once without that variable"
            )
        _announce_compiling()
        for watcher in tuple(_watchers):
            watcher()
        if gc.isenabled():  # it would take a tenth of the time, and find little
            self._until_compiled.callback(gc.enable)
            gc.disable()
        self._until_compiled.enter_context(_claims.of(path))
        return _read(path)  # whoever had the claim before may have written it

    def save(self, variant: str, code: bytes) -> None:
        path = self._path(variant)
        with contextlib.suppress(OSError, ValueError):  # without a writable folder, each process compiles
            path.parent.mkdir(parents=True, exist_ok=True)
            write_atomic(path, _checksum(path, code) + code)
            versions = path.parent.glob(f"{path.name.rpartition('-')[0]}-*")
            for old in sorted(versions, key=os.path.getmtime)[:-VERSIONS_KEPT]:
                old.unlink()
            _remove_unused(path.parent)
        _progress.count_one()

    def _path(self, variant: str) -> Path:
        function = self._function
        target = hashlib.sha256(repr((variant, sys.version, np.__version__)).encode()).hexdigest()
        name = f"{function.__module__}.{function.__name__}-{target[:16]}-{fingerprint(function)[:24]}"
        return cache_folder() / name


class _Claims:
    """Locks that the system frees when their process dies. They only save work, so one that fails is skipped.

    A kernel is claimed before its callees, and none calls itself, so no two processes wait for each other.
    """

    def __init__(self) -> None:
        self._patience = PATIENCE_SECONDS

    @contextlib.contextmanager
    def of(self, entry: Path) -> Iterator[None]:
        from filelock import FileLock, Timeout

        path = entry.with_name(f".{entry.name}.claim.tmp")
        with contextlib.ExitStack() as stack:
            try:
                path.parent.mkdir(parents=True, exist_ok=True)
                lock = FileLock(path)
                lock.acquire(self._patience, poll_interval=0.01)
            except Timeout:
                self._patience = 0  # its holder may be suspended, with more claims
            except (OSError, ValueError, NotImplementedError):
                pass
            else:
                stack.callback(_give_up, lock, path)
            yield


def _give_up(lock: Any, path: Path) -> None:
    with contextlib.suppress(OSError):
        lock.release()
        path.unlink()


class _Progress:
    """A line every so often, so that a long wait does not look like a hang."""

    def __init__(self) -> None:
        self._kernels, self._last_seen, self._silent_since = 0, 0.0, 0.0

    def count_one(self) -> None:
        self._kernels, now = self._kernels + 1, time.monotonic()
        if self._kernels == 1 or now - self._last_seen > PROGRESS_SECONDS:  # a new wait begins
            self._silent_since = now
        elif now - self._silent_since > PROGRESS_SECONDS:
            print(f"ink-env: compiling kernels; {self._kernels} so far", file=sys.stderr)
            self._silent_since = now
        self._last_seen = now


_claims, _progress = _Claims(), _Progress()


def _read(path: Path) -> bytes | None:
    try:
        entry = path.read_bytes()
    except OSError:
        return None
    checksum, code = entry[:_CHECKSUM_BYTES], entry[_CHECKSUM_BYTES:]
    if checksum != _checksum(path, code) or _names_what_is_gone(code):
        return None
    with contextlib.suppress(OSError):
        os.utime(path)  # an entry's age counts from its last use
    return code


def _checksum(path: Path, code: bytes) -> bytes:
    return hashlib.sha256(path.name.encode() + code).digest()


def _names_what_is_gone(code: bytes) -> bool:
    """Numba's pickle may name modules and classes, and a fingerprint stays the same when one moves."""
    try:
        pickle.loads(code)
    except (ImportError, AttributeError):
        return True
    return False


@cache
def _remove_unused(folder: Path) -> None:
    """Once in a process, and only when it adds to the cache."""
    for path in folder.iterdir():
        with contextlib.suppress(OSError):
            if _OURS.fullmatch(path.name) and path.stat().st_mtime < time.time() - UNUSED_DAYS * DAY:
                (shutil.rmtree if path.is_dir() else os.unlink)(path)


@cache
def _announce_compiling() -> None:
    print(f"ink-env: compiling kernels; they are kept in {cache_folder()} for next time", file=sys.stderr)
