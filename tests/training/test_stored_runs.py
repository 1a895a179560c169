"""Files of format 1, which every later release must still open."""

import shutil
from pathlib import Path

import pytest

import ink_agents
from ink_agents import weights
from ink_agents.training import load_config, read_metrics, train
from ink_env import Game, InkError

SAMPLES = Path(__file__).parents[1] / "samples"


@pytest.fixture
def run(tmp_path):
    return shutil.copytree(SAMPLES / "run-1", tmp_path / "run")


def test_a_config_of_format_1_opens():
    config = load_config(SAMPLES / "config-1.toml")
    assert (config.steps, config.curriculum[0].win_rate, config.ppo.learning_rate) == (16, 0.9, 0.005)


@pytest.mark.parametrize("name", ["run-1", "run-1/best.safetensors", "run-1/last.safetensors"])
def test_weights_of_format_1_play(name):
    game = Game(seed=0)
    assert ink_agents.load(SAMPLES / name).choose(game) in game.legal_moves()


def test_a_run_of_format_1_resumes(run):
    train(None, out=run, resume=True, overrides={"steps": 24})
    assert [row["steps"] for row in read_metrics(run)] == [8, 16, 24]


@pytest.mark.parametrize("ending", ["exp_avg", "weight"])
def test_a_checkpoint_with_a_tensor_of_the_wrong_shape_is_refused(run, ending):
    metadata, tensors = weights.read_file(run / "last.safetensors", with_state=True)
    name = next(name for name in tensors if name.startswith("state/") and name.endswith(ending))
    weights.write_file(run / "last.safetensors", tensors | {name: tensors[name].ravel()[:0]}, metadata)
    with pytest.raises(InkError, match=r"last\.safetensors: the checkpoint does not fit"):
        train(None, out=run, resume=True, overrides={"steps": 24})


def test_the_command_that_began_a_run_resumes_it_though_the_shipped_config_has_changed(tmp_path):
    small = {"steps": 1, "threads": 1, "ppo.envs": 2, "validation.games": 2}
    released = Path(__file__).parents[1] / "released" / "0.1.0" / "configs" / "selfplay.toml"
    train(released, out=tmp_path, overrides=small, quiet=True)
    assert train("selfplay", out=tmp_path, resume=True, overrides={"steps": 9}, quiet=True).steps == 16
    assert (
        load_config(tmp_path / "config.toml").settings.turn_cost != load_config("selfplay").settings.turn_cost
    )
