"""The candidates of a decision, each described by the sparse features that it makes and undoes.

Most actions are one candidate. An action that leads to placing a known tile (`take`, `play`, `reserve`,
`pick`, and `cross` for the tiles behind the inkwell) has a candidate for each placement of that tile.
"""

import threading
from typing import Annotated

import numpy as np

from ink_env._compile.intrinsics import copy_record, local_array, local_record, lowest_bit
from ink_env._compile.jit import kernel
from ink_env._compile.structs import (
    Array,
    Int64,
    Struct,
    Structs,
    UInt32,
    dtype_of,
)
from ink_env.core.actions import CROSS, MAX_LEGAL, PICK, PLACE, PLAY, RESERVE, TAKE, VERB_OF
from ink_env.core.cells import ORIENTATION_COUNT
from ink_env.core.painting import MAX_SITES
from ink_env.core.state import NO_TILE, PLACING, SEAT, TABLE, Seat, Seats, Table
from ink_env.core.turn import apply_action, list_legal
from ink_env.move_features.sparse_features import area_feature, move_feature
from ink_env.move_features.survey import (
    GROUPS,
    MERGER,
    SIDES,
    SURVEY,
    Contact,
    Survey,
    merge_placement,
    orient_groups,
    survey_areas,
    survey_sites,
    touch_site,
)
from ink_env.pieces import MAX_CELLS, MAX_TILES


class Candidate(Struct):
    """Its features are two stretches of the list: one that the placements on a site share, and its own."""

    action: UInt32
    shared_start: UInt32
    shared_end: UInt32
    start: UInt32
    end: UInt32


MAX_CANDIDATES = MAX_TILES * MAX_LEGAL  # every placement of every tile that could be picked
MAX_CHANGES = 2 * (4 + SIDES)  # of picking a tile: its areas and those beside it, before and after
# The most are a completion's, which can leave every other cell as an area of its own.
MAX_CANDIDATE_FEATURES = MAX_CELLS // 2 + 2
MAX_FEATURES = MAX_TILES * MAX_SITES * (MAX_CHANGES + 2 * SIDES) + MAX_CANDIDATES * (1 + 4 + SIDES)


class Site(Struct):
    contact: Contact
    features: Annotated[Array, "i8", SIDES]
    start: Int64
    end: Int64


class Candidates(Struct):
    """The candidates of one decision, and the features that they point into."""

    count: Int64  # The number of candidates in `items`.
    feature_count: Int64  # The number of entries of `features` that are in use.
    area_count: Int64  # The number of entries of `areas` that are in use.
    site_count: Int64  # The number of entries of `sites` that are in use.
    areas: Annotated[Array, "i8", MAX_CELLS]  # The feature of each area of the painting as it is.
    sites: Annotated[Structs[Site], Site, MAX_SITES]  # What the placements on each free site share.
    items: Annotated[Structs[Candidate], Candidate, MAX_CANDIDATES]  # The candidates, by ascending action.
    features: Annotated[Array, "i8", MAX_FEATURES]  # The list in which each candidate has its stretches.


CANDIDATES = dtype_of(Candidates)

_threads = threading.local()


def candidate_buffer() -> Array:
    """An array of one CANDIDATES for this thread: the worst case is too large for the stack."""
    if not hasattr(_threads, "buffers"):
        _threads.buffers = np.empty(1, CANDIDATES)
    return _threads.buffers


@kernel
def _add_feature(candidates: Candidates, feature: int) -> None:
    candidates.features[candidates.feature_count] = feature
    candidates.feature_count += 1


@kernel
def _add_candidate(
    candidates: Candidates, action: int, shared_start: int, shared_end: int, start: int, end: int
) -> None:
    candidate = candidates.items[np.uint64(candidates.count)]
    candidate.action, candidate.start, candidate.end = action, start, end
    candidate.shared_start, candidate.shared_end = shared_start, shared_end
    candidates.count += 1


@kernel
def _add_changes(candidates: Candidates, table: Table, seat: Seat, survey: Survey) -> None:
    """Survey a changed painting, and add the areas in which it differs from the present one."""
    survey_areas(seat, survey)
    unmatched, left = local_array(MAX_CELLS, np.int64), candidates.area_count
    for index in range(left):
        unmatched[index] = candidates.areas[index]
    for label in range(survey.area_count, 0, -1):  # both lists are in the order of their cells
        feature = area_feature(table, seat, survey.colours[label], survey.summaries[label])
        index = left - 1
        while index >= 0 and unmatched[index] != feature:
            index -= 1
        if index < 0:
            _add_feature(candidates, feature)
        else:
            left -= 1
            unmatched[index] = unmatched[left]
    for index in range(left):
        _add_feature(candidates, -unmatched[index])


