import errno
import os
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from ink_env._io import locks
from ink_env._io.locks import Busy, lock_beside, locked

fcntl = pytest.importorskip("fcntl")
OF_ANOTHER_HOST = b"0123456789abcdef 000000000042 fedcba9876543210\n"


@pytest.fixture(params=["flock", "ENOLCK", "ENOSYS", "flock on each host alone"])
def path(request, monkeypatch, tmp_path):
    """A lock file on each kind of file system."""

    def flock(*_):
        if request.param.isupper():
            raise OSError(getattr(errno, request.param), "no locks here")

    if request.param != "flock":
        monkeypatch.setattr(fcntl, "flock", flock)
        monkeypatch.setattr(locks, "_this_host", lambda: os.urandom(8).hex().encode())
    monkeypatch.setattr(locks, "BEAT_SECONDS", 0.02)
    return tmp_path / "lock"


def test_a_living_holder_keeps_others_out_and_leaves_no_file(path):
    with locked(path, "first") as lock:
        with pytest.raises(Busy, match="second"), locked(path, "second"):
            pass
        lock.check()
    assert not path.exists()


@pytest.mark.parametrize("left", [OF_ANOTHER_HOST, b"4242\nnode7\n", b""])
def test_the_lock_of_a_dead_holder_is_taken_over_whatever_its_clock_said(path, monkeypatch, left):
    monkeypatch.setattr(locks, "SILENT_SECONDS", 0.05)
    path.write_bytes(left)
    os.utime(path, (time.time() + 10**6,) * 2)
    with locked(path, "busy") as lock:
        lock.check()


def test_a_holder_that_was_taken_for_dead_stops_and_leaves_its_successors_lock(path):
    with pytest.raises(Busy), locked(path, "busy") as lock:
        path.unlink()
        path.write_bytes(OF_ANOTHER_HOST)
        lock.check()
    assert path.read_bytes() == OF_ANOTHER_HOST


def test_of_many_that_start_at_once_exactly_one_holds_it(path):
    together = threading.Barrier(6)

    def holds(_):
        together.wait()
        try:
            with locked(path, "busy"):
                together.wait()
                return True
        except Busy:
            together.wait()
            return False

    with ThreadPoolExecutor(6) as threads:
        assert sum(threads.map(holds, range(6))) == 1


def test_long_names_have_locks_of_their_own(tmp_path):
    first, second = (lock_beside(tmp_path / f"{'x' * 250}{n}") for n in range(2))
    with locked(first, "busy"), locked(second, "busy"):
        assert len(os.listdir(tmp_path)) == 2
