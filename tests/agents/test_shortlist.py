"""Scoring a placement by merging areas gives what surveying the whole painting afterwards would."""

import numpy as np
import pytest

from ink_agents.algorithms.shortlist.linear_score import (
    CONTEXT,
    LINEAR_FEATURES,
    painting_score,
    read_context,
)
from ink_agents.algorithms.shortlist.macro_actions import MACRO_ACTION, MAX_MACROS
from ink_agents.algorithms.shortlist.ranking_cache import RANKING_CACHE
from ink_agents.algorithms.shortlist.selection import shortlist
from ink_env import Batch, kernels
from tests.helpers import prepared_game

# Two corners of one colour, with and without a bridge, are the hard case.
DIAGONALS = ["P3 Bo B. Po", "Po B4 Bo P. nw-se", "B. Po P5 Bo ne-sw", "P. Po Po B3", "Bo B. B6 Bo"] * 12


def credit_after(batch, action, weights):
    after, context, survey = batch.copy(), np.zeros(1, CONTEXT)[0], np.zeros(1, kernels.SURVEY)[0]
    table, seats = after.tables[0], after.seats[0]
    read_context(table, seats, table["player"], context)
    kernels.make_move(table, seats, action)
    kernels.survey_areas(seats[batch.player[0]], survey)
    return painting_score(weights, context, survey)


@pytest.mark.parametrize("bag", [None, DIAGONALS])
def test_the_shortlist_holds_the_best_placements_with_their_true_credit(bag):
    weights = np.random.default_rng(0).normal(size=LINEAR_FEATURES).astype(np.float32)
    macros, cache = np.zeros(MAX_MACROS, MACRO_ACTION), np.zeros(1, RANKING_CACHE)[0]
    batch = Batch.from_games([prepared_game(bag, players=2)]) if bag else Batch(1, seed=3, players=2)
    checked = 0
    while not batch.over[0] and checked < 25:
        if batch.tables["phase"][0] == kernels.PLACING:
            count = shortlist(batch.tables[0], batch.seats[0], weights, 30, 30, macros, cache)
            truth = {
                action: credit_after(batch, action, weights) for action in batch.legal_actions()[0].tolist()
            }
            listed = macros[:count]
            assert listed["score"] == pytest.approx([truth[action] for action in listed["first"]], abs=1e-3)
            better = {round(score, 2) for score in truth.values() if score > listed["score"][-1] + 1e-3}
            assert all(np.isclose(listed["score"], score, atol=0.01).any() for score in better)
            checked += 1
        batch.step(batch.sample())
    assert checked >= 10


def test_a_memo_saves_work_and_changes_no_shortlist():
    weights = np.random.default_rng(0).normal(size=LINEAR_FEATURES).astype(np.float32)
    kept, afresh = np.zeros(1, RANKING_CACHE)[0], 0
    # One painting and wheel, with other reserves, cards and turns left: each needs a ranking of its own.
    games = [
        prepared_game(DIAGONALS, level=level, bonus=bonus, wild_bottles=wild)
        for level in ("principiante", "maestro")
        for bonus in ("move_tile", "colour_square")
        for wild in (2, 12)
    ]
    batch = Batch.from_games(games * 2)
    while not batch.over.all():
        for row in np.flatnonzero(~batch.over):
            for per_tile in (2, 3, 6):
                blank, lists = np.zeros(1, RANKING_CACHE)[0], []
                for cache in (kept, blank):
                    macros = np.zeros(MAX_MACROS, MACRO_ACTION)
                    count = shortlist(
                        batch.tables[row], batch.seats[row], weights, 8, per_tile, macros, cache
                    )
                    lists.append(macros[:count].tolist())
                assert lists[0] == lists[1]
                afresh += blank["placements"]
        batch.step(batch.sample())
    assert kept["placements"] < afresh
