"""The calls through which users come in, each timed as a user would make it.

This file uses only public names, because `ink bench --against` runs it on the other checkout too.
"""

import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from itertools import count
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np

import ink_agents
import ink_env
from ink_agents.bench.timing import Reading, Work, rate

_MANY_MOVES = 200


def _microseconds(work: Work, seconds: float) -> Reading:
    return {"value": 1e6 / rate(work, seconds)}


def _milliseconds(work: Work, seconds: float) -> Reading:
    return {"value": 1e3 / rate(work, seconds)}


def _positions(seeds: Sequence[int]) -> Iterator[ink_env.Game]:
    """Every position of a random game for each seed."""
    for seed in seeds:
        game, choose = ink_env.Game(seed), random.Random(seed).choice
        while not game.over:
            yield game.copy()
            game.play_action(choose(game.legal_actions()))


def _on_each(call: Callable[[Any], object], items: Sequence[Any]) -> Work:
    def work() -> int:
        for item in items:
            call(item)
        return len(items)

    return work


def legal_moves(seconds: float) -> Reading:
    """With a tile in hand and a few hundred moves."""
    games = [game for game in _positions(range(30)) if len(game.legal_actions()) >= _MANY_MOVES]
    moves = np.mean([len(game.legal_actions()) for game in games])
    return _microseconds(_on_each(ink_env.Game.legal_moves, games), seconds) | {"moves": moves}


def copy(seconds: float) -> Reading:
    return _microseconds(_on_each(ink_env.Game.copy, list(_positions(range(5)))), seconds)


def _benchmark(agent: Any, games: int) -> Work:
    firsts = count(0, games)

    def work() -> int:
        ink_agents.evaluate(agent, level="principiante", games=games, seed=next(firsts))
        return games

    return work


def function_game(seconds: float) -> Reading:
    return _milliseconds(_benchmark(lambda game: game.legal_moves()[0], 100), seconds)


def wrapped_game(seconds: float) -> Reading:
    def policy(observations: Any, masks: Any) -> Any:
        return masks.argmax(axis=1)

    policy.wrap = gymnasium.wrappers.FlattenObservation  # type: ignore[attr-defined]
    return _milliseconds(_benchmark(policy, 100), seconds)


def single_step(seconds: float, env: str) -> Reading:
    made, choose = gymnasium.make(f"ink_env:{env}"), random.Random(0).choice

    def work() -> int:
        info, steps, ended = made.reset()[1], 0, False
        while not ended:
            _, _, ended, _, info = made.step(choose(info["action_mask"].view(np.bool_).nonzero()[0]))
            steps += 1
        return steps

    made.reset(seed=0)
    return _microseconds(work, seconds)


def table_step(seconds: float) -> Reading:
    env, choose = ink_env.table_env(), random.Random(0).choice

    def work() -> int:
        env.reset()
        steps = 0
        while not (last := env.last())[2]:
            env.step(choose(last[0]["action_mask"].view(np.bool_).nonzero()[0]))
            steps += 1
        return steps

    env.reset(seed=0)
    return _microseconds(work, seconds)


def vec_env_step(seconds: float, env: str, size: int, masked: bool) -> Reading:
    """The time for each env. If `masked`, the masks are fetched as MaskablePPO fetches them."""
    from sb3_contrib.common.maskable.utils import get_action_masks

    from ink_agents.vec_env import make_vec_env

    envs, rng = make_vec_env(size, env=env, seed=0), np.random.default_rng(0)
    envs.reset()

    def work() -> int:
        if masked:
            get_action_masks(envs)
        envs.step(envs.native.sample() if masked else rng.integers(8, size=size))
        return size

    for _ in range(100):  # the games begin in step with each other, and drift apart
        work()
    return _microseconds(work, seconds)


def frame(seconds: float) -> Reading:
    """A step and its picture, in games that have not been drawn before, as in a video."""
    env: Any = gymnasium.make("ink_env:InkSolo-v0", render_mode="rgb_array")

    def work() -> int:
        env.reset()
        frames, ended = 0, False
        while not ended:
            ended = env.step(env.unwrapped.sample())[2]
            env.render()
            frames += 1
        return frames

    env.reset(seed=0)
    return _milliseconds(work, seconds)


def choose(seconds: float, agent: str) -> Reading:
    return _milliseconds(_on_each(ink_agents.load(f"builtin:{agent}").choose, list(_positions([0]))), seconds)


def dataset(seconds: float, games: int) -> Reading:
    """The whole command, on games of `heuristic`."""

    def ink(*arguments: str) -> None:
        command = [sys.executable, "-m", "ink_agents", *arguments]
        subprocess.run(command, stdout=subprocess.DEVNULL, check=True)

    with tempfile.TemporaryDirectory() as folder:
        records, arrays = str(Path(folder, "games.jsonl")), str(Path(folder, "games.npz"))
        ink("rollout", "builtin:heuristic", "--games", str(games), "--out", records)
        start = time.perf_counter()
        ink("dataset", records, "--env", "InkGrid-v0", "--teacher", "builtin:value", "--out", arrays)
        return {"value": time.perf_counter() - start}
