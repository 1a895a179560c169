"""`exec:COMMAND` and `file.py`, where any agent is named."""

import gc
import json
import os
import pickle
import shlex
import shutil
import sys
from pathlib import Path

import gymnasium
import pytest

import ink_agents
from ink_agents.adapters.programs import agent as programs
from ink_agents.adapters.programs.protocol import in_folder, words_of
from ink_agents.evaluation.contests import rules
from ink_env import Game, InkError
from tests import processes
from tests.contests.entries import DAEMON, noted_pids, program, still_running, unflushed, wait_until

SAME_IN_PYTHON = """
def agent(game):
    moves = game.legal_moves()
    return next((move for move in moves if move.startswith("complete")), moves[0])
"""
NOVEL = {"level": "novel", "games": 3}


def test_a_program_plays_the_games_of_the_same_agent_in_python(capsys):
    Path("same.py").write_text(SAME_IN_PYTHON)
    chatty = program("p.py", "print('{so}', count); print('why', file=sys.stderr); print('.', end='')")
    results = ink_agents.evaluate([chatty, "same.py", "same.py:agent"], **NOVEL)["results"]
    assert [result["agent"] for result in results] == [chatty, "same.py", "same.py:agent"]
    assert results[0]["per_game"] == results[1]["per_game"] == results[2]["per_game"]
    printed = capsys.readouterr()
    assert not printed.out and "why\n" in printed.err and "{so} 5\n" in printed.err


def test_a_program_is_told_the_position_and_its_moves_and_no_more():
    agent, game = ink_agents.load(program("p.py", "open('told', 'w').write(line)")), Game(5, players=3)
    assert pickle.loads(pickle.dumps(agent)).choose(game) == agent.choose(game) == "take 1"
    told = json.loads(Path("told").read_text())
    assert 0 <= told.pop("key") < 2**31
    assert told == {"position": game.position(), "moves": game.legal_moves(), "seconds": None}


def test_a_program_can_be_a_partner():
    env = gymnasium.make("ink_env:InkDraft-v0", partner=program("p.py"))
    env.reset(seed=0)
    env.step(0)
    assert env.unwrapped.game.turn == 2


@pytest.mark.parametrize(
    ("step", "message"),
    [
        ("sys.exit('no heart for it')", "exited with status 1, after it printed:\nno heart for it"),
        ("move = 'take 9'", "gave no legal move: 'take 9' is illegal"),
        ("move = None", "a move is a short text"),
        ("print(move, flush=True); continue", "wrote 'take 1' and then nothing"),
    ],
)
def test_a_program_that_fails_is_named_with_its_seed_and_the_cause(monkeypatch, step, message):
    monkeypatch.setattr(programs, "SECONDS_AFTER_A_STRAY_LINE", 0.1)
    with pytest.raises(InkError, match=f"seed 7 .*{message}"):
        ink_agents.evaluate(program("p.py", step), seed=7, **NOVEL)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("exec:", "a command must follow"),
        ("exec:-C somewhere", "a command must follow"),
        ("exec:-C nowhere node", "nowhere' was not found"),
        ("exec:node 'a", "no closing quotation"),
        ("exec:no-such-program x", "'no-such-program' was not found"),
        ("exec:./empty.py", "is not executable"),
        ("empty.py", "there is no attribute 'agent'"),
        ("gone/agent.py", "cannot import gone/agent.py: FileNotFoundError"),
    ],
)
def test_a_name_that_is_at_fault_is_refused(name, message):
    Path("empty.py").touch()
    with pytest.raises(InkError, match=message):
        ink_agents.load(name)


def test_a_program_that_does_not_flush_is_soon_told_so(monkeypatch, capsys):
    monkeypatch.setattr(programs, "SECONDS_UNTIL_A_HINT", 0.1)
    monkeypatch.setattr(programs, "SECONDS_TO_ANSWER", 0.5)
    with pytest.raises(InkError, match=r"gave no answer .* does not flush"):
        ink_agents.load(unflushed("silent.py")).choose(Game(0))
    assert capsys.readouterr().err.count("does not flush") == 1


