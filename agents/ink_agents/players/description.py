"""An afterstate as the value network reads it: a list of table rows, each added to one of seven sums.

Five sums belong to the colours and share their rows, so the network cannot tell one colour from another.
The sixth is added to each of those, and the seventh joins after they are pooled.
Shipped and users' weights are indexed by these rows: a change here needs a new `network.DESIGN`.
"""

from math import prod
from typing import Any, TypeAlias

import numpy as np

from ink_agents.players.credit import (
    BOTTLES,
    CREDIT_ROWS,
    EFFECT_CODES,
    HORIZONS,
    MOST_TURNS,
    NOBODY,
    OUTLOOK,
    PAYERS,
    SHAPES,
    SPOTS,
    Outlook,
    area_rows,
    inkwell_row,
    look_out,
    reserve_for,
    shape_of,
)
from ink_env.kernels import (
    COMPLETING,
    EMPTY,
    FILLING,
    GROUPS,
    NO_TILE,
    ONE_CELL,
    PALETTE,
    PHASE_COUNT,
    SIDES,
    SURVEY,
    TOKEN_DUE,
    TURN_ENDED,
    WALL,
    WILD,
    Seat,
    Seats,
    Survey,
    Table,
    can_complete,
    clear,
    count_bits,
    group_tile,
    kernel,
    local_array,
    local_record,
    lowest_number,
    objectives_of,
    on_palette,
    queue_has_token,
    queued_x_tokens,
    size_of,
    spots_of,
    survey_areas,
    survey_sites,
)
from ink_env.pieces import CARDS, COLOUR_COUNT, MAX_CELLS, MAX_NUMBER, QUILLS

Description: TypeAlias = Any
Prospects: TypeAlias = Any

# Sums 0 to 4 are the colours.
CONTEXT, HEAD = COLOUR_COUNT, COLOUR_COUNT + 1
SUMS = COLOUR_COUNT + 2
SUM_BITS = 3

MAX_JOINS = 32
MAX_ENTRIES = 6 * MAX_CELLS + 2 * MAX_JOINS + 192
# Each entry is `row << SUM_BITS | sum`.
DESCRIPTION = np.dtype([("count", "i8"), ("entries", "i4", MAX_ENTRIES)], align=True)

MAX_LABELS = MAX_CELLS + 1
OFFERED = QUILLS + 2  # the wheel, and the two oldest reserved tiles
OFFERED_COLOURS = OFFERED * (COLOUR_COUNT + 1)
PROSPECTS = np.dtype(
    [
        ("groups", "i8", OFFERED_COLOURS),  # by colour and tile: the summary of its largest group
        ("yields", "i8", OFFERED_COLOURS),  # by colour and tile: the most bottles that it could place
        ("within_reach", "i8"),  # a bit for each tile that can be had without crossing
        ("ready", "i8"),  # the bottles that can be placed now
        ("promise", "i8"),  # the spots and objectives of areas that can still grow
        ("reach", "i2", MAX_LABELS),  # by area: the sides that it shares with free sites
    ],
    align=True,
)

REACH_CLASS = np.array([0, 1, 2, 2, 3, 3, 3, 4, 4, 4, 4, 5])
REACHES, MOST_REACH = 6, len(REACH_CLASS) - 1
YIELDS = 10
HARMS = 7
HARM_SLOTS = 2 * (COLOUR_COUNT + 1)
LEFT = 25
LEFT_UNDONE, SECOND_BOTTLE = PHASE_COUNT, PHASE_COUNT + 1
STAGES = PHASE_COUNT + 2

_blocks = [CREDIT_ROWS]


def _rows(*sizes: int) -> int:
    _blocks.append(_blocks[-1] + prod(sizes))
    return _blocks[-2]


REACH_ROWS = _rows(SHAPES, REACHES, 5, 3)
SUPPLIED_ROWS = _rows(PAYERS, 2, YIELDS, 3, 2)
JOIN_ROWS = _rows(3, PAYERS, SHAPES, SPOTS)
GROUP_ROWS = _rows(5, 3, 3, MAX_NUMBER + 1)
RESERVE_ROWS = _rows(2, 2 * BOTTLES)
HARM_ROWS = _rows(3, 2, 4, HARMS)
# The rest come in pairs: one for CONTEXT, and the next for HEAD.
BOTTLE_ROWS = _rows(BOTTLES, BOTTLES, 2)
PACE_ROWS = _rows(MOST_TURNS + 1, LEFT, 2)
TURN_ROWS = _rows(MOST_TURNS + 1, 2)
STAGE_ROWS = _rows(STAGES, EFFECT_CODES, 2)
CARD_ROWS = _rows(CARDS, EFFECT_CODES, 2)
WHEEL_ROWS = _rows(QUILLS + 1, 2, 3, 2)
SUMI_ROWS = _rows(QUILLS + 1, 2, 2)
STORE_ROWS = _rows(3, HORIZONS, 2)
READY_ROWS = _rows(3, LEFT, 2)
NEXT_ROWS = _rows(3, LEFT + 1, 2)
PROMISE_ROWS = _rows(HORIZONS, LEFT, 2)
YIELD_ROWS = _rows(OFFERED, 2, YIELDS, 2)
ROWS = _blocks[-1]


