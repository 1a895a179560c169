"""Describing an afterstate in the rows that the value network reads."""

import numpy as np

from ink_agents.players.credit import (
    BOTTLES,
    EFFECT_CODES,
    HORIZONS,
    NOBODY,
    OUTLOOK,
    Outlook,
    area_rows,
    inkwell_row,
    look_out,
    reserve_for,
    shape_of,
)
from ink_agents.players.prospects import (
    PROSPECTS,
    Prospects,
    describe_joins,
    describe_tiles,
    describe_yields,
    supplied_row,
)
from ink_agents.players.rows import (
    BOTTLE_ROWS,
    CARD_ROWS,
    HARM_ROWS,
    HARMS,
    HEAD,
    LEFT,
    LEFT_UNDONE,
    MOST_REACH,
    NEXT_ROWS,
    PACE_ROWS,
    PROMISE_ROWS,
    REACH_CLASS,
    REACH_ROWS,
    REACHES,
    READY_ROWS,
    RESERVE_ROWS,
    SECOND_BOTTLE,
    STAGE_ROWS,
    STORE_ROWS,
    SUMI_ROWS,
    TURN_ROWS,
    WHEEL_ROWS,
    Description,
    note,
    note_overall,
)
from ink_env.kernels import (
    COMPLETING,
    FILLING,
    PALETTE,
    SURVEY,
    TOKEN_DUE,
    TURN_ENDED,
    WILD,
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


@kernel
def _describe_areas(
    seat: Seat, outlook: Outlook, survey: Survey, prospects: Prospects, description: Description
) -> None:
    for label in range(1, survey.area_count + 1):
        colour, summary, reach = survey.colours[label], survey.summaries[label], prospects.reach[label]
        for row in area_rows(outlook, colour, summary):
            note(description, colour - 1, row)
        kind = (
            (shape_of(summary) * REACHES + REACH_CLASS[min(reach, MOST_REACH)]) * 5
            + min(size_of(summary), 5)
            - 1
        )
        note(description, colour - 1, REACH_ROWS + kind * 3 + min(spots_of(summary), 2))
        if can_complete(summary):
            prospects.ready += min(1 + spots_of(summary), reserve_for(seat, outlook, colour))
        if reach > 0 and outlook.payers[colour] != NOBODY:
            prospects.promise += spots_of(summary) + (objectives_of(summary) != 0)
            row = supplied_row(seat, outlook, prospects, colour, summary, 1)
            if row >= 0:
                note(description, colour - 1, row)


@kernel
def _describe_colours(
    table: Table,
    seat: Seat,
    outlook: Outlook,
    survey: Survey,
    prospects: Prospects,
    crossing: bool,
    description: Description,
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
        note(
            description,
            colour - 1,
            HARM_ROWS + ((crosses * 2 + crossing) * 4 + min(unseen, 3)) * HARMS + harm,
        )
        note(
            description,
            colour - 1,
            RESERVE_ROWS + on_palette(seat, colour) * 2 * BOTTLES + outlook.supplies[colour],
        )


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
def describe(table: Table, seats: Seats, player: int, crossing: bool, description: Description) -> None:
    """Describe an afterstate for `player`, who with `crossing` has still to lay a token."""
    seat = seats[player]
    outlook, survey, prospects = local_record(OUTLOOK), local_record(SURVEY), local_record(PROSPECTS)
    look_out(table, seats, player, outlook)
    survey_areas(seat, survey)
    survey_sites(seat, survey)
    clear(prospects)
    description.count = 0
    describe_tiles(table, seat, prospects, description)
    describe_joins(seat, outlook, survey, prospects, description)
    _describe_areas(seat, outlook, survey, prospects, description)
    _describe_colours(table, seat, outlook, survey, prospects, crossing, description)
    next_yield = describe_yields(prospects, description)

    palette, wild = seat.bottles[PALETTE], seat.bottles[WILD]
    if table.phase == FILLING:  # the rest of that reserve is as good as placed
        palette, wild = (0, wild) if table.paying == PALETTE else (palette, 0)
    left, turns, soon = min(palette + wild, LEFT - 1), outlook.turns_left, min(outlook.turns_left, 2)
    note(description, HEAD, inkwell_row(outlook, seat.inkwell, crossing))
    note_overall(description, BOTTLE_ROWS, min(palette, BOTTLES - 1) * BOTTLES + min(wild, BOTTLES - 1))
    note_overall(description, PACE_ROWS, turns * LEFT + left)
    note_overall(description, TURN_ROWS, turns)
    note_overall(description, STAGE_ROWS, _stage(table, player, prospects) * EFFECT_CODES + table.effect)
    for card in range(CARDS):
        note_overall(description, CARD_ROWS, card * EFFECT_CODES + table.effects[card])
    note_overall(description, WHEEL_ROWS, (seat.inkwell * 2 + crossing) * 3 + min(table.tokens_drawn, 2))
    note_overall(description, SUMI_ROWS, (table.sumi_inkwell - seat.inkwell) % QUILLS * 2 + table.turn % 2)
    note_overall(description, STORE_ROWS, min(seat.reserved_count, 2) * HORIZONS + outlook.horizon)
    note_overall(description, READY_ROWS, soon * LEFT + max(left - prospects.ready, 0))
    note_overall(description, NEXT_ROWS, soon * (LEFT + 1) + max(left - prospects.ready - next_yield + 1, 0))
    surplus = max(0, min(prospects.promise - left + LEFT // 2, LEFT - 1))
    note_overall(description, PROMISE_ROWS, outlook.horizon * LEFT + surplus)
