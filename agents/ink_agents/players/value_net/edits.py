"""The features for what a bonus could do to a painting: recolour one cell, or take the bottle off one."""

from ink_agents.players.shortlist.linear_score import EFFECT_CODES, SHAPES, Context, shape_of
from ink_agents.players.value_net.feature_indices import (
    EDIT_FEATURES,
    OPTION_FEATURES,
    PENDING_FEATURES,
    ActiveFeatures,
    activate,
)
from ink_agents.players.value_net.objectives import (
    AT_REST,
    EDITED,
    IN_TURN,
    effects_within_reach,
    encode_objectives,
)
from ink_agents.players.value_net.previews import KINDS, kind_of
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
    lowest_bit,
    lowest_number,
    neighbours_of,
    objectives_of,
    size_of,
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
def _encode_options(table: Table, context: Context, survey: Survey, active: ActiveFeatures) -> int:
    """Each area with each bonus that this turn could bring. Returns a bit for each of those."""
    options = (table.effect > 0) << table.effect
    if table.phase != TURN_ENDED:
        for label in range(1, survey.area_count + 1):
            options |= effects_within_reach(context, survey.summaries[label])
    for label in range(1, survey.area_count + 1):
        total, summary = survey.colours[label] - 1, survey.summaries[label]
        encode_objectives(context, IN_TURN if options else AT_REST, total, summary, active)
        effects = options if objectives_of(summary) and size_of(summary) > 1 else 0
        while effects:
            effect = lowest_bit(effects)
            effects &= effects - 1
            kind = ((effect == table.effect) * EFFECT_CODES + effect) * 4 + min(shape_of(summary), 3)
            kind = kind * 7 + min(size_of(summary) - 2, 6)
            activate(active, total, OPTION_FEATURES + kind * 4 + min(spots_of(summary), 3))
    return options


@kernel
def encode_edits(
    table: Table, seat: Seat, context: Context, survey: Survey, design: int, active: ActiveFeatures
) -> None:
    """They pay only within a turn, where a bonus is at hand."""
    pending, cards = _pending_effect(table, context, survey), 0
    options = _encode_options(table, context, survey, active) if design > 2 else 0
    if not pending and not options:
        return
    for effect in table.effects:
        cards |= 1 << effect
    for label in range(1, survey.area_count + 1):
        summary = survey.summaries[label]
        kind = (pending * SHAPES + shape_of(summary)) * 4 + min(spots_of(summary), 3)
        activate(active, survey.colours[label] - 1, PENDING_FEATURES + kind)

    for cell in range(4 * seat.tile_count):
        own = survey.labels[cell]
        reopens = has_upright_bottle(seat.cells[cell])
        effects = REOPENS if reopens else RECOLOURS if own != WALL else 0
        if not cards & effects:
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
            if reopens or (first != 0 and summary == 0):
                colour = shade
                summary += survey.summaries[label] + (0 if reopens else survey.summaries[first])
        if summary:
            summary += ONE_CELL + reopens * ONE_SPOT
            is_at_hand = effects & (options | 1 << pending) != 0
            kind = (reopens * 2 + is_at_hand) * KINDS + kind_of(context, colour, summary)
            activate(active, colour - 1, EDIT_FEATURES + kind)
            if design > 2 and is_at_hand:
                encode_objectives(context, EDITED, colour - 1, summary, active)