@kernel
def _note(description: Description, total: int, row: int) -> None:
    description.entries[np.uint64(description.count)] = row << SUM_BITS | total
    description.count += 1


@kernel
def _note_overall(description: Description, block: int, index: int) -> None:
    _note(description, CONTEXT, block + 2 * index)
    _note(description, HEAD, block + 2 * index + 1)


@kernel
def _describe_tiles(table: Table, seat: Seat, prospects: Prospects, description: Description) -> None:
    """The tiles that could be placed next."""
    groups = local_record(GROUPS)
    for index in range(QUILLS + min(seat.reserved_count, OFFERED - QUILLS)):
        face = table.wheel[index] if index < QUILLS else seat.reserved[index - QUILLS]
        if face == NO_TILE:
            continue
        prospects.within_reach |= (index >= seat.inkwell) << index
        distance = 4 if index >= QUILLS else max(0, min(index + 1 - seat.inkwell, 3))
        group_tile(face, groups)
        for group in range(groups.count):
            colour, summary = groups.colours[group], groups.summaries[group]
            kind = (distance * 3 + min(size_of(summary), 3) - 1) * 3 + min(spots_of(summary), 2)
            _note(description, colour - 1, GROUP_ROWS + kind * (MAX_NUMBER + 1) + lowest_number(summary))
            at = colour * OFFERED + index
            prospects.groups[at] = max(prospects.groups[at], summary)


@kernel
def _supplied_row(
    seat: Seat, outlook: Outlook, prospects: Prospects, colour: int, summary: int, cells: int
) -> int:
    """Which tiles on offer would complete this area, lending it at least `cells` cells. -1 if none would."""
    best = near = far = 0
    for index in range(OFFERED):
        at = colour * OFFERED + index
        merged = summary + prospects.groups[at]
        if (size_of(prospects.groups[at]) >= cells) & can_complete(merged):
            bottles = min(1 + spots_of(merged), reserve_for(seat, outlook, colour))
            prospects.yields[at] = max(prospects.yields[at], bottles)
            best = max(best, bottles)
            is_near = prospects.within_reach >> index & 1
            near += is_near
            far |= 1 - is_near
    if best == 0:
        return -1
    kind = (outlook.payers[colour] * 2 + can_complete(summary)) * YIELDS + min(best, YIELDS - 1)
    return SUPPLIED_ROWS + (kind * 3 + min(near, 2)) * 2 + far


@kernel
def _describe_joins(
    seat: Seat, outlook: Outlook, survey: Survey, prospects: Prospects, description: Description
) -> None:
    """Pairs of areas that one tile could join, as the area that they would make. Counts `reach` too."""
    pairs, cells = local_array(MAX_JOINS, np.int64), local_array(MAX_JOINS, np.int64)
    labels, corners = local_array(SIDES, np.int64), local_array(SIDES, np.int64)
    count = 0
    for site in range(survey.site_count):
        touched = 0
        for side in range(SIDES):
            label = np.int64(survey.sides[SIDES * site + side])
            labels[touched], corners[touched] = label, side >> 1
            touched += (label != WALL) & (label != EMPTY)
        for one in range(touched):
            prospects.reach[labels[one]] += 1
            for other in range(one):
                if (survey.colours[labels[one]] == survey.colours[labels[other]]) & (
                    labels[one] != labels[other]
                ):
                    pair = min(labels[one], labels[other]) << 8 | max(labels[one], labels[other])
                    needed = 1 + count_bits(corners[one] ^ corners[other])
                    index = 0
                    while index < count and pairs[index] != pair:
                        index += 1
                    if index < count:
                        cells[index] = min(cells[index], needed)
                    elif count < MAX_JOINS:
                        pairs[count], cells[count] = pair, needed
                        count += 1

    for index in range(count):
        colour = survey.colours[pairs[index] >> 8]
        summary = survey.summaries[pairs[index] >> 8] + survey.summaries[pairs[index] & 0xFF]
        shape = shape_of(summary + min(cells[index], 2) * ONE_CELL)
        kind = ((cells[index] - 1) * PAYERS + outlook.payers[colour]) * SHAPES + shape
        _note(description, colour - 1, JOIN_ROWS + kind * SPOTS + min(spots_of(summary), SPOTS - 1))
        if cells[index] < 3:
            row = _supplied_row(seat, outlook, prospects, colour, summary, cells[index])
            if row >= 0:
                _note(description, colour - 1, row)


