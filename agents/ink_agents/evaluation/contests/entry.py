"""An entry as the referee sees it: a process that is asked for moves, against the clock."""

import base64
import contextlib
import pickle
import sys
import threading
import time
from concurrent.futures import CancelledError

from ink_agents.adapters.programs.process import Ended, Message, Process
from ink_agents.adapters.programs.protocol import is_program, question, words_of
from ink_agents.adapters.programs.supervisor import NOT_STARTED, OUT_OF_MEMORY
from ink_agents.agent import TRACKS
from ink_agents.evaluation.contests.rules import BACKOFF, CAUSES, PATIENCE, Cause, Forfeit, Limits
from ink_agents.loading import files_named_by, runs_users_code, weights_of
from ink_agents.matches.workers.pool import ONE_THREAD
from ink_agents.runs import files_of_weights
from ink_env import Game, IllegalMove, InkError
from ink_env.storage.files import AnyPath

HOST_SECONDS = 600  # for our own part of a start, before any of the entry's code
COMPILING_SECONDS = 600  # that Numba may take in all, in one process
KEPT_BYTES = 1 << 15  # of the start of what an entry prints, and of its end
_FORFEIT_BYTES = 2000
_SECONDS_A_WAIT = 0.2
_HOST = (sys.executable, "-P", "-m", "ink_agents.evaluation.contests.host")
_ENVIRONMENT = ONE_THREAD | {"PYTHONHASHSEED": "0", "PYTHONUNBUFFERED": "1"}


class Forfeited(Exception):
    def __init__(self, cause: Cause, message: str) -> None:
        super().__init__(message)
        self.cause, self.message = cause, message[:_FORFEIT_BYTES]


