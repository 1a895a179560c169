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
    ORIENTATION_COUNT,
    PALETTE,
    PASS,
    PLAY,
    SURVEY,
    TAKE,
    WILD,
    Array,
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
# The gains are packed into one integer, so that they add up in one step.
_BITS = 12
_ZERO = 1 << _BITS - 1
_ZEROS = sum(_ZERO << _BITS * gain for gain in range(_GAIN_COUNT))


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


@kernel
def _best_gains(table: Table, seat: Seat, reserves: Array, gains: Array) -> int:
    """Write the most of each gain that a placement of each tile reaches. Returns the painting's worth."""
    survey, contact, merger = local_record(SURVEY), local_record(CONTACT), local_record(MERGER)
    groups = local_array(_ACTION_COUNT, GROUPS)
    survey_areas(seat, survey)
    survey_sites(seat, survey)
    for action in range(_ACTION_COUNT):
        orient_groups(_face_at(table, seat, action), groups[action])
    for site in range(survey.site_count):
        touch_site(survey, site, contact)
        unjoined = _ZEROS
        for entry in range(contact.count):
            colour, before = survey.colours[contact.labels[entry]], survey.summaries[contact.labels[entry]]
            unjoined += _worth(reserves, colour, contact.summaries[entry]) - _worth(reserves, colour, before)
        for action in range(_ACTION_COUNT):
            for orientation in range(ORIENTATION_COUNT * (_face_at(table, seat, action) != NO_TILE)):
                change = unjoined
                for area in range(merge_placement(contact, groups[action], orientation, merger)):
                    colour, absorbed = merger.colours[area], merger.absorbed[area]
                    change += _worth(reserves, colour, merger.summaries[area])
                    while absorbed:
                        change -= _worth(reserves, colour, contact.summaries[lowest_bit(absorbed)])
                        absorbed &= absorbed - 1
                for gain in range(_GAIN_COUNT):
                    at = np.uint64(action * _GAIN_COUNT + gain)
                    gains[at] = max(gains[at], (change >> _BITS * gain & 2 * _ZERO - 1) - _ZERO)
    worth = 0
    for label in range(1, survey.area_count + 1):
        worth += _worth(reserves, survey.colours[label], survey.summaries[label])
    return worth


_ALL_GAINS = _ACTION_COUNT * _GAIN_COUNT


@kernel
def observe_rows(tables: Array, seats: Array, players: Array, observations: Array) -> None:
    gains, reserves = local_array(_ALL_GAINS, np.int64), local_array(8, np.int64)
    for row in range(len(tables)):
        table, seat, out = tables[row], seats[row, players[row]], observations[row]
        for colour in range(len(reserves)):
            reserves[colour] = max(seat.bottles[WILD], seat.bottles[PALETTE] * on_palette(seat, colour))
        clear(gains)
        clear(out)
        promise = _best_gains(table, seat, reserves, gains) >> 2 * _BITS & 2 * _ZERO - 1
        for action in range(_ACTION_COUNT):
            if _face_at(table, seat, action) != NO_TILE:
                own, crossing = out[action * _WIDTH :], action < seat.inkwell
                own[0], own[1] = 1, crossing
                own[2] = (action - seat.inkwell) % QUILLS / (QUILLS - 1) * (action < QUILLS)
                for gain in range(_GAIN_COUNT):
                    own[_FIRST_GAIN + gain] = min(gains[action * _GAIN_COUNT + gain] / _GAIN_SCALE, 1)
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
def choose_tiles(tables: Array, seats: Array, actions: Array, moves: Array) -> None:
    """An action without a tile stands for the nearest quill with one, else a reserved tile, else `pass`."""
    for row in range(len(tables)):
        table, moves[row] = tables[row], NO_MOVE
        if table.phase <= CROSSED and 0 <= actions[row] < _ACTION_COUNT:
            move = _move_for(table, seats[row], actions[row])
            for step in range(_ACTION_COUNT):
                if move == NO_MOVE:
                    other = (seats[row, table.player].inkwell + step) % QUILLS if step < QUILLS else step
                    move = _move_for(table, seats[row], other)
            moves[row] = PASS if move == NO_MOVE else move
