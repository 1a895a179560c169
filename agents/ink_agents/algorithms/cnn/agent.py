"""The agent of a `cnn` run. It needs torch only if the run has a user's network."""

from typing import Any

from ink_agents.agent import PolicyModule
from ink_agents.algorithms.grid.agent import NetworkAgent
from ink_agents.algorithms.grid.architecture import Architecture
from ink_agents.weights import Weights


class CnnAgent(NetworkAgent):
    """Plays the policy's most likely action."""

    values_afterstates = False

    def __init__(self, weights: Weights, seed: int = 0, name: str = "cnn") -> None:
        super().__init__(weights, seed, name)
        if self.architecture.network == "cnn":
            self.tie = 0.0  # it plays in 64 bits and rounds, so equal moves tie exactly

    @property
    def network(self) -> Any:
        """A copy of its network in 64 bits."""
        return self.architecture.module(self.tensors).double()

    def as_module(self) -> PolicyModule:
        if self.architecture.network != "cnn":
            return super().as_module()
        from ink_agents.algorithms.grid.exported import rounded_module

        return rounded_module(self.network)

    def _content(self) -> object:
        if self.architecture.network != "cnn":
            return super()._content()
        return [tensor.astype(float) for tensor in self.tensors.values()]

    def __setstate__(self, state: dict[str, Any]) -> None:
        if (network := state.pop("network", None)) is not None:  # as release 0.3.0 pickled it
            architecture = Architecture("cnn", network.width)
            tensors = {name: tensor.float().numpy() for name, tensor in network.state_dict().items()}
            evaluator = architecture.evaluator(tensors, afterstates=False)
            state |= {"architecture": architecture, "tensors": tensors, "_evaluator": evaluator}
            state |= {"tie": 0.0, "reward": "bottles", "gamma": 1.0}
        super().__setstate__(state)
