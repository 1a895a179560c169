"""The search."""

import numpy as np
import pytest

import ink_agents
from ink_agents.algorithms.value.champion import ChampionAgent
from ink_agents.algorithms.value.search import decision
from ink_agents.analysis import Judge
from ink_agents.loading import weights_of
from ink_agents.weights import load_weights
from ink_env import Batch, Game, InkError
from tests import processes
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


def test_the_default_champion_advises_as_the_judge_does_and_plays_with_more_effort():
    champion, judge, game = ink_agents.load("champion"), Judge(), Game(seed=3, level="maestro")
    assert champion.advise(game) == judge.agent.advise(game)
    assert champion.effort > judge.effort


@pytest.mark.parametrize("effort", [0, -5, 2.5, True, 10**12])
def test_effort_is_a_positive_whole_number(effort):
    with pytest.raises(InkError, match="effort"):
        ChampionAgent(load_weights(weights_of("champion")), effort=effort)


def futures(name, *games):
    found = ink_agents.load(name).variations(Batch.from_games(games), np.zeros(len(games), np.int64))
    return sum(variations["rollouts"].sum() for variations in found)


@pytest.mark.parametrize("name", ["champion", "value-v1"])
def test_a_race_lasts_longer_at_a_greater_effort(name):
    games = [Game(seed=seed, level="maestro") for seed in range(4)]
    assert 0 < 2 * futures(f"{name}@6000", *games) < futures(f"{name}@60000", *games)


@pytest.mark.slow
def test_advice_has_chances_that_suit_the_champion_and_are_not_bent_into_order():
    champion = ink_agents.load("champion@1500")
    advice = [champion.advise(Game(seed=seed, level="maestro"), count=4) for seed in range(80)]
    for lines in advice:
        rivals = [line.chance for line in lines[1:]]
        assert rivals == sorted(rivals, reverse=True)
    assert 0 < sum(rival.chance > first.chance for first, *rivals in advice for rival in rivals[:1]) < 40
    assert np.mean([lines[0].chance for lines in advice]) == pytest.approx(0.78, abs=0.06)


def test_a_search_in_many_calls_is_the_search_in_one(monkeypatch):
    champion, batch = ink_agents.load("champion"), Batch(3, seed=2, level="maestro")
    whole = [found.tolist() for found in map(_tallies, champion.variations(batch, np.arange(3)))]
    monkeypatch.setattr(decision, "POSITIONS_A_CALL", 100)
    monkeypatch.setattr(decision, "GAMES_A_CALL", 2)
    assert [found.tolist() for found in map(_tallies, champion.variations(batch, np.arange(3)))] == whole


def _tallies(variations):
    return variations[["score", "rollouts", "chances"]]


@pytest.mark.slow
@pytest.mark.parametrize("threads", [1, 2])
def test_ctrl_c_stops_a_search_of_any_effort(threads):
    code = f"""
import signal, threading
import ink_agents, ink_env
signal.signal(signal.SIGINT, signal.default_int_handler)
batch = ink_env.Batch(64, level="maestro", threads={threads})
ink_agents.load("champion@1").decide(batch, list(range(64)))
endless = ink_agents.load("champion@1000000000")
threading.Timer(0.3, signal.raise_signal, [signal.SIGINT]).start()
endless.decide(batch, list(range(64)))
"""
    assert processes.python(code).stderr.endswith("KeyboardInterrupt\n")
