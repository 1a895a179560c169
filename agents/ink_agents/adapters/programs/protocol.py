"""What `exec:COMMAND` names, and what such a program is asked."""

import os
import shlex
import shutil

from ink_agents.adapters.programs.process import Message
from ink_env import Game, InkError
from ink_env.checks.messages import show
from ink_env.fingerprints import digest_of_file

PROGRAM = "exec:"


def is_program(name: object) -> bool:
    return isinstance(name, str) and name.startswith(PROGRAM)


def words_of(name: str) -> list[str]:
    """The command, split as a shell would split it. No shell runs it."""
    try:
        words = shlex.split(name.removeprefix(PROGRAM))
    except ValueError as error:
        raise InkError(f"agent {show(name)}: its command cannot be read: {str(error).lower()}") from None
    if not words or "\0" in name:
        raise InkError(f"agent {show(name)}: a command must follow, as in '{PROGRAM}node entry.js'")
    return words


def files_named(words: list[str]) -> dict[str, str | None]:
    """The files that the command mentions, each with its digest."""
    named = [shutil.which(words[0]) or words[0], *words[1:]]
    return {os.path.abspath(word): digest_of_file(word) for word in named if os.path.isfile(word)}


def question(game: Game, key: int, seconds: float | None = None) -> Message:
    """The key is cut to what every language can hold, which also keeps it from telling the seed."""
    return {"position": game.position(), "moves": game.legal_moves(), "key": key % 2**31, "seconds": seconds}
