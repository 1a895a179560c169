"""Playing the games that the value network learns from. Needs no torch, so workers stay light."""

from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ink_agents.players.credit import CREDIT_ROWS
from ink_agents.players.description import describe
from ink_agents.players.heuristic import formula_credits, score_by_formula
from ink_agents.players.judge import (
    chance_of,
    is_settled,
    play_plan,
    score_by_network,
    score_of,
    settled_value,
)
from ink_agents.players.memo import MEMO, begin_memo
from ink_agents.players.network import forward
from ink_agents.players.plans import MAX_PLANS, PLAN, Plan, best_plan, copy_game, follow_plan
from ink_agents.players.rows import DESCRIPTION, MAX_ENTRIES, SUM_BITS, Description
from ink_agents.players.shortlist import CHANGES_PAINTING
from ink_env import Batch, Components
from ink_env._compile.intrinsics import copy_bytes, copy_record, local_array, local_record
from ink_env._compile.jit import kernel
from ink_env.core.actions import MAX_LEGAL, PLACE, VERB_OF
from ink_env.core.chance import below, mix
from ink_env.core.painting import list_placements
from ink_env.core.state import CROSSED, OVER, SEAT, TABLE, Array, Seats, Table

Style: TypeAlias = Any
STYLE = np.dtype(
    [("shortlist", "i8"), ("per_tile", "i8"), ("trace_decay", "f8"), ("by_formula", "?")], align=True
)

# Room for each game, on average. Afterstates that do not fit are left out.
AFTERSTATES_PER_GAME = 128
ENTRIES_PER_GAME = 256 * AFTERSTATES_PER_GAME
CREDIT_ERROR_LIMIT = 0.5
RANDOM_RIVAL_ODDS = 4  # one rival in so many is any placement, so that poor ones keep a poor credit


@dataclass(frozen=True)
class Assignment:
    network: NDArray[np.float32]
    seeds: NDArray[np.int64]
    levels: list[str] | None
    components: Components
    style: tuple[int, int, float, bool]


@dataclass(frozen=True)
class Experience:
    """Afterstate `i` has the entries from `ends[i - 1]` to `ends[i]`, and a chance and a margin to learn."""

    entries: NDArray[np.int32]
    ends: NDArray[np.int64]
    targets: NDArray[np.float32]
    credit_gradient: NDArray[np.float32]
    wins: int


@kernel
def _describe_plan(table: Table, seats: Seats, plan: Plan, description: Description) -> bool:
    """Describe the plan's afterstate, unless it is settled."""
    after_table, after_seats = local_record(TABLE), local_array(1, SEAT)
    copy_game(after_table, after_seats, table, seats)
    follow_plan(after_table, after_seats, plan)
    if is_settled(after_table, after_seats, 0):
        return False
    describe(after_table, after_seats, 0, plan.crossing, description)
    return True


@kernel
def _is_ranked(plan: Plan) -> bool:
    """Whether the credits choose if the plan is shortlisted."""
    return plan.second >= 0 or VERB_OF[plan.first] == PLACE or CHANGES_PAINTING[plan.first]


@kernel
def _credit_of(network: Array, description: Description) -> float:
    total = 0.0
    for entry in description.entries[: description.count]:
        if entry >> SUM_BITS < CREDIT_ROWS:
            total += network[entry >> SUM_BITS]
    return total


@kernel
def _push_credits(gradient: Array, description: Description, amount: float) -> None:
    for entry in description.entries[: description.count]:
        if entry >> SUM_BITS < CREDIT_ROWS:
            gradient[entry >> SUM_BITS] += amount


