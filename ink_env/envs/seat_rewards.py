"""The choice of rewards that every environment at a table offers."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ink_env._checks.numbers import real_number
from ink_env._compile.structs import Array
from ink_env.batch import Batch
from ink_env.envs.own_rewards import RewardFunction, Transition, checked_rewards
from ink_env.envs.rewards import FORFEITED, LOST, RUNNING, WON, reward_code, seat_rewards

NOBODY = -1


@dataclass(frozen=True)
class SeatReward:
    """`reward` is one of REWARDS, or a function."""

    reward: str | RewardFunction = "win"
    gamma: float = 1.0

    def __post_init__(self) -> None:
        object.__setattr__(self, "gamma", real_number(self.gamma, "gamma", 0, 1))
        if not callable(self.reward):
            reward_code(self.reward)

    def snapshot(self, batch: Batch) -> "Batch | Array":
        """What `pay` needs of the games before a step."""
        return batch.copy() if callable(self.reward) else batch.bottles_left

    def pay(
        self,
        before: "Batch | Array",
        after: Batch,
        rows: Array,
        seats: Array,
        offenders: Array,
        first_bottles: Array,
        all_bottles: Array,
    ) -> tuple[NDArray[np.float64], NDArray[np.int8]]:
        """The reward and the status of each of `seats`, in `rows` of the batch.

        For each: the seat whose illegal action ended the episode, or NOBODY; the bottles that the seat began
        the episode with; and those that its set has.
        """
        others = (1 << after.players) - 1 - (1 << np.maximum(offenders, 0))
        winners = np.where(offenders == NOBODY, after.tables["winners"][rows], others)
        ends = np.where(offenders == seats, FORFEITED, np.where(winners >> seats & 1, WON, LOST))
        statuses = np.where(winners == 0, RUNNING, ends).astype(np.int8)
        if isinstance(before, Batch):
            assert callable(self.reward)
            flags = statuses != RUNNING, statuses == WON, statuses == FORFEITED
            step = Transition(before.copy(rows), after.copy(rows), seats.copy(), *flags)
            return checked_rewards(self.reward, step) if len(rows) else np.zeros(0), statuses
        left = np.stack([before[rows, seats], after.bottles_left[rows, seats]], axis=1)
        progress, rewards = (first_bottles[:, None] - left) / all_bottles[:, None], np.empty(len(rows))
        kind = reward_code(self.reward)
        seat_rewards(kind, self.gamma, after.players, seats, progress, statuses, winners, rewards)
        return rewards, statuses
