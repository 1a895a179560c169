"""Read text files as people save them, and write files whole or not at all."""

import codecs
import contextlib
import glob
import io
import json
import math
import os
import shutil
import tempfile
import time
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO

from ink_env.checks.messages import show
from ink_env.errors import InkError
from ink_env.limits import MAX_FILE_BYTES
from ink_env.storage import toml_text

AnyPath = str | os.PathLike[str]

_DRAFT_SUFFIX = ".tmp"
_ABANDONED_SECONDS = 60 * 60
# Neither JSON nor TOML may hold a NUL, so it can stand for undecodable bytes until their line is known.
UNREADABLE = "\0"
NOT_TEXT = "this is not UTF-8, UTF-16 or UTF-32 text; save the file as UTF-8"
codecs.register_error("ink_env.mark", lambda error: (UNREADABLE, error.end))


@contextlib.contextmanager
def open_text(path: AnyPath) -> Iterator[io.TextIOWrapper]:
    """Open a file in whichever Unicode encoding it has. Bad bytes read as `UNREADABLE`."""
    check_path(path)
    try:
        with open(path, "rb") as raw:
            yield io.TextIOWrapper(raw, json.detect_encoding(raw.peek(4)[:4]), errors="ink_env.mark")
    except OSError as error:
        raise InkError(f"{path}: cannot read it: {cause_of(error)}") from None


def read_text(path: AnyPath, limit: int = MAX_FILE_BYTES) -> str:
    """The text of a file of at most `limit` characters, with no BOM and with `\\n` line ends."""
    with open_text(path) as stream:
        text = stream.read(limit + 1)
    if UNREADABLE in text:
        line = text.count("\n", 0, text.index(UNREADABLE)) + 1
        raise InkError(f"{path}, line {line}: {NOT_TEXT}")
    if len(text) > limit:
        raise InkError(f"{path}: the file is too large; the limit is {limit:,} characters")
    return text


def parse_toml(text: str, source: str) -> dict[str, Any]:
    """The table in some TOML text. `source` names the text in errors."""
    toml_text.check_nesting(text, source)
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise InkError(f"{source}: {toml_text.explain(error, text)}") from None
    except ValueError:
        raise InkError(f"{source}: not valid TOML: a number has too many digits") from None


@contextlib.contextmanager
def atomic_writer(path: AnyPath) -> Iterator[BinaryIO]:
    """A binary stream that replaces `path` if the block ends well, and else leaves it as it was."""
    check_path(path)
    try:
        if os.path.exists(path) and not os.path.isfile(path):
            with open(path, "wb") as stream:  # a pipe or a device must not be replaced
                yield stream
        else:
            check_unprotected(path)
            with _replacement(Path(os.path.realpath(path))) as replacement:
                yield replacement
    except BrokenPipeError:
        raise  # the reader has gone, which a command treats as a quiet end
    except OSError as error:
        missing = isinstance(error, FileNotFoundError) and not Path(path).parent.is_dir()
        cause = "its folder does not exist" if missing else cause_of(error)
        raise InkError(f"{path}: cannot write it: {cause}") from None


def write_atomic(path: AnyPath, data: bytes | str) -> None:
    """Replace `path` with `data` in one step. Text is written as UTF-8."""
    with atomic_writer(path) as stream:
        stream.write(data.encode(errors="backslashreplace") if isinstance(data, str) else data)


@contextlib.contextmanager
def replacing(target: AnyPath, draft: BinaryIO) -> Iterator[BinaryIO]:
    """Close the open file `draft` after the block and, if that ended well, put it in `target`'s place."""
    with draft:
        yield draft
        draft.flush()
        os.fsync(draft.fileno())
    with contextlib.suppress(OSError):
        shutil.copymode(target, draft.name)
    os.replace(draft.name, target)


def check_unprotected(path: AnyPath) -> None:
    """Replacing a file asks only its folder for leave, so the file's own protection is checked here."""
    with contextlib.suppress(OSError):
        if not (os.stat(path).st_mode & 0o222 and os.access(path, os.W_OK)):
            raise InkError(f"{path}: cannot write it: it is write-protected")


def remove_drafts(target: Path, idle_seconds: float = -math.inf) -> None:
    """Remove what killed processes left of writing `target`. By default no other may be writing it."""
    for folder in target.parent.glob(f"{glob.escape(_draft_prefix(target))}{'?' * 8}{_DRAFT_SUFFIX}"):
        with contextlib.suppress(OSError):
            if time.time() - max(map(os.path.getmtime, [folder, *folder.iterdir()])) > idle_seconds:
                shutil.rmtree(folder)


@contextlib.contextmanager
def _replacement(target: Path) -> Iterator[BinaryIO]:
    """A temporary file is its owner's alone. One that we open in a temporary folder follows the umask."""
    remove_drafts(target, _ABANDONED_SECONDS)
    with (
        tempfile.TemporaryDirectory(
            _DRAFT_SUFFIX, _draft_prefix(target), target.parent, ignore_cleanup_errors=True
        ) as folder,
        replacing(target, open(Path(folder, "draft"), "xb")) as stream,
    ):
        yield stream


def _draft_prefix(target: Path) -> str:
    return f".{target.name[:40]}."


def check_path(path: object) -> None:
    try:
        name = os.fsencode(path)  # type: ignore[arg-type]
    except (TypeError, ValueError):
        name = b""
    if not name or b"\0" in name:
        raise InkError(f"{show(path)} is not a file name")


def cause_of(error: Exception) -> str:
    """The system's words for a failure, without the path."""
    return (getattr(error, "strerror", None) or str(error)).lower()
