"""Win rates with the luck of the draw taken out, by the method of control variates.

Each game gets a few measures of its luck, all with mean zero. Its result is corrected by a weighted sum of
them. The weights are fitted to the other games alone, so the correction has mean zero too, and a judge that
knows nothing only earns weights near zero.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ink_agents.agent import track_of
from ink_agents.algorithms.value.network.estimates import Estimates, Floats, sigmoid
from ink_agents.algorithms.value.search.lookahead import GREEDY, SEARCHING
from ink_agents.analysis.judge import Judge
from ink_agents.analysis.luck import LuckMeter, has_revealed
from ink_agents.evaluation.statistics import Z, wilson
from ink_agents.matches.chunks import Chunk
from ink_agents.matches.outcomes import Outcomes
from ink_env.seeds import derive

# The log-odds that a player loses in each turn against the network: a stronger one, its equal, a weaker one.
HANDICAPS = np.array([-0.15, 0.0, 0.25])
FEWEST_GAMES = 10  # to fit weights to
RIDGE = 0.25
DOUBT = 1.0  # added to both sums of squares, so that a handful of wins or losses cannot vouch for a gain
_STREAM = 1 << 45  # of a game's seed


def luck_of(judge: Judge, chunk: Chunk, outcomes: Outcomes) -> Floats:
    """Shape (games, handicaps), for the finished games of a solo chunk. It is not the agent's time."""
    if not len(outcomes):
        return np.zeros((0, len(HANDICAPS)))
    breadths = SEARCHING if track_of(chunk.seating[0].agent) == "search" else GREEDY
    meter, keys = LuckMeter(judge.agent.network, breadths, _worths), derive(outcomes.seeds, _STREAM)
    batch = outcomes.starts(chunk.task)
    luck = meter.of_deals(batch, keys)
    for number, (rows, moves) in enumerate(outcomes.replay(batch), 1):
        before, after = batch.copy(rows), batch.copy(rows)
        after.step(moves)
        drew = has_revealed(before, after)
        futures = derive(keys[rows[drew]], -1 - number)
        luck[rows[drew]] += meter.of_reveals(before.copy(drew), moves[drew], after.copy(drew), futures)
    return luck.round(6)


def _worths(estimates: Estimates) -> Floats:
    return sigmoid(estimates.logits[..., None] - estimates.turns_left[..., None] * HANDICAPS)


def adjusted_results(won: NDArray[np.bool_], luck: Floats) -> Floats:
    """Shape (games,): each result less its luck, weighted by a ridge regression that leaves that game out."""
    if len(won) < FEWEST_GAMES:
        return won.astype(float)
    terms = np.column_stack([luck, np.ones(len(won))])
    inverse = np.linalg.inv(terms.T @ terms + np.diag([RIDGE] * luck.shape[1] + [0]))
    weights, pulls = inverse @ terms.T @ won, terms @ inverse
    misses = (won - terms @ weights) / (1 - (pulls * terms).sum(axis=1))
    left_out = weights - pulls * misses[:, None]  # by the Sherman–Morrison formula
    return won - (luck * left_out[:, :-1]).sum(axis=1)


def adjusted_rate(won: NDArray[np.bool_], adjusted: Floats) -> dict[str, Any]:
    """The interval is Wilson's, for as many plain games as would give the same variance."""
    games, rate = len(won), float(np.clip(adjusted.mean(), 0, 1))
    gain = float((games * won.var() + DOUBT) / (games * adjusted.var() + DOUBT))
    return {
        "win_rate": rate,
        "interval": list(wilson(rate * (games * gain), games * gain)),
        "variance_ratio": gain,
    }


def adjusted_difference(first: Floats, second: Floats) -> dict[str, Any]:
    """As in the plain interval, one made-up deal is added for each agent to win alone."""
    difference, padded = float(np.clip((first - second).mean(), -1, 1)), np.append(first - second, [1, -1])
    centre, half = float(padded.mean()), Z * float(padded.std()) / math.sqrt(len(padded))
    return {"difference": difference, "interval": [max(-1.0, centre - half), min(1.0, centre + half)]}
