import json
import os
import subprocess
import time
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import ink_agents
from ink_agents.matches.exploration import Exploration
from ink_env import Batch, Game, Task
from ink_env.core.actions import VERBS
from ink_env.seeds import derive
from tests import processes
from tests.processes import INK


def records(path="o.jsonl"):
    return [json.loads(line) for line in Path(path).read_text().splitlines()]


@pytest.mark.parametrize("players", [1, 4])
@pytest.mark.slow
def test_records_are_those_that_a_game_would_write(ink, players):
    ink(f"rollout greedy --epsilon 0.3 --out o.jsonl --players {players} --games {240 // players} --seed 7")
    verbs = set()
    for seed, record in enumerate(records(), 7):
        game = Game(seed, players=players)
        for move in record["moves"]:
            game.play(move)
            verbs.add(move.split()[0])
        assert game.over
        assert game.record().items() <= record.items()
        assert (record["seed"], record["winners"]) == (seed, game.winners)
        assert record["bottles_left"] == game.bottles_left
    assert verbs >= {verb.name for verb in VERBS} - {"donate", "smudge", "fill"}


def test_a_record_carries_other_components(ink, small_box):
    ink("rollout heuristic --out o.jsonl --games 1 --components", small_box)
    Path(small_box).unlink()
    assert "12 palette" in ink("replay o.jsonl").out
    assert Game.from_record(records()[0]).components.wild_bottles == 4


@pytest.mark.parametrize(
    ("agent", "exploration"),
    [
        ("heuristic", Exploration(epsilon=0.4)),
        ("heuristic", Exploration(temperature=0.1)),
        ("random", Exploration(epsilon=0.1)),
    ],
)
def test_an_action_is_played_as_often_as_its_probability_says(agent, exploration):
    agent, batch, keys = ink_agents.load(agent), Batch(1, seed=2).copy([0] * 3000), derive(0, range(3000))
    actions = agent.decide(batch, keys)
    probabilities = exploration.apply(agent, Task().encoding, batch, keys, actions)
    stated = dict(zip(actions.tolist(), probabilities.tolist(), strict=True))
    assert len(stated) > 2
    assert len(set(zip(actions, probabilities, strict=True))) == len(stated)
    assert sum(stated.values()) == pytest.approx(1, abs=0.003)
    for action, count in Counter(actions.tolist()).items():
        assert count / 3000 == pytest.approx(stated[action], abs=0.03)


def test_no_exploration_in_effect_plays_the_agents_own_game(ink):
    ink("rollout heuristic --games 2 --out plain.jsonl")
    ink("rollout heuristic --games 2 --out o.jsonl --epsilon 0")
    for plain, explored in zip(records("plain.jsonl"), records(), strict=True):
        assert explored["moves"] == plain["moves"]
        assert explored["probabilities"] == [1] * len(plain["moves"])


def test_an_exploring_game_can_be_played_again_alone(ink):
    ink("rollout heuristic random --games 4 --out all.jsonl --temperature 0.2")
    ink("rollout heuristic random --games 1 --seed 3 --out o.jsonl --temperature 0.2")
    assert records() == records("all.jsonl")[3:]
    assert np.std(records()[0]["probabilities"]) > 0


def test_an_agent_without_scores_cannot_use_a_temperature(ink, mine):
    mine("def agent(game): return 'pass'")
    assert "does not score" in ink("rollout mine:agent --out o.jsonl --temperature 1", status=2).err
    assert not Path("o.jsonl").exists()


def test_a_whole_rollout_replaces_an_earlier_file(ink, tmp_path):
    ink("rollout random --games 3 --out o.jsonl")
    ink("rollout random --games 2 --out o.jsonl")
    assert len(records()) == 2
    assert [path.name for path in tmp_path.iterdir()] == ["o.jsonl"]


