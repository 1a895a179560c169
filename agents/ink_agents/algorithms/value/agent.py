"""The agent that plays the afterstate its network likes best."""

from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ink_agents.agent import Agent
from ink_agents.algorithms.shortlist.macro_actions import MACRO_ACTION, MAX_MACROS, best_macro, opening_action
from ink_agents.algorithms.shortlist.ranking_cache import RANKING_CACHE, clear_cache
from ink_agents.algorithms.value.first_release import with_header
from ink_agents.algorithms.value.network.calibration import Calibration, read_calibration
from ink_agents.algorithms.value.network.estimates import (
    PER_TILE,
    SHORTLIST,
    of_actions,
    of_legal_actions,
    of_positions,
)
from ink_agents.algorithms.value.network.evaluator import score_by_network
from ink_agents.algorithms.value.network.network import architecture_of, flatten
from ink_agents.weights import Weights
from ink_env import Batch
from ink_env.kernels import OVER, PASS, Array, kernel, local_array, local_record

Source = Weights | Mapping[str, NDArray[np.float32]]


@kernel
def _decide_rows(tables: Array, seats: Array, actions: Array, network: Array) -> None:
    macros, cache = local_array(MAX_MACROS, MACRO_ACTION), local_record(RANKING_CACHE)
    clear_cache(cache)
    for row in range(len(tables)):
        if tables[row].phase != OVER:
            count = score_by_network(tables[row], seats[row], network, SHORTLIST, PER_TILE, macros, cache)
            actions[row] = opening_action(macros[best_macro(macros, count)])


class ValueAgent(Agent):
    """`source` is the weights of a file, or the network's tensors."""

    track = "features"
    _warm_ups = ("value network", "value")
    _plays_as = "value"  # the link that turns the network's estimates into this agent's chances
    _weights_path: Path | None = None

    def __init__(self, source: Source, seed: int = 0, name: str = "value") -> None:
        super().__init__(name, seed)
        if isinstance(source, Weights):
            self.trained_on, self._weights_path = source.fingerprint, source.path.absolute()
            source = source.checked(architecture_of(source).shapes)
        self.network = flatten(source)

    def decide(self, batch: Batch, keys: NDArray[np.int64]) -> NDArray[np.int64]:
        actions = np.full(len(batch), PASS)
        batch.run(_decide_rows, [actions], self.network)
        return actions

    def preferences(self, batch: Batch, keys: NDArray[np.int64]) -> NDArray[np.float32]:
        return of_legal_actions(batch, self.network).scores.astype(np.float32)

    def chances(self, batch: Batch, actions: ArrayLike | None = None) -> NDArray[np.float64]:
        """Shape (N,): the chance that whoever decides in each game wins it, if this agent plays on.

        With `actions`, one for each game, it is the chance of their afterstates. A finished game has 0 or 1.
        """
        if actions is None:
            return self.calibration.chances(self._plays_as, of_positions(batch, self.network), batch)
        return self.calibration.chances(self._plays_as, of_actions(batch, actions, self.network), batch)

    def action_values(self, batch: Batch) -> NDArray[np.float64]:
        """The chance of winning after each action of `batch.legal_actions()`, if this agent plays on."""
        return self.calibration.chances(self._plays_as, of_legal_actions(batch, self.network), batch)

    def is_calibrated(self, batch: Batch) -> NDArray[np.bool_]:
        """Shape (N,): where `chances` has been checked. Elsewhere it only ranks, and is no true chance."""
        rows = range(len(batch))
        return np.array([self.calibration.is_checked(self._plays_as, batch, row) for row in rows], np.bool_)

    @cached_property
    def calibration(self) -> Calibration:
        """The links that were fitted to this network. Without any, a chance is the network's own."""
        return read_calibration(self._weights_path, self.network)

    def _content(self) -> object:
        return self.network

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state | {"network": with_header(state["network"])})
