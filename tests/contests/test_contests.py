"""`ink contest` ranks every entry on all the games, whatever the entries do."""

import csv
import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import ink_agents
from ink_agents.evaluation.contests.schema import ContestDocument
from ink_agents.evaluation.document import read_document
from ink_agents.report.contest_text import ranking_csv
from ink_env import Game
from ink_env.components import STANDARD_FILE
from tests import processes
from tests.contests.entries import DAEMON, noted_pids, program, still_running, wait_until
from tests.helpers import SAMPLES, words_of

# Long enough for a busy machine. Only the tests of time have a short one.
CONTEST = "contest --json --move-seconds 60 --load-seconds 120 --workers 2"
PASSING = "move = 'pass'"
FAILS_IN_ITS_THIRD_DEAL = """
move, starts = 'pass', starts + (position['turn'] == 1)
if starts == 3 and not os.path.exists('third'):
    open('third', 'w').write(str(position))
assert not os.path.exists('third') or open('third').read() != str(position)
"""


def by_name(document):
    return {row["agent"]: row for row in document["ranking"]}


def test_each_kind_of_failure_forfeits_its_games_and_disturbs_no_other(ink):
    once = "if count == 5 and not os.path.exists('{0}'):\n    open('{0}', 'w').close()\n    {1}"
    entries = {
        program("sound.py"): {},
        program("loud.py", "print('x' * 70_000); print('y' * 70_000, end='', file=sys.stderr)"): {},
        program("exits.py", once.format("exited", "sys.exit('tired')")): {"exit": 1},
        program("illegal.py", once.format("cheated", "move = 'take 9'")): {"illegal": 1},
        program("greedy.py", once.format("ate", "kept = b'x' * (150 << 20); time.sleep(50)")): {"memory": 1},
        "exec:no-such-program": {"load": 3},
    }
    ran = ink(f"{CONTEST} --games 3 --seed 0 --memory-mb 100 --logs logs", *entries)
    rows, (sound, loud, exits, *_) = by_name(ran.json), entries
    assert {name: row["causes"] for name, row in rows.items()} == entries
    assert all(row["games"] == 3 and row["forfeits"] == sum(row["causes"].values()) for row in rows.values())
    assert rows[sound]["rank"] == rows[loud]["rank"] == 1 and rows["exec:no-such-program"]["rank"] == 6
    assert rows[exits]["first_forfeit"]["printed"] == "tired\n"
    assert "xxx" not in ran.err and "bytes are left out" in rows[loud]["printed"]
    assert sorted(len(log.read_text()) for log in Path("logs").iterdir()) == [6, len(rows[loud]["printed"])]
    assert ContestDocument(**ran.json) and read_document(ran.json)


def test_an_entry_that_always_hangs_is_seldom_tried(ink):
    hangs = program("hangs.py", "time.sleep(99 * (count > 0))", setup="print('start', file=sys.stderr)")
    (row,) = ink("contest --json --games 200 --move-seconds 0.05 --bank-seconds 0", hangs).json["ranking"]
    assert row["causes"] == {"time": 8, "skipped": 192} and row["printed"].count("start") == 8


def test_an_error_costs_one_game_unless_an_entry_has_nothing_else(ink, monkeypatch):
    monkeypatch.setattr("ink_agents.evaluation.contests.entry.PATIENCE", 1)
    monkeypatch.setattr("ink_agents.evaluation.contests.entry.PATIENCE_WITH_ERRORS", 3)
    starts = "open('starts', 'a').write('.')\nif len(open('starts').read()) <= 2: sys.exit()"
    twice, always = program("twice.py", PASSING, setup=starts), program("always.py", "sys.exit()")
    rows = by_name(ink(f"{CONTEST} --games 8", twice, always).json)
    assert rows[twice]["causes"] == {"exit": 2} and rows[always]["causes"] == {"exit": 4, "skipped": 4}


def test_a_start_that_hangs_twice_is_not_waited_for_as_long_again(ink):
    hangs = program("p.py", setup="time.sleep(99)")
    ink("contest --games 3 --load-seconds 0.3 --move-seconds 0.01 --bank-seconds 0 --store s.jsonl", hangs)
    waits = re.findall(r"more than (\S+) s to load", Path("s.jsonl").read_text())
    assert waits == ["0.3", "0.3", "0.1"]


