"""The champion's search: sequential halving (Karnin, Koren and Somekh, 2013) over the best variations.

Each rollout is a determinization: the hidden order is redrawn, and the game is played on as `value` would.
All variations meet the same determinizations, which is the method of common random numbers.
"""

from collections.abc import Iterator

import numpy as np

from ink_agents.players.search.lookahead import NARROW, PRIOR, TURN_WORTH, play_on
from ink_agents.players.search.variations import (
    VARIATION,
    Breadth,
    Variation,
    beam_search,
    breadth_of,
    follow_variation,
    opening_of,
)
from ink_agents.players.shortlist.macro_actions import copy_game
from ink_agents.players.shortlist.ranking_cache import RankingCache
from ink_agents.players.value_net.evaluator import MARGIN_WEIGHT, chance_of
from ink_env import Batch
from ink_env.kernels import (
    SEAT,
    TABLE,
    Array,
    Bool,
    Float64,
    Int64,
    Seats,
    Struct,
    Table,
    copy_record,
    dtype_of,
    kernel,
    local_array,
    local_record,
    mix,
    redraw,
)
from ink_env.pieces import MAX_PLAYERS

MIN_COST = 4  # so that rollouts which need no network still use up the effort
# Compiled code cannot be interrupted, so it works on a few games, for so many positions each, at one call.
GAMES_A_CALL = 32
POSITIONS_A_CALL = 10_000


class SearchParams(Struct):
    effort: Int64  # positions that the network may judge for one decision
    variations: Int64
    finalists: Int64  # when so few variations remain, rollouts last two more turns, not one
    gap: Float64  # variations that score this far below the best are not tried
    prior: Float64  # the rollouts that the network's own opinion of a variation counts as
    margin: Float64  # the chance of winning that a turn of margin is worth
    thrift: Float64  # how steeply the effort falls as the result grows certain
    now: Breadth
    last: Breadth  # in the last turn, where there is no future to spend the effort on
    later: Breadth  # within a rollout


class Progress(Struct):
    """How far the search of one decision has come."""

    found: Int64  # variations; 0 before the beam search
    alive: Int64
    share: Int64  # positions for each round
    goal: Int64  # the count of positions at which this round ends
    rollouts: Int64
    finished: Bool
    cache: RankingCache


SEARCH_PARAMS = dtype_of(SearchParams)
PROGRESS = dtype_of(Progress)


def params_for(effort: int) -> Array:
    """Shape (1,). Strength moves with the effort and the thrift, and hardly with the rest."""
    params = np.zeros(1, SEARCH_PARAMS)
    settings = {
        "effort": effort,
        "variations": 24 if effort >= 4000 else 12,
        "finalists": 3,
        "gap": 1.2,
        "prior": PRIOR,
        "margin": TURN_WORTH,
        "thrift": 0.25,
        "now": breadth_of(shortlist=64, later_shortlist=12, per_tile=16, beam=24, gap=1.5, per_opening=5),
        "last": breadth_of(shortlist=128, later_shortlist=32, per_tile=32, beam=64, gap=100.0, per_opening=3),
        "later": NARROW,
    }
    for name, value in settings.items():
        params[name] = value
    return params


@kernel
def _variation_chance(variation: Variation, params: SearchParams) -> float:
    return (variation.chances + params.prior * chance_of(variation.logit)) / (
        variation.rollouts + params.prior
    )


@kernel
def _variation_worth(variation: Variation, params: SearchParams) -> float:
    margins = variation.margins + params.prior * (variation.score - variation.logit) / MARGIN_WEIGHT
    return _variation_chance(variation, params) + params.margin * margins / (
        variation.rollouts + params.prior
    )


@kernel
def _sort_variations(variations: Array, params: SearchParams) -> None:
    moving = local_record(VARIATION)
    for index in range(1, len(variations)):
        copy_record(moving, variations[index])
        place = index
        while place > 0 and _variation_worth(variations[place - 1], params) < _variation_worth(
            moving, params
        ):
            copy_record(variations[place], variations[place - 1])
            place -= 1
        copy_record(variations[place], moving)


@kernel
def _begin_alike(variations: Array) -> bool:
    alike = True
    for variation in variations:
        alike &= opening_of(variation) == opening_of(variations[0])
    return alike


@kernel
def _roll_out(
    table: Table,
    seats: Seats,
    variations: Array,
    key: int,
    network: Array,
    params: SearchParams,
    cache: RankingCache,
) -> None:
    """Play every variation on in the same determinization, so that luck cancels between them."""
    determinized, played, played_seats = (
        local_record(TABLE),
        local_record(TABLE),
        local_array(MAX_PLAYERS, SEAT),
    )
    copy_record(determinized, table)
    redraw(determinized, key)
    horizon = table.turn + (2 if len(variations) <= params.finalists else 1)
    for variation in variations:
        copy_game(played, played_seats, determinized, seats)
        follow_variation(played, played_seats, variation)
        logit, margin = play_on(
            played, played_seats, table.player, horizon, network, params.later, params.later, cache
        )
        variation.rollouts += 1
        variation.chances += chance_of(logit)
        variation.margins += margin
        cache.positions += MIN_COST


@kernel
def _effort_worth_spending(best: Variation, params: SearchParams) -> int:
    """A better move gains the most in an even game, and little in one that is all but decided."""
    chance = chance_of(best.logit)
    return int(params.effort * (4 * chance * (1 - chance)) ** params.thrift)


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
    while 1 << rounds < params.variations:
        rounds += 1
    progress.alive = alive
    progress.share = (_effort_worth_spending(variations[0], params) - cache.positions) // rounds
    progress.goal = cache.positions + progress.share
    progress.finished = progress.share <= 0 or _begin_alike(variations[:alive])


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
            alive = variations[row, : progress.alive]
            _roll_out(table, seats[row], alive, mix(keys[row], progress.rollouts), network, params, cache)
            progress.rollouts += 1
            if cache.positions >= progress.goal:
                _sort_variations(alive, params)
                progress.alive = (progress.alive + 1) // 2
                progress.goal = cache.positions + progress.share
                progress.finished = _begin_alike(alive[: progress.alive])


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
