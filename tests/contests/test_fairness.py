"""A contest costs a sound entry nothing, and gives none an advantage."""

import json
import os
import shlex
import sys
import time
from pathlib import Path

import pytest

import ink_agents
from ink_agents.evaluation.contests.folders import program_at_home, python_at_home
from tests import processes
from tests.contests.entries import program, unflushed
from tests.contests.test_contests import CONTEST, PASSING, by_name

PLANNER = """
import json, ink_agents
plan, setting = [], json.load(open("weights.json"))
print(ink_agents.contest_limits(), "\\N{SNOWMAN}")
def agent(game):
    limits = ink_agents.contest_limits()
    assert limits is None or 0 < limits.bank_seconds <= 7
    if not plan:
        plan.append(game.legal_moves()[setting])
        if plan[0].startswith("take"):
            trial = game.copy()
            trial.play(plan[0])
            plan.append(trial.legal_moves()[0])
    return plan.pop(0)
"""


def test_an_entry_with_a_plan_and_a_file_plays_as_at_home_and_knows_its_limits(ink, monkeypatch):
    Path("ada").mkdir()
    Path("ada/agent.py").write_text(PLANNER)
    Path("ada/weights.json").write_text("0")
    [row] = ink(f"{CONTEST} ada/agent.py --games 2 --seed 3 --bank-seconds 7").json["ranking"]
    assert "move_seconds=60.0, load_seconds=120.0, memory_mb=2048, bank_seconds=7.0) ☃" in row["printed"]
    monkeypatch.chdir("ada")
    [result] = ink_agents.evaluate("agent.py", level="principiante", games=2, seed=3)["results"]
    assert row["forfeits"] == 0 and row["mean_bottles_left"] == result["mean_bottles_left"]


def test_a_program_is_asked_nothing_twice_and_warms_up_for_free(ink):
    step = f"open('asked', 'a').write(line)\ntime.sleep(1.5 * (count == 0))\n{PASSING}"
    document = ink("contest --json --games 1 --move-seconds 1 --bank-seconds 0", program("p.py", step)).json
    turns = [json.loads(line)["position"]["turn"] for line in Path("asked").read_text().splitlines()]
    assert document["ranking"][0]["forfeits"] == 0 and turns[:3] == [1, 2, 3]


def test_at_tables_no_entry_meets_a_deal_twice(ink):
    step = "position['turn'] > 1 or print(position['wheel'], file=open('wheels', 'a'))\n" + PASSING
    entries = [program(f"{name}/p.py", step) for name in "abc"]
    ink(f"{CONTEST} --players 3 --games 6 --seed 0", *entries)
    for name in "abc":
        wheels = Path(name, "wheels").read_text().splitlines()
        assert len(wheels) == len(set(wheels)) == 6


def test_each_program_runs_in_its_own_folder(ink):
    setup = "open('cache.txt', 'a').write(open('name.txt').read() + open(sys.argv[1]).read())"
    Path("shared.txt").write_text("!")
    entries = [program(f"{name}/p.py", PASSING, setup) + " shared.txt" for name in "ab"]
    for name in "ab":
        Path(name, "name.txt").write_text(name)
    ink(f"{CONTEST} --games 1", *entries)
    assert [Path(name, "cache.txt").read_text() for name in "ab"] == ["a!", "b!"]


@pytest.mark.parametrize(
    ("command", "folder", "arguments"),
    [
        ("PYTHON ada/entry.py run --data=ada/data", "ada", ["/ada/entry.py", "run", "--data=/ada/data"]),
        ("ada/bot.exe --weights common/w", "ada", ["--weights", "/common/w"]),
        ("env/bin/tool.exe serve ada/entry.py", "ada", ["serve", "/ada/entry.py"]),
        ("PYTHON -m ada.entry", ".", ["-m", "ada.entry"]),
        ("-C common PYTHON ../ada/entry.py", "common", ["../ada/entry.py"]),
    ],
)
def test_the_folder_of_a_program_is_that_of_its_own_file(command, folder, arguments):
    for file in ("ada/entry.py", "ada/bot.exe", "ada/data/x", "common/w", "run/x", "env/bin/tool.exe"):
        Path(file).parent.mkdir(parents=True, exist_ok=True)
        Path(file).touch(0o755)
    found = program_at_home("exec:" + command.replace("PYTHON", shlex.quote(sys.executable)))
    assert os.path.samefile(found.folder, folder)
    assert [word.replace(os.getcwd(), "").replace(os.sep, "/") for word in found.to_run()[1:]] == arguments


@pytest.mark.parametrize("source", ["ada/mine.py", "ada/mine.py:agent", "ada/mine:agent", "ada.mine:agent"])
def test_a_python_entry_loads_from_the_folder_of_its_file_however_it_is_named(source, monkeypatch):
    Path("ada").mkdir()
    Path("ada/mine.py").write_text("agent = lambda game: 'pass'")
    folder, name = python_at_home(source)
    assert os.path.samefile(folder, "ada")
    monkeypatch.chdir(folder)
    assert ink_agents.load(name).is_users


