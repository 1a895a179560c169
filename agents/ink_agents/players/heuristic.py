"""The agents that did not learn: `greedy` and `heuristic`."""

import numpy as np
from numpy.typing import NDArray

from ink_agents.players import credit
from ink_agents.players.base import Agent
from ink_agents.players.credit import OUTLOOK, inkwell_row, look_out, painting_credit
from ink_agents.players.memo import MEMO, Memo, begin_memo
from ink_agents.players.plans import MAX_PLANS, PLAN, best_plan, copy_game, follow_plan, opening_action
from ink_agents.players.preferences import WIDEST, note_preferences, preferences_by
from ink_agents.players.shortlist import shortlist
from ink_env import Batch
from ink_env._compile.threads import run_sliced
from ink_env.kernels import (
    DONE,
    FILLING,
    OVER,
    PALETTE,
    PASS,
    SEAT,
    SURVEY,
    TABLE,
    Array,
    Seats,
    Table,
    bottles_left,
    kernel,
    local_array,
    local_record,
    step,
    survey_areas,
)
from ink_env.pieces import MAX_PLAYERS, QUILLS

BOTTLE_COST = 0.45
PALETTE_BOTTLE_COST = 0.03
INKWELL_COST = 0.06
CROSSING_COST = 0.35
RELUCTANCE = 100.0


def _formula(shape: int, spots: int, open_sides: int) -> float:
    """The bottles that an area may be expected to take."""
    if shape == 0:
        return 0.9 * (1 + spots)
    if open_sides == 0:
        return 0.0
    if shape < credit.MISSING:
        return 0.75 ** (1 + shape) * (1 + spots)
    return spots * min(0.5, 0.12 + 0.07 * (shape - credit.MISSING + 1))


def formula_credits() -> NDArray[np.float32]:
    credits = np.zeros(credit.CREDIT_ROWS, np.float32)
    areas = np.fromfunction(np.vectorize(_formula), (credit.SHAPES, credit.SPOTS, credit.OPEN_SIDES))
    credits[credit.FORM_ROWS : credit.TIMING_ROWS] = np.outer([0, 0.7, 1], BOTTLE_COST * areas).ravel()
    costs = np.add.outer([0, CROSSING_COST], INKWELL_COST * np.arange(QUILLS + 1))
    credits[credit.INKWELL_ROWS :] = np.tile(-costs.ravel(), credit.HORIZONS)
    return credits


def greedy_credits() -> NDArray[np.float32]:
    """Only the bottles that can be placed at once count. Crossing is the last resort before passing."""
    credits = np.zeros(credit.CREDIT_ROWS, np.float32)
    areas = credits[credit.FORM_ROWS : credit.TIMING_ROWS].reshape(
        credit.PAYERS, credit.SHAPES, credit.SPOTS, -1
    )
    areas[credit.WILD_ONLY :, 0] = BOTTLE_COST * (1 + np.arange(credit.SPOTS))[:, None]
    credits[credit.INKWELL_ROWS :].reshape(credit.HORIZONS, 2, -1)[:, 1] = -0.01
    return credits


@kernel
def position_score(table: Table, seats: Seats, player: int, crossing: bool, credits: Array) -> float:
    seat = seats[player]
    outlook, survey = local_record(OUTLOOK), local_record(SURVEY)
    look_out(table, seats, player, outlook)
    survey_areas(seat, survey)
    bottles, palette = bottles_left(seat) - np.int64(seat.black_bottles), np.int64(seat.bottles[PALETTE])
    if table.phase == FILLING:  # the rest of that reserve is as good as placed
        bottles -= seat.bottles[table.paying]
        palette *= table.paying != PALETTE
    score = painting_credit(credits, outlook, survey) + credits[inkwell_row(outlook, seat.inkwell, crossing)]
    return score - BOTTLE_COST * bottles - PALETTE_BOTTLE_COST * palette


@kernel
def score_by_formula(table: Table, seats: Seats, credits: Array, width: int, plans: Array, memo: Memo) -> int:
    """Shortlist the plans and score their afterstates. `done` and `pass` are last resorts."""
    after_table, after_seats = local_record(TABLE), local_array(MAX_PLAYERS, SEAT)
    count = shortlist(table, seats, credits, width, width, plans, memo)
    for plan in plans[:count]:
        copy_game(after_table, after_seats, table, seats)
        follow_plan(after_table, after_seats, plan)
        plan.score = position_score(after_table, after_seats, table.player, plan.crossing, credits)
        if plan.first == DONE or plan.first == PASS:
            plan.score -= RELUCTANCE
    return count


@kernel
def _decide_rows(tables: Array, seats: Array, actions: Array, credits: Array) -> None:
    plans, memo = local_array(MAX_PLANS, PLAN), local_record(MEMO)
    begin_memo(memo)
    for row in range(len(tables)):
        if tables[row].phase != OVER:
            count = score_by_formula(tables[row], seats[row], credits, 1, plans, memo)
            actions[row] = opening_action(plans[best_plan(plans, count)])


@kernel
def _prefer_rows(tables: Array, seats: Array, starts: Array, scores: Array, credits: Array) -> None:
    plans, memo = local_array(MAX_PLANS, PLAN), local_record(MEMO)
    begin_memo(memo)
    for row in range(len(tables)):
        if tables[row].phase != OVER:
            count = score_by_formula(tables[row], seats[row], credits, WIDEST, plans, memo)
            note_preferences(tables[row], seats[row], plans[:count], scores[starts[row] :])


@kernel
def _play_out_rows(tables: Array, seats: Array, placements: Array, credits: Array) -> None:
    plans, memo = local_array(MAX_PLANS, PLAN), local_record(MEMO)
    for row in range(len(tables)):
        begin_memo(memo)
        while tables[row].phase != OVER:
            count = score_by_formula(tables[row], seats[row], credits, 1, plans, memo)
            step(tables[row], seats[row], opening_action(plans[best_plan(plans, count)]))
        placements[row] = memo.placements


class _FormulaAgent(Agent):
    def __init__(self, name: str, seed: int, credits: NDArray[np.float32]) -> None:
        super().__init__(name, seed)
        self._credits = credits

    def decide(self, batch: Batch, keys: NDArray[np.int64]) -> NDArray[np.int64]:
        actions = np.full(len(batch), PASS)
        run_sliced(_decide_rows, batch.threads, (batch.tables, batch.seats, actions), self._credits)
        return actions

    def preferences(self, batch: Batch, keys: NDArray[np.int64]) -> NDArray[np.float32]:
        return preferences_by(_prefer_rows, batch, self._credits)

    def play_out(self, batch: Batch) -> int:
        """Finish every game in one call. Returns the number of placements scored on the way."""
        placements = np.empty(len(batch), np.int64)
        run_sliced(_play_out_rows, batch.threads, (batch.tables, batch.seats, placements), self._credits)
        return int(placements.sum())


class GreedyAgent(_FormulaAgent):
    """Plays for the most bottles now."""

    def __init__(self, seed: int = 0) -> None:
        super().__init__("greedy", seed, greedy_credits())


class HeuristicAgent(_FormulaAgent):
    """Plays the move that leaves the best position by a hand-made formula."""

    def __init__(self, seed: int = 0) -> None:
        super().__init__("heuristic", seed, formula_credits())
