"""Playing a position on for a turn or two, in futures whose hidden order is redrawn."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ink_agents.algorithms.shortlist.macro_actions import copy_game
from ink_agents.algorithms.shortlist.ranking_cache import RANKING_CACHE, RankingCache, clear_cache
from ink_agents.algorithms.value.network.estimates import PER_TILE, SHORTLIST, Estimates, sigmoid, turns_after
from ink_agents.algorithms.value.network.evaluator import CERTAIN, MARGIN_WEIGHT, is_settled, settled_value
from ink_agents.algorithms.value.search.variations import (
    BREADTH,
    VARIATION,
    Breadth,
    beam_search,
    breadth_of,
    follow_variation,
)
from ink_env import Batch
from ink_env.kernels import (
    SEAT,
    TABLE,
    Array,
    Seats,
    Table,
    kernel,
    local_array,
    local_record,
    redraw,
    resolve_chance,
)
from ink_env.pieces import MAX_PLAYERS

PRIOR = 2.0  # the futures that the network's own opinion of a variation counts as
TURN_WORTH = 0.02  # the chance of winning that a turn of margin is worth, when variations are compared
APPRAISED_TURNS = 2
FUTURES_A_CALL = 2048  # compiled code cannot be interrupted

_NARROW = breadth_of(shortlist=6, later_shortlist=4, per_tile=3, beam=1, gap=0.0, per_opening=1)
# In the last turn only a win counts, and a narrow search misses many that the champion finds.
_LAST_TURN = breadth_of(shortlist=16, later_shortlist=6, per_tile=4, beam=4, gap=100.0, per_opening=1)
# Two ways of playing on, each a breadth for the earlier turns and one for the last.
SEARCHING = np.array([_NARROW, _LAST_TURN], BREADTH)
GREEDY = np.array(
    [
        breadth_of(shortlist=16, later_shortlist=16, per_tile=6, beam=1, gap=0.0, per_opening=1),
        breadth_of(
            shortlist=SHORTLIST, later_shortlist=SHORTLIST, per_tile=PER_TILE, beam=1, gap=0.0, per_opening=1
        ),
    ],
    BREADTH,
)


@kernel
def play_on(
    table: Table,
    seats: Seats,
    player: int,
    horizon: int,
    network: Array,
    breadth: Breadth,
    last_breadth: Breadth,
    cache: RankingCache,
) -> tuple[float, float]:
    """The logit and the margin once all have played their best, through `player`'s move in turn `horizon`."""
    variations = local_array(1, VARIATION)
    while True:
        resolve_chance(table, seats)
        if is_settled(table, seats, player):
            return settled_value(table, seats, player)
        is_last = table.turn == table.last_turn
        beam_search(table, seats, network, last_breadth if is_last else breadth, variations, cache)
        variation = variations[0]
        has_arrived = table.turn >= horizon and table.player == table.mover == player
        follow_variation(table, seats, variation)
        if has_arrived:
            return variation.logit, (variation.score - variation.logit) / MARGIN_WEIGHT


@kernel
def _look_ahead_rows(
    tables: Array,
    seats: Array,
    variations: Array,
    horizons: Array,
    keys: Array,
    logits: Array,
    margins: Array,
    network: Array,
    breadths: Array,
) -> None:
    table, players = local_record(TABLE), local_array(MAX_PLAYERS, SEAT)
    cache = local_record(RANKING_CACHE)
    clear_cache(cache)
    for row in range(len(tables)):
        for future in range(keys.shape[1]):
            copy_game(table, players, tables[row], seats[row])
            redraw(table, keys[row, future])
            follow_variation(table, players, variations[row])
            logits[row, future], margins[row, future] = play_on(
                table, players, tables[row].player, horizons[row], network, breadths[0], breadths[1], cache
            )


def look_ahead(
    batch: Batch,
    variations: Array,
    horizons: NDArray[np.int64],
    keys: NDArray[np.int64],
    network: Array,
    breadths: Array,
) -> Estimates:
    """Shape (N, F): the network's estimates where each game stands in the turn of its horizon.

    Each game follows its variation, and is then played on in the F futures that `keys[N, F]` name.
    """
    logits, margins = np.empty((2, *keys.shape))
    size = batch.threads * max(1, FUTURES_A_CALL // keys.shape[1])
    for start in range(0, len(batch), size):
        sliced = [array[start : start + size] for array in (variations, horizons, keys, logits, margins)]
        batch.copy(start + np.arange(len(sliced[0]))).run(_look_ahead_rows, sliced, network, breadths)
    return Estimates(logits, margins, turns_after(batch, horizons)[:, None], np.arange(len(batch))[:, None])


def futures_of(batch: Batch, variations: Array, keys: NDArray[np.int64], network: Array) -> Estimates:
    """Shape (N, F): the estimates two turns after each game's variation, in the futures `keys[N, F]`."""
    return look_ahead(batch, variations, batch.turn + APPRAISED_TURNS, keys, network, SEARCHING)


def appraisal_of(batch: Batch, variations: Array, futures: Estimates, kept: Any = slice(None)) -> Estimates:
    """Shape (N,): the mean of each variation's own estimate and of those futures that are `kept`."""
    later_logits, later_margins = futures.logits[:, kept], futures.margins[:, kept]
    own_logits = variations["logit"]
    own_margins = (variations["score"] - own_logits) / MARGIN_WEIGHT
    wins = sigmoid(later_logits).sum(axis=1) + PRIOR * sigmoid(own_logits)
    losses = sigmoid(-later_logits).sum(axis=1) + PRIOR * sigmoid(-own_logits)
    logits = np.where(np.abs(own_logits) >= CERTAIN, own_logits, np.log(wins / losses))
    margins = (later_margins.sum(axis=1) + PRIOR * own_margins) / (later_margins.shape[1] + PRIOR)
    return Estimates(logits, margins, turns_after(batch, batch.turn), np.arange(len(batch)))
