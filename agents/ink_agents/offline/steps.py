"""A game as arrays with a row for each step."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ink_env import Components, Task


@dataclass(frozen=True, eq=False)
class Episode:
    """One game of T steps, as arrays."""

    # Shape (T + 1, ...): what the deciding player saw before each step, and at the end. On the grid, it is a
    # dict of such arrays.
    observations: Any
    masks: NDArray[np.bool_]  # Shape (T + 1, actions): which actions were legal at those moments.
    actions: NDArray[np.int64]  # Shape (T,): the action that was played.
    rewards: NDArray[np.float32]  # Shape (T,): the reward of the player who acted.
    terminations: NDArray[np.bool_]  # Shape (T,): true for the last step of a finished game.
    truncations: NDArray[np.bool_]  # Shape (T,): true for the last step of a record that stops early.
    players: NDArray[np.int8]  # Shape (T,): the player who acted, counted from 0.
    # Shape (T,): the chance that the action had of being played, or NaN if the record does not say.
    probabilities: NDArray[np.float64]
    seed: int | None  # The seed that dealt the game, or None if the record has none.
    task: Task  # The task of these observations, actions and rewards, with this game's own level and set.
    source: Path | None = None  # The file that the game was read from.
    # Shape (legal actions,): a teacher's score for each action that the first T masks mark, in their order.
    teacher_values: NDArray[np.float32] | None = None

    @property
    def env(self) -> str:
        """The id of its environment."""
        return self.task.env

    @property
    def level(self) -> str | None:
        """The name of the level. It is None at a table, and with a number of turns that no level has."""
        return self.task.level[0] if self.task.level else None

    @property
    def turns(self) -> int | None:
        """The number of turns of a solo game that has no level, or else None."""
        return self.task.turns

    @property
    def reward(self) -> Any:
        """The name or the function that paid its `rewards`."""
        return self.task.reward

    @property
    def player_count(self) -> int:
        """The number of players, from 1 to 4."""
        return self.task.players

    @property
    def components(self) -> Components:
        """The set that it was dealt from."""
        return self.task.sets[0]
