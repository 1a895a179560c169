"""A user's torch module as a policy: from observations and masks to logits."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn

from ink_agents.adapters.base import best_actions, required_parameters


class Logits(nn.Module):
    """The module may take the masks too, and may give a distribution, or a value after the logits."""

    def __init__(self, module: nn.Module) -> None:
        super().__init__()
        self.module, self.takes_masks = module, len(required_parameters(module.forward)) > 1
        self.dtype = next((each.dtype for each in module.parameters()), torch.float32)

    def forward(self, observations: Any, masks: Tensor) -> Tensor:
        given: Any = self.module(_converted(observations, self.dtype), *[masks] * self.takes_masks)
        first: Any = given[0] if isinstance(given, tuple | list) else given
        return getattr(first, "logits", first)


def greedy(network: nn.Module) -> Callable[[Any, Any], Any]:
    """The function from arrays to the legal action to which `network` gives the highest logit."""

    @torch.no_grad()
    def act(observations: Any, masks: Any) -> Any:
        return best_actions(network(as_tensors(observations), torch.tensor(masks)).numpy(), masks)

    return act


def as_tensors(observations: Any) -> Any:
    if isinstance(observations, dict):
        return {name: as_tensors(part) for name, part in observations.items()}
    return torch.tensor(observations, dtype=torch.float32, device="cpu")


def _converted(observations: Any, dtype: torch.dtype) -> Any:
    if isinstance(observations, dict):
        return {name: part.to(dtype) for name, part in observations.items()}
    return observations.to(dtype)
