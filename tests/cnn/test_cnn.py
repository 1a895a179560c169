"""The grid network, its policy for Stable-Baselines3, and the `cnn` learner."""

import numpy as np
import pytest
import torch
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.distributions import MaskableCategorical

import ink_agents
from ink_agents.algorithms.cnn.kernel import GridKernel
from ink_agents.algorithms.cnn.layers import shapes_of
from ink_agents.algorithms.policy_gradient import gae
from ink_agents.algorithms.sb3.grid_policy import LegalCategorical
from ink_agents.matches.loop import play_games
from ink_agents.weights import load_weights, save_weights
from ink_env import Batch, InkError
from ink_env.encodings import GridEncoding
from tests.ppo.positions import positions

GRID = GridEncoding()
TINY = {
    "cnn.num_envs": 16,
    "cnn.num_steps": 4,
    "validation.games": 2,
    "validation.every": 1.0,
    "device": "cpu",
}


def tensors(observations):
    return {name: torch.from_numpy(np.ascontiguousarray(array)) for name, array in observations.items()}


@pytest.fixture
def network():
    torch.manual_seed(0)
    network = ink_agents.GridNetwork().requires_grad_(False)
    for parameter in network.parameters():
        parameter.normal_(std=0.2)
    return network


def test_placements_and_values_are_the_same_under_every_symmetry(network):
    batch = positions(1)
    seen, masks = GRID.observe(batch), GRID.action_masks(batch) & (batch.tables["phase"] <= 3)[:, None]
    logits, values = network(tensors(seen))
    assert logits[torch.from_numpy(masks)].std() > 0.01
    for orientation in range(1, 8):
        symmetry = GRID.symmetry(orientation, orientation % 5)
        other_logits, other_values = network(tensors(symmetry.observation(seen)))
        legal = symmetry.mask(masks)
        assert other_logits.numpy()[legal] == pytest.approx(symmetry.mask(logits.numpy())[legal], abs=1e-3)
        assert other_values.numpy() == pytest.approx(values.numpy(), abs=1e-3)


def test_a_game_gets_the_same_outputs_alone_as_in_a_batch(network):
    batch = positions(1)
    logits, values = network(tensors(GRID.observe(batch)))
    for row in range(0, len(batch), 7):
        alone = network(tensors(GRID.observe(batch.copy([row]))))
        torch.testing.assert_close(alone, (logits[[row]], values[[row]]), atol=1e-3, rtol=1e-3)


@pytest.mark.parametrize(("width", "window", "players"), [(2, 16, 1), (13, 7, 3), (32, 16, 1)])
def test_the_kernel_gives_the_numbers_of_the_module(width, window, players):
    torch.manual_seed(0)
    grid, batch, module = GridEncoding(window), positions(4, players), ink_agents.GridNetwork(width)
    for parameter in module.requires_grad_(False).parameters():
        parameter.normal_(mean=0.05, std=parameter.shape[-1] ** -0.5)
    arrays = {name: each.numpy() for name, each in module.state_dict().items()}
    assert [(name, each.shape) for name, each in arrays.items()] == [*shapes_of(width).items()]
    batch = Batch.joined([batch, batch.afterstates(batch.sample())])
    given = grid.observe_sparse(batch), grid.legal_actions(batch)
    for ours, theirs in zip(GridKernel(arrays, width)(*given), module.double().predict(*given), strict=True):
        assert theirs.std() > 0.001
        np.testing.assert_allclose(ours, theirs, atol=1.1e-6, rtol=1e-9)


def test_the_distribution_over_legal_actions_is_the_masked_one():
    torch.manual_seed(0)
    logits, masks = torch.randn(9, 40), torch.rand(9, 40) < 0.3
    ours, theirs = LegalCategorical(logits, masks.numpy()), MaskableCategorical(logits=logits, masks=masks)
    actions = ours.sample()
    assert masks[torch.arange(9), actions].all() and ours.mode().equal(theirs.probs.argmax(dim=1))
    torch.testing.assert_close(
        (ours.log_prob(actions), ours.entropy(), ours.distribution.probs),
        (theirs.log_prob(actions), theirs.entropy(), theirs.probs),
    )


