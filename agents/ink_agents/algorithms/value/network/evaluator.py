"""Evaluating afterstates and macro-actions with the value network."""

import math

import numpy as np

from ink_agents.algorithms.shortlist.linear_score import BOTTLES_PER_TURN
from ink_agents.algorithms.shortlist.macro_actions import (
    NO_ACTION,
    MacroAction,
    copy_game,
    follow_macro,
    opening_action,
)
from ink_agents.algorithms.shortlist.ranking_cache import RankingCache
from ink_agents.algorithms.shortlist.selection import shortlist
from ink_agents.algorithms.value.network.encoder import encode
from ink_agents.algorithms.value.network.feature_indices import ACTIVE_FEATURES, LEFT
from ink_agents.algorithms.value.network.network import forward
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
def score_of(logit: float, margin: float) -> float:
    return logit + MARGIN_WEIGHT * margin


@kernel
def chance_of(logit: float) -> float:
    return 1 / (1 + math.exp(-logit))


@kernel
def evaluate(table: Table, seats: Seats, player: int, crossing: bool, network: Array) -> tuple[float, float]:
    """The log-odds that `player` wins from an afterstate, and the margin."""
    if is_settled(table, seats, player):
        return settled_value(table, seats, player)
    active = local_record(ACTIVE_FEATURES)
    encode(table, seats, player, crossing, network, active)
    logit, margin = forward(network, active)
    unseen = (
        max(0, bottles_left(seats[player]) - (LEFT - 1)) / BOTTLES_PER_TURN
    )  # more than its features count to
    return logit - unseen, margin - unseen


@kernel
def evaluate_macro(table: Table, seats: Seats, macro: MacroAction, network: Array) -> tuple[float, float]:
    after_table, after_seats = local_record(TABLE), local_array(MAX_PLAYERS, SEAT)
    copy_game(after_table, after_seats, table, seats)
    follow_macro(after_table, after_seats, macro)
    return evaluate(after_table, after_seats, table.player, macro.crossing, network)


@kernel
def score_by_network(
    table: Table, seats: Seats, network: Array, width: int, per_tile: int, macros: Array, cache: RankingCache
) -> int:
    """Shortlist the macros of a decision and give each its logit and score. Returns how many there are."""
    count = shortlist(table, seats, network, width, per_tile, macros, cache)
    for macro in macros[:count]:
        logit, margin = evaluate_macro(table, seats, macro, network)
        macro.logit, macro.score = logit, score_of(logit, margin)
    cache.positions += count
    return count


@kernel
def play_macro(table: Table, seats: Seats, macro: MacroAction) -> None:
    """Play as much of a macro as is certain: a crossing stops at its token."""
    step(table, seats, opening_action(macro))
    if macro.second != NO_ACTION and not macro.crossing:
        step(table, seats, macro.second)
