"""What `exec:COMMAND` names, and what such a program is asked."""

import os
import shlex
import shutil
from typing import NamedTuple

from ink_agents.adapters.programs.process import Message
from ink_env import Game, InkError
from ink_env.checks.messages import show
from ink_env.fingerprints import digest_of_file

PROGRAM = "exec:"
FOLDER_OPTION = "-C"  # as git and make have it
_PROGRAM_ENDINGS = (".exe", ".com", ".bat", ".cmd") if os.name == "nt" else ("",)


class Command(NamedTuple):
    """The `words` of a command, and the `folder` that it runs in, from which its relative paths are seen."""

    words: list[str]
    folder: str

    @classmethod
    def of(cls, words: list[str]) -> "Command":
        """From the words of a name. It runs in the working folder, unless they begin with `-C FOLDER`."""
        if words[0] == FOLDER_OPTION:
            return cls(words[2:], os.path.abspath(words[1]))
        return cls(words, os.getcwd())

    @property
    def program(self) -> str | None:
        """The whole path of the program that the first word names, or None if there is none to run."""
        name = self.words[0]
        path = os.path.join(self.folder, name) if os.path.dirname(name) else name
        # On Windows, `which` also finds scripts that only a shell could run.
        endings = ("",) if path.lower().endswith(_PROGRAM_ENDINGS) else _PROGRAM_ENDINGS
        found = next(filter(None, (shutil.which(path + ending) for ending in endings)), None)
        return found and os.path.abspath(found)

    def to_run(self) -> list[str]:
        """The words, with the program's whole path. Raises `InkError` if it cannot be run."""
        if not os.path.isdir(self.folder):
            raise InkError(f"the folder {show(self.folder)} was not found")
        if not (program := self.program):
            is_file = os.path.isfile(os.path.join(self.folder, self.words[0]))
            cause = "is not executable" if is_file else "was not found"
            raise InkError(f"the program {show(self.words[0])} {cause}")
        return [program, *self.words[1:]]


def is_program(name: object) -> bool:
    """Whether `name` is that of an agent of the form `exec:COMMAND`."""
    return isinstance(name, str) and name.startswith(PROGRAM)


def words_of(name: str) -> list[str]:
    """The words of `exec:COMMAND`, split as a shell would split them. Raises `InkError` if there are none.

    On Windows a backslash separates folders, so there it escapes nothing.
    """
    splitter = shlex.shlex(name.removeprefix(PROGRAM), posix=True)
    splitter.whitespace_split, splitter.commenters = True, ""
    if os.sep == "\\":
        splitter.escape = ""
    try:
        words = list(splitter)
    except ValueError as error:
        raise InkError(f"agent {show(name)}: its command cannot be read: {str(error).lower()}") from None
    command = words[2:] if words[:1] == [FOLDER_OPTION] else words
    if not command or "\0" in name:
        raise InkError(f"agent {show(name)}: a command must follow, as in '{PROGRAM}node entry.js'")
    return words


def in_folder(name: str, folder: str | os.PathLike[str]) -> str:
    """The name of the program `name` when it is run from `folder`, as for a name in a file there."""
    words = words_of(name)
    if words[0] == FOLDER_OPTION:
        folder, words = os.path.join(folder, words[1]), words[2:]
    elif os.path.samefile(folder, os.curdir):
        return name
    return PROGRAM + shlex.join([FOLDER_OPTION, os.fspath(folder), *words])


def files_named(words: list[str]) -> dict[str, str | None]:
    """The files that the `words` of a name mention, each with its digest, by their whole paths."""
    command = Command.of(words)
    named = [command.program or command.words[0], *command.words[1:]]
    paths = (os.path.abspath(os.path.join(command.folder, word)) for word in named)
    return {path: digest_of_file(path) for path in paths if os.path.isfile(path)}


def question(game: Game, key: int) -> Message:
    """The message that asks a program for its move in `game`, with a random `key`.

    The key is cut to what every language can hold, which also keeps it from telling the seed.
    """
    return {"position": game.position(), "moves": game.legal_moves(), "key": key % 2**31, "seconds": None}
