"""The text of a move in each of many games."""

import numpy as np

from ink_env._compile.structs import Array
from ink_env.core.actions import ACTION_COUNT, OPERAND_SIZES, VERBS
from ink_env.notation.moves import Notation
from ink_env.pieces import MAX_TILES

_ON_A_TILE = ("cell", "pair", "site", "tile")
_MOST_TEXTS = 1 << 17


def _anchors() -> tuple[Array, Array]:
    """For each action, the tile that it names (-1 for none), and the same action on tile 0."""
    tiles, forms = np.full(ACTION_COUNT, -1), np.arange(ACTION_COUNT)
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
# A move's text depends only on its form and on where its tile lies, so `Notation` is seldom asked.
_TEXTS: dict[int, str] = {}


def move_texts(seats: Array, players: Array, actions: Array) -> list[str]:
    """The text of a legal action in each game, for the one of its `seats` that `players` names."""
    rows, tiles = np.arange(len(seats)), _TILE_OF[actions]
    top = seats["rows"][rows, players, tiles].astype(np.int64) + seats["row_shift"][rows, players]
    left = seats["columns"][rows, players, tiles].astype(np.int64) + seats["column_shift"][rows, players]
    codes = (_FORM_OF[actions] + np.where(tiles < 0, 0, (top << 40) + (left << 20))).tolist()
    if len(_TEXTS) > _MOST_TEXTS:
        _TEXTS.clear()
    for row, code in enumerate(codes):
        if code not in _TEXTS:
            _TEXTS[code] = Notation(seats[row, players[row]]).write(int(actions[row]))
    return [_TEXTS[code] for code in codes]
