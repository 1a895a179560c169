"""The search, given any function, and planners made of it."""

import itertools
import runpy
from pathlib import Path

import numpy as np
import pytest
import torch
from sb3_contrib import MaskablePPO

import ink_agents
from ink_agents.matches.loop import play_games
from ink_agents.planning import Evaluator, Search
from ink_agents.planning.ranks import top
from ink_env import Batch, InkError, Task
from ink_env.encodings import GridEncoding
from ink_env.kernels import PASS
from tests.helpers import BLANK, prepared_game
from tests.ppo.positions import positions

GRID = GridEncoding()


def ignorant(observations, legal):
    return np.zeros(len(legal.actions)), np.zeros(len(observations["vector"]))


def test_the_best_of_each_list_are_those_that_sorting_gives():
    rng = np.random.default_rng(0)
    offsets, counts = np.append(0, rng.integers(0, 9, 50).cumsum()), rng.integers(1, 6, 50)
    scores = rng.integers(0, 6, offsets[-1]).astype(float)
    expected = [
        (row, rank, index)
        for row, (start, stop) in enumerate(itertools.pairwise(offsets))
        for rank, index in enumerate(start + np.argsort(-scores[start:stop], kind="stable")[: counts[row]])
        if scores[index] >= scores[start:stop].max() - 2
    ]
    assert list(zip(*top(scores, offsets, counts, 2.0), strict=True)) == expected


def test_the_reward_alone_leads_a_search_to_a_win_through_a_bonus():
    game = prepared_game(
        [BLANK, "P4 P. P. P.", *[BLANK] * 40],
        start="B3 Y. B. Y.",
        bonus="colour_square",
        palette_bottles=1,
        wild_bottles=1,
    )
    game.play("take 2")
    batch, agent = Batch.from_games([game]), ink_agents.planner(ignorant, 16)
    plan = Search(ignorant, width=256).plan(batch, [0])
    assert plan.values.tolist() == [2.0]  # both bottles, and the win
    game.play(batch.move_of(0, GRID.to_moves(batch, plan.actions)[0]))
    assert agent.choose(game).startswith("complete") and agent.track == "search"


@pytest.mark.parametrize(("afterstates", "turns"), [(False, 1), (True, 1), (False, 2), (True, 3)])
def test_a_plan_depends_on_its_game_and_key_alone(afterstates, turns):
    evaluator = Evaluator(ink_agents.load("zero").evaluator().function, sparse=True, afterstates=afterstates)
    search, batch = Search(evaluator, width=4, samples=2, futures=8, turns=turns), positions(1, every=3)
    keys, other, before = (
        np.arange(len(batch)),
        batch.copy(np.arange(len(batch))[::-2]),
        batch.tables.tobytes(),
    )
    other.redraw(9)
    whole, part = search.plan(batch, keys), search.plan(other, keys[::-2])
    assert (whole.actions[::-2].tolist(), whole.values[::-2].tolist()) == (
        part.actions.tolist(),
        part.values.tolist(),
    )
    assert batch.tables.tobytes() == before and batch.are_legal(GRID.to_moves(batch, whole.actions)).all()
    assert (search.plan(batch, keys + 99).values != whole.values).any()


def test_values_are_discounted_rewards_and_a_finished_game_is_not_searched():
    def constant(observations, legal):
        return np.zeros((len(observations["vector"]), GRID.action_count)), torch.ones(
            len(legal.offsets) - 1, 1
        )

    batch, ended = Batch(2), Batch(1)
    ended.play_out()
    batch.overwrite([0], ended)
    task = Task.of("InkGrid-v0", reward=lambda step: np.full(len(step.player), -1.0), gamma=0.5)
    plan = Search(constant, task).plan(batch, [0, 0])
    passing = GRID.to_actions(batch, [PASS, PASS])[1]
    assert plan.actions.tolist() == [passing, passing] and plan.values.tolist() == [0, -1 + 0.5]
    assert plan.searched.offsets.tolist() == [0, 0, 7] and np.sort(plan.q)[-2] == -1 - 0.5 + 0.25


