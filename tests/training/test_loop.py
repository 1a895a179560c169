import dataclasses
import errno
import itertools
import json
import os
import threading
import time

import numba
import numpy as np
import pytest
import tomli_w
import torch
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from ink_agents.algorithms.baselines.heuristic import HeuristicAgent
from ink_agents.algorithms.baselines.random import RandomAgent
from ink_agents.runs import has_diverged
from ink_agents.training import clock as clocks
from ink_agents.training import load_config, loop, read_metrics, train, validation
from ink_agents.training.clock import Clock
from ink_agents.training.devices import find_device
from ink_agents.weights import NotFinite, load_weights
from ink_env import InkError, load_components
from ink_env.seeds import TRAINING_START, VALIDATION_START
from tests.training.toy import CONFIG, ToyLearner

pytestmark = pytest.mark.usefixtures("toy")


@pytest.fixture
def run(tmp_path):
    return tmp_path / "run"


def column(run, key):
    return [row[key] for row in read_metrics(run) if key in row]


def contents(run):
    return {path: path.read_bytes() for path in run.rglob("*") if path.is_file()}


def script_validation(monkeypatch, *win_rates):
    rates = iter(win_rates)
    scores = lambda *_: {"validation/win_rate": next(rates), "validation/bottles_left": 1.0}  # noqa: E731
    monkeypatch.setattr(loop, "validate", scores)


def test_a_run_directory_tells_how_it_was_made(run, capsys):
    outcome = train(CONFIG, out=run, overrides={"seed": 4})
    assert (outcome.steps, outcome.games, outcome.finished) == (500, 5, True)
    assert load_config(run / "config.toml") == load_config(load_config(CONFIG, {"seed": 4}))
    [segment] = json.loads((run / "run.json").read_text())["sittings"]
    assert segment["versions"]["torch"].startswith(torch.__version__.split("+")[0])
    assert column(run, "steps") == [100, 200, 300, 400, 500]
    assert 0.01 <= column(run, "time/environment")[-1] <= outcome.seconds
    board = EventAccumulator(str(run / "tensorboard")).Reload()
    assert [event.value for event in board.Scalars("train/updates")] == [1, 2, 3, 4, 5]
    printed = capsys.readouterr()
    assert printed.out == "" and "wins: principiante" in printed.err


