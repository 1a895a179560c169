import ipaddress
import itertools
import os
import socket
from pathlib import Path

import numpy as np
import psutil
import pytest

import ink_agents
from ink_agents.play.chunks import CHUNK_GAMES, Cutter
from ink_agents.play.entrants import Entrant
from ink_agents.play.loop import Outcomes
from ink_agents.play.pool import Pool
from ink_agents.play.workers import worker_pool
from ink_env import InkError, load_components

# Kills the worker that it runs in, once, in the middle of a game of the second chunk.
FATAL = """
    import os, pathlib
    from ink_env import Batch

    trigger = pathlib.Path(__file__).with_name("trigger")
    victim = Batch(1, seed=300).observe()
    doomed = False

    def agent(observations, masks):
        global doomed
        if doomed:
            os.kill(os.getpid(), 9)
        if (observations == victim).all(axis=1).any() and trigger.exists():
            trigger.unlink()
            doomed = True
        return masks.argmax(axis=1)
"""


def figures(document):
    return [result["per_game"] for result in document["results"]]


def check_that_a_killed_worker_changes_nothing(ink, options):
    ink("rollout mine:agent --games 600 --epsilon 0.2 --out alone.jsonl")
    Path("trigger").touch()
    ink(f"rollout mine:agent --games 600 --epsilon 0.2 --out shared.jsonl {options}")
    assert not Path("trigger").exists()
    assert Path("shared.jsonl").read_bytes() == Path("alone.jsonl").read_bytes()


def check_that_built_in_agents_play_the_same(**options):
    some = {"agents": ["random", "heuristic", "ppo", "value", "champion@30"], "level": "maestro", "games": 12}
    assert figures(ink_agents.evaluate(**some, **options)) == figures(ink_agents.evaluate(**some))


@pytest.mark.slow
def test_local_workers_give_the_same_results():
    check_that_built_in_agents_play_the_same(workers=2)


@pytest.mark.slow
def test_a_killed_local_worker_loses_no_game_and_repeats_none(ink, mine):
    mine(FATAL)
    check_that_a_killed_worker_changes_nothing(ink, "--workers 2")


@pytest.mark.slow
def test_a_local_ray_stays_on_loopback_gives_the_same_results_and_survives_a_killed_worker(ink, mine):
    mine(FATAL)
    with worker_pool(2, ray="local") as pool:  # the commands below join this instance
        check_that_built_in_agents_play_the_same(ray=True)
        check_that_a_killed_worker_changes_nothing(ink, "--ray")
        with pytest.raises(InkError, match="unknown agent"):
            list(pool.map(ink_agents.load, ["nobody"]))
        processes = [each for each in psutil.Process().children(recursive=True) if each.status() != "zombie"]
        listening = [
            ipaddress.ip_address(connection.laddr.ip.removeprefix("::ffff:"))
            for process in processes
            for connection in process.net_connections()
            if connection.status == psutil.CONN_LISTEN
        ]
        assert listening and all(address.is_loopback for address in listening)
        assert not any(word.endswith("dashboard.py") for each in processes for word in each.cmdline())


@pytest.mark.parametrize("change", ["newer", "ENABLE_RAY_CLUSTER", "start_api_server"])
def test_a_local_ray_that_cannot_be_protected_is_never_started(ink, monkeypatch, change):
    import ray

    monkeypatch.setattr(ray, "init", lambda *_, **__: pytest.fail("Ray was started"))
    if change == "newer":
        monkeypatch.setattr(ray, "__version__", "2.62.0")
    else:
        monkeypatch.delattr(f"ray._private.{'ray_constants' if change.isupper() else 'services'}.{change}")
    assert "relies on private parts of ray" in ink("eval random --ray", status=2).err


def test_an_address_where_no_ray_listens_is_refused(ink):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        assert "cannot use Ray" in ink(f"eval random --ray 127.0.0.1:{deaf.getsockname()[1]}", status=2).err
    assert "put agents before --ray" in ink("eval random --ray greedy", status=2).err


def test_results_come_in_order_and_tasks_are_drawn_lazily():
    tasks = itertools.count()
    with worker_pool(2) as pool:
        assert list(itertools.islice(pool.map(str, tasks), 20)) == list(map(str, range(20)))
    assert next(tasks) < 30


@pytest.mark.slow
def test_a_task_that_always_kills_its_worker_is_given_up(monkeypatch):
    monkeypatch.setattr("ink_agents.play.processes.RETRIES", 1)
    with worker_pool(2) as pool, pytest.raises(InkError, match="a worker died"):
        list(pool.map(os._exit, [1]))


def test_an_agent_that_cannot_be_pickled_is_refused_with_advice():
    with pytest.raises(InkError, match="name it as module:attribute"):
        ink_agents.evaluate(lambda game: "pass", games=1, workers=2)


def test_slow_agents_get_small_chunks_and_fast_ones_stay_batched():
    def sizes(agent):
        cutter = Cutter([Entrant(agent)], load_components(), Pool())
        chunks = cutter.cut(range(1000), "novel")
        first = len(next(chunks).seeds)
        slow = Outcomes.blank(np.arange(1))
        slow.seconds[:] = 0.3
        cutter.learn_from(slow)
        return first, len(next(chunks).seeds)

    assert sizes("champion@30") == sizes(lambda game: "pass") == (1, 3)
    assert sizes("heuristic") == (CHUNK_GAMES, CHUNK_GAMES)
