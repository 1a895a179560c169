"""Child processes that cannot outlive their test, or fill the disk if the test is killed."""

import contextlib
import subprocess
import sys

import psutil

SECONDS = 300  # enough to compile every kernel
MOST_BYTES = 1 << 29  # in one file; the object store of a local Ray is one of just over half of this
INK = [sys.executable, "-m", "ink_agents"]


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


def run(command, **options):
    """Wait for a process, and return it with its output as text."""
    with started(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **options) as process:
        output = process.communicate(timeout=SECONDS)
    return subprocess.CompletedProcess(command, process.returncode, *output)


def python(code, **options):
    return run([sys.executable, "-c", code], **options)
