import errno
import lzma
import os
import sqlite3

import optuna
import pytest
from sqlalchemy.engine.default import DefaultDialect

from ink_agents.cli.main import main
from ink_agents.cli.tune import range_of
from ink_agents.registry import ALGORITHMS
from ink_agents.training import load_config, read_metrics, tuning
from ink_env import InkError
from tests.helpers import SAMPLES
from tests.training.toy import CONFIG, TOY, ToyLearner

RANGES = [*map(range_of, ["ppo.learning_rate=1e-4:1e-2:log", "seed=0:99", "levels=novel,maestro"])]
# Release 0.2.0 left this search stuck on a width of 169.
STUCK = SAMPLES / "search-1.db.xz"
STUCK_COMMAND = "value --steps 500 --set validation.games=2 --set value.design=2 --vary value.width=64:256"


@pytest.fixture
def toy_value(toy, monkeypatch):
    monkeypatch.setitem(ALGORITHMS, "value", ALGORITHMS["value"]._replace(learner=TOY))


@pytest.mark.slow
def test_an_interrupted_search_resumes_its_trial_and_repeats_none(tmp_path, toy, monkeypatch):
    config, advance = load_config(CONFIG, {"checkpoint_seconds": 0}), ToyLearner.advance

    def interrupted(self, *arguments):
        if len(toy) == 7:
            raise KeyboardInterrupt
        return advance(self, *arguments)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(ToyLearner, "advance", interrupted)
        tuning.search(config, RANGES, 3, tmp_path)
    study = tuning.search(config, RANGES, 3, tmp_path)

    runs = list(tmp_path.glob("trial-*"))
    assert len(toy) == 15
    assert [len(read_metrics(run)) for run in runs] == [5, 5, 5]
    assert len({load_config(run / "config.toml").ppo.learning_rate for run in runs}) == 3
    assert load_config(tmp_path / "best.toml").seed == study.best_params["seed"]
    with pytest.raises(InkError, match="another config, budget or ranges"):
        tuning.search(config, RANGES[:1], 4, tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize("full", ["study.db", "last.safetensors"])
def test_a_full_disk_ends_a_search_with_its_cause_and_costs_no_trial(tmp_path, toy, monkeypatch, full):
    config, replace = load_config(CONFIG), os.replace

    def refuse_files(source, target):
        if toy and os.path.basename(target) == full:
            raise OSError(errno.ENOSPC, "The disk is full")
        replace(source, target)

    def refuse_rows(self, cursor, statement, *rest):
        if toy and full == "study.db" and statement.startswith(("INSERT", "UPDATE")):
            raise sqlite3.OperationalError("database or disk is full")
        execute(self, cursor, statement, *rest)

    execute = DefaultDialect.do_execute
    with monkeypatch.context() as patch, pytest.raises(InkError, match=f"{full}: .*disk is full"):
        patch.setattr(os, "replace", refuse_files)
        patch.setattr(DefaultDialect, "do_execute", refuse_rows)
        tuning.search(config, RANGES, 1, tmp_path)
    [trial] = tuning.ended(tuning.search(config, RANGES, 1, tmp_path))
    assert (trial.state.name, trial.user_attrs["run"]) == ("COMPLETE", "trial-0")


@pytest.mark.slow
@pytest.mark.parametrize("command", [STUCK_COMMAND, ""])
def test_a_stored_search_goes_on_and_draws_only_what_the_schema_allows(tmp_path, toy_value, command):
    (tmp_path / "study.db").write_bytes(lzma.decompress(STUCK.read_bytes()))
    assert main(["tune", *command.split(), "--out", str(tmp_path), "--trials", "2"]) == 0
    stuck, *trials = optuna.load_study(study_name="search", storage=f"sqlite:///{tmp_path}/study.db").trials
    assert stuck.params == {"value.width": 169} and stuck.state.name == "FAIL"
    assert [(trial.state.name, trial.params["value.width"] % 64) for trial in trials] == [("COMPLETE", 0)] * 2


@pytest.mark.slow
def test_settings_that_are_refused_together_are_drawn_again(tmp_path, toy_value):
    config = load_config(CONFIG | {"algorithm": "value", "value": {"design": 2}})
    study = tuning.search(config, [*map(range_of, ["value.design=1,2", "value.width=128,192"])], 3, tmp_path)
    assert [trial.params["value.design"] for trial in tuning.ended(study)] == [2, 2, 2] and len(
        study.trials
    ) > 3


@pytest.mark.slow
def test_a_trial_that_raises_counts_as_failed_and_the_search_goes_on(tmp_path, toy, monkeypatch, capsys):
    command = f"tune ppo --out {tmp_path} --steps 100 --set validation.games=2 --vary seed=0:99 --trials"
    with monkeypatch.context() as patch:
        patch.setattr(ToyLearner, "advance", lambda *_: 1 / 0)
        assert main([*command.split(), "2"]) == 2
    assert "ZeroDivisionError" in capsys.readouterr().err
    assert main([*command.split(), "3"]) == 0
    assert "2 of 3 trials failed" in capsys.readouterr().out and (tmp_path / "best.toml").exists()


def test_a_stored_search_never_imports_code_by_itself(tmp_path):
    study = optuna.create_study(study_name="search", storage=f"sqlite:///{tmp_path}/study.db")
    study.set_user_attr("definition", {"config": {"algorithm": "mine:Learner"}, "ranges": ["seed=0:9"]})
    with pytest.raises(InkError, match="names code"):
        tuning.stored_search(tmp_path)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("sead=1:2", "did you mean 'seed'"),
        ("seed=5:1", "LOW:HIGH"),
        ("seed", "LOW:HIGH"),
        ("threads=0:4", "threads: must be"),
    ],
)
def test_a_range_is_checked_before_any_trial(tmp_path, text, message):
    with pytest.raises(InkError, match=message):
        tuning.search(load_config(CONFIG), [range_of(text)], 1, tmp_path / "search")
    assert not (tmp_path / "search").exists()