class Entry:
    """`source` names the agent, and `name` differs from it only where that was given twice.

    None of its code runs in this process. `named_files` has a digest for each file that its name mentions.
    """

    def __init__(self, source: str, name: str, limits: Limits, stop: threading.Event) -> None:
        self.source, self.name, self.track = source, name, TRACKS[-1]
        self.is_users = True
        self.named_files: dict[str, str | None] = {}
        self.files: list[AnyPath] = []  # which no output may replace
        with contextlib.suppress(InkError):  # a name that is at fault has none, and fails to load
            self.is_users, self.named_files = runs_users_code(source), files_named_by(source)
            weights = weights_of(source)
            self.files = [*self.named_files, *(files_of_weights(weights) if weights else ())]
        self.sits_out = 0  # games from now
        self._limits, self._stop, self._is_program = limits, stop, is_program(source)
        self._process: Process | None = None
        self._shown: Game | None = None  # as the host has it
        self._is_ready, self._strikes = False, 0
        self._hung_starts, self._slowest_start = 0, 0.0
        self._seconds_left = self._compiling_left = 0.0
        self._head, self._tail, self._printed_bytes = b"", b"", 0

    def move(self, game: Game, key: int, begin: int | None) -> tuple[str, float]:
        """Its move, and the seconds that it took. May raise `Forfeited`.

        `begin` is the key of the game, at the entry's first move in it.
        """
        if self.sits_out:
            raise Forfeited("skipped", f"it sat this game out, after {self._strikes} forfeits in a row")
        if self._is_program:
            message = question(game, key, self._limits.move_seconds)
        else:
            message = self._news(game, key, is_new=begin is not None) | {"key": key, "begin": begin}
        if not self._is_ready:
            self._get_ready(message)
        self._seconds_left = self._limits.move_seconds
        if not (answer := self._ask(message, "move")):
            raise Forfeited("time", f"it took more than {self._limits.move_seconds:g} s over a move")
        return answer["move"], self._limits.move_seconds - self._seconds_left

    def forfeit(self, error: Forfeited | IllegalMove, turn: int) -> Forfeit:
        """It will be started again. A process of ours that is still sound only loads the agent anew."""
        lost = error if isinstance(error, Forfeited) else Forfeited("illegal", str(error))
        if lost.cause == "skipped":
            return Forfeit(lost.cause, lost.message, turn)
        is_stuck = lost.cause in ("time", "memory")
        costly = is_stuck or lost.cause == "load" or (self._process is None and not self._is_program)
        if is_stuck or self._is_program:
            self.close()
        self._is_ready = False
        printed = (self._head + self._tail)[-_FORFEIT_BYTES:].decode(errors="replace")
        return Forfeit(lost.cause, lost.message, turn, printed, costly)

    def count(self, forfeit: Forfeit | None) -> None:
        """Take note of how a game ended, so that an entry that always hangs is tried ever more rarely."""
        if forfeit and forfeit.cause == "skipped":
            self.sits_out -= 1
            return
        self._strikes = self._strikes + 1 if forfeit and forfeit.costly else 0
        self.sits_out = BACKOFF ** (self._strikes - PATIENCE + 1) if self._strikes >= PATIENCE else 0

    @property
    def printed(self) -> str:
        left_out = self._printed_bytes - len(self._head) - len(self._tail)
        gap = f"\n[{left_out:,} bytes are left out]\n".encode() if left_out else b""
        return (self._head + gap + self._tail).decode(errors="replace")

    def close(self, patiently: bool = False) -> None:
        if self._process:
            self._process.close(patiently)
        self._process, self._is_ready = None, False

    def _news(self, game: Game, key: int, is_new: bool) -> Message:
        """The game, redrawn. After a move that revealed nothing, the host's copy needs only that move."""
        history = game.history
        if not is_new and self._shown and len(history) == len(self._shown.history) + 1:
            self._shown.play_action(history[-1])
            if self._shown.observe().tobytes() == game.observe().tobytes():
                return {"played": history[-1]}
        self._shown = game.redrawn(key)
        return {"game": base64.b64encode(pickle.dumps(self._shown)).decode()}

    def _get_ready(self, practice: Message) -> None:
        """Start and load it. Its first question is then put once for practice, on the clock of loading."""
        # After a start that hung, another is likely to, so it is not waited for as long.
        limit, least = self._limits.load_seconds, 2 * self._slowest_start + self._limits.move_seconds
        allowed = min(limit, max(limit / 3**self._hung_starts, least))
        if not self._process:
            self._start()
        self._seconds_left = allowed
        steps: list[tuple[Message, str, Cause, str]] = [
            ({"load": True}, "ready", "load", "load"),
            (practice, "move", "time", "load and make its first move"),
        ]
        for message, wanted, cause, what in steps[self._is_program :]:
            if not self._ask(message, wanted):
                self._hung_starts += 1
                self.close()
                raise Forfeited(cause, f"it took more than {allowed:.3g} s to {what}")
            self._slowest_start = max(self._slowest_start, allowed - self._seconds_left)
        self._hung_starts, self._is_ready = 0, True

    def _start(self) -> None:
        try:
            words = words_of(self.source) if self._is_program else [*_HOST, self.source]
        except InkError as error:
            raise Forfeited("load", str(error)) from None
        most_bytes = self._limits.memory_mb << 20
        self._process = Process(words, self._keep, most_bytes=most_bytes, environment=_ENVIRONMENT)
        self._seconds_left, self._compiling_left = HOST_SECONDS, COMPILING_SECONDS
        if not self._is_program and not self._ask({"hello": True}, "ready"):
            self.close()
            raise Forfeited("load", f"its process took more than {HOST_SECONDS} s to start")

    def _ask(self, message: Message, wanted: str) -> Message | None:
        """The answer that has the key `wanted`, or None once `_seconds_left` have gone."""
        assert self._process
        self._process.send(message)
        try:
            answer = self._wait({wanted} if self._is_program else {wanted, "failure", "compiling"})
        except Ended as error:
            self.close()
            if str(error) == OUT_OF_MEMORY:
                raise Forfeited("memory", f"it used more than {self._limits.memory_mb:,} MB") from None
            never_ran = wanted == "ready" or str(error).startswith(NOT_STARTED)
            raise Forfeited("load" if never_ran else "exit", f"it {error}") from None
        if answer and not self._is_program:
            self.track = answer.get("track", self.track)
            if answer.get("failure") in CAUSES:
                raise Forfeited(answer["failure"], answer["message"])
        return answer

    def _wait(self, keys: set[str]) -> Message | None:
        assert self._process
        is_compiling = False
        while (left := self._compiling_left if is_compiling else self._seconds_left) > 0:
            if self._stop.is_set():
                raise CancelledError
            began = time.monotonic()
            answer = self._process.receive(keys, min(left, _SECONDS_A_WAIT))
            if is_compiling:
                self._compiling_left -= time.monotonic() - began
            else:
                self._seconds_left -= time.monotonic() - began
            if answer and (self._is_program or "compiling" not in answer):
                return answer
            if answer:
                is_compiling = answer["compiling"]
        return None

    def _keep(self, printed: bytes) -> None:
        room = KEPT_BYTES - len(self._head)
        self._printed_bytes += len(printed)
        self._head += printed[:room]
        self._tail = (self._tail + printed[room:])[-KEPT_BYTES:]
