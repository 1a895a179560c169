"""The files that an agent is made from, which no output may replace."""

import contextlib
import os
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from ink_agents import runs
from ink_agents.weights import BEST, LAST

RUN_FILES = (runs.CONFIG, runs.COMPONENTS, runs.METRICS, runs.TENSORBOARD, runs.MANIFEST, BEST, LAST)
_watches: list[list[Path]] = []


def files_of_weights(path: Path) -> list[Path]:
    """A weights file or a run directory, with all of the run's own files. Some may not exist yet."""
    folder = path if path.is_dir() else path.parent
    if folder != path and not runs.holds_run(folder):
        return [path]
    inner = [file for name in (runs.TENSORBOARD, runs.KEPT, runs.SETS) for file in folder.glob(f"{name}/*")]
    return [path, *(folder / name for name in RUN_FILES), *inner]


@contextlib.contextmanager
def files_of_code() -> Iterator[list[Path]]:
    """After the block, the list has the files that Python opened to read in it, and those of all modules."""
    _listen()
    files: list[Path] = []
    _watches.append(files)
    try:
        yield files
    finally:
        _watches.pop()
    for module in list(sys.modules.values()):
        with contextlib.suppress(AttributeError, KeyError, TypeError):  # asked so as to wake no lazy module
            files.append(Path(object.__getattribute__(module, "__dict__")["__file__"]))


@cache
def _listen() -> None:
    sys.addaudithook(_note_reading)


def _note_reading(event: str, details: tuple[Any, ...]) -> None:
    if _watches and event == "open" and not isinstance(details[0], int) and not details[2] & os.O_WRONLY:
        with contextlib.suppress(OSError):
            _watches[-1].append(Path(os.fsdecode(details[0])).absolute())