@processes.limits_file_size
@pytest.mark.slow
def test_a_full_disk_leaves_whole_games_and_the_earlier_file(tmp_path):
    script = (
        "import resource, sys\nfrom ink_agents.cli.main import main\n"
        "resource.setrlimit(resource.RLIMIT_FSIZE, (1_000_000, 1_000_000))\n"
        "print([main(f'rollout random --games 900 --seed {s} --out o.jsonl'.split()) for s in (0, 5)])"
    )
    ran = processes.python(script)
    assert ran.stdout == "[2, 2]\n"
    assert "o.jsonl: cannot write it" in ran.stderr
    (partial,) = tmp_path.glob("*.partial")
    for path, first in (("o.jsonl", 0), (partial, 5)):
        seeds = [record["seed"] for record in records(path)]
        assert len(seeds) > 300
        assert seeds == list(range(first, first + len(seeds)))


@pytest.mark.slow
@pytest.mark.parametrize("words", ["rollout random --games 1000000000 --out -", "components export"])
def test_a_closed_pipe_ends_the_command_quietly(words):
    with processes.started([*INK, *words.split()], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert b"rror" not in process.stderr.read()
    assert process.returncode == 141


@pytest.mark.slow
def test_ctrl_c_keeps_the_finished_games_and_ends_the_workers():
    line = [*INK, "rollout", "random", "--games", "1000000000", "--out", "o.jsonl", "--workers", "2"]
    with processes.in_a_terminal(line, stderr=subprocess.PIPE) as process:
        while process.poll() is None and not (Path("o.jsonl").exists() and Path("o.jsonl").stat().st_size):
            time.sleep(0.05)
        processes.press_ctrl_c(process)
        errors = process.stderr.read()  # ends only when the workers, which share the pipe, have ended
    assert process.returncode == 130
    assert b"Traceback" not in errors
    seeds = [record["seed"] for record in records()]
    assert seeds == list(range(len(seeds))) != []


def test_a_replay_shows_every_move_and_the_final_table(ink):
    ink("rollout heuristic --games 3 --out o.jsonl --players 2")
    shown, record = ink("replay o.jsonl --game 2").out, records()[2]
    turns = [line.partition(": ")[2] for line in shown.splitlines() if line.startswith("> ")]
    assert "; ".join(turns) == "; ".join(record["moves"])
    assert str(Game.from_record(record)) in shown
    assert "counted from 0 to 2" in ink("replay o.jsonl --game 3", status=2).err


def test_a_file_that_was_cut_off_yields_its_whole_games_and_names_the_line(ink):
    ink("rollout random --games 3 --out o.jsonl")
    Path("o.jsonl").write_bytes(Path("o.jsonl").read_bytes()[:-40])
    for line in ("replay o.jsonl", "replay o.jsonl --list"):
        ran = ink(line, status=2)
        assert "game 0 (" in ran.out and "game 1 (" in ran.out
        assert "o.jsonl, line 3: the record is cut off" in ran.err
    ink("replay o.jsonl --game 1")


def test_an_illegal_move_in_a_file_is_placed(ink):
    Path("o.jsonl").write_text("\n" + json.dumps(Game(1).record() | {"moves": ["pass", "done"]}))
    assert "o.jsonl, line 2: move 2" in ink("replay o.jsonl", status=2).err


def test_a_replay_can_be_a_gif(ink):
    Path("o.jsonl").write_text(json.dumps(Game(1).record() | {"moves": ["take 1", "place 0,2 0"]}))
    assert "unfinished" in ink("replay o.jsonl --gif game.gif").out
    with Image.open("game.gif") as image:
        assert image.n_frames > 1


@pytest.mark.slow
def test_with_numba_switched_off_an_empty_cache_gives_a_message(tmp_path):
    settings = {"NUMBA_DISABLE_JIT": "1", "INK_CACHE_DIR": str(tmp_path)}
    ran = processes.run([*INK, "rollout", "random", "--out", "-"], env=os.environ | settings)
    assert ran.returncode == 2
    assert "NUMBA_DISABLE_JIT" in ran.stderr and "Traceback" not in ran.stderr
