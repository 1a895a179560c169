"""Scoring a placement by merging areas gives what surveying the whole painting afterwards would."""

import numpy as np
import pytest

from ink_agents.players.credit import CREDIT_ROWS, OUTLOOK, look_out, painting_credit
from ink_agents.players.memo import MEMO
from ink_agents.players.plans import MAX_PLANS, PLAN
from ink_agents.players.shortlist import shortlist
from ink_env import Batch, kernels
from tests.helpers import prepared_game

# Two corners of one colour, with and without a bridge, are the hard case.
DIAGONALS = ["P3 Bo B. Po", "Po B4 Bo P. nw-se", "B. Po P5 Bo ne-sw", "P. Po Po B3", "Bo B. B6 Bo"] * 12


def credit_after(batch, action, credits):
    after, outlook, survey = batch.copy(), np.zeros(1, OUTLOOK)[0], np.zeros(1, kernels.SURVEY)[0]
    table, seats = after.tables[0], after.seats[0]
    look_out(table, seats, table["player"], outlook)
    kernels.make_move(table, seats, action)
    kernels.survey_areas(seats[batch.player[0]], survey)
    return painting_credit(credits, outlook, survey)


@pytest.mark.parametrize("bag", [None, DIAGONALS])
def test_the_shortlist_holds_the_best_placements_with_their_true_credit(bag):
    credits = np.random.default_rng(0).normal(size=CREDIT_ROWS).astype(np.float32)
    plans, memo = np.zeros(MAX_PLANS, PLAN), np.zeros(1, MEMO)[0]
    batch = Batch.from_games([prepared_game(bag, players=2)]) if bag else Batch(1, seed=3, players=2)
    checked = 0
    while not batch.over[0] and checked < 25:
        if batch.tables["phase"][0] == kernels.PLACING:
            count = shortlist(batch.tables[0], batch.seats[0], credits, 30, 30, plans, memo)
            truth = {
                action: credit_after(batch, action, credits) for action in batch.legal_actions()[0].tolist()
            }
            listed = plans[:count]
            assert listed["score"] == pytest.approx([truth[action] for action in listed["first"]], abs=1e-3)
            better = {round(score, 2) for score in truth.values() if score > listed["score"][-1] + 1e-3}
            assert all(np.isclose(listed["score"], score, atol=0.01).any() for score in better)
            checked += 1
        batch.step(batch.sample())
    assert checked >= 10


def test_a_memo_saves_work_and_changes_no_shortlist():
    credits = np.random.default_rng(0).normal(size=CREDIT_ROWS).astype(np.float32)
    kept, afresh = np.zeros(1, MEMO)[0], 0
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
                blank, lists = np.zeros(1, MEMO)[0], []
                for memo in (kept, blank):
                    plans = np.zeros(MAX_PLANS, PLAN)
                    count = shortlist(batch.tables[row], batch.seats[row], credits, 8, per_tile, plans, memo)
                    lists.append(plans[:count].tolist())
                assert lists[0] == lists[1]
                afresh += blank["placements"]
        batch.step(batch.sample())
    assert kept["placements"] < afresh
