"""The policy of a run as a torch module that chooses as the run's agent does, for an ONNX file."""

from typing import Any

from torch import Tensor, nn

from ink_agents.adapters.modules import Logits, as_tensors, greedy
from ink_agents.adapters.networks.base import GridModule, sparse_of
from ink_agents.agent import PolicyModule
from ink_env.encodings.base import lists_of
from ink_env.ids import GRID


def policy_module(agent: Any) -> PolicyModule:
    """`agent` is a `NetworkAgent` without a search."""
    evaluator = agent.evaluator()

    def act(observations: Any, masks: Any) -> Any:
        if evaluator.sparse:
            listed = sparse_of(as_tensors(observations))
            observations = {name: part.contiguous().numpy() for name, part in listed.items()}
        legal = lists_of(masks)
        return agent.likeliest(legal, evaluator.function(observations, legal)[0].astype(float))

    return PolicyModule(_Tied(agent.architecture.module(agent.tensors), agent.tie), act, GRID)


def rounded_module(network: GridModule) -> PolicyModule:
    """For a network in 64 bits, whose equal moves tie once they are rounded."""
    rounded = _Rounded(network)
    return PolicyModule(rounded, greedy(rounded), GRID)


class _Rounded(Logits):
    """Rounds the logits as `predict` does."""

    def forward(self, observations: Any, masks: Tensor) -> Tensor:
        return (super().forward(observations, masks) * 1e6).round() / 1e6


class _Tied(nn.Module):
    """Logits for the legal actions, in which all those within `tie` of the highest are equal."""

    def __init__(self, module: GridModule, tie: float) -> None:
        super().__init__()
        self.module, self.tie = module, tie

    def forward(self, observations: Any, masks: Tensor) -> Tensor:
        logits = self.module.masked(observations, masks)[0].masked_fill(~masks, -1e9)
        return logits.minimum(logits.amax(dim=1, keepdim=True) - self.tie)
