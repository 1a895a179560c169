"""The features for each objective of an area, where the others know only the easiest.

An area with several objectives offers a choice of bonuses, and may be completed twice.
"""

from ink_agents.algorithms.shortlist.linear_score import EFFECT_CODES, Context
from ink_agents.algorithms.value.network.feature_indices import (
    CHOICE_FEATURES,
    OBJECTIVE_FEATURES,
    REMAINDER_FEATURES,
    ActiveFeatures,
    activate,
)
from ink_env.kernels import kernel, lowest_bit, objectives_of, size_of, spots_of
from ink_env.pieces import MIN_NUMBER

# Which area it is: one of the painting with a bonus at hand or without, or one that a move would make.
IN_TURN, AT_REST, JOINED, PREVIEWED, EDITED, EDITED_NEXT = range(6)


@kernel
def encode_objectives(
    context: Context, source: int, total: int, summary: int, active: ActiveFeatures
) -> None:
    """The easiest three. `total` is the sum that they are added to."""
    objectives, size, spots = objectives_of(summary), size_of(summary), spots_of(summary)
    easiest = 0
    for rank in range(3):
        if objectives == 0:
            return
        byte = lowest_bit(objectives) >> 3
        objectives -= 1 << 8 * byte
        effect, missing = context.effects[MIN_NUMBER + byte], min(max(MIN_NUMBER + byte - size, 0), 3)
        if rank > 0 or source > AT_REST:
            kind = ((source * 2 + (rank > 0)) * EFFECT_CODES + effect) * 4 + missing
            activate(active, total, OBJECTIVE_FEATURES + kind * 5 + min(spots, 4))
        if rank == 0:
            easiest = effect
        elif rank == 1:
            is_made = source > AT_REST
            kind = (is_made * EFFECT_CODES + easiest) * EFFECT_CODES + effect
            activate(active, total, CHOICE_FEATURES + kind * 2 + (missing > 0))
            kind = (source * 5 + byte) * 6 + min(size - spots - 2, 5)
            activate(active, total, REMAINDER_FEATURES + kind * 5 + min(spots, 4))


@kernel
def earned_effects(context: Context, summary: int) -> int:
    """A bit for the bonus of each objective that the area is large enough for."""
    effects = 0
    for number in range(MIN_NUMBER + 1, min(size_of(summary) + 1, len(context.effects))):
        effects |= (objectives_of(summary) >> 8 * (number - MIN_NUMBER) & 0xFF > 0) << context.effects[number]
    return effects
