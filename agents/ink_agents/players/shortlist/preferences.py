"""From the scores of macro-actions to a score for each legal action."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ink_agents.players.shortlist.macro_actions import MAX_MACROS, opening_action
from ink_env import Batch
from ink_env.kernels import MAX_LEGAL, Array, Seats, Table, kernel, list_legal, local_array, run_sliced

WIDEST = MAX_MACROS // 2
UNLISTED_PENALTY = 1.0


@kernel
def note_preferences(table: Table, seats: Seats, macros: Array, scores: Array) -> None:
    """Each action scores as its best macro. One that was not shortlisted scores below them all."""
    legal = local_array(MAX_LEGAL, np.int16)
    worst = macros[0].score
    for macro in macros:
        worst = min(worst, macro.score)
    for index in range(list_legal(table, seats, legal)):
        score = worst - UNLISTED_PENALTY
        for macro in macros:
            if opening_action(macro) == legal[index]:
                score = max(score, macro.score)
        scores[index] = score


def preferences_by(prefer_rows: Callable[..., None], batch: Batch, *shared: Any) -> NDArray[np.float32]:
    """Run `prefer_rows(tables, seats, starts, scores, *shared)` over a batch."""
    actions, offsets = batch.legal_actions()
    scores = np.empty(len(actions), np.float32)
    run_sliced(prefer_rows, batch.threads, (batch.tables, batch.seats, offsets[:-1]), scores, *shared)
    return scores
