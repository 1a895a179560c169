"""Encoding an afterstate as the indices of the features that the value network reads."""

import numpy as np

from ink_agents.algorithms.shortlist.linear_score import (
    BOTTLES,
    CONTEXT,
    EFFECT_CODES,
    HORIZONS,
    NOBODY,
    Context,
    area_indices,
    area_score,
    inkwell_index,
    read_context,
    reserve_for,
    shape_of,
)
from ink_agents.algorithms.value.network.edits import encode_edits
from ink_agents.algorithms.value.network.feature_indices import (
    BOTTLE_FEATURES,
    CARD_FEATURES,
    COST_FEATURES,
    COSTS,
    HARM_FEATURES,
    HARMS,
    HEAD,
    LEFT,
    LEFT_UNDONE,
    MOST_REACH,
    NEXT_FEATURES,
    PACE_FEATURES,
    PROMISE_FEATURES,
    REACH_CLASS,
    REACH_FEATURES,
    REACHES,
    READY_FEATURES,
    RESERVE_FEATURES,
    SECOND_BOTTLE,
    STAGE_FEATURES,
    STORE_FEATURES,
    SUMI_FEATURES,
    TURN_FEATURES,
    WHEEL_FEATURES,
    ActiveFeatures,
    activate,
    activate_global,
)
from ink_agents.algorithms.value.network.network import design_of
from ink_agents.algorithms.value.network.options import effects_at_hand, encode_options
from ink_agents.algorithms.value.network.previews import encode_previews
from ink_agents.algorithms.value.network.prospects import (
    PROSPECTS,
    Prospects,
    encode_joins,
    encode_tiles,
    encode_yields,
    supplied_index,
)
from ink_env.kernels import (
    COMPLETING,
    FILLING,
    PALETTE,
    SURVEY,
    TOKEN_DUE,
    TURN_ENDED,
    WILD,
    Array,
    Seat,
    Seats,
    Survey,
    Table,
    can_complete,
    clear,
    kernel,
    local_array,
    local_record,
    objectives_of,
    on_palette,
    queue_has_token,
    queued_x_tokens,
    size_of,
    spots_of,
    survey_areas,
    survey_sites,
)
from ink_env.pieces import CARDS, COLOUR_COUNT, QUILLS

HARM_SLOTS = 2 * (COLOUR_COUNT + 1)
COST_STEP = 0.1


@kernel
def _encode_areas(
    seat: Seat, context: Context, survey: Survey, prospects: Prospects, active: ActiveFeatures
) -> None:
    for label in range(1, survey.area_count + 1):
        colour, summary, reach = survey.colours[label], survey.summaries[label], prospects.reach[label]
        for feature in area_indices(context, colour, summary):
            activate(active, colour - 1, feature)
        kind = (
            (shape_of(summary) * REACHES + REACH_CLASS[min(reach, MOST_REACH)]) * 5
            + min(size_of(summary), 5)
            - 1
        )
        activate(active, colour - 1, REACH_FEATURES + kind * 3 + min(spots_of(summary), 2))
        if can_complete(summary):
            prospects.ready += min(1 + spots_of(summary), reserve_for(seat, context, colour))
        if reach > 0 and context.payers[colour] != NOBODY:
            prospects.promise += spots_of(summary) + (objectives_of(summary) != 0)
            feature = supplied_index(seat, context, prospects, colour, summary, 1)
            if feature >= 0:
                activate(active, colour - 1, feature)


@kernel
def _encode_colours(
    table: Table,
    seat: Seat,
    context: Context,
    survey: Survey,
    prospects: Prospects,
    crossing: bool,
    active: ActiveFeatures,
) -> None:
    """Each colour's reserve, and the least harm that the next token would do if it had that colour."""
    crosses = 0 if not queue_has_token(table) else 1 if table.tokens_drawn < queued_x_tokens(table) else 2
    harms = local_array(HARM_SLOTS, np.int64)  # to any area, and to one that can hold both crosses
    for index in range(len(harms)):
        harms[index] = HARMS - 1
    for label in range(1, survey.area_count + 1):
        colour, summary = survey.colours[label], survey.summaries[label]
        harm = spots_of(summary) + (objectives_of(summary) != 0) + (size_of(summary) > 2)
        harm = min(harm, HARMS - 2) if prospects.reach[label] > 0 else 0
        at = 2 * colour + (size_of(summary) > 1)
        harms[at] = min(harms[at], harm)
    for colour in range(1, COLOUR_COUNT + 1):
        alone, paired = harms[2 * colour], harms[2 * colour + 1]
        harm = (
            paired
            if crosses == 2 and paired < HARMS - 1
            else min(alone, paired, 1 if crosses == 2 else HARMS)
        )
        unseen = table.xx_unseen[colour - 1] if crosses == 2 else table.x_unseen[colour - 1]
        activate(
            active,
            colour - 1,
            HARM_FEATURES + ((crosses * 2 + crossing) * 4 + min(unseen, 3)) * HARMS + harm,
        )
        activate(
            active,
            colour - 1,
            RESERVE_FEATURES + on_palette(seat, colour) * 2 * BOTTLES + context.supplies[colour],
        )