POOL = """
from multiprocessing import shared_memory
table = shared_memory.SharedMemory(create=True, size=60 << 20)
table.buf[::4096] = bytes(15 << 10)
work = '''
import sys
from multiprocessing import resource_tracker, shared_memory
resource_tracker.register = lambda *_: None
table = shared_memory.SharedMemory(sys.argv[1])
kept = {kept}
print(flush=True)
input()
'''
pipes = dict(stdin=subprocess.PIPE, stdout=subprocess.PIPE)
pool = [subprocess.Popen([sys.executable, "-S", "-c", work, table.name], **pipes) for _ in range(4)]
for worker in pool:
    worker.stdout.readline()
table.unlink()
time.sleep({seconds})
"""


@pytest.mark.slow
def test_memory_that_is_shared_counts_once(ink):
    sharing = program("a.py", PASSING, POOL.format(kept="sum(table.buf[::4096])", seconds=2.5))
    [row] = ink(f"{CONTEST} --games 1 --memory-mb 220", sharing).json["ranking"]
    assert row["causes"] == {}


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "darwin", reason="on macOS, the largest process alone counts")
def test_the_memory_of_all_processes_is_added_up(ink):
    copying = program("a.py", PASSING, POOL.format(kept="b'x' * (60 << 20)", seconds=30))
    [row] = ink(f"{CONTEST} --games 1 --memory-mb 220", copying).json["ranking"]
    assert row["causes"] == {"memory": 1}


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such limit")
def test_a_full_house_fits_into_the_open_files_of_macos():
    """It has a tenth of the 100 entries, and so a tenth of the 200 files that they may take of 256."""
    words = f"{CONTEST} --players 2 --games 2".replace("--workers 2", "--workers 1").split()
    code = f"""
import os, resource
from ink_agents.cli.main import main
resource.setrlimit(resource.RLIMIT_NOFILE, [len(os.listdir("/dev/fd")) + 20 + 6] * 2)
main({words + [program("p.py", PASSING)] * 10})
"""
    ran = processes.python(code)
    assert ran.stdout, ran.stderr
    assert [row["forfeits"] for row in json.loads(ran.stdout)["ranking"]] == [0] * 10


def test_a_program_that_does_not_flush_is_told_so_soon_and_in_its_forfeit(ink, monkeypatch):
    monkeypatch.setattr("ink_agents.evaluation.contests.entry.SECONDS_UNTIL_A_HINT", 0.1)
    limits = "--load-seconds 0.4 --move-seconds 0.1 --bank-seconds 0"
    ran = ink(f"contest --json --games 1 {limits}", unflushed("buffered.py"))
    assert "does not flush" in ran.err
    assert "does not flush" in ran.json["ranking"][0]["first_forfeit"]["message"]


def test_a_program_that_prints_without_end_is_stopped(ink):
    endless = program("p.py", "while count: print('x\\n' * 999)")
    [row] = ink("contest --json --games 1 --move-seconds 0.2 --bank-seconds 0", endless).json["ranking"]
    assert row["causes"] == {"time": 1} and "flush" not in row["first_forfeit"]["message"]


def test_late_moves_are_paid_from_a_bank_that_each_game_fills_again(ink):
    told = "print(position['turn'], message['limits']['bank_seconds'], file=open('banks', 'a'))\n"
    once = program("once.py", told + "time.sleep(0.6 * (position['turn'] == 2))\n" + PASSING)
    always = program("always.py", "time.sleep(1.5 * (count > 0))\n" + PASSING)
    rows = by_name(ink("contest --json --games 2 --move-seconds 0.2 --bank-seconds 2", once, always).json)
    assert rows[once]["causes"] == {} and rows[always]["causes"] == {"time": 2}
    assert "2 s in its bank" in rows[always]["first_forfeit"]["message"]
    banks = [line.split() for line in Path("banks").read_text().splitlines()]
    assert [float(bank) for turn, bank in banks if turn == "1"] == [2, 2]
    assert [float(bank) < 2 for turn, bank in banks if turn == "3"] == [True, True]


def test_the_clocks_stand_still_while_the_machine_sleeps(ink, monkeypatch):
    """On Windows, the system's clocks run on. Here they jump by an hour in the middle of a move."""
    for name in ("monotonic", "perf_counter", "time"):
        clock = getattr(time, name)
        monkeypatch.setattr(time, name, lambda clock=clock: clock() + 3600 * os.path.exists("slept"))
    step = f"if count == 2: time.sleep(0.1); open('slept', 'w'); time.sleep(0.3)\n{PASSING}"
    document = ink(f"{CONTEST} --games 1", program("p.py", step)).json
    assert document["ranking"][0]["forfeits"] == 0 and document["results"][0]["seconds_per_game"] < 60
