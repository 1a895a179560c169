"""The agent that plays any legal move."""

import numpy as np
from numpy.typing import NDArray

from ink_agents.agent import Agent, Player
from ink_env import Batch, Task
from ink_env.checks.numbers import whole_numbers
from ink_env.encodings import Encoding
from ink_env.kernels import Array, kernel, mix, random_action
from ink_env.movers import Decisions, Numbers


@kernel
def _decide_rows(tables: Array, seats: Array, keys: Array, actions: Array) -> None:
    for row in range(len(tables)):
        actions[row] = random_action(tables[row], seats[row], mix(keys[row], 0))


class RandomAgent(Agent):
    """Chooses uniformly among the legal moves."""

    track = "observation"
    is_uniform = True

    def __init__(self, seed: int = 0) -> None:
        super().__init__("random", seed)

    def decide(self, batch: Batch, keys: NDArray[np.int64]) -> NDArray[np.int64]:
        actions = np.empty(len(batch), np.int64)
        batch.run(_decide_rows, (whole_numbers(keys, len(batch), "keys"), actions))
        return actions

    def start(self, task: Task) -> Player:
        return Player(self) if task.encoding.name == "flat" else _Sampler(self, task.encoding)

    def _content(self) -> object:
        return ()

    def preferences(self, batch: Batch, keys: NDArray[np.int64]) -> NDArray[np.float32]:
        return np.zeros(len(batch.legal_actions()[0]), np.float32)


class _Sampler(Player):
    """Uniform among an encoding's actions, which need not be one for each move."""

    def __init__(self, agent: Agent, encoding: Encoding) -> None:
        super().__init__(agent)
        self.encoding = encoding

    def act(self, decisions: Decisions) -> Numbers:
        return self.encoding.sample(decisions.batch, decisions.keys >> 1)
