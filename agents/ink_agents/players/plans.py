"""Plans: moves that are judged together, and the afterstates that they lead to."""

from typing import Any, TypeAlias

import numpy as np

from ink_env.kernels import CROSS, Array, Seats, Table, copy_record, kernel, make_move

Plan: TypeAlias = Any

NO_ACTION = -1
MAX_PLANS = 256

# `first` and `second` are a tile and its placement, a lift and its drop, or one move and NO_ACTION.
# With `crossing`, the move is `cross`, and they are what would follow if the token did no harm.
PLAN = np.dtype(
    [("score", "f8"), ("odds", "f8"), ("first", "i2"), ("second", "i2"), ("crossing", "?")], align=True
)


@kernel
def opening_action(plan: Plan) -> int:
    return CROSS if plan.crossing else plan.first


@kernel
def copy_game(table: Table, seats: Seats, source_table: Table, source_seats: Seats) -> None:
    copy_record(table, source_table)
    for player in range(source_table.player_count):
        copy_record(seats[player], source_seats[player])


@kernel
def follow_plan(table: Table, seats: Seats, plan: Plan) -> None:
    """Move to the plan's afterstate. Nothing hidden is revealed on the way."""
    make_move(table, seats, plan.first)  # a take from behind the inkwell leaves it where a crossing would
    if plan.second != NO_ACTION:
        make_move(table, seats, plan.second)


@kernel
def rank_plan(
    plans: Array, count: int, room: int, score: float, first: int, second: int, crossing: bool
) -> int:
    """Insert a plan into `plans[:count]`, best first, keeping at most `room`. Returns the new count."""
    if count == room:
        if score <= plans[count - 1].score:
            return count
        count -= 1
    place = count
    while place > 0 and plans[place - 1].score < score:
        copy_record(plans[place], plans[place - 1])
        place -= 1
    plan = plans[place]
    plan.score, plan.first, plan.second, plan.crossing = score, first, second, crossing
    return count + 1


@kernel
def best_plan(plans: Array, count: int) -> int:
    """The index of the highest score; the first, in a tie."""
    best = 0
    for index in range(1, count):
        if plans[index].score > plans[best].score:
            best = index
    return best
