"""Stores, studies, searches and runs of release 0.3.0 that involve a user's own code."""

import contextlib
import json
import pickle
import sqlite3
import sys
import tarfile
from pathlib import Path

import pytest

from ink_agents.runs import read_metrics
from tests.evaluation.conftest import in_a_scratch_folder, ink  # noqa: F401
from tests.released.write_user_samples import COMMANDS, FEW, OURS

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def unpacked(in_a_scratch_folder):  # noqa: F811
    with tarfile.open(Path(__file__).with_name("0.3.0") / "users.tar.xz") as archive:
        archive.extractall(filter="data")
    yield
    for name in ("helper", "copycat", "pay"):
        sys.modules.pop(name, None)


def games_in(store):
    return [line for line in Path(store).read_text().splitlines() if '"seeds"' in line or '"seats"' in line]


@pytest.mark.parametrize(
    ("command", "agents"),
    [(COMMANDS["ours"].replace("zero@", "zero-v1@"), len(OURS.split())), (COMMANDS["draft"], 2)]
    + [(f"{COMMANDS[name]} --resume", 1) for name in ("mine", "partner")],
)
def test_stored_games_are_reused(ink, command, agents):  # noqa: F811
    before = games_in("games.store")
    for _ in range(2):
        assert ink(command).err.count("note: 2 games of") == agents
    assert games_in("games.store") == before


def test_the_games_of_a_name_that_has_moved_on_are_played_again(ink):  # noqa: F811
    before = games_in("games.store")
    assert "note: 2 games of" not in ink(f"eval zero@0 {FEW} --store games.store --resume").err
    assert len(games_in("games.store")) > len(before)


@pytest.mark.parametrize("name", ["mine", "partner"])
def test_the_games_of_own_code_are_played_again_without_a_word_from_the_user(ink, name):  # noqa: F811
    before = games_in("games.store")
    assert "--resume" in ink(COMMANDS[name]).err
    assert len(games_in("games.store")) > len(before)


def test_a_contest_goes_on(ink):  # noqa: F811
    before = games_in("contest.store")
    ink(COMMANDS["contest"], "--resume")
    assert games_in("contest.store") == before
    ink(COMMANDS["contest"])
    assert len(games_in("contest.store")) == len(before) + 2


def test_a_study_goes_on(ink):  # noqa: F811
    then = json.loads(Path("study/results.json").read_text())
    assert "--resume" in ink(COMMANDS["study"], status=2).err
    assert "Training" not in ink(COMMANDS["study"], "--resume").err
    now = json.loads(Path("study/results.json").read_text())
    assert [row["per_game"] for row in now["results"]] == [row["per_game"] for row in then["results"]]


def test_a_search_goes_on(ink):  # noqa: F811
    with contextlib.closing(sqlite3.connect(next(Path("search").glob("*.db")))) as database, database:
        [[stored]] = database.execute("select value_json from study_user_attributes")
        # A search names its code by absolute paths, and the sample was written in another folder.
        stored = json.loads(stored)
        for key in ("algorithm", "reward"):
            stored["config"][key] = str(Path(Path(stored["config"][key]).name).absolute())
        database.execute("update study_user_attributes set value_json = ?", [json.dumps(stored)])
    more = COMMANDS["search"].replace("--trials 1", "--trials 2")
    assert "--resume" in ink(more, status=2).err
    ink(more, "--resume")
    assert len(list(Path("search").glob("*/run.json"))) == 2


def test_a_run_goes_on(ink):  # noqa: F811
    ink(COMMANDS["run"], "--resume", "--steps", "200")
    assert [row["steps"] for row in read_metrics("run")] == [100, 200]


def test_pickled_opponents_play_the_same_moves():
    expected = json.loads(Path("expected.json").read_text())
    for name, env in pickle.loads(Path("opponents.pickle").read_bytes()).items():
        env.reset(seed=0)
        assert env.game.record()["moves"] == expected[name]
