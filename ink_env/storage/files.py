"""Read text files as people save them, and write files whole or not at all."""

import codecs
import contextlib
import errno
import glob
import io
import json
import math
import os
import secrets
import shutil
import stat
import sys
import time
import tomllib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO, Any, BinaryIO, TypeVar

from ink_env.checks.messages import show
from ink_env.errors import InkError
from ink_env.limits import MAX_FILE_BYTES
from ink_env.storage import toml_text

AnyPath = str | os.PathLike[str]
_Result = TypeVar("_Result")

SECONDS_FOR_A_READER = 30.0  # to close a file that is to be replaced
_SECONDS_UNANNOUNCED = 2.0
_SECONDS_FOR_A_WRITER = 0.5  # Windows refuses to open a file in the instant when it is replaced
_DRAFT_SUFFIX = ".tmp"
_ABANDONED_SECONDS = 60 * 60
# Neither JSON nor TOML may hold a NUL, so it can stand for undecodable bytes until their line is known.
UNREADABLE = "\0"
NOT_TEXT = "this is not UTF-8, UTF-16 or UTF-32 text; save the file as UTF-8"
codecs.register_error("ink_env.mark", lambda error: (UNREADABLE, error.end))


class CannotWrite(InkError):
    """The system refused to write a file, as it does when the disk is full or the file is in use."""


@contextlib.contextmanager
def open_text(path: AnyPath) -> Iterator[io.TextIOWrapper]:
    """Open the file `path` in whichever Unicode encoding it has. Bad bytes read as `UNREADABLE`.

    Raises `InkError` if the file cannot be read.
    """
    check_path(path)
    if os.path.isdir(path):  # for which Windows would say that permission is denied
        raise InkError(f"{path}: cannot read it: is a directory")
    try:
        with _retried(lambda: open(path, "rb"), _SECONDS_FOR_A_WRITER) as raw:
            yield io.TextIOWrapper(raw, json.detect_encoding(raw.peek(4)[:4]), errors="ink_env.mark")
    except OSError as error:
        raise InkError(f"{path}: cannot read it: {cause_of(error)}") from None


def read_text(path: AnyPath, limit: int = MAX_FILE_BYTES) -> str:
    """Return the text of the file `path`, with no BOM and with `\\n` line ends.

    Raises `InkError` if it cannot be read, is not Unicode text, or has more than `limit` characters,
    which is `MAX_FILE_BYTES` by default.
    """
    with open_text(path) as stream:
        text = stream.read(limit + 1)
    if UNREADABLE in text:
        line = text.count("\n", 0, text.index(UNREADABLE)) + 1
        raise InkError(f"{path}, line {line}: {NOT_TEXT}")
    if len(text) > limit:
        raise InkError(f"{path}: the file is too large; the limit is {limit:,} characters")
    return text


def parse_toml(text: str, source: str) -> dict[str, Any]:
    """Return the table in the TOML `text`, or raise an `InkError` that begins with the name `source`."""
    toml_text.check_nesting(text, source)
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise InkError(f"{source}: {toml_text.explain(error, text)}") from None
    except ValueError:
        raise InkError(f"{source}: not valid TOML: a number has too many digits") from None


@contextlib.contextmanager
def atomic_writer(path: AnyPath) -> Iterator[BinaryIO]:
    """Yield a binary stream that replaces `path` if the block ends well, and else leaves it as it was.

    Raises `CannotWrite` if it cannot be written. Like `move`, it waits for a program that has it open.
    """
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
        raise CannotWrite(f"{path}: cannot write it: {cause}") from None


def write_atomic(path: AnyPath, data: bytes | str) -> None:
    """Replace `path` with `data` in one step, or raise `CannotWrite`. Text is written as UTF-8."""
    with atomic_writer(path) as stream:
        stream.write(data.encode(errors="backslashreplace") if isinstance(data, str) else data)


