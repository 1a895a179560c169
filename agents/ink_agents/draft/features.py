"""The kernels of the draft: what each tile on offer could do to the painting, and the move that gets it."""

import numpy as np

from ink_env.encodings.base import NO_MOVE
from ink_env.kernels import (
    CONTACT,
    CROSS,
    CROSSED,
    GROUPS,
    MERGER,
    NO_TILE,
    ONE_OPEN_SIDE,
    ORIENTATION_COUNT,
    PALETTE,
    PASS,
    PLAY,
    SURVEY,
    TAKE,
    WILD,
    Array,
    Contact,
    Groups,
    Seat,
    Seats,
    Table,
    clear,
    inlined_kernel,
    is_legal,
    kernel,
    local_array,
    local_record,
    lowest_bit,
    lowest_number,
    merge_placement,
    on_palette,
    open_sides_of,
    orient_groups,
    queued_x_tokens,
    size_of,
    spots_of,
    survey_areas,
    survey_sites,
    touch_site,
)
from ink_env.pieces import MAX_SOLO_TURNS, QUILLS

ACTIONS = (*(f"quill.{quill + 1}" for quill in range(QUILLS)), "reserved.1", "reserved.2")
# The bottles that areas would take: those ready to complete, at most 1 or 2 cells short, or still open.
_GAINS = ("ready", "within_1", "within_2", "with_objective", "spots_joined")
_OF_A_TILE = ("present", "crossing", "skipped", *_GAINS)
_OVERALL = (
    "turns_left",
    "last_turn",
    "palette_bottles",
    "wild_bottles",
    "inkwell",
    "next_token_xx",
    "promise",
)
FEATURES = (*(f"{action}.{name}" for action in ACTIONS for name in _OF_A_TILE), *_OVERALL)

_ACTION_COUNT, _GAIN_COUNT, _WIDTH = len(ACTIONS), len(_GAINS), len(_OF_A_TILE)
_FIRST_GAIN = _WIDTH - _GAIN_COUNT
_GAIN_SCALE = 5.0
# The gains are packed into one integer, so that they add up in one step. A change counts from _ZERO, and
# leaves the top bit of its field free.
_BITS = 12
_FIELD = (1 << _BITS) - 1
_ONES = sum(1 << _BITS * gain for gain in range(_GAIN_COUNT))
_ZERO = 1 << _BITS - 2
_ZEROS, _TOP_BITS = _ZERO * _ONES, 2 * _ZERO * _ONES
_ROTATIONS = 4  # the first orientations, which bring a group onto every set of corners that it can lie on


@kernel
def _face_at(table: Table, seat: Seat, action: int) -> int:
    return table.wheel[action] + 0 if action < QUILLS else seat.reserved[action - QUILLS] + 0


@inlined_kernel
def _worth(reserves: Array, colour: int, summary: int) -> int:
    """One area's part of each gain, packed."""
    size, number, spots = size_of(summary), lowest_number(summary), spots_of(summary)
    is_open = open_sides_of(summary) > 0
    bottles = min(1 + spots, reserves[colour]) * (number > 0)
    ready = number <= size
    worth = bottles * ready
    worth += bottles * (ready | is_open & (number - size <= 1)) << _BITS
    worth += bottles * (ready | is_open & (number - size <= 2)) << 2 * _BITS
    worth += bottles * (ready | is_open) << 3 * _BITS
    return worth + (
        max(spots - 1, 0) * (is_open | (number > 0) & ready) * (reserves[colour] > 0) << 4 * _BITS
    )


@inlined_kernel
def _highest(gains: int, others: int) -> int:
    """The higher of the two in each field. Subtracting takes a field's top bit where `others` is higher."""
    at_least = (gains | _TOP_BITS) - others & _TOP_BITS
    return others ^ (gains ^ others) & at_least - (at_least >> _BITS - 1)


@inlined_kernel
def _gain_of_area(reserves: Array, contact: Contact, colour: int, summary: int, absorbed: int) -> int:
    """What an area of a placed tile is worth, less the areas that it has absorbed."""
    gain = _worth(reserves, colour, summary)
    while absorbed:
        gain -= _worth(reserves, colour, contact.summaries[lowest_bit(absorbed)])
        absorbed &= absorbed - 1
    return gain


@inlined_kernel
def _add_merged(reserves: Array, contact: Contact, groups: Groups, changes: Array) -> None:
    """Add to each orientation's change what the tile's areas gain."""
    merger = local_record(MERGER)
    for orientation in range(ORIENTATION_COUNT):
        for area in range(merge_placement(contact, groups, orientation, merger)):
            colour, summary, absorbed = merger.colours[area], merger.summaries[area], merger.absorbed[area]
            changes[orientation] += _gain_of_area(reserves, contact, colour, summary, absorbed)


@inlined_kernel
def _add_group(reserves: Array, contact: Contact, groups: Groups, group: int, changes: Array) -> None:
    """The same for one group, if no other group can end up in its area."""
    colour, by_corners = groups.colours[group], local_array(16, np.int64)
    for rotation in range(_ROTATIONS):
        corners = groups.corners[rotation, group]
        summary = groups.summaries[group] + np.int64(contact.open_sides[corners]) * ONE_OPEN_SIDE
        rest = absorbed = np.int64(contact.touching[corners]) & contact.of_colour[colour]
        while rest:
            summary += contact.summaries[lowest_bit(rest)]
            rest &= rest - 1
        by_corners[corners] = _gain_of_area(reserves, contact, colour, summary, absorbed)
    for orientation in range(ORIENTATION_COUNT):
        changes[orientation] += by_corners[groups.corners[orientation, group]]


