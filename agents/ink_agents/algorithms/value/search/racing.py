"""Racing: a variation stays in the search while more rollouts of it are worth their cost.

Their worth is the expected value of sample information, if its rollouts were doubled (Frazier, Powell and
Dayanik, 2008). So a clear decision, or a game that is all but decided, takes little of the effort.
"""

import math

from ink_agents.algorithms.shortlist.macro_actions import copy_game
from ink_agents.algorithms.value.search.params import SearchParams
from ink_agents.algorithms.value.search.rollouts import mean_chance, worth_of
from ink_agents.algorithms.value.search.variations import VARIATION, follow_variation
from ink_env.kernels import (
    SEAT,
    TABLE,
    Array,
    Seats,
    Table,
    bottles_left,
    copy_record,
    kernel,
    local_array,
    local_record,
    mix,
)
from ink_env.pieces import MAX_PLAYERS

# Until the rollouts show the noise of one, it is taken to be this in an even game, with this much weight.
PRIOR_DEVIATION, PRIOR_DEGREES_OF_FREEDOM = 0.25, 1.5
LATE_NOISE = 0.7  # more, over the turns left: near the end a rollout is an outright win or loss
CORRELATED_NOISE_RATIO = (
    0.25  # the share of it between variations of one signature, which meet the same tiles
)
POSITIONS_A_ROLLOUT = 40


@kernel
def _expected_gain(deficit: float, spread: float) -> float:
    """The mean of max(0, x), for a normal x that falls short by `deficit` on average."""
    z = deficit / spread
    return spread * (math.exp(-z * z / 2) / math.sqrt(2 * math.pi) - z * math.erfc(z / math.sqrt(2)) / 2)


@kernel
def sign_variations(table: Table, seats: Seats, variations: Array) -> None:
    """Hash what each variation leaves besides the painting: the wheel, the phase and the player's stock."""
    after, after_seats = local_record(TABLE), local_array(MAX_PLAYERS, SEAT)
    for variation in variations:
        copy_game(after, after_seats, table, seats)
        follow_variation(after, after_seats, variation)
        seat = after_seats[table.player]
        signature = mix(mix(after.phase, seat.inkwell), mix(bottles_left(seat), seat.reserved_count))
        for face in after.wheel:
            signature = mix(signature, face)
        variation.signature = signature


@kernel
def race(table: Table, variations: Array, variances: float, params: SearchParams) -> int:
    """Move the sorted variations that stay to the front, in their order, and count them.

    `variances` adds up the variance between their surprises, in each rollout but the first.
    """
    best, moving = variations[0], local_record(VARIATION)
    chance, count = mean_chance(best, params), best.rollouts + params.prior
    lateness = 1 + LATE_NOISE / max(1, table.last_turn - table.turn)
    usual = PRIOR_DEVIATION * lateness * math.sqrt(4 * chance * (1 - chance)) + params.margin / 2
    lead, alive = worth_of(best, params), 1
    for index in range(1, len(variations)):
        noise = usual * (CORRELATED_NOISE_RATIO if variations[index].signature == best.signature else 1.0)
        variance = (variances + PRIOR_DEGREES_OF_FREEDOM * noise**2) / (
            best.rollouts - 1 + PRIOR_DEGREES_OF_FREEDOM
        )
        gain = _expected_gain(lead - worth_of(variations[index], params), math.sqrt(variance / count))
        if gain > params.sampling_cost * count * POSITIONS_A_ROLLOUT:
            copy_record(moving, variations[index])
            for place in range(index, alive, -1):
                copy_record(variations[place], variations[place - 1])
            copy_record(variations[alive], moving)
            alive += 1
    return alive
