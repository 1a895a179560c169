"""The menu of a decision: its options, each described by the facts that it makes and undoes.

Most actions are one option. An action that leads to placing a known tile (`take`, `play`, `reserve`, `pick`,
and `cross` for the tiles behind the inkwell) has an option for each placement of that tile.
"""

import threading
from typing import Any, TypeAlias

import numpy as np

from ink_env._compile.intrinsics import copy_record, local_array, local_record, lowest_bit
from ink_env._compile.jit import kernel
from ink_env.core.actions import CROSS, MAX_LEGAL, PICK, PLACE, PLAY, RESERVE, TAKE, VERB_OF
from ink_env.core.cells import ORIENTATION_COUNT
from ink_env.core.facts import area_fact, move_fact
from ink_env.core.state import NO_TILE, PLACING, SEAT, TABLE, Array, Seat, Seats, Table
from ink_env.core.survey import (
    CONTACT,
    GROUPS,
    MAX_SITES,
    MERGER,
    SIDES,
    SURVEY,
    Survey,
    merge_placement,
    orient_groups,
    survey_areas,
    survey_sites,
    touch_site,
)
from ink_env.core.turn import apply_action, list_legal
from ink_env.pieces import MAX_CELLS, MAX_TILES

Menu: TypeAlias = Any  # a MENU record
Option: TypeAlias = Any  # an OPTION record

# An option's facts are two stretches of the menu's: one that the placements on a site share, and its own.
OPTION = np.dtype([(name, "u4") for name in ("action", "shared_start", "shared_end", "start", "end")])
MAX_OPTIONS = MAX_TILES * MAX_LEGAL  # every placement of every tile that could be picked
MAX_CHANGES = 2 * (4 + SIDES)  # of picking a tile: its areas and those beside it, before and after
# The most are a completion's, which can leave every other cell as an area of its own.
MAX_OPTION_FACTS = MAX_CELLS // 2 + 2
MAX_FACTS = MAX_TILES * MAX_SITES * (MAX_CHANGES + 2 * SIDES) + MAX_OPTIONS * (1 + 4 + SIDES)

SITE = np.dtype([("contact", CONTACT), ("facts", "i8", SIDES), ("start", "i8"), ("end", "i8")], align=True)
MENU = np.dtype(
    [
        ("option_count", "i8"),
        ("fact_count", "i8"),
        ("area_count", "i8"),
        ("site_count", "i8"),
        ("areas", "i8", MAX_CELLS),  # the painting as it is
        ("sites", SITE, MAX_SITES),
        ("options", OPTION, MAX_OPTIONS),  # by ascending action
        ("facts", "i8", MAX_FACTS),
    ],
    align=True,
)

_threads = threading.local()


def own_menus() -> Array:
    """An array of one MENU for this thread: the worst case is too large for the stack."""
    if not hasattr(_threads, "menus"):
        _threads.menus = np.empty(1, MENU)
    return _threads.menus


@kernel
def _add_fact(menu: Menu, fact: int) -> None:
    menu.facts[menu.fact_count] = fact
    menu.fact_count += 1


@kernel
def _add_option(menu: Menu, action: int, shared_start: int, shared_end: int, start: int, end: int) -> None:
    option = menu.options[np.uint64(menu.option_count)]
    option.action, option.start, option.end = action, start, end
    option.shared_start, option.shared_end = shared_start, shared_end
    menu.option_count += 1


@kernel
def _add_changes(menu: Menu, table: Table, seat: Seat, survey: Survey) -> None:
    """Survey a changed painting, and add the areas in which it differs from the present one."""
    survey_areas(seat, survey)
    unmatched, left = local_array(MAX_CELLS, np.int64), menu.area_count
    for index in range(left):
        unmatched[index] = menu.areas[index]
    for label in range(survey.area_count, 0, -1):  # both lists are in the order of their cells
        fact = area_fact(table, seat, survey.colours[label], survey.summaries[label])
        index = left - 1
        while index >= 0 and unmatched[index] != fact:
            index -= 1
        if index < 0:
            _add_fact(menu, fact)
        else:
            left -= 1
            unmatched[index] = unmatched[left]
    for index in range(left):
        _add_fact(menu, -unmatched[index])