def test_an_entry_that_recovers_plays_on(ink):
    starts = "open('starts', 'a').write('.')\nhungry = len(open('starts').read()) <= 5"
    entry = program("p.py", f"if hungry: kept = b'x' * (60 << 20); time.sleep(50)\n{PASSING}", setup=starts)
    (row,) = ink(f"{CONTEST} --games 12 --memory-mb 40", entry).json["ranking"]
    assert row["causes"] == {"memory": 5, "skipped": 4}


@pytest.mark.slow
def test_a_python_entry_gets_a_new_process_after_a_forfeit_and_sees_nothing_hidden(ink):
    Path("mine").mkdir()
    Path("mine/helper.py").write_text("games = []")
    Path("mine/agent.py").write_text(
        "import json, sys, helper, ink_agents\n"
        "assert not hasattr(sys, 'was_here'), 'like torch.set_num_interop_threads, it works once'\n"
        "sys.was_here = True\n"
        "own = ink_agents.load('heuristic')\n"
        "def agent(game):\n"
        "    print('thinking')\n"
        "    open('seen', 'a').write(json.dumps([game.seed, sys.argv, game.record()]) + '\\n')\n"
        "    helper.games += [0] * (len(game.history) == 1)\n"
        "    assert len(helper.games) < 3, 'worn out'\n"
        "    return own.choose(game)\n"
    )
    seed = 987654321
    document = ink(f"{CONTEST} mine/agent.py --games 4 --seed {seed} --store s.jsonl").json
    (row,), first = document["ranking"], document["ranking"][0]["first_forfeit"]
    assert row["causes"] == {"error": 1} and (first["game"], first["seed"]) == (2, seed + 2)
    assert "worn out" in first["message"] and "agent.py, line 9" in first["message"]
    assert f"--seed {seed} --games 3" in first["command"]
    bottles = ink_agents.evaluate("heuristic", level="principiante", games=4, seed=seed)["results"][0][
        "per_game"
    ]
    assert row["mean_bottles_left"] == (sum(bottles["bottles_left"]) - bottles["bottles_left"][2] + 24) / 4

    seen = Path("mine/seen").read_text()
    true_ends = [Game(seed + number).record()["deal"]["bag"][-20:] for number in range(4)]
    assert str(seed)[:-1] not in seen
    assert all(json.loads(line)[2]["deal"]["bag"][-20:] not in true_ends for line in seen.splitlines())


@pytest.mark.slow
def test_a_policy_of_the_draft_with_a_memory_plays_as_in_its_environment(ink):
    Path("policy.py").write_text(
        "import numpy as np, ink_env\n"
        "class agent:\n"
        "    encoding = ink_env.Task.of('InkDraft-v0').encoding\n"
        "    def act(self, observations, masks, memory):\n"
        "        steps = np.zeros(len(masks), int) if memory is None else memory + 1\n"
        "        return (steps * 5 + 2) % 6, steps\n"
    )
    (own,) = ink_agents.evaluate("policy.py", env="InkDraft-v0", level="novel", games=6, seed=0)["results"]
    (entered,) = ink(f"{CONTEST} policy.py --level novel --games 6 --seed 0").json["results"]
    assert (entered["bottles_left"], entered["mean_turns"]) == (own["bottles_left"], own["mean_turns"])


@pytest.mark.parametrize("table", ["", "--players 2"])
def test_the_command_of_a_forfeit_repeats_it(ink, table):
    # A table's deal follows from the entries' names, which hold the path of Python, so no deal is assumed.
    fussy = program("a b.py", FAILS_IN_ITS_THIRD_DEAL, "starts = 0")
    ran = ink(f"{CONTEST} --games 8 --seed 2 {table}", fussy, program("p.py", PASSING))
    first = by_name(ran.json)[fussy]["first_forfeit"]
    again = by_name(ink("contest --json", *words_of(first["command"])[2:]).json)[fussy]["first_forfeit"]
    assert first["game"] > 0 and again == first


def test_the_ranking_says_which_neighbours_differ(ink):
    Path("easy.toml").write_text(
        STANDARD_FILE.read_text()
        .replace("palette_bottles = 12", "palette_bottles = 0")
        .replace("wild_bottles = 12", "wild_bottles = 1")
    )
    entries = program("idle.py", PASSING), program("a.py"), program("b.py")
    document = ink(f"{CONTEST} --games 30 --seed 0 --components easy.toml", *entries).json
    assert [(row["agent"], row["rank"], row["differs_from_next"]) for row in document["ranking"]] == [
        (entries[1], 1, False),
        (entries[2], 1, True),
        (entries[0], 3, None),
    ]
    alone = ink_agents.evaluate(entries[1], level="principiante", games=30, seed=0, components="easy.toml")
    assert (
        document["ranking"][0]["wins"] == document["paired"][1]["only_first"] == alone["results"][0]["wins"]
    )