def test_without_a_folder_each_run_gets_a_new_one(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert train(CONFIG).directory != train(CONFIG).directory


def test_a_seed_and_a_budget_of_steps_reproduce_a_run(tmp_path):
    for name, seed in (("a", 1), ("b", 1), ("c", 2)):
        train(CONFIG, out=tmp_path / name, overrides={"seed": seed})
    a, b, c = (load_weights(tmp_path / name).tensors["network/weight"].tolist() for name in "abc")
    assert a == b != c


def test_a_budget_of_minutes_ends_with_the_first_update_past_it(run):
    train(CONFIG, out=run, overrides={"minutes": 0.002})
    *before, last = column(run, "seconds")
    assert max(before, default=0) <= 0.12 <= last


def test_compiling_is_not_on_the_clock():
    clock = Clock()
    with clock.running():
        with numba.core.compiler_lock.global_compiler_lock:
            start = clock.seconds
            time.sleep(0.01)
            assert clock.seconds == start
        time.sleep(0.01)
    assert clock.seconds >= start + 0.01


@pytest.mark.parametrize(("processor_seconds", "counted"), [(0, clocks.LONGEST_GAP_SECONDS), (3600, 3600)])
def test_an_hour_of_sleep_is_not_on_the_clock_but_an_hour_in_one_kernel_is(
    monkeypatch, processor_seconds, counted
):
    clock, wall, processor = Clock(), time.perf_counter, time.process_time
    monkeypatch.setattr(clocks, "TICK_SECONDS", 1000)
    with clock.running(), clock.part("learning"):
        monkeypatch.setattr(time, "perf_counter", lambda: wall() + 3600)
        monkeypatch.setattr(time, "process_time", lambda: processor() + processor_seconds)
    assert clock.seconds == pytest.approx(counted, abs=1) == clock.parts["learning"]


def test_waiting_for_workers_is_on_the_clock(monkeypatch):
    monkeypatch.setattr(clocks, "TICK_SECONDS", 0.005)
    monkeypatch.setattr(clocks, "LONGEST_GAP_SECONDS", 0.1)
    with (clock := Clock()).running():
        time.sleep(0.4)
    assert clock.seconds > 0.2


def test_parts_that_run_side_by_side_are_each_counted(monkeypatch):
    now = [0.0]
    monkeypatch.setattr(time, "perf_counter", lambda: now[0])

    def spend(seconds):
        now[0] += seconds

    with (clock := Clock()).running():
        with clock.part("environment"):
            beside = threading.Thread(target=clock.part("learning")(spend), args=[1.5])
            beside.start()
            beside.join()
            spend(0.3)
        spend(0.2)
    assert clock.split() == "environment 90%, learning 75%, other 10% (some of these ran side by side)"


def test_a_resumed_run_keeps_its_counts_optimiser_and_schedule_and_gets_new_deals(run, toy):
    stopped = train(CONFIG, lambda row: row["steps"] < 200, out=run, overrides={"seed": 9})
    assert (stopped.steps, stopped.finished) == (200, False)
    assert train(CONFIG, out=run, resume=True).finished
    assert column(run, "train/adam_steps") == column(run, "games") == [1, 2, 3, 4, 5]
    assert column(run, "seconds") == sorted(column(run, "seconds"))
    assert [call["progress"] for call in toy] == [0, 0.2, 0.4, 0.6, 0.8]
    assert len({call["seed"] for call in toy}) == 5
    assert min(call["seed"] for call in toy) >= TRAINING_START
    assert load_config(run / "config.toml").seed == 9


def test_a_finished_run_goes_on_only_with_a_larger_budget(run):
    train(CONFIG, out=run)
    assert train(CONFIG, out=run, resume=True).steps == 500
    assert train(None, out=run, resume=True, overrides={"steps": 700}).steps == 700
    assert train(CONFIG, out=run, resume=True).finished
    assert column(run, "steps")[-3:] == [500, 600, 700]


def test_work_after_the_last_checkpoint_leaves_the_log_and_its_deals_do_not_return(run, toy, monkeypatch):
    advance = ToyLearner.advance
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(ToyLearner, "advance", lambda self, *a: advance(self, *a) if self.games < 3 else 1 / 0)
        train(CONFIG, out=run)
    with open(run / "metrics.jsonl", "a") as log:
        log.write('{"steps": 4')
    assert column(run, "steps") == [100, 200, 300]
    train(CONFIG, out=run, resume=True)
    assert column(run, "steps") == [100, 200, 300, 400, 500]
    assert len({call["seed"] for call in toy}) == 8


@pytest.mark.parametrize("kept", [[], ["run.json"], ["run.json", "config.toml"]])
def test_a_run_killed_before_its_first_checkpoint_resumes_from_nothing(tmp_path, run, kept):
    train(CONFIG, out=tmp_path / "whole")
    run.mkdir()
    (run / ".last.safetensors.0123abcd.tmp").mkdir()
    for name in kept:
        (tmp_path / "whole" / name).rename(run / name)
    assert train(CONFIG, out=run, resume=True).steps == 500
    assert not list(run.glob(".*.tmp"))


def test_an_error_in_the_callback_loses_no_training(run):
    with pytest.raises(KeyError):
        train(CONFIG, lambda row: row["steps"] < 300 or row["absent"], out=run)
    assert train(CONFIG, lambda _: False, out=run, resume=True).steps == 400


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "already holds a run; go on with --resume"),
        ({"resume": True, "overrides": {"seed": 1}}, "seed was 0 and is now 1"),
        ({"resume": True, "overrides": {"algorithm": "value"}}, "algorithm was 'ppo' and is now 'value'"),
    ],
)
def test_a_run_is_never_overwritten_or_changed_by_accident(run, options, message):
    train(CONFIG, out=run)
    before = contents(run)
    with pytest.raises(InkError, match=message):
        train(CONFIG, out=run, **options)
    assert contents(run) == before


@pytest.mark.parametrize("resume", [False, True])
def test_a_file_of_the_users_is_not_overwritten(tmp_path, resume):
    (tmp_path / "config.toml").write_text(tomli_w.dumps(CONFIG))
    with pytest.raises(InkError, match=r"would overwrite its config\.toml"):
        train(tmp_path / "config.toml", out=tmp_path, resume=resume)


@pytest.mark.parametrize("overrides", [{"device": "cuda:99"}, {"steps": None}, {"components": "absent.toml"}])
def test_a_run_that_cannot_start_leaves_no_folder(run, overrides):
    with pytest.raises(InkError):
        train(CONFIG, out=run, overrides=overrides)
    assert not run.exists()


