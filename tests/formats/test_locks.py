import os
import socket
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from ink_env.storage import locks
from ink_env.storage.locks import Busy, lock_beside, locked
from tests import processes

OF_ANOTHER_HOST = b"filelock/2\npid=4242\nhost=node7\nmode=lease\ntoken=0a\nduration=0.2\n"


@pytest.fixture
def path(monkeypatch, tmp_path):
    monkeypatch.setattr(locks, "BEAT_SECONDS", 0.02)
    return tmp_path / "lock"


def test_a_living_holder_keeps_others_out_is_named_and_leaves_no_file(path):
    with locked(path, "first") as lock:
        with pytest.raises(Busy) as refusal, locked(path, "second"):
            pass
        lock.check()
    assert str(refusal.value) == f"second (process {os.getpid()} on {socket.gethostname()})"
    assert not path.exists()


def test_the_lock_of_a_process_that_was_killed_on_this_host_is_taken_at_once(path, capsys):
    holder = (
        "import pathlib; from ink_env.storage.locks import locked\n"
        "with locked(pathlib.Path('lock'), ''): print(flush=True); input()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with processes.started([sys.executable, "-c", holder], cwd=path.parent, **pipes) as process:
        process.stdout.readline()
    assert path.exists()
    with locked(path, "busy") as lock:
        lock.check()
    assert capsys.readouterr().err == ""


@pytest.mark.parametrize("left", [OF_ANOTHER_HOST, b"damaged", b""])
def test_the_lock_of_a_silent_holder_is_taken_over_whatever_its_clock_said(path, monkeypatch, left):
    monkeypatch.setattr(locks, "SILENT_SECONDS", 0.2)
    path.write_bytes(left)
    os.utime(path, (time.time() + 10**6,) * 2)
    with locked(path, "busy") as lock:
        lock.check()


@pytest.mark.skipif(os.name != "nt", reason="elsewhere the lock of a silent holder is taken over")
def test_on_windows_a_silent_holder_that_still_lives_keeps_its_lock(path, monkeypatch):
    monkeypatch.setattr(locks, "SILENT_SECONDS", 0.2)
    path.write_bytes(OF_ANOTHER_HOST)
    with open(path, "rb"), pytest.raises(Busy, match="process 4242 on node7"), locked(path, "busy"):
        pass


@pytest.mark.skipif(os.name == "nt", reason="Windows lets nobody remove the lock of a living holder")
def test_a_holder_that_was_taken_for_dead_stops_and_leaves_its_successors_lock(path):
    with pytest.raises(Busy, match="process 4242 on node7"), locked(path, "busy") as lock:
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
