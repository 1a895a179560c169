"""Self-play for `cnn` and `ppo`: a pool of the learner's earlier checkpoints, which plays the other seats."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ink_agents.agent import Agent
from ink_agents.weights import Tensors
from ink_env import Batch
from ink_env.movers import Numbers, ask_each

OPPONENTS = (
    "At a table, the number of the learner's latest checkpoints that are kept to play the other seats. "
    "More give more varied games, and take longer."
)
OPPONENT_EVERY = "At a table, the number of updates after which the learner joins its opponents again."


class League(Agent):
    """The latest `size` checkpoints, taken `every` so many updates. `agent_of` makes an agent of each.

    One member plays all the other seats of a game. It is chosen by something that the game's deal fixed.
    """

    def __init__(self, size: int, every: int, agent_of: Callable[[Tensors], Agent]) -> None:
        super().__init__("league")
        self.members: list[Agent] = []
        self._size, self._every, self._agent_of = size, every, agent_of
        self._checkpoints: list[Tensors] = []
        self._updates = 0

    def decide(self, batch: Batch, keys: Numbers) -> Numbers:
        dealt = batch.tables["cards"].sum(axis=1) + batch.seats["palette"].sum(axis=(1, 2))
        owners = dealt % len(self.members)
        return ask_each(self.members, owners, lambda agent, rows: agent.decide(batch.copy(rows), keys[rows]))

    def begin_with(self, tensors: Tensors) -> None:
        """Make these weights the only member."""
        self._checkpoints, self.members = [tensors], [self._agent_of(tensors)]

    def count_update(self, latest: Callable[[], Tensors]) -> None:
        """Call it after each update. When it is time, the `latest` weights replace the oldest member."""
        self._updates += 1
        if self.members and self._updates % self._every == 0:
            self._checkpoints = [*self._checkpoints, latest()][-self._size :]
            self.members = [*self.members, self._agent_of(self._checkpoints[-1])][-self._size :]

    def state(self) -> tuple[Tensors, dict[str, Any]]:
        tensors = {
            f"opponent{index}/{name}": tensor
            for index, checkpoint in enumerate(self._checkpoints)
            for name, tensor in checkpoint.items()
        }
        return tensors, {"updates": self._updates, "opponents": len(self._checkpoints)}

    def restore(self, state: tuple[Tensors, dict[str, Any]]) -> None:
        """Go on from a `state`, after `begin_with`. Kernels trust the shapes, so they must be the same."""
        tensors, counts = state
        like = self._checkpoints[0] if self._checkpoints else {}
        self._updates = int(counts["updates"])
        self._checkpoints = [
            {
                name: np.array(tensors[f"opponent{index}/{name}"], each.dtype).reshape(each.shape)
                for name, each in like.items()
            }
            for index in range(counts["opponents"])
        ]
        self.members = [self._agent_of(checkpoint) for checkpoint in self._checkpoints]
