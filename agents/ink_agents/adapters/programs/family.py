"""All the processes that a supervisor has started, directly or not. Only this file differs by system."""

import contextlib
import ctypes
import os
import signal
import subprocess
import sys
import time
from collections.abc import Iterable
from typing import Any

import psutil

_TRIES_TO_END = 1000

if sys.platform == "win32":
    from ctypes import wintypes

    # Options of `Popen` that keep the Ctrl-C of our terminal from a new process.
    APART: dict[str, Any] = {"creationflags": subprocess.CREATE_NO_WINDOW}

    _PROCESS_LIST, _EXTENDED_LIMITS = 3, 9  # the kinds of information about a job
    _KILL_ON_JOB_CLOSE, _DIE_ON_UNHANDLED_EXCEPTION = 0x2000, 0x400
    _MOST_LISTED = 4096

    class _Limits(ctypes.Structure):
        """JOBOBJECT_EXTENDED_LIMIT_INFORMATION on a 64-bit system, of which we set only the flags."""

        _fields_ = (("times", ctypes.c_int64 * 2), ("flags", wintypes.DWORD), ("rest", ctypes.c_int64 * 15))

    class _ProcessList(ctypes.Structure):
        """JOBOBJECT_BASIC_PROCESS_ID_LIST."""

        _fields_ = (
            ("assigned", wintypes.DWORD),
            ("listed", wintypes.DWORD),
            ("ids", ctypes.c_size_t * _MOST_LISTED),
        )

    class _Keeper:
        """Puts this process in a job. No descendant can leave it, and Windows ends them when we end."""

        def __init__(self) -> None:
            self._windows = windows = ctypes.WinDLL("kernel32", use_last_error=True)
            windows.CreateJobObjectW.restype = windows.GetCurrentProcess.restype = wintypes.HANDLE
            self._job = wintypes.HANDLE(windows.CreateJobObjectW(None, None))
            # Without the second flag, a program that crashes would wait for a click in a dialog.
            limits = _Limits(flags=_KILL_ON_JOB_CLOSE | _DIE_ON_UNHANDLED_EXCEPTION)
            is_limited = windows.SetInformationJobObject(
                self._job, _EXTENDED_LIMITS, ctypes.byref(limits), ctypes.sizeof(limits)
            )
            ourselves = wintypes.HANDLE(windows.GetCurrentProcess())
            if not (is_limited and windows.AssignProcessToJobObject(self._job, ourselves)):
                raise ctypes.WinError(ctypes.get_last_error())

        def start(self, words: list[str], **options: Any) -> "subprocess.Popen[bytes]":
            return subprocess.Popen(words, **options)

        def members(self) -> list[psutil.Process]:
            found, members = _ProcessList(), []
            self._windows.QueryInformationJobObject(
                self._job, _PROCESS_LIST, ctypes.byref(found), ctypes.sizeof(found), None
            )
            for pid in {*found.ids[: found.listed]} - {os.getpid()}:
                with contextlib.suppress(psutil.Error):
                    members.append(psutil.Process(pid))
            return members

        def sweep(self) -> None:
            """The job's list misses nothing, and Windows leaves no zombies."""

else:
    APART: dict[str, Any] = {"start_new_session": True}

    _PR_SET_CHILD_SUBREAPER = 36

    class _Keeper:
        """Linux hands every orphan to us. On macOS, we know one by its group or by having seen it before."""

        def __init__(self) -> None:
            if sys.platform == "linux":
                ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
            self._seen: set[psutil.Process] = set()

        def start(self, words: list[str], **options: Any) -> "subprocess.Popen[bytes]":
            child = subprocess.Popen(words, start_new_session=True, **options)
            self._group = child.pid
            return child

        def members(self) -> list[psutil.Process]:
            self._seen = {process for process in self._seen if process.is_running()}
            self._seen.update(psutil.Process().children(recursive=True))
            return list(self._seen)

        def sweep(self) -> None:
            """Kill the whole group at once, and collect the children that have died."""
            with contextlib.suppress(OSError):
                os.killpg(self._group, signal.SIGKILL)
            with contextlib.suppress(ChildProcessError):
                while os.waitpid(-1, os.WNOHANG)[0]:
                    pass


class Family(_Keeper):
    """Make one in a process that does nothing else, and `start` one command with it."""

    def end(self) -> None:
        """Again and again, since one may start another meanwhile. One that we may not kill is given up on."""
        for _ in range(_TRIES_TO_END):
            members = self.members()
            self.sweep()
            if not members:
                return
            for process in members:
                with contextlib.suppress(psutil.Error):
                    process.kill()
            time.sleep(0.005)


def resident_bytes(processes: Iterable[psutil.Process]) -> int:
    """An upper bound of `used_bytes` that is quick to read. It counts shared memory once for each user."""
    total = 0
    for process in processes:
        with contextlib.suppress(psutil.Error):
            total += process.memory_info().rss
    return total


def used_bytes(processes: Iterable[psutil.Process]) -> int:
    """What each process has to itself, and the most that any one of them shares.

    For a single process, that is its resident memory. On macOS, it is that of the largest process.
    """
    private, shared = 0, 0
    for process in processes:
        with contextlib.suppress(psutil.Error):
            resident, own = process.memory_info().rss, _own_bytes(process)
            private += own
            shared = max(shared, resident - own)
    return private + shared


def _own_bytes(process: psutil.Process) -> int:
    if sys.platform == "darwin":  # asking needs the rights of root there, and may hang for ever
        return 0
    try:
        return process.memory_full_info().uss
    except (psutil.AccessDenied, OSError):
        # Wine cannot list a process's pages. On Windows, `vms` is what it has reserved for itself alone.
        memory = process.memory_info()
        return min(memory.rss, memory.vms)
