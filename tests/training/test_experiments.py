"""A reward of the user's own, several sets of components, and a tracker, in a training run."""

import re
import shutil
import sys
from pathlib import Path

import pytest

import ink_agents
from ink_agents.training import read_metrics, train
from ink_env import Game, InkError
from ink_env.tile_sets import file_text, generate

REWARD = """
import pathlib

pathlib.Path(__file__).with_name("imported").touch()
steps = 0


def thrifty(step):
    global steps
    steps += len(step.player)
    pathlib.Path(__file__).with_name("steps").write_text(str(steps))
    return step.placed / 24 + step.won
"""
SMALL = {"ppo": "envs = 8", "cnn": "num_envs = 8\nnum_steps = 4", "value": "games_per_round = 512"}


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    Path("study").mkdir()
    Path("study/my_rewards.py").write_text(REWARD)
    for seed in (1, 2, 3):
        Path(f"study/{seed}.toml").write_text(file_text(seed, "mixed"))
    yield
    sys.modules.pop("my_rewards", None)


def config(algorithm, *lines, validation=""):
    head = "\n".join([f'algorithm = "{algorithm}"', "steps = 1", *lines])
    text = f"{head}\n[validation]\ngames = 2\n{validation}\n[{algorithm}]\n{SMALL[algorithm]}\n"
    Path("study/config.toml").write_text(text)
    return "study/config.toml"


@pytest.mark.parametrize(("algorithm", "players"), [("ppo", 1), ("ppo", 2), ("cnn", 1)])
def test_a_reward_beside_the_config_pays_for_every_step(algorithm, players):
    file = config(algorithm, 'reward = "my_rewards:thrifty"', f"players = {players}")
    assert train(file, out="run", quiet=True).steps == int(Path("study/steps").read_text()) == 32


def test_a_run_resumes_only_if_its_reward_is_named_again():
    train(config("ppo", 'reward = "my_rewards:thrifty"'), out="run", quiet=True)
    Path("study/imported").unlink()
    sys.modules.pop("my_rewards", None)
    for source in (None, "run/config.toml"):
        with pytest.raises(InkError, match=r"reward 'my_rewards:thrifty'.*--set reward="):
            train(source, out="run", resume=True)
    ink_agents.load("run")
    assert not Path("study/imported").exists()

    named = {"reward": "study/my_rewards.py:thrifty", "steps": 33}
    assert train(None, out="run", resume=True, overrides=named, quiet=True).steps == 64
    with pytest.raises(InkError, match="never imports"):  # the override is stored, and so no longer counts
        train(None, out="run", resume=True)
    with pytest.raises(InkError, match="reward was 'my_rewards:thrifty' and is now 'win'"):
        train(None, out="run", resume=True, overrides={"reward": "win"})
    assert train("study/config.toml", out="run", resume=True, overrides={"steps": 65}, quiet=True).steps == 96


@pytest.mark.parametrize(
    ("algorithm", "line", "cause"),
    [
        ("value", 'reward = "win"', "ValueLearner has a reward of its own"),
        ("value", "players = 2", "ValueLearner learns solo games"),
        ("ppo", 'reward = "wins"', "must be 'win', 'bottles', 'shaped' or your own"),
        ("ppo", 'reward = "my_rewards:steps"', "must be a function"),
        ("ppo", "components = []", "a list of 1 to 1,000"),
        ("ppo", 'components = ["1.toml", "9.toml"]', "9.toml"),
    ],
)
def test_a_mistake_is_named_before_anything_is_written(algorithm, line, cause):
    with pytest.raises(InkError, match=cause):
        train(config(algorithm, line), out="run")
    assert not Path("run").exists()


@pytest.mark.parametrize(
    "overrides",
    [
        {"ppo.turn_cost": 0.1},
        {"ppo.spare_turn_bonus": 0, "players": 2},
        {"ppo.win_bonus": 2, "reward": "win"},
    ],
)
def test_a_setting_that_would_have_no_effect_is_refused(overrides):
    with pytest.raises(InkError, match=f"{next(iter(overrides))}: it has no effect"):
        train("ppo", out="run", overrides=overrides)


def test_a_learner_that_takes_one_set_is_not_given_several(toy):
    with pytest.raises(InkError, match="ToyLearner learns on one set"):
        train(config("ppo", 'components = ["1.toml", "standard"]'), out="run")


@pytest.mark.parametrize("algorithm", SMALL)
def test_a_run_on_several_sets_validates_on_others_and_keeps_copies(algorithm, capsys):
    file = config(
        algorithm, 'components = ["standard", "1.toml"]', validation='components = ["2.toml", "3.toml"]'
    )
    steps = train(file, out="run", quiet=True).steps
    [row] = read_metrics("run")
    for number in (1, 2):
        levels, other = ["principiante", "maestro"], generate(number + 1)
        results = ink_agents.evaluate("run", level=levels, games=2, seed=1 << 61, components=other)["results"]
        assert (
            row[f"validation/{other.name}/bottles_left"] == sum(r["mean_bottles_left"] for r in results) / 2
        )
    capsys.readouterr()
    ink_agents.load("run").choose(Game(0, components=generate(1)))
    assert "trained on other" not in capsys.readouterr().err

    shutil.rmtree("study")
    assert train(None, out="run", resume=True, overrides={"steps": steps + 1}, quiet=True).steps > steps
    with pytest.raises(InkError, match=r"validation\.components was"):
        train(None, out="run", resume=True, overrides={"validation.components": "standard"})


def test_the_documented_lines_send_the_log_to_mlflow(toy, monkeypatch):
    monkeypatch.setenv("MLFLOW_DISABLE_TELEMETRY", "true")
    page = (Path(__file__).parents[2] / "docs" / "experiments.md").read_text(encoding="utf-8")
    [code] = [block for block in re.findall(r"```python\n(.*?)```", page, re.S) if "mlflow" in block]
    names = {}
    exec(code, names)
    client = names["mlflow"].MlflowClient()
    [run] = client.search_runs([names["mlflow"].get_experiment_by_name("ink").experiment_id])
    logged = [(point.step, point.value) for point in client.get_metric_history(run.info.run_id, "train/loss")]
    assert sorted(logged) == [(row["steps"], row["train/loss"]) for row in read_metrics("runs/tracked")]
    assert len(logged) > 1 and run.data.params["algorithm"] == "ppo"
