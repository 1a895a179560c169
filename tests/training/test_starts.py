"""Runs that begin from stored weights."""

import shutil
from pathlib import Path

import numpy as np
import pytest

from ink_agents.loading import weights_of
from ink_agents.training import load_config, train
from ink_agents.training.run.plans import plan
from ink_agents.weights import load_weights
from ink_env import InkError
from tests.helpers import SAMPLES

SAMPLE = SAMPLES / "run-1"  # of ppo, one unit wide


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("study").mkdir()


def config(algorithm, source, file="study/warm.toml"):
    Path(file).write_text(
        f'algorithm = "{algorithm}"\nwarm_start = "{source}"\nsteps = 1\nvalidation.games = 1\n'
    )
    return file


@pytest.mark.slow
@pytest.mark.parametrize(
    ("algorithm", "source", "small"),
    [
        ("cnn", "cnn", {"num_envs": 4}),
        ("ppo", "ppo", {"envs": 4, "final_learning_rate": 1e-6}),
        ("ppo", SAMPLE / "best.safetensors", {"envs": 4, "final_learning_rate": 1e-6}),
        ("value", "value", {"games_per_round": 512}),
        ("value", "value-v1", {"games_per_round": 512}),
    ],
)
def test_a_warm_start_begins_at_the_given_weights_and_a_resume_does_not_need_them(algorithm, source, small):
    start = Path(shutil.copy(weights_of(source), "study/start.safetensors"))
    file = config(algorithm, start.name)
    train(file, out="run", overrides={algorithm: small | {"learning_rate": 1e-6}}, quiet=True)
    for name, tensor in load_weights(start).tensors.items():
        np.testing.assert_allclose(load_weights("run").tensors[name], tensor, atol=0.01)
    start.unlink()
    assert train(file, out="run", resume=True, quiet=True).finished
    with pytest.raises(InkError, match="warm_start was"):
        train(config(algorithm, "other/start.safetensors"), out="run", resume=True)


@pytest.mark.parametrize("named", [{}, {"hidden": 128}, {"design": 2}])
def test_a_warm_start_gives_its_shape_to_a_config_that_has_been_loaded_too(named):
    table = {"algorithm": "value", "steps": 1, "warm_start": "value", "value": named}
    for source in (table, load_config(table)):
        settings = plan(source, {}, None, False).config.settings
        assert (settings.design, settings.width, settings.hidden) == (3, 64, 128)


@pytest.mark.slow
def test_a_warm_start_grows_from_design_2_to_3_and_in_no_other_way():
    still = {"design": 3, "games_per_round": 32, "learning_rate": 1e-9, "final_learning_rate": 0}
    train(config("value", "value-v2"), out="run", overrides={"value": still}, quiet=True)
    old, new = (load_weights(each).tensors["embeddings"] for each in (weights_of("value-v2"), "run"))
    assert len(new) > len(old)
    np.testing.assert_allclose(new, np.pad(old, ((0, len(new) - len(old)), (0, 0))), atol=1e-4)
    for source, design in (("value-v1", 3), ("value", 1)):
        with pytest.raises(InkError, match=f"has the design .* the config has {design}"):
            plan(config("value", source), {"value.design": design}, None, False)


@pytest.mark.parametrize(
    ("name", "key", "value"), [("value", "hidden", 64), ("ppo", "width", 8), ("cnn", "width", 8)]
)
def test_a_named_shape_that_does_not_fit_is_refused(name, key, value):
    with pytest.raises(InkError, match=f"warm_start: {name} has the {key} .* the config has {value}"):
        train(name, out="run", overrides={"warm_start": name, f"{name}.{key}": value})
    assert not Path("run").exists()


@pytest.mark.parametrize("folder", [".", "study"])
def test_a_path_is_a_path_and_a_name_that_could_be_either_is_refused(folder):
    def width(source):
        return plan(config("ppo", source, f"{folder}/warm.toml"), {}, None, False).config.settings.width

    assert width("ppo") == 32
    with pytest.raises(InkError, match="no such weights file"):
        width("./ppo")
    shutil.copytree(SAMPLE, f"{folder}/ppo")
    assert (width("./ppo"), width("builtin:ppo")) == (1, 32)
    with pytest.raises(InkError, match=r"write \./ppo for your own, or builtin:ppo"):
        width("ppo")


def test_a_path_object_is_a_path_and_a_file_does_not_see_the_working_directory():
    shutil.copytree(SAMPLE, "ppo")
    assert plan("ppo", {"warm_start": Path("ppo")}, None, False).config.settings.width == 1
    assert plan(config("ppo", "ppo"), {}, None, False).config.settings.width == 32


@pytest.mark.parametrize(("name", "overrides"), [("ppo", {}), ("value", {"value.warm_up_games": 0})])
def test_a_teacher_with_no_games_to_play_is_refused(name, overrides):
    with pytest.raises(InkError, match="teacher: a teacher is cloned by bc, or plays the warm-up"):
        load_config(name, overrides | {"teacher": "value"})


def test_a_turn_at_a_table_has_a_cost_unless_the_config_says_otherwise():
    asked = [{}, {"ppo.turn_cost": 0}, {"reward": "win"}]
    assert [plan("ppo", {"players": 2} | each, None, False).config.ppo.turn_cost for each in asked] == [
        0.07,
        0,
        0,
    ]
