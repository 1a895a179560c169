"""The agent that plans with a network which learned from the grid and the reward alone."""

from typing import Any, NamedTuple

from ink_agents.agent import PolicyModule, cannot_export
from ink_agents.algorithms.zero.kernel import ZeroKernel
from ink_agents.algorithms.zero.layers import shapes_of
from ink_agents.planning import Evaluator
from ink_agents.planning.agent import GridAgent
from ink_agents.weights import Tensors, Weights
from ink_env import InkError, Task
from ink_env.checks.libraries import require
from ink_env.checks.messages import show
from ink_env.encodings import GridEncoding
from ink_env.envs.rewards import REWARDS
from ink_env.ids import GRID

DESIGN = 1  # the version of the layers, stored with the weights
NETWORKS, MAX_WIDTH, MAX_DEPTH = ("zero", "cnn"), 512, 16
DEFAULT_EFFORT, PRIOR_WEIGHT = 24, 0.01


class Architecture(NamedTuple):
    """A run that began from `cnn` keeps that `network`, which has no depth and needs torch."""

    network: str
    width: int
    depth: int

    @classmethod
    def of(cls, weights: Weights) -> "Architecture":
        design, network, width, depth = (weights.settings.get(key, -1) for key in ("design", *cls._fields))
        is_whole = type(width) is type(depth) is int
        if (design, network in NETWORKS, is_whole) != (DESIGN, True, True) or not (
            2 <= width <= MAX_WIDTH and 0 <= depth <= MAX_DEPTH
        ):
            raise InkError(
                f"{weights.path}: this release knows zero's networks of design {DESIGN}, "
                f"2 to {MAX_WIDTH} wide and up to {MAX_DEPTH} deep"
            )
        return cls(network, width, depth)

    def shapes(self) -> dict[str, tuple[int, ...]]:
        if self.network == "zero":
            return shapes_of(self.width, self.depth)
        return {name: tuple(tensor.shape) for name, tensor in self.module().state_dict().items()}

    def module(self, tensors: Tensors | None = None) -> Any:
        """The torch module, in float32."""
        require("train", "torch")
        from ink_agents.algorithms.cnn.network import GridNetwork
        from ink_agents.algorithms.zero.network import ZeroNetwork

        if self.network == "zero":
            return ZeroNetwork.holding(tensors, self.width, self.depth)
        return GridNetwork.holding(tensors, self.width)

    def evaluator(self, tensors: Tensors, is_exact: bool = True) -> Evaluator:
        """With `is_exact`, its answers do not depend on the batch."""
        if self.network == "zero":
            return Evaluator(ZeroKernel(tensors, self.width, self.depth), sparse=True, afterstates=True)
        module = self.module(tensors)
        return Evaluator((module.double() if is_exact else module).predict, sparse=True, afterstates=True)


class ZeroAgent(GridAgent):
    """An `effort` of 0 plays the policy alone."""

    tie = 1e-3  # equal moves differ in their last bits, and an exported policy must choose alike

    def __init__(
        self, weights: Weights, seed: int = 0, name: str = "zero", effort: int | None = None
    ) -> None:
        super().__init__(name, seed)
        self.architecture, self.trained_on = Architecture.of(weights), weights.fingerprint or None
        self.tensors, self.encoding = weights.checked(self.architecture.shapes()), GridEncoding()
        self.reward, self.gamma = weights.settings.get("reward"), weights.settings.get("gamma")
        self.effort = DEFAULT_EFFORT if effort is None else effort
        if self.reward not in REWARDS:
            if effort:
                raise InkError(
                    f"{name} learned a reward function, which weights do not hold and a search needs; "
                    "give it to ink_agents.planner in a task"
                )
            self.effort = 0
        self._evaluator = self.architecture.evaluator(self.tensors)
        if self.reward in REWARDS:
            self.use_effort(self.effort, self.reward_task(), PRIOR_WEIGHT)

    def evaluator(self) -> Evaluator:
        return self._evaluator

    def module(self) -> Any:
        """Its network in torch, in float32."""
        return self.architecture.module(self.tensors)

    def reward_task(self) -> Task:
        if self.reward not in REWARDS:
            raise InkError(f"{self.name} learned a reward function; give it to the planner in a task")
        return Task.of(GRID, reward=self.reward, gamma=self.gamma)

    def as_module(self) -> PolicyModule:
        if self.search:
            raise cannot_export(
                f"{show(self.name)} searches, and the file holds a policy alone; add @0 to its name"
            )
        from ink_agents.algorithms.zero.exported import policy_module

        return policy_module(self)

    def _content(self) -> object:
        return DESIGN, self.effort, self.reward, self.gamma, sorted(self.tensors.items())
