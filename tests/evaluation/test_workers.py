import contextlib
import ipaddress
import itertools
import os
import signal
import socket
import sys
import threading
import time
from functools import partial
from pathlib import Path

import numpy as np
import psutil
import pytest

import ink_agents
from ink_agents.matches.chunks import CHUNK_GAMES, PLANNER_GAMES, Chunker
from ink_agents.matches.entrants import Entrant
from ink_agents.matches.outcomes import Outcomes
from ink_agents.matches.workers import worker_pool
from ink_agents.matches.workers.pool import Pool
from ink_agents.matches.workers.processes import ProcessPool
from ink_env import InkError, Task
from tests import processes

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
NOTEBOOK = """
import ink_agents

FIRST = 0

class Mine:
    def choose(self, game):
        return game.legal_moves()[FIRST]

agents = [Mine(), lambda game: game.legal_moves()[-1], "__main__:Mine", ink_agents.load("other.py:last")]
alone, shared = (
    [row["per_game"] for row in ink_agents.evaluate(agents, level="novel", games=2, workers=n)["results"]]
    for n in (1, 2)
)
print(len(shared), alone == shared)
"""
GUARDED = """
import threading
import ink_agents

lock = threading.Lock()

def mine(game):
    with lock:
        return game.legal_moves()[0]

if __name__ == "__main__":
    print(ink_agents.evaluate(mine, level="novel", games=2, workers=2)["results"][0]["games"])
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
    some = {"agents": ["random", "heuristic", "ppo", "value", "champion@30"], "level": "maestro", "games": 6}
    assert figures(ink_agents.evaluate(**some, **options)) == figures(ink_agents.evaluate(**some))


@pytest.mark.slow
def test_local_workers_give_the_same_results():
    check_that_built_in_agents_play_the_same(workers=2)


@pytest.mark.slow
def test_a_killed_local_worker_loses_no_game_and_repeats_none(ink, mine):
    mine(FATAL)
    check_that_a_killed_worker_changes_nothing(ink, "--workers 2")


@pytest.mark.slow
@processes.stops_a_local_ray
def test_a_local_ray_stays_on_loopback_gives_the_same_results_and_survives_a_killed_worker(ink, mine):
    mine(FATAL)
    with worker_pool(2, ray="local") as pool:  # the commands below join this instance
        check_that_built_in_agents_play_the_same(ray=True)
        check_that_a_killed_worker_changes_nothing(ink, "--ray")
        with pytest.raises(InkError, match="unknown agent"):
            list(pool.map(ink_agents.load, ["nobody"]))
        family = [each for each in psutil.Process().children(recursive=True) if each.status() != "zombie"]
        listening = [
            ipaddress.ip_address(connection.laddr.ip.removeprefix("::ffff:"))
            for process in family
            for connection in process.net_connections()
            if connection.status == psutil.CONN_LISTEN
        ]
        assert listening and all(address.is_loopback for address in listening)
        assert not any(word.endswith("dashboard.py") for each in family for word in each.cmdline())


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
    monkeypatch.setattr("ink_agents.matches.workers.processes.RETRIES", 1)
    with worker_pool(2) as pool, pytest.raises(InkError, match="a worker died"):
        list(pool.map(os._exit, [1]))


def test_ctrl_c_does_not_wait_for_a_long_task():
    def tasks():
        yield 3600
        # Raised on another thread, the signal wakes no wait of this one, just as on Windows.
        threading.Timer(0.1, signal.raise_signal, [signal.SIGINT]).start()

    with pytest.raises(KeyboardInterrupt), worker_pool(2) as pool:
        list(pool.map(time.sleep, tasks()))


def test_an_agent_that_cannot_be_pickled_is_refused_with_advice():
    lock = threading.Lock()
    with pytest.raises(InkError, match="name it as module:attribute"):
        ink_agents.evaluate(lambda game: lock and "pass", games=1, workers=2)


@pytest.mark.slow
@pytest.mark.parametrize("way", ["cell", "unguarded script", "standard input"])
def test_agents_that_no_worker_could_import_simply_work(way):
    Path("script.py").write_text(NOTEBOOK)
    Path("other.py").write_text("def last(observations, masks): return masks.argmax(axis=1)")
    words = {"cell": ["-c", NOTEBOOK], "unguarded script": ["script.py"], "standard input": ["-"]}[way]
    with open("script.py") as script:
        ran = processes.run([sys.executable, *words], stdin=script)
    assert (ran.returncode, ran.stdout) == (0, "4 True\n"), ran.stderr
    assert "Traceback" not in ran.stderr


@pytest.mark.slow
def test_a_guarded_script_may_use_what_cannot_be_pickled():
    Path("script.py").write_text(GUARDED)
    ran = processes.run([sys.executable, "script.py"])
    assert ran.stdout == "2\n", ran.stderr


@pytest.mark.slow
@pytest.mark.skipif(
    sys.platform != "linux", reason="only Linux keeps the environment that a process began with"
)
def test_a_worker_is_held_to_one_thread_from_its_start(monkeypatch):
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "8")
    with worker_pool(np.int64(2)) as pool:
        [at_start] = pool.map(Path.read_bytes, [Path("/proc/self/environ")])
    assert {b"OMP_NUM_THREADS=1", b"OPENBLAS_NUM_THREADS=1"} <= set(at_start.split(b"\0"))
    assert (os.environ.get("OMP_NUM_THREADS"), os.environ["OPENBLAS_NUM_THREADS"]) == (None, "8")


@pytest.mark.slow
@processes.stops_a_local_ray
def test_rays_workers_get_the_gpus_that_they_ask_for(monkeypatch):
    import ray

    monkeypatch.setattr(ray, "init", partial(ray.init, num_gpus=1))  # Ray takes the count on trust
    with worker_pool(2, ray="local", gpus=0.5) as pool:
        assert list(pool.map(os.getenv, ["CUDA_VISIBLE_DEVICES"])) == ["0"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [("--gpus 1", "is for Ray's workers"), ("--ray --gpus 1.5", "a fraction of one or a whole number")],
)
def test_gpus_that_cannot_be_given_are_refused(ink, options, cause):
    assert cause in ink(f"eval random --games 1 {options}", status=2).err


def test_a_ray_that_does_not_start_in_time_gives_a_message(ink, monkeypatch):
    def time_out(*_, **__):
        raise Exception("The current node timed out during startup.")

    monkeypatch.setattr("ray.init", time_out)
    assert "cannot use Ray at 'local': The current node timed out" in ink("eval random --ray", status=2).err


def test_slow_agents_get_small_chunks_and_fast_ones_stay_batched():
    def sizes(agent):
        chunker = Chunker([Entrant(agent)], Task(), Pool())
        chunks = chunker.cut(range(1000), Task("novel"))
        first = len(next(chunks).seeds)
        slow = Outcomes.blank(np.arange(1))
        slow.seconds[:] = 0.3
        chunker.learn_from(slow)
        return first, len(next(chunks).seeds)

    assert sizes("champion@30") == sizes(lambda game: "pass") == (1, 3)
    assert sizes("zero") == (1, PLANNER_GAMES)
    assert sizes("heuristic") == (CHUNK_GAMES, CHUNK_GAMES)


def test_a_pool_that_gave_up_on_one_task_runs_the_next(monkeypatch):
    monkeypatch.setattr("ink_agents.matches.workers.processes.RETRIES", 0)
    with contextlib.closing(ProcessPool(1)) as pool:
        with pytest.raises(InkError, match="a worker died"):
            next(pool.map(os._exit, [1]))
        assert list(pool.map(abs, [-2])) == [2]
