"""A learner that takes no time, to test the loop with. As a script it is `ink`, with this in place of ppo."""

import sys
import time

import torch

from ink_agents.algorithms.baselines.random import RandomAgent
from ink_agents.cli.main import main
from ink_agents.registry import ALGORITHMS
from ink_agents.training.learner import Learner
from ink_agents.training.torch_state import pack, unpack

TOY = "tests.training.toy:ToyLearner"
CONFIG = {"algorithm": "ppo", "steps": 500, "validation": {"games": 2, "every": 1.0}}


class ToyLearner(Learner):
    """Each update is 100 steps and one game."""

    calls = []  # noqa: RUF012
    pause = 0.002
    takes_workers = True

    def __init__(self, config, context):
        super().__init__(config, context)
        self.network = torch.nn.Linear(4, 1)
        self.optimiser = torch.optim.Adam(self.network.parameters())
        self.updates = 0

    def advance(self, progress, levels):
        [seed] = self.context.seeds.take(1)
        self.calls.append({"progress": progress, "levels": list(levels), "seed": int(seed)})
        with self.context.clock.part("environment"):
            time.sleep(self.pause)
        loss = self.network(torch.randn(8, 4)).square().mean()
        self.optimiser.zero_grad()
        loss.backward()
        self.optimiser.step()
        self.steps += 100
        self.games += 1
        self.updates += 1
        moments = self.optimiser.state[self.network.weight]
        return {"loss": loss.item(), "updates": self.updates, "adam_steps": moments["step"].item()}

    @classmethod
    def load_agent(cls, tensors, settings):
        return RandomAgent(0)

    def weights(self):
        return pack(network=self.network), {}

    def state(self):
        return pack(network=self.network, optimiser=self.optimiser), {"updates": self.updates}

    def restore(self, state):
        tensors, counts = state
        unpack(tensors, network=self.network, optimiser=self.optimiser)
        self.updates = counts["updates"]


if __name__ == "__main__":
    ALGORITHMS["ppo"] = ALGORITHMS["ppo"]._replace(learner="__main__:ToyLearner")
    sys.exit(main())
