"""Adding lines to a file so that a full disk leaves no half line behind."""

import contextlib
import os
from typing import BinaryIO

from ink_env import InkError


def append_lines(stream: BinaryIO, lines: bytes, name: str) -> None:
    """Write `lines` to an unbuffered stream. If that fails, the lines that fitted whole stay."""
    written = 0
    try:
        while written < len(lines):
            written += stream.write(memoryview(lines)[written:]) or 0
    except BaseException as error:
        if torn := written - (lines.rfind(b"\n", 0, written) + 1):
            with contextlib.suppress(OSError):  # a pipe cannot be cut
                stream.truncate(stream.seek(-torn, os.SEEK_CUR))
        if isinstance(error, OSError) and not isinstance(error, BrokenPipeError):
            raise InkError(f"{name}: cannot write it: {(error.strerror or str(error)).lower()}") from None
        raise
