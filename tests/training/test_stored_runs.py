"""Files of format 1, which every later release must still open."""

import json
import shutil

import pytest

import ink_agents
from ink_agents import weights
from ink_agents.registry import ALGORITHMS
from ink_agents.training import load_config, read_metrics, train
from ink_env import Game, InkError
from tests.helpers import SAMPLES
from tests.training.toy import CONFIG, TOY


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


def test_a_run_of_format_1_takes_an_edited_budget_and_no_other_settings(run):
    with pytest.raises(InkError, match=r"ppo\.entropy was 0\.02"):  # the default of its release
        train(SAMPLES / "config-1.toml", out=run, resume=True)
    (run / "config.toml").write_text((run / "config.toml").read_text().replace("steps = 16", "steps = 24"))
    assert train(None, out=run, resume=True, quiet=True).steps == 24


def test_a_run_that_names_retired_settings_goes_on_without_them(tmp_path, monkeypatch, capsys):
    monkeypatch.setitem(ALGORITHMS, "value", ALGORITHMS["value"]._replace(learner=TOY))
    config, retired = CONFIG | {"algorithm": "value"}, {"value.search_share": 0.15, "value": {"rivals": 4}}
    train(config, out=tmp_path, quiet=True)
    with open(tmp_path / "config.toml", "a") as stream:
        stream.write("search_share = 0.15\nrivals = 4\n")
    (tmp_path / "run.json").write_text(json.dumps({"format": 1, "sittings": [{"overrides": retired}]}))
    assert train(config, out=tmp_path, resume=True, overrides={"steps": 600}, quiet=True).steps == 600
    assert "search_share is retired" in capsys.readouterr().err
    with pytest.raises(InkError, match="search_share: unknown key"):
        load_config("value", {"value.search_share": 0.15})
