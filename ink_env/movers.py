"""What an environment needs of the agents that make the moves which are not its learner's."""

from collections.abc import Callable, Sequence
from typing import Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray

from ink_env.batch import Batch
from ink_env.game import Game

Numbers = NDArray[np.int64]


class Mover(Protocol):
    """A partner or an opponent. Every `ink_agents.Agent` is one."""

    name: str

    @property
    def takes_games(self) -> bool:
        """Whether it wants `Game`s with their records, and not only a batch of positions."""

    @property
    def follows_a_game(self) -> bool:
        """Whether it remembers the game that `begin_game` announced, and so plays one at a time."""

    def begin_game(self, key: int) -> None: ...

    def moves_in(self, batch: Batch, keys: Numbers, games: Sequence[Game] | None = None) -> Numbers:
        """Shape (N,): a move for each row. `games` are the same positions, where their history is kept."""


Owner = TypeVar("Owner")


def ask_each(agents: Sequence[Owner], owners: Numbers, ask: Callable[[Owner, Numbers], Numbers]) -> Numbers:
    """An answer for each row `i`, from `agents[owners[i]]`. Each agent is asked once, about its rows."""
    answers = np.empty(len(owners), np.int64)
    for agent in {id(agent): agent for agent in agents}.values():
        rows = np.flatnonzero(np.array([other is agent for other in agents])[owners])
        if len(rows):
            answers[rows] = ask(agent, rows)
    return answers