def test_at_tables_each_entry_has_each_seat_and_a_forfeit_cannot_win(ink):
    seats = "position['turn'] > 1 or open(sys.argv[0] + '.seats', 'a').write(str(position['player']))\n"
    entries = [program(f"{name}.py", seats + PASSING) for name in "abc"] + [program("quits.py", "sys.exit()")]
    tables = f"{CONTEST} --players 3 --games 5 --seed 0"
    one, other = (ink(tables.replace("--workers 2", f"--workers {n}"), *entries).json for n in (1, 3))
    assert one["ranking"] == other["ranking"] and {row["games"] for row in one["ranking"]} == {6}
    assert sum(row["win_rate"] * 6 for row in one["ranking"]) == pytest.approx(8)  # a win for each table
    assert [by_name(one)[entries[3]][key] for key in ("rank", "win_rate", "forfeits")] == [4, 0, 6]
    played = Path("a.py.seats").read_text()  # in two contests
    assert sorted(played) == sorted("012" * 4)


def test_the_deals_are_fresh_and_printed(ink):
    entry = program("p.py", PASSING)
    one, other = (ink(f"{CONTEST} --games 1", entry).json for _ in range(2))
    assert one["deals"]["first_seed"] != other["deals"]["first_seed"]
    assert f"--seed {one['deals']['first_seed']}" in one["command"]
    assert "on seed 5." in ink("contest --games 1 --seed 5 --move-seconds 60", entry).out


def test_a_store_keeps_the_deals_and_the_games_of_entries_that_are_the_same(ink):
    def games_played(*entries, games=2, flags="--resume"):
        Path("played").write_text("")
        document = ink(f"{CONTEST} --games {games} --store s.jsonl {flags} --", *entries).json
        seeds.add(document["deals"]["first_seed"])
        return "".join(sorted(Path("played").read_text()))

    def entry(name, more=""):
        return program(
            f"{name}.py", f"position['turn'] == 2 and open('played', 'a').write('{name}')\n{PASSING}{more}"
        )

    seeds = set()
    assert games_played(entry("a")) == "aa"
    assert games_played(entry("a"), entry("b")) == "bb"
    with open("s.jsonl", "a") as store:
        store.write('{"rules": "cut o')
    assert games_played(entry("a"), entry("b", " # edited"), games=3) == "abbb"
    assert games_played(entry("a"), entry("b", " # edited"), flags="") == "aabb"
    assert len(seeds) == 1


def test_an_entry_whose_helper_was_mended_plays_again_unless_it_is_vouched_for(ink):
    def forfeits(flags):
        document = ink(f"{CONTEST} mine.py --games 1 --store s.jsonl {flags}").json
        return {row["agent"]: row["forfeits"] for row in document["ranking"]}["mine.py"]

    Path("mine.py").write_text("import helper\nagent = lambda game: helper.MOVE")
    Path("helper.py").write_text("MOVE = 'no move'")
    assert forfeits("--resume") == 1
    Path("helper.py").write_text("MOVE = 'pass'")
    assert forfeits("--resume") == 1
    assert forfeits("--resume --again mine.py") == forfeits("--resume") == 0
    Path("helper.py").write_text("MOVE = 'no move again'")
    assert forfeits("") == 1


def test_an_entry_may_have_a_memory_and_a_wrap(ink):
    Path("mine.py").write_text(
        "import gymnasium, numpy as np\n"
        "def agent(observations, masks, memory):\n"
        "    assert observations.dtype == np.float32\n"
        "    steps = np.zeros(len(masks), int) if memory is None else memory + 1\n"
        "    return [np.flatnonzero(mask)[step % mask.sum()] for mask, step in zip(masks, steps)], steps\n"
        "agent.wrap = lambda env: gymnasium.wrappers.DtypeObservation(env, np.float32)\n"
    )
    [row] = ink(f"{CONTEST} mine.py --games 3 --seed 5").json["ranking"]
    [result] = ink_agents.evaluate("mine.py", level="principiante", games=3, seed=5)["results"]
    assert row["forfeits"] == 0 and row["mean_bottles_left"] == result["mean_bottles_left"] < 24


