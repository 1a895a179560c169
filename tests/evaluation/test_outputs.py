"""No command replaces what it reads, or mixes its output with another's."""

import contextlib
import os
import shutil
import sys
import time
from pathlib import Path

import pytest

from ink_agents.registry import TRAINED
from tests import processes

MINE = """
    from helper import FIRST

    class Mine:
        def __init__(self):
            open("model.bin").close()

        def choose(self, game):
            return game.legal_moves()[FIRST]
"""


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.fixture
def inputs(mine, small_box):
    mine(MINE)
    Path("helper.py").write_text("FIRST = 0")
    Path("model.bin").write_text("weights")
    os.mkdir("run")
    Path("run/run.json").write_text("{}")
    shutil.copy(TRAINED / "value-v1.safetensors", "run/last.safetensors")
    os.rename(small_box, "box.toml")
    os.link("box.toml", "hard")
    with contextlib.suppress(OSError):
        os.symlink("run", "soft")
    yield
    sys.modules.pop("helper", None)


@pytest.mark.parametrize(
    ("line", "output"),
    [
        ("rollout mine.py:Mine", "mine.py"),
        ("rollout random mine:Mine", "./mine.py"),
        ("rollout mine:Mine", "helper.py"),
        ("rollout run", "run/last.safetensors"),
        ("rollout run", "run/best.safetensors"),
        ("rollout run@6000", "soft/last.safetensors"),
        ("rollout run/last.safetensors", "run/run.json"),
        ("rollout random --components box.toml", "hard"),
        ("components sheet box.toml", "hard"),
        ("dataset hard", "box.toml"),
    ],
)
def test_an_input_is_never_replaced_however_it_is_named(ink, inputs, line, output):
    if not Path(output).parent.exists():
        pytest.skip("on Windows, making a symbolic link needs a right that this user lacks")
    before = contents()
    assert "also an input" in ink(f"{line} --out {output}", status=2).err
    assert contents() == before


def test_other_files_may_be_written_into_a_run_directory_again_and_again(ink, inputs):
    for _ in range(2):
        ink("rollout run --games 1 --out run/games.jsonl")


@pytest.mark.parametrize("line", ["rollout random --games 1", "components export --force"])
def test_a_write_protected_file_stays(ink, line):
    Path("kept").write_text("mine")
    os.chmod("kept", 0o444)
    assert "write-protected" in ink(f"{line} --out kept", status=2).err
    assert contents() == {Path("kept"): b"mine"}


@pytest.mark.slow
def test_a_second_rollout_to_a_file_is_refused_until_the_first_is_killed(ink, mine):
    mine("import time\ndef slow(game): time.sleep(100)")
    with processes.started([*processes.INK, "rollout", "mine:slow", "--out", "o.jsonl"]) as first:
        while not Path("o.jsonl").exists():
            assert first.poll() is None
            time.sleep(0.02)
        assert "another process is writing it" in ink("rollout random --out o.jsonl", status=2).err
        assert Path("o.jsonl").read_bytes() == b""
    ink("rollout random --games 1 --out whole.jsonl")
    shutil.copy("whole.jsonl", "o.jsonl")
    assert "still running, or was killed" in ink("replay o.jsonl --list").err
    ink("rollout random --games 1 --out o.jsonl")
    assert ink("replay o.jsonl --list").err == ""
