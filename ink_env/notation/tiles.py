"""A tile as text, such as `P4 Bo Ro Po nw-se`, and as four cell codes."""

import functools
from collections.abc import Iterable

from ink_env.checks.messages import show
from ink_env.errors import InkError
from ink_env.limits import MAX_TEXT
from ink_env.pieces import (
    BRIDGED,
    COLOUR_BITS,
    COLOURS,
    MARK_BITS,
    MARK_SHIFT,
    MAX_NUMBER,
    MIN_NUMBER,
    PLAIN,
    SPOT,
)

Face = tuple[int, int, int, int]

_MARKS = {".": PLAIN, "o": SPOT} | {str(n): n for n in range(MIN_NUMBER, MAX_NUMBER + 1)}
_SIGNS = {mark: sign for sign, mark in _MARKS.items()}
_BRIDGES = {"nw-se": (0, 3), "ne-sw": (1, 2), "se-nw": (0, 3), "sw-ne": (1, 2)}
_EXAMPLE = "P4 Bo Ro P."


def parse_tile(text: object) -> Face:
    """The cell codes of a tile, in reading order. Letter case and spacing do not matter."""
    if not isinstance(text, str) or len(text) > MAX_TEXT:
        raise InkError(f"a tile is a short text such as {_EXAMPLE!r}, not {show(text)}")
    return _parse(text)


def format_tile(face: Iterable[int]) -> str:
    """The text of four cell codes. What covers a cell is not part of it."""
    cells = [int(cell) for cell in face]
    words = [
        COLOURS[(cell & COLOUR_BITS) - 1] + _SIGNS.get((cell & MARK_BITS) >> MARK_SHIFT, ".")
        for cell in cells
    ]
    if cells[0] & BRIDGED:
        words.append("nw-se")
    elif cells[1] & BRIDGED:
        words.append("ne-sw")
    return " ".join(words)


def canonical_tile(text: object) -> str:
    """A tile's text as this package writes it."""
    return _format(parse_tile(text))


_format = functools.lru_cache(maxsize=4096)(format_tile)


@functools.lru_cache(maxsize=4096)  # a file of records repeats the same few tiles
def _parse(text: str) -> Face:
    words = text.split()
    bridge = words.pop() if len(words) == 5 or (words and words[-1].lower() in _BRIDGES) else None
    if len(words) != 4:
        raise InkError(f"tile {show(text)} needs 4 cells and at most one bridge, as in '{_EXAMPLE} nw-se'")
    faults = [fault for word in words for fault in _cell_faults(word)]
    if bridge is not None and bridge.lower() not in _BRIDGES:
        faults.append(f"{show(bridge)} follows the 4 cells, but a bridge is nw-se or ne-sw")
    if faults:
        raise InkError(f"tile {show(text)}: {'; '.join(faults)}")
    cells = [COLOURS.index(word[0].upper()) + 1 | _MARKS[word[1].lower()] << MARK_SHIFT for word in words]
    for end in _BRIDGES[bridge.lower()] if bridge else ():
        cells[end] |= BRIDGED
    return cells[0], cells[1], cells[2], cells[3]


def _cell_faults(word: str) -> list[str]:
    faults = []
    if word[0].upper() not in tuple(COLOURS):
        faults.append(f"the colour of {show(word)} must be one of {', '.join(COLOURS)}")
    if word[1:].lower() not in _MARKS:
        hint = " (a spot is the letter o, not a zero)" if word[1:] == "0" else ""
        faults.append(f"the mark of {show(word)} must be '.', 'o' or {MIN_NUMBER} to {MAX_NUMBER}{hint}")
    return faults