@kernel
def _add_sites(menu: Menu, table: Table, seat: Seat, survey: Survey, earlier: Array) -> None:
    """For each site: the `earlier` facts, and the open sides that any tile there would close."""
    survey_sites(seat, survey)
    menu.site_count = survey.site_count
    for index in range(survey.site_count):
        site = menu.sites[index]
        contact = site.contact
        touch_site(survey, index, contact)
        site.start = menu.fact_count
        for fact in earlier:
            _add_fact(menu, fact)
        for entry in range(contact.count):
            label = contact.labels[entry]
            colour = survey.colours[label]
            site.facts[entry] = area_fact(table, seat, colour, contact.summaries[entry])
            _add_fact(menu, site.facts[entry])
            _add_fact(menu, -area_fact(table, seat, colour, survey.summaries[label]))
        site.end = menu.fact_count


@kernel
def _add_placements(menu: Menu, table: Table, seat: Seat, face: int, action: int, move: int) -> None:
    """An option of `action` for each site and orientation. Needs `_add_sites`."""
    groups, merger = local_record(GROUPS), local_record(MERGER)
    orient_groups(face, groups)
    facts, end = menu.facts, menu.fact_count
    for index in range(menu.site_count):
        site = menu.sites[index]
        for orientation in range(ORIENTATION_COUNT):
            start = end
            facts[np.uint64(end)] = move
            end += 1
            absorbed = 0
            for area in range(merge_placement(site.contact, groups, orientation, merger)):
                facts[np.uint64(end)] = area_fact(table, seat, merger.colours[area], merger.summaries[area])
                end += 1
                absorbed |= merger.absorbed[area]
            while absorbed:
                facts[np.uint64(end)] = -site.facts[lowest_bit(absorbed)]
                end += 1
                absorbed &= absorbed - 1
            _add_option(menu, action, site.start, site.end, start, end)
    menu.fact_count = end


@kernel
def _add_action(menu: Menu, table: Table, seat: Seat, action: int) -> None:
    """The options of any action but `place`."""
    next_table, next_seat, survey = local_record(TABLE), local_record(SEAT), local_record(SURVEY)
    copy_record(next_table, table)
    copy_record(next_seat, seat)
    apply_action(next_table, next_seat, action)
    verb, first_option, start = VERB_OF[action], menu.option_count, menu.fact_count
    move = move_fact(action, seat, next_table, next_seat, next_seat.inkwell)
    if verb == CROSS:
        for quill in range(1, seat.inkwell + 1):
            if table.wheel[quill - 1] != NO_TILE:
                crossing = move_fact(action, seat, next_table, next_seat, quill)
                _add_placements(menu, table, seat, table.wheel[quill - 1], action, crossing)
    elif verb == RESERVE:
        _add_placements(menu, table, seat, table.wheel[action - RESERVE], action, move)
    elif next_table.phase == PLACING:
        if verb == PICK:
            _add_changes(menu, table, next_seat, survey)
            _add_sites(menu, table, next_seat, survey, menu.facts[start : menu.fact_count])
        _add_placements(menu, table, seat, next_table.hand, action, move)
    else:
        _add_changes(menu, table, next_seat, survey)
    if menu.option_count == first_option:
        _add_fact(menu, move)
        _add_option(menu, action, 0, 0, start, menu.fact_count)


@kernel
def write_menu(table: Table, seats: Seats, menu: Menu) -> None:
    """Describe the decision at hand, from what can be seen. A finished game has no options."""
    seat, survey, legal = seats[table.player], local_record(SURVEY), local_array(MAX_LEGAL, np.int16)
    survey_areas(seat, survey)
    menu.option_count = menu.fact_count = 0
    menu.area_count = survey.area_count
    for label in range(1, survey.area_count + 1):
        menu.areas[label - 1] = area_fact(table, seat, survey.colours[label], survey.summaries[label])
    count = list_legal(table, seats, legal)
    if count == 0:
        return
    verb = VERB_OF[legal[0]]
    if verb == PLACE or verb == TAKE or verb == CROSS or verb == PLAY or verb == RESERVE:  # noqa: SIM109
        _add_sites(menu, table, seat, survey, menu.facts[:0])
    if verb == PLACE:
        move = move_fact(PLACE, seat, table, seat, seat.inkwell)
        _add_placements(menu, table, seat, table.hand, PLACE, move)
        for index in range(count):
            menu.options[index].action = legal[index]
    else:
        for index in range(count):
            _add_action(menu, table, seat, legal[index])


@kernel
def list_facts(menu: Menu, option: Option, facts: Array) -> int:
    """Write an option's facts that do not cancel to `facts` (MAX_OPTION_FACTS long), and count them."""
    count = 0
    for start, end in ((option.shared_start, option.shared_end), (option.start, option.end)):
        for fact in menu.facts[start:end]:
            index = 0
            while index < count and facts[index] != -fact:
                index += 1
            if index < count:
                count -= 1
                facts[index] = facts[count]
            else:
                facts[count] = fact
                count += 1
    return count