@kernel
def _add_sites(candidates: Candidates, table: Table, seat: Seat, survey: Survey, earlier: Array) -> None:
    """For each site: the `earlier` features, and the open sides that any tile there would close."""
    survey_sites(seat, survey)
    candidates.site_count = survey.site_count
    for index in range(survey.site_count):
        site = candidates.sites[index]
        contact = site.contact
        touch_site(survey, index, contact)
        site.start = candidates.feature_count
        for feature in earlier:
            _add_feature(candidates, feature)
        for entry in range(contact.count):
            label = contact.labels[entry]
            colour = survey.colours[label]
            site.features[entry] = area_feature(table, seat, colour, contact.summaries[entry])
            _add_feature(candidates, site.features[entry])
            _add_feature(candidates, -area_feature(table, seat, colour, survey.summaries[label]))
        site.end = candidates.feature_count


@kernel
def _add_placements(
    candidates: Candidates, table: Table, seat: Seat, face: int, action: int, move: int
) -> None:
    """A candidate of `action` for each site and orientation. Needs `_add_sites`."""
    groups, merger = local_record(GROUPS), local_record(MERGER)
    orient_groups(face, groups)
    features, end = candidates.features, candidates.feature_count
    for index in range(candidates.site_count):
        site = candidates.sites[index]
        for orientation in range(ORIENTATION_COUNT):
            start = end
            features[np.uint64(end)] = move
            end += 1
            absorbed = 0
            for area in range(merge_placement(site.contact, groups, orientation, merger)):
                features[np.uint64(end)] = area_feature(
                    table, seat, merger.colours[area], merger.summaries[area]
                )
                end += 1
                absorbed |= merger.absorbed[area]
            while absorbed:
                features[np.uint64(end)] = -site.features[lowest_bit(absorbed)]
                end += 1
                absorbed &= absorbed - 1
            _add_candidate(candidates, action, site.start, site.end, start, end)
    candidates.feature_count = end


@kernel
def _add_action(candidates: Candidates, table: Table, seat: Seat, action: int) -> None:
    """The candidates of any action but `place`."""
    next_table, next_seat, survey = local_record(TABLE), local_record(SEAT), local_record(SURVEY)
    copy_record(next_table, table)
    copy_record(next_seat, seat)
    apply_action(next_table, next_seat, action)
    verb, first, start = VERB_OF[action], candidates.count, candidates.feature_count
    move = move_feature(action, seat, next_table, next_seat, next_seat.inkwell)
    if verb == CROSS:
        for quill in range(1, seat.inkwell + 1):
            if table.wheel[quill - 1] != NO_TILE:
                crossing = move_feature(action, seat, next_table, next_seat, quill)
                _add_placements(candidates, table, seat, table.wheel[quill - 1], action, crossing)
    elif verb == RESERVE:
        _add_placements(candidates, table, seat, table.wheel[action - RESERVE], action, move)
    elif next_table.phase == PLACING:
        if verb == PICK:
            _add_changes(candidates, table, next_seat, survey)
            _add_sites(
                candidates, table, next_seat, survey, candidates.features[start : candidates.feature_count]
            )
        _add_placements(candidates, table, seat, next_table.hand, action, move)
    else:
        _add_changes(candidates, table, next_seat, survey)
    if candidates.count == first:
        _add_feature(candidates, move)
        _add_candidate(candidates, action, 0, 0, start, candidates.feature_count)


@kernel
def list_candidates(table: Table, seats: Seats, candidates: Candidates) -> None:
    """Describe the decision at hand, from what can be seen. A finished game has no candidates."""
    seat, survey, legal = seats[table.player], local_record(SURVEY), local_array(MAX_LEGAL, np.int16)
    survey_areas(seat, survey)
    candidates.count = candidates.feature_count = 0
    candidates.area_count = survey.area_count
    for label in range(1, survey.area_count + 1):
        candidates.areas[label - 1] = area_feature(
            table, seat, survey.colours[label], survey.summaries[label]
        )
    count = list_legal(table, seats, legal)
    if count == 0:
        return
    verb = VERB_OF[legal[0]]
    if verb == PLACE or verb == TAKE or verb == CROSS or verb == PLAY or verb == RESERVE:  # noqa: SIM109
        _add_sites(candidates, table, seat, survey, candidates.features[:0])
    if verb == PLACE:
        move = move_feature(PLACE, seat, table, seat, seat.inkwell)
        _add_placements(candidates, table, seat, table.hand, PLACE, move)
        for index in range(count):
            candidates.items[index].action = legal[index]
    else:
        for index in range(count):
            _add_action(candidates, table, seat, legal[index])


@kernel
def list_features(candidates: Candidates, candidate: Candidate, features: Array) -> int:
    """Write the features that do not cancel to `features` (MAX_CANDIDATE_FEATURES long), and count them."""
    count = 0
    for start, end in ((candidate.shared_start, candidate.shared_end), (candidate.start, candidate.end)):
        for feature in candidates.features[start:end]:
            index = 0
            while index < count and features[index] != -feature:
                index += 1
            if index < count:
                count -= 1
                features[index] = features[count]
            else:
                features[count] = feature
                count += 1
    return count
