"""Child processes that cannot outlive their test, or fill the disk if the test is killed."""

import contextlib
import ctypes
import os
import signal
import subprocess
import sys

import psutil
import pytest

from ink_agents.adapters.programs.family import APART

SECONDS = 300  # enough to compile every kernel
MOST_BYTES = 1 << 29  # in one file; the object store of a local Ray is one of just over half of this
INK = [sys.executable, "-m", "ink_agents"]
limits_file_size = pytest.mark.skipif(
    sys.platform == "win32",
    reason="Windows has no limit on a file's size, to stand for a full disk",
)
stops_a_local_ray = pytest.mark.skipif(
    sys.platform == "win32" and not ctypes.windll.kernel32.GetConsoleCP(),
    reason="on Windows, Ray stops its processes with Ctrl-Break, which needs a console",
)
# Windows sends Ctrl-C only to the console of the sender, so a third process joins that console to send it.
_CTRL_C_ON_WINDOWS = """
import ctypes, sys
windows = ctypes.windll.kernel32
windows.FreeConsole()
assert windows.AttachConsole(int(sys.argv[1]))
assert windows.SetConsoleCtrlHandler(None, True) and windows.GenerateConsoleCtrlEvent(0, 0)
"""


@contextlib.contextmanager
def started(command, **options):
    """A running process. It is killed with its own children when the block ends."""
    with subprocess.Popen(command, **options) as process:
        try:
            with contextlib.suppress(psutil.NoSuchProcess, AttributeError):  # only Linux has `rlimit`
                psutil.Process(process.pid).rlimit(psutil.RLIMIT_CPU, (2 * SECONDS, 2 * SECONDS))
                psutil.Process(process.pid).rlimit(psutil.RLIMIT_FSIZE, (MOST_BYTES, MOST_BYTES))
            yield process
        finally:
            if process.poll() is None:
                with contextlib.suppress(psutil.NoSuchProcess):
                    for child in psutil.Process(process.pid).children(recursive=True):
                        child.kill()
                process.kill()


def in_a_terminal(command, **options):
    """Like `started`, with a console or a session of its own, in which `press_ctrl_c` can be used."""
    return started(command, **APART, **options)


def press_ctrl_c(process):
    """As in a terminal, it reaches the process and those of its children that have not stood apart."""
    if sys.platform == "win32":
        sent = run([sys.executable, "-I", "-S", "-c", _CTRL_C_ON_WINDOWS, str(process.pid)])
        assert sent.returncode == 0, sent.stderr
    else:
        os.killpg(process.pid, signal.SIGINT)


def run(command, **options):
    """Wait for a process, and return it with its output as text."""
    with started(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **options) as process:
        output = process.communicate(timeout=SECONDS)
    return subprocess.CompletedProcess(command, process.returncode, *output)


def python(code, **options):
    return run([sys.executable, "-c", code], **options)
