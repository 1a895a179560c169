"""The champion's search: sequential halving (Karnin, Koren and Somekh, 2013) over the best variations.

Each rollout is a determinization: the hidden order is redrawn, and the game is played on as `value` would.
All variations meet the same determinizations, which is the method of common random numbers.
"""

import numpy as np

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
from ink_agents.players.shortlist.ranking_cache import RANKING_CACHE, RankingCache, clear_cache
from ink_agents.players.value_net.evaluator import MARGIN_WEIGHT, chance_of, is_settled, settled_value
from ink_env.kernels import (
    SEAT,
    TABLE,
    Array,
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
    resolve_chance,
)
from ink_env.pieces import MAX_PLAYERS

MIN_COST = 4  # so that rollouts which need no network still use up the effort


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


SEARCH_PARAMS = dtype_of(SearchParams)


def params_for(effort: int) -> Array:
    """Shape (1,). Strength moves with the effort and the thrift, and hardly with the rest."""
    params = np.zeros(1, SEARCH_PARAMS)
    settings = {
        "effort": effort,
        "variations": 24 if effort >= 4000 else 12,
        "finalists": 3,
        "gap": 1.2,
        "prior": 2.0,
        "margin": 0.02,
        "thrift": 0.25,
        "now": breadth_of(shortlist=64, later_shortlist=12, per_tile=16, beam=24, gap=1.5, per_opening=5),
        "last": breadth_of(shortlist=128, later_shortlist=32, per_tile=32, beam=64, gap=100.0, per_opening=3),
        "later": breadth_of(shortlist=6, later_shortlist=4, per_tile=3, beam=1, gap=0.0, per_opening=1),
    }
    for name, value in settings.items():
        params[name] = value
    return params


@kernel
def _play_on(
    table: Table,
    seats: Seats,
    player: int,
    last_turn: int,
    network: Array,
    params: SearchParams,
    cache: RankingCache,
) -> tuple[float, float]:
    """The logit and the margin once all have played their best, up to `player`'s move in `last_turn`."""
    variations = local_array(1, VARIATION)
    while True:
        resolve_chance(table, seats)
        if is_settled(table, seats, player):
            return settled_value(table, seats, player)
        beam_search(table, seats, network, params.later, variations, cache)
        variation = variations[0]
        if table.turn >= last_turn and table.player == table.mover == player:
            return variation.logit, (variation.score - variation.logit) / MARGIN_WEIGHT
        follow_variation(table, seats, variation)


@kernel
def variation_chance(variation: Variation, params: SearchParams) -> float:
    return (variation.chances + params.prior * chance_of(variation.logit)) / (
        variation.rollouts + params.prior
    )


@kernel
def variation_worth(variation: Variation, params: SearchParams) -> float:
    margins = variation.margins + params.prior * (variation.score - variation.logit) / MARGIN_WEIGHT
    return variation_chance(variation, params) + params.margin * margins / (variation.rollouts + params.prior)


@kernel
def _sort_variations(variations: Array, params: SearchParams) -> None:
    moving = local_record(VARIATION)
    for index in range(1, len(variations)):
        copy_record(moving, variations[index])
        place = index
        while place > 0 and variation_worth(variations[place - 1], params) < variation_worth(moving, params):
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
    last_turn = table.turn + (2 if len(variations) <= params.finalists else 1)
    for variation in variations:
        copy_game(played, played_seats, determinized, seats)
        follow_variation(played, played_seats, variation)
        logit, margin = _play_on(played, played_seats, table.player, last_turn, network, params, cache)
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
def search(
    table: Table, seats: Seats, key: int, network: Array, params: SearchParams, variations: Array
) -> int:
    """Fill `variations` (MAX_VARIATIONS long), best first, and return how many there are."""
    cache = local_record(RANKING_CACHE)
    clear_cache(cache)
    breadth = params.last if table.turn == table.last_turn else params.now
    count = beam_search(table, seats, network, breadth, variations[: params.variations], cache)
    alive = 1
    while alive < count and variations[alive].score > variations[0].score - params.gap:
        alive += 1
    rounds = 1
    while 1 << rounds < params.variations:
        rounds += 1
    share = (_effort_worth_spending(variations[0], params) - cache.positions) // rounds
    rollouts = 0
    while share > 0 and not _begin_alike(variations[:alive]):
        goal = cache.positions + share
        while cache.positions < goal:
            _roll_out(table, seats, variations[:alive], mix(key, rollouts), network, params, cache)
            rollouts += 1
        _sort_variations(variations[:alive], params)
        alive = (alive + 1) // 2
    return count
