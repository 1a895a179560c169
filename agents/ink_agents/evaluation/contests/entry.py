"""An entry as the referee sees it: a process that is asked for moves, against the clock."""

import base64
import contextlib
import dataclasses
import pickle
import sys
import threading
from concurrent.futures import CancelledError

from ink_agents.adapters.programs.agent import SECONDS_UNTIL_A_HINT, note_silence
from ink_agents.adapters.programs.process import Ended, Message, Process
from ink_agents.adapters.programs.protocol import is_program, question
from ink_agents.adapters.programs.supervisor import NOT_STARTED, OUT_OF_MEMORY
from ink_agents.agent import TRACKS
from ink_agents.evaluation.contests.folders import program_at_home
from ink_agents.evaluation.contests.rules import (
    BACKOFF,
    CAUSES,
    PATIENCE,
    PATIENCE_WITH_ERRORS,
    Cause,
    Forfeit,
    Limits,
)
from ink_agents.loading import files_named_by, runs_users_code, weights_of
from ink_agents.matches.workers.pool import ONE_THREAD
from ink_agents.runs import files_of_weights
from ink_env import Game, IllegalMove, InkError
from ink_env.storage.files import AnyPath

HOST_SECONDS = 600  # for our own part of a start, before any of the entry's code
COMPILING_SECONDS = 600  # that Numba may take in all, in one process
KEPT_BYTES = 1 << 15  # of the start of what an entry prints, and of its end
_FORFEIT_BYTES = 2000
_HOST = (sys.executable, "-P", "-m", "ink_agents.evaluation.contests.host")
_ENVIRONMENT = ONE_THREAD | {"PYTHONHASHSEED": "0", "PYTHONUNBUFFERED": "1", "PYTHONIOENCODING": "utf-8"}


