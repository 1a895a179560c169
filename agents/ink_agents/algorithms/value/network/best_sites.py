"""A quick search for the best placement of every tile on offer, all at once.

Lane `8 * tile + orientation` of a vector stands for one tile laid one way. A site's worth is a sum over the
areas beside it: the linear score that each gains if the tile joins it, or loses if the tile only blocks it.
"""

from typing import Annotated

import numpy as np

from ink_agents.algorithms.shortlist.linear_score import Context, area_score
from ink_agents.algorithms.value.network.feature_indices import OFFERED
from ink_agents.algorithms.value.network.prospects import Prospects
from ink_agents.algorithms.vectors import LANES, add, if_greater, load, multiply, splat, store
from ink_env.kernels import (
    EMPTY,
    MAX_LABELS,
    ONE_OPEN_SIDE,
    ORIENTATION_COUNT,
    ORIENTATIONS,
    SIDES,
    WALL,
    Array,
    Struct,
    Survey,
    clear,
    dtype_of,
    inlined_kernel,
    kernel,
    local_array,
    local_record,
    lowest_bit,
    open_sides_of,
)
from ink_env.pieces import COLOUR_COUNT

assert OFFERED * ORIENTATION_COUNT == LANES

# Whether a corner of the laid tile is one of a set of the tile's own corners: [set, corner, orientation].
COVERS = (np.arange(16)[:, None, None] >> ORIENTATIONS.T & 1).astype(np.float32, order="C")
SIDE_LANES = SIDES * LANES
GROUP_SIDES = 2  # the open sides that a group is taken to have


class Gains(Struct):
    colours: Annotated[
        Array, "f4", (COLOUR_COUNT + 1) * 4 * LANES
    ]  # by colour and corner: 1 if it lies there
    joined: Annotated[Array, "f4", MAX_LABELS * LANES]  # by area
    blocked: Annotated[Array, "f4", (MAX_LABELS, 2)]  # by area: on one side, and on more
    alone: Annotated[Array, "f4", (COLOUR_COUNT + 1) * OFFERED]  # by colour and tile: the group's own score
    before: Annotated[Array, "f4", MAX_LABELS]
    tiles: Annotated[Array, "i8", COLOUR_COUNT + 1]  # by colour: a bit for each tile that has it


GAINS = dtype_of(Gains)


@kernel
def _describe_tiles(weights: Array, context: Context, prospects: Prospects, gains: Gains) -> None:
    clear(gains.colours)
    clear(gains.tiles)
    for tile in range(OFFERED):
        groups = prospects.tiles[tile]
        for group in range(groups.count):
            colour, summary = groups.colours[group], groups.summaries[group]
            if summary == prospects.groups[colour * OFFERED + tile]:
                gains.tiles[colour] |= 1 << tile
                alone = area_score(weights, context, colour, summary + GROUP_SIDES * ONE_OPEN_SIDE)
                gains.alone[colour * OFFERED + tile] = alone
                for corner in range(4):
                    at = (colour * 4 + corner) * LANES + tile * ORIENTATION_COUNT
                    for way in range(ORIENTATION_COUNT):
                        gains.colours[np.uint64(at + way)] = COVERS[groups.corners[0, group], corner, way]


@kernel
def _gain_by_joining(
    weights: Array,
    context: Context,
    prospects: Prospects,
    gains: Gains,
    colour: int,
    summary: int,
    before: float,
    lanes: Array,
) -> None:
    store(lanes, 0, splat(0))
    tiles = gains.tiles[colour]
    while tiles:
        tile = lowest_bit(tiles)
        tiles &= tiles - 1
        at = colour * OFFERED + tile
        gain = area_score(weights, context, colour, summary + prospects.groups[at]) - gains.alone[at] - before
        for way in range(ORIENTATION_COUNT):
            lanes[np.uint64(tile * ORIENTATION_COUNT + way)] = gain


