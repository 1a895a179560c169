"""A running program, and the messages to and from it."""

import contextlib
import json
import os
import select
import socket
import subprocess
import sys
import time
import weakref
from collections import deque
from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import Path
from typing import Any

from ink_env import InkError

Message = dict[str, Any]

MAX_LINE_BYTES = 1 << 20  # a longer line is taken for printing
_READ_BYTES = 1 << 16
_SECONDS_TO_LEAVE = 0.5  # after its input has ended


class Ended(InkError):
    """The program can no longer answer. The message continues the words "the program"."""


class Process:
    """Whatever it writes that is no message goes to `printed`. A read or a write never blocks."""

    def __init__(
        self,
        words: Sequence[str],
        printed: Callable[[bytes], None],
        *,
        folder: str | None = None,
        most_bytes: int = 0,
        environment: Mapping[str, str] | None = None,
    ) -> None:
        if os.name != "posix":
            raise InkError("programs and contests need Linux or macOS; on Windows, use WSL")
        self._printed, self._unsent, self._partial = printed, b"", b""
        self._lines: deque[bytes] = deque()
        self.stray: bytes | None = None  # the last line of its standard output, if that was no message
        self._socket, theirs = socket.socketpair()
        supervisor = [sys.executable, "-P", str(Path(__file__).with_name("supervisor.py"))]
        with theirs:
            self._child = subprocess.Popen(
                [*supervisor, str(theirs.fileno()), str(most_bytes), *words],
                bufsize=0,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                pass_fds=[theirs.fileno()],
                start_new_session=True,  # Ctrl-C is for us
                cwd=folder,
                env={**os.environ, **(environment or {})},
            )
        self._owner = os.getpid()
        self._stop = weakref.finalize(self, _stop, self._child, self._socket, printed, self._owner)
        self._in, self._out, self._errors = (pipe.fileno() for pipe in _pipes(self._child))
        self._poll = select.poll()
        for pipe in (self._out, self._errors):
            self._poll.register(pipe, select.POLLIN)
        for pipe in (self._in, self._out, self._errors):
            os.set_blocking(pipe, False)

    def send(self, message: Message) -> None:
        """What it has written until now cannot be the answer to this."""
        self._exchange(0)
        while self._lines:
            self._printed(self._lines.popleft() + b"\n")
        self.stray = None
        self._unsent += json.dumps(message).encode() + b"\n"
        self._write()

    def receive(self, keys: Collection[str], seconds: float) -> Message | None:
        """The next message that has one of these keys, or None if none comes in time."""
        deadline, is_late = time.monotonic() + seconds, False
        while (message := self._next_message(keys)) is None and not is_late:
            # One more look once the time is up, so that a delay of ours is not held against it.
            is_late = time.monotonic() >= deadline
            if not self._exchange(max(deadline - time.monotonic(), 0)):
                self._lines.append(self._partial)
                self._partial = b""
                if (message := self._next_message(keys)) is None:
                    raise Ended(self._why_ended())
                break
        return message

    def close(self, patiently: bool = False) -> None:
        """End it, and all that it started. `patiently`, it first gets a moment to leave by itself."""
        if self._stop.detach():
            _stop(self._child, self._socket, self._printed, self._owner, _SECONDS_TO_LEAVE * patiently)

    def _next_message(self, keys: Collection[str]) -> Message | None:
        while self._lines:
            line = self._lines.popleft()
            # Something that it printed without a line end may come first.
            for start in {line.find(b"{"), line.rfind(b"{")} - {-1}:
                with contextlib.suppress(ValueError, RecursionError):
                    if (message := json.loads(line[start:])).keys() & keys:
                        self._printed(line[:start])
                        return message
            if line.strip():
                self.stray = line
                self._printed(line + b"\n")
        return None

    def _exchange(self, seconds: float) -> bool:
        """Wait until there is something to read or write, and do it. False once its output has ended."""
        if is_writing := bool(self._unsent):
            self._poll.register(self._in, select.POLLOUT)
        ready = dict(self._poll.poll(1000 * min(seconds, 60)))
        if is_writing:
            self._poll.unregister(self._in)
            self._write()
        if self._errors in ready:
            self._printed(os.read(self._errors, _READ_BYTES))
        if self._out not in ready:
            return True
        data = os.read(self._out, _READ_BYTES)
        *lines, self._partial = (self._partial + data).split(b"\n")
        self._lines += lines
        if len(self._partial) > MAX_LINE_BYTES:
            self._printed(self._partial)
            self._partial = b""
        return bool(data)

    def _write(self) -> None:
        try:
            self._unsent = self._unsent[os.write(self._in, self._unsent) :]
        except BlockingIOError:
            pass
        except BrokenPipeError:  # its output will end too, or else its time
            self._unsent = b""

    def _why_ended(self) -> str:
        self._socket.settimeout(5)
        try:
            return self._socket.recv(4096).decode(errors="replace") or "was ended"
        except OSError:
            return "closed its standard output"


def _pipes(child: "subprocess.Popen[bytes]") -> list[Any]:
    return [child.stdin, child.stdout, child.stderr]


def _stop(
    child: "subprocess.Popen[bytes]",
    line: socket.socket,
    printed: Callable[[bytes], None],
    owner: int,
    seconds: float = _SECONDS_TO_LEAVE,
) -> None:
    if os.getpid() != owner:  # a forked copy must leave it to the process that started it
        return
    pipes = _pipes(child)
    try:
        pipes[0].close()
        with contextlib.suppress(subprocess.TimeoutExpired):
            child.wait(seconds)
    finally:
        with contextlib.suppress(OSError), line:
            line.shutdown(socket.SHUT_RDWR)
        child.wait()
    with pipes[1], pipes[2]:
        printed(pipes[2].read(MAX_LINE_BYTES) or b"")
