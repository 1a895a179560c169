"""The value network and its learner."""

import hashlib

import numpy as np
import pytest
import torch

import ink_agents
from ink_agents.algorithms.value.learning.factors import add_anywhere, add_factors
from ink_agents.algorithms.value.learning.module import ValueNetwork
from ink_agents.algorithms.value.learning.pooling import pool_anywhere, pool_embeddings
from ink_agents.algorithms.value.learning.replay_buffer import ReplayBuffer
from ink_agents.algorithms.value.learning.rollouts import (
    Experience,
    RolloutTask,
    _to_returns,
    play_parts,
    play_task,
)
from ink_agents.algorithms.value.network.encoder import encode
from ink_agents.algorithms.value.network.estimates import of_actions
from ink_agents.algorithms.value.network.feature_indices import (
    ACTIVE_FEATURES,
    FEATURE_COUNTS,
    FIRST_TILE,
    SUM_BITS,
    SUMS,
)
from ink_agents.algorithms.value.network.network import POOLS, Architecture, flatten, forward
from ink_agents.algorithms.zero.muon import Muon
from ink_agents.loading import weights_of
from ink_agents.weights import load_weights, save_weights
from ink_env import Batch, InkError, load_components
from tests.helpers import BLANK, prepared_game

TINY = {"steps": 1, "validation.games": 2, "value.warm_up_games": 128, "value.games_per_round": 128}


ARCHITECTURES = [Architecture(), Architecture(2, 64, 128), Architecture(3, 192, 64)]


def untrained(architecture):
    torch.manual_seed(0)
    return ValueNetwork(architecture)


def encoded(network, players=1):
    batch, found, flat = Batch(6, seed=1, players=players), [], flatten(network.tensors())
    agent = ink_agents.load("heuristic")
    while not batch.over.all():
        for row in np.flatnonzero(~batch.over):
            found.append(np.zeros(1, ACTIVE_FEATURES)[0])
            encode(batch.tables[row], batch.seats[row], batch.player[row], row % 2 == 0, flat, found[-1])
        batch.step(agent.decide(batch, np.arange(len(batch))))
    return found


def as_tensors(found):
    entries = np.concatenate([one["entries"][: one["count"]] for one in found])
    return torch.from_numpy(entries), torch.from_numpy(np.cumsum([one["count"] for one in found]))


@pytest.mark.parametrize("players", [1, 4])
@pytest.mark.parametrize(("design", "sums"), [(1, FIRST_TILE), (2, SUMS - 1), (3, SUMS - 1)])
def test_encodings_name_only_rows_and_sums_that_exist(players, design, sums):
    entries, _ = as_tensors(encoded(untrained(Architecture(design)), players))
    assert entries.min() >= 0 and (entries >> SUM_BITS).max() < FEATURE_COUNTS[design]
    used = set((entries & (1 << SUM_BITS) - 1).tolist())
    assert set(range(sums - 1)) <= used <= set(range(sums + (design > 1)))  # reserved tiles are rare


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_the_compiled_network_is_the_torch_one(architecture):
    network = untrained(architecture)
    found, flat = encoded(network), flatten(network.tensors())
    expected = network(*as_tensors(found)).detach().numpy()
    assert expected.std() > 0.01
    assert np.array([forward(flat, one) for one in found]) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_the_cpu_pools_and_their_gradient_are_those_of_other_devices(architecture):
    network = untrained(architecture)
    rows, results = as_tensors(encoded(network)), []
    for pooling in (pool_embeddings, pool_anywhere):
        pooled = torch.cat(pooling(network.embeddings, *rows, POOLS[architecture.design]), dim=1)
        results.append((pooled, *torch.autograd.grad(pooled.square().sum(), network.embeddings)))
    torch.testing.assert_close(*results, atol=1e-2, rtol=1e-3)


