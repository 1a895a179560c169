"""The agent that plays a convolutional policy on the grid encoding. It needs torch."""

import copy
from typing import Any

from ink_agents.agent import PolicyModule
from ink_agents.planning import Evaluator
from ink_agents.planning.agent import GridAgent
from ink_agents.weights import Tensors, Weights
from ink_env import InkError
from ink_env.checks.libraries import require
from ink_env.encodings import GridEncoding
from ink_env.ids import GRID

require("train", "torch")

from torch import Tensor  # noqa: E402

from ink_agents.adapters.modules import Logits, greedy  # noqa: E402
from ink_agents.algorithms.cnn.network import GridNetwork  # noqa: E402

DESIGN = 1  # the version of the layers, stored with the weights
MAX_WIDTH = 512
_WIDTH_TENSOR = "cell_out.bias"


class CnnAgent(GridAgent):
    """Plays the policy's most likely action. `source` is the weights of a file, or the tensors."""

    def __init__(self, source: Weights | Tensors, seed: int = 0, name: str = "cnn") -> None:
        super().__init__(name, seed)
        if isinstance(source, Weights):
            self.trained_on, source = source.fingerprint, _checked_tensors(source)
        self.encoding = GridEncoding()
        # In 64 bits, so that its moves do not depend on the batch.
        self.network = GridNetwork.holding(source, len(source[_WIDTH_TENSOR])).double()

    def evaluator(self) -> Evaluator:
        return Evaluator(self.network.predict, sparse=True)

    def module(self) -> GridNetwork:
        """A copy of its network, in float32."""
        return copy.deepcopy(self.network).float()

    def as_module(self) -> PolicyModule:
        network = _Rounded(self.network)
        return PolicyModule(network, greedy(network), GRID)

    def _content(self) -> object:
        return [tensor.numpy() for tensor in self.network.state_dict().values()]


class _Rounded(Logits):
    """Rounds the logits as `predict` does, so that equal moves tie."""

    def forward(self, observations: Any, masks: Tensor) -> Tensor:
        return (super().forward(observations, masks) * 1e6).round() / 1e6


def width_of(weights: Weights) -> int:
    width = len(weights.tensor(_WIDTH_TENSOR, (None,)))
    if weights.settings.get("design") != DESIGN or not 2 <= width <= MAX_WIDTH:
        raise InkError(
            f"{weights.path}: this release knows grid networks of design {DESIGN}, 2 to {MAX_WIDTH} wide"
        )
    return width


def _checked_tensors(weights: Weights) -> Tensors:
    width = width_of(weights)
    shapes = {
        name: tuple(tensor.shape) for name, tensor in GridNetwork.holding(None, width).state_dict().items()
    }
    return weights.checked(shapes)
