"""A user's algorithm gets what ours get, and its run directory never runs code."""

import json
import shutil
import sys
from pathlib import Path

import pytest

import ink_agents
from ink_agents.cli.main import main
from ink_agents.training import load_config, read_metrics, train
from ink_agents.weights import load_weights
from ink_env import InkError

CODE = """
import pathlib
import numpy as np
from pydantic import Field
from ink_agents.training import Learner, Settings

pathlib.Path(__file__).with_name("imported").touch()


class Counter(Learner):
    class Settings(Settings):
        stride: int = Field(10, ge=1, le=100)

    total = 0

    def advance(self, progress, levels):
        self.steps += self.settings.stride
        self.total += 1
        return {"total": self.total}

    def weights(self):
        return {"total": np.array([self.total])}, {}

    @classmethod
    def load_agent(cls, tensors, settings):
        return lambda observations, masks: masks.argmax(axis=1)

    def state(self):
        return {}, {"total": self.total}

    def restore(self, state):
        self.total = state[1]["total"]


class Idle(Counter):
    def advance(self, progress, levels):
        return {}


class Unfinished(Learner):
    def advance(self, progress, levels):
        return {}
"""
CONFIG = (
    'algorithm = "counting:Counter"\nsteps = 30\nlevels = ["novel"]\n[validation]\ngames = 2\nevery = 1.0\n'
)
NAMED = "code/counting.py:Counter"


def forget_import():
    for name in [name for name in sys.modules if "counting" in name]:
        del sys.modules[name]
    Path("code/imported").unlink(missing_ok=True)


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    Path("code").mkdir()
    Path("code/counting.py").write_text(CODE)
    Path("code/own.toml").write_text(CONFIG)
    yield
    forget_import()


@pytest.fixture
def run():
    train("code/own.toml", out="run", overrides={"learner.stride": 15}, quiet=True)
    forget_import()
    return Path("run")


def totals(run):
    return [row["train/total"] for row in read_metrics(run)]


@pytest.mark.parametrize("naming", [["code/own.toml"], ["--algorithm", NAMED]])
def test_a_run_resumes_with_its_overrides_when_its_algorithm_is_named_again(run, naming):
    assert main(["train", *naming, "--out", "run", "--resume", "--steps", "60", "--quiet"]) == 0
    assert totals(run) == [1, 2, 3, 4]
    assert load_weights(run).kind == "counting:Counter"


def test_a_run_resumes_after_its_code_has_moved(run):
    shutil.copytree("code", "elsewhere")
    train("elsewhere/own.toml", out=run, overrides={"steps": 45}, resume=True, quiet=True)
    assert totals(run) == [1, 2, 3]


@pytest.mark.parametrize(
    "command",
    [
        "train --out run --resume --steps 60",
        "train run/config.toml --out run --resume",
        "train run/config.toml --out other",
        "eval run --games 2",
        "rollout run/last.safetensors --games 2 --out games.jsonl",
    ],
)
def test_a_run_alone_imports_nothing(run, command, capsys):
    main(
        ["train", "--algorithm", NAMED, "--out", "run", "--resume", "--quiet"]
    )  # now among its overrides too
    assert json.loads((run / "run.json").read_text())["sittings"][-1]["overrides"]["algorithm"] == NAMED
    forget_import()
    assert main(command.split()) == 2
    assert "'counting:Counter', and a run never imports code" in capsys.readouterr().err
    assert not Path("code/imported").exists()


def test_a_stored_override_cannot_name_code_for_a_built_in_run(toy):
    train({"algorithm": "ppo", "steps": 100, "validation": {"games": 1}}, out="run", quiet=True)
    manifest = json.loads(Path("run/run.json").read_text())
    manifest["sittings"][-1]["overrides"] = {" algorithm": f" {NAMED} "}
    Path("run/run.json").write_text(json.dumps(manifest))
    assert train(None, out="run", overrides={"steps": 200}, resume=True, quiet=True).steps == 200
    assert not Path("code/imported").exists()


