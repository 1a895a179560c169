"""From the scores of plans to a score for each legal action."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ink_agents.players.plans import MAX_PLANS, opening_action
from ink_env import Batch
from ink_env._compile.threads import run_sliced
from ink_env.kernels import MAX_LEGAL, Array, Seats, Table, kernel, list_legal, local_array

WIDEST = MAX_PLANS // 2
UNLISTED_PENALTY = 1.0


@kernel
def note_preferences(table: Table, seats: Seats, plans: Array, scores: Array) -> None:
    """Each action scores as its best plan. One that was not shortlisted scores below them all."""
    legal = local_array(MAX_LEGAL, np.int16)
    worst = plans[0].score
    for plan in plans:
        worst = min(worst, plan.score)
    for index in range(list_legal(table, seats, legal)):
        score = worst - UNLISTED_PENALTY
        for plan in plans:
            if opening_action(plan) == legal[index]:
                score = max(score, plan.score)
        scores[index] = score


def preferences_by(prefer_rows: Callable[..., None], batch: Batch, *shared: Any) -> NDArray[np.float32]:
    """Run `prefer_rows(tables, seats, starts, scores, *shared)` over a batch."""
    actions, offsets = batch.legal_actions()
    scores = np.empty(len(actions), np.float32)
    run_sliced(prefer_rows, batch.threads, (batch.tables, batch.seats, offsets[:-1]), scores, *shared)
    return scores