@kernel
def _encode_costs(
    table: Table,
    seat: Seat,
    context: Context,
    survey: Survey,
    crossing: bool,
    weights: Array,
    active: ActiveFeatures,
) -> None:
    """For each colour, about the least that the next token would take from the linear score."""
    costs = local_array(HARM_SLOTS, np.float64)  # as the harms are
    for index in range(len(costs)):
        costs[index] = np.inf
    for label in range(1, survey.area_count + 1):
        colour, summary = survey.colours[label], survey.summaries[label]
        at, share = 2 * colour + (size_of(summary) > 1), min(1.0, 3 / size_of(summary))
        costs[at] = min(costs[at], share * area_score(weights, context, colour, summary))
    is_double = table.tokens_drawn >= queued_x_tokens(table)
    urgency = 2 if crossing else 1 if seat.inkwell > QUILLS // 2 else 0
    for colour in range(1, COLOUR_COUNT + 1):
        alone, paired = costs[2 * colour], costs[2 * colour + 1]
        cost = paired if is_double and paired < np.inf else min(alone, paired)
        step = 0 if cost == np.inf else int(max(1.0, min(cost / COST_STEP + 3, COSTS - 1)))
        unseen = table.xx_unseen[colour - 1] if is_double else table.x_unseen[colour - 1]
        kind = (is_double * 3 + urgency) * 3 + min(unseen, 2)
        activate(active, colour - 1, COST_FEATURES + kind * COSTS + step)


@kernel
def _stage(table: Table, player: int, prospects: Prospects) -> int:
    """The phase, with those that only a table has put as the solo phase that they resemble."""
    if table.mover != player:
        return TURN_ENDED
    if table.phase == TOKEN_DUE:
        return COMPLETING if prospects.ready > 0 else TURN_ENDED
    if table.bottle_moves > 0:
        return SECOND_BOTTLE
    return LEFT_UNDONE if table.phase == TURN_ENDED and prospects.ready > 0 else table.phase


@kernel
def encode(
    table: Table, seats: Seats, player: int, crossing: bool, network: Array, active: ActiveFeatures
) -> None:
    """Encode an afterstate as `network` reads it, for `player`, who with `crossing` owes a token."""
    seat = seats[player]
    context, survey, prospects = local_record(CONTEXT), local_record(SURVEY), local_record(PROSPECTS)
    read_context(table, seats, player, context)
    survey_areas(seat, survey)
    survey_sites(seat, survey)
    clear(prospects)
    prospects.design = design_of(network)
    active.count = 0
    encode_tiles(table, seat, prospects, active)
    encode_joins(seat, context, survey, prospects, active)
    _encode_areas(seat, context, survey, prospects, active)
    _encode_colours(table, seat, context, survey, prospects, crossing, active)
    next_yield = encode_yields(prospects, active)

    palette, wild = seat.bottles[PALETTE], seat.bottles[WILD]
    if table.phase == FILLING:  # the rest of that reserve is as good as placed
        palette, wild = (0, wild) if table.paying == PALETTE else (palette, 0)
    left, turns, soon = min(palette + wild, LEFT - 1), context.turns_left, min(context.turns_left, 2)
    activate(active, HEAD, inkwell_index(context, seat.inkwell, crossing))
    activate_global(active, BOTTLE_FEATURES, min(palette, BOTTLES - 1) * BOTTLES + min(wild, BOTTLES - 1))
    activate_global(active, PACE_FEATURES, turns * LEFT + left)
    activate_global(active, TURN_FEATURES, turns)
    activate_global(active, STAGE_FEATURES, _stage(table, player, prospects) * EFFECT_CODES + table.effect)
    for card in range(CARDS):
        activate_global(active, CARD_FEATURES, card * EFFECT_CODES + table.effects[card])
    activate_global(active, WHEEL_FEATURES, (seat.inkwell * 2 + crossing) * 3 + min(table.tokens_drawn, 2))
    activate_global(active, SUMI_FEATURES, (table.sumi_inkwell - seat.inkwell) % QUILLS * 2 + table.turn % 2)
    activate_global(active, STORE_FEATURES, min(seat.reserved_count, 2) * HORIZONS + context.horizon)
    activate_global(active, READY_FEATURES, soon * LEFT + max(left - prospects.ready, 0))
    activate_global(
        active, NEXT_FEATURES, soon * (LEFT + 1) + max(left - prospects.ready - next_yield + 1, 0)
    )
    surplus = max(0, min(prospects.promise - left + LEFT // 2, LEFT - 1))
    activate_global(active, PROMISE_FEATURES, context.horizon * LEFT + surplus)
    if prospects.design > 2:
        prospects.effects_at_hand = effects_at_hand(table, context, survey)
    if prospects.design > 1:
        encode_previews(table, seat, context, survey, prospects, network, left, active)
        encode_edits(table, seat, context, survey, prospects, active)
    if prospects.design > 2:
        encode_options(table, context, survey, prospects, active)
        if queue_has_token(table):
            _encode_costs(table, seat, context, survey, crossing, network, active)
