import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from ink_env import Batch
from ink_env._compile.threads import SLICE_ROWS, run_sliced
from ink_env.envs.memory import Recycler
from tests import processes


@pytest.mark.parametrize(("rows", "threads"), [(7, 3), (2, 5), (1, 2)])
def test_slices_run_at_once_and_cover_each_row_once(rows, threads):
    def add(part, amount):
        together.wait(30)
        part += amount

    counts, together = np.zeros(rows), threading.Barrier(min(rows, threads))
    run_sliced(add, threads, (counts,), 2)
    assert counts.tolist() == [2] * rows


def test_a_free_thread_takes_over_the_slices_of_a_slow_one():
    def count(rows, counts):
        if rows[0] == 0:
            assert last_done.wait(30)
        else:
            takers.append(threading.current_thread())
        counts += 1
        if rows[-1] == size - 1:
            last_done.set()

    size, last_done, takers = 6 * SLICE_ROWS + 5, threading.Event(), []
    counts = np.zeros(size, int)
    run_sliced(count, 2, (np.arange(size), counts))
    assert (counts == 1).all()
    assert len(takers) == 5 and threading.current_thread() not in takers


@pytest.mark.parametrize("failing", [0, 2])
def test_an_error_in_any_slice_is_raised_once_all_have_finished(failing):
    def mark(rows, done):
        if rows[0] == failing:
            raise IndexError(failing)
        done[:] = True

    done = np.zeros(3, bool)
    with pytest.raises(IndexError):
        run_sliced(mark, 3, (np.arange(3), done))
    assert done.sum() == 2


def test_threads_are_used_again():
    batch = Batch(8, threads=3)
    before = threading.active_count()
    for _ in range(20):
        batch.sample()
    assert threading.active_count() == before


def test_several_callers_can_use_threads_at_once():
    def steps(threads):
        return Batch(64, threads=threads).play_out().tolist()

    with ThreadPoolExecutor(4) as callers:
        assert list(callers.map(steps, [3] * 20)) == [steps(1)] * 20


def test_memory_is_recycled_only_when_no_view_of_it_is_left():
    recycler = Recycler()
    row = recycler.take((512, 512), np.uint8).view(np.bool_)[0]
    address = row.ctypes.data
    assert recycler.take((512, 512), np.uint8).ctypes.data != address
    held = recycler.take((512, 512), np.uint8)
    del row
    assert recycler.take((512, 512), np.uint8).ctypes.data == address != held.ctypes.data


SHARED_USE = """
import threading
import gymnasium, ink_agents, ink_env

batch, env, envs = ink_env.Batch(600), gymnasium.make("InkSolo-v0"), gymnasium.make_vec("InkGrid-v0", 64)
env.reset(seed=0), envs.reset(seed=0)
agent, stop = ink_agents.load("ppo"), threading.Event()

def read():
    while not stop.is_set():
        actions, offsets = batch.legal_actions()
        assert (actions[1:] > actions[:-1]).sum() >= len(actions) - len(batch)
        batch.move_features(), envs.legal_actions(), env.unwrapped.game.record()
        agent.preferences(batch, offsets[1:])

reader = threading.Thread(target=read)
reader.start()
for step in range(60):
    batch.step(batch.sample())
    envs.step(envs.sample())
    env.step(env.unwrapped.sample())
assert reader.is_alive()
stop.set()
"""


@pytest.mark.slow
def test_one_thread_may_read_while_another_steps():
    ran = processes.python(SHARED_USE)
    assert ran.returncode == 0, ran.stderr
