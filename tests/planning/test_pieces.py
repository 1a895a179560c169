"""What a planner is built from: lists of actions, sparse observations, afterstates, samples and rewards."""

import numpy as np
import pytest
import torch

import ink_agents
from ink_agents.adapters.networks.base import sparse_of
from ink_env import Batch, Episodes, IllegalMove, InkError, Simulator, Task, reveals
from ink_env.encodings import GridEncoding
from ink_env.encodings.base import lists_of
from ink_env.kernels import CROSS, PASS, TAKE
from tests.ppo.positions import positions


@pytest.mark.parametrize("window", [6, 16])
@pytest.mark.parametrize("players", [1, 3])
def test_lists_and_sparse_observations_hold_what_the_dense_ones_do(window, players):
    grid, batch = GridEncoding(window), positions(2, players)
    ended = batch.copy([0])
    ended.play_out()
    batch = Batch.joined([batch, batch.copy([]), ended])
    np.testing.assert_equal(grid.legal_actions(batch), lists_of(grid.action_masks(batch)))
    ours = grid.observe_sparse(batch)
    order = np.lexsort([ours["squares"], ours["games"]])
    ours |= {name: ours[name][order] for name in ("cells", "games", "squares")}
    dense = sparse_of({name: torch.from_numpy(array) for name, array in grid.observe(batch).items()})
    np.testing.assert_equal(ours, {name: tensor.numpy() for name, tensor in dense.items()})


@pytest.mark.parametrize("players", [1, 2])
@pytest.mark.parametrize("reward", ["win", "bottles", "shaped", lambda step: step.placed + 3.0 * step.won])
def test_a_simulator_pays_what_the_environment_does(reward, players):
    task = Task(reward=reward, gamma=0.9, bottles=8, players=players)
    episodes, agent, paid = Episodes(task, 6), ink_agents.load("heuristic"), 0
    episodes.reset(3)
    batch, rows = episodes.batch.copy(), np.arange(6)
    while not batch.over.all():
        moves, movers = agent.decide(batch, rows), batch.player
        rewards = Simulator(task).step(batch, moves).rewards
        episodes.step(moves)
        assert rewards.tolist() == episodes.state["rewards"][rows, movers].tolist()
        paid += np.count_nonzero(rewards)
    assert paid >= 3


def test_a_step_reveals_something_exactly_when_the_hidden_order_matters():
    batch = positions(2)
    moves, seen = batch.sample(), []
    for seed in range(30):
        other = batch.copy()
        other.redraw(1000 * seed)
        revealed = Simulator(Task()).step(other, moves).revealed
        seen.append(other.observe())
    early = batch.turn < 12  # later, Sumi may have only one colour left
    assert revealed[early].tolist() == np.ptp(seen, axis=0).any(axis=1)[early].tolist()
    assert 0 < revealed.mean() < 1


def test_afterstates_and_samples_do_not_depend_on_the_hidden_order():
    grid, batch = GridEncoding(), positions(2)
    moves, other, before = batch.sample(), batch.copy(), batch.tables.tobytes()
    other.redraw(1)
    one, two = batch.afterstates(moves), other.afterstates(moves)
    assert batch.tables.tobytes() == before and (one.unseen == batch.unseen).all() and one.waiting.any()
    np.testing.assert_equal(grid.observe(one), grid.observe(two))
    assert not grid.observe(one)["vector"][one.waiting, : grid.VECTOR.index("phase.over") + 1].any()
    first, second = (reveals.samples(each, 7, 3) for each in (one, two))
    assert first.games.tables.tobytes() == second.games.tables.tobytes() and not first.games.waiting.any()
    assert np.add.reduceat(first.probabilities, first.offsets[:-1]) == pytest.approx(1)
    assert (np.diff(first.offsets)[~one.waiting] == 1).all()


def test_samples_have_the_weights_of_the_exact_outcomes_and_siblings_share_them():
    batch = Batch(1, seed=2)
    exact, drawn = reveals.outcomes(batch, [PASS]), reveals.samples(batch.afterstates([PASS]), 0, 600)
    chances = [np.bincount(each.games.tables["sumi_colour"], each.probabilities) for each in (exact, drawn)]
    assert len(drawn.games) <= len(exact.games) and chances[1] == pytest.approx(chances[0], abs=0.01)

    batch.step([TAKE])
    siblings = batch.copy([0, 0, 0]).afterstates(batch.legal_actions()[0][[0, 9, 18]])
    assert siblings.waiting.all()
    wheels = reveals.samples(siblings, 5, 4).games.tables["wheel"].reshape(3, 4, -1)
    assert (wheels == wheels[0]).all() and len(np.unique(wheels[0], axis=0)) == 4


def test_an_afterstate_is_not_taken_for_a_game():
    after = Batch(2).afterstates([PASS, PASS])
    with pytest.raises(IllegalMove, match="waits for a reveal"):
        after.step([PASS, PASS])
    with pytest.raises(InkError, match="waits for a reveal"):
        after.game(0)
    with pytest.raises(IllegalMove, match="cross"):
        Batch(1).afterstates([CROSS])
    with pytest.raises(InkError, match="at least 1"):
        reveals.samples(after, 0, 0)
    stepped = Batch(2)
    stepped.step([PASS, PASS])
    assert after.play_out().tolist() == stepped.play_out().tolist()
    assert after.tables.tobytes() == stepped.tables.tobytes()
