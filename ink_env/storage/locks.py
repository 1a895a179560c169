"""Keeping a second writer out, on one machine or across the hosts of a cluster.

Some file systems have no locks, and some keep them to one host, so this is a lease: its holder touches the
file every second. It is taken over at once from a dead process of this host, and else after a silence.
"""

import contextlib
import hashlib
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from ink_env.errors import InkError
from ink_env.storage.files import AnyPath, CannotWrite, cause_of

if TYPE_CHECKING:
    from filelock import SoftFileLease

BEAT_SECONDS = 1.0
SILENT_SECONDS = 30.0


class Busy(InkError):
    """Another process holds the lock."""


class Lock:
    """A lease that has been acquired."""

    def __init__(self, lease: "SoftFileLease", busy: str) -> None:
        self._lease, self._busy, self._claim = lease, busy, Path(lease.lock_file).read_bytes()

    def check(self) -> None:
        """Raise `Busy` if another process has taken over, as after a long suspension. Call before a write."""
        with contextlib.suppress(FileNotFoundError):
            if Path(self._lease.lock_file).read_bytes() == self._claim:
                return
        raise _refusal(self._lease, self._busy)


def lock_beside(path: AnyPath) -> Path:
    """Return the name of the lock file of the output `path`."""
    real = Path(os.path.realpath(path))
    name = os.fsencode(real.name)
    stem = real.name if len(name) < 200 else hashlib.sha256(name).hexdigest()
    return real.with_name(f"{stem}.ink-lock")


@contextlib.contextmanager
def locked(path: Path, busy: str) -> Iterator[Lock]:
    """Hold the lock file `path` during the block, and yield the `Lock`.

    Raises `Busy`, with the message `busy` and the holder's name, if another process holds it, and
    `CannotWrite` if the file cannot be made.
    """
    from filelock import SoftFileLease, Timeout

    lease = SoftFileLease(path.absolute(), lease_duration=SILENT_SECONDS, heartbeat_interval=BEAT_SECONDS)
    try:
        _acquire(lease, path)
    except Timeout:
        raise _refusal(lease, busy) from None
    except OSError as error:
        raise CannotWrite(f"{path}: cannot write it: {cause_of(error)}") from None
    try:
        yield Lock(lease, busy)
    finally:
        lease.release()


def _acquire(lease: "SoftFileLease", path: Path) -> None:
    """Wait only as long as the holder gives no sign of life."""
    from filelock import Timeout

    first = _last_beat(path)

    def is_alive() -> bool:
        return _last_beat(path) not in (None, first)

    def acquired_within(seconds: float) -> bool:
        try:
            lease.acquire(seconds, cancel_check=is_alive)
        except Timeout:
            if is_alive():
                raise
        return lease.is_locked

    if acquired_within(3 * BEAT_SECONDS):
        return
    print(f"note: {path} is taken over if its holder stays silent for {SILENT_SECONDS:g} s", file=sys.stderr)
    if not acquired_within(SILENT_SECONDS):
        with contextlib.suppress(PermissionError):  # Windows keeps the file of a holder that still lives
            lease.force_break()  # filelock waits for ever on the empty file of one killed as it began
        lease.acquire(blocking=False)


def _last_beat(path: Path) -> int | None:
    try:
        return path.lstat().st_mtime_ns
    except FileNotFoundError:
        return None


def _refusal(lease: "SoftFileLease", busy: str) -> Busy:
    if owner := lease.owner:  # after the "?", filelock tells the containers of one host apart
        busy += f" (process {owner.pid} on {owner.hostname.partition('?pidns')[0]})"
    return Busy(busy)
