"""The engine, the environments and the heuristic, measured in this process."""

import random
from collections.abc import Callable, Sequence
from functools import partial
from itertools import count
from typing import Any

import gymnasium
import numpy as np

from ink_agents.bench.timing import Reading, Work, at_best_batch, rate
from ink_env import Batch

ENV = "ink_env:InkSolo-v0"
BATCHES = (64, 256, 1024, 4096)
THREADED_BATCH = 8192


def _vector_steps(size: int, env: str = ENV, **options: Any) -> Work:
    envs: Any = gymnasium.make_vec(env, size, **options)
    envs.reset(seed=0)
    return _drifted(lambda: envs.step(envs.sample()), size)


def _listed_steps(size: int, env: str = ENV, **options: Any) -> Work:
    """As our own learners step: the legal actions come as lists, from which one is then chosen."""
    envs: Any = gymnasium.make_vec(env, size, dense_masks=False, **options)
    envs.reset(seed=0)
    rng, legal = np.random.default_rng(0), [envs.legal_actions()]

    def step() -> Any:
        actions, offsets = legal[0]
        chosen = offsets[:-1] + (rng.random(size) * np.diff(offsets)).astype(np.int64)
        stepped, legal[0] = envs.step(actions[chosen]), envs.legal_actions()
        return stepped

    return _drifted(step, size)


def _drifted(step: Callable[[], Any], size: int) -> Work:
    latest = [None]

    def work() -> int:
        latest[0] = step()  # held during the next step, as a learner's loop would
        return size

    for _ in range(100):  # the games begin in step with each other, and drift apart
        work()
    return work


def vector_env(
    seconds: float, sizes: Sequence[int] = BATCHES, interleaved: bool = False, **options: Any
) -> Reading:
    return at_best_batch(partial(_vector_steps, **options), sizes, seconds, interleaved)


def listed_vector_env(seconds: float, sizes: Sequence[int], **options: Any) -> Reading:
    return at_best_batch(partial(_listed_steps, **options), sizes, seconds, interleaved=True)


def vector_env_on_threads(seconds: float, threads: int) -> Reading:
    return at_best_batch(partial(_vector_steps, threads=threads), [THREADED_BATCH], 3 * seconds)


def single_env(seconds: float, at_a_table: bool = False) -> Reading:
    from ink_agents.opponents import AgainstAgents

    env, choose = AgainstAgents() if at_a_table else gymnasium.make(ENV), random.Random(0).choice

    def work() -> int:
        info, steps, ended = env.reset()[1], 0, False
        while not ended:
            _, _, ended, _, info = env.step(choose(info["action_mask"].view(np.bool_).nonzero()[0]))
            steps += 1
        return steps

    env.reset(seed=0)
    return {"value": rate(work, seconds)}


def tables(seconds: float) -> Reading:
    from ink_agents.opponents import AgainstAgentsVectorEnv

    def make(size: int) -> Work:
        envs = AgainstAgentsVectorEnv(size, autoreset_mode="same_step")
        envs.reset(seed=0)
        return _drifted(lambda: envs.step(envs.sample()), size)

    return at_best_batch(make, BATCHES[1:], seconds)


def _whole_games(size: int, threads: int = 1, play_out: Any = None) -> Work:
    batch, firsts = Batch(size, threads=threads), count(0, size)

    def work() -> int:
        batch.deal(next(firsts) + np.arange(size))
        return play_out(batch) if play_out else int(batch.play_out().sum())

    return work


def rollouts(seconds: float) -> Reading:
    return at_best_batch(_whole_games, BATCHES[1:], seconds)


def rollouts_on_threads(seconds: float, threads: int) -> Reading:
    return at_best_batch(partial(_whole_games, threads=threads), [THREADED_BATCH], 3 * seconds)


def heuristic(seconds: float) -> Reading:
    from ink_agents.algorithms.baselines.heuristic import HeuristicAgent

    return at_best_batch(partial(_whole_games, play_out=HeuristicAgent().play_out), [16], seconds)


def plain_heuristic(seconds: float) -> Reading:
    """The plain scorer, on the positions in which `heuristic` places a tile in two games."""
    from ink_agents.bench.plain_scorer import placing_positions, score_placements

    positions = [position for seed in range(2) for position in placing_positions(seed)]
    return {"value": rate(lambda: sum(len(score_placements(each)) for each in positions), seconds)}


def state_bytes(seconds: float) -> Reading:
    batch = Batch(1)
    return {"value": batch.tables.nbytes + batch.seats.nbytes}
