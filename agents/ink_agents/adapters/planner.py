"""Any policy and critic of the grid encoding as an agent that searches."""

import copy
from typing import Any

from ink_agents.adapters.choosing import is_module
from ink_agents.adapters.importing import Code
from ink_agents.adapters.sb3.model import Sb3Model
from ink_agents.adapters.sb3.wrappers import TrainingEnv
from ink_agents.agent import Agent
from ink_agents.planning import Evaluator
from ink_agents.planning.agent import GridAgent
from ink_env import Batch, InkError, Task
from ink_env.checks.messages import show
from ink_env.checks.numbers import real_number
from ink_env.encodings import GridEncoding
from ink_env.fingerprints import digest_of
from ink_env.ids import GRID


class Planner(GridAgent):
    _digest: str | None = None

    def __init__(
        self, network: Any, effort: int, task: Task | None, name: str, prior_weight: float | None
    ) -> None:
        super().__init__(name)
        self._evaluator = _evaluator_of(network)
        self._task = task = _task_of(network) if task is None else task
        if not isinstance(task, Task) or not isinstance(task.encoding, GridEncoding):
            raise InkError(f"a planner needs an ink_env.Task with the grid encoding, not {show(task)}")
        self.encoding, self.trained_on = task.encoding, getattr(network, "trained_on", None)
        if prior_weight is None:
            prior_weight = network.prior_weight if isinstance(network, GridAgent) else 0.0
        self.prior_weight = real_number(prior_weight, "prior_weight", 0, 1e9)
        self.use_effort(effort, task)
        if is_module(network):
            self._priors(Batch(2))  # A module that breaks the contract is refused now, and not in a game.
        if isinstance(network, Agent):
            self.is_users, self.named_files = network.is_users, dict(network.named_files)
        source = network.identity if isinstance(network, Agent) else getattr(network, "fingerprint", None)
        content = str(source), task.fingerprint, int(effort), self.prior_weight
        self._digest = source and task.fingerprint and digest_of(content)

    def evaluator(self) -> Evaluator:
        return self._evaluator

    def reward_task(self) -> Task:
        return self._task

    def _content(self) -> object:
        return self._digest


def _is_model(network: Any) -> bool:
    return hasattr(network, "policy") and hasattr(network, "predict")


def _evaluator_of(network: Any) -> Evaluator:
    if isinstance(network, Evaluator):
        return network
    if isinstance(network, GridAgent):
        return network.evaluator()
    if _is_model(network):
        network = _network_of(network)
    module = getattr(network, "grid_network", None) or getattr(network, "wrapped", network)
    if is_module(module):
        return _of_module(module, getattr(network, "code", None))
    if isinstance(network, Agent) or not callable(network):
        raise InkError(
            "a planner takes a torch module of the grid, a run of cnn, zero or bc, a model with GridPolicy, "
            f"or a function of observations and legal actions, not {show(network)}"
        )
    return Evaluator(network)


def _of_module(module: Any, code: Code | None) -> Evaluator:
    from ink_agents.adapters.networks.own import OwnModule, as_grid_module

    network = as_grid_module(module, code=code)
    if not isinstance(network, OwnModule):
        # In 64 bits, since a benchmark must not depend on its batch size. A user's may not work in those.
        network = copy.deepcopy(network).cpu().double()
    return Evaluator(network.predict, sparse=network.sparse)


def _network_of(model: Any) -> Any:
    if not hasattr(network := getattr(model.policy, "network", None), "judge"):
        raise InkError("a planner takes a Stable-Baselines3 model only if its policy is GridPolicy")
    played = Sb3Model(model, True, None, None)
    if played.wrap or played.steps:
        raise InkError("this model learned behind wrappers, which a search cannot repeat")
    return network


def _task_of(network: Any) -> Task:
    """The task that its values are for, as far as that can be known."""
    if not _is_model(network):
        return network.reward_task() if hasattr(network, "reward_task") else Task.of(GRID)
    learned = TrainingEnv(network.env).task or Sb3Model(network, True, None, None).task or Task.of(GRID)
    return Task(encoding=learned.encoding, reward=learned.reward, gamma=network.gamma)
