"""Keeping a second writer out, on one machine or across the hosts of a cluster.

The system's lock ends with its process, but some file systems have none, and some keep it to one host.
So the holder also rewrites the lock file every second. A file that the system cannot vouch for is watched,
and taken over if it stays the same for `SILENT_SECONDS`. No two hosts' clocks are ever compared.
"""

import contextlib
import hashlib
import os
import platform
import secrets
import sys
import threading
import time
from collections.abc import Iterator
from pathlib import Path

from ink_env._io.files import AnyPath, cause_of
from ink_env.errors import InkError

BEAT_SECONDS = 1.0
SILENT_SECONDS = 30.0
_BINARY = getattr(os, "O_BINARY", 0)


class Busy(InkError):
    """Another process holds the lock."""


def lock_beside(path: AnyPath) -> Path:
    """The lock file of an output."""
    real = Path(os.path.realpath(path))
    name = os.fsencode(real.name)
    stem = real.name if len(name) < 200 else hashlib.sha256(name).hexdigest()
    return real.with_name(f"{stem}.ink-lock")


@contextlib.contextmanager
def locked(path: Path, busy: str) -> Iterator["Lock"]:
    """Hold the lock file `path` during the block, or raise `Busy` with the message `busy`."""
    with contextlib.closing(Lock(path, busy)) as lock:
        try:
            lock.take()
        except OSError as error:
            raise InkError(f"{path}: cannot write it: {cause_of(error)}") from None
        yield lock


class Lock:
    """Its file holds a token, a count of beats and, if the system's lock is held too, the host."""

    def __init__(self, path: Path, busy: str) -> None:
        self._path, self._busy = path.absolute(), busy
        self._token, self._host = secrets.token_hex(8).encode(), b""
        self._descriptor: int | None = None
        self._owned = False
        self._done = threading.Event()
        self._heart = threading.Thread(target=self._keep_beating, daemon=True)

    def take(self) -> None:
        took_over = False
        while not self._open():
            if took_over:
                raise Busy(self._busy)
            self._wait_for_silence()
            self._path.unlink(missing_ok=True)
            took_over = True
        self._owned = True
        self._beat(0)
        self._heart.start()
        if took_over:
            time.sleep(BEAT_SECONDS)  # of several that take over at once, the last one stays
            self.check()

    def check(self) -> None:
        """Call before a write: a holder that was suspended for long may have been taken for dead."""
        if not self._is_ours():
            self._owned = False
            raise Busy(self._busy)

    def close(self) -> None:
        self._done.set()
        if self._heart.is_alive():
            self._heart.join()
        remove = self._owned and (self._heart.ident is None or self._is_ours())
        if not self._host:
            self._let_go()  # Windows cannot remove an open file
        if remove:
            with contextlib.suppress(OSError):
                self._path.unlink()
        self._let_go()

    def _open(self) -> bool:
        """Open the file, and tell whether it is known to be free."""
        while True:
            self._let_go()
            try:
                self._descriptor = os.open(self._path, os.O_RDWR | os.O_CREAT | os.O_EXCL | _BINARY, 0o666)
                created = True
            except FileExistsError:
                try:
                    self._descriptor, created = os.open(self._path, os.O_RDWR | _BINARY), False
                except FileNotFoundError:
                    if self._path.is_symlink():
                        raise
                    continue
            try:
                self._host = _this_host() if _system_lock(self._descriptor) else b""
            except BlockingIOError:
                raise Busy(self._busy) from None
            with contextlib.suppress(FileNotFoundError):  # else its holder has just removed it
                if os.path.samestat(os.fstat(self._descriptor), self._path.stat()):
                    break
        words = os.read(self._descriptor, 1024).split()
        if self._host and not created and not words:  # left by release 0.1.0, or just made by another host
            time.sleep(BEAT_SECONDS)
            words = os.read(self._descriptor, 1024).split()
        if created or (self._host and (not words or words[2:] == [self._host])):
            return True
        self._let_go()
        return False

    def _wait_for_silence(self) -> None:
        first, began, told = self._read(), time.monotonic(), False
        while first is not None and (waited := time.monotonic() - began) < SILENT_SECONDS:
            if waited > 3 * BEAT_SECONDS and not told:
                told = True
                note = f"{self._path} is taken over if its holder stays silent for {SILENT_SECONDS:g} s"
                print(f"note: {note}", file=sys.stderr)
            time.sleep(BEAT_SECONDS / 4)
            if self._read() != first:
                raise Busy(self._busy)

    def _is_ours(self) -> bool:
        try:
            return (self._read() or b"").startswith(self._token)
        except PermissionError:  # on SMB the system's lock shuts out even its holder's other reads
            return True

    def _read(self) -> bytes | None:
        """Opened anew each time, which is what makes NFS fetch it."""
        with contextlib.suppress(FileNotFoundError), self._path.open("rb") as stream:
            return stream.read(1024)
        return None

    def _beat(self, count: int) -> None:
        assert self._descriptor is not None
        os.lseek(self._descriptor, 0, os.SEEK_SET)
        os.write(self._descriptor, b"%s %012d %s\n" % (self._token, count, self._host))
        os.fsync(self._descriptor)

    def _keep_beating(self) -> None:
        count = 0
        while not self._done.wait(BEAT_SECONDS):
            with contextlib.suppress(OSError):
                self._beat(count := count + 1)

    def _let_go(self) -> None:
        if self._descriptor is not None:
            descriptor, self._descriptor = self._descriptor, None
            with contextlib.suppress(OSError):
                os.close(descriptor)


def _this_host() -> bytes:
    return hashlib.sha256(os.fsencode(platform.node())).hexdigest()[:16].encode()


def _system_lock(descriptor: int) -> bool:
    """False where there is no such lock. Raises BlockingIOError if another process has it."""
    if sys.platform == "win32":
        return False
    import fcntl

    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        raise
    except OSError:  # ENOLCK, ENOSYS or EOPNOTSUPP, by the file system
        return False
    return True
