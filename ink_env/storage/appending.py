"""Adding lines to a file so that a full disk leaves no half line behind."""

import contextlib
import json
import os
from typing import BinaryIO

from ink_env.errors import InkError
from ink_env.limits import MAX_RECORD_CHARACTERS
from ink_env.storage.files import AnyPath, CannotWrite, cause_of, is_closed_pipe


def append_lines(stream: BinaryIO, lines: bytes, name: str) -> None:
    """Write `lines` to the unbuffered `stream`.

    If that fails, the lines that fitted whole stay, and a `CannotWrite` calls the file `name`.
    """
    written = 0
    try:
        while written < len(lines):
            written += stream.write(memoryview(lines)[written:]) or 0
    except BaseException as error:
        if torn := written - (lines.rfind(b"\n", 0, written) + 1):
            with contextlib.suppress(OSError):  # a pipe cannot be cut
                stream.truncate(stream.seek(-torn, os.SEEK_CUR))
        if isinstance(error, OSError) and not is_closed_pipe(error, stream):
            raise CannotWrite(f"{name}: cannot write it: {cause_of(error)}") from None
        raise


def mend_last_line(path: AnyPath) -> None:
    """Cut off the half line that a killed process left in `path`, or end a whole one that an editor did not.

    Raises `InkError` if the file is UTF-16 or UTF-32, to which lines of UTF-8 cannot be added.
    """
    with open(path, "rb+") as stream:
        if b"\0" in stream.read(4):
            raise InkError(f"{path}: lines are added to it in UTF-8; save the file as UTF-8")
        size = stream.seek(0, os.SEEK_END)
        stream.seek(max(0, size - MAX_RECORD_CHARACTERS))
        tail = stream.read().rpartition(b"\n")[2]
        try:
            json.loads(tail)
        except (ValueError, RecursionError):
            if tail:
                stream.truncate(size - len(tail))
        else:
            stream.write(b"\n")