@pytest.mark.parametrize("name", ["last.safetensors", "best.safetensors", "run.json"])
def test_resuming_from_a_truncated_file_names_it_and_changes_nothing(run, name):
    train(CONFIG, out=run)
    (run / name).write_bytes((run / name).read_bytes()[:-9])
    before = contents(run)
    with pytest.raises(InkError, match=f"{name}: the file is (truncated|damaged)"):
        train(CONFIG, out=run, resume=True)
    assert contents(run) == before


@pytest.mark.parametrize("every", [0.01, 1.0], ids=["at a validation", "at a save"])
def test_a_run_that_diverges_keeps_its_last_sound_checkpoint(run, monkeypatch, every):
    def weights(self):
        return {"bias": np.array([self.games if self.games < 3 else np.nan])}, {}

    monkeypatch.setattr(ToyLearner, "weights", weights)
    with pytest.raises(InkError, match="NaN"):
        train(CONFIG, out=run, overrides={"checkpoint_seconds": 0, "validation.every": every})
    assert load_weights(run).tensors["bias"] == 2 and has_diverged(run)


@pytest.mark.parametrize("is_nan", [True, False])
def test_an_error_is_a_divergence_if_the_weights_have_turned_to_nan(run, monkeypatch, is_nan):
    advance = ToyLearner.advance

    def failing(self, *arguments):
        if self.games == 2:
            self.network.bias.data.fill_(np.nan if is_nan else 0)
            raise ZeroDivisionError
        return advance(self, *arguments)

    with monkeypatch.context() as patch, pytest.raises(NotFinite if is_nan else ZeroDivisionError):
        patch.setattr(ToyLearner, "advance", failing)
        train(CONFIG, out=run)
    assert has_diverged(run) == is_nan
    assert train(CONFIG, out=run, resume=True).finished and not has_diverged(run)


@pytest.fixture
def refused(monkeypatch):
    """A set of the names of files that cannot be replaced."""
    names, replace = set(), os.replace

    def refusing(source, target):
        if os.path.basename(target) in names:
            raise OSError(errno.ENOSPC, "No space left on device")
        replace(source, target)

    monkeypatch.setattr(os, "replace", refusing)
    return names


def test_saves_and_logs_that_fail_for_a_while_end_no_run_and_lose_nothing(run, refused, monkeypatch, capsys):
    script_validation(monkeypatch, 0.1, 0.6, 0.3, 0.5, 0.2)
    monkeypatch.setattr(ToyLearner, "weights", lambda self: ({"games": np.array(self.games)}, {}))
    log, aside = run / "metrics.jsonl", run / "aside"

    def meddle(row):
        if row["games"] == 1:
            refused.update(["best.safetensors", "last.safetensors"])
            log.rename(aside)
            log.mkdir()
        elif row["games"] == 4:
            refused.clear()
            log.rmdir()
            aside.rename(log)

    assert train(CONFIG, meddle, out=run, overrides={"validation.every": 0.1}, quiet=True).finished
    assert load_weights(run).tensors == {"games": 2} and column(run, "games") == [1, 2, 3, 4, 5]
    assert capsys.readouterr().err.count("Training goes on") == 3  # once for each file


def test_a_last_save_that_fails_is_an_error(run, refused):
    with pytest.raises(InkError, match=r"last\.safetensors: cannot write it: no space"):
        train(CONFIG, lambda _: refused.add("last.safetensors"), out=run)


def test_weights_are_kept_every_so_many_steps_and_a_resume_may_change_that(run):
    train(CONFIG, out=run, overrides={"keep_every_steps": 250})
    train(CONFIG, out=run, resume=True, overrides={"steps": 700, "keep_every_steps": 100})
    kept = sorted((run / "checkpoints").iterdir())
    assert [int(path.stem.removeprefix("step-")) for path in kept] == [300, 500, 600, 700]
    assert load_weights(kept[0]).kind == "ppo"


def test_validation_logs_each_set_under_its_name_and_tells_namesakes_apart():
    names = ["held/out", "twin", "twin", "maestro", ""]
    sets = [dataclasses.replace(load_components(), name=name) for name in names]
    metrics = validation.validate(RandomAgent(0), load_config(CONFIG), sets)
    assert [key.split("/")[1] for key in metrics if key.endswith("/win_rate")] == [
        *("principiante", "maestro", "held-out", "twin #2", "twin #3", "maestro #4", "set #5", "win_rate")
    ]