class Forfeited(Exception):
    """The entry loses this game. The `message` says how, in words that begin with "it"."""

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
        self._forfeits_in_a_row = self._costly_in_a_row = 0
        self._hung_starts, self._slowest_start = 0, 0.0
        self._bank = self._compiling_left = 0.0  # the seconds that are left of each
        self._head, self._tail, self._printed_bytes = b"", b"", 0

    def move(self, game: Game, key: int, begin: int | None) -> tuple[str, float]:
        """Its move in `game`, given the random `key`, and the seconds that it took. May raise `Forfeited`.

        `begin` is the key of the game, at the entry's first move in it.
        """
        if self.sits_out:
            in_a_row = self._forfeits_in_a_row
            raise Forfeited("skipped", f"it sat this game out, after {in_a_row} forfeits in a row")
        if begin is not None:
            self._bank = self._limits.bank_seconds
        if self._is_program:
            message = question(game, key) | {"seconds": self._limits.move_seconds}
        else:
            message = self._news(game, key, is_new=begin is not None) | {"key": key, "begin": begin}
        move, seconds = self._next_move(message) if self._process else self._first_move(message)
        self._bank = max(self._bank - max(seconds - self._limits.move_seconds, 0), 0)
        return move, seconds

    def forfeit(self, error: Forfeited | IllegalMove, turn: int) -> Forfeit:
        """The record of the `error` in this `turn`. The process ends, so the next game has a new one."""
        lost = error if isinstance(error, Forfeited) else Forfeited("illegal", str(error))
        if lost.cause == "skipped":
            return Forfeit(lost.cause, lost.message, turn)
        self.close()
        printed = _as_text((self._head + self._tail)[-_FORFEIT_BYTES:])
        return Forfeit(lost.cause, lost.message, turn, printed, lost.cause in ("time", "memory", "load"))

    def count(self, forfeit: Forfeit | None) -> None:
        """Take note of how a game ended, so that an entry that always fails is tried ever more rarely."""
        if forfeit and forfeit.cause == "skipped":
            self.sits_out -= 1
            return
        self._forfeits_in_a_row = self._forfeits_in_a_row + 1 if forfeit else 0
        self._costly_in_a_row = self._costly_in_a_row + 1 if forfeit and forfeit.costly else 0
        excess = max(self._costly_in_a_row - PATIENCE, self._forfeits_in_a_row - PATIENCE_WITH_ERRORS)
        self.sits_out = BACKOFF ** (excess + 1) if excess >= 0 else 0

    @property
    def printed(self) -> str:
        """The start and the end of all that it has printed."""
        left_out = self._printed_bytes - len(self._head) - len(self._tail)
        gap = f"\n[{left_out:,} bytes are left out]\n".encode() if left_out else b""
        return _as_text(self._head + gap + self._tail)

    def close(self, patiently: bool = False) -> None:
        """End its process, if it has one. `patiently`, that first gets a moment to leave by itself."""
        if self._process:
            self._process.close(patiently)
        self._process = None

    def _news(self, game: Game, key: int, is_new: bool) -> Message:
        """The game, redrawn. After a move that revealed nothing, the host's copy needs only that move."""
        history = game.history
        if not is_new and self._shown and len(history) == len(self._shown.history) + 1:
            self._shown.play_action(history[-1])
            if self._shown.observe().tobytes() == game.observe().tobytes():
                return {"played": history[-1]}
        self._shown = game.redrawn(key)
        return {"game": base64.b64encode(pickle.dumps(self._shown)).decode()}

    def _next_move(self, message: Message) -> tuple[str, float]:
        answer, seconds = self._ask(message, "move", self._limits.move_seconds + self._bank)
        if not answer:
            complaint = f"it took more than {self._limits.move_seconds:g} s over a move"
            if self._limits.bank_seconds:
                complaint += f", and used up the {self._limits.bank_seconds:g} s in its bank"
            raise self._too_slow(complaint)
        return answer["move"], seconds

    def _first_move(self, message: Message) -> tuple[str, float]:
        """Start it. What it does not use of the time to load is added to this move, for warming up."""
        allowed, loading = self._seconds_to_load(), 0.0
        self._start()
        if not self._is_program:
            ready, loading = self._ask({"load": True}, "ready", allowed)
            if not ready:
                self._hung_starts += 1
                raise Forfeited("load", f"it took more than {allowed:.3g} s to load")
        spare = max(allowed - loading, 0)
        answer, seconds = self._ask(message, "move", spare + self._limits.move_seconds + self._bank)
        if not answer:
            self._hung_starts += 1
            raise self._too_slow(f"it took more than {allowed:.3g} s to load and make its first move")
        self._hung_starts, self._slowest_start = 0, max(self._slowest_start, loading + seconds)
        return answer["move"], max(seconds - spare, 0)

    def _seconds_to_load(self) -> float:
        """One start that hung may be the machine's fault. After two, we wait less for each further one."""
        limit = self._limits.load_seconds
        shortened = limit / 3 ** max(self._hung_starts - 1, 0)
        return min(limit, max(shortened, 2 * self._slowest_start + self._limits.move_seconds))

    def _start(self) -> None:
        words, folder = [*_HOST, self.source], "."  # the host goes to the entry's folder by itself
        if self._is_program:
            try:
                command = program_at_home(self.source)
                words, folder = command.to_run(), command.folder
            except InkError as error:
                raise Forfeited("load", str(error)) from None
        self._process = Process(
            words,
            self._keep,
            folder=folder,
            most_bytes=self._limits.memory_mb << 20,
            environment=_ENVIRONMENT,
        )
        self._compiling_left = COMPILING_SECONDS
        if not self._is_program and not self._ask({"hello": True}, "ready", HOST_SECONDS)[0]:
            raise Forfeited("load", f"its process took more than {HOST_SECONDS} s to start")

    def _too_slow(self, complaint: str) -> Forfeited:
        assert self._process
        return Forfeited("time", self._process.with_hint(complaint) if self._is_program else complaint)

    def _ask(self, message: Message, wanted: str, allowed: float) -> tuple[Message | None, float]:
        """The answer that has the key `wanted`, or None after `allowed` seconds, and the time it took."""
        assert self._process
        limits = dataclasses.asdict(self._limits) | {"bank_seconds": round(self._bank, 3)}
        self._process.send(message | {"limits": limits})
        try:
            answer, seconds = self._wait(wanted, allowed)
        except Ended as error:
            if str(error) == OUT_OF_MEMORY:
                raise Forfeited("memory", f"it used more than {self._limits.memory_mb:,} MB") from None
            never_ran = wanted == "ready" or str(error).startswith(NOT_STARTED)
            raise Forfeited("load" if never_ran else "exit", f"it {error}") from None
        if answer and not self._is_program:
            self.track = answer.get("track", self.track)
            if answer.get("failure") in CAUSES:
                raise Forfeited(answer["failure"], answer["message"])
        return answer, seconds

    def _wait(self, wanted: str, allowed: float) -> tuple[Message | None, float]:
        assert self._process
        keys = {wanted} if self._is_program else {wanted, "failure", "compiling"}
        waited, is_compiling = 0.0, False
        while waited < allowed:
            if self._stop.is_set():
                raise CancelledError
            answer, seconds = self._process.receive(keys, allowed - waited)
            if is_compiling and self._compiling_left > 0:
                self._compiling_left -= seconds
            else:
                waited += seconds
            if answer and (self._is_program or "compiling" not in answer):
                return answer, waited
            if answer:
                is_compiling = answer["compiling"]
            if self._is_program and waited > SECONDS_UNTIL_A_HINT:
                note_silence(self.name, self._process)
        return None, waited

    def _keep(self, printed: bytes) -> None:
        room = KEPT_BYTES - len(self._head)
        self._printed_bytes += len(printed)
        self._head += printed[:room]
        self._tail = (self._tail + printed[room:])[-KEPT_BYTES:]


def _as_text(printed: bytes) -> str:
    return printed.decode(errors="replace").replace("\r\n", "\n")