@kernel
def _describe_areas(
    weights: Array, context: Context, survey: Survey, prospects: Prospects, gains: Gains
) -> None:
    for label in range(1, survey.area_count + 1):
        if prospects.reach[label] > 0:
            colour, summary = survey.colours[label], survey.summaries[label]
            before = gains.before[label] = area_score(weights, context, colour, summary)
            for sides in (1, 2):
                closed = min(sides, open_sides_of(summary)) * ONE_OPEN_SIDE
                gains.blocked[label, sides - 1] = (
                    area_score(weights, context, colour, summary - closed) - before
                )
            lanes = gains.joined[label * LANES :]
            _gain_by_joining(
                weights, context, prospects, gains, colour, summary + ONE_OPEN_SIDE, before, lanes
            )


@inlined_kernel
def _lies_on(gains: Gains, colour: int, corners: int, lanes: Array, start: int) -> None:
    """Set `lanes` from `start` above 0 where the tile has `colour` on one of the `corners`."""
    lying = load(gains.colours, (colour * 4 + lowest_bit(corners)) * LANES)
    corners &= corners - 1
    while corners:
        lying = add(lying, load(gains.colours, (colour * 4 + lowest_bit(corners)) * LANES))
        corners &= corners - 1
    store(lanes, start, lying)


@kernel
def find_best_sites(
    weights: Array, context: Context, survey: Survey, prospects: Prospects, sites: Array, ways: Array
) -> None:
    """Give each tile on offer the index of a site in `sites`, and an orientation in `ways`."""
    gains = local_record(GAINS)
    _describe_tiles(weights, context, prospects, gains)
    _describe_areas(weights, context, survey, prospects, gains)
    labels, corners, sides = (
        local_array(SIDES, np.int64),
        local_array(SIDES, np.int64),
        local_array(SIDES, np.int64),
    )
    lying, lanes = local_array(SIDE_LANES, np.float32), local_array(LANES, np.float32)
    tried = local_array(MAX_LABELS, np.uint8)
    clear(tried)
    best, best_site, zero = splat(-np.inf), splat(0), splat(0)
    for site in range(survey.site_count):
        touched = 0
        for side in range(SIDES):
            label = survey.sides[np.uint64(SIDES * site + side)]
            touched |= ((label != WALL) & (label != EMPTY)) << side
        if touched & touched - 1 == 0:  # all sites that touch only this area, on one side, are worth the same
            label = survey.sides[SIDES * site + lowest_bit(touched)] if touched else WALL
            if tried[label]:
                continue
            tried[label] = True
        count = 0
        while touched:
            side = lowest_bit(touched)
            touched &= touched - 1
            label, entry = survey.sides[SIDES * site + side], 0
            while entry < count and labels[entry] != label:
                entry += 1
            if entry == count:
                labels[entry], corners[entry], sides[entry] = label, 0, -1
                count += 1
            corners[entry] |= 1 << (side >> 1)
            sides[entry] += 1
        worth = zero
        for one in range(count):
            label, colour = labels[one], survey.colours[labels[one]]
            _lies_on(gains, colour, corners[one], lying, one * LANES)
            joins, gain = load(lying, one * LANES), load(gains.joined, label * LANES)
            worth = add(worth, if_greater(joins, zero, gain, splat(gains.blocked[label, min(sides[one], 1)])))
            for other in range(one):
                partner = labels[other]
                if survey.colours[partner] == colour:  # the two together gain other than each would alone
                    summary = survey.summaries[label] + survey.summaries[partner]
                    before = gains.before[label] + gains.before[partner]
                    _gain_by_joining(weights, context, prospects, gains, colour, summary, before, lanes)
                    apart = multiply(add(gain, load(gains.joined, partner * LANES)), splat(-1))
                    both = multiply(joins, load(lying, other * LANES))
                    worth = add(worth, if_greater(both, zero, add(load(lanes, 0), apart), zero))
        best_site = if_greater(worth, best, splat(site), best_site)
        best = if_greater(worth, best, worth, best)

    store(lanes, 0, best)
    store(lying, 0, best_site)
    for tile in range(OFFERED):
        first = lane = tile * ORIENTATION_COUNT
        for rival in range(first + 1, first + ORIENTATION_COUNT):
            lane = rival if lanes[rival] > lanes[lane] else lane
        sites[tile], ways[tile] = np.int64(lying[lane]), lane - first
