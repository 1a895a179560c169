"""What is named is what runs, and a store returns only the games of that very agent and task."""

import json
import os
import pickle
import sys
import textwrap
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import ink_agents
from ink_agents.adapters.importing import import_reward
from ink_agents.loading import weights_of
from ink_agents.opponents import AgainstAgents
from ink_agents.weights import load_weights, save_weights
from ink_env import Game

FIRST, LAST = "take 1", "pass"
WAYS_TO_IMPORT = [
    "import helper\ndef agent(game): return game.legal_moves()[helper.PLACE]",
    "def agent(game):\n    from helper import PLACE\n    return game.legal_moves()[PLACE]",
    "import importlib\ndef agent(game): return game.legal_moves()[importlib.import_module('helper').PLACE]",
]


def write(path, text):
    """Leaves the time of an earlier file, as an edit within one second does."""
    path = Path(path)
    before = path.stat() if path.exists() else None
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(textwrap.dedent(text))
    if before:
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def steps(*agents, **options):
    document = ink_agents.evaluate(list(agents), **{"level": "maestro", "games": 2} | options)
    return [result["per_game"]["steps"] for result in document["results"]]


def passes(found):
    return [each == [10, 10] for each in found]


def test_agents_on_two_threads_keep_their_own_helpers():
    for folder, move in (("good", FIRST), ("idle", LAST)):
        source = (
            "import time\ndef agent(game):\n    time.sleep(0.002)\n    import helper\n    return helper.MOVE"
        )
        write(f"{folder}/agent.py", source)
        write(f"{folder}/helper.py", f"MOVE = {move!r}")

    def moves(agent):
        return {agent.choose(Game(seed=0)) for _ in range(30)}

    agents = [ink_agents.load(f"{folder}/agent.py") for folder in ("good", "idle")]
    with ThreadPoolExecutor(2) as threads:
        assert list(threads.map(moves, agents)) == [{FIRST}, {LAST}]


@pytest.mark.parametrize("source", WAYS_TO_IMPORT)
def test_each_agent_gets_the_helper_of_its_own_folder(source, monkeypatch):
    for folder, place in (("good", "+0"), ("idle", "-1")):
        write(f"{folder}/agent.py", source)
        write(f"{folder}/helper.py", f"PLACE = {place}")
    monkeypatch.setitem(sys.modules, "helper", mine := type(sys)("helper"))
    assert passes(steps("good/agent.py:agent", "idle/agent.py:agent")) == [False, True]
    assert sys.modules["helper"] is mine and not any("good" in each for each in sys.path)


def test_a_folder_that_an_agent_puts_on_the_path_is_its_own_too():
    for folder, place in (("good", 0), ("idle", -1)):
        extend = "import sys, os\nsys.path.append(os.path.join(os.path.dirname(__file__), 'lib'))\n"
        write(f"{folder}/agent.py", extend + WAYS_TO_IMPORT[0])
        write(f"{folder}/lib/helper.py", f"PLACE = {place}")
    assert passes(steps("good/agent.py:agent", "idle/agent.py:agent")) == [False, True]


def test_a_module_is_not_taken_from_another_agents_folder():
    write("old/mine.py", "def agent(game): return 'pass'")
    write("mine.py", "def agent(game): return game.legal_moves()[0]")
    assert passes(steps("old/mine.py:agent", "mine:agent")) == [True, False]


@pytest.mark.parametrize("name", ["mine:agent", "mine.py:agent", "package.mine:agent"])
def test_an_edited_file_runs_its_new_code(name, monkeypatch):
    monkeypatch.setattr(sys, "dont_write_bytecode", False)
    for place, move in (("+0", FIRST), ("-1", LAST)):
        write("helper.py", f"PLACE = {place}")
        for path in ("mine.py", "package/mine.py"):
            write(path, WAYS_TO_IMPORT[0] + f"\ndef reward(step): return {place}")
        assert ink_agents.load(name).choose(Game(0)) == move
        assert import_reward(name.replace("agent", "reward"))(None) == int(place)


def test_a_class_that_is_named_for_two_seats_is_two_objects(ink, mine):
    mine("""
        class Agent:
            seat = None
            def choose(self, game):
                self.seat = game.player if self.seat is None else self.seat
                assert self.seat == game.player
                return "pass"
    """)
    ink("rollout mine:Agent --players 2 --games 1 --out o.jsonl")
    assert AgainstAgents(["mine:Agent"] * 2, seat=2).reset(seed=0)[1]["seat"] == 2


def test_an_environment_with_a_named_opponent_pickles_with_that_code(mine):
    write("helper.py", "PLACE = -1")
    mine(WAYS_TO_IMPORT[0])
    pickled = pickle.dumps(AgainstAgents("mine:agent", seat=1))
    os.remove("helper.py"), os.remove("mine.py")
    env = pickle.loads(pickled)
    env.reset(seed=0)
    assert env.game.record()["moves"] == [LAST]


def test_equal_weights_have_one_fingerprint():
    weights = load_weights(weights_of("ppo"))
    for name, note in (("one", 1), ("other", 2)):
        save_weights(name, weights.tensors, "ppo", None, weights.settings | {"note": note})
    agents = ink_agents.evaluate(["one", "other", "ppo", "heuristic"], games=1, level="novel")["agents"]
    assert [agent["fingerprint"] == agents[0]["fingerprint"] for agent in agents] == [True, True, True, False]


def test_a_store_keeps_the_games_of_each_task_apart(ink):
    line = "eval random --env InkDraft-v0 --level novel --games 6 --store store --json"
    options = [
        "",
        "--env-option partner=greedy",
        "--env-option bottles=5",
        "--env-option max_episode_steps=3",
    ]
    first = [ink(f"{line} {option}") for option in options]
    assert not any("come from" in ran.err for ran in first)
    assert len({ran.json["results"][0]["mean_bottles_left"] for ran in first}) == 4
    for ran in first:
        again = ink(ran.json["command"].removeprefix("ink ") + " --store store --json")
        assert "6 games of random come from" in again.err and again.json["task"] == ran.json["task"]
    assert json.loads(Path("store").read_text().splitlines()[2])["task"]["partner"]["name"] == "greedy"
