"""A reward function of the user's own, which every environment calls on a batch of steps."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ink_env.batch import Batch
from ink_env.checks.messages import show
from ink_env.checks.numbers import plain
from ink_env.errors import InkError


@dataclass(frozen=True)
class Transition:
    """What a reward function is given: N steps, each from the seat of one player.

    Every array has the shape (N,), and the batches are copies. All the games of one call have the same
    components.
    """

    before: Batch  # The games as they stood before the step.
    after: Batch  # The games as the step left them, before any reset.
    player: NDArray[np.int64]  # The player who is to be paid, counted from 0.
    ended: NDArray[np.bool_]  # Whether the episode has ended.
    won: NDArray[np.bool_]  # Whether the player has won, alone or in a tie.
    illegal: NDArray[np.bool_]  # Whether the player ended the episode with an illegal action.

    @property
    def placed(self) -> NDArray[np.int64]:
        """Shape (N,): the bottles that left the player's reserves."""
        return (self.before.bottles_left - self.after.bottles_left)[np.arange(len(self.player)), self.player]


RewardFunction: TypeAlias = Callable[[Transition], ArrayLike]


def checked_rewards(function: RewardFunction, step: Transition) -> NDArray[np.float64]:
    count, paid = len(step.player), function(step)
    try:
        rewards = np.asarray(paid if isinstance(paid, np.ndarray) else [*map(plain, plain(paid))], np.float64)
    except (TypeError, ValueError):
        rewards = np.empty(0)
    if rewards.shape != (count,) or not np.isfinite(rewards).all():
        name = getattr(function, "__name__", type(function).__name__)
        raise InkError(
            f"the reward function {name!r} must return a finite number for each step, "
            f"in the shape ({count},), not {show(paid)}"
        )
    return rewards
