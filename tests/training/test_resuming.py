"""A resume applies and records each difference from the run, or refuses it."""

import json
from pathlib import Path

import pytest
from tensorboard.backend.event_processing.event_file_loader import LegacyEventFileLoader

from ink_agents.training import load_config, train
from ink_env import InkError
from ink_env.tile_sets import file_text
from tests.training.toy import ToyLearner

pytestmark = pytest.mark.usefixtures("toy")
OWN = "run/config.toml"


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for seed in (1, 2):
        Path(f"{seed}.toml").write_text(file_text(seed, "mixed"))
    Path("my.toml").write_text(
        'algorithm = "ppo"\nsteps = 100\ncomponents = "1.toml"\nppo.epochs = 2\nvalidation.games = 1\n'
    )


def start(**overrides):
    return train("my.toml", out="run", overrides=overrides, quiet=True)


def resume(source, **overrides):
    return train(source, out="run", overrides=overrides, resume=True, quiet=True).steps


def edit(file, old, new):
    text = Path(file).read_text()
    assert old in text
    Path(file).write_text(text.replace(old, new))


@pytest.mark.parametrize("source", [None, OWN, "my.toml"])
def test_a_budget_that_is_edited_in_the_run_is_applied_and_stays(source):
    start(steps=200)
    edit(OWN, "steps = 200", "steps = 400")
    assert resume(source) == resume("my.toml") == load_config(OWN).steps == 400
    assert json.loads(Path("run/run.json").read_text())["sittings"][1]["settings"]["steps"] == 400


@pytest.mark.parametrize("budget", [{"steps": 200}, {"minutes": 1e-9}])
def test_a_budget_that_is_edited_in_the_config_replaces_an_earlier_override(budget):
    start(**budget)
    edit("my.toml", "steps = 100", "steps = 400")
    assert resume("my.toml") == resume(None) == 400


@pytest.mark.parametrize(
    ("file", "old", "new", "source", "message"),
    [
        (OWN, "learning_rate = 0.008", "learning_rate = 0.1", None, "ppo.learning_rate was 0.008"),
        (OWN, "learning_rate = 0.008", "learning_rate = 0.1", "my.toml", "Undo that edit"),
        (OWN, "seed = 0", 'seed = 0\nreward = "win"', None, "reward was None"),
        ("my.toml", "epochs = 2", "epochs = 4", "my.toml", "ppo.epochs was 3 and is now 4"),
        ("my.toml", '"1.toml"', '"2.toml"', "my.toml", "components was"),
        ("my.toml", '"1.toml"', '"3.toml"', "my.toml", "3.toml"),
        ("my.toml", 'components = "1.toml"', "", "my.toml", "components was"),
        (
            "my.toml",
            "validation.games",
            'validation.components = "2.toml"\nvalidation.games',
            "my.toml",
            "components was",
        ),
        ("1.toml", "wild_bottles = 12", "wild_bottles = 11", "my.toml", "components was"),
        ("run/components.toml", "wild_bottles = 12", "wild_bottles = 11", None, "components was"),
    ],
)
def test_any_other_edit_is_refused(file, old, new, source, message):
    start(**{"ppo.epochs": 3})
    edit(file, old, new)
    with pytest.raises(InkError, match=message):
        resume(source, steps=200)


def test_a_set_that_has_gone_is_taken_from_the_runs_copy():
    start(ppo={"draws": 4})
    Path("1.toml").unlink()
    assert resume("my.toml", steps=200) == 200
    assert (load_config(OWN).ppo.epochs, load_config(OWN).ppo.draws) == (2, 4)


def test_the_steps_that_a_crash_undid_leave_tensorboards_files(monkeypatch):
    """Its default loader ignores the mark of a restart, so this reads the events with no purging."""

    def steps():
        files = sorted(Path("run/tensorboard").iterdir())
        events = [event for file in files for event in LegacyEventFileLoader(str(file)).Load()]
        return [event.step for event in events if event.HasField("summary")]

    start(**{"validation.every": 1.0})
    advance = ToyLearner.advance
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(ToyLearner, "advance", lambda self, *a: advance(self, *a) if self.games < 4 else 1 / 0)
        resume(None, steps=900)
    assert steps() == [100, 200, 300, 400]
    with open(max(Path("run/tensorboard").iterdir()), "ab") as stream:
        stream.write(b"half a record")
    resume(None, steps=200)
    assert steps() == [100, 200]
