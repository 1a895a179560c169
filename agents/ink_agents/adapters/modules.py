"""A user's torch module as a policy: from observations and masks to logits."""

import warnings
from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from ink_agents.adapters.base import best_actions, required_parameters
from ink_agents.adapters.importing import USER_ERRORS
from ink_agents.adapters.networks.base import GridModule
from ink_agents.adapters.networks.own import as_grid_module, evaluation_mode
from ink_agents.adapters.policies.agent import ObservingAgent
from ink_agents.adapters.policies.players import InMoves
from ink_agents.agent import Fault, Player, PolicyModule
from ink_env import Batch, Task
from ink_env.encodings.base import Observations
from ink_env.ids import GRID
from ink_env.movers import Numbers


class Logits(nn.Module):
    """The module may take the masks too, and may give a distribution, or a value after the logits."""

    def __init__(self, module: nn.Module) -> None:
        super().__init__()
        self.module = as_grid_module(module) if getattr(module, "takes_lists", False) else module
        self.takes_masks = isinstance(self.module, GridModule) or len(required_parameters(module.forward)) > 1
        self.training = module.training

    def forward(self, observations: Any, masks: Tensor) -> Tensor:
        like = next((each for each in self.parameters() if each.is_floating_point()), torch.empty(0))
        given: Any = self.module(_converted(observations, like), *[masks.to(like.device)] * self.takes_masks)
        first: Any = given[0] if isinstance(given, tuple | list) else given
        return getattr(first, "logits", first)


def greedy(network: nn.Module) -> Callable[[Any, Any], Any]:
    """The function from arrays to the legal action to which `network` gives the highest logit."""

    @torch.no_grad()
    def act(observations: Any, masks: Any) -> Any:
        logits = network(as_tensors(observations), torch.tensor(masks))
        if not isinstance(logits, Tensor) or tuple(logits.shape) != masks.shape:
            found = f"shape {tuple(logits.shape)}" if isinstance(logits, Tensor) else type(logits).__name__
            raise Fault(
                f"it must give logits of shape (N, actions), which is {masks.shape} here, not {found}"
            )
        return best_actions(logits.cpu().double().numpy(), masks)

    return act


class ActingModuleAgent(ObservingAgent):
    """For a torch module that chooses by its own `act`, which it does in evaluation mode."""

    def act(
        self, observations: Observations, masks: Any, keys: Numbers, memory: Any = None
    ) -> tuple[Any, Any]:
        with evaluation_mode(self.wrapped):
            return super().act(observations, masks, keys, memory)

    def as_module(self) -> PolicyModule:
        if self.wrap or self.has_memory or hasattr(self.wrapped, "as_module"):
            return super().as_module()

        def act(observations: Observations, masks: Any) -> Any:
            return self.act(observations, masks, np.zeros(len(masks), np.int64))[0]

        return PolicyModule(Logits(self.wrapped), act)


class ModuleAgent(ObservingAgent):
    """Plays the legal action to which a torch module gives the highest logit, in evaluation mode."""

    has_memory = False

    def start(self, task: Task) -> Player:
        if self.task is None and task.encoding.name == "flat" and self._reads_the_grid:
            return InMoves(super().start(task.replace(encoding="grid")))  # type: ignore[arg-type]
        return super().start(task)

    def act(
        self, observations: Observations, masks: Any, keys: Numbers, memory: Any = None
    ) -> tuple[Any, Any]:
        with evaluation_mode(self.wrapped):
            return self.call(greedy(Logits(self.wrapped)), observations, masks), None

    def as_module(self) -> PolicyModule:
        if self.wrap:
            return super().as_module()
        network = Logits(self.wrapped)
        return PolicyModule(network, greedy(network), GRID if self._reads_the_grid else None)

    @cached_property
    def _reads_the_grid(self) -> bool:
        """Whether it takes the grid, and fails on the bytes of InkSolo-v0, which is the default task."""
        if isinstance(self.wrapped, GridModule) or getattr(self.wrapped, "takes_lists", False):
            return True
        return not self._takes(Task()) and self._takes(Task.of(GRID))

    def _takes(self, task: Task) -> bool:
        games = Batch(2)
        seen, masks = task.encoding.observe(games), torch.tensor(task.encoding.action_masks(games))
        try:
            with torch.no_grad(), evaluation_mode(self.wrapped), warnings.catch_warnings(action="ignore"):
                self.call(Logits(self.wrapped), as_tensors(seen), masks)
        except USER_ERRORS:
            return False
        return True


def as_tensors(observations: Any) -> Any:
    if isinstance(observations, dict):
        return {name: as_tensors(part) for name, part in observations.items()}
    return torch.tensor(observations, dtype=torch.float32, device="cpu")


def _converted(observations: Any, like: Tensor) -> Any:
    if isinstance(observations, dict):
        return {name: part.to(like) for name, part in observations.items()}
    return observations.to(like)
