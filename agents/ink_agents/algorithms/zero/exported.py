"""The policy of `zero` as a torch module that chooses as its kernel does, for an ONNX file."""

from typing import Any

from torch import Tensor, nn

from ink_agents.adapters.modules import as_tensors
from ink_agents.agent import PolicyModule
from ink_agents.algorithms.grid.sparse import sparse_of
from ink_env.encodings.base import lists_of
from ink_env.ids import GRID


def policy_module(agent: Any) -> PolicyModule:
    """`agent` is a `ZeroAgent` without a search."""

    def act(observations: Any, masks: Any) -> Any:
        seen = {name: part.contiguous().numpy() for name, part in sparse_of(as_tensors(observations)).items()}
        legal = lists_of(masks)
        return agent.likeliest(legal, agent.evaluator().function(seen, legal)[0].astype(float))

    return PolicyModule(_Tied(agent.module(), agent.tie), act, GRID)


class _Tied(nn.Module):
    """Logits for the legal actions, in which all those within `tie` of the highest are equal."""

    def __init__(self, module: Any, tie: float) -> None:
        super().__init__()
        self.module, self.tie = module, tie

    def forward(self, observations: Any, masks: Tensor) -> Tensor:
        games, actions = masks.nonzero(as_tuple=True)
        legal = self.module.judge(sparse_of(observations), games, actions)[0]
        logits = legal.new_full(masks.shape, -1e9).index_put((games, actions), legal)
        return logits.minimum(logits.amax(dim=1, keepdim=True) - self.tie)