def test_a_run_keeps_its_own_copy_of_the_components(tmp_path, run):
    box = tmp_path / "box.toml"
    box.write_text(tomli_w.dumps(load_components().to_dict() | {"wild_bottles": 3}))
    fingerprint = load_components(box).fingerprint
    train(CONFIG, out=run, overrides={"components": box})
    box.write_text(tomli_w.dumps(load_components().to_dict()))
    with pytest.raises(InkError, match=f"components was '{fingerprint}'"):
        train(CONFIG, out=run, resume=True, overrides={"components": box})
    box.unlink()
    moved = run.rename(tmp_path / "moved")
    train(CONFIG, out=moved, resume=True, overrides={"steps": 600})
    assert load_weights(moved / "last.safetensors").fingerprint == fingerprint


def test_the_best_checkpoint_is_the_best_of_all_sittings(run, monkeypatch):
    script_validation(monkeypatch, 0.1, 0.6, 0.3, 0.5, 0.2)
    monkeypatch.setattr(ToyLearner, "weights", lambda self: ({"games": np.array(self.games)}, {}))
    train(CONFIG, lambda row: row["steps"] < 300, out=run, overrides={"validation.every": 0.1})
    assert train(CONFIG, out=run, resume=True).win_rate == 0.6
    assert load_weights(run).tensors == {"games": 2}
    assert load_weights(run / "last.safetensors").tensors == {"games": 5}


def test_validation_comes_at_each_share_of_the_budget(run, monkeypatch):
    script_validation(monkeypatch, *[0.0] * 10)
    train(CONFIG, out=run, overrides={"steps": 2000, "validation.every": 0.1})
    assert [row["steps"] for row in read_metrics(run) if "validation/win_rate" in row] == [
        *range(200, 2001, 200)
    ]


def test_validation_waits_while_it_is_over_its_share_of_the_time(run):
    train(
        CONFIG, out=run, overrides={"minutes": 0.005, "validation.every": 0.01, "validation.time_share": 1e-9}
    )
    assert len(column(run, "validation/win_rate")) <= 2  # the first and the last


def test_a_stage_ends_at_its_share_of_the_budget_or_at_its_win_rate(run, toy, monkeypatch):
    script_validation(monkeypatch, 0.1, 0.5, *[0.0] * 8)
    stages = [{"levels": ["novel"], "until": 0.4, "win_rate": 0.5}, {"levels": ["experto"], "until": 0.5}]
    overrides = {"steps": 1000, "validation.every": 0.01, "curriculum": stages, "levels": ["maestro"]}
    train(CONFIG, lambda row: row["steps"] < 300, out=run, overrides=overrides)
    train(CONFIG, out=run, resume=True)
    spells = [(*levels, len([*calls])) for levels, calls in itertools.groupby(call["levels"] for call in toy)]
    assert spells == [("novel", 2), ("experto", 3), ("maestro", 5)]


def test_validation_plays_deals_of_its_own_and_every_seat(monkeypatch):
    seats = {}
    play_games, agent = validation.play_games, RandomAgent(0)

    def spy(seating, seeds, *rest):
        seats.update(dict.fromkeys((seeds - VALIDATION_START).tolist(), seating.index(agent)))
        return play_games(seating, seeds, *rest)

    monkeypatch.setattr(validation, "play_games", spy)
    config = load_config(CONFIG, {"players": 3, "validation.games": 5})
    assert validation.validate(agent, config, [load_components()])["validation/table/win_rate"] == 0
    assert seats == {0: 0, 1: 1, 2: 2, 3: 0, 4: 1}


def test_an_equal_of_the_opponents_wins_about_its_share_at_a_table():
    config = load_config(CONFIG, {"players": 2, "validation.games": 100})
    assert (
        0.35
        < validation.validate(HeuristicAgent(1), config, [load_components()])["validation/win_rate"]
        < 0.65
    )


@pytest.mark.parametrize(("gpus", "device"), [(0, "cpu"), (1, "cuda")])
def test_auto_takes_a_gpu_where_there_is_one(monkeypatch, gpus, device):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: gpus > 0)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: gpus)
    assert (find_device("auto"), find_device("cpu")) == (device, "cpu")
