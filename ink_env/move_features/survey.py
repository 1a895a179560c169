"""A summary of a painting's areas, and of what each placement would do to them.

Agents and move features label the areas once for a decision (`survey_areas`, `survey_sites`). For each
placement they then merge only the areas that it touches (`touch_site`, `merge_placement`).

A summary is one integer with a byte for each count, so adding two summaries merges their areas.
"""

from typing import Annotated

import numpy as np

from ink_env._compile.intrinsics import clear, local_array, lowest_bit
from ink_env._compile.jit import inlined_kernel, kernel
from ink_env._compile.structs import Array, Int64, Struct, dtype_of
from ink_env.core.areas import gather_area
from ink_env.core.cells import (
    ORIENTATION_COUNT,
    ORIENTATIONS,
    colour_of,
    face_cell,
    is_available,
    mark_of,
    oriented,
)
from ink_env.core.painting import MAX_SITES, list_sites, site_position
from ink_env.core.state import NO_CELL, Seat
from ink_env.pieces import BRIDGED, COLOUR_COUNT, MAX_CELLS, MAX_NUMBER, MAX_TILES, MIN_NUMBER, SPOT

ONE_CELL, ONE_SPOT, ONE_OPEN_SIDE = 1, 1 << 8, 1 << 16
OBJECTIVES_SHIFT = 24
SUMMARY_OF_MARK = np.full(MAX_NUMBER + 1, ONE_CELL, np.int64)
SUMMARY_OF_MARK[SPOT] += ONE_SPOT
SUMMARY_OF_MARK[MIN_NUMBER:] += 1 << OBJECTIVES_SHIFT + 8 * np.arange(MAX_NUMBER - MIN_NUMBER + 1)

# What lies beside a site: an area's label (from 1), or one of these.
WALL = 0
EMPTY = 255

