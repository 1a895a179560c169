"""A game as arrays with a row for each step."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ink_env import Components
from ink_env.tasks import SOLO


@dataclass(frozen=True, eq=False)
class Episode:
    """A game of T moves. `observations` and `masks` have T + 1 rows, and the other arrays T."""

    observations: Any  # an array or, on the grid, a dict of them
    masks: NDArray[np.bool_]
    actions: NDArray[np.int64]
    rewards: NDArray[np.float32]
    terminations: NDArray[np.bool_]
    truncations: NDArray[np.bool_]  # on the last move of a record that stops before the game's end
    players: NDArray[np.int8]  # who moved
    probabilities: NDArray[np.float64]  # NaN where the record has none
    seed: int | None
    level: str | None
    reward: str  # the name of the reward of a solo game
    player_count: int
    components: Components
    source: Path | None = None  # the file that it was read from
    env: str = SOLO  # whose observations and actions these are
    turns: int | None = None  # of a solo game without a level
    # A teacher's score for each action that the first T masks mark, in their order.
    teacher_values: NDArray[np.float32] | None = None