@pytest.mark.parametrize("design", [2, 3])
def test_the_cpu_factors_and_their_gradient_are_those_of_other_devices(design):
    network, results = untrained(Architecture(design)), []
    for adding in (add_factors, add_anywhere):
        whole = adding(network.embeddings, network.factors)
        results.append(
            (whole, *torch.autograd.grad(whole.square().sum(), (network.embeddings, network.factors)))
        )
    torch.testing.assert_close(*results, atol=1e-3, rtol=1e-3)


def test_muon_steps_equally_far_in_every_direction_of_the_gradient():
    matrix = torch.nn.Parameter(torch.zeros(3, 2))
    optimiser = Muon([matrix], weight_decay=0)
    optimiser.param_groups[0]["lr"], matrix.grad = 1.0, torch.tensor([[20.0, 0], [0, -1], [0, 0]])
    optimiser.step()
    assert matrix[0, 0] < 0 < matrix[1, 1] and 0.5 < -matrix[0, 0] / matrix[1, 1] < 2


def test_a_return_blends_the_next_prediction_with_the_next_return():
    targets = np.array([[0.9, 0], [0.2, -2], [0.6, 1]], np.float32)
    _to_returns(targets, 1.0, 3.0, 0.75)
    assert targets == pytest.approx(np.array([[0.725, 1.375], [0.9, 2.5], [1, 3]]))


def test_memory_keeps_the_newest_afterstates_whole():
    memory, rng = ReplayBuffer(capacity=10), np.random.default_rng(0)
    for first in range(0, 200, 4):
        numbers = np.arange(first, first + 4)
        lengths = 1 + numbers % 7
        targets = np.stack([numbers, -numbers], axis=1).astype(np.float32)
        memory.add(
            Experience(np.repeat(numbers, lengths).astype(np.int32), lengths.cumsum(), targets, None, 4, 0)
        )
        entries, ends, drawn = memory.draw(100, rng)
        named = drawn[:, 0].astype(int)
        assert set(named) == set(range(max(0, first - 6), first + 4))
        assert entries.tolist() == np.repeat(named, 1 + named % 7).tolist()
        assert ends[-1] == len(entries)


def test_with_no_bootstrapping_every_afterstate_learns_how_its_game_ended():
    network = ink_agents.load("value").network
    games = RolloutTask(network, np.arange(20), ["experto"] * 20, [load_components()], (8, 4, 1.0, False))
    experience = play_task(games)
    chances, margins = experience.targets.T
    assert 0 < experience.wins < 20
    assert chances == pytest.approx((margins > 0).astype(float), abs=1e-6)
    assert np.abs(experience.linear_gradient).sum() > 0

    joined = Experience.joined(play_parts(games))
    for name in ("entries", "ends", "targets", "steps", "wins"):
        assert np.array_equal(getattr(joined, name), getattr(experience, name))
    assert joined.linear_gradient == pytest.approx(experience.linear_gradient, abs=1e-3)


@pytest.mark.slow
def test_training_is_the_same_on_more_workers_and_goes_on_after_a_resume(tmp_path):
    for workers in (1, 2):
        ink_agents.train("value", out=tmp_path / str(workers), overrides=TINY, workers=workers)
    one, two = (load_weights(tmp_path / name / "last.safetensors").tensors for name in "12")
    assert all((one[name] == two[name]).all() for name in one)

    ink_agents.train("value", out=tmp_path / "1", overrides=TINY | {"steps": 25_000}, resume=True)
    assert (load_weights(tmp_path / "1" / "last.safetensors").tensors["mixing"] != one["mixing"]).any()
    assert ink_agents.load(f"{tmp_path / '1'}@100").choose(Batch(1).game(0)).startswith("take")


