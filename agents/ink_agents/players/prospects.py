"""The rows for what one more tile could do to a painting: the areas it would join and complete."""

from typing import Any, TypeAlias

import numpy as np

from ink_agents.players.credit import (
    PAYERS,
    SHAPES,
    SPOTS,
    Outlook,
    reserve_for,
    shape_of,
)
from ink_agents.players.rows import (
    GROUP_ROWS,
    JOIN_ROWS,
    MAX_JOINS,
    OFFERED,
    SUPPLIED_ROWS,
    YIELD_ROWS,
    YIELDS,
    Description,
    note,
    note_overall,
)
from ink_env.kernels import (
    EMPTY,
    GROUPS,
    NO_TILE,
    ONE_CELL,
    SIDES,
    WALL,
    Seat,
    Survey,
    Table,
    can_complete,
    count_bits,
    group_tile,
    kernel,
    local_array,
    local_record,
    lowest_number,
    size_of,
    spots_of,
)
from ink_env.pieces import COLOUR_COUNT, MAX_CELLS, MAX_NUMBER, QUILLS

Prospects: TypeAlias = Any

MAX_LABELS = MAX_CELLS + 1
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


@kernel
def describe_tiles(table: Table, seat: Seat, prospects: Prospects, description: Description) -> None:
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
            note(description, colour - 1, GROUP_ROWS + kind * (MAX_NUMBER + 1) + lowest_number(summary))
            at = colour * OFFERED + index
            prospects.groups[at] = max(prospects.groups[at], summary)


@kernel
def supplied_row(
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
def describe_joins(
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
        note(description, colour - 1, JOIN_ROWS + kind * SPOTS + min(spots_of(summary), SPOTS - 1))
        if cells[index] < 3:
            row = supplied_row(seat, outlook, prospects, colour, summary, cells[index])
            if row >= 0:
                note(description, colour - 1, row)


@kernel
def describe_yields(prospects: Prospects, description: Description) -> int:
    """The bottles that each tile on offer might place. Returns the most."""
    most = 0
    for index in range(OFFERED):
        bottles = 0
        for colour in range(1, COLOUR_COUNT + 1):
            bottles += prospects.yields[colour * OFFERED + index]
        if bottles > 0:
            kind = index * 2 + (prospects.within_reach >> index & 1)
            note_overall(description, YIELD_ROWS, kind * YIELDS + min(bottles, YIELDS - 1))
            most = max(most, bottles)
    return most