def test_the_sample_of_a_store_still_opens_and_other_files_are_left_alone(ink):
    shutil.copy(SAMPLES / "contest-store-1.jsonl", "s.jsonl")
    assert ink(f"{CONTEST} --games 1 --store s.jsonl exec:false").json["deals"]["first_seed"] == 11
    shutil.copy(SAMPLES / "eval-store-1.jsonl", "other.jsonl")
    assert "not a store of `ink contest`" in ink("contest exec:false --store other.jsonl", status=2).err
    with open("s.jsonl", "a") as store:
        store.write('{"rules": "", "seed": 1, "seats": [{"entry": 3}]}\n')
    assert "line 6 is damaged" in ink("contest exec:false --store s.jsonl", status=2).err


def test_the_sample_of_format_2_is_reused(ink):
    shutil.copy(SAMPLES / "contest-store-2.jsonl", "s.jsonl")
    assert (
        ink("contest random --json --move-seconds 60 --games 1 --store s.jsonl").json["deals"]["first_seed"]
        == 11
    )
    assert Path("s.jsonl").read_bytes() == (SAMPLES / "contest-store-2.jsonl").read_bytes()


@pytest.mark.parametrize(
    ("release", "cause", "options", "is_reused"),
    [
        ("0.3.0", "exit", "", True),
        ("0.3.0", "time", "", False),
        ("0.3.0", "memory", "", False),
        ("today", "time", "", True),
        ("today", "time", "--bank-seconds 9", False),
    ],
)
def test_a_stored_forfeit_stands_only_under_the_same_limits(ink, release, cause, options, is_reused):
    entry, contest = program("p.py", "sys.exit()"), f"{CONTEST} --games 1 --store s.jsonl --resume"
    ink(contest, entry)
    header, game = map(json.loads, Path("s.jsonl").read_text().splitlines())
    game["seats"][0]["score"]["forfeit"]["cause"] = cause
    if release == "0.3.0":
        header["format"], game["rules"] = 1, f"0.3.0 {game['rules']}"
        del game["bank_seconds"]
    Path("s.jsonl").write_text(f"{json.dumps(header)}\n{json.dumps(game)}\n")
    assert ("games come from" in ink(f"{contest} {options}", entry).err) == is_reused


def test_names_and_printing_stay_text(ink):
    name = "=<img src=x onerror=alert(1)>"
    marked = program("p.py", "sys.exit('\\x1b[2J<script>alert(2)</script>')")
    ran = ink("contest --games 1 --report r.html --csv r.csv", f"exec:{name}", marked)
    page = Path("r.html").read_text()
    assert "<img src=x" not in page and "&lt;img src=x" in page and "<script" not in page
    assert "\x1b" not in ran.out + page
    document = ink("contest --games 1 --json", marked).json
    document["ranking"][0]["agent"] = name
    assert next(csv.DictReader(ranking_csv(document).splitlines()))["agent"] == f"'{name}"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--move-seconds 0", "the seconds for a move must be a number above 0"),
        ("--move-seconds nan", "the seconds for a move must be"),
        ("--bank-seconds -1", "the seconds in the bank must be"),
        ("--games 0", "the number of games"),
        ("--players 2", "takes 2 to 100 entries, not 1"),
        ("--players 2 --level novel", "only a solo game has a level"),
        ("--workers 0", "workers must be"),
        ("--report agent.py", "also an input"),
    ],
)
def test_bad_options_are_refused_before_any_game(ink, options, message):
    Path("agent.py").write_text("open('ran', 'w')")
    assert message in ink(f"contest agent.py {options}", status=2).err
    assert not Path("ran").exists()


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "darwin", reason="macOS does not tell whose an orphan was")
@pytest.mark.parametrize("ending", ["interrupted", "killed"])
def test_no_process_outlives_the_command(ending):
    command = [*processes.INK, *CONTEST.split(), program("p.py", "time.sleep(200)", setup=DAEMON)]
    with processes.in_a_terminal(command, stderr=subprocess.PIPE) as contest:
        wait_until(lambda: len(noted_pids()) == 2)
        assert len(still_running()) == 2
        if ending == "killed":
            contest.kill()
        else:
            processes.press_ctrl_c(contest)
            assert contest.wait(60) == 130
        wait_until(lambda: not still_running(), 30)
