"""Racing: a variation stays in the search while more rollouts of it are worth their cost.

Their worth is the expected value of sample information, if its rollouts were doubled (Frazier, Powell and
Dayanik, 2008). So a clear decision, or a game that is all but decided, takes little of the effort.
"""

import math

from ink_agents.players.search.params import SearchParams
from ink_agents.players.search.rollouts import mean_chance, worth_of
from ink_agents.players.search.variations import VARIATION
from ink_env.kernels import Array, copy_record, kernel, local_record

# Until the rollouts show the noise of one, it is taken to be this in an even game, with this much weight.
USUAL_NOISE, USUAL_FREEDOM = 0.12, 12
POSITIONS_A_ROLLOUT = 40


@kernel
def _expected_gain(deficit: float, spread: float) -> float:
    """The mean of max(0, x), for a normal x that falls short by `deficit` on average."""
    z = deficit / spread
    return spread * (math.exp(-z * z / 2) / math.sqrt(2 * math.pi) - z * math.erfc(z / math.sqrt(2)) / 2)


@kernel
def race(variations: Array, squares: float, freedom: int, params: SearchParams) -> int:
    """Move the sorted variations that stay to the front, in their order, and count them.

    `squares` adds up the rollouts' squared surprises, which have so many degrees of `freedom`.
    """
    best, moving = variations[0], local_record(VARIATION)
    chance, count = mean_chance(best, params), best.rollouts + params.prior
    usual = USUAL_NOISE * math.sqrt(4 * chance * (1 - chance)) + params.margin / 2
    spread = math.sqrt((squares + USUAL_FREEDOM * usual**2) / (freedom + USUAL_FREEDOM) / count)
    lead, alive = worth_of(best, params), 1
    for index in range(1, len(variations)):
        gain = _expected_gain(lead - worth_of(variations[index], params), spread)
        if gain > params.price * count * POSITIONS_A_ROLLOUT:
            copy_record(moving, variations[index])
            for place in range(index, alive, -1):
                copy_record(variations[place], variations[place - 1])
            copy_record(variations[alive], moving)
            alive += 1
    return alive
