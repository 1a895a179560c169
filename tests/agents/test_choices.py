"""What holds for every built-in agent."""

from itertools import pairwise, product
from pathlib import Path

import numpy as np
import pytest
from scipy.stats import chisquare

import ink_agents
from ink_env import Batch, Game, InkError
from ink_env.seeds import derive
from tests import processes
from tests.helpers import prepared_game

SKILLED = ["greedy", "heuristic", "ppo", "zero@2", "value", "champion@600"]
AGENTS = ["random", *SKILLED]
OTHER_SETS = sorted((Path(__file__).parents[2] / "configs" / "components").glob("*.toml"))


def play_out(agent, batch):
    step = 0
    while not batch.over.all():
        batch.step(agent.decide(batch, derive(np.arange(len(batch)), step)))
        step += 1
    return batch


@pytest.mark.parametrize(("name", "players"), [*product(AGENTS, [1, 3]), ("zero", 1)])
@pytest.mark.slow
def test_no_choice_changes_with_the_hidden_order(name, players):
    agent, batch = ink_agents.load(name), Batch(4, seed=11, players=players)
    step = 0
    while not batch.over.all():
        keys, other = derive(np.arange(len(batch)), step), batch.copy()
        other.redraw(step)
        assert other.tables.tobytes() != batch.tables.tobytes()
        actions = agent.decide(batch, keys)
        assert (agent.decide(other, keys) == actions).all()
        batch.step(actions)
        step += 1


@pytest.mark.parametrize("name", AGENTS)
def test_freshly_loaded_agents_play_the_same_game_and_leave_it_alone(name):
    game, first, second = Game(seed=5, level="maestro"), ink_agents.load(name, 3), ink_agents.load(name, 3)
    while not game.over:
        before = game.__getstate__()[:2]
        move = first.choose(game)
        assert game.__getstate__()[:2] == before
        assert second.choose(game.redrawn(game.turn)) == move
        game.play(move)
    with pytest.raises(InkError, match="over"):
        first.choose(game)


def test_random_gives_every_legal_action_the_same_chance():
    game = Game(seed=3)
    game.play("take 1")
    legal, draws = game.legal_actions(), 200
    batch = Batch.from_games([game]).copy(np.zeros(draws * len(legal), int))
    actions = ink_agents.load("random").decide(batch, derive(np.arange(len(batch)), 0))
    chosen, counts = np.unique(actions, return_counts=True)
    assert chosen.tolist() == legal.tolist()
    assert chisquare(counts).pvalue > 0.001


@pytest.mark.parametrize("name", SKILLED)
@pytest.mark.parametrize("components", OTHER_SETS, ids=lambda path: path.stem)
def test_agents_beat_random_on_other_tile_sets(name, components):
    skilled, random = (
        play_out(ink_agents.load(each), Batch(2, components=components)) for each in (name, "random")
    )
    assert (skilled.bottles_left < random.bottles_left).all()


@pytest.mark.parametrize("name", SKILLED)
@pytest.mark.parametrize("players", [1, 4])
@pytest.mark.parametrize("bonus", ["draw_tile", "reserve_tile", "move_tile", "move_bottles", "colour_square"])
@pytest.mark.slow
def test_agents_play_crowded_paintings_with_many_bottles(name, players, bonus):
    bag = ["P4 P4 Po P4", "B4 P4 Bo B4", "P4 Bo Go P4", "Go G4 G4 G."] * 20
    game = prepared_game(bag, players=players, bonus=bonus, palette_bottles=60, wild_bottles=60)
    skilled, random = (
        play_out(ink_agents.load(each), Batch.from_games([game])).bottles_left.min()
        for each in (name.replace("600", "50"), "random")
    )
    assert skilled < min(random, 110)


@pytest.mark.parametrize("name", ["greedy", "heuristic", "value"])
@pytest.mark.slow
def test_the_chosen_action_has_the_highest_preference(name):
    agent, batch = ink_agents.load(name), Batch(4, seed=2)
    agreed = decisions = 0
    while not batch.over.any():
        keys = np.arange(len(batch))
        (actions, offsets), scores = batch.legal_actions(), agent.preferences(batch, keys)
        chosen = agent.decide(batch, keys)
        for row, (start, stop) in enumerate(pairwise(offsets)):
            own = scores[start:stop]
            agreed += own[actions[start:stop] == chosen[row]][0] >= own.max() - 1e-4
            decisions += 1
        batch.step(chosen)
    assert agreed > 0.95 * decisions  # preferences look at a longer shortlist


@pytest.mark.slow
def test_stronger_agents_leave_fewer_bottles_on_the_same_deals():
    names = ["random", "greedy", "heuristic", "value", "champion@600"]
    left = [play_out(ink_agents.load(name), Batch(30, level="maestro")).bottles_left.mean() for name in names]
    assert left == sorted(left, reverse=True)


@pytest.mark.slow
def test_value_and_champion_play_without_torch():
    code = """
import sys
sys.modules["torch"] = None
import ink_agents, ink_env
print(*(ink_agents.load(name).choose(ink_env.Game(seed=1)) for name in ("value", "champion")))
"""
    result = processes.python(code)
    assert result.stdout.count("take") == 2, result.stderr


def test_a_trained_agent_says_when_the_components_are_not_its_own(capsys):
    game = prepared_game(palette_bottles=7, wild_bottles=9)
    ink_agents.load("value").choose(game)
    assert "trained on other components" in capsys.readouterr().err
