"""How anything that runs games meets an agent: it starts a player, and asks that player for actions."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray

from ink_env.batch import Batch
from ink_env.game import Game

Numbers = NDArray[np.int64]
RESIGN = -2  # the answer of a player that will not play on, such as one whose wrappers ended the episode


class Decisions(NamedTuple):
    """The N decisions that a player is asked for. Each array has the shape (N,)."""

    batch: Batch  # the positions
    slots: Numbers  # a number for each seat of each game, under which the player keeps what it remembers
    keys: Numbers  # random
    games: Sequence[Game] | None = None  # the same positions with their histories, where those are kept

    def among(self, rows: Numbers) -> "Decisions":
        """Those in `rows`, which are ascending."""
        if len(rows) == len(self.slots):
            return self
        games = self.games and [self.games[row] for row in rows.tolist()]
        return Decisions(self.batch.copy(rows), self.slots[rows], self.keys[rows], games)


class Player(Protocol):
    """An agent in the games of one batch. It holds all that the agent remembers of them."""

    refusals: dict[int, str]  # by slot, why an answer was no move at all

    def begin(self, slots: Numbers, keys: Numbers, seeds: Numbers) -> None:
        """New games begin in these slots. `keys` seed the agent, and `seeds` its wrappers."""

    def act(self, decisions: Decisions) -> Numbers:
        """Shape (N,): an answer for each decision. It may be illegal, so the caller checks it."""


class Mover(Protocol):
    """A partner or an opponent. Every `ink_agents.Agent` is one."""

    name: str

    @property
    def identity(self) -> str | None:
        """A digest of all that decides its moves, or None if that cannot be known."""

    @property
    def takes_games(self) -> bool:
        """Whether it wants `Game`s with their records, and not only a batch of positions."""

    @property
    def follows_a_game(self) -> bool:
        """Whether it keeps one game's state in the agent itself, and so plays one game at a time."""

    @property
    def remembers(self) -> bool:
        """Whether its players need to be told when a game begins."""

    def start(self, task: Any) -> Player:
        """A player for games of the `ink_env.Task`."""


Owner = TypeVar("Owner")


def ask_each(agents: Sequence[Owner], owners: Numbers, ask: Callable[[Owner, Numbers], Numbers]) -> Numbers:
    """An answer for each row `i`, from `agents[owners[i]]`. Each agent is asked once, about its rows."""
    answers = np.empty(len(owners), np.int64)
    for agent in {id(agent): agent for agent in agents}.values():
        rows = np.flatnonzero(np.array([other is agent for other in agents])[owners])
        if len(rows):
            answers[rows] = ask(agent, rows)
    return answers