@contextlib.contextmanager
def replacing(target: AnyPath, draft: BinaryIO) -> Iterator[BinaryIO]:
    """Yield the open file `draft`, close it and, if the block ended well, put it in `target`'s place.

    The draft takes the target's mode. Raises `OSError` if it cannot be written or moved.
    """
    with draft:
        with contextlib.suppress(OSError):
            shutil.copymode(target, draft.name)  # first, so that a private file's draft is private too
        yield draft
        draft.flush()
        os.fsync(draft.fileno())
    move(draft.name, target)


def move(source: AnyPath, target: AnyPath) -> None:
    """Rename the file or folder `source` to `target`, in place of any file of that name.

    Windows and its network shares refuse that while any program, such as a virus scanner, has either one
    open. So this tries for 30 seconds before it raises `PermissionError`.
    """
    try:
        _retried(lambda: os.replace(source, target), _SECONDS_UNANNOUNCED)
    except PermissionError:
        print(f"note: waiting for another program to close {target}", file=sys.stderr)
        try:
            _retried(lambda: os.replace(source, target), SECONDS_FOR_A_READER - _SECONDS_UNANNOUNCED)
        except PermissionError as error:
            cause = "another program has it open, or you are not allowed to replace it"
            raise PermissionError(error.errno, cause, os.fspath(target)) from None


def _retried(action: Callable[[], _Result], seconds: float) -> _Result:
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with contextlib.suppress(PermissionError):
            return action()
        time.sleep(0.01)
    return action()


def check_unprotected(path: AnyPath) -> None:
    """Raise `CannotWrite` if the file `path` is write-protected, which would not stop its replacement."""
    with contextlib.suppress(OSError):
        if not (os.stat(path).st_mode & 0o222 and os.access(path, os.W_OK)):
            raise CannotWrite(f"{path}: cannot write it: it is write-protected")


def remove_drafts(target: Path, idle_seconds: float = -math.inf) -> None:
    """Remove the drafts of `target` that killed processes left, if they have been idle for `idle_seconds`.

    By default all are removed, so the caller must know that no other process is writing `target`.
    """
    for draft in target.parent.glob(f"{glob.escape(_draft_prefix(target))}{'?' * 8}{_DRAFT_SUFFIX}"):
        with contextlib.suppress(OSError):
            if time.time() - draft.stat().st_mtime > idle_seconds:
                (shutil.rmtree if draft.is_dir() else os.unlink)(draft)  # earlier releases left folders


@contextlib.contextmanager
def _replacement(target: Path) -> Iterator[BinaryIO]:
    """The draft is an ordinary file in the target's folder, so it gets the access of any new file there.

    What `tempfile` makes is its owner's alone, and on Windows a file keeps that access list when it moves.
    """
    remove_drafts(target, _ABANDONED_SECONDS)
    draft = target.with_name(f"{_draft_prefix(target)}{secrets.token_hex(4)}{_DRAFT_SUFFIX}")
    try:
        with replacing(target, open(draft, "xb")) as stream:
            yield stream
    finally:
        with contextlib.suppress(OSError):
            draft.unlink()


def _draft_prefix(target: Path) -> str:
    return f".{target.name[:40]}."


def check_path(path: object) -> None:
    """Raise `InkError` unless `path` could be the name of a file."""
    try:
        name = os.fsencode(path)  # type: ignore[arg-type]
    except (TypeError, ValueError):
        name = b""
    if not name or b"\0" in name:
        raise InkError(f"{show(path)} is not a file name")


def is_closed_pipe(error: OSError, stream: IO[Any]) -> bool:
    """Return whether the `error` of a write to `stream` means that the reader of a pipe has gone."""
    if sys.platform == "win32" and error.errno == errno.EINVAL and error.filename is None:
        with contextlib.suppress(OSError):  # Windows calls it an invalid argument, as it does other failures.
            return stat.S_ISFIFO(os.fstat(stream.fileno()).st_mode)
    return isinstance(error, BrokenPipeError)


def cause_of(error: Exception) -> str:
    """Return the system's words for the failure `error`, without the path."""
    return (getattr(error, "strerror", None) or str(error)).lower()