@pytest.mark.parametrize(("turns", "beyond"), [(1, 1.0), (2, 1.6), (3, 1.96)])
def test_each_further_turn_of_a_future_counts_for_less(turns, beyond):
    def passing(observations, legal):
        logits = np.where(legal.actions == GRID.ended_mask.argmax(), 0.0, -1.0)
        return logits, np.zeros(len(legal.offsets) - 1)

    task = Task.of("InkGrid-v0", reward=lambda step: np.full(len(step.player), -1.0))
    plan = Search(passing, task, width=2, futures=8, turns=turns).plan(Batch(1), [0])
    # Every turn costs one pass, and the critic's 0 counts as a fifth future beside the four of each action.
    assert plan.values == pytest.approx([-1 - beyond * 4 / 5])


def test_noise_tries_actions_as_often_as_the_prior_says():
    def leaning(observations, legal):
        return np.log(1.0 + 5 * (legal.actions == legal.actions[:1])), np.zeros(len(legal.offsets) - 1)

    batch = Batch(1).copy(np.zeros(600, int))
    plan = Search(leaning, width=1).plan(batch, np.arange(600), np.random.default_rng(0))
    assert (plan.actions == GRID.legal_actions(batch).actions[0]).mean() == pytest.approx(0.5, abs=0.07)


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (lambda logits, values: logits, "must return logits and values"),
        (lambda logits, values: (logits[1:], values), r"logits of shape \(13,\), and not \(14,\)"),
        (lambda logits, values: (logits, values[None]), r"values of shape \(1, 2\), and not \(2,\)"),
        (lambda logits, values: (logits + np.nan, values), "NaN or infinity among its logits"),
        (lambda logits, values: (logits, values - np.inf), "NaN or infinity among its values"),
        (lambda logits, values: (logits, None), "its values as numbers"),
        (lambda logits, values: ([[1], [1, 2]], values), "its logits as numbers"),
    ],
)
def test_a_wrong_answer_is_named(answer, message):
    with pytest.raises(InkError, match=message):
        Search(lambda *asked: answer(*ignorant(*asked))).plan(Batch(2), [0, 1])


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Search(ignorant, Task()), "grid encoding"),
        (lambda: Search(ignorant, width=0), "width"),
        (lambda: Search(ignorant, turns=5), "turns"),
        (lambda: Search("cnn"), "a function of observations"),
        (lambda: Search(ignorant).plan(Batch(1).afterstates([PASS]), [0]), "afterstate"),
        (lambda: ink_agents.planner("heuristic"), "a planner takes a torch module"),
        (lambda: ink_agents.planner(torch.nn.Linear(1, 1)), "It was given a dict with"),
        (lambda: ink_agents.planner("cnn", -1), "effort"),
        (lambda: ink_agents.planner("cnn", prior_weight=-1), "prior_weight"),
        (lambda: ink_agents.load_network("value"), "no grid network"),
    ],
)
def test_what_cannot_be_searched_is_refused(make, message):
    with pytest.raises(InkError, match=message):
        make()


@pytest.mark.slow
def test_a_model_with_grid_policy_searches_as_cnn_does():
    model = MaskablePPO(
        ink_agents.GridPolicy, ink_agents.make_vec_env(1, env="InkGrid-v0"), n_steps=64, gamma=1.0
    )
    model.policy.network.load_state_dict(ink_agents.load_network("cnn").state_dict())
    played = [
        play_games(each, range(2)) for each in (ink_agents.planner(model), ink_agents.planner("cnn"), "cnn")
    ]
    ours, theirs, unsearched = (each.checksums.tolist() for each in played)
    assert ours == theirs != unsearched


def test_a_planner_takes_the_task_of_its_model():
    envs = ink_agents.make_vec_env(1, env="InkMini-v0", window=10, reward="win")
    task = ink_agents.planner(MaskablePPO(ink_agents.GridPolicy, envs, n_steps=64, gamma=0.9)).reward_task()
    assert (task.window, task.reward, task.gamma) == (10, "win", 0.9)


@pytest.mark.slow
def test_the_example_learns_with_a_network_of_its_own(capsys):
    example = Path(__file__).parents[2] / "examples" / "own_planner.py"
    assert len(example.read_text().splitlines()) < 100
    runpy.run_path(str(example))["main"](4)
    assert int(capsys.readouterr().out.split()[-3]) > 20
