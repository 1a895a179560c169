"""Whole studies, of a learner that takes no time."""

import json
import re
import subprocess
import sys
import time
from pathlib import Path
from xml.etree import ElementTree

import psutil
import pytest

from ink_agents.evaluation.document import read_document
from ink_agents.evaluation.studies import runs as study_runs
from ink_agents.matches.workers import processes as pools
from ink_agents.matches.workers.pool import Pool
from ink_agents.runs import read_metrics, read_segments
from tests import processes

pytestmark = pytest.mark.slow

LEARNER = """
import os, time
import numpy as np
import ink_agents
from ink_agents.training import Learner, Settings

class Copycat(Learner):
    class Settings(Settings):
        plays: str = "random"
        fault: str = ""

    is_nan = False

    def advance(self, progress, levels):
        if self.config.seed == 2 and self.steps:
            assert self.settings.fault != "raises", "out of ink"
            if self.settings.fault == "crashes":
                os._exit(1)
            self.is_nan = self.settings.fault == "diverges"
            while os.path.exists("hold"):
                open("held", "w").close()
                time.sleep(0.05)
        self.steps += 100
        return {}

    def weights(self):
        is_doomed = self.settings.fault == "diverges" and self.config.seed == 2
        plays = "random" if is_doomed else self.settings.plays
        return {"seed": np.array([np.nan if self.is_nan else self.config.seed])}, {"plays": plays}

    @classmethod
    def load_agent(cls, tensors, settings):
        return ink_agents.load(settings["plays"], int(tensors["seed"][0]))

    def state(self):
        return {}, {}

    def restore(self, state):
        pass
"""
STUDY = """
seeds = 2
levels = ["principiante"]
games = 30
set = { algorithm = "copycat:Copycat", steps = 300, checkpoint_seconds = 0, validation.games = 4 }

[methods."λ=0.9--a_b"]
config = "base.toml"
set = { learner.plays = "heuristic" }

[methods."<b>$x$"]
config = "base.toml"
"""
COMMAND = "study study.toml --out out"


@pytest.fixture(autouse=True)
def files(in_a_scratch_folder):
    Path("copycat.py").write_text(LEARNER)
    Path("base.toml").write_text('levels = ["principiante"]')
    Path("study.toml").write_text(STUDY, encoding="utf-8")


@pytest.fixture
def in_process(monkeypatch):
    """Spares each study the seconds that a new process takes to import torch."""
    monkeypatch.setattr(study_runs, "ProcessPool", lambda _: Pool())


def results(folder="out"):
    return json.loads(Path(folder, "results.json").read_text())


def words_in(name):
    """The text of one of a study's files, without its line breaks."""
    path = Path("out", name)
    if path.suffix == ".svg":
        return " ".join(" ".join(ElementTree.parse(path).getroot().itertext()).split())
    return re.sub(r"\} \\\\\n\\multicolumn\S+scriptsize", "", path.read_text(encoding="utf-8"))


def segments():
    return {str(run): len(read_segments(run)) for run in Path("out/runs").glob("*/seed-*")}


def test_a_study_writes_its_results_and_later_adds_only_what_is_new(ink, in_process):
    ran, document = ink(COMMAND), results()
    [pair] = document["paired_groups"]
    assert (pair["first"], pair["second"], pair["runs"]) == ("λ=0.9--a_b", "<b>$x$", [2, 2])
    assert pair["bottles_interval"][1] < 0 < pair["difference"] and document["complete"]
    assert read_document(document) == document and "4 of 4 runs done" in ran.err
    assert re.search(
        r"ensuremath\{\\lambda\}=0.9-\{\}-a\\_b & .* & 2 & 300 &", Path("out/results.tex").read_text()
    )
    texts = set(ElementTree.parse("out/curves.svg").getroot().itertext())
    assert {"λ=0.9--a_b", "<b>$x$", "steps of training", "minutes of training"} <= texts
    page = Path("out/report.html").read_text(encoding="utf-8")
    assert "<b>$x$" not in page and "ink study study.toml --out out" in page

    before = segments()
    Path("study.toml").write_text(STUDY + '[methods.greedy]\nagent = "greedy"', encoding="utf-8")
    assert "Training 2 of 6 runs" in ink(f"{COMMAND} --seeds 3 --resume").err
    assert before.items() <= segments().items()
    assert [pair["runs"] for pair in results()["paired_groups"]] == [[3, 3], [3, 1], [3, 1]]

    Path("copycat.py").write_text(LEARNER.replace("+= 100", "+= 150"))
    assert "4 of 4 runs are still to train" in ink(f"{COMMAND} --dry-run").out


def test_runs_of_own_code_are_kept_only_on_request(ink, in_process):
    ink(f"{COMMAND} --resume")
    before = segments()
    refusal = ink(COMMAND, status=2).err
    assert "--resume" in refusal and "--again" in refusal and segments() == before
    assert "Training" not in ink(f"{COMMAND} --resume").err
    assert "Training 2 of 4 runs" in ink(f"{COMMAND} --resume --again <b>$x$").err


