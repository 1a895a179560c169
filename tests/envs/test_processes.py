"""Subprocess vector environments, started after the parent has used its kernels and threads."""

import multiprocessing

import gymnasium
import numpy as np
import pytest
from sb3_contrib.common.maskable.utils import get_action_masks
from stable_baselines3.common.vec_env import SubprocVecEnv

from ink_env import Batch
from ink_env.envs.solo import SoloEnv
from ink_env.envs.vector import SoloVectorEnv

METHODS = [method for method in ("fork", "spawn") if method in multiprocessing.get_all_start_methods()]
pytestmark = [
    pytest.mark.slow,
    pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning", "ignore:os.fork:RuntimeWarning"),
]


@pytest.fixture
def native():
    envs = SoloVectorEnv(2, threads=2, autoreset_mode="same_step")
    envs.reset(seed=0)
    envs.step(envs.sample())
    Batch(4096, threads=2).play_out()
    return envs


@pytest.mark.parametrize("method", METHODS)
def test_async_vector_env_plays_the_same_games(native, method):
    settings = {"context": method, "autoreset_mode": "SameStep"}
    envs = gymnasium.make_vec("ink_env:InkSolo-v0", 2, "async", settings)
    try:
        assert np.array_equal(envs.reset(seed=3)[0], native.reset(seed=3)[0])
        for _ in range(50):
            actions = native.sample()
            assert np.array_equal(envs.step(actions)[0], native.step(actions)[0])
    finally:
        envs.close()


@pytest.mark.parametrize("method", METHODS)
def test_subproc_vec_env_plays_the_same_games(native, method):
    envs = SubprocVecEnv([SoloEnv] * 2, start_method=method)
    try:
        envs.seed(3)
        assert np.array_equal(envs.reset(), native.reset(seed=3)[0])
        for _ in range(50):
            assert np.array_equal(get_action_masks(envs), native.action_masks())
            actions = native.sample()
            assert np.array_equal(envs.step(actions)[0], native.step(actions)[0])
    finally:
        envs.close()


@pytest.mark.skipif("fork" not in METHODS, reason="this platform cannot fork")
def test_a_forked_child_has_threads_of_its_own(native):
    context = multiprocessing.get_context("fork")
    results = context.SimpleQueue()
    child = context.Process(target=lambda: results.put(int(Batch(4096, threads=2).play_out().sum())))
    child.start()
    child.join(60)
    child.kill()
    assert child.exitcode == 0 and results.get() == Batch(4096).play_out().sum()
