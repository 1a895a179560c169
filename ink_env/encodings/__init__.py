"""What a learner sees of a game, and how it names its moves. Each encoding is written once, here."""

import inspect
from typing import Any

from ink_env.checks.messages import show, suggest
from ink_env.encodings.base import Encoding, Legal
from ink_env.encodings.flat import FlatEncoding
from ink_env.encodings.grid.encoding import GridEncoding
from ink_env.encodings.text import TextEncoding
from ink_env.errors import InkError
from ink_env.extensions import extension

__all__ = ["Encoding", "GridEncoding", "Legal", "make_encoding"]

_ENCODINGS = ("flat", "grid", "draft", "text")


def make_encoding(encoding: str | Encoding, **options: Any) -> Encoding:
    """Return an encoding, for use on any `Batch`.

    - `encoding` is "flat", "grid", "draft" or "text". An `Encoding` is returned as it is, or made again if
      there are options.
    - `options` are the encoding's own: `window` for the grid, and `partner` for the draft.

    Raises `InkError` for an unknown encoding or option.
    """
    if isinstance(encoding, Encoding):
        if not options:
            return encoding
        encoding = encoding.name
    if not isinstance(encoding, str) or encoding not in _ENCODINGS:
        raise InkError(f"unknown encoding {show(encoding)}; the encodings are {', '.join(_ENCODINGS)}")
    kind = {"flat": FlatEncoding, "grid": GridEncoding, "text": TextEncoding}.get(encoding) or extension(
        "draft encoding"
    )
    known = inspect.signature(kind).parameters
    for name in options.keys() - known:
        raise InkError(f"unknown option {show(name)} for the {encoding} encoding{suggest(name, known)}")
    return kind(**options)
