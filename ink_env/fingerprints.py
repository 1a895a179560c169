"""Short digests of plain data and of files. Stores and studies use them to tell what has been done before."""

import hashlib
import os
from collections.abc import Iterator

import numpy as np

_LENGTH = 16  # hexadecimal digits


def digest_of(value: object) -> str:
    """The digest of numbers, texts, bytes, None and NumPy arrays, in any nesting of tuples and lists.

    Stored files hold these digests, so a given value must keep its digest in every release.
    """
    digest = hashlib.sha256()
    for word in _words(value):
        digest.update(word.encode(errors="backslashreplace") + b"\0")
    return digest.hexdigest()[:_LENGTH]


def digest_of_file(path: str | os.PathLike[str]) -> str | None:
    """The digest of a file's bytes, or None if it cannot be read."""
    try:
        with open(path, "rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()[:_LENGTH]
    except OSError:
        return None


def _words(value: object) -> Iterator[str]:
    if isinstance(value, np.ndarray):
        yield from _words((str(value.dtype), value.shape, hashlib.sha256(value.tobytes()).digest()))
    elif isinstance(value, list):
        yield from _words(("list", *value))
    elif isinstance(value, tuple):
        yield f"({len(value)}"
        for item in value:
            yield from _words(item)
    elif isinstance(value, bool | float | str | bytes | None):
        yield repr(value)
    elif isinstance(value, int):
        yield hex(value)
    else:
        raise TypeError(f"only plain data has a digest, and this is a {type(value).__name__}")
