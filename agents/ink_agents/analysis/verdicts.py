"""Whether a move that looks costly is a mistake, or only the noise of its appraisal."""

import numpy as np

from ink_agents.algorithms.value.champion import ChampionAgent
from ink_agents.algorithms.value.search.lookahead import appraisal_of
from ink_agents.analysis.results import COSTLY_TURNS, TURNING_POINT
from ink_env import Batch
from ink_env.kernels import Array

TRIALS = (2, 10)  # the futures of each trial, as multiples of an appraisal's
BLOCKS = 16  # of futures, for the jackknife
STANDARD_ERRORS = 3.0


def is_costly(loss: float, turns_lost: float) -> bool:
    return loss >= TURNING_POINT or turns_lost >= COSTLY_TURNS


def is_mistake(agent: ChampionAgent, starts: Batch, variations: Array, has_chances: bool) -> bool:
    """Whether the second of two variations is costly beside the first, by more than the error.

    The futures are fresh, since those that made the move a suspect may have been unkind to it.
    """
    for draw, times in enumerate(TRIALS, 1):
        futures = agent.futures(starts, variations, times, draw)
        blocks = np.arange(futures.logits.shape[1]) % BLOCKS
        appraisals = [appraisal_of(starts, variations, futures, blocks != block) for block in range(BLOCKS)]
        worths = np.array(
            [
                (agent.calibration.chances("appraisal", each, starts) * has_chances, each.margins)
                for each in appraisals
            ]
        )
        costs = worths[..., 0] - worths[..., 1]  # (BLOCKS, 2)
        cost, error = costs.mean(axis=0), STANDARD_ERRORS * np.sqrt(BLOCKS - 1) * costs.std(axis=0)
        if is_costly(*(cost - error)):
            return True
        if not is_costly(*(cost + error)):
            break
    return False