def test_a_mask_with_nothing_marked_gives_an_action_of_the_space_as_in_sb3():
    torch.manual_seed(0)
    logits, masks = torch.randn(2, 5), torch.tensor([[False] * 5, [False, True, False, True, False]])
    for rows in ([0], [0, 1]):
        ours = LegalCategorical(logits[rows], masks[rows])
        theirs = MaskableCategorical(logits=logits[rows], masks=masks[rows])
        assert ours.mode().equal(theirs.probs.argmax(dim=1)) and ours.sample().min() >= 0
        torch.testing.assert_close(ours.distribution.probs, theirs.probs)


def test_grid_policy_names_the_environments_that_it_needs():
    with pytest.raises(InkError, match="InkGrid-v0 or InkMini-v0"):
        MaskablePPO(ink_agents.GridPolicy, ink_agents.make_vec_env(1))


@pytest.mark.slow
def test_maskable_ppo_with_grid_policy_learns_the_small_game(tmp_path):
    def bottles_left():
        document = ink_agents.evaluate(
            ink_agents.from_sb3(model), env="InkMini-v0", level="maestro", games=60
        )
        return document["results"][0]["mean_bottles_left"]

    envs = ink_agents.make_vec_env(16, env="InkMini-v0", window=10)
    settings = {"n_steps": 32, "n_epochs": 1, "learning_rate": 0.003, "policy_kwargs": {"width": 16}}
    model = MaskablePPO(ink_agents.GridPolicy, envs, seed=20_000, device="cpu", **settings)
    before = bottles_left()
    model.learn(10_000)
    assert bottles_left() < min(before - 1, 1.5)
    model.policy.save(tmp_path / "policy")
    assert ink_agents.GridPolicy.load(tmp_path / "policy").network.width == 16


def test_an_advantage_stops_at_the_end_of_its_game():
    rewards, values, dones = (
        torch.tensor([[1.0], [9], [0]]),
        torch.tensor([[2.0], [5], [7], [8]]),
        torch.tensor([[0.0], [1], [0]]),
    )
    advantages = gae(rewards, values[:-1], values[1:], dones, 0.5, 0.5)
    assert advantages.ravel().tolist() == [1 + 2.5 - 2 + 0.25 * 4, 9 - 5, 4 - 7]


@pytest.mark.slow
def test_a_short_run_places_far_more_bottles_than_chance_does(tmp_path):
    ink_agents.train("cnn", out=tmp_path, overrides=TINY | {"steps": 20_000, "cnn.num_envs": 64}, quiet=True)
    assert (
        play_games(tmp_path, range(30)).bottles_left.mean()
        < play_games("random", range(30)).bottles_left.mean() - 8
    )


@pytest.mark.slow
def test_a_run_repeats_resumes_and_its_weights_are_checked(tmp_path):
    for name in "ab":
        ink_agents.train("cnn", out=tmp_path / name, overrides=TINY | {"steps": 128}, quiet=True)
    one, two = (load_weights(tmp_path / name).tensors for name in "ab")
    assert all(np.array_equal(one[name], two[name]) for name in one)
    assert (
        ink_agents.train(None, out=tmp_path / "a", resume=True, overrides={"steps": 192}, quiet=True).steps
        == 192
    )
    save_weights(tmp_path / "bad", one | {"value.bias": np.zeros(2)}, "cnn", settings={"design": 1})
    with pytest.raises(InkError, match=r"'value\.bias' has the shape"):
        ink_agents.load(tmp_path / "bad")


def test_the_shipped_network_plays_alike_in_any_batch_and_scores_its_moves():
    agent = ink_agents.load("cnn")
    assert (
        play_games(agent, range(8)).checksums[5:].tolist()
        == play_games(agent, range(5, 8), batch_size=1).checksums.tolist()
    )
    batch = Batch(3)
    batch.step(agent.decide(batch, np.arange(3)))
    (moves, offsets), scores = batch.legal_actions(), agent.preferences(batch, np.arange(3))
    assert np.add.reduceat(np.exp(scores), offsets[:-1]) == pytest.approx(1, abs=1e-4)
    assert (
        scores[: offsets[1]][moves[: offsets[1]] == agent.decide(batch, np.arange(3))[0]]
        == scores[: offsets[1]].max()
    )
