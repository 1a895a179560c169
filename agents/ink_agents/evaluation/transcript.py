"""Noting the moves of a batch as it is played, without a `Game` for each row."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from ink_agents.evaluation.exploration import Exploration
from ink_agents.evaluation.play import Numbers
from ink_agents.players.base import Agent
from ink_env import Batch
from ink_env.core.actions import ACTION_COUNT, OPERAND_SIZES, VERBS
from ink_env.notation import Notation
from ink_env.pieces import MAX_TILES

_ON_A_TILE = ("cell", "pair", "site", "tile")
_MOST_TEXTS = 1 << 17


def _anchors() -> tuple[Numbers, Numbers]:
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


def move_texts(batch: Batch, actions: Numbers) -> list[str]:
    """The text of a legal action in each game."""
    rows, players, tiles = np.arange(len(batch)), batch.player, _TILE_OF[actions]
    seats = batch.seats
    top = seats["rows"][rows, players, tiles].astype(np.int64) + seats["row_shift"][rows, players]
    left = seats["columns"][rows, players, tiles].astype(np.int64) + seats["column_shift"][rows, players]
    codes = (_FORM_OF[actions] + np.where(tiles < 0, 0, (top << 40) + (left << 20))).tolist()
    if len(_TEXTS) > _MOST_TEXTS:
        _TEXTS.clear()
    for row, code in enumerate(codes):
        if code not in _TEXTS:
            _TEXTS[code] = Notation(seats[row, players[row]]).write(int(actions[row]))
    return [_TEXTS[code] for code in codes]


class Transcript:
    """A watcher for `play_games` that explores, and keeps each game's moves by its seed."""

    def __init__(self, seating: Sequence[Agent], exploration: Exploration | None) -> None:
        self._seating, self._exploration = seating, exploration
        self.moves: dict[int, list[str]] = defaultdict(list)
        self.probabilities: dict[int, list[float]] = defaultdict(list)

    def __call__(self, batch: Batch, seeds: Numbers, keys: Numbers, actions: Numbers) -> None:
        games = seeds.tolist()
        if self._exploration:
            probabilities = self._exploration.apply(self._seating, batch, keys, actions)
            for seed, probability in zip(games, probabilities.tolist(), strict=True):
                self.probabilities[seed].append(probability)
        for seed, move in zip(games, move_texts(batch, actions), strict=True):
            self.moves[seed].append(move)
