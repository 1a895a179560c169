"""Rollouts of a decision's variations, and what they say each is worth.

Each rollout is a determinization: the hidden order is redrawn, and the game is played on as `value` would.
All variations meet the same determinizations, which is the method of common random numbers.
"""

from ink_agents.algorithms.shortlist.macro_actions import copy_game
from ink_agents.algorithms.shortlist.ranking_cache import RankingCache
from ink_agents.algorithms.value.network.evaluator import MARGIN_WEIGHT, chance_of
from ink_agents.algorithms.value.search.lookahead import play_on
from ink_agents.algorithms.value.search.params import SearchParams
from ink_agents.algorithms.value.search.variations import (
    VARIATION,
    Variation,
    follow_variation,
)
from ink_env.kernels import (
    SEAT,
    TABLE,
    Array,
    Seats,
    Table,
    copy_record,
    determinize,
    kernel,
    local_array,
    local_record,
)
from ink_env.pieces import MAX_PLAYERS

MIN_COST = 4  # so that rollouts which need no network still use up the effort


@kernel
def mean_chance(variation: Variation, params: SearchParams) -> float:
    own = params.prior * chance_of(variation.logit)
    return (variation.chances + own) / (variation.rollouts + params.prior)


@kernel
def worth_of(variation: Variation, params: SearchParams) -> float:
    margins = variation.margins + params.prior * (variation.score - variation.logit) / MARGIN_WEIGHT
    return mean_chance(variation, params) + params.margin * margins / (variation.rollouts + params.prior)


@kernel
def sort_variations(variations: Array, params: SearchParams) -> None:
    moving = local_record(VARIATION)
    for index in range(1, len(variations)):
        copy_record(moving, variations[index])
        place, worth = index, worth_of(moving, params)
        while place > 0 and worth_of(variations[place - 1], params) < worth:
            copy_record(variations[place], variations[place - 1])
            place -= 1
        copy_record(variations[place], moving)


@kernel
def roll_out(
    table: Table,
    seats: Seats,
    variations: Array,
    key: int,
    index: int,
    network: Array,
    params: SearchParams,
    cache: RankingCache,
) -> float:
    """Play every variation on in determinization `index`, so that luck cancels between them.

    Returns the variance of their surprises. There must be two or more.
    """
    determinized, played = local_record(TABLE), local_record(TABLE)
    played_seats = local_array(MAX_PLAYERS, SEAT)
    copy_record(determinized, table)
    determinize(determinized, key, index)
    first = table.turn + 1
    surprises = squares = 0.0
    for variation in variations:
        copy_game(played, played_seats, determinized, seats)
        follow_variation(played, played_seats, variation)
        chances, margins, rest = 0.0, 0.0, 1.0
        for horizon in range(first, first + params.turns):
            breadth = params.later if horizon == first else params.latest
            logit, margin = play_on(
                played, played_seats, table.player, horizon, network, breadth, params.later_last, cache
            )
            logit += params.crossing_bonus * variation.crossing
            weight = rest if horizon == first + params.turns - 1 else rest * (1 - params.decay)
            chances += weight * chance_of(logit)
            margins += weight * margin
            rest -= weight
        expected = worth_of(variation, params)
        surprise = chances + params.margin * margins - expected
        surprises, squares = surprises + surprise, squares + surprise**2
        variation.rollouts += 1
        variation.chances += chances
        variation.margins += margins
        cache.positions += MIN_COST
    return (squares - surprises**2 / len(variations)) / (len(variations) - 1)