@kernel
def _teach_credits(
    table: Table,
    seats: Seats,
    network: Array,
    plans: Array,
    key: int,
    best: Description,
    lead: float,
    gradient: Array,
) -> None:
    """Make the credits agree with the network on how far the best plan, scoring `lead`, beats a rival."""
    rival, description = local_record(PLAN), local_record(DESCRIPTION)
    copy_record(rival, plans[below(mix(key, 0), len(plans))])
    if not _is_ranked(rival):
        return
    if table.phase <= CROSSED and below(mix(key, 1), RANDOM_RIVAL_ODDS) == 0:
        placements = local_array(MAX_LEGAL, np.int16)
        rival.second = placements[below(mix(key, 2), list_placements(seats[0], placements))]
    if _describe_plan(table, seats, rival, description):
        odds, margin = forward(network, description)
        error = _credit_of(network, best) - _credit_of(network, description) - (lead - score_of(odds, margin))
        error = max(-CREDIT_ERROR_LIMIT, min(error, CREDIT_ERROR_LIMIT))
        _push_credits(gradient, best, error)
        _push_credits(gradient, description, -error)


@kernel
def _to_returns(targets: Array, chance: float, margin: float, trace_decay: float) -> None:
    """Replace one game's predictions with their λ-returns, given how it ended."""
    for index in range(len(targets) - 1, -1, -1):
        predicted_chance, predicted_margin = targets[index, 0], targets[index, 1]
        targets[index, 0], targets[index, 1] = chance, margin
        chance += (1 - trace_decay) * (predicted_chance - chance)
        margin += (1 - trace_decay) * (predicted_margin - margin)


@kernel
def _play_rows(
    tables: Array,
    seats: Array,
    keys: Array,
    network: Array,
    formula: Array,
    style: Style,
    entries: Array,
    ends: Array,
    targets: Array,
    gradient: Array,
) -> int:
    plans, memo = local_array(MAX_PLANS, PLAN), local_record(MEMO)
    begin_memo(memo)
    description = local_record(DESCRIPTION)
    kept = used = 0
    for row in range(len(tables)):
        table, players, first = tables[row], seats[row], kept
        while table.phase != OVER:
            if style.by_formula:
                count = score_by_formula(table, players, formula, 1, plans, memo)
            else:
                count = score_by_network(
                    table, players, network, style.shortlist, style.per_tile, plans, memo
                )
            plan = plans[best_plan(plans, count)]
            has_room = kept < len(ends) and used + MAX_ENTRIES <= len(entries)
            if has_room and _describe_plan(table, players, plan, description):
                copy_bytes(entries[used:], description.entries, entries.itemsize * description.count)
                used += description.count
                odds, margin = forward(network, description)
                ends[kept], targets[kept, 0], targets[kept, 1] = used, chance_of(odds), margin
                kept += 1
                if _is_ranked(plan) and not style.by_formula:
                    key = mix(keys[row], -kept + first)
                    _teach_credits(
                        table, players, network, plans[:count], key, description, plan.score, gradient
                    )
            play_plan(table, players, plan)
        odds, margin = settled_value(table, players, 0)
        _to_returns(targets[first:kept], chance_of(odds), margin, style.trace_decay)
    return kept


def play_assignment(assignment: Assignment) -> Experience:
    games = len(assignment.seeds)
    batch = Batch(games, level=assignment.levels, components=assignment.components)
    batch.deal(assignment.seeds)
    entries = np.empty(games * ENTRIES_PER_GAME, np.int32)
    ends = np.empty(games * AFTERSTATES_PER_GAME, np.int64)
    targets = np.empty((len(ends), 2), np.float32)
    gradient = np.zeros(CREDIT_ROWS, np.float32)
    # An array that came through Ray is read-only, which would compile every kernel again.
    network, seeds = (np.require(array, requirements="W") for array in (assignment.network, assignment.seeds))
    style = np.array([assignment.style], STYLE)[0]
    kept = _play_rows(
        batch.tables, batch.seats, seeds, network, _FORMULA, style, entries, ends, targets, gradient
    )
    used = ends[kept - 1] if kept else 0
    return Experience(
        entries[:used].copy(), ends[:kept].copy(), targets[:kept].copy(), gradient, int(batch.winners.sum())
    )


_FORMULA = formula_credits()
