"""A beam search over the rest of a turn, as far as the next thing to be revealed."""

from typing import Any, TypeAlias

import numpy as np

from ink_agents.players.judge import score_by_network
from ink_agents.players.memo import Memo
from ink_agents.players.plans import MAX_PLANS, PLAN, Plan, copy_game, follow_plan
from ink_env.kernels import (
    CROSS,
    OVER,
    SEAT,
    TABLE,
    Array,
    Seats,
    Table,
    clear,
    copy_record,
    kernel,
    local_array,
    local_record,
    make_move,
)
from ink_env.pieces import MAX_PLAYERS

Line: TypeAlias = Any
Breadth: TypeAlias = Any

MAX_LENGTH = 16
MAX_LINES = 64
# A line is plans in a row, scored where it ends. A search adds up its `futures` and their outcomes.
LINE = np.dtype(
    [
        ("score", "f8"),
        ("odds", "f8"),
        ("futures", "i8"),
        ("chances", "f8"),
        ("margins", "f8"),
        ("length", "i2"),
        ("firsts", "i2", MAX_LENGTH),
        ("seconds", "i2", MAX_LENGTH),
        ("crossing", "?"),
    ],
    align=True,
)
BREADTH = np.dtype(
    [
        ("shortlist", "i8"),  # at the first decision
        ("later_shortlist", "i8"),
        ("per_tile", "i8"),
        ("beam", "i8"),  # unfinished lines that are kept
        ("gap", "f8"),  # unfinished lines that score this far below the best are dropped
        ("per_opening", "i8"),  # finished lines that may begin with the same move
    ]
)


def breadth_of(**fields: float) -> tuple[float, ...]:
    """The value of a BREADTH record."""
    return tuple(fields[name] for name in BREADTH.names or ())


@kernel
def opening_of(line: Line) -> int:
    return CROSS if line.crossing else line.firsts[0]


@kernel
def follow_line(table: Table, seats: Seats, line: Line) -> None:
    """Play the line without revealing anything. A crossing stops before its token."""
    if line.crossing:
        make_move(table, seats, CROSS)
        return
    plan = local_record(PLAN)
    for index in range(line.length):
        plan.first, plan.second = line.firsts[index], line.seconds[index]
        follow_plan(table, seats, plan)


@kernel
def _rank_line(lines: Array, count: int, line: Line, per_opening: int) -> int:
    """Insert `line` into `lines[:count]`, best first, with at most `per_opening` that begin alike."""
    alike, dropped = 0, min(count, len(lines) - 1)
    for index in range(count):
        if lines[index].score == line.score:  # the same position by another path
            return count
        if opening_of(lines[index]) == opening_of(line):
            alike += 1
            if alike == per_opening:
                dropped = index
    if dropped < count and lines[dropped].score > line.score:
        return count
    place = dropped
    while place > 0 and lines[place - 1].score < line.score:
        copy_record(lines[place], lines[place - 1])
        place -= 1
    copy_record(lines[place], line)
    return max(count, dropped + 1)


@kernel
def _extend_line(line: Line, plan: Plan) -> None:
    line.firsts[line.length], line.seconds[line.length] = plan.first, plan.second
    line.score, line.odds, line.crossing = plan.score, plan.odds, plan.crossing
    line.length += 1


@kernel
def _is_finished(line: Line, after: Table, player: int) -> bool:
    """Whether `player`'s line can go no further than its afterstate `after`."""
    return line.crossing or after.phase >= OVER or after.player != player or line.length == MAX_LENGTH


@kernel
def list_lines(table: Table, seats: Seats, network: Array, breadth: Breadth, lines: Array, memo: Memo) -> int:
    """Fill `lines` with the best ways to go on, best first. Returns how many there are."""
    beam, next_beam = (
        local_array(MAX_LINES, LINE)[: breadth.beam],
        local_array(MAX_LINES, LINE)[: breadth.beam],
    )
    line, plans = local_record(LINE), local_array(MAX_PLANS, PLAN)
    here, here_seats = local_record(TABLE), local_array(MAX_PLAYERS, SEAT)
    there, there_seats = local_record(TABLE), local_array(MAX_PLAYERS, SEAT)
    clear(beam[0])
    unfinished, finished = 1, 0
    while unfinished > 0:
        going_on = 0
        best = max(beam[0].score, lines[0].score) if finished > 0 else beam[0].score
        for parent in beam[:unfinished]:
            if parent.score < best - breadth.gap:
                break
            copy_game(here, here_seats, table, seats)
            follow_line(here, here_seats, parent)
            width = breadth.later_shortlist if parent.length > 0 else breadth.shortlist
            count = score_by_network(here, here_seats, network, width, breadth.per_tile, plans, memo)
            for plan in plans[:count]:
                copy_record(line, parent)
                _extend_line(line, plan)
                copy_game(there, there_seats, here, here_seats)
                follow_plan(there, there_seats, plan)
                if _is_finished(line, there, table.player):
                    finished = _rank_line(lines, finished, line, 1 if line.crossing else breadth.per_opening)
                else:
                    going_on = _rank_line(next_beam, going_on, line, max(2, breadth.beam // 2))
        beam, next_beam = next_beam, beam
        unfinished = going_on
    return finished
