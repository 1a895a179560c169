"""What the learners of the grid share: a network that the config chooses, and its weights."""

from pathlib import Path
from typing import Any, ClassVar

from torch import Tensor

from ink_agents.adapters.learners import kind_of
from ink_agents.adapters.networks.base import GridModule, tensors_of
from ink_agents.agent import Agent
from ink_agents.algorithms.grid.architecture import Architecture
from ink_agents.registry import ALGORITHMS, resolved
from ink_agents.training import torch_state
from ink_agents.training.config.schema import Config
from ink_agents.training.learner import Context, Learner
from ink_agents.weights import Tensors, Weights
from ink_env import Task
from ink_env.encodings import GridEncoding
from ink_env.ids import GRID

CHANNEL_BYTES = 3000  # about what backpropagation keeps for each position and channel of our networks


class GridLearner(Learner):
    """A subclass makes `network`, and may have another network as the `player`, whose weights are saved."""

    env = GRID
    takes_reward = takes_several_sets = True
    starts_from = ("bc", "cnn", "zero")
    name: ClassVar[str]
    network: GridModule

    def __init__(self, config: Config, context: Context) -> None:
        super().__init__(config, context)
        self.architecture, self.encoding = self.settings.architecture(), GridEncoding()
        self.architecture.check_can_learn()
        options = {"reward": context.reward or "bottles", "gamma": self.settings.gamma}
        self.own_task = Task.of(GRID, components=context.sets, **options)

    @property
    def player(self) -> GridModule:
        return self.network

    def tensors(self) -> Tensors:
        return tensors_of(self.player)

    def weights(self) -> tuple[Tensors, dict[str, Any]]:
        reward = self.own_task.reward
        paid = {"reward": None if callable(reward) else reward, "gamma": self.settings.gamma}
        return self.tensors(), self.architecture.to_dict() | paid

    def agent(self) -> Agent:
        agent = self.agent_of(Weights(self.name, *self.weights(), "", Path(), maker=self.architecture.maker))
        agent.task = Task.of(GRID)
        return agent

    @classmethod
    def load_agent(cls, tensors: Tensors, settings: dict[str, Any]) -> Agent:
        return cls.agent_of(Weights(cls.name, tensors, settings, "", Path()))

    @classmethod
    def agent_of(cls, weights: Weights) -> Agent:
        """The agent that validation plays."""
        return resolved(ALGORITHMS[cls.name].agent)(weights)

    @classmethod
    def unused_settings(cls, config: Config) -> dict[str, str]:
        return config.settings.unused()

    @classmethod
    def shape_of(cls, weights: Weights) -> dict[str, Any]:
        return Architecture.of(weights).keys()

    @classmethod
    def reconcile(cls, key: str, stored: Any, named: Any) -> Any:
        return reconciled(key, stored, named)

    def warm_start(self, weights: Weights) -> None:
        for network in {self.network, self.player}:
            torch_state.load_weights_into(network, weights)


def reconciled(key: str, stored: Any, named: Any) -> Any:
    """A network's file may have moved, and its options may differ wherever the weights still fit."""
    if key == "network":
        return named if named and kind_of(named) == stored else None
    return stored | (named or {}) if key == "network_options" else None


def log_softmax(logits: Tensor, games: Tensor, count: int) -> Tensor:
    """Shape (L,): the log-probability of each action among those of its game, of which there are `count`."""
    zeros = logits.new_zeros(count)
    highest = zeros.scatter_reduce(0, games, logits.detach(), "amax", include_self=False)
    logits = logits - highest.index_select(0, games)
    return logits - zeros.index_add(0, games, logits.exp()).log().index_select(0, games)
