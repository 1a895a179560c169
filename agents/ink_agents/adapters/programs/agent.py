"""A program in any language, as an agent."""

import os
import sys
import threading
from collections import deque
from typing import Any

from ink_agents.adapters.programs.process import Ended, Process
from ink_agents.adapters.programs.protocol import Command, files_named, question, words_of
from ink_agents.adapters.python import GameAgent
from ink_env import Game, InkError
from ink_env.checks.messages import show

# Only a contest times the moves. These keep a program that will never answer from hanging a command.
SECONDS_TO_ANSWER = 600
SECONDS_AFTER_A_STRAY_LINE = 10
SECONDS_UNTIL_A_HINT = 5
_noted: set[str] = set()


class ProgramAgent(GameAgent):
    """The agent that `name`, of the form `exec:COMMAND`, stands for. `seed` selects its random keys.

    The program starts at its first move, and again after a failure. It ends with this object.
    Raises `InkError` if the command cannot be read or its program cannot be found.
    """

    def __init__(self, name: str, seed: int = 0) -> None:
        super().__init__(None, name, seed)
        words = words_of(name)
        command = Command.of(words)
        try:
            self._words, self._folder = command.to_run(), command.folder
        except InkError as error:
            raise InkError(f"agent {show(name)}: {error}") from None
        self.named_files = files_named(words)
        self._forget_process()

    def _forget_process(self) -> None:
        self._process: Process | None = None
        self._lock, self._echo, self._owner = threading.Lock(), _Echo(), os.getpid()

    def action_of(self, game: Game, answer: Any) -> int:
        return game.action_of(answer)

    def answer(self, game: Game, key: int) -> Any:
        if self._owner != os.getpid():  # after a fork, two processes would take each other's answers
            self._forget_process()
        with self._lock:
            process = self._process = self._process or Process(self._words, self._echo, folder=self._folder)
            try:
                process.send(question(game, key))
                return _answer(process, self.name)
            except BaseException as error:
                process.close()
                self._process = None
                if isinstance(error, Ended):
                    raise InkError(f"the program {error}{self._echo.last_words()}") from None
                raise

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | dict.fromkeys(("_process", "_lock", "_echo", "_owner"))


def note_silence(name: str, process: Process) -> None:
    """Say, once for the program `name`, why its `process` may be silent. It may just be slow, so we wait."""
    if name not in _noted and process.hint():
        _noted.add(name)
        silence = f"{show(name)} has given no answer in {SECONDS_UNTIL_A_HINT} s"
        print(f"note: {process.with_hint(silence)}", file=sys.stderr, flush=True)


def _answer(process: Process, name: str) -> Any:
    waited = silent = 0.0
    while waited < SECONDS_TO_ANSWER and not (process.stray and silent > SECONDS_AFTER_A_STRAY_LINE):
        stray = process.stray
        answer, seconds = process.receive({"move"}, SECONDS_TO_ANSWER - waited)
        if answer:
            return answer["move"]
        waited += seconds
        silent = silent + seconds if process.stray is stray else 0.0
        if waited > SECONDS_UNTIL_A_HINT:
            note_silence(name, process)
    raise Ended(process.with_hint(f"gave no answer in {waited:.0f} s"))


class _Echo:
    """Passes what a program prints to our standard error, and keeps the end of it for a message."""

    def __init__(self) -> None:
        self._last: deque[int] = deque(maxlen=1000)

    def __call__(self, printed: bytes) -> None:
        if printed:
            self._last += printed
            print(printed.decode(errors="replace").replace("\r\n", "\n"), end="", file=sys.stderr)

    def last_words(self) -> str:
        words = bytes(self._last).decode(errors="replace").replace("\r\n", "\n").strip()
        self._last.clear()
        return f", after it printed:\n{words}" if words else ""
