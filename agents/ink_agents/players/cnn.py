"""The agent that plays a convolutional policy on the grid encoding. It needs torch."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ink_agents.players.base import MOVES_LAST_CHANGED, Agent
from ink_agents.weights import Tensors, Weights, load_weights
from ink_env import Batch, InkError
from ink_env._checks.libraries import require
from ink_env._io.files import AnyPath
from ink_env.encodings import GridEncoding
from ink_env.encodings.base import NO_MOVE

require("train", "torch")

import torch  # noqa: E402

from ink_agents.networks.grid import GridNetwork  # noqa: E402

DESIGN = 1  # the version of the layers, stored with the weights
MAX_WIDTH = 512
_WIDTH_TENSOR = "cell_out.bias"
_UNSEEN = -30.0  # the log-probability of a move outside the window, which the policy cannot name


class CnnAgent(Agent):
    """Plays the policy's most likely action. `source` is a weights file, a run directory, or the tensors."""

    track = "observation"

    def __init__(self, source: AnyPath | Tensors, seed: int = 0, name: str = "cnn") -> None:
        super().__init__(name, seed)
        if not isinstance(source, Mapping):
            source, self.trained_on = _read(source)
        self.encoding, self.network = GridEncoding(), _empty_network(len(source[_WIDTH_TENSOR]))
        self.network.load_state_dict({name: torch.tensor(tensor) for name, tensor in source.items()})
        # torch sums in another order at another batch size. In 64 bits and rounded, equal moves still tie.
        self.network.double()

    def decide(self, batch: Batch, keys: NDArray[np.int64]) -> NDArray[np.int64]:
        games = batch.copy()  # which no other thread can step between the calls
        return self.encoding.to_moves(games, self._logits(games).argmax(dim=1).numpy())

    def preferences(self, batch: Batch, keys: NDArray[np.int64]) -> NDArray[np.float32]:
        """The policy's log-probabilities."""
        games = batch.copy()
        moves, offsets = games.legal_actions()
        rows = np.repeat(np.arange(len(games)), np.diff(offsets))
        actions = self.encoding.to_actions(games.copy(rows), moves)
        log_probabilities = self._logits(games).log_softmax(dim=1).numpy()[rows, actions]
        return np.where(actions == NO_MOVE, _UNSEEN, log_probabilities).astype(np.float32)

    def _identity_(self) -> object:
        return MOVES_LAST_CHANGED, self.seed, list(self.network.state_dict().values())

    @torch.no_grad()
    def _logits(self, batch: Batch) -> Any:
        seen = {
            name: torch.from_numpy(array).double() for name, array in self.encoding.observe(batch).items()
        }
        illegal = torch.from_numpy(~self.encoding.action_masks(batch))
        return self.network(seen)[0].round_(decimals=6).masked_fill_(illegal, -torch.inf)


def _empty_network(width: int) -> GridNetwork:
    with torch.random.fork_rng(devices=[]):  # loading an agent must not change what a learner draws
        return GridNetwork(width)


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
    shapes = {name: tuple(tensor.shape) for name, tensor in _empty_network(width).state_dict().items()}
    return weights.checked(shapes), weights.fingerprint
