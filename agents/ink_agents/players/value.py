"""The agent that plays the afterstate its network likes best."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from ink_agents.players.base import Agent
from ink_agents.players.judge import score_by_network
from ink_agents.players.memo import MEMO, begin_memo
from ink_agents.players.network import DESIGN, SHAPES, flatten
from ink_agents.players.plans import MAX_PLANS, PLAN, best_plan, opening_action
from ink_agents.players.preferences import WIDEST, note_preferences, preferences_by
from ink_agents.weights import load_weights
from ink_env import Batch, InkError
from ink_env._compile.threads import run_sliced
from ink_env.files import AnyPath
from ink_env.kernels import OVER, PASS, Array, kernel, local_array, local_record

# The plans that the network judges at a decision, and the most that may place one tile.
SHORTLIST = 48
PER_TILE = 16

Source = AnyPath | Mapping[str, NDArray[np.float32]]


@kernel
def _decide_rows(tables: Array, seats: Array, actions: Array, network: Array) -> None:
    plans, memo = local_array(MAX_PLANS, PLAN), local_record(MEMO)
    begin_memo(memo)
    for row in range(len(tables)):
        if tables[row].phase != OVER:
            count = score_by_network(tables[row], seats[row], network, SHORTLIST, PER_TILE, plans, memo)
            actions[row] = opening_action(plans[best_plan(plans, count)])


@kernel
def _prefer_rows(tables: Array, seats: Array, starts: Array, scores: Array, network: Array) -> None:
    plans, memo = local_array(MAX_PLANS, PLAN), local_record(MEMO)
    begin_memo(memo)
    for row in range(len(tables)):
        if tables[row].phase != OVER:
            count = score_by_network(tables[row], seats[row], network, WIDEST, PER_TILE, plans, memo)
            note_preferences(tables[row], seats[row], plans[:count], scores[starts[row] :])


class ValueAgent(Agent):
    """`source` is a weights file, a run directory, or the network's tensors."""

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
