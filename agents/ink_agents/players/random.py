"""The agent that plays any legal move."""

import numpy as np
from numpy.typing import NDArray

from ink_agents.players.base import Agent
from ink_env import Batch
from ink_env._checks.numbers import whole_numbers
from ink_env.kernels import Array, kernel, mix, random_action


@kernel
def _decide_rows(tables: Array, seats: Array, keys: Array, actions: Array) -> None:
    for row in range(len(tables)):
        actions[row] = random_action(tables[row], seats[row], mix(keys[row], 0))


class RandomAgent(Agent):
    """Chooses uniformly among the legal moves."""

    track = "observation"

    def __init__(self, seed: int = 0) -> None:
        super().__init__("random", seed)

    def decide(self, batch: Batch, keys: NDArray[np.int64]) -> NDArray[np.int64]:
        actions = np.empty(len(batch), np.int64)
        batch.run(_decide_rows, (whole_numbers(keys, len(batch), "keys"), actions))
        return actions

    def preferences(self, batch: Batch, keys: NDArray[np.int64]) -> NDArray[np.float32]:
        return np.zeros(len(batch.legal_actions()[0]), np.float32)