def test_a_program_that_leaves_out_the_line_end_is_told_so(monkeypatch):
    step = """if count: print(json.dumps({"move": move}), end="", flush=True); continue"""
    agent = ink_agents.load(program("p.py", step))
    agent.choose(Game(0))
    monkeypatch.setattr(programs, "SECONDS_TO_ANSWER", 1)
    with pytest.raises(InkError, match="with no line end"):
        agent.choose(Game(0))


@pytest.mark.parametrize(
    ("separator", "command", "words"),
    [
        ("/", r"node my\ entry.js '#1' a#b", ["node", "my entry.js", "#1", "a#b"]),
        ("\\", r"C:\node\node.exe ada\entry.js", [r"C:\node\node.exe", r"ada\entry.js"]),
        ("\\", r""""C:\O'Neil\a b.exe" "\\host\d\" 'x y' """, [r"C:\O'Neil\a b.exe", "\\\\host\\d\\", "x y"]),
    ],
)
def test_a_backslash_escapes_nothing_where_it_separates_folders(monkeypatch, separator, command, words):
    with monkeypatch.context() as patch:
        patch.setattr(os, "sep", separator)
        found = words_of(f"exec:{command}")
    assert found == words


def test_a_program_can_be_run_from_another_folder():
    program("my study/p.py", "move = open('move').read()")
    Path("my study/move").write_text("pass")
    name = f"exec:{shlex.quote(sys.executable)} p.py"
    agent = ink_agents.load(in_folder(name, "my study"))
    assert agent.choose(Game(0)) == "pass" and os.path.abspath("my study/p.py") in agent.named_files
    assert in_folder(name, ".") == name
    assert words_of(in_folder("exec:-C b node", "a")) == ["-C", os.path.join("a", "b"), "node"]


def test_a_program_is_known_by_its_files_and_they_are_not_overwritten(ink):
    names = [program("p.py")] * 2
    first, again = (ink_agents.evaluate(name, **NOVEL)["agents"][0]["fingerprint"] for name in names)
    edited = ink_agents.evaluate(program("p.py", "pass"), **NOVEL)["agents"][0]["fingerprint"]
    assert first == again != edited
    assert "also an input" in ink("eval --csv p.py", names[0], status=2).err


@pytest.mark.skipif(sys.platform == "darwin", reason="macOS does not tell whose an orphan was")
def test_a_program_ends_with_its_agent():
    agent = ink_agents.load(program("p.py", setup=DAEMON))
    agent.choose(Game(0))
    wait_until(lambda: len(noted_pids()) == 2)
    assert len(still_running()) == 2
    del agent
    gc.collect()
    assert not still_running()


@pytest.mark.skipif(not shutil.which("node"), reason="node is not installed")
def test_the_example_in_javascript_plays_whole_games_and_repeats_them():
    entry = f"exec:node {shlex.quote(str(Path(__file__).parents[2] / 'examples' / 'entry.js'))}"
    one, other = (ink_agents.evaluate(entry, **NOVEL)["results"][0] for _ in range(2))
    assert one["per_game"] == other["per_game"] and one["mean_bottles_left"] < 24


def test_the_limits_in_a_message_are_checked_and_kept(monkeypatch):
    monkeypatch.setattr(rules, "_told", None)
    rules.take_limits({"limits": {"move_seconds": 2, "bank_seconds": 0.5, "a_later_key": 1}})
    assert ink_agents.contest_limits() == rules.Limits(move_seconds=2, bank_seconds=0.5)
    with pytest.raises(InkError, match="seconds"):
        rules.take_limits({"limits": {"move_seconds": -1}})
    rules.take_limits({"seconds": None})
    assert ink_agents.contest_limits() is None


@pytest.mark.slow
def test_a_served_agent_plays_as_it_does_at_home():
    served = f"exec:{shlex.join([*processes.INK, 'serve', 'heuristic'])}"
    results = ink_agents.evaluate([served, "heuristic"], **NOVEL)["results"]
    assert results[0]["per_game"] == results[1]["per_game"]
