"""The agent that plays the afterstate its network likes best."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from ink_agents.players.base import Agent
from ink_agents.players.shortlist.macro_actions import MACRO_ACTION, MAX_MACROS, best_macro, opening_action
from ink_agents.players.shortlist.preferences import WIDEST, note_preferences, preferences_by
from ink_agents.players.shortlist.ranking_cache import RANKING_CACHE, clear_cache
from ink_agents.players.value_net.evaluator import score_by_network
from ink_agents.players.value_net.network import DESIGN, SHAPES, flatten
from ink_agents.weights import load_weights
from ink_env import Batch, InkError
from ink_env._io.files import AnyPath
from ink_env.kernels import OVER, PASS, Array, kernel, local_array, local_record, run_sliced

# The macro-actions that the network judges at a decision, and the most that may place one tile.
SHORTLIST = 48
PER_TILE = 16

Source = AnyPath | Mapping[str, NDArray[np.float32]]


@kernel
def _decide_rows(tables: Array, seats: Array, actions: Array, network: Array) -> None:
    macros, cache = local_array(MAX_MACROS, MACRO_ACTION), local_record(RANKING_CACHE)
    clear_cache(cache)
    for row in range(len(tables)):
        if tables[row].phase != OVER:
            count = score_by_network(tables[row], seats[row], network, SHORTLIST, PER_TILE, macros, cache)
            actions[row] = opening_action(macros[best_macro(macros, count)])


@kernel
def _prefer_rows(tables: Array, seats: Array, starts: Array, scores: Array, network: Array) -> None:
    macros, cache = local_array(MAX_MACROS, MACRO_ACTION), local_record(RANKING_CACHE)
    clear_cache(cache)
    for row in range(len(tables)):
        if tables[row].phase != OVER:
            count = score_by_network(tables[row], seats[row], network, WIDEST, PER_TILE, macros, cache)
            note_preferences(tables[row], seats[row], macros[:count], scores[starts[row] :])


class ValueAgent(Agent):
    """`source` is a weights file, a run directory, or the network's tensors."""

    track = "features"

    def __init__(self, source: Source, seed: int = 0, name: str = "value") -> None:
        super().__init__(name, seed)
        if not isinstance(source, Mapping):
            weights = load_weights(source, "value")
            if weights.settings.get("design") != DESIGN:
                raise InkError(f"{weights.path}: this release knows value networks of design {DESIGN} only")
            self.trained_on = weights.fingerprint
            source = {tensor: weights.tensor(tensor, shape) for tensor, shape in SHAPES.items()}
        self.network = flatten(source)

    def decide(self, batch: Batch, keys: NDArray[np.int64]) -> NDArray[np.int64]:
        actions = np.full(len(batch), PASS)
        run_sliced(_decide_rows, batch.threads, (batch.tables, batch.seats, actions), self.network)
        return actions

    def preferences(self, batch: Batch, keys: NDArray[np.int64]) -> NDArray[np.float32]:
        return preferences_by(_prefer_rows, batch, self.network)
