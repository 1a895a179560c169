"""Noting the moves of a batch as it is played, without a `Game` for each row."""

from collections import defaultdict
from collections.abc import Sequence

from ink_agents.datasets.exploration import Exploration
from ink_agents.play.seats import Numbers
from ink_agents.players.base import Agent
from ink_env import Batch
from ink_env.notation.batched import move_texts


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
        for seed, move in zip(games, move_texts(batch.seats, batch.player, actions), strict=True):
            self.moves[seed].append(move)
