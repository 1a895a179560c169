"""The features for what one more tile could do to a painting: the areas it would join and complete."""

from typing import Annotated

import numpy as np

from ink_agents.algorithms.shortlist.linear_score import PAYERS, SHAPES, SPOTS, Context, reserve_for, shape_of
from ink_agents.algorithms.value.network.feature_indices import (
    GROUP_FEATURES,
    JOIN_FEATURES,
    MAX_JOINS,
    OFFERED,
    SUPPLIED_FEATURES,
    YIELD_FEATURES,
    YIELDS,
    ActiveFeatures,
    activate,
    activate_global,
)
from ink_agents.algorithms.value.network.objectives import JOINED, encode_objectives
from ink_env.kernels import (
    EMPTY,
    MAX_LABELS,
    NO_TILE,
    ONE_CELL,
    SIDES,
    WALL,
    Array,
    Groups,
    Int64,
    Seat,
    Struct,
    Structs,
    Survey,
    Table,
    can_complete,
    count_bits,
    dtype_of,
    group_tile,
    kernel,
    local_array,
    lowest_number,
    size_of,
    spots_of,
)
from ink_env.pieces import COLOUR_COUNT, MAX_NUMBER, QUILLS

OFFERED_COLOURS = OFFERED * (COLOUR_COUNT + 1)


class Prospects(Struct):
    design: Int64  # of the network
    groups: Annotated[Array, "i8", OFFERED_COLOURS]  # by colour and tile: the summary of its largest group
    yields: Annotated[Array, "i8", OFFERED_COLOURS]  # likewise: the bottles it could place
    tiles: Annotated[Structs[Groups], Groups, OFFERED]
    within_reach: Int64  # a bit for each tile that can be had without crossing
    ready: Int64  # the bottles that can be placed now
    promise: Int64  # the spots and objectives of areas that can still grow
    reach: Annotated[Array, "i2", MAX_LABELS]  # by area: the sides that it shares with free sites
    # From design 3 on:
    effects_at_hand: Int64  # a bit for each bonus that this turn could bring
    next_effects: Int64  # and for each that the best placement of a tile within reach would
    bottles_beside: Annotated[Array, "i2", MAX_LABELS]  # by area: the upright ones on its colour


PROSPECTS = dtype_of(Prospects)


@kernel
def encode_tiles(table: Table, seat: Seat, prospects: Prospects, active: ActiveFeatures) -> None:
    """The tiles that could be placed next."""
    for index in range(QUILLS + min(seat.reserved_count, OFFERED - QUILLS)):
        face = table.wheel[index] if index < QUILLS else seat.reserved[index - QUILLS]
        if face == NO_TILE:
            continue
        prospects.within_reach |= (index >= seat.inkwell) << index
        distance = 4 if index >= QUILLS else max(0, min(index + 1 - seat.inkwell, 3))
        groups = prospects.tiles[index]
        group_tile(face, groups)
        for group in range(groups.count):
            colour, summary = groups.colours[group], groups.summaries[group]
            kind = (distance * 3 + min(size_of(summary), 3) - 1) * 3 + min(spots_of(summary), 2)
            activate(active, colour - 1, GROUP_FEATURES + kind * (MAX_NUMBER + 1) + lowest_number(summary))
            at = colour * OFFERED + index
            prospects.groups[at] = max(prospects.groups[at], summary)


@kernel
def supplied_index(
    seat: Seat, context: Context, prospects: Prospects, colour: int, summary: int, cells: int
) -> int:
    """Which tiles on offer would complete this area, lending it at least `cells` cells. -1 if none would."""
    best = near = far = 0
    for index in range(OFFERED):
        at = colour * OFFERED + index
        merged = summary + prospects.groups[at]
        if (size_of(prospects.groups[at]) >= cells) & can_complete(merged):
            bottles = min(1 + spots_of(merged), reserve_for(seat, context, colour))
            prospects.yields[at] = max(prospects.yields[at], bottles)
            best = max(best, bottles)
            is_near = prospects.within_reach >> index & 1
            near += is_near
            far |= 1 - is_near
    if best == 0:
        return -1
    kind = (context.payers[colour] * 2 + can_complete(summary)) * YIELDS + min(best, YIELDS - 1)
    return SUPPLIED_FEATURES + (kind * 3 + min(near, 2)) * 2 + far


@kernel
def encode_joins(
    seat: Seat, context: Context, survey: Survey, prospects: Prospects, active: ActiveFeatures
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
        kind = ((cells[index] - 1) * PAYERS + context.payers[colour]) * SHAPES + shape
        activate(active, colour - 1, JOIN_FEATURES + kind * SPOTS + min(spots_of(summary), SPOTS - 1))
        if cells[index] < 3:
            if prospects.design > 2:
                encode_objectives(context, JOINED, colour - 1, summary + cells[index] * ONE_CELL, active)
            feature = supplied_index(seat, context, prospects, colour, summary, cells[index])
            if feature >= 0:
                activate(active, colour - 1, feature)


@kernel
def encode_yields(prospects: Prospects, active: ActiveFeatures) -> int:
    """The bottles that each tile on offer might place. Returns the most."""
    most = 0
    for index in range(OFFERED):
        bottles = 0
        for colour in range(1, COLOUR_COUNT + 1):
            bottles += prospects.yields[colour * OFFERED + index]
        if bottles > 0:
            kind = index * 2 + (prospects.within_reach >> index & 1)
            activate_global(active, YIELD_FEATURES, kind * YIELDS + min(bottles, YIELDS - 1))
            most = max(most, bottles)
    return most
