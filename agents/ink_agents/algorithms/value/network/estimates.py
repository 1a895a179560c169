"""The network's estimates for whole batches: of positions, of afterstates and of every legal action."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ink_agents.algorithms.shortlist.macro_actions import MACRO_ACTION, MAX_MACROS, NO_ACTION, best_macro
from ink_agents.algorithms.shortlist.preferences import macros_from
from ink_agents.algorithms.shortlist.ranking_cache import RANKING_CACHE, RankingCache, clear_cache
from ink_agents.algorithms.value.network.evaluator import (
    CERTAIN,
    MARGIN_WEIGHT,
    evaluate,
    evaluate_macro,
    score_by_network,
    score_of,
)
from ink_env import Batch
from ink_env.checks.numbers import whole_numbers
from ink_env.kernels import (
    CROSS,
    OVER,
    TOKEN_DUE,
    Array,
    Seats,
    Table,
    kernel,
    local_array,
    local_record,
)

# The macro-actions that the network judges at a decision, and the most that may place one tile.
SHORTLIST = 48
PER_TILE = 16

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Estimates:
    """The log-odds of winning and the margins of some positions."""

    logits: Floats
    margins: Floats
    turns_left: NDArray[np.int64]  # after each one's own
    rows: NDArray[np.int64]  # of the batch that they come from

    @property
    def scores(self) -> Floats:
        """What `value` chooses by."""
        return self.logits + MARGIN_WEIGHT * self.margins

    @property
    def settled(self) -> NDArray[np.bool_]:
        """Where the game is over, so that the result is a fact and needs no link."""
        return np.abs(self.logits) >= CERTAIN


def sigmoid(logits: Floats) -> Floats:
    return np.exp(-np.logaddexp(0, -logits))


def turns_after(batch: Batch, turns: NDArray[np.int64]) -> NDArray[np.int64]:
    """Shape (N,): how many turns each game has after the one given."""
    return np.maximum(batch.tables["last_turn"] - turns, 0)


@kernel
def _estimate(
    table: Table, seats: Seats, action: int, network: Array, macros: Array, cache: RankingCache
) -> tuple[float, float]:
    """The logit and the margin after `action` or, for NO_ACTION, of the position as it stands."""
    if table.phase == TOKEN_DUE and table.player == table.mover:
        action = CROSS  # the network knows a crossing only together with the tile that follows it
    elif table.phase >= OVER:
        return evaluate(table, seats, table.player, False, network)
    if action == NO_ACTION:
        count = score_by_network(table, seats, network, SHORTLIST, PER_TILE, macros, cache)
    else:
        width = SHORTLIST if action == CROSS else PER_TILE
        count = macros_from(table, seats, action, network, width, macros, cache)
        for macro in macros[:count]:
            logit, margin = evaluate_macro(table, seats, macro, network)
            macro.logit, macro.score = logit, score_of(logit, margin)
    best = macros[best_macro(macros, count)]
    return best.logit, (best.score - best.logit) / MARGIN_WEIGHT


@kernel
def _estimate_rows(
    tables: Array,
    seats: Array,
    starts: Array,
    stops: Array,
    actions: Array,
    logits: Array,
    margins: Array,
    network: Array,
) -> None:
    macros, cache = local_array(MAX_MACROS, MACRO_ACTION), local_record(RANKING_CACHE)
    clear_cache(cache)
    for row in range(len(tables)):
        for at in range(starts[row], stops[row]):
            logits[at], margins[at] = _estimate(tables[row], seats[row], actions[at], network, macros, cache)


def of_positions(batch: Batch, network: Array) -> Estimates:
    """Shape (N,). A decision is worth what the macro-action that `value` would play is worth."""
    return _estimates(batch, np.full(len(batch), NO_ACTION), np.arange(len(batch) + 1), network)


def of_actions(batch: Batch, actions: ArrayLike, network: Array) -> Estimates:
    """Shape (N,): after one action in each game. An illegal one raises IllegalMove."""
    checked = whole_numbers(actions, len(batch), "actions")
    with batch.lock:
        batch.copy().step(checked)
        return _estimates(batch, checked, np.arange(len(batch) + 1), network)


def of_legal_actions(batch: Batch, network: Array) -> Estimates:
    """One for each action of `batch.legal_actions()`. A tile is worth what its best placement is worth."""
    with batch.lock:
        actions, offsets = batch.legal_actions()
        return _estimates(batch, actions.astype(np.int64), offsets, network)


def _estimates(batch: Batch, actions: Array, offsets: Array, network: Array) -> Estimates:
    logits, margins = np.empty((2, len(actions)))
    batch.run(_estimate_rows, [offsets[:-1], offsets[1:]], actions, logits, margins, network)
    rows = np.repeat(np.arange(len(batch)), np.diff(offsets))
    return Estimates(logits, margins, turns_after(batch, batch.turn)[rows], rows)
