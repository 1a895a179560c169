"""Sparse features: an area, a move or the global state, as seven small numbers packed in one integer.

Byte k of a feature is its k-th field, and the top byte is its topic. A move undoes a negated feature.
Weights are indexed by topic, field and value, so a change here needs a new version of the weights.
"""

from typing import Any

import numpy as np

from ink_env._compile.intrinsics import count_bits
from ink_env._compile.jit import kernel
from ink_env.core.actions import VERBS
from ink_env.core.areas import effect_under
from ink_env.core.bonuses import EFFECTS
from ink_env.core.state import FILLING, PALETTE, WILD, Seat, Seats, Table, bottles_left, on_palette
from ink_env.move_features.survey import lowest_number, objectives_of, open_sides_of, size_of, spots_of
from ink_env.pieces import MAX_NUMBER, QUILLS

AREA, MOVE, GLOBAL = 1, 2, 3
FIELD_COUNT = 7
NO_OBJECTIVE = MAX_NUMBER  # more cells missing than any objective can lack

# The fields of each topic, with their highest values. A count is clipped to 0 and its highest.
FIELDS = {
    AREA: {
        "size": 10,
        "spots": 9,
        "missing": NO_OBJECTIVE,  # cells, for its lowest objective
        "open_sides": 6,
        "on_palette": 1,
        "effect": len(EFFECTS),  # that its lowest objective earns
        "objectives": 2,  # different numbers
    },
    MOVE: {
        "verb": len(VERBS) - 1,
        "from_palette": 8,  # bottles that leave that reserve
        "from_wild": 8,  # black bottles included
        "inkwell": QUILLS,  # this field and the later ones are as the move leaves them
        "effect": len(EFFECTS),
        "bottles": 24,
        "reserved": 3,
    },
    GLOBAL: {
        "turns_left": 13,  # after this one
        "palette_bottles": 12,
        "wild_bottles": 12,
        "bottles": 24,
        "pace": 24,  # bottles to place in every four turns
        "reserved": 3,
        "tokens_drawn": 3,
    },
}
HIGHEST = np.array([[0] * FIELD_COUNT, *(list(fields.values()) for fields in FIELDS.values())])
# `skip` is always the last verb, but keeps this number, so that a new verb leaves stored weights valid.
SKIP_NUMBER = 21
NUMBERED_VERBS = (*VERBS[:SKIP_NUMBER], VERBS[-1], *VERBS[SKIP_NUMBER:-1])
VERB_NUMBER = np.repeat([NUMBERED_VERBS.index(verb) for verb in VERBS], [verb.size for verb in VERBS]).astype(
    np.int8
)


@kernel
def topic_of(feature: int) -> int:
    """Which of the keys of FIELDS a positive feature belongs to."""
    return feature >> 8 * FIELD_COUNT


@kernel
def field_of(feature: int, field: int) -> int:
    """The value of one field of a positive feature."""
    return feature >> 8 * field & 0xFF


@kernel
def _pack(topic: int, values: tuple[Any, ...]) -> int:
    feature = topic << 8 * FIELD_COUNT
    for field in range(FIELD_COUNT):
        feature |= min(max(values[field], 0), HIGHEST[topic, field]) << 8 * field
    return feature


@kernel
def area_feature(table: Table, seat: Seat, colour: int, summary: int) -> int:
    size, number, objectives = size_of(summary), lowest_number(summary), objectives_of(summary)
    numbers = count_bits((objectives + 0x7F7F7F7F7F) & 0x8080808080)  # a bit for each byte that is not 0
    values = (
        size,
        spots_of(summary),
        number - size if number else NO_OBJECTIVE,
        open_sides_of(summary),
        np.int64(on_palette(seat, colour)),
        np.int64(effect_under(table, number)),
        numbers,
    )
    return _pack(AREA, values)


@kernel
def move_feature(action: int, before: Seat, table: Table, seat: Seat, inkwell: int) -> int:
    """`table` and `seat` are as `action` leaves them, but for the inkwell."""
    palette, wild = np.int64(seat.bottles[PALETTE]), np.int64(seat.bottles[WILD])
    if table.phase == FILLING:  # the rest of that reserve must follow
        palette *= table.paying != PALETTE
        wild *= table.paying != WILD
    black = np.int64(seat.black_bottles) - np.int64(before.black_bottles)
    values = (
        np.int64(VERB_NUMBER[action]),
        before.bottles[PALETTE] - palette,
        before.bottles[WILD] - wild + black,
        inkwell,
        np.int64(table.effect),
        palette + wild,
        np.int64(seat.reserved_count),
    )
    return _pack(MOVE, values)


@kernel
def global_feature(table: Table, seats: Seats) -> int:
    """For the player who decides. With opponents, the turns left count two of the leader's bottles each."""
    seat = seats[table.player]
    turns = table.last_turn - table.turn
    for player in range(table.player_count):
        if player != table.player:
            turns = min(turns, (bottles_left(seats[player]) + 1) // 2)
    values = (
        turns,
        np.int64(seat.bottles[PALETTE]),
        np.int64(seat.bottles[WILD]),
        bottles_left(seat),
        4 * bottles_left(seat) // (turns + 1),
        np.int64(seat.reserved_count),
        np.int64(table.tokens_drawn),
    )
    return _pack(GLOBAL, values)
