"""Shared set-up for the tests of the environments."""

import numpy as np
import pytest

from ink_env.core.actions import SKIP
from tests.helpers import BLANK, prepared_game

ILLEGAL = SKIP  # outside a bonus
quietly = pytest.mark.filterwarnings("ignore:an illegal action")


def episode(env, seed):
    """The steps of one randomly played episode."""
    env.reset(seed=seed)
    steps = [env.step(env.sample())]
    while not steps[-1][2]:
        steps.append(env.step(env.sample()))
    return steps


def nearly_won():
    """A game with a bottle in each reserve, and the four moves that win it."""
    game = prepared_game(
        [BLANK, "B3 B. B. R.", *[BLANK] * 30], start="P3 P. P. R.", palette_bottles=1, wild_bottles=1
    )
    return game, ["take 2", "place 0,2 0", "complete 0,0 palette", "complete 0,2 wild"]


def eager_actions(batch, rng):
    """Random legal actions that seldom pass, skip or stop, so that games reach every phase."""
    actions, offsets = batch.legal_actions()
    counts = np.diff(offsets)
    declining = rng.random(len(batch)) < 0.05  # those three moves come last in their lists
    picks = offsets[:-1] + rng.integers(np.maximum(counts - 1 + declining, 1))
    return np.append(actions, 0)[np.where(counts > 0, picks, -1)]
