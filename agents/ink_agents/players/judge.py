"""Judging afterstates and plans with the value network."""

import math

import numpy as np

from ink_agents.players.credit import BOTTLES_PER_TURN
from ink_agents.players.description import describe
from ink_agents.players.memo import Memo
from ink_agents.players.network import forward
from ink_agents.players.plans import NO_ACTION, Plan, copy_game, follow_plan, opening_action
from ink_agents.players.rows import DESCRIPTION, LEFT
from ink_agents.players.shortlist import shortlist
from ink_env.kernels import (
    OVER,
    SEAT,
    TABLE,
    TURN_ENDED,
    Array,
    Seats,
    Table,
    bottles_left,
    kernel,
    local_array,
    local_record,
    step,
)
from ink_env.pieces import MAX_PLAYERS

CERTAIN = 30.0  # the log-odds of a game that is decided
MARGIN_WEIGHT = 0.5  # the margin tells moves apart where the odds are too long to have been learned


@kernel
def is_settled(table: Table, seats: Seats, player: int) -> bool:
    """Whether the position needs no network: the game is over or lost, or the reserves are empty."""
    is_lost = table.player_count == 1 and table.phase == TURN_ENDED and table.turn == table.last_turn
    return is_lost or table.phase == OVER or bottles_left(seats[player]) == 0


@kernel
def settled_value(table: Table, seats: Seats, player: int) -> tuple[float, float]:
    seat = seats[player]
    if table.player_count > 1:
        has_won = table.phase != OVER or table.winners >> player & 1 == 1
        return CERTAIN if has_won else -CERTAIN, (
            np.int64(seat.black_bottles) - bottles_left(seat)
        ) / BOTTLES_PER_TURN
    if bottles_left(seat) == 0:
        return CERTAIN, table.last_turn - table.turn + 0.5
    return -CERTAIN, -bottles_left(seat) / BOTTLES_PER_TURN


@kernel
def score_of(odds: float, margin: float) -> float:
    return odds + MARGIN_WEIGHT * margin


@kernel
def chance_of(odds: float) -> float:
    return 1 / (1 + math.exp(-odds))


@kernel
def evaluate(table: Table, seats: Seats, player: int, crossing: bool, network: Array) -> tuple[float, float]:
    """The log-odds that `player` wins from an afterstate, and the margin."""
    if is_settled(table, seats, player):
        return settled_value(table, seats, player)
    description = local_record(DESCRIPTION)
    describe(table, seats, player, crossing, description)
    odds, margin = forward(network, description)
    unseen = (
        max(0, bottles_left(seats[player]) - (LEFT - 1)) / BOTTLES_PER_TURN
    )  # more than its rows count to
    return odds - unseen, margin - unseen


@kernel
def evaluate_plan(table: Table, seats: Seats, plan: Plan, network: Array) -> tuple[float, float]:
    after_table, after_seats = local_record(TABLE), local_array(MAX_PLAYERS, SEAT)
    copy_game(after_table, after_seats, table, seats)
    follow_plan(after_table, after_seats, plan)
    return evaluate(after_table, after_seats, table.player, plan.crossing, network)


@kernel
def score_by_network(
    table: Table, seats: Seats, network: Array, width: int, per_tile: int, plans: Array, memo: Memo
) -> int:
    """Shortlist the plans of a decision and give each its odds and score. Returns how many there are."""
    count = shortlist(table, seats, network, width, per_tile, plans, memo)
    for plan in plans[:count]:
        odds, margin = evaluate_plan(table, seats, plan, network)
        plan.odds, plan.score = odds, score_of(odds, margin)
    memo.positions += count
    return count


@kernel
def play_plan(table: Table, seats: Seats, plan: Plan) -> None:
    """Play as much of a plan as is certain: a crossing stops at its token."""
    step(table, seats, opening_action(plan))
    if plan.second != NO_ACTION and not plan.crossing:
        step(table, seats, plan.second)
