"""Whatever is a number to Python, NumPy or torch is one to us."""

import json
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
import torch

import ink_agents
from ink_agents.matches.exploration import Exploration
from ink_agents.training import load_config, read_metrics, train
from ink_env import Game, InkError
from ink_env.checks.numbers import real_number, whole_numbers
from tests.training.toy import CONFIG, ToyLearner

WHOLE = [np.int64, np.uint8, np.array, torch.tensor]
REAL = [np.float32, np.float64, np.array, torch.tensor, Fraction, Decimal]


@pytest.mark.parametrize("kind", WHOLE)
def test_a_run_takes_whole_numbers_and_resumes_with_them(tmp_path, toy, kind):
    overrides = {"seed": kind(3), "steps": kind(100), "ppo.entropy": kind(1), "validation.games": kind(2)}
    train(CONFIG | {"format": kind(1)}, out=tmp_path, overrides=overrides, workers=kind(1), quiet=True)
    assert train(None, out=tmp_path, overrides={"steps": 200}, resume=True, quiet=True).steps == 200
    config = load_config(tmp_path / "config.toml")
    assert (config.seed, config.ppo.entropy, config.validation.games) == (3, 1, 2)


@pytest.mark.parametrize("kind", WHOLE)
def test_an_evaluation_takes_whole_numbers_and_is_still_json(kind):
    document = ink_agents.evaluate("random", level="novel", games=kind(2), seed=kind(255), workers=kind(1))
    assert json.loads(json.dumps(document))["results"][0]["per_game"]["seed"] == [255, 256]
    assert Game.from_record(Game(1).record() | {"players": kind(1)}).players == 1


@pytest.mark.parametrize("kind", REAL)
def test_real_numbers_of_every_kind_become_floats(kind):
    stages = [{"levels": np.array(["novel"]), "until": kind(0.5)}]
    config = load_config("ppo", {"ppo.learning_rate": kind(0.5), "curriculum": stages})
    assert json.dumps([config.ppo.learning_rate, config.curriculum[0].until]) == "[0.5, 0.5]"
    assert json.dumps(Exploration(epsilon=kind(0.5)).to_dict()) == '{"epsilon": 0.5}'


@pytest.mark.parametrize(
    "value",
    [True, np.True_, torch.tensor(True), "1", None, np.nan, np.inf, 10**400, 1j, np.ones(2), 0, np.float32],
)
def test_what_is_no_number_or_out_of_range_is_still_refused(value):
    with pytest.raises(InkError, match="it must be a number above 0"):
        real_number(value, "it", 0, above=True)
    with pytest.raises(InkError, match="learning_rate"):
        load_config("ppo", {"ppo.learning_rate": value})


def test_a_tensor_with_a_gradient_is_refused_for_its_type():
    with pytest.raises(InkError, match="must be whole numbers"):
        whole_numbers(torch.ones(2, requires_grad=True), 2, "actions")


@pytest.mark.parametrize("kind", [np.int64, np.float32, np.array, torch.tensor])
def test_a_learner_may_count_and_report_in_any_numbers(tmp_path, toy, monkeypatch, kind):
    def advance(self, progress, levels):
        self.steps, self.games = self.steps + kind(100), self.games + kind(1)
        return {"count": kind(3), "loss": torch.ones(1, requires_grad=True), "nothing": np.float32("nan")}

    restored = []
    monkeypatch.setattr(ToyLearner, "advance", advance)
    monkeypatch.setattr(ToyLearner, "weights", lambda self: ({"w": self.network.weight}, {"width": kind(4)}))
    monkeypatch.setattr(
        ToyLearner, "state", lambda _: ({"n": kind(1)}, {"a": [kind(2)], np.int64(1): np.True_})
    )
    monkeypatch.setattr(ToyLearner, "restore", lambda _, state: restored.append(state))
    train(CONFIG, out=tmp_path, overrides={"steps": 100, "keep_every": 1}, quiet=True)
    assert train(None, out=tmp_path, overrides={"steps": 200}, resume=True, quiet=True).steps == 200
    assert restored == [({"n": 1}, {"a": [2], "1": True})]
    row = read_metrics(tmp_path)[-1]
    assert (row["games"], row["train/count"], row["train/loss"], "train/nothing" in row) == (2, 3, 1, False)


@pytest.mark.parametrize(
    ("method", "result", "message"),
    [
        ("advance", lambda: {"loss": None}, "the metric 'loss' must be a number, not None"),
        ("advance", lambda: 0.5, "must return a dict of numbers"),
        ("state", lambda: ({}, {"seen": {1}}), "ToyLearner.state must be fit for JSON"),
        ("weights", lambda: ({"w": None}, {}), "the tensor 'w' must be an array"),
        ("advance", lambda: torch.empty(1 << 50, dtype=torch.uint8), "not enough memory"),
        ("advance", lambda: np.empty(1 << 50, np.uint8), "not enough memory"),
    ],
)
def test_what_a_learner_cannot_have_meant_is_named(tmp_path, toy, monkeypatch, method, result, message):
    monkeypatch.setattr(ToyLearner, method, lambda *_: result())
    with pytest.raises(InkError, match=message):
        train(CONFIG, out=tmp_path, quiet=True)


@pytest.mark.parametrize(
    ("name", "sizes"),
    [
        ("cnn", {"num_steps": 1024}),
        ("cnn", {"num_envs": 4096, "num_steps": 1, "width": 512}),
        ("ppo", {"envs": 16_384, "rollout_steps": 1024}),
        ("value", {"memory": 10**7}),
    ],
)
def test_sizes_that_cannot_fit_are_refused_before_the_run_starts(tmp_path, monkeypatch, name, sizes):
    monkeypatch.setattr("ink_agents.training.devices.main_memory", lambda: 2e9)
    with pytest.raises(InkError, match=r"need about .* GB of memory, and this machine has 2\.0 GB"):
        train(name, out=tmp_path / "run", overrides={name: sizes, "device": "cpu"})
    assert not (tmp_path / "run").exists()
