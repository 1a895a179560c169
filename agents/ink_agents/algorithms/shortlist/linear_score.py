"""A quick, linear score for a position: a sum of weights, a few for each area.

`heuristic` takes the weights from a formula. The value network learns them, as its tensor "credits", and
uses them to shortlist the moves that are worth its time.
"""

from itertools import accumulate
from math import prod
from typing import Annotated

import numpy as np

from ink_env.kernels import (
    PALETTE,
    WILD,
    Array,
    Int64,
    Seat,
    Seats,
    Struct,
    Survey,
    Table,
    bottles_left,
    can_pay,
    dtype_of,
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

LINEAR_BLOCKS = (
    (PAYERS, SHAPES, SPOTS, OPEN_SIDES),
    (HORIZONS, SHAPES, SPOTS, 2),
    (EFFECT_CODES, MISSING + 1, 2, 2),
    (2, BOTTLES, DISTANCES, SPOTS),
    (HORIZONS, 2, QUILLS + 1),
)
FORM_FEATURES, TIMING_FEATURES, BONUS_FEATURES, SUPPLY_FEATURES, INKWELL_FEATURES, LINEAR_FEATURES = (
    accumulate(map(prod, LINEAR_BLOCKS), initial=0)
)

BOTTLES_PER_TURN = 2.3  # a good opponent's pace


class Context(Struct):
    """What the features of an area depend on, besides the area."""

    turns_left: Int64
    horizon: Int64
    payers: Annotated[Array, "i8", COLOUR_COUNT + 1]
    supplies: Annotated[Array, "i8", COLOUR_COUNT + 1]
    effects: Annotated[Array, "i8", MAX_NUMBER + 1]


CONTEXT = dtype_of(Context)


@kernel
def turns_left(table: Table, seats: Seats, player: int) -> int:
    """The turns after this one. At a table, a guess from the leading opponent's bottles."""
    turns = min(table.last_turn - table.turn, MOST_TURNS)
    for other in range(table.player_count):
        if other != player:
            turns = max(1, min(turns, int(bottles_left(seats[other]) / BOTTLES_PER_TURN + 0.5)))
    return turns


@kernel
def read_context(table: Table, seats: Seats, player: int, context: Context) -> None:
    seat = seats[player]
    context.turns_left = turns_left(table, seats, player)
    context.horizon = HORIZON_OF_TURNS[context.turns_left]
    for colour in range(1, COLOUR_COUNT + 1):
        if can_pay(seat, PALETTE, colour):
            context.payers[colour] = PALETTE_TOO
            context.supplies[colour] = BOTTLES + min(seat.bottles[PALETTE], BOTTLES - 1)
        else:
            context.payers[colour] = WILD_ONLY if can_pay(seat, WILD, colour) else NOBODY
            context.supplies[colour] = min(seat.bottles[WILD], BOTTLES - 1)
    for number in range(MAX_NUMBER + 1):
        context.effects[number] = effect_under(table, number)


@kernel
def shape_of(summary: int) -> int:
    number, size = lowest_number(summary), size_of(summary)
    return max(number - size, 0) if number else MISSING - 1 + min(size, SHAPES - MISSING)


@inlined_kernel
def area_indices(context: Context, colour: int, summary: int) -> tuple[int, int, int, int]:
    shape = shape_of(summary)
    spots = min(spots_of(summary), SPOTS - 1)
    open_sides = min(open_sides_of(summary), OPEN_SIDES - 1)
    is_open = open_sides > 0
    number = lowest_number(summary)
    has_second = objectives_of(summary) > 1 << 8 * max(number - MIN_NUMBER, 0)
    bonus = context.effects[number] * (MISSING + 1) + min(shape, MISSING)
    return (
        FORM_FEATURES + ((context.payers[colour] * SHAPES + shape) * SPOTS + spots) * OPEN_SIDES + open_sides,
        TIMING_FEATURES + ((context.horizon * SHAPES + shape) * SPOTS + spots) * 2 + is_open,
        BONUS_FEATURES + (bonus * 2 + is_open) * 2 + has_second,
        SUPPLY_FEATURES + (context.supplies[colour] * DISTANCES + DISTANCE_OF_SHAPE[shape]) * SPOTS + spots,
    )


@kernel
def inkwell_index(context: Context, inkwell: int, crossing: bool) -> int:
    return INKWELL_FEATURES + (context.horizon * 2 + crossing) * (QUILLS + 1) + inkwell


@inlined_kernel
def area_score(weights: Array, context: Context, colour: int, summary: int) -> float:
    form, timing, bonus, supply = area_indices(context, colour, summary)
    near = weights[np.uint64(form)] + weights[np.uint64(timing)]
    return np.float64(near + (weights[np.uint64(bonus)] + weights[np.uint64(supply)]))


@kernel
def painting_score(weights: Array, context: Context, survey: Survey) -> float:
    total = 0.0
    for label in range(1, survey.area_count + 1):
        total += area_score(weights, context, survey.colours[label], survey.summaries[label])
    return total


@kernel
def reserve_for(seat: Seat, context: Context, colour: int) -> int:
    """The most bottles that one completion in `colour` could place."""
    palette = seat.bottles[PALETTE] if context.payers[colour] == PALETTE_TOO else 0
    return max(palette, seat.bottles[WILD])
