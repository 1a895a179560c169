"""The agent that plays a convolutional policy on the grid encoding. It needs torch."""

import copy
from collections.abc import Mapping

from ink_agents.planning import Evaluator
from ink_agents.players.base import MOVES_LAST_CHANGED
from ink_agents.players.grid import GridAgent
from ink_agents.weights import Tensors, Weights, load_weights
from ink_env import InkError
from ink_env._checks.libraries import require
from ink_env._io.files import AnyPath
from ink_env.encodings import GridEncoding

require("train", "torch")

from ink_agents.networks.grid import GridNetwork  # noqa: E402

DESIGN = 1  # the version of the layers, stored with the weights
MAX_WIDTH = 512
_WIDTH_TENSOR = "cell_out.bias"


class CnnAgent(GridAgent):
    """Plays the policy's most likely action. `source` is a weights file, a run directory, or the tensors."""

    def __init__(self, source: AnyPath | Tensors, seed: int = 0, name: str = "cnn") -> None:
        super().__init__(name, seed)
        if not isinstance(source, Mapping):
            source, self.trained_on = _read(source)
        self.encoding = GridEncoding()
        # In 64 bits, so that its moves do not depend on the batch.
        self.network = GridNetwork.holding(source, len(source[_WIDTH_TENSOR])).double()

    def evaluator(self) -> Evaluator:
        return Evaluator(self.network.predict, sparse=True)

    def module(self) -> GridNetwork:
        """A copy of its network, in float32."""
        return copy.deepcopy(self.network).float()

    def _identity_(self) -> object:
        return MOVES_LAST_CHANGED, self.seed, list(self.network.state_dict().values())


def width_of(weights: Weights) -> int:
    width = len(weights.tensor(_WIDTH_TENSOR, (None,)))
    if weights.settings.get("design") != DESIGN or not 2 <= width <= MAX_WIDTH:
        raise InkError(
            f"{weights.path}: this release knows grid networks of design {DESIGN}, 2 to {MAX_WIDTH} wide"
        )
    return width


def _read(path: AnyPath) -> tuple[Tensors, str]:
    weights = load_weights(path, "cnn")
    width = width_of(weights)
    shapes = {
        name: tuple(tensor.shape) for name, tensor in GridNetwork.holding(None, width).state_dict().items()
    }
    return weights.checked(shapes), weights.fingerprint