MAX_LABELS = MAX_CELLS + 1
SIDES = 8  # of a tile: side 2k is to the left or right of cell k, side 2k + 1 above or below it
MARGIN = 3
MAX_GRID = (3 * MAX_TILES // 2 + 2 * MARGIN + 1) ** 2  # each tile adds at most 3 to height plus width


class Survey(Struct):
    """A painting's areas and free sites."""

    area_count: Int64  # The number of areas, whose labels count from 1.
    site_count: Int64  # The number of free sites.
    summaries: Annotated[Array, "i8", MAX_LABELS]  # The summary of each area, by its label.
    sites: Annotated[Array, "i2", MAX_SITES]  # The number of each free site, as actions count them.
    sides: Annotated[Array, "u1", SIDES * MAX_SITES]  # What lies beside each side of each free site.
    labels: Annotated[Array, "u1", MAX_CELLS]  # Each cell's label, or WALL if it is not available.
    colours: Annotated[Array, "i1", MAX_LABELS]  # The colour of each area, by its label.


SURVEY = dtype_of(Survey)


class Contact(Struct):
    """The areas that touch one site. Bit i of a mask stands for entry i."""

    count: Int64  # The number of areas that touch the site.
    labels: Annotated[Array, "i8", SIDES]  # The label of each of those areas.
    # Their summaries as they will be with a tile on the site, unless it joins them.
    summaries: Annotated[Array, "i8", SIDES]
    of_colour: Annotated[Array, "i8", COLOUR_COUNT + 1]  # The mask of the areas of each colour.
    touching: Annotated[Array, "u1", 16]  # The mask of the areas that each set of corners touches.
    open_sides: Annotated[Array, "u1", 16]  # The number of open sides of each set of corners.


CONTACT = dtype_of(Contact)


class Groups(Struct):
    """The areas of a tile on its own, which are called groups. Their summaries count no open sides."""

    count: Int64  # The number of groups.
    colours: Annotated[Array, "i8", 4]  # The colour of each group.
    summaries: Annotated[Array, "i8", 4]  # The summary of each group.
    # The set of corners that each group lies on, in each orientation.
    corners: Annotated[Array, "u1", (ORIENTATION_COUNT, 4)]
    repeats: Annotated[Array, "u1", ORIENTATION_COUNT]  # Whether an earlier orientation looks the same.


GROUPS = dtype_of(Groups)


class Merger(Struct):
    """The areas that a placed tile is in, each with the mask of the CONTACT entries that it absorbs."""

    colours: Annotated[Array, "i8", 4]
    summaries: Annotated[Array, "i8", 4]
    absorbed: Annotated[Array, "i8", 4]


MERGER = dtype_of(Merger)


@kernel
def size_of(summary: int) -> int:
    """The cells of an area."""
    return summary & 0xFF


@kernel
def spots_of(summary: int) -> int:
    """The available spots of an area."""
    return summary >> 8 & 0xFF


@kernel
def open_sides_of(summary: int) -> int:
    """The sides of an area's cells that have no tile beside them."""
    return summary >> 16 & 0xFF


@kernel
def objectives_of(summary: int) -> int:
    """A byte for each number from 3, counting its objectives; 0 if the area has none."""
    return summary >> OBJECTIVES_SHIFT


@kernel
def lowest_number(summary: int) -> int:
    """The number of the easiest objective, or 0."""
    objectives = objectives_of(summary)
    return MIN_NUMBER + (lowest_bit(objectives) >> 3) if objectives else 0


@kernel
def can_complete(summary: int) -> bool:
    """Whether the area is large enough for one of its objectives."""
    return 0 < lowest_number(summary) <= size_of(summary)


@kernel
def survey_areas(seat: Seat, survey: Survey) -> None:
    """Label the painting's areas from 1 by flood fill, and write the colour and summary of each."""
    members = local_array(MAX_CELLS, np.int8)
    clear(survey.labels)
    count = 0
    for start in range(4 * seat.tile_count):
        if is_available(seat.cells[start]) & (survey.labels[start] == WALL):
            count += 1
            summary = 0
            for i in range(gather_area(seat, start, members, survey.labels, count)):
                cell = np.uint8(members[i])
                open_sides = (seat.beside[cell] == NO_CELL) + (seat.above_below[cell] == NO_CELL)
                summary += SUMMARY_OF_MARK[mark_of(seat.cells[cell])] + open_sides * ONE_OPEN_SIDE
            survey.summaries[count] = summary
            survey.colours[count] = colour_of(seat.cells[start])
    survey.area_count = count


@kernel
def survey_sites(seat: Seat, survey: Survey) -> None:
    """List the free sites, in the order of their actions, and what is beside each. Needs `survey_areas`."""
    top = bottom = np.int64(seat.rows[0])
    left = right = np.int64(seat.columns[0])
    for tile in range(seat.tile_count):
        top, bottom = min(top, seat.rows[tile]), max(bottom, seat.rows[tile])
        left, right = min(left, seat.columns[tile]), max(right, seat.columns[tile])
    width = right - left + 2 + 2 * MARGIN
    origin = (MARGIN - top) * width + MARGIN - left
    grid = local_array(MAX_GRID, np.uint8)
    for index in range(width * (bottom - top + 2 + 2 * MARGIN)):
        grid[np.uint64(index)] = EMPTY
    for tile in range(seat.tile_count):
        at = origin + seat.rows[tile] * width + seat.columns[tile]
        for corner in range(4):
            grid[np.uint64(at + (corner >> 1) * width + (corner & 1))] = survey.labels[4 * tile + corner]

    steps = (-1, -width, 2, 1 - width, width - 1, 2 * width, width + 2, 2 * width + 1)
    survey.site_count = list_sites(seat, survey.sites)
    for index in range(survey.site_count):
        row, column = site_position(seat, survey.sites[np.uint64(index)])
        at = origin + row * width + column
        for side in range(SIDES):
            survey.sides[np.uint64(SIDES * index + side)] = grid[np.uint64(at + steps[side])]


@kernel
def touch_site(survey: Survey, index: int, contact: Contact) -> None:
    """Describe the areas beside the `index`-th free site."""
    clear(contact.of_colour)
    contact.touching[0] = contact.open_sides[0] = 0
    count = 0
    for corner in range(4):
        touching = open_sides = 0
        for side in (2 * corner, 2 * corner + 1):
            label = np.int64(survey.sides[SIDES * index + side])
            if label == EMPTY:
                open_sides += 1
            elif label != WALL:
                entry = 0
                while entry < count and contact.labels[entry] != label:
                    entry += 1
                if entry == count:
                    count += 1
                    contact.labels[entry] = label
                    contact.summaries[entry] = survey.summaries[label]
                    contact.of_colour[survey.colours[label]] |= 1 << entry
                contact.summaries[entry] -= ONE_OPEN_SIDE
                touching |= 1 << entry
        for others in range(1 << corner):
            contact.touching[others | 1 << corner] = contact.touching[others] | touching
            contact.open_sides[others | 1 << corner] = contact.open_sides[others] + open_sides
    contact.count = count


@kernel
def _group_corners(face: int, start: int) -> int:
    """The corners in the same area as the available corner `start`, on the tile alone."""
    code = face_cell(face, start)
    alike = 0
    for corner in range(4):
        other = face_cell(face, corner)
        alike |= (is_available(other) & (colour_of(other) == colour_of(code))) << corner
    is_bare_diagonal = (alike == 1 << start | 1 << (start ^ 3)) & (code & BRIDGED == 0)
    return 1 << start if is_bare_diagonal else alike


@kernel
def _summary_of(face: int, corners: int) -> int:
    summary = 0
    for corner in range(4):
        summary += SUMMARY_OF_MARK[mark_of(face_cell(face, corner))] * (corners >> corner & 1)
    return summary


@inlined_kernel
def group_at(face: int, corner: int) -> int:
    """The summary of the area that a corner is in, on the tile alone. It is 0 if the cell is covered."""
    return _summary_of(face, _group_corners(face, corner)) * is_available(face_cell(face, corner))


@kernel
def group_tile(face: int, groups: Groups) -> None:
    """Fill in the count, colours and summaries of `groups`, and the corners for orientation 0."""
    count = grouped = 0
    for start in range(4):
        code = face_cell(face, start)
        if is_available(code) and not grouped >> start & 1:
            corners = _group_corners(face, start)
            grouped |= corners
            groups.colours[count] = colour_of(code)
            groups.summaries[count] = _summary_of(face, corners)
            groups.corners[0, count] = corners
            count += 1
    groups.count = count


@kernel
def orient_groups(face: int, groups: Groups) -> None:
    """Fill in all of `groups`."""
    group_tile(face, groups)
    faces = local_array(ORIENTATION_COUNT, np.int64)
    for orientation in range(ORIENTATION_COUNT):
        faces[orientation] = oriented(face, orientation)
        groups.repeats[orientation] = False
        for earlier in range(orientation):
            groups.repeats[orientation] |= faces[earlier] == faces[orientation]
        for group in range(groups.count):
            corners = 0
            for corner in range(4):
                corners |= (
                    np.int64(groups.corners[0, group]) >> ORIENTATIONS[orientation, corner] & 1
                ) << corner
            groups.corners[orientation, group] = corners


@inlined_kernel
def merge_placement(contact: Contact, groups: Groups, orientation: int, merger: Merger) -> int:
    """Fill `merger` for one placement, and return how many areas it has."""
    count = taken = 0
    for group in range(groups.count):
        corners = groups.corners[orientation, group]
        colour = groups.colours[group]
        touched = np.int64(contact.touching[corners]) & contact.of_colour[colour]
        summary = groups.summaries[group] + np.int64(contact.open_sides[corners]) * ONE_OPEN_SIDE
        fresh = touched & ~taken
        while fresh:
            summary += contact.summaries[lowest_bit(fresh)]
            fresh &= fresh - 1
        if touched & taken:  # two corners of one colour, joined only through the painting
            for earlier in range(count):
                if merger.absorbed[earlier] & touched:
                    merger.summaries[earlier] += summary
                    merger.absorbed[earlier] |= touched
        else:
            merger.colours[count] = colour
            merger.summaries[count] = summary
            merger.absorbed[count] = touched
            count += 1
        taken |= touched
    return count
