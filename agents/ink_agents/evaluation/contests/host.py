"""The process of an entry that is no program. It loads the agent, and answers the referee's questions.

They hold a pickled game and not a position, so that the agent has the game's history, as it does elsewhere.
Nothing that this process says is unpickled.
"""

import base64
import contextlib
import gc
import json
import os
import pickle
import sys
import threading
import traceback
from collections.abc import Iterator
from typing import IO, Any

from ink_agents.adapters.importing import describe
from ink_agents.adapters.programs.process import Message
from ink_agents.agent import track_of
from ink_agents.evaluation.contests.folders import python_at_home
from ink_agents.evaluation.contests.rules import take_limits
from ink_agents.loading import load
from ink_agents.matches.loop import prepared_for_users
from ink_agents.matches.single import SingleSeat
from ink_env import Game, IllegalMove, InkError
from ink_env.kernels import watch_compiler


@contextlib.contextmanager
def private_streams() -> Iterator[tuple[IO[bytes], IO[bytes]]]:
    """Standard input and output, taken out of the reach of an agent that prints or asks for input."""
    sys.stdout.flush()
    with open(os.dup(0), "rb") as questions, open(os.dup(1), "wb") as answers, open(os.devnull) as nothing:
        os.dup2(nothing.fileno(), 0)
        os.dup2(2, 1)
        with contextlib.redirect_stdout(sys.stderr):
            yield questions, answers


def write(answers: IO[bytes], message: Message) -> None:
    """Send `message` as one line of JSON, at once."""
    answers.write(json.dumps(message).encode() + b"\n")
    answers.flush()


class _Host:
    def __init__(self, name: str, answers: IO[bytes]) -> None:
        self._name, self._answers = name, answers
        self._player: Any = None
        self._shown: Any = None
        self._game = contextlib.ExitStack()
        self._compilers = 0

    def serve(self, questions: IO[bytes]) -> None:
        with watch_compiler(lambda: self._compiling(1), lambda: self._compiling(-1)):
            for line in questions:
                write(self._answers, self._answer(json.loads(line)))

    def _answer(self, question: Message) -> Message:
        if "hello" in question:
            Game(0)  # Numba imports the rest of itself at its first kernel
            gc.freeze()  # so that no collection during a move has to walk through all that
            return {"ready": True}
        take_limits(question)
        try:
            return self._load() if "load" in question else self._move(question)
        except BaseException as error:
            own = error.__cause__ if isinstance(error, InkError) and error.__cause__ else error
            if not isinstance(own, InkError):
                traceback.print_exception(own)
            cause = _cause_of(own)
            message = str(error) if isinstance(error, InkError) else f"it raised {describe(error)}"
            return {
                "failure": "load" if "load" in question and cause != "memory" else cause,
                "message": message,
            }

    def _load(self) -> Message:
        folder, name = python_at_home(self._name)
        if cache := os.environ.get("INK_CACHE_DIR"):  # or it would compile all the kernels again
            os.environ["INK_CACHE_DIR"] = os.path.abspath(cache)
        os.chdir(folder)
        self._player = SingleSeat(load(name))
        return {"ready": True, "track": track_of(self._player.agent)}

    def _move(self, question: Message) -> Message:
        if "played" in question:
            self._shown.play_action(question["played"])
        else:
            self._shown = pickle.loads(base64.b64decode(question["game"]))
        if question["begin"] is not None:
            self._game.close()
            self._game.enter_context(prepared_for_users(question["begin"]))
            self._player.begin(self._shown, question["begin"])
        return {"move": self._player.move(self._shown, question["key"])}

    def _compiling(self, change: int) -> None:
        """The referee stops the clock while Numba compiles a kernel, or loads one from its cache."""
        if threading.current_thread() is threading.main_thread():
            self._compilers += change
            if self._compilers == (change > 0):
                write(self._answers, {"compiling": change > 0})


def _cause_of(error: BaseException) -> str:
    kinds = {MemoryError: "memory", SystemExit: "exit", IllegalMove: "illegal"}
    return next((cause for kind, cause in kinds.items() if isinstance(error, kind)), "error")


if __name__ == "__main__":
    with private_streams() as (_questions, _answers):
        _Host(sys.argv.pop(), _answers).serve(_questions)
    os._exit(0)  # whatever threads the agent has left running
