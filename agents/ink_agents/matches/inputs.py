"""The files that an agent is made from, which no output may replace, and those that it reads as it plays."""

import contextlib
import os
import sys
from collections.abc import Iterable, Iterator, Mapping
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from ink_agents import runs
from ink_agents.loading import weights_of
from ink_agents.players.importing import Code, digest_of_file
from ink_agents.weights import BEST, LAST
from ink_env import Task
from ink_env.fingerprints import is_library_file
from ink_env.kernels import cache_folder

RUN_FILES = (runs.CONFIG, runs.COMPONENTS, runs.METRICS, runs.TENSORBOARD, runs.MANIFEST, BEST, LAST)
AnyName = str | os.PathLike
_watches: list[set[str]] = []


def files_of_weights(path: Path) -> list[Path]:
    """A weights file or a run directory, with all of the run's own files. Some may not exist yet."""
    folder = path if path.is_dir() else path.parent
    if folder != path and not runs.holds_run(folder):
        return [path]
    inner = [file for name in (runs.TENSORBOARD, runs.KEPT, runs.SETS) for file in folder.glob(f"{name}/*")]
    return [path, *(folder / name for name in RUN_FILES), *inner]


def files_of_task(task: Task, options: Mapping[str, Any]) -> list[Path]:
    """Those of its components, its partner and its reward, given the `options` that named them."""
    sets, partner = options.get("components"), options.get("partner")
    files = [
        Path(each)
        for each in (sets if isinstance(sets, list | tuple) else [sets])
        if isinstance(each, AnyName)
    ]
    if isinstance(partner, AnyName) and (weights := weights_of(partner)):
        files += files_of_weights(weights)
    codes = (getattr(each, "code", None) for each in (task.partner, task.reward))
    return files + [Path(source) for code in codes if isinstance(code, Code) for source in code.sources]


@contextlib.contextmanager
def files_read() -> Iterator[set[str]]:
    """The set gains each file that Python opens to read in the block."""
    _listen()
    _watches.append(set())
    try:
        yield _watches[-1]
    finally:
        _watches.pop()


@contextlib.contextmanager
def files_of_code() -> Iterator[list[Path]]:
    """After the block, the list has the files that were read in it, and those of all modules."""
    files: list[Path] = []
    with files_read() as read:
        yield files
    files += map(Path, read)
    for module in list(sys.modules.values()):
        with contextlib.suppress(AttributeError, KeyError, TypeError):  # asked so as to wake no lazy module
            files.append(Path(object.__getattribute__(module, "__dict__")["__file__"]))


def digests_of(paths: Iterable[str]) -> dict[str, str | None]:
    """Of those that are the user's own. A file that is missing has None."""
    others = (str(cache_folder()), "/proc/", "/sys/", "/dev/")
    return {
        path: _digest_now(path)
        for path in sorted(paths)
        if not (path.startswith(others) or is_library_file(path))
    }


def _digest_now(path: str) -> str | None:
    if not os.path.isfile(path):
        return None
    status = os.stat(path)
    is_large = status.st_size > 1 << 20  # and so not worth reading again for each chunk of games
    return _digest_at(path, status.st_ctime_ns, status.st_size) if is_large else digest_of_file(path)


@lru_cache(maxsize=256)
def _digest_at(path: str, *_: int) -> str | None:
    return digest_of_file(path)


@cache
def _listen() -> None:
    sys.addaudithook(_note_reading)


def _note_reading(event: str, details: tuple[Any, ...]) -> None:
    if _watches and event == "open" and not isinstance(details[0], int) and not details[2] & os.O_WRONLY:
        with contextlib.suppress(OSError):
            path = os.path.abspath(os.fsdecode(details[0]))
            for watch in _watches:
                watch.add(path)
