"""A game as arrays with a row for each step."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ink_env import Components, Task


@dataclass(frozen=True, eq=False)
class Episode:
    """A game of T steps. `observations` and `masks` have the shape (T + 1, ...), and the others (T,)."""

    observations: Any  # an array or, on the grid, a dict of them
    masks: NDArray[np.bool_]
    actions: NDArray[np.int64]
    rewards: NDArray[np.float32]
    terminations: NDArray[np.bool_]
    truncations: NDArray[np.bool_]  # on the last move of a record that stops before the game's end
    players: NDArray[np.int8]  # who moved
    probabilities: NDArray[np.float64]  # NaN where the record has none
    seed: int | None
    task: Task  # whose observations, actions and rewards these are, with this game's own level and set
    source: Path | None = None  # the file that it was read from
    # Shape (legal actions,): a teacher's score for each action that the first T masks mark, in their order.
    teacher_values: NDArray[np.float32] | None = None

    @property
    def env(self) -> str:
        """The id of its environment."""
        return self.task.env

    @property
    def level(self) -> str | None:
        """None at a table, and with turns that no level has."""
        return self.task.level[0] if self.task.level else None

    @property
    def turns(self) -> int | None:
        """Of a solo game without a level."""
        return self.task.turns

    @property
    def reward(self) -> Any:
        """The name or the function that paid its `rewards`."""
        return self.task.reward

    @property
    def player_count(self) -> int:
        """From 1 to 4."""
        return self.task.players

    @property
    def components(self) -> Components:
        """The set that it was dealt from."""
        return self.task.sets[0]
