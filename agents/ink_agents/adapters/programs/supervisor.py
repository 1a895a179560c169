"""Runs one command, and ends it with all that it started. Its arguments are MOST_BYTES FOLDER WORD...

It ends them when the command exits, when they use more than MOST_BYTES (0 for no limit), and when its own
input ends, as happens even if its owner is killed.

The owner writes requests, and reads one `Reply` to each, as lines of JSON:

    {"write": TEXT}     pass this on to the command, and reply at once
    {"wait": SECONDS}   reply as soon as there is anything to tell, or else after that time
    {"stop": SECONDS}   end the command's input, give it that time to exit, and reply until it has ended

All the waiting on the command's pipes happens here, in threads. So the owner needs only two open files and
plain reads, on any system. It imports none of the game, so that it starts at once.
"""

import contextlib
import json
import os
import queue
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from typing import IO, NamedTuple

from ink_agents.adapters.programs.family import Family, resident_bytes, used_bytes

OUT_OF_MEMORY, NOT_STARTED = "memory", "could not be started"
BYTES_AS_TEXT = "latin-1"  # it has a character for every byte
_READ_BYTES = 1 << 16
_MOST_WAITING = 2  # reads that the owner has not fetched; after that, the command waits for it
_SECONDS_A_LOOK = 0.05
_LOOKS_A_SEARCH = 20  # finding the descendants means reading every process
_LOOKS_WITHOUT_OUTPUT = 40  # a command that is exiting closes its output a little before it is gone


class Reply(NamedTuple):
    """What the command has written since the last reply. `ended` says why, once it is gone."""

    output: str = ""
    errors: str = ""
    ended: str = ""


class _Supervisor:
    def __init__(self) -> None:
        self._news = queue.Queue[Reply](_MOST_WAITING)
        self._input = queue.SimpleQueue[bytes]()  # no bytes stand for its end
        self._stop = threading.Event()

    def run(self, most_bytes: int, folder: str, words: list[str]) -> None:
        server = _in_a_thread(self._serve)
        try:
            family, pipe = Family(), subprocess.PIPE
            child = family.start(words, cwd=folder, bufsize=0, stdin=pipe, stdout=pipe, stderr=pipe)
        except OSError as error:
            reason = f"{NOT_STARTED}: {error.filename or words[0]}: {error.strerror}"
        else:
            try:
                _in_a_thread(self._feed, child.stdin)
                output = _in_a_thread(self._listen, child.stdout, "output")
                errors = _in_a_thread(self._listen, child.stderr, "errors")
                reason = self._watch(child, family, most_bytes, output)
            finally:
                family.end()
            for listener in (output, errors):  # a process that we could not end may hold these open
                listener.join(1)
        _in_a_thread(self._news.put, Reply(ended=reason))
        server.join()

    def _watch(
        self, child: "subprocess.Popen[bytes]", family: Family, most_bytes: int, output: threading.Thread
    ) -> str:
        """Returns the reason to end the command."""
        looks = looks_without_output = next_count = 0
        while (status := child.poll()) is None:
            if self._stop.wait(_SECONDS_A_LOOK):
                return "was stopped"
            if looks % _LOOKS_A_SEARCH == 0:
                members = family.members()
            if most_bytes and looks >= next_count and resident_bytes(members) > most_bytes:
                if _is_over(family, most_bytes):
                    return OUT_OF_MEMORY
                next_count = looks + _LOOKS_A_SEARCH  # a count that knows what is shared is slow
            looks += 1
            looks_without_output += not output.is_alive()
            if looks_without_output > _LOOKS_WITHOUT_OUTPUT:
                return "closed its standard output"
        if status < 0:
            return f"was ended by signal {-status} ({signal.strsignal(-status)})"
        return f"exited with status {status}"

    def _serve(self) -> None:
        """Answer the owner, until it has been told of the command's end or is gone itself."""
        try:
            for line in sys.stdin.buffer:
                request = json.loads(line)
                if "stop" in request:
                    return self._see_out(request["stop"])
                # What came before a write is fetched first, so that it cannot pass for the answer.
                reply = self._fetch(request.get("wait", 0))
                if "write" in request:
                    self._input.put(request["write"].encode())
                _tell(reply)
                if reply.ended:
                    return
        except (OSError, ValueError):  # the owner was killed, perhaps in the middle of a line
            pass
        finally:
            self._stop.set()

    def _see_out(self, seconds: float) -> None:
        self._input.put(b"")
        threading.Timer(seconds, self._stop.set).start()
        while True:
            _tell(reply := self._fetch(None))
            if reply.ended:
                return

    def _fetch(self, seconds: float | None) -> Reply:
        try:
            news = [self._news.get(timeout=seconds)]
        except queue.Empty:
            return Reply()
        news += [self._news.get() for _ in range(self._news.qsize())]
        return Reply(*map("".join, zip(*news, strict=True)))

    def _feed(self, pipe: IO[bytes]) -> None:
        # If it no longer reads, then its output will end too, or else its time.
        with contextlib.suppress(OSError), open(pipe.fileno(), "wb", closefd=False) as buffered:
            while data := self._input.get():
                buffered.write(data)
                buffered.flush()
        pipe.close()

    def _listen(self, pipe: IO[bytes], field: str) -> None:
        while data := pipe.read(_READ_BYTES):
            self._news.put(Reply(**{field: data.decode(BYTES_AS_TEXT)}))


def _is_over(family: Family, most_bytes: int) -> bool:
    """We count twice, since memory that changes hands while we count may be counted double."""
    return all(used_bytes(family.members()) > most_bytes for _ in range(2))


def _tell(reply: Reply) -> None:
    sys.stdout.buffer.write(json.dumps(reply).encode() + b"\n")
    sys.stdout.buffer.flush()


def _in_a_thread(function: Callable[..., object], *args: object) -> threading.Thread:
    thread = threading.Thread(target=function, args=args, daemon=True)
    thread.start()
    return thread


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    with contextlib.suppress(SystemExit):
        _Supervisor().run(int(sys.argv[1]), sys.argv[2], sys.argv[3:])
    os._exit(0)  # its threads may still be waiting on pipes
