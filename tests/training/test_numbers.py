"""Whatever is a number to Python, NumPy or torch is one to us."""

import json
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
import torch

import ink_agents
from ink_agents.matches.exploration import Exploration
from ink_agents.training import load_config, train
from ink_env import Game, InkError
from ink_env._checks.numbers import real_number, whole_numbers
from tests.training.toy import CONFIG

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
