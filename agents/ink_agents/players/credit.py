"""A quick score for a position: a sum of table entries, a few for each area.

`heuristic` fills the table from a formula. The learned agents learn one, and use it to shortlist the
moves that are worth the network's time.
"""

from typing import Any, TypeAlias

import numpy as np

from ink_env.kernels import (
    PALETTE,
    WILD,
    Array,
    Seat,
    Seats,
    Survey,
    Table,
    bottles_left,
    can_pay,
    effect_under,
    inlined_kernel,
    kernel,
    lowest_number,
    objectives_of,
    open_sides_of,
    size_of,
    spots_of,
)
from ink_env.pieces import COLOUR_COUNT, MAX_NUMBER, MIN_NUMBER, QUILLS

Outlook: TypeAlias = Any

# Who can pay for an area.
NOBODY, WILD_ONLY, PALETTE_TOO = range(3)
PAYERS = 3
# An area's shape is the cells that its easiest objective lacks (0 to 6), or else 6 plus its size (1 to 7).
MISSING = 7
SHAPES = MISSING + 7
DISTANCE_OF_SHAPE = np.array([0, 1, 1, 2, 2, 2, 2] + [3] * 7)
DISTANCES = 4
SPOTS = 8
OPEN_SIDES = 5
EFFECT_CODES = 16
BOTTLES = 13
MOST_TURNS = 13
HORIZON_OF_TURNS = np.array([0, 1, 2, 3, 4, 5, 5, 6, 6, 6, 7, 7, 7, 7])
HORIZONS = 8

FORM_ROWS = 0
TIMING_ROWS = FORM_ROWS + PAYERS * SHAPES * SPOTS * OPEN_SIDES
BONUS_ROWS = TIMING_ROWS + HORIZONS * SHAPES * SPOTS * 2
SUPPLY_ROWS = BONUS_ROWS + EFFECT_CODES * (MISSING + 1) * 2 * 2
INKWELL_ROWS = SUPPLY_ROWS + 2 * BOTTLES * DISTANCES * SPOTS
CREDIT_ROWS = INKWELL_ROWS + HORIZONS * 2 * (QUILLS + 1)

BOTTLES_PER_TURN = 2.3  # a good opponent's pace

# What the rows of an area depend on, besides the area.
OUTLOOK = np.dtype(
    [
        ("turns_left", "i8"),
        ("horizon", "i8"),
        ("payers", "i8", COLOUR_COUNT + 1),
        ("supplies", "i8", COLOUR_COUNT + 1),
        ("effects", "i8", MAX_NUMBER + 1),
    ]
)


@kernel
def turns_left(table: Table, seats: Seats, player: int) -> int:
    """The turns after this one. At a table, a guess from the leading opponent's bottles."""
    turns = min(table.last_turn - table.turn, MOST_TURNS)
    for other in range(table.player_count):
        if other != player:
            turns = max(1, min(turns, int(bottles_left(seats[other]) / BOTTLES_PER_TURN + 0.5)))
    return turns


@kernel
def look_out(table: Table, seats: Seats, player: int, outlook: Outlook) -> None:
    seat = seats[player]
    outlook.turns_left = turns_left(table, seats, player)
    outlook.horizon = HORIZON_OF_TURNS[outlook.turns_left]
    for colour in range(1, COLOUR_COUNT + 1):
        if can_pay(seat, PALETTE, colour):
            outlook.payers[colour] = PALETTE_TOO
            outlook.supplies[colour] = BOTTLES + min(seat.bottles[PALETTE], BOTTLES - 1)
        else:
            outlook.payers[colour] = WILD_ONLY if can_pay(seat, WILD, colour) else NOBODY
            outlook.supplies[colour] = min(seat.bottles[WILD], BOTTLES - 1)
    for number in range(MAX_NUMBER + 1):
        outlook.effects[number] = effect_under(table, number)


@kernel
def shape_of(summary: int) -> int:
    number, size = lowest_number(summary), size_of(summary)
    return max(number - size, 0) if number else MISSING - 1 + min(size, SHAPES - MISSING)


@inlined_kernel
def area_rows(outlook: Outlook, colour: int, summary: int) -> tuple[int, int, int, int]:
    shape = shape_of(summary)
    spots = min(spots_of(summary), SPOTS - 1)
    open_sides = min(open_sides_of(summary), OPEN_SIDES - 1)
    is_open = open_sides > 0
    number = lowest_number(summary)
    has_second = objectives_of(summary) > 1 << 8 * max(number - MIN_NUMBER, 0)
    bonus = outlook.effects[number] * (MISSING + 1) + min(shape, MISSING)
    return (
        FORM_ROWS + ((outlook.payers[colour] * SHAPES + shape) * SPOTS + spots) * OPEN_SIDES + open_sides,
        TIMING_ROWS + ((outlook.horizon * SHAPES + shape) * SPOTS + spots) * 2 + is_open,
        BONUS_ROWS + (bonus * 2 + is_open) * 2 + has_second,
        SUPPLY_ROWS + (outlook.supplies[colour] * DISTANCES + DISTANCE_OF_SHAPE[shape]) * SPOTS + spots,
    )


@kernel
def inkwell_row(outlook: Outlook, inkwell: int, crossing: bool) -> int:
    return INKWELL_ROWS + (outlook.horizon * 2 + crossing) * (QUILLS + 1) + inkwell


@inlined_kernel
def area_credit(credits: Array, outlook: Outlook, colour: int, summary: int) -> float:
    form, timing, bonus, supply = area_rows(outlook, colour, summary)
    near = credits[np.uint64(form)] + credits[np.uint64(timing)]
    return np.float64(near + (credits[np.uint64(bonus)] + credits[np.uint64(supply)]))


@kernel
def painting_credit(credits: Array, outlook: Outlook, survey: Survey) -> float:
    total = 0.0
    for label in range(1, survey.area_count + 1):
        total += area_credit(credits, outlook, survey.colours[label], survey.summaries[label])
    return total


@kernel
def reserve_for(seat: Seat, outlook: Outlook, colour: int) -> int:
    """The most bottles that one completion in `colour` could place."""
    palette = seat.bottles[PALETTE] if outlook.payers[colour] == PALETTE_TOO else 0
    return max(palette, seat.bottles[WILD])
