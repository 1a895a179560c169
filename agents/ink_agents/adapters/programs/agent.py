"""A program in any language, as an agent."""

import os
import shutil
import sys
import threading
import time
from collections import deque
from typing import Any

from ink_agents.adapters.programs.process import Ended, Process
from ink_agents.adapters.programs.protocol import files_named, question, words_of
from ink_agents.adapters.python import GameAgent
from ink_env import Game, InkError
from ink_env.checks.messages import show

# Only a contest times the moves. These keep a program that will never answer from hanging a command.
SECONDS_TO_ANSWER = 600
SECONDS_AFTER_A_STRAY_LINE = 10


class ProgramAgent(GameAgent):
    """The program starts at its first move, and again after a failure. It ends with this object."""

    def __init__(self, name: str, seed: int = 0) -> None:
        super().__init__(None, name, seed)
        self._words, self._folder = words_of(name), os.getcwd()
        if not shutil.which(self._words[0]):
            cause = "is not executable" if os.path.isfile(self._words[0]) else "was not found"
            raise InkError(f"agent {show(name)}: the program {show(self._words[0])} {cause}")
        self.named_files = files_named(self._words)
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
                return _answer(process)
            except BaseException as error:
                process.close()
                self._process = None
                if isinstance(error, Ended):
                    raise InkError(f"the program {error}{self._echo.last_words()}") from None
                raise

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | dict.fromkeys(("_process", "_lock", "_echo", "_owner"))


def _answer(process: Process) -> Any:
    deadline = time.monotonic() + SECONDS_TO_ANSWER
    while time.monotonic() < deadline:
        stray = process.stray
        if answer := process.receive({"move"}, SECONDS_AFTER_A_STRAY_LINE if stray else 1):
            return answer["move"]
        if stray and process.stray is stray:
            text = show(stray.decode(errors="replace"))
            raise Ended(
                f'wrote {text} and then nothing, but an answer is a line such as {{"move": "take 3"}}'
            )
    raise Ended(f"gave no answer in {SECONDS_TO_ANSWER} s; it must end each with a line end, and flush it")


class _Echo:
    """Passes what a program prints to our standard error, and keeps the end of it for a message."""

    def __init__(self) -> None:
        self._last: deque[int] = deque(maxlen=1000)

    def __call__(self, printed: bytes) -> None:
        if printed:
            self._last += printed
            print(printed.decode(errors="replace"), end="", file=sys.stderr)

    def last_words(self) -> str:
        words = bytes(self._last).decode(errors="replace").strip()
        self._last.clear()
        return f", after it printed:\n{words}" if words else ""