@kernel
def _describe_areas(
    seat: Seat, outlook: Outlook, survey: Survey, prospects: Prospects, description: Description
) -> None:
    for label in range(1, survey.area_count + 1):
        colour, summary, reach = survey.colours[label], survey.summaries[label], prospects.reach[label]
        for row in area_rows(outlook, colour, summary):
            _note(description, colour - 1, row)
        kind = (
            (shape_of(summary) * REACHES + REACH_CLASS[min(reach, MOST_REACH)]) * 5
            + min(size_of(summary), 5)
            - 1
        )
        _note(description, colour - 1, REACH_ROWS + kind * 3 + min(spots_of(summary), 2))
        if can_complete(summary):
            prospects.ready += min(1 + spots_of(summary), reserve_for(seat, outlook, colour))
        if reach > 0 and outlook.payers[colour] != NOBODY:
            prospects.promise += spots_of(summary) + (objectives_of(summary) != 0)
            row = _supplied_row(seat, outlook, prospects, colour, summary, 1)
            if row >= 0:
                _note(description, colour - 1, row)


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
        _note(
            description,
            colour - 1,
            HARM_ROWS + ((crosses * 2 + crossing) * 4 + min(unseen, 3)) * HARMS + harm,
        )
        _note(
            description,
            colour - 1,
            RESERVE_ROWS + on_palette(seat, colour) * 2 * BOTTLES + outlook.supplies[colour],
        )


@kernel
def _describe_yields(prospects: Prospects, description: Description) -> int:
    """The bottles that each tile on offer might place. Returns the most."""
    most = 0
    for index in range(OFFERED):
        bottles = 0
        for colour in range(1, COLOUR_COUNT + 1):
            bottles += prospects.yields[colour * OFFERED + index]
        if bottles > 0:
            kind = index * 2 + (prospects.within_reach >> index & 1)
            _note_overall(description, YIELD_ROWS, kind * YIELDS + min(bottles, YIELDS - 1))
            most = max(most, bottles)
    return most


@kernel
def _stage(table: Table, player: int, prospects: Prospects) -> int:
    """The phase, with those that only a table has put as the solo phase that they resemble."""
    if table.mover != player:
        return TURN_ENDED
    if table.phase == TOKEN_DUE:
        return COMPLETING if prospects.ready > 0 else TURN_ENDED
    if table.bottle_moves > 0:
        return SECOND_BOTTLE
    return LEFT_UNDONE if table.phase == TURN_ENDED and prospects.ready > 0 else np.int64(table.phase)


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
    _describe_tiles(table, seat, prospects, description)
    _describe_joins(seat, outlook, survey, prospects, description)
    _describe_areas(seat, outlook, survey, prospects, description)
    _describe_colours(table, seat, outlook, survey, prospects, crossing, description)
    next_yield = _describe_yields(prospects, description)

    palette, wild = np.int64(seat.bottles[PALETTE]), np.int64(seat.bottles[WILD])
    if table.phase == FILLING:  # the rest of that reserve is as good as placed
        palette, wild = (0, wild) if table.paying == PALETTE else (palette, 0)
    left, turns, soon = min(palette + wild, LEFT - 1), outlook.turns_left, min(outlook.turns_left, 2)
    _note(description, HEAD, inkwell_row(outlook, seat.inkwell, crossing))
    _note_overall(description, BOTTLE_ROWS, min(palette, BOTTLES - 1) * BOTTLES + min(wild, BOTTLES - 1))
    _note_overall(description, PACE_ROWS, turns * LEFT + left)
    _note_overall(description, TURN_ROWS, turns)
    _note_overall(description, STAGE_ROWS, _stage(table, player, prospects) * EFFECT_CODES + table.effect)
    for card in range(CARDS):
        _note_overall(description, CARD_ROWS, card * EFFECT_CODES + table.effects[card])
    _note_overall(description, WHEEL_ROWS, (seat.inkwell * 2 + crossing) * 3 + min(table.tokens_drawn, 2))
    _note_overall(description, SUMI_ROWS, (table.sumi_inkwell - seat.inkwell) % QUILLS * 2 + table.turn % 2)
    _note_overall(description, STORE_ROWS, min(seat.reserved_count, 2) * HORIZONS + outlook.horizon)
    _note_overall(description, READY_ROWS, soon * LEFT + max(left - prospects.ready, 0))
    _note_overall(description, NEXT_ROWS, soon * (LEFT + 1) + max(left - prospects.ready - next_yield + 1, 0))
    surplus = max(0, min(prospects.promise - left + LEFT // 2, LEFT - 1))
    _note_overall(description, PROMISE_ROWS, outlook.horizon * LEFT + surplus)
