"""The texts of many moves at once.

A move's text depends only on its form, which is the same action on tile 0, and on where its tile lies.
Kernels pack those into a code, and `Notation` is asked once for each code.
"""

import numpy as np

from ink_env._compile.intrinsics import local_array
from ink_env._compile.jit import kernel
from ink_env._compile.structs import Array
from ink_env.core.actions import ACTION_COUNT, MAX_LEGAL, OPERAND_SIZES, VERBS
from ink_env.core.state import Seat
from ink_env.core.turn import list_legal
from ink_env.notation.moves import Notation
from ink_env.pieces import MAX_TILES

_ON_A_TILE = ("cell", "pair", "site", "tile")
_MOST_TEXTS = 1 << 17
_SPAN = 1 << 20  # more than the rows or the columns that a seat can name


def _anchors() -> tuple[Array, Array]:
    """For each action, the tile that it names (-1 for none), and the same action on tile 0."""
    tiles, forms = np.full(ACTION_COUNT, -1, np.int8), np.arange(ACTION_COUNT, dtype=np.int16)
    for verb in VERBS:
        places = [index for index, operand in enumerate(verb.operands) if operand in _ON_A_TILE]
        assert places in ([], [0]), "a move's text is cached by the place of one tile"
        if places:
            assert OPERAND_SIZES[verb.operands[0]] % MAX_TILES == 0
            block = slice(verb.first, verb.first + verb.size)
            tiles[block], forms[block] = np.divmod(np.arange(verb.size), verb.size // MAX_TILES)
            forms[block] += verb.first
    return tiles, forms


_TILE_OF, _FORM_OF = _anchors()


class _Texts(dict[int, str]):
    def __missing__(self, code: int) -> str:
        if len(self) > _MOST_TEXTS:
            self.clear()
        place, form = divmod(code, ACTION_COUNT)
        top, left = divmod(place + _SPAN // 2, _SPAN)
        self[code] = text = Notation.of_one_tile(top, left - _SPAN // 2).write(form)
        return text


_text_of = _Texts().__getitem__


@kernel
def _code_of(seat: Seat, action: int) -> int:
    tile = _TILE_OF[action]
    top, left = seat.rows[tile] + seat.row_shift, seat.columns[tile] + seat.column_shift
    return _FORM_OF[action] + (tile >= 0) * (top * _SPAN + left) * ACTION_COUNT


@kernel
def _code_legal(tables: Array, seats: Array, codes: Array) -> int:
    legal = local_array(MAX_LEGAL, np.int16)
    count = list_legal(tables[0], seats[0], legal)
    for index in range(count):
        codes[index] = _code_of(seats[0, tables[0].player], legal[index])
    return count


@kernel
def _code_rows(tables: Array, seats: Array, rows: Array, actions: Array, codes: Array) -> None:
    for index, row in enumerate(rows):
        codes[index] = _code_of(seats[row, tables[row].player], actions[index])


def legal_texts(tables: Array, seats: Array) -> list[str]:
    """The text of each legal move in the first game."""
    codes = np.empty(MAX_LEGAL, np.int64)
    return list(map(_text_of, codes[: _code_legal(tables, seats, codes)].tolist()))


def move_texts(tables: Array, seats: Array, rows: Array, actions: Array) -> list[str]:
    """The text of a legal action in each of `rows`. Nothing checks the rows or the actions."""
    codes = np.empty(len(rows), np.int64)
    _code_rows(tables, seats, rows, actions, codes)
    return list(map(_text_of, codes.tolist()))
