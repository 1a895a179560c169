"""The search."""

import numpy as np
import pytest

import ink_agents
from ink_agents.loading import weights_of
from ink_agents.players.champion import ChampionAgent
from ink_env import Batch, Game, InkError
from tests.helpers import BLANK, play, prepared_game


def test_the_champion_finds_a_win_that_goes_through_a_bonus():
    # Four purple cells earn a square, and only the square can give the blue 3 its third cell.
    game = prepared_game(
        [BLANK, "P4 P. P. P.", *[BLANK] * 40],
        start="B3 Y. B. Y.",
        bonus="colour_square",
        palette_bottles=1,
        wild_bottles=1,
    )
    best = ink_agents.load("champion").advise(game)[0]
    assert [move.split()[0] for move in best.moves] == ["take", "place", "complete", "square", "complete"]
    assert best.chance == pytest.approx(1)
    assert play(game, *best.moves).winners == [0]


def test_advice_is_playable_begins_differently_and_is_what_the_champion_plays():
    game = Game(seed=4, level="experto")
    while not game.over:
        advice = ink_agents.load("champion@800").advise(game, count=3)
        assert 1 <= len(advice) == len({line.moves[0] for line in advice}) <= 3
        for line in advice:
            assert 0 <= line.chance <= 1
            play(game.copy(), *line.moves)
        assert ink_agents.load("champion@800").choose(game) == advice[0].moves[0]
        game.play(advice[0].moves[0])
    assert ink_agents.load("champion").advise(game) == []


@pytest.mark.parametrize("effort", [0, -5, 2.5, True, 10**12])
def test_effort_is_a_positive_whole_number(effort):
    with pytest.raises(InkError, match="effort"):
        ChampionAgent(weights_of("champion"), effort=effort)


def test_the_search_spends_less_on_a_game_that_is_all_but_lost():
    def futures(game):
        (variations,) = ink_agents.load("champion").variations(
            Batch.from_games([game]), np.zeros(1, np.int64)
        )
        return variations["rollouts"].sum()

    even, lost = Game(seed=1, level="maestro"), play(Game(seed=1, level="maestro"), *["pass"] * 5)
    assert 0 < 2 * futures(lost) < futures(even)
