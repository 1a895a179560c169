"""The agents that did not learn: `greedy` and `heuristic`."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ink_agents.agent import Agent
from ink_agents.algorithms.shortlist import linear_score
from ink_agents.algorithms.shortlist.linear_score import CONTEXT, inkwell_index, painting_score, read_context
from ink_agents.algorithms.shortlist.macro_actions import (
    MACRO_ACTION,
    MAX_MACROS,
    MacroAction,
    best_macro,
    copy_game,
    follow_macro,
    opening_action,
)
from ink_agents.algorithms.shortlist.preferences import macros_from
from ink_agents.algorithms.shortlist.ranking_cache import RANKING_CACHE, RankingCache, clear_cache
from ink_agents.algorithms.shortlist.selection import shortlist
from ink_agents.draft.features import choose_tile
from ink_env import Batch
from ink_env.encodings.base import NO_MOVE
from ink_env.kernels import (
    CROSSED,
    DONE,
    FILLING,
    OVER,
    PALETTE,
    PASS,
    PLACING,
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
    if shape < linear_score.MISSING:
        return 0.75 ** (1 + shape) * (1 + spots)
    return spots * min(0.5, 0.12 + 0.07 * (shape - linear_score.MISSING + 1))


def formula_weights() -> NDArray[np.float32]:
    weights = np.zeros(linear_score.LINEAR_FEATURES, np.float32)
    areas = np.fromfunction(
        np.vectorize(_formula), (linear_score.SHAPES, linear_score.SPOTS, linear_score.OPEN_SIDES)
    )
    weights[linear_score.FORM_FEATURES : linear_score.TIMING_FEATURES] = np.outer(
        [0, 0.7, 1], BOTTLE_COST * areas
    ).ravel()
    costs = np.add.outer([0, CROSSING_COST], INKWELL_COST * np.arange(QUILLS + 1))
    weights[linear_score.INKWELL_FEATURES :] = np.tile(-costs.ravel(), linear_score.HORIZONS)
    return weights


def greedy_weights() -> NDArray[np.float32]:
    """Only the bottles that can be placed at once count. Crossing is the last resort before passing."""
    weights = np.zeros(linear_score.LINEAR_FEATURES, np.float32)
    areas = weights[linear_score.FORM_FEATURES : linear_score.TIMING_FEATURES].reshape(
        linear_score.PAYERS, linear_score.SHAPES, linear_score.SPOTS, -1
    )
    areas[linear_score.WILD_ONLY :, 0] = BOTTLE_COST * (1 + np.arange(linear_score.SPOTS))[:, None]
    weights[linear_score.INKWELL_FEATURES :].reshape(linear_score.HORIZONS, 2, -1)[:, 1] = -0.01
    return weights


@kernel
def position_score(table: Table, seats: Seats, player: int, crossing: bool, weights: Array) -> float:
    seat = seats[player]
    context, survey = local_record(CONTEXT), local_record(SURVEY)
    read_context(table, seats, player, context)
    survey_areas(seat, survey)
    bottles, palette = bottles_left(seat) - np.int64(seat.black_bottles), np.int64(seat.bottles[PALETTE])
    if table.phase == FILLING:  # the rest of that reserve is as good as placed
        bottles -= seat.bottles[table.paying]
        palette *= table.paying != PALETTE
    score = painting_score(weights, context, survey) + weights[inkwell_index(context, seat.inkwell, crossing)]
    return score - BOTTLE_COST * bottles - PALETTE_BOTTLE_COST * palette


@kernel
def _is_last_resort(macro: MacroAction) -> bool:
    return macro.first == DONE or macro.first == PASS


@kernel
def _score_macros(table: Table, seats: Seats, macros: Array, weights: Array) -> None:
    """Give each macro the score of its afterstate."""
    after_table, after_seats = local_record(TABLE), local_array(MAX_PLAYERS, SEAT)
    for macro in macros:
        copy_game(after_table, after_seats, table, seats)
        follow_macro(after_table, after_seats, macro)
        score = position_score(after_table, after_seats, table.player, macro.crossing, weights)
        macro.score = score - RELUCTANCE if _is_last_resort(macro) else score


@kernel
def score_by_formula(
    table: Table, seats: Seats, weights: Array, width: int, macros: Array, cache: RankingCache
) -> int:
    """Shortlist the macro-actions and score their afterstates. Returns how many there are."""
    count = shortlist(table, seats, weights, width, width, macros, cache)
    _score_macros(table, seats, macros[:count], weights)
    return count


@kernel
def _choose(table: Table, seats: Seats, weights: Array, macros: Array, cache: RankingCache) -> int:
    """The index of the best macro-action. Most decisions leave one worth playing, which needs no score."""
    count, rivals, rival = shortlist(table, seats, weights, 1, 1, macros, cache), 0, 0
    for index in range(count):
        if not _is_last_resort(macros[index]):
            rivals, rival = rivals + 1, index
    if rivals == 1 or count == 1:
        return rival
    _score_macros(table, seats, macros[:count], weights)
    return best_macro(macros, count)


@kernel
def _decide_rows(tables: Array, seats: Array, actions: Array, weights: Array) -> None:
    macros, cache = local_array(MAX_MACROS, MACRO_ACTION), local_record(RANKING_CACHE)
    clear_cache(cache)
    for row in range(len(tables)):
        if tables[row].phase != OVER:
            actions[row] = opening_action(macros[_choose(tables[row], seats[row], weights, macros, cache)])


@kernel
def _prefer_rows(
    tables: Array, seats: Array, starts: Array, stops: Array, actions: Array, scores: Array, weights: Array
) -> None:
    macros, cache = local_array(MAX_MACROS, MACRO_ACTION), local_record(RANKING_CACHE)
    clear_cache(cache)
    for row in range(len(tables)):
        for index in range(starts[row], stops[row]):
            count = macros_from(tables[row], seats[row], actions[index], weights, 1, macros, cache)
            _score_macros(tables[row], seats[row], macros[:count], weights)
            scores[index] = macros[best_macro(macros, count)].score


@kernel
def _play_out_rows(tables: Array, seats: Array, others: Array, placements: Array, weights: Array) -> None:
    macros, cache = local_array(MAX_MACROS, MACRO_ACTION), local_record(RANKING_CACHE)
    clear_cache(cache)
    for row in range(len(tables)):
        cache.placements = 0
        while tables[row].phase != OVER and tables[row].player != others[row]:
            is_drafting = tables[row].phase <= CROSSED
            macro = macros[_choose(tables[row], seats[row], weights, macros, cache)]
            step(tables[row], seats[row], opening_action(macro))
            if is_drafting and tables[row].phase == PLACING:  # its placement was chosen with the tile
                step(tables[row], seats[row], macro.second)
        placements[row] = cache.placements


@kernel
def _finish_rows(
    tables: Array, seats: Array, actions: Array, moves: Array, counts: Array, weights: Array
) -> None:
    macros, cache = local_array(MAX_MACROS, MACRO_ACTION), local_record(RANKING_CACHE)
    clear_cache(cache)
    for row in range(len(tables)):
        table, count = tables[row], 0
        while actions[row] != NO_MOVE and CROSSED <= table.phase < OVER and count < moves.shape[1]:
            if table.phase == CROSSED:
                move = choose_tile(tables, seats, row, actions[row])
            else:
                move = opening_action(macros[_choose(table, seats[row], weights, macros, cache)])
            step(table, seats[row], move)
            moves[row, count] = move
            count += 1
        counts[row] = count


class FormulaAgent(Agent):
    track = "features"
    _warm_ups = ("heuristic",)

    def __init__(self, name: str, seed: int, weights: NDArray[np.float32]) -> None:
        super().__init__(name, seed)
        self.weights = weights

    def decide(self, batch: Batch, keys: NDArray[np.int64]) -> NDArray[np.int64]:
        actions = np.full(len(batch), PASS)
        batch.run(_decide_rows, [actions], self.weights)
        return actions

    def preferences(self, batch: Batch, keys: NDArray[np.int64]) -> NDArray[np.float32]:
        with batch.lock:
            actions, offsets = batch.legal_actions()
            scores = np.empty(len(actions), np.float32)
            batch.run(_prefer_rows, [offsets[:-1], offsets[1:]], actions, scores, self.weights)
        return scores

    def play_out(self, batch: Batch, until: ArrayLike = -1) -> int:
        """Play each game to its end, or `until` that seat decides. Returns the placements ranked."""
        placements = np.empty(len(batch), np.int64)
        batch.run(_play_out_rows, [np.full(len(batch), until, np.int64), placements], self.weights)
        return int(placements.sum())

    def finish_turns(self, batch: Batch, actions: NDArray[np.int64], moves: Array, counts: Array) -> None:
        """As the draft's partner, play out the turn that each row's action began, in one kernel.

        A row whose action is NO_MOVE is left alone. Each row's moves are written to its row of `moves`, and
        their number to `counts`. A row stops early if it runs out of room there.
        """
        batch.run(_finish_rows, (actions, moves, counts), self.weights)

    def _content(self) -> object:
        return self.weights


class GreedyAgent(FormulaAgent):
    """Plays for the most bottles now."""

    def __init__(self, seed: int = 0) -> None:
        super().__init__("greedy", seed, greedy_weights())


class HeuristicAgent(FormulaAgent):
    """Plays the move that leaves the best position by a hand-made formula."""

    def __init__(self, seed: int = 0) -> None:
        super().__init__("heuristic", seed, formula_weights())
