"""A beam search over the rest of a turn, as far as the next thing to be revealed."""

from typing import Any, TypeAlias

import numpy as np

from ink_agents.players.judge import score_by_network
from ink_agents.players.plans import MAX_PLANS, NO_ACTION, PLAN, Plan, copy_game, follow_plan, opening_action
from ink_env.core.jit import copy_record, kernel, local_array, local_record
from ink_env.core.state import OVER, SEAT, TABLE, Array, Seats, Table
from ink_env.core.turn import make_move
from ink_env.pieces import MAX_PLAYERS

Line: TypeAlias = Any

MAX_MOVES = 30
MAX_LINES = 64
# `score` and `odds` are the network's at the end of the line. A search adds up `futures` and their outcomes.
LINE = np.dtype(
    [
        ("score", "f8"),
        ("odds", "f8"),
        ("futures", "i8"),
        ("chances", "f8"),
        ("margins", "f8"),
        ("length", "i2"),
        ("actions", "i2", MAX_MOVES),
    ],
    align=True,
)

FIRST_SHORTLIST, LATER_SHORTLIST, PER_TILE = 64, 12, 16
BEAM = 24
BEAM_GAP = 1.5  # unfinished lines that score this far below the best are dropped


@kernel
def follow_line(table: Table, seats: Seats, line: Line) -> None:
    for index in range(line.length):
        make_move(table, seats, line.actions[index])


@kernel
def _extend(line: Line, plan: Plan) -> None:
    line.score, line.odds = plan.score, plan.odds
    line.actions[line.length] = opening_action(plan)
    line.length += 1
    if plan.second != NO_ACTION and not plan.crossing:
        line.actions[line.length] = plan.second
        line.length += 1


@kernel
def _rank_line(lines: Array, count: int, line: Line, per_opening: int) -> int:
    """Insert `line` into `lines[:count]`, best first, with at most `per_opening` that begin alike."""
    alike, dropped = 0, min(count, len(lines) - 1)
    for index in range(count):
        if lines[index].score == line.score:  # the same position by another path
            return count
        if lines[index].actions[0] == line.actions[0]:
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
def list_lines(
    table: Table, seats: Seats, network: Array, per_opening: int, lines: Array, tally: Array
) -> int:
    """Fill `lines` with the best ways to go on, best first. Returns how many there are."""
    beam, next_beam = local_array(BEAM, LINE), local_array(BEAM, LINE)
    line, plans = local_record(LINE), local_array(MAX_PLANS, PLAN)
    here, here_seats = local_record(TABLE), local_array(MAX_PLAYERS, SEAT)
    there, there_seats = local_record(TABLE), local_array(MAX_PLAYERS, SEAT)
    start = beam[0]
    start.length = start.futures = 0
    start.score = start.chances = start.margins = 0.0
    unfinished, finished, width = 1, 0, FIRST_SHORTLIST
    while unfinished > 0:
        going_on = 0
        best = max(beam[0].score, lines[0].score) if finished > 0 else beam[0].score
        for parent in beam[:unfinished]:
            if parent.score < best - BEAM_GAP:
                break
            copy_game(here, here_seats, table, seats)
            follow_line(here, here_seats, parent)
            for plan in plans[: score_by_network(here, here_seats, network, width, PER_TILE, plans, tally)]:
                copy_record(line, parent)
                _extend(line, plan)
                if plan.crossing:
                    finished = _rank_line(lines, finished, line, 1)
                    continue
                copy_game(there, there_seats, here, here_seats)
                follow_plan(there, there_seats, plan)
                if there.phase >= OVER or there.player != table.player or line.length + 2 > MAX_MOVES:
                    finished = _rank_line(lines, finished, line, per_opening)
                else:
                    going_on = _rank_line(next_beam, going_on, line, BEAM // 2)
        beam, next_beam = next_beam, beam
        unfinished, width = going_on, LATER_SHORTLIST
    return finished
