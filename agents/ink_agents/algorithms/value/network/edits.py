"""The features for what a bonus could do to a painting: recolour one cell, or take the bottle off one."""

from ink_agents.algorithms.shortlist.linear_score import SHAPES, Context, shape_of
from ink_agents.algorithms.value.network.feature_indices import (
    EDIT_FEATURES,
    NEXT_EDIT_FEATURES,
    PENDING_FEATURES,
    ActiveFeatures,
    activate,
)
from ink_agents.algorithms.value.network.objectives import EDITED, EDITED_NEXT, encode_objectives
from ink_agents.algorithms.value.network.previews import KINDS, kind_of
from ink_agents.algorithms.value.network.prospects import Prospects
from ink_env.kernels import (
    EFFECTS,
    ONE_CELL,
    ONE_SPOT,
    TURN_ENDED,
    WALL,
    Seat,
    Survey,
    Table,
    can_complete,
    colour_of,
    has_upright_bottle,
    kernel,
    lowest_number,
    neighbours_of,
    spots_of,
)

# Sets of effects, with a bit for each code.
RECOLOURS = 2 << EFFECTS.index("colour_square")
REOPENS = 2 << EFFECTS.index("remove_bottle") | 2 << EFFECTS.index("move_bottles")


@kernel
def _pending_effect(table: Table, context: Context, survey: Survey) -> int:
    """The bonus that is on offer, or else one that a completion could earn in this turn."""
    effect = table.effect
    if table.phase != TURN_ENDED:
        for label in range(1, survey.area_count + 1):
            if effect == 0 and can_complete(survey.summaries[label]):
                effect = context.effects[lowest_number(survey.summaries[label])]
    return effect


@kernel
def encode_edits(
    table: Table, seat: Seat, context: Context, survey: Survey, prospects: Prospects, active: ActiveFeatures
) -> None:
    """They pay only where a bonus is at hand or, from design 3 on, where the next tile could earn one."""
    pending = _pending_effect(table, context, survey)
    at_hand, wanted = prospects.effects_at_hand | (pending > 0) << pending, prospects.next_effects
    if at_hand:
        for effect in table.effects:
            wanted |= 1 << effect
    if pending:
        for label in range(1, survey.area_count + 1):
            summary = survey.summaries[label]
            kind = (pending * SHAPES + shape_of(summary)) * 4 + min(spots_of(summary), 3)
            activate(active, survey.colours[label] - 1, PENDING_FEATURES + kind)
    if not wanted & (REOPENS | RECOLOURS):
        return

    for cell in range(4 * seat.tile_count):
        own = survey.labels[cell]
        reopens = has_upright_bottle(seat.cells[cell])
        effects = REOPENS if reopens else RECOLOURS if own != WALL else 0
        if not wanted & effects:
            continue
        # For each colour, 8 bits hold the first area beside the cell.
        firsts = colour = summary = 0
        for other in neighbours_of(seat, cell):
            label = survey.labels[other] if other >= 0 else WALL
            if (label == WALL) | (label == own):
                continue
            shade = survey.colours[label]
            first = firsts >> 8 * shade & 0xFF
            if first == 0:
                firsts |= label << 8 * shade
            if first == label or (reopens and shade != colour_of(seat.cells[cell])):
                continue
            prospects.bottles_beside[label] += reopens
            if reopens or (first != 0 and summary == 0):
                colour = shade
                summary += survey.summaries[label] + (0 if reopens else survey.summaries[first])
        if summary:
            summary += ONE_CELL + reopens * ONE_SPOT
            kind, is_at_hand = kind_of(context, colour, summary), effects & at_hand != 0
            if at_hand:
                activate(active, colour - 1, EDIT_FEATURES + (reopens * 2 + is_at_hand) * KINDS + kind)
            else:
                activate(active, colour - 1, NEXT_EDIT_FEATURES + reopens * KINDS + kind)
            if prospects.design > 2 and (is_at_hand or not at_hand):
                encode_objectives(context, EDITED if at_hand else EDITED_NEXT, colour - 1, summary, active)
