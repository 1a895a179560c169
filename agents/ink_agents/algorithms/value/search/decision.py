"""The champion's search of one decision: rollouts of the best variations, raced until one opening is left."""

from collections.abc import Iterator

import numpy as np

from ink_agents.algorithms.shortlist.ranking_cache import RankingCache
from ink_agents.algorithms.value.search.params import SearchParams
from ink_agents.algorithms.value.search.racing import race, sign_variations
from ink_agents.algorithms.value.search.rollouts import roll_out, sort_variations
from ink_agents.algorithms.value.search.variations import VARIATION, beam_search, opening_of
from ink_env import Batch
from ink_env.kernels import Array, Bool, Float64, Int64, Seats, Struct, Table, dtype_of, kernel

# Compiled code cannot be interrupted, so it works on a few games, for so many positions each, at one call.
GAMES_A_CALL = 32
POSITIONS_A_CALL = 10_000


class Progress(Struct):
    """How far the search of one decision has come."""

    found: Int64  # variations; 0 before the beam search
    alive: Int64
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
def _begin(
    table: Table, seats: Seats, network: Array, params: SearchParams, variations: Array, progress: Progress
) -> None:
    cache = progress.cache
    breadth = params.last if table.turn == table.last_turn else params.now
    progress.found = beam_search(table, seats, network, breadth, variations[: params.variations], cache)
    alive = 1
    while alive < progress.found and variations[alive].score > variations[0].score - params.gap:
        alive += 1
    sign_variations(table, seats, variations[:alive])
    progress.alive = alive
    progress.finished = cache.positions >= params.effort or _begin_alike(variations[:alive])


@kernel
def _thin_out(table: Table, alive: Array, params: SearchParams, progress: Progress) -> None:
    sort_variations(alive, params)
    is_spent = progress.cache.positions >= params.effort
    progress.alive = 1 if is_spent else race(table, alive, progress.variances, params)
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
