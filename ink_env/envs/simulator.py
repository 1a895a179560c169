"""A task's steps on any batch, for a planner."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ink_env._compile.jit import kernel
from ink_env._compile.structs import Array
from ink_env.batch import Batch
from ink_env.checks.messages import show
from ink_env.core.state import OVER, bottles_left
from ink_env.envs.own_rewards import Transition, checked_rewards
from ink_env.envs.rewards import ending_reward, progress, reward_code, running_reward
from ink_env.envs.task import Task
from ink_env.errors import InkError

__all__ = ["Simulated", "Simulator"]


class Simulated(NamedTuple):
    """What a step did. Each array has the shape (N,)."""

    rewards: NDArray[np.float64]  # The reward of the player who moved.
    revealed: NDArray[np.bool_]  # Whether a token, a tile or one of Sumi's cards was drawn.


class Simulator:
    """Computes a task's rewards for moves in any `Batch`, for a search of your own.

    `task` is the `Task` whose reward is paid, as in an episode that began with the deal. Moves are numbered
    as in `Batch`, and `task.encoding.to_moves` converts actions to them. A simulator keeps no count of steps,
    so it never truncates.

    Raises `InkError` if the task has a partner or opponents.
    """

    def __init__(self, task: Task) -> None:
        if not isinstance(task, Task):
            raise InkError(f"a simulator takes an ink_env.Task, not {show(task)}")
        if task.movers:
            raise InkError("a simulator plays single moves, so its task cannot have a partner or opponents")
        self.task = task

    def step(self, batch: Batch, moves: ArrayLike) -> Simulated:
        """Play `moves`, of shape (N,), in `batch`, and return the rewards and whether anything was revealed.

        The batch follows its hidden order, so a search should `redraw` it first. Raises `IllegalMove` if a
        move is illegal.
        """
        with batch.lock:
            before = batch.copy()
            batch.step(moves)
            return Simulated(self.rewards(before, batch), (before.unseen != batch.unseen).any(axis=1))

    def rewards(self, before: Batch, after: Batch) -> NDArray[np.float64]:
        """Shape (N,): what the deciding player is paid for the step from batch `before` to batch `after`.

        A game that was already finished pays 0.
        """
        if before.seats.shape != after.seats.shape:
            raise InkError("the batches before and after a step must have the same games and players")
        reward, rewards, sets = self.task.reward, np.zeros(len(before)), before._set_of
        if not callable(reward):
            bottles = np.array([each.bottles for each in before._sets], np.int64)[sets]
            arrays = after.tables, after.seats, bottles, rewards
            before.run(_pay_rows, arrays, reward_code(reward), self.task.gamma)
            return rewards
        going = ~before.over
        for place in np.unique(sets[going]):  # a function is given one set at a time
            rows = np.flatnonzero(going & (sets == place))
            players = before.player[rows]
            flags = after.over[rows], after.winners[rows, players], np.zeros(len(rows), np.bool_)
            step = Transition(before.copy(rows), after.copy(rows), players, *flags)
            rewards[rows] = checked_rewards(reward, step)
        return rewards


@kernel
def _pay_rows(
    tables: Array,
    seats: Array,
    next_tables: Array,
    next_seats: Array,
    bottles: Array,
    rewards: Array,
    kind: int,
    gamma: float,
) -> None:
    for row in range(len(tables)):
        player, players, end = tables[row].player, seats.shape[1], next_tables[row]
        before = progress(bottles[row] - bottles_left(seats[row, player]), bottles[row], players)
        after = progress(bottles[row] - bottles_left(next_seats[row, player]), bottles[row], players)
        if tables[row].phase == OVER:
            rewards[row] = 0.0
        elif end.phase == OVER:
            rewards[row] = ending_reward(kind, before, after, end.winners, players, player)
        else:
            rewards[row] = running_reward(kind, gamma, before, after)
