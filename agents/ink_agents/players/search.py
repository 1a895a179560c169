"""The champion's search: play the best lines on in redrawn futures, halving their number as it goes."""

from typing import Any, TypeAlias

import numpy as np

from ink_agents.players.judge import MARGIN_WEIGHT, chance_of, is_settled, settled_value
from ink_agents.players.lines import BREADTH, LINE, Line, breadth_of, follow_line, list_lines, opening_of
from ink_agents.players.memo import MEMO, Memo, begin_memo
from ink_agents.players.plans import copy_game
from ink_env.kernels import (
    SEAT,
    TABLE,
    Array,
    Seats,
    Table,
    copy_record,
    kernel,
    local_array,
    local_record,
    mix,
    redraw,
    resolve_chance,
)
from ink_env.pieces import MAX_PLAYERS

Tuning: TypeAlias = Any

MIN_COST = 4  # so that futures which need no network still use up the effort
TUNING = np.dtype(
    [
        ("effort", "i8"),  # positions that the network may judge for one decision
        ("lines", "i8"),
        ("finalists", "i8"),  # when so few lines remain, futures last two more turns, not one
        ("gap", "f8"),  # lines that score this far below the best are not tried
        ("prior", "f8"),  # the futures that the network's own opinion of a line counts as
        ("margin", "f8"),  # the chance of winning that a turn of margin is worth
        ("thrift", "f8"),  # how steeply the effort falls as the result grows certain
        ("now", BREADTH),
        ("last", BREADTH),  # in the last turn, where there is no future to spend the effort on
        ("later", BREADTH),  # within a future
    ]
)


def tuning_for(effort: int) -> Array:
    """An array of one TUNING. Strength moves with the effort and the thrift, and hardly with the rest."""
    tuning = np.zeros(1, TUNING)
    settings = {
        "effort": effort,
        "lines": 24 if effort >= 4000 else 12,
        "finalists": 3,
        "gap": 1.2,
        "prior": 2.0,
        "margin": 0.02,
        "thrift": 0.25,
        "now": breadth_of(shortlist=64, later_shortlist=12, per_tile=16, beam=24, gap=1.5, per_opening=5),
        "last": breadth_of(shortlist=128, later_shortlist=32, per_tile=32, beam=64, gap=100.0, per_opening=3),
        "later": breadth_of(shortlist=6, later_shortlist=4, per_tile=3, beam=1, gap=0.0, per_opening=1),
    }
    for name, value in settings.items():
        tuning[name] = value
    return tuning


@kernel
def _play_on(
    table: Table, seats: Seats, player: int, last_turn: int, network: Array, tuning: Tuning, memo: Memo
) -> tuple[float, float]:
    """Everyone plays their best line, until `player` has moved in `last_turn`. Returns odds and margin."""
    lines = local_array(1, LINE)
    while True:
        resolve_chance(table, seats)
        if is_settled(table, seats, player):
            return settled_value(table, seats, player)
        list_lines(table, seats, network, tuning.later, lines, memo)
        line = lines[0]
        if table.turn >= last_turn and table.player == table.mover == player:
            return line.odds, (line.score - line.odds) / MARGIN_WEIGHT
        follow_line(table, seats, line)


@kernel
def line_chance(line: Line, tuning: Tuning) -> float:
    return (line.chances + tuning.prior * chance_of(line.odds)) / (line.futures + tuning.prior)


@kernel
def line_worth(line: Line, tuning: Tuning) -> float:
    margins = line.margins + tuning.prior * (line.score - line.odds) / MARGIN_WEIGHT
    return line_chance(line, tuning) + tuning.margin * margins / (line.futures + tuning.prior)


@kernel
def _sort_lines(lines: Array, tuning: Tuning) -> None:
    moving = local_record(LINE)
    for index in range(1, len(lines)):
        copy_record(moving, lines[index])
        place = index
        while place > 0 and line_worth(lines[place - 1], tuning) < line_worth(moving, tuning):
            copy_record(lines[place], lines[place - 1])
            place -= 1
        copy_record(lines[place], moving)


@kernel
def _begin_alike(lines: Array) -> bool:
    alike = True
    for line in lines:
        alike &= opening_of(line) == opening_of(lines[0])
    return alike


@kernel
def _try_future(
    table: Table, seats: Seats, lines: Array, key: int, network: Array, tuning: Tuning, memo: Memo
) -> None:
    """Play every line on in the same future, so that luck cancels between them."""
    future, played, played_seats = local_record(TABLE), local_record(TABLE), local_array(MAX_PLAYERS, SEAT)
    copy_record(future, table)
    redraw(future, key)
    last_turn = table.turn + (2 if len(lines) <= tuning.finalists else 1)
    for line in lines:
        copy_game(played, played_seats, future, seats)
        follow_line(played, played_seats, line)
        odds, margin = _play_on(played, played_seats, table.player, last_turn, network, tuning, memo)
        line.futures += 1
        line.chances += chance_of(odds)
        line.margins += margin
        memo.positions += MIN_COST


@kernel
def _effort_worth_spending(best: Line, tuning: Tuning) -> int:
    """A better move gains the most in an even game, and little in one that is all but decided."""
    chance = chance_of(best.odds)
    return int(tuning.effort * (4 * chance * (1 - chance)) ** tuning.thrift)


@kernel
def search(table: Table, seats: Seats, key: int, network: Array, tuning: Tuning, lines: Array) -> int:
    """Fill `lines` (MAX_LINES long), best first, and return how many there are."""
    memo = local_record(MEMO)
    begin_memo(memo)
    breadth = tuning.last if table.turn == table.last_turn else tuning.now
    count = list_lines(table, seats, network, breadth, lines[: tuning.lines], memo)
    alive = 1
    while alive < count and lines[alive].score > lines[0].score - tuning.gap:
        alive += 1
    rounds = 1
    while 1 << rounds < tuning.lines:
        rounds += 1
    share = (_effort_worth_spending(lines[0], tuning) - memo.positions) // rounds
    futures = 0
    while share > 0 and not _begin_alike(lines[:alive]):
        goal = memo.positions + share
        while memo.positions < goal:
            _try_future(table, seats, lines[:alive], mix(key, futures), network, tuning, memo)
            futures += 1
        _sort_lines(lines[:alive], tuning)
        alive = (alive + 1) // 2
    return count
