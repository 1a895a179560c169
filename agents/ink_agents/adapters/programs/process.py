"""A running program, and the messages to and from it."""

import contextlib
import json
import os
import subprocess
import sys
import time
import weakref
from collections import deque
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any

from ink_agents.adapters.programs import supervisor
from ink_agents.adapters.programs.family import APART
from ink_agents.adapters.programs.supervisor import BYTES_AS_TEXT, Reply
from ink_env import InkError
from ink_env.checks.messages import show

Message = dict[str, Any]

MAX_LINE_BYTES = 1 << 20  # a longer line is taken for printing
_SECONDS_A_WAIT = 0.05
_MOST_SECONDS_A_WAIT = 0.1  # if a wait took longer, the machine was asleep or had stalled
_AN_ANSWER = 'an answer is a line such as {"move": "take 3"}'
_SECONDS_TO_LEAVE = 0.5  # after its input has ended


class Ended(InkError):
    """The program can no longer answer. The message continues the words "the program"."""


class Process:
    """Starts the command `words` under a supervisor, which ends it when this object or this process ends.

    Whatever it writes that is no message goes to `printed`. It runs in `folder`, with the variables of
    `environment` added to ours. It is ended if it uses more than `most_bytes` of memory, unless that is 0.
    """

    def __init__(
        self,
        words: Sequence[str],
        printed: Callable[[bytes], None],
        *,
        folder: str = ".",
        most_bytes: int = 0,
        environment: Mapping[str, str] | None = None,
    ) -> None:
        self._printed, self._partial, self._ended = printed, b"", ""
        self._lines: deque[bytes] = deque()
        self.stray: bytes | None = None  # the last line of its standard output, if that was no message
        self._has_answered = False
        self._supervisor = subprocess.Popen(
            [sys.executable, "-P", "-m", supervisor.__name__, str(most_bytes), folder, *words],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            env={**os.environ, **(environment or {})},
            **APART,
        )
        self._owner = os.getpid()
        self._stop = weakref.finalize(self, _stop, self._supervisor, printed, self._owner)

    def send(self, message: Message) -> None:
        """Pass it a message, without waiting for it to read. What it wrote before cannot be the answer."""
        self._exchange({"write": json.dumps(message) + "\n"})
        self._printed(b"".join(line + b"\n" for line in self._lines))
        self._lines.clear()
        self.stray = None

    def receive(self, keys: Collection[str], seconds: float) -> tuple[Message | None, float]:
        """Wait a moment, and at most `seconds`, for a message that has one of these `keys`.

        Returns the message, or None, and the seconds to charge for the wait. Adding those up gives a clock
        that stands still while the machine sleeps, whatever the system's own clocks do.
        Raises `Ended` if no message can come any more.
        """
        began = time.perf_counter()
        if (message := self._next_message(keys)) is None:
            self._exchange({"wait": min(seconds, _SECONDS_A_WAIT)})
            message = self._next_message(keys)
        if message is None and self._ended:
            raise Ended(self._ended)
        self._has_answered |= message is not None
        return message, min(time.perf_counter() - began, _MOST_SECONDS_A_WAIT)

    def hint(self) -> str | None:
        """The likely reason why no answer has come, if there is a likelier one than that it is slow."""
        if unfinished := self._partial.strip():
            return f"it wrote {_shown(unfinished)} with no line end after it, and an answer needs one"
        if self.stray:
            return f"it wrote {_shown(self.stray)} and then nothing, but {_AN_ANSWER}"
        if not self._has_answered:
            return "the likely cause is that it does not flush its standard output after each answer"
        return None

    def with_hint(self, complaint: str) -> str:
        """A `complaint` that no answer has come, followed by the `hint` if there is one."""
        return f"{complaint}; {hint}" if (hint := self.hint()) else complaint

    def close(self, patiently: bool = False) -> None:
        """End it, and all that it started. `patiently`, it first gets a moment to leave by itself."""
        if self._stop.detach():
            _stop(self._supervisor, self._printed, self._owner, _SECONDS_TO_LEAVE * patiently)

    def _next_message(self, keys: Collection[str]) -> Message | None:
        message, printed = None, []
        while self._lines and message is None:
            line = self._lines.popleft()
            message, before = _message_in(line, keys)
            if message is not None:
                printed.append(before)
            elif line.strip():
                self.stray = line
                printed.append(line + b"\n")
        self._printed(b"".join(printed))
        return message

    def _exchange(self, request: Message) -> None:
        """Put a request to the supervisor, and take in its reply."""
        if self._ended:
            return
        assert self._supervisor.stdout
        _request(self._supervisor, request)
        line = self._supervisor.stdout.readline()
        reply = _reply_in(line) if line else Reply(ended="was ended")
        self._printed(reply.errors.encode(BYTES_AS_TEXT))
        *lines, self._partial = (self._partial + reply.output.encode(BYTES_AS_TEXT)).split(b"\n")
        self._lines += lines
        self._ended = reply.ended
        if self._ended:
            self._lines.append(self._partial)
            self._partial = b""
        elif len(self._partial) > MAX_LINE_BYTES:
            self._printed(self._partial)
            self._partial = b""


def _message_in(line: bytes, keys: Collection[str]) -> tuple[Message | None, bytes]:
    """The message, if any, and what the program printed before it without a line end."""
    for start in {line.find(b"{"), line.rfind(b"{")} - {-1}:
        with contextlib.suppress(ValueError, RecursionError):
            if (message := json.loads(line[start:])).keys() & keys:
                return message, line[:start]
    return None, line


def _shown(written: bytes) -> str:
    return show(written.decode(errors="replace").strip())


def _request(child: "subprocess.Popen[bytes]", request: Message) -> None:
    assert child.stdin
    with contextlib.suppress(OSError):  # it has ended, and the end of its output will show that
        child.stdin.write(json.dumps(request).encode() + b"\n")
        child.stdin.flush()


def _reply_in(line: bytes) -> Reply:
    try:
        return Reply(*json.loads(line))
    except (ValueError, TypeError):  # Python itself has printed something in the supervisor
        return Reply(errors=line.decode(BYTES_AS_TEXT))


def _stop(
    child: "subprocess.Popen[bytes]",
    printed: Callable[[bytes], None],
    owner: int,
    seconds: float = _SECONDS_TO_LEAVE,
) -> None:
    if os.getpid() != owner:  # a forked copy must leave it to the process that started it
        return
    assert child.stdout
    with contextlib.suppress(OSError), child:  # which closes the pipes, and waits
        _request(child, {"stop": seconds})
        for line in child.stdout:
            printed(_reply_in(line).errors.encode(BYTES_AS_TEXT))