@inlined_kernel
def _best_on_site(reserves: Array, contact: Contact, groups: Groups, unjoined: int) -> int:
    """The most of each gain that any orientation reaches. Most groups touch nothing, and are quick to add."""
    changes = local_array(ORIENTATION_COUNT, np.int64)
    clear(changes)
    seen = may_join = 0
    for group in range(groups.count):
        may_join |= seen & contact.of_colour[groups.colours[group]]
        seen |= contact.of_colour[groups.colours[group]]
    if may_join:
        _add_merged(reserves, contact, groups, changes)
    else:
        open_sides = contact.open_sides
        is_open = min(open_sides[1], open_sides[2], open_sides[4], open_sides[8]) > 0  # at every corner
        for group in range(groups.count):
            if is_open and not contact.of_colour[groups.colours[group]]:
                unjoined += _worth(reserves, groups.colours[group], groups.summaries[group] + ONE_OPEN_SIDE)
            else:
                _add_group(reserves, contact, groups, group, changes)
    best = 0
    for change in changes:
        best = _highest(best, unjoined + change)
    return best


@kernel
def _best_gains(table: Table, seat: Seat, reserves: Array, gains: Array) -> int:
    """Write the most of each gain that a placement of each tile reaches. Returns the painting's worth."""
    survey, contact, groups = local_record(SURVEY), local_record(CONTACT), local_array(_ACTION_COUNT, GROUPS)
    survey_areas(seat, survey)
    survey_sites(seat, survey)
    for action in range(_ACTION_COUNT):
        orient_groups(_face_at(table, seat, action), groups[action])
        gains[action] = _ZEROS
    for site in range(survey.site_count):
        touch_site(survey, site, contact)
        unjoined = _ZEROS
        for entry in range(contact.count):
            colour, before = survey.colours[contact.labels[entry]], survey.summaries[contact.labels[entry]]
            unjoined += _worth(reserves, colour, contact.summaries[entry]) - _worth(reserves, colour, before)
        for action in range(_ACTION_COUNT):
            if _face_at(table, seat, action) != NO_TILE:
                gains[action] = _highest(
                    gains[action], _best_on_site(reserves, contact, groups[action], unjoined)
                )
    worth = 0
    for label in range(1, survey.area_count + 1):
        worth += _worth(reserves, survey.colours[label], survey.summaries[label])
    return worth


@kernel
def observe_rows(tables: Array, seats: Array, players: Array, observations: Array) -> None:
    gains, reserves = local_array(_ACTION_COUNT, np.int64), local_array(8, np.int64)
    for row in range(len(tables)):
        table, seat, out = tables[row], seats[row, players[row]], observations[row]
        for colour in range(len(reserves)):
            reserves[colour] = max(seat.bottles[WILD], seat.bottles[PALETTE] * on_palette(seat, colour))
        clear(out)
        promise = _best_gains(table, seat, reserves, gains) >> 2 * _BITS & _FIELD
        for action in range(_ACTION_COUNT):
            if _face_at(table, seat, action) != NO_TILE:
                own, crossing = out[action * _WIDTH :], action < seat.inkwell
                own[0], own[1] = 1, crossing
                own[2] = (action - seat.inkwell) % QUILLS / (QUILLS - 1) * (action < QUILLS)
                for gain in range(_GAIN_COUNT):
                    bottles = (gains[action] >> _BITS * gain & _FIELD) - _ZERO
                    own[_FIRST_GAIN + gain] = min(bottles / _GAIN_SCALE, 1)
        turns = table.last_turn - table.turn
        overall = (
            turns / MAX_SOLO_TURNS,
            1.0 * (turns == 0),
            seat.bottles[PALETTE] / 12,
            seat.bottles[WILD] / 12,
            seat.inkwell / QUILLS,
            1.0 * (table.tokens_drawn >= queued_x_tokens(table)),
            promise / 12,
        )
        for index in range(len(overall)):
            out[_ACTION_COUNT * _WIDTH + index] = min(overall[index], 1.0)


@kernel
def _move_for(table: Table, seats: Seats, action: int) -> int:
    """The first move towards the tile of `action`, or NO_MOVE if it cannot be had."""
    seat = seats[table.player]
    move = PLAY + action - QUILLS if action >= QUILLS else CROSS if action < seat.inkwell else TAKE + action
    return move if _face_at(table, seat, action) != NO_TILE and is_legal(table, seats, move) else NO_MOVE


@kernel
def choose_tile(tables: Array, seats: Array, row: int, action: int) -> int:
    """An action without a tile stands for the nearest quill with one, else a reserved tile, else `pass`."""
    table = tables[row]
    if table.phase > CROSSED or not 0 <= action < _ACTION_COUNT:
        return NO_MOVE
    move = _move_for(table, seats[row], action)
    for step in range(_ACTION_COUNT):
        if move == NO_MOVE:
            other = (seats[row, table.player].inkwell + step) % QUILLS if step < QUILLS else step
            move = _move_for(table, seats[row], other)
    return PASS if move == NO_MOVE else move


@kernel
def choose_tiles(tables: Array, seats: Array, actions: Array, moves: Array) -> None:
    for row in range(len(tables)):
        moves[row] = choose_tile(tables, seats, row, actions[row])