def test_a_failed_run_is_counted_and_a_single_run_settles_nothing(ink, in_process):
    Path("study.toml").write_text(STUDY + 'set = { learner.fault = "raises" }', encoding="utf-8")
    ran, document = ink(COMMAND, status=2), results()
    assert "1 of 4 failed" in ran.err and "out of ink" in ran.err and "1 of 2" in ran.out
    assert not document["complete"] and [each["agent"] for each in document["failures"]] == ["<b>$x$/seed-2"]
    [pair] = document["paired_groups"]
    assert pair["runs"] == [2, 1] and not pair["covers_seeds"]
    for name in ("results.tex", "differences.tex", "win_rates.svg", "differences.svg", "curves.svg"):
        assert "(1 of 2 runs)" in words_in(name) and "Runs that failed are left out" in words_in(name), name
    assert "out of ink" in Path("out/report.html").read_text(encoding="utf-8")


def test_a_run_that_diverges_counts_is_marked_and_gets_no_second_chance(ink, in_process):
    study = STUDY.replace('"heuristic"', '"heuristic", learner.fault = "diverges"')
    Path("study.toml").write_text(study, encoding="utf-8")
    ran, document = ink(COMMAND), results()
    assert document["complete"] and "seed-2 diverged" in ran.err and "(1 diverged)" in ran.out
    assert [(run["diverged"], run["steps"]) for run in document["study"]["methods"][0]["runs"]] == [
        (False, 300),
        (True, 100),
    ]
    [sound, diverged], [pair] = document["groups"][0]["win_rates"], document["paired_groups"]
    assert sound > diverged == 0 and pair["runs"] == [2, 2] and pair["difference"] == pytest.approx(sound / 2)
    for name in ("results.tex", "differences.tex", "win_rates.svg", "differences.svg", "curves.svg"):
        assert "(1 diverged)" in words_in(name), name
    assert "Training" not in ink(f"{COMMAND} --resume").err and set(segments().values()) == {1}


def test_one_seed_claims_nothing_about_seeds_and_calls_no_wide_gap_noise(ink, in_process):
    ran = ink(f"{COMMAND} --seeds 1 --games 100")
    [pair] = results()["paired_groups"]
    assert pair["interval"][0] > 0 and not pair["within_noise"] and not pair["covers_seeds"]
    assert "(1 run)" in ran.out and "noise" not in ran.out
    for name in ("results.tex", "differences.tex", "win_rates.svg", "differences.svg", "report.html"):
        assert "cover only the luck of the deals" in words_in(name), name
    assert "games won" in words_in("curves.svg") and "bottles left" in words_in("curves.svg")


def test_a_run_that_crashes_python_ends_no_other(ink, monkeypatch):
    monkeypatch.setattr(pools, "RETRIES", 0)
    Path("study.toml").write_text(STUDY.replace('plays = "heuristic"', 'fault = "crashes"'), encoding="utf-8")
    assert "a worker died" in ink(f"{COMMAND} --workers 2", status=2).err
    assert [each["agent"] for each in results()["failures"]] == ["λ=0.9--a_b/seed-2"]
    assert set(segments().values()) == {1}


def test_the_same_command_goes_on_after_a_kill(ink, in_process):
    Path("hold").touch()
    with processes.started([*processes.INK, *COMMAND.split()], stderr=subprocess.DEVNULL) as process:
        while not Path("held").exists():
            assert process.poll() is None
            time.sleep(0.05)
        assert "another study is running" in ink(COMMAND, status=2).err
        workers = psutil.Process(process.pid).children()
        process.kill()
        psutil.wait_procs(workers, timeout=5)
    Path("hold").unlink()
    assert "Training 2 of 4 runs" in ink(f"{COMMAND} --resume").err
    assert sorted(segments().values()) == [1, 1, 1, 2] and results()["complete"]
    assert all([row["steps"] for row in read_metrics(run)] == [100, 200, 300] for run in segments())


def test_methods_that_train_alike_share_their_runs_and_one_curve(ink, in_process):
    Path("study.toml").write_text(STUDY.replace('"heuristic"', '"random"'), encoding="utf-8")
    [pair] = ink(f"{COMMAND} --json").json["paired_groups"]
    assert len(segments()) == 2 and pair["difference"] == pair["bottles_difference"] == 0
    assert pair["bottles_interval"][1] < 0.1  # run by run, the luck of training drops out
    assert "<b>$x$" not in set(ElementTree.parse("out/curves.svg").getroot().itertext())


def test_a_program_runs_from_the_folder_of_the_study_file(ink):
    Path("paper").mkdir()
    Path("paper/move.txt").write_text("pass")
    Path("paper/entry.py").write_text(
        "import json, sys\n"
        "for line in sys.stdin:\n"
        "    print(json.dumps({'move': open('move.txt').read()}), flush=True)\n"
    )
    agent = json.dumps(f'exec:"{Path(sys.executable).as_posix()}" entry.py')
    Path("paper/study.toml").write_text(f'games = 2\nlevels = "novel"\nmethods.mine.agent = {agent}')
    document = ink("study paper/study.toml --out out --json").json
    assert document["complete"] and document["results"][0]["mean_bottles_left"] == 24


def test_methods_are_compared_within_their_own_task(ink):
    Path("study.toml").write_text("""
        games = 10
        levels = "novel"
        methods.a = { agent = "greedy", env = "InkDraft-v0" }
        methods.b = { agent = "random", env = "InkDraft-v0" }
        methods.c = { agent = "random", env = "InkMini-v0" }
    """)
    document = ink(f"{COMMAND} --json").json
    [other] = document["other_tasks"]
    assert [(pair["first"], pair["second"]) for pair in document["paired_groups"]] == [("a", "b")]
    assert (other["task"]["env"], other["paired_groups"]) == ("InkMini-v0", [])
    assert "InkMini-v0 (a reduced task)" in Path("out/results.tex").read_text()
