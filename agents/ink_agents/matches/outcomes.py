"""How games ended, with their moves."""

import dataclasses
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ink_env import Batch, Episodes, Task
from ink_env.movers import Numbers

Lists = NDArray[np.object_]  # an array of its own length for each game, or None where it is not known


@dataclasses.dataclass(frozen=True)
class Outcomes:
    """A row for each game, in the order of their seeds."""

    seeds: Numbers
    winners: NDArray[np.bool_]  # (games, players)
    bottles: Numbers  # left at the end, (games, players)
    turns: Numbers
    steps: Numbers  # the moves of every player, the partner's included
    checksums: Numbers  # of the moves
    seconds: NDArray[np.float64]  # each game's share of its batch's time
    moves: Lists
    actions: Lists  # the learner's, in the draft, where they are not the moves
    probabilities: Lists  # of the learner's actions, when exploring

    @property
    def won(self) -> NDArray[np.bool_]:
        """Of player 0."""
        return self.winners[:, 0]

    @property
    def bottles_left(self) -> Numbers:
        """Of player 0."""
        return self.bottles[:, 0]

    def __len__(self) -> int:
        return len(self.seeds)

    def __getitem__(self, rows: Any) -> "Outcomes":
        return Outcomes(**{name: column[rows] for name, column in vars(self).items()})

    @classmethod
    def blank(cls, seeds: Numbers, players: int = 1) -> "Outcomes":
        seats = (len(seeds), players)
        turns, steps, checksums = np.zeros((3, len(seeds)), np.int64)
        winners, bottles = np.zeros(seats, np.bool_), np.zeros(seats, np.int64)
        lists = np.full((3, len(seeds)), None, object)
        return cls(seeds, winners, bottles, turns, steps, checksums, np.zeros(len(seeds)), *lists)

    @classmethod
    def of(cls, episodes: Episodes) -> "Outcomes":
        """Of episodes that keep their games, as they stand."""
        batch = episodes.batch
        outcomes = cls.blank(episodes.state["deal"].copy(), batch.players)
        winners = episodes.state["winners"] | batch.tables["winners"]
        outcomes.winners[:] = winners[:, None] >> np.arange(batch.players) & 1
        # A game that has not ended was given up by the player who was to decide, so the others win.
        resigned = np.flatnonzero(~(batch.over | episodes.state["ended"] | episodes.state["truncated"]))
        outcomes.winners[resigned] = np.arange(batch.players) != batch.player[resigned, None]
        outcomes.bottles[:], outcomes.turns[:] = batch.bottles_left, batch.turn
        for row in range(len(batch)):
            moves, checksum = episodes.game(row).history, 0
            for move in moves:
                checksum = (checksum * 8191 + move) % 2_147_483_647
            outcomes.moves[row] = np.array(moves, np.int16)
            outcomes.steps[row], outcomes.checksums[row] = len(moves), checksum
        return outcomes

    @classmethod
    def join(cls, parts: Sequence["Outcomes"]) -> "Outcomes":
        return cls(**{name: np.concatenate([vars(part)[name] for part in parts]) for name in vars(parts[0])})

    def starts(self, task: Task) -> Batch:
        return deals_of(task, self.seeds)

    def replay(self, batch: Batch) -> Iterator[tuple[Numbers, Numbers]]:
        """Step the `starts` through the moves. Before each step, it yields the rows that move, and how."""
        padded = np.zeros((len(self), self.steps.max(initial=0)), np.int64)
        padded[np.arange(padded.shape[1]) < self.steps[:, None]] = np.concatenate([*self.moves, []])
        for number, moves in enumerate(padded.T):
            rows = np.flatnonzero(number < self.steps)
            yield rows, moves[rows]
            batch.step(moves, skip=number >= self.steps)


class Noted:
    """A number for each step of each game, kept as the games are played."""

    def __init__(self, games: int) -> None:
        self._lists: list[list[float]] = [[] for _ in range(games)]

    def add(self, rows: Numbers, values: NDArray[Any]) -> None:
        for row, value in zip(rows.tolist(), values.tolist(), strict=True):
            self._lists[row].append(value)

    def write_to(self, column: Lists) -> None:
        for row, values in enumerate(self._lists):
            column[row] = np.array(values)


def deals_of(task: Task, seeds: Numbers) -> Batch:
    """The games that these seeds begin."""
    episodes = Episodes(task.replace(encoding="flat"), len(seeds))
    episodes.reset(seeds)
    return episodes.batch
