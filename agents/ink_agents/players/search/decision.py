"""The champion's search of one decision: rollouts of the best variations, until one opening is left.

The variations are thinned out by racing, or by sequential halving (Karnin, Koren and Somekh, 2013).
"""

from collections.abc import Iterator

import numpy as np

from ink_agents.players.search.params import SearchParams
from ink_agents.players.search.racing import race, sign_variations
from ink_agents.players.search.rollouts import roll_out, sort_variations
from ink_agents.players.search.variations import VARIATION, Variation, beam_search, opening_of
from ink_agents.players.shortlist.ranking_cache import RankingCache
from ink_agents.players.value_net.evaluator import chance_of
from ink_env import Batch
from ink_env.kernels import Array, Bool, Float64, Int64, Seats, Struct, Table, dtype_of, kernel

# Compiled code cannot be interrupted, so it works on a few games, for so many positions each, at one call.
GAMES_A_CALL = 32
POSITIONS_A_CALL = 10_000


class Progress(Struct):
    """How far the search of one decision has come."""

    found: Int64  # variations; 0 before the beam search
    alive: Int64
    share: Int64  # positions for each round. A race is one round
    goal: Int64  # the count of positions at which this round ends
    rollouts: Int64
    variances: Float64  # added up over the determinizations
    finished: Bool
    cache: RankingCache


PROGRESS = dtype_of(Progress)


@kernel
def _begin_alike(variations: Array) -> bool:
    alike = True
    for variation in variations:
        alike &= opening_of(variation) == opening_of(variations[0])
    return alike


@kernel
def _effort_worth_spending(best: Variation, params: SearchParams) -> int:
    """A better move gains the most in an even game, and little in one that is all but decided."""
    chance = chance_of(best.logit)
    return int(params.effort * (4 * chance * (1 - chance)) ** params.effort_exponent)


@kernel
def _begin(
    table: Table, seats: Seats, network: Array, params: SearchParams, variations: Array, progress: Progress
) -> None:
    cache = progress.cache
    breadth = params.last if table.turn == table.last_turn else params.now
    progress.found = beam_search(table, seats, network, breadth, variations[: params.variations], cache)
    alive = 1
    while alive < progress.found and variations[alive].score > variations[0].score - params.gap:
        alive += 1
    rounds = 1
    while params.sampling_cost == 0 and 1 << rounds < params.variations:
        rounds += 1
    sign_variations(table, seats, variations[:alive])
    progress.alive = alive
    progress.share = (_effort_worth_spending(variations[0], params) - cache.positions) // rounds
    progress.goal = cache.positions + progress.share
    progress.finished = progress.share <= 0 or _begin_alike(variations[:alive])


@kernel
def _thin_out(table: Table, alive: Array, params: SearchParams, progress: Progress) -> None:
    ends_round = progress.cache.positions >= progress.goal
    if params.sampling_cost > 0:
        sort_variations(alive, params)
        progress.alive = 1 if ends_round else race(table, alive, progress.variances, params)
    elif ends_round:
        sort_variations(alive, params)
        progress.alive = (progress.alive + 1) // 2
        progress.goal = progress.cache.positions + progress.share
    progress.finished = _begin_alike(alive[: progress.alive])


@kernel
def _advance_rows(
    tables: Array,
    seats: Array,
    keys: Array,
    variations: Array,
    progresses: Array,
    network: Array,
    params: SearchParams,
    positions: int,
) -> None:
    """Take each search that is not finished about so many `positions` further."""
    for row in range(len(tables)):
        table, progress, cache = tables[row], progresses[row], progresses[row].cache
        pause = cache.positions + positions
        if progress.found == 0 and not progress.finished:
            _begin(table, seats[row], network, params, variations[row], progress)
        while not progress.finished and cache.positions < pause:
            alive, index = variations[row, : progress.alive], progress.rollouts
            variance = roll_out(table, seats[row], alive, keys[row], index, network, params, cache)
            progress.variances += variance * (index > 0)  # the first shows the network's errors too
            progress.rollouts += 1
            _thin_out(table, alive, params, progress)


def search(batch: Batch, keys: Array, network: Array, params: Array) -> Iterator[Array]:
    """For each game, its variations, best first. A finished game has none."""
    size = GAMES_A_CALL * batch.threads
    for start in range(0, len(batch), size):
        rows = np.arange(start, min(start + size, len(batch)))
        games = batch.copy(rows)  # so that no other thread can move them between two calls
        progresses = np.zeros(len(games), PROGRESS)
        variations = np.zeros((len(games), params["variations"][0]), VARIATION)
        progresses["finished"] = games.over
        while not progresses["finished"].all():
            games.run(
                _advance_rows, [keys[rows], variations, progresses], network, params[0], POSITIONS_A_CALL
            )
        yield from (row[:found] for row, found in zip(variations, progresses["found"], strict=True))
