"""The network of `zero`, its learner and its agent."""

import pickle
import shutil
import sys

import numpy as np
import pytest
import torch

import ink_agents
from ink_agents.algorithms.zero.kernel import ZeroKernel
from ink_agents.algorithms.zero.learner import ZeroLearner
from ink_agents.algorithms.zero.network import ZeroNetwork
from ink_agents.matches.loop import play_games
from ink_agents.training import read_metrics
from ink_agents.weights import load_weights, save_weights
from ink_env import Batch, Game, InkError, Task
from ink_env.encodings import GridEncoding, Legal
from tests import processes
from tests.helpers import SAMPLES
from tests.ppo.positions import positions

GRID = GridEncoding()
TINY = {
    "steps": 128,
    "zero.num_envs": 8,
    "zero.num_steps": 4,
    "zero.memory": 100,
    "zero.batch_size": 32,
    "validation.games": 1,
    "validation.every": 1.0,
    "levels": ["maestro"],
    "device": "cpu",
}


def train(out, overrides=(), **options):
    return ink_agents.train("zero", out=out, overrides=TINY | dict(overrides), quiet=True, **options)


def scrambled(network):
    torch.manual_seed(0)
    for parameter in network.requires_grad_(False).parameters():
        parameter.normal_(std=parameter.shape[-1] ** -0.5)
    return network


@pytest.mark.parametrize(
    ("width", "depth", "window", "players"), [(20, 2, 16, 1), (64, 1, 7, 3), (70, 0, 16, 1)]
)
def test_the_kernel_computes_what_the_module_does(width, depth, window, players):
    grid, batch, module = GridEncoding(window), positions(4, players), scrambled(ZeroNetwork(width, depth))
    batch = Batch.joined([batch, batch.afterstates(batch.sample())])
    kernel = ZeroKernel({name: each.numpy() for name, each in module.state_dict().items()}, width, depth)
    seen, legal = grid.observe_sparse(batch), grid.legal_actions(batch)
    logits, values = pickle.loads(pickle.dumps(kernel))(seen, legal)
    assert logits.std() > 0.1 and values.std() > 0.01
    for given in (seen, grid.observe(batch)):
        for ours, theirs in zip((logits, values), module.predict(given, legal), strict=True):
            assert ours == pytest.approx(theirs, abs=1e-4)
    assert kernel(seen, Legal.none(len(batch)))[1].tolist() == values.tolist()
    assert module.values(seen).numpy() == pytest.approx(values, abs=1e-4)


def test_the_grid_network_scores_listed_actions_as_it_scores_them_all():
    batch, network = positions(4), scrambled(ink_agents.GridNetwork())
    seen, legal = GRID.observe(batch), GRID.legal_actions(batch)
    logits, values = network({name: torch.from_numpy(array) for name, array in seen.items()})
    listed = network.evaluate(GRID.observe_sparse(batch), legal)
    torch.testing.assert_close(listed, (logits[legal.games, legal.actions], values), atol=1e-4, rtol=1e-4)


def test_the_network_has_the_symmetries_of_the_game():
    batch, network = positions(2), scrambled(ZeroNetwork(32))
    seen, legal = GRID.observe(batch), GRID.legal_actions(batch)
    logits, values = network.predict(seen, legal)
    is_pick = legal.actions // 256 == GRID.ACTION_PLANES.index("pick")  # it reads the tile's top-left cell
    for orientation in range(1, 8):
        symmetry = GRID.symmetry(orientation, orientation % 5)
        turned = Legal(symmetry.action(legal.actions), legal.offsets)
        other_logits, other_values = network.predict(symmetry.observation(seen), turned)
        assert other_logits[~is_pick] == pytest.approx(logits[~is_pick], abs=1e-4)
        assert other_values == pytest.approx(values, abs=1e-4)


@pytest.mark.parametrize("name", ["cnn", "zero"])
def test_a_shipped_network_can_be_trained_in_float32(name):
    network, batch = ink_agents.load_network(name), positions(1)
    logits, values = network.evaluate(GRID.observe(batch), legal := GRID.legal_actions(batch))
    (logits.sum() + values.sum()).backward()
    assert values.dtype == torch.float32 and all(each.grad is not None for each in network.parameters())
    played = ink_agents.load(name).evaluator().function(GRID.observe_sparse(batch), legal)
    assert played[1] == pytest.approx(values.detach().numpy(), abs=1e-4)


@pytest.mark.slow
def test_a_short_run_places_far_more_bottles_than_chance_does(tmp_path):
    sizes = {"zero.num_envs": 64, "zero.actors": 1, "zero.memory": 4000, "zero.batch_size": 128}
    train(tmp_path, sizes | {"steps": 7000, "zero.width": 32, "zero.search_width": 4, "zero.num_steps": 8})
    left = [play_games(each, range(30)).bottles_left.mean() for each in (f"{tmp_path}@0", "random")]
    assert left[0] < left[1] - 6


