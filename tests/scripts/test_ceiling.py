"""The search that is shown the hidden order."""

import pytest

import ink_agents
from ink_env import Batch
from scripts import ceiling
from tests.helpers import BLANK, prepared_game


@pytest.mark.slow
def test_it_wins_more_deals_than_the_same_search_without_the_order():
    agent = ink_agents.load("champion@1")
    wins = sum(ceiling.finds_a_win(agent, Batch(1, seed=seed, level="maestro"), 4) for seed in range(20))
    blind = ink_agents.evaluate(agent, level="maestro", games=20, seed=0)["results"][0]["wins"]
    assert wins > blind


def test_it_finds_no_win_where_there_is_none():
    games = Batch.from_games([prepared_game([BLANK] * 60)])
    assert not ceiling.finds_a_win(ink_agents.load("champion@1"), games, 2)
