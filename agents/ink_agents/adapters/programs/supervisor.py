"""Runs one command, and ends it with all that it started. Usage: supervisor.py SOCKET MOST_BYTES WORD...

It ends them when the command exits, when they use more than MOST_BYTES (0 for no limit), and when the other
end of the socket is closed, as happens even if its owner is killed. It answers there with the reason.
It is run as a file and imports nothing of ours, so that it starts at once.
"""

import contextlib
import ctypes
import os
import select
import signal
import subprocess
import sys
import time

import psutil

OUT_OF_MEMORY, NOT_STARTED = "memory", "could not be started"
_SECONDS_A_LOOK = 0.05
_LOOKS_A_SEARCH = 20  # finding the descendants means reading every process
_PR_SET_CHILD_SUBREAPER = 36


def main(owner: int, most_bytes: int, words: list[str]) -> None:
    if sys.platform == "linux":  # orphans come to us, so not even a daemon is lost
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    try:
        child = subprocess.Popen(words, start_new_session=True)
    except OSError as error:
        os.write(owner, f"{NOT_STARTED}: {words[0]}: {error.strerror}".encode())
        return
    try:
        for number in (signal.SIGTERM, signal.SIGHUP):
            signal.signal(number, lambda *_: sys.exit())
        for stream in (0, 1):  # so that the owner sees it when the command closes its own
            os.dup2(os.open(os.devnull, os.O_RDWR), stream)
        reason = _watch(child, owner, most_bytes)
    finally:
        _end_all(child.pid)
    with contextlib.suppress(OSError):
        os.write(owner, reason.encode())


def _watch(child: "subprocess.Popen[bytes]", owner: int, most_bytes: int) -> str:
    poll, family, looks = select.poll(), list[psutil.Process](), 0
    poll.register(owner, select.POLLIN)
    while (status := child.poll()) is None:
        if poll.poll(1000 * _SECONDS_A_LOOK):
            return "was stopped"
        if most_bytes:
            if looks % _LOOKS_A_SEARCH == 0:
                family = psutil.Process().children(recursive=True)
            if sum(map(_resident_bytes, family)) > most_bytes:
                return OUT_OF_MEMORY
        looks += 1
    if status < 0:
        return f"was ended by signal {-status} ({signal.strsignal(-status)})"
    return f"exited with status {status}"


def _resident_bytes(process: psutil.Process) -> int:
    try:
        return int(process.memory_info().rss)
    except psutil.Error:
        return 0


def _end_all(group: int) -> None:
    """Again and again, since one may start another meanwhile. One that we may not kill is given up on."""
    deadline = time.monotonic() + 5
    while time.monotonic() < deadline:
        family = psutil.Process().children(recursive=True)
        with contextlib.suppress(OSError):
            os.killpg(group, signal.SIGKILL)
        if not family:
            return
        for process in family:
            with contextlib.suppress(psutil.Error):
                process.kill()
        time.sleep(0.005)
        with contextlib.suppress(ChildProcessError):
            while os.waitpid(-1, os.WNOHANG)[0]:
                pass


if __name__ == "__main__":
    main(int(sys.argv[1]), int(sys.argv[2]), sys.argv[3:])