def test_another_class_cannot_take_over_a_run(run):
    other = "code/counting.py:Idle"
    with pytest.raises(InkError, match="trained by 'counting:Counter', not by 'counting:Idle'"):
        train(None, out=run, overrides={"algorithm": other}, resume=True, quiet=True)
    with pytest.raises(InkError, match="not by 'counting:Idle'"):
        ink_agents.load(f"run@{other}")


def test_a_named_run_is_benchmarked_with_its_curve_and_its_code_is_protected(run, capsys):
    document = ink_agents.evaluate(f"run@{NAMED}", level="novel", games=2)
    assert document["results"][0]["win_rate"] == 0
    assert document["agents"][0]["name"] == "run"
    assert document["agents"][0]["learning_curve"]
    assert main(["rollout", f"run@{NAMED}", "--games", "1", "--out", "code/counting.py"]) == 2
    assert Path("code/counting.py").read_text() == CODE


def test_an_installed_algorithm_needs_no_naming():
    info = Path("code/counting-1.0.dist-info")
    info.mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: counting\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text("[ink_env.algorithms]\ncounter = counting:Counter\n")
    sys.path.insert(0, str(Path("code").resolve()))
    train({"algorithm": "Counter", "steps": 10, "validation": {"games": 1}}, out="run", quiet=True)
    train(None, out="run", overrides={"steps": 20}, resume=True, quiet=True)
    assert totals("run") == [1, 2]
    assert ink_agents.load("run").track == "observation"
    sys.path.pop(0)
    with pytest.raises(InkError, match=r"kind 'counter'; if that algorithm is from a package, install it"):
        ink_agents.load("run")


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ({"learner.stride": 0}, "learner.stride: must be greater than or equal to 1"),
        ({"learner.strid": 1}, "did you mean 'stride'"),
        ({"stride": 1}, "did you mean 'learner.stride'"),
        ({"ppo.epochs": 1}, "this table has no use"),
        ({"algorithm": "code/counting.py:Countr"}, "no attribute 'Countr'"),
        ({"algorithm": "code/counting.py:np"}, "must be a subclass of ink_agents.training.Learner"),
        ({"algorithm": "code/counting.py:Unfinished"}, "must define load_agent, restore, state, weights"),
        ({"algorithm": "absent:Counter"}, "algorithm 'absent:Counter': cannot import absent"),
    ],
)
def test_mistakes_are_named(overrides, message):
    with pytest.raises(InkError, match=message):
        load_config("code/own.toml", overrides)


def test_a_learner_that_counts_no_steps_is_stopped():
    with pytest.raises(InkError, match=r"Idle\.advance must add the steps"):
        train("code/own.toml", out="run", overrides={"algorithm": "code/counting.py:Idle"}, quiet=True)


def test_every_second_checkpoint_is_kept_across_a_resume():
    overrides = {"keep_every": 2, "checkpoint_seconds": 0}
    train("code/own.toml", out="run", overrides=overrides, quiet=True)
    train("code/own.toml", out="run", overrides={"steps": 60}, resume=True, quiet=True)
    kept = sorted(Path("run/checkpoints").iterdir())
    assert [load_weights(path).tensors["total"].item() for path in kept] == [2, 4, 6]
    assert kept[0].name == "step-000000000020.safetensors"


def test_a_warm_start_that_cannot_work_leaves_no_run(run):
    for source, message in [("run", "Counter has no warm_start"), ("ppo", "of kind 'ppo'"), ("x", "no such")]:
        with pytest.raises(InkError, match=f"warm_start: .*{message}"):
            train("code/own.toml", out="new", overrides={"warm_start": source}, quiet=True)
    assert not Path("new").exists()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"overrides": {"players": 2}}, "players: Counter learns solo games"),
        ({"workers": 2}, "workers and ray: Counter plays in one process"),
        ({"ray": True}, "workers and ray"),
    ],
)
def test_what_a_learner_would_ignore_is_refused(options, message):
    with pytest.raises(InkError, match=message):
        train("code/own.toml", out="run", **options)
    assert not Path("run").exists()
