"""The pieces of a position as text. A tile also shows what lies on it: `P4* Bo* Rx Gx`."""

import re
from collections.abc import Iterable
from functools import lru_cache

from ink_env.checks.messages import show
from ink_env.errors import InkError
from ink_env.limits import MAX_TEXT
from ink_env.notation.tiles import format_tile, parse_tile
from ink_env.pieces import COLOURS, COVERED, MARK_BITS, MARK_SHIFT, PLAIN, TOKEN

Square = tuple[int, int]  # a row and a column

_SQUARE = re.compile(r"\s*([+-]?[0-9]{1,4})\s*,\s*([+-]?[0-9]{1,4})\s*")


def mark_of(code: int) -> int:
    return (code & MARK_BITS) >> MARK_SHIFT


def face_of(codes: bytes) -> int:
    return int.from_bytes(codes, "little")


@lru_cache(maxsize=4096)
def write_tile(face: int) -> str:
    codes = face.to_bytes(4, "little")
    words = format_tile(codes).split()
    for corner, code in enumerate(codes):
        if code & COVERED:
            words[corner] = f"{words[corner][0]}x" if mark_of(code) == TOKEN else f"{words[corner]}*"
    return " ".join(words)


def read_tile(text: object) -> bytes:
    """The four cell codes."""
    if not isinstance(text, str) or len(text) > MAX_TEXT:
        raise InkError(f"a tile is a short text such as 'P4* Bo* Ro P.', not {show(text)}")
    return _read_tile(text)


@lru_cache(maxsize=4096)
def _read_tile(text: str) -> bytes:
    words, covers = text.split(), [0] * 4
    for corner, word in enumerate(words[:4]):
        if word[1:].lower() == "x":
            words[corner], covers[corner] = f"{word[0]}.", TOKEN << MARK_SHIFT | COVERED
        elif len(word) > 1 and word.endswith("*"):
            words[corner], covers[corner] = word[:-1], COVERED
    codes = bytes(code | cover for code, cover in zip(parse_tile(" ".join(words)), covers, strict=True))
    if any(code & COVERED and mark_of(code) == PLAIN for code in codes):
        raise InkError(f"tile {show(text)}: a bottle stands on a spot or an objective, not on a plain cell")
    return codes


def write_square(square: Square) -> str:
    return f"{square[0]},{square[1]}"


def read_square(text: object) -> Square:
    if not isinstance(text, str) or not (match := _SQUARE.fullmatch(text[: MAX_TEXT + 1])):
        raise InkError(f"a place is written as the text 'row,column', not {show(text)}")
    return int(match[1]), int(match[2])


def squares_of(corner: Square) -> list[Square]:
    """Those of the tile with this top-left cell, in reading order."""
    return [(corner[0] + down, corner[1] + right) for down in (0, 1) for right in (0, 1)]


def letters_of(counts: Iterable[int]) -> str:
    return "".join(colour * count for colour, count in zip(COLOURS, counts, strict=True))
