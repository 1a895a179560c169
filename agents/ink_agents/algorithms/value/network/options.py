"""The features for the bonuses within reach, each set against the areas that it could help."""

from ink_agents.algorithms.shortlist.linear_score import EFFECT_CODES, Context, shape_of
from ink_agents.algorithms.value.network.edits import REOPENS
from ink_agents.algorithms.value.network.feature_indices import (
    CHAIN_FEATURES,
    OPTION_FEATURES,
    WALLED_FEATURES,
    ActiveFeatures,
    activate,
)
from ink_agents.algorithms.value.network.objectives import AT_REST, IN_TURN, earned_effects, encode_objectives
from ink_agents.algorithms.value.network.prospects import Prospects
from ink_env.kernels import (
    TURN_ENDED,
    Survey,
    Table,
    kernel,
    lowest_bit,
    lowest_number,
    objectives_of,
    size_of,
    spots_of,
)

EARNED, ON_OFFER, NEXT_TURN = range(3)  # when a bonus could be had


@kernel
def effects_at_hand(table: Table, context: Context, survey: Survey) -> int:
    """A bit for the bonus that is on offer, and for each that a completion could earn in this turn."""
    effects = (table.effect > 0) << table.effect
    if table.phase != TURN_ENDED:
        for label in range(1, survey.area_count + 1):
            effects |= earned_effects(context, survey.summaries[label])
    return effects


@kernel
def encode_options(
    table: Table, context: Context, survey: Survey, prospects: Prospects, active: ActiveFeatures
) -> None:
    """With no bonus at hand, they are those that the next tile could earn."""
    at_hand = prospects.effects_at_hand
    for label in range(1, survey.area_count + 1):
        total, summary = survey.colours[label] - 1, survey.summaries[label]
        if objectives_of(summary) == 0:
            continue
        encode_objectives(context, IN_TURN if at_hand else AT_REST, total, summary, active)
        missing, spots = min(shape_of(summary), 3), min(spots_of(summary), 3)
        own, bottles = context.effects[lowest_number(summary)], min(prospects.bottles_beside[label], 3)
        effects = at_hand if at_hand else prospects.next_effects
        while effects:
            effect = lowest_bit(effects)
            effects &= effects - 1
            when = ON_OFFER if effect == table.effect else EARNED if at_hand else NEXT_TURN
            option = when * EFFECT_CODES + effect
            if size_of(summary) > 1:
                kind = (option * 4 + missing) * 6 + min(size_of(summary) - 2, 5)
                activate(active, total, OPTION_FEATURES + kind * 4 + spots)
            if missing < 3:
                kind = ((when == NEXT_TURN) * EFFECT_CODES + effect) * EFFECT_CODES + own
                activate(active, total, CHAIN_FEATURES + kind * 3 + missing)
            if bottles > 0 and REOPENS >> effect & 1:
                kind = (option * 3 + bottles - 1) * 4 + missing
                activate(active, total, WALLED_FEATURES + kind * 4 + spots)