@pytest.mark.slow
def test_a_run_is_the_same_on_threads_and_workers_and_resumes(tmp_path):
    (
        train(tmp_path / "one"),
        train(tmp_path / "threads", {"threads": 2}),
        train(tmp_path / "workers", workers=2),
    )
    one, threads, workers = (load_weights(tmp_path / name).tensors for name in ("one", "threads", "workers"))
    np.testing.assert_equal(one, workers)
    np.testing.assert_equal(one, threads)
    assert (
        ink_agents.train(None, out=tmp_path / "one", resume=True, overrides={"steps": 192}, quiet=True).steps
        == 192
    )
    assert ink_agents.load(tmp_path / "one").track == "search"
    assert ink_agents.load(f"{tmp_path / 'one'}@0").track == "observation"


@pytest.mark.slow
def test_learning_beside_play_as_on_a_gpu_learns_from_the_round_before(tmp_path, monkeypatch):
    monkeypatch.setattr(ZeroLearner, "learns_beside_play", True)
    train(tmp_path)
    first, *later = read_metrics(tmp_path)
    assert "train/value_loss" not in first
    assert later and all(row["train/value_loss"] > 0 for row in later)


@pytest.mark.slow
def test_a_stored_run_of_design_1_gives_the_same_outputs_and_resumes(tmp_path):
    run = shutil.copytree(SAMPLES / "zero-run-1", tmp_path / "run")
    batch = Batch(2, seed=0)
    batch.step(batch.action_masks().argmax(axis=-1))
    evaluate = ink_agents.load(run).evaluator().function
    logits, values = evaluate(GRID.observe_sparse(batch), GRID.legal_actions(batch))
    assert logits[[0, 40, -1]] == pytest.approx([0.16839, 3.33960, 0.23111], abs=1e-4)
    assert values == pytest.approx([0.07011, 0.05320], abs=1e-4)
    assert ink_agents.train(None, out=run, resume=True, overrides={"steps": 3072}, quiet=True).steps == 3072


@pytest.mark.slow
@pytest.mark.parametrize("source", ["cnn", "zero"])
def test_a_warm_start_plays_as_its_source(tmp_path, source):
    train(tmp_path, {"warm_start": source, "zero.learning_rate": 1e-9})
    theirs = ink_agents.load_network(source).state_dict()
    torch.testing.assert_close(ink_agents.load_network(tmp_path).state_dict(), theirs, atol=1e-6, rtol=0)
    assert ink_agents.load(f"{tmp_path}@2").choose(Game(seed=1)).startswith("take")


@pytest.mark.slow
def test_a_reward_function_reaches_the_workers_and_a_search_needs_it_again(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "pay.py").write_text("def flat(step):\n    return 0 * step.placed + 50\n")
    rows = []
    train(
        "run",
        {"reward": "pay.py:flat", "curriculum": [{"turns": 2, "bottles": 4, "until": 0.5}]},
        callback=rows.append,
        workers=2,
    )
    assert rows[0]["train/value_loss"] > 50**2
    assert ink_agents.load("run").track == "observation"
    with pytest.raises(InkError, match="learned a reward function"):
        ink_agents.load("run@8")
    task = Task.of("InkGrid-v0", reward=lambda step: 0 * step.placed + 50)
    assert ink_agents.planner("run", task=task).search.plan(Batch(1), [0]).values[0] > 50


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"design": 2}, "of design 1"),
        ({"width": "wide"}, "2 to 512 wide"),
        ({"depth": 10**9}, "up to 16 deep"),
        ({"width": 32}, "has the shape"),
        ({"gamma": 7}, "gamma"),
    ],
)
def test_weights_are_checked_before_a_kernel_trusts_them(tmp_path, change, message):
    weights = load_weights(ink_agents.loading.weights_of("zero"))
    save_weights(tmp_path / "bad", weights.tensors, "zero", settings=weights.settings | change)
    with pytest.raises(InkError, match=message):
        ink_agents.load(tmp_path / "bad")


@pytest.mark.slow
def test_a_search_leaves_fewer_bottles_than_the_policy_alone():
    left = [play_games(name, range(60), Task("maestro")).bottles_left.mean() for name in ("zero@0", "zero@4")]
    assert left[1] < left[0] - 1


@pytest.mark.slow
def test_zero_plays_without_torch():
    code = "import sys; sys.modules['torch'] = None; import ink_agents, ink_env\n"
    ran = processes.run(
        [sys.executable, "-c", f"{code}print(ink_agents.load('zero').choose(ink_env.Game(1)))"]
    )
    assert ran.stdout.startswith("take"), ran.stderr
