"""The benchmark's workings. No test here depends on how fast anything is."""

import itertools
import json
import sys
from pathlib import Path

import numpy as np
import pytest

from ink_agents.algorithms.baselines.heuristic import BOTTLE_COST, formula_weights, position_score
from ink_agents.bench import commands, suite, timing
from ink_agents.bench.plain_scorer import placing_positions, score_placements
from ink_agents.bench.plan import SUBJECTS, TARGETS, Subject, Target
from ink_agents.bench.table import number, to_markdown
from ink_agents.cli.main import main
from ink_env.core.turn import apply_action
from tests import processes
from tests.helpers import SAMPLES

ROOT = Path(__file__).parents[2]


def test_the_plain_scorer_computes_the_compiled_formula():
    credits, compared = formula_weights(), 0
    for position in [*placing_positions(0), *placing_positions(1)]:
        compiled = []
        for action in position.game.legal_actions().tolist():
            after = position.game.copy()
            apply_action(after._table, after._seats[0], action)
            compiled.append(position_score(after._table, after._seats, 0, False, credits) / BOTTLE_COST)
        assert np.ptp(np.subtract(compiled, score_placements(position))) < 1e-4
        compared += np.ptp(compiled) > 0.1
    assert compared > 15


def test_a_rate_is_the_best_window_after_the_warm_up(monkeypatch):
    now, costs = [0.0], iter([100, 1, 8, 4, 16])

    def work():
        now[0] += next(costs)
        return 20

    monkeypatch.setattr(timing.time, "perf_counter", lambda: now[0])
    assert timing.rate(work, seconds=3, windows=3) == 5


def test_every_subject_is_in_the_table():
    assert {name for target in TARGETS for name in (target.subject, target.against)} == {*SUBJECTS, None}


@pytest.mark.parametrize(
    ("target", "value", "met"),
    [
        (Target("", "fast", "slow", at_least=4), 4, True),
        (Target("", "fast", "slow", at_least=5), 4, False),
        (Target("", "fast", "slow", at_most=1.2, key="megabytes"), 1.5, False),
        (Target("", "slow", at_most=2), 2, True),
        (Target("", "fast", "slow"), 4, None),
        (Target("", "fast", "absent", at_least=1), None, None),
    ],
)
def test_a_target_is_judged_on_the_figures_of_the_same_run(target, value, met):
    figures = {"fast": {"value": 8, "megabytes": 3}, "slow": {"value": 2, "megabytes": 2}, "absent": {}}
    judged = suite.judge(target, figures)
    assert (judged["value"], judged["met"]) == (value, met)


@pytest.mark.slow
def test_a_run_reports_figures_missing_peers_and_failures(monkeypatch, capsys):
    monkeypatch.setitem(SUBJECTS, "pettingzoo", Subject("a peer", "peers:cartpole", needs=("no_such_peer",)))
    monkeypatch.setitem(SUBJECTS, "million", Subject("a crash", "timing:rate"))
    assert main(["bench", "--only", "single", "memory", "--seconds", "0.01", "--json"]) == 1
    document = json.loads(capsys.readouterr().out)
    statuses = {name: figure["status"] for name, figure in document["figures"].items()}
    assert statuses == {"single": "ok", "pettingzoo": "missing", "state": "ok", "million": "failed"}
    assert [target["met"] for target in document["targets"]] == [None, True, None]
    table = to_markdown(document)
    assert "a peer (missing): no_such_peer is not installed" in table and "TypeError" in table


def test_a_measurement_that_drags_on_is_given_up(monkeypatch):
    monkeypatch.setattr(suite, "_PATIENCE", 0)
    assert "took over" in suite.measure(SUBJECTS["single"], 1e-6, [0])["reason"]


@pytest.mark.parametrize("seconds", ["0", "nan", "1e9"])
def test_a_bad_duration_is_refused(seconds, capsys):
    assert main(["bench", "--seconds", seconds]) == 2
    assert "--seconds" in capsys.readouterr().err


def test_numbers_have_three_digits_and_no_exponent():
    assert list(map(number, (12_345_678, 999.9, 12.34, 0.04567))) == ["12,300,000", "1,000", "12.3", "0.0457"]


@pytest.mark.slow
def test_a_stored_run_becomes_the_table_and_chart_of_a_page(tmp_path):
    pytest.importorskip("matplotlib")
    page, sample = tmp_path / "speed.md", SAMPLES / "bench-1.json"
    sections = (f"<!-- {name} -->\nstale\n<!-- end of {name} -->\n" for name in ("peers", "calls", "machine"))
    page.write_text(f"before\n{''.join(sections)}after\n")
    assert (
        processes.run([sys.executable, ROOT / "scripts" / "plot_speed.py", sample, "--page", page]).returncode
        == 0
    )
    text = page.read_text(encoding="utf-8")
    stored = json.loads(sample.read_text())
    row = next(line for line in text.splitlines() if "PettingZoo Connect Four" in line)
    assert number(stored["figures"]["single"]["value"]) in row and stored["machine"]["processor"] in text
    assert text.startswith("before") and text.endswith("after\n") and "stale" not in text
    assert "pgx chess" in (tmp_path / "speed.svg").read_text(encoding="utf-8")


@pytest.mark.parametrize(("unit", "power"), [("bytes", 1), ("s", -1)])
def test_another_checkout_is_measured_by_our_code_and_a_time_gives_a_speed_up(
    tmp_path, monkeypatch, capsys, unit, power
):
    (tmp_path / "agents/ink_agents/bench").mkdir(parents=True)
    (tmp_path / "agents/ink_agents/__init__.py").touch()
    (tmp_path / "agents/ink_agents/bench/timing.py").write_text("Reading = Work = at_best_batch = rate = 0")
    (tmp_path / "ink_env.py").write_text(
        "import numpy\nclass Batch:\n    def __init__(self, size): self.tables = self.seats = numpy.zeros(1)"
    )
    monkeypatch.setitem(SUBJECTS, "state", Subject("state", "ours:state_bytes", unit=unit, rounds=1))
    monkeypatch.setattr("ink_agents.bench.suite.COMPARED", ["state"])
    monkeypatch.setattr("ink_agents.bench.suite.TARGETS", [Target("memory", "state")])
    assert main(["bench", "--json", "--against", str(tmp_path)]) == 0
    document = json.loads(capsys.readouterr().out)
    [target] = document["targets"]
    assert target["value"] == pytest.approx((document["figures"]["state"]["value"] / 16) ** power)


def test_work_between_steps_is_not_timed(monkeypatch):
    ticks = itertools.count()
    monkeypatch.setattr("time.perf_counter", lambda: next(ticks))
    assert timing.rate(lambda: 1, 500, interleaved=True) == pytest.approx(1, abs=0.05)


def test_the_memory_of_a_command_is_that_of_its_python():
    code = "import time; held = b'x' * 100_000_000; time.sleep(0.5)"
    assert 100 < commands._peak_megabytes_of("-c", code) < 200
