"""The folder in which an entry runs, so that it finds its own files and does not meet those of another."""

import os
from pathlib import Path

from ink_agents.adapters.programs.protocol import FOLDER_OPTION, Command, words_of
from ink_agents.loading import code_of, weights_of


def python_at_home(source: str) -> tuple[str, str]:
    """The folder of the file that has the entry's code, and a name that loads the entry from there."""
    if not (reference := code_of(source)):
        return os.getcwd(), source
    module, _, attribute = reference.rpartition(":")
    path = Path(module).absolute()
    if module.endswith(".py"):
        folder = path.parent
    else:  # a module's name, perhaps with the folder in which to look for it
        place = path.parent.joinpath(*path.name.split("."))
        folder = place if (place / "__init__.py").is_file() else place.parent
    name = f"{path}:{attribute}"
    if run := weights_of(source):
        name = f"{run.absolute()}@{name}"
    # An installed module has no folder here, and a file that is missing gets its error from loading.
    return str(folder) if folder.is_dir() else os.getcwd(), name


def program_at_home(source: str) -> Command:
    """The command, to be run in the folder of the entry's file, unless `-C` names another.

    That file is the program itself, or the first file that an installed program such as `node` is given.
    """
    words = words_of(source)
    command = Command.of(words)
    if words[0] == FOLDER_OPTION:
        return command
    own_files = [word for word in words[1:] if os.path.isfile(word)]
    if command.program and not _is_installed(Path(command.program), words[0]):
        own_files.insert(0, command.program)
    folder = os.path.dirname(os.path.abspath(own_files[0])) if own_files else command.folder
    if folder == command.folder:
        return command
    return Command([command.program or words[0], *map(_from_anywhere, words[1:])], folder)


def _is_installed(program: Path, word: str) -> bool:
    return (
        not os.path.dirname(word)
        or program.parent.name in ("bin", "Scripts")
        or program.parent in map(Path, os.get_exec_path())
        or program.stem.startswith("python")
    )


def _from_anywhere(word: str) -> str:
    """With the whole path of what it names. A bare word such as `run` is never taken for a folder."""
    option, equals, value = word.partition("=") if word.startswith("-") else ("", "", word)
    is_path = os.path.isfile(value) or (os.path.dirname(value) and os.path.isdir(value))
    return option + equals + os.path.abspath(value) if is_path else word
