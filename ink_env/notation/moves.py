"""Moves as text. An action names cells by tile, so its text depends on the painting."""

import re
from collections.abc import Iterator, Sequence
from itertools import product

from ink_env.checks.messages import show, suggest
from ink_env.core.actions import ACTION_COUNT, OPERAND_SIZES, SITES_PER_TILE, VERB_OF, VERBS, Verb
from ink_env.core.painting import SITE_OFFSETS
from ink_env.core.state import Seat
from ink_env.errors import IllegalMove
from ink_env.limits import MAX_TEXT
from ink_env.pieces import COLOURS, MIN_NUMBER

Position = tuple[int, int]

_BY_NAME = {verb.name: verb for verb in VERBS}
_BY_FIRST = {verb.first: verb for verb in VERBS}
_VERB_OF = [_BY_FIRST[first] for first in VERB_OF.tolist()]
_SITE_OFFSETS: list[Position] = [(row, column) for row, column in SITE_OFFSETS.tolist()]
_POSITION = re.compile(r"([+-]?[0-9]+),([+-]?[0-9]+)")


def _counted_from(first: int, operand: str) -> tuple[str, ...]:
    return tuple(str(first + index) for index in range(OPERAND_SIZES[operand]))


# The operands that are one of a few words. The others are positions.
_WORDS = {
    "orientation": _counted_from(0, "orientation"),
    "quill": _counted_from(1, "quill"),
    "corner": _counted_from(0, "corner"),
    "reserved": _counted_from(1, "reserved"),
    "number": _counted_from(MIN_NUMBER, "number"),
    "reserve": ("palette", "wild"),
    "source": ("palette", "wild", "black"),
    "colour": tuple(COLOURS),
}


def verb_of(action: int) -> Verb:
    return _VERB_OF[action]


def operand_words(operands: Sequence[str]) -> Iterator[tuple[str, ...]]:
    """Every way to write these operands, none of which is a position, in the order of their actions."""
    return product(*(_WORDS[operand] for operand in operands))


def usage(verb: Verb) -> str:
    """How a move with this verb is written."""
    forms = (
        "r,c r,c" if name == "pair" else name.upper() if name in _WORDS else "r,c" for name in verb.operands
    )
    return " ".join((verb.name, *forms))


class Notation:
    """Reads and writes moves for one painting as it is now. It knows geometry, not legality."""

    def __init__(self, seat: Seat) -> None:
        count, down, right = int(seat["tile_count"]), int(seat["row_shift"]), int(seat["column_shift"])
        corners = zip(seat["rows"][:count].tolist(), seat["columns"][:count].tolist(), strict=True)
        self._tiles = [(row + down, column + right) for row, column in corners]

    @classmethod
    def of_one_tile(cls, top: int, left: int) -> "Notation":
        notation = cls.__new__(cls)
        notation._tiles = [(top, left)]
        return notation

    def write(self, action: int) -> str:
        if not 0 <= action < ACTION_COUNT:
            raise IllegalMove(f"there is no action {action}; actions run from 0 to {ACTION_COUNT - 1}")
        verb = _VERB_OF[action]
        rest = action - verb.first
        words = []
        for operand in reversed(verb.operands):
            rest, index = divmod(rest, OPERAND_SIZES[operand])
            try:
                words.append(self._write_operand(operand, index))
            except IndexError:
                raise IllegalMove(
                    f"action {action} ({verb.name}) names a tile that is not in the painting"
                ) from None
        return " ".join((verb.name, *reversed(words)))

    def read(self, move: object) -> int:
        """The action for `move`, in any letter case and spacing."""
        if not isinstance(move, str) or len(move) > MAX_TEXT:
            raise IllegalMove(f"a move is a short text such as 'take 1', not {show(move)}")
        name, *words = re.sub(r"\s*,\s*", ",", move).lower().split() or [""]
        if name not in _BY_NAME:
            raise IllegalMove(
                f"{show(move)} is not a move: unknown verb {show(name)}{suggest(name, list(_BY_NAME))}"
            )
        verb = _BY_NAME[name]
        if len(words) != len(verb.operands) + verb.operands.count("pair"):
            raise IllegalMove(f"{show(move)} is not a move: write it as '{usage(verb)}'")
        index = 0
        try:
            for operand in verb.operands:
                index = index * OPERAND_SIZES[operand] + self._read_operand(operand, words)
        except IllegalMove as cause:
            raise IllegalMove(f"{show(move)} is illegal: {cause}") from None
        return verb.first + index

    def cell_position(self, cell: int) -> Position:
        row, column = self._tiles[cell >> 2]
        return row + (cell >> 1 & 1), column + (cell & 1)

    def _write_operand(self, operand: str, index: int) -> str:
        if operand in _WORDS:
            return _WORDS[operand][index]
        if operand == "pair":
            row, column = self.cell_position(index >> 1)
            return f"{row},{column} {row + (index & 1)},{column + 1 - (index & 1)}"
        if operand == "site":
            tile, offset = divmod(index, SITES_PER_TILE)
            (row, column), (down, right) = self._tiles[tile], _SITE_OFFSETS[offset]
            return f"{row + down},{column + right}"
        row, column = self._tiles[index] if operand == "tile" else self.cell_position(index)
        return f"{row},{column}"

    def _read_operand(self, operand: str, words: list[str]) -> int:
        """Read one operand, taking its words off the front of `words`."""
        if operand in _WORDS:
            return _choice(operand, words.pop(0), _WORDS[operand])
        row, column = _position(words.pop(0))
        if operand == "site":
            return self._site_at(row, column)
        cell = self._cell_at(row, column)
        if operand == "tile":
            if cell & 3:
                raise IllegalMove(f"{row},{column} is not the top-left cell of a tile")
            return cell >> 2
        if operand == "pair":
            second = _position(words.pop(0))
            if second not in ((row, column + 1), (row + 1, column)):
                raise IllegalMove("the two cells must share a side, and be named in reading order")
            self._cell_at(*second)
            return 2 * cell + second[0] - row
        return cell

    def _cell_at(self, row: int, column: int) -> int:
        for tile, (top, left) in enumerate(self._tiles):
            if 0 <= row - top < 2 and 0 <= column - left < 2:
                return 4 * tile + 2 * (row - top) + column - left
        raise IllegalMove(f"the painting has no cell at {row},{column}")

    def _site_at(self, row: int, column: int) -> int:
        offsets = [(row - top, column - left) for top, left in self._tiles]
        if any(abs(down) < 2 and abs(right) < 2 for down, right in offsets):
            raise IllegalMove(f"a tile at {row},{column} would overlap the painting")
        for tile, offset in enumerate(offsets):
            if offset in _SITE_OFFSETS:
                return SITES_PER_TILE * tile + _SITE_OFFSETS.index(offset)
        raise IllegalMove(f"a tile at {row},{column} would not share a side with the painting")


def _choice(operand: str, word: str, choices: Sequence[str]) -> int:
    for index, choice in enumerate(choices):
        if word == choice.lower():
            return index
    allowed = (
        f"from {choices[0]} to {choices[-1]}" if choices[0].isdigit() else f"one of {', '.join(choices)}"
    )
    raise IllegalMove(f"{operand.upper()} is {allowed}, not {show(word)}")


def _position(word: str) -> Position:
    match = _POSITION.fullmatch(word)
    if not match:
        raise IllegalMove(f"a position is written row,column, not {show(word)}")
    return int(match[1]), int(match[2])