@pytest.mark.slow
def test_training_improves_play(tmp_path):
    def bottles_left(steps):
        settings = {"steps": steps, "validation.games": 2, "value.warm_up_games": 0}
        ink_agents.train("value", out=tmp_path / str(steps), overrides=settings, quiet=True)
        last = tmp_path / str(steps) / "last.safetensors"
        return ink_agents.evaluate(last, level="novel", games=60)["results"][0]["mean_bottles_left"]

    assert bottles_left(50_000) < bottles_left(1) - 3


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"design": 4}, "knows no value network"),
        ({}, "knows no value network"),
        ({"design": 1, "width": 128}, "knows no value network"),
        ({"design": 2, "width": [64]}, "knows no value network"),
        ({"design": 2}, "'embeddings' has the shape"),
    ],
)
def test_weights_of_another_design_are_refused(tmp_path, settings, cause):
    save_weights(tmp_path / "next", load_weights(weights_of("value-v1")).tensors, "value", settings=settings)
    with pytest.raises(InkError, match=cause):
        ink_agents.load(tmp_path / "next")


def test_design_1_reads_positions_as_the_weights_that_users_stored_expect():
    batch, digest, found = Batch(20, seed=0), hashlib.sha256(), np.zeros(1, ACTIVE_FEATURES)[0]
    network = ink_agents.load("value-v1").network
    while not batch.over.all():
        for row in np.flatnonzero(~batch.over):
            encode(batch.tables[row], batch.seats[row], 0, False, network, found)
            features, sums = np.divmod(found["entries"][: found["count"]], 1 << SUM_BITS)
            digest.update(np.sort(8 * features + sums).astype("<i4").tobytes())
        batch.step(batch.sample())
    assert (digest.hexdigest()[:16], Architecture().shapes["embeddings"]) == ("9b74a562c39a2733", (10964, 64))


@pytest.mark.parametrize(
    ("name", "design", "expected", "factors"),
    [("value-v2", 2, "2f0ab8a0d5529084", 1053), ("value", 3, "8c9d2cdc79328a0d", 1371)],
)
def test_later_designs_read_positions_as_stored_weights_and_runs_expect(name, design, expected, factors):
    batch, digest, found = Batch(20, seed=0), hashlib.sha256(), np.zeros(1, ACTIVE_FEATURES)[0]
    agent = ink_agents.load(name)
    while not batch.over.all():
        for row in np.flatnonzero(~batch.over):
            encode(batch.tables[row], batch.seats[row], 0, False, agent.network, found)
            digest.update(found["entries"][: found["count"]].astype("<i4").tobytes())
        batch.step(agent.decide(batch, np.arange(20)))
    assert digest.hexdigest()[:16] == expected
    assert len(ValueNetwork(Architecture(design)).factors) == factors  # a checkpoint holds them


def test_design_3_sees_which_bonus_a_second_objective_earns():
    def logit(name, second):
        game = prepared_game([BLANK] * 40, start=f"P3 P{second} P. Bo")
        batch, network = Batch.from_games([game]), ink_agents.load(name).network
        return of_actions(batch, [game.action_of("pass")], network).logits[0]

    assert logit("value-v1", 4) == logit("value-v1", 7)
    assert logit("value", 4) != logit("value", 7)


def test_a_factored_network_takes_stored_weights_exactly():
    source = untrained(Architecture(2, 64, 128))
    copy = ValueNetwork(source.architecture)
    copy.load_tensors(source.tensors())
    assert (flatten(copy.tensors()) == flatten(source.tensors())).all()


@pytest.mark.slow
def test_a_teacher_plays_the_warm_up_games_even_across_a_resume(tmp_path):
    rows, settings = [], TINY | {"value.warm_up_games": 1024, "levels": "principiante", "threads": 1}
    for _ in range(3):
        steps = rows[-1]["steps"] + 1 if rows else 1
        ink_agents.train(
            "champion-start", rows.append, out=tmp_path, overrides=settings | {"steps": steps}, resume=True
        )
    taught, resumed, alone = (row["train/win_rate"] for row in rows)
    assert min(taught, resumed) > 0.85 > alone + 0.1
