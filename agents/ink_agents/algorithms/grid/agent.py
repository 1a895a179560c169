"""The agent that plays the weights of `cnn`, `zero` or `bc`, whichever network they belong to."""

from typing import Any

from ink_agents.agent import PolicyModule, cannot_export
from ink_agents.algorithms.grid.architecture import DESIGN, Architecture
from ink_agents.planning import Evaluator
from ink_agents.planning.agent import GridAgent
from ink_agents.weights import Weights
from ink_env import InkError, Task
from ink_env.checks.messages import show
from ink_env.encodings import GridEncoding
from ink_env.envs.rewards import REWARDS
from ink_env.ids import GRID

OWN_TIE = 1e-5  # a user's network plays in 32 bits, where the last digits depend on the batch


class NetworkAgent(GridAgent):
    """Plays the most likely action of the network that `weights` hold."""

    tie = 1e-3  # equal moves differ in their last bits, and an exported policy must choose alike
    values_afterstates = True  # whether its critic has learned them

    def __init__(self, weights: Weights, seed: int, name: str) -> None:
        super().__init__(name, seed)
        self.architecture, self.trained_on = Architecture.of(weights), weights.fingerprint or None
        self.tensors, self.encoding = self.architecture.checked(weights), GridEncoding()
        self.reward, self.gamma = (
            weights.settings.get("reward", "bottles"),
            weights.settings.get("gamma", 1.0),
        )
        self._evaluator = self.architecture.evaluator(self.tensors, afterstates=self.values_afterstates)
        if self.architecture.is_own:
            self.is_users, self.tie = True, OWN_TIE

    def evaluator(self) -> Evaluator:
        return self._evaluator

    def module(self) -> Any:
        """A copy of its network as a torch module in float32. For a user's network, that is their module."""
        network = self.architecture.module(self.tensors).train()
        return getattr(network, "module", network)

    def reward_task(self) -> Task:
        if self.reward not in REWARDS:
            raise InkError(f"{self.name} learned a reward function; give it to the planner in a task")
        return Task.of(GRID, reward=self.reward, gamma=self.gamma)

    def as_module(self) -> PolicyModule:
        if self.search:
            raise cannot_export(
                f"{show(self.name)} searches, and the file holds a policy alone; add @0 to its name"
            )
        from ink_agents.algorithms.grid.exported import policy_module

        return policy_module(self)

    def _content(self) -> object:
        content = DESIGN, getattr(self, "effort", 0), self.reward, self.gamma, sorted(self.tensors.items())
        if not self.architecture.is_own:
            return content
        declared = self.architecture.maker.fingerprint  # only the user can say what their code is
        return declared and (content, declared, repr(self.architecture.options))


class Snapshot(GridAgent):
    """Plays the most likely action of a network that is still learning, as an opponent in self-play."""

    def __init__(self, evaluator: Evaluator) -> None:
        super().__init__("snapshot")
        self._evaluator, self.encoding = evaluator, GridEncoding()

    def evaluator(self) -> Evaluator:
        return self._evaluator
