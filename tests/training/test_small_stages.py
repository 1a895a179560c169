"""Stages of a curriculum with their own turns and bottles."""

import pytest

from ink_agents.training import load_config, read_metrics, train
from ink_env import InkError
from tests.training.toy import CONFIG

SMALL = {
    "cnn": {"num_envs": 4, "num_steps": 96, "width": 4},
    "ppo": {"envs": 4, "rollout_steps": 96},
    "value": {},
}


@pytest.mark.slow
@pytest.mark.parametrize("algorithm", SMALL)
def test_a_stage_changes_the_games_and_the_run_then_returns_to_the_whole_game(algorithm, tmp_path):
    config = {
        "algorithm": algorithm,
        "steps": 10**9,
        "curriculum": [{"turns": 2, "bottles": 1, "until": 1e-9}],
        "levels": ["maestro"],
        "validation": {"games": 1},
        algorithm: SMALL[algorithm],
    }
    train(config, lambda row: row["stage"] == 0, out=tmp_path / "run", quiet=True)
    small, whole = read_metrics(tmp_path / "run")
    assert small["steps"] / small["games"] < 10
    assert (whole["steps"] - small["steps"]) / (whole["games"] - small["games"]) > 15
    if algorithm == "value":  # it logs no bottles, and nobody could place 24 in two turns
        assert small["train/win_rate"] > 0
    else:
        assert small["train/bottles_left"] <= 1 < whole["train/bottles_left"]


@pytest.mark.parametrize(
    ("stage", "message"),
    [
        ({"turns": 3, "levels": ["novel"]}, "levels or turns, not both"),
        ({"turns": 15}, "less than or equal to 14"),
        ({}, "at least one level, or else turns or bottles"),
    ],
)
def test_a_wrong_stage_is_named(stage, message):
    with pytest.raises(InkError, match=message):
        load_config(CONFIG, {"curriculum": [stage | {"until": 0.5}]})


@pytest.mark.parametrize(
    ("bottles", "message"), [(4, "ToyLearner has no resize_games"), (99, "bottles must be")]
)
def test_a_stage_that_cannot_be_played_is_refused_before_the_run_starts(toy, tmp_path, bottles, message):
    stages = [{"levels": ["novel"], "until": 0.5}, {"bottles": bottles, "until": 0.9}]
    with pytest.raises(InkError, match=message):
        train(CONFIG, out=tmp_path / "run", overrides={"curriculum": stages})
    assert not (tmp_path / "run").exists()
