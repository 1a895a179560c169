"""Other environments, each with random legal actions, observations and masks, by its quickest usual route."""

import random
import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from ink_agents.bench.timing import Reading, Work, at_best_batch, rate


def cartpole(seconds: float, mode: str, sizes: Sequence[int]) -> Reading:
    import gymnasium

    def make(size: int) -> Work:
        envs, rng = gymnasium.make_vec("CartPole-v1", size, mode), np.random.default_rng(0)
        envs.reset(seed=0)
        return lambda: len(envs.step(rng.integers(2, size=size))[0])

    return at_best_batch(make, sizes, seconds)


def pettingzoo_connect_four(seconds: float) -> Reading:
    from pettingzoo.classic.connect_four.connect_four import env as make

    env, choose = make(), random.Random(0).choice

    def work() -> int:
        env.reset()
        steps = 0
        while not (last := env.last())[2]:
            env.step(choose(last[0]["action_mask"].view(np.bool_).nonzero()[0]))
            steps += 1
        return steps

    return {"value": rate(work, seconds)}


def open_spiel_connect_four(seconds: float) -> Reading:
    import pyspiel
    from open_spiel.python.observation import make_observation

    game, choose = pyspiel.load_game("connect_four"), random.Random(0).choice
    observation = make_observation(game)

    def work() -> int:
        state, steps = game.new_initial_state(), 0
        while not state.is_terminal():
            observation.set_from(state, state.current_player())
            state.legal_actions_mask()
            state.apply_action(choose(state.legal_actions()))
            steps += 1
        return steps

    return {"value": rate(work, seconds)}


def envpool_game(seconds: float, name: str, sizes: Sequence[int]) -> Reading:
    """Its games run on threads beside Python's, so it has two cores, and the better of one worker and two."""
    import envpool

    from ink_env.encodings.sampling import sample_masks

    def make(threads: int, size: int) -> Work:
        envs = envpool.make_gymnasium(name, num_envs=size, num_threads=threads, seed=0)
        latest, streams = [envs.reset()], np.arange(size) << 32

        def work() -> int:
            observations, infos = latest[0][0], latest[0][-1]
            masks = (
                infos["legal_action_mask"] if "legal_action_mask" in infos else observations["action_mask"]
            )
            chosen, flat = np.empty(size, np.int64), masks.reshape(size, -1)
            flat[:, 0] |= ~flat.any(axis=1)  # a finished game ignores its action
            sample_masks(streams, flat, chosen)  # compiled, as NumPy's would cost more than some of the games
            actions = (
                np.stack(np.unravel_index(chosen, masks.shape[1:]), axis=1) if masks.ndim > 2 else chosen
            )
            latest[0] = envs.step(actions.astype(np.int32))
            return size

        return work

    readings = [
        at_best_batch(partial(make, threads), sizes, seconds / 2) | {"threads": threads} for threads in (1, 2)
    ]
    return max(readings, key=lambda reading: reading["value"])


def pgx_game(seconds: float, name: str, sizes: Sequence[int], interleaved: bool = False) -> Reading:
    import jax
    import pgx
    from pgx.experimental import auto_reset

    env = pgx.make(name)
    step = jax.vmap(auto_reset(env.step, env.init))

    def advance(state: Any, key: Any) -> Any:
        actions = _random_legal(state.legal_action_mask, key)
        return step(state, actions, jax.random.split(key, len(actions)))

    return at_best_batch(
        lambda size: _jax_steps(jax.vmap(env.init), advance, size), sizes, seconds, interleaved
    )


def jumanji_game(seconds: float, name: str, sizes: Sequence[int], costly_reset: bool) -> Reading:
    """One wrapper computes a reset for every env at every step; the other resets envs one by one."""
    import jax
    import jumanji
    from jumanji.wrappers import AutoResetWrapper, VmapAutoResetWrapper, VmapWrapper

    single = jumanji.make(name)
    env = VmapAutoResetWrapper(single) if costly_reset else VmapWrapper(AutoResetWrapper(single))

    def advance(carried: Any, key: Any) -> Any:
        state, timestep = carried
        masks = timestep.observation.action_mask
        flat = _random_legal(masks.reshape(len(masks), -1), key)
        return env.step(state, jax.numpy.stack(jax.numpy.unravel_index(flat, masks.shape[1:]), axis=1))

    return at_best_batch(lambda size: _jax_steps(env.reset, advance, size), sizes, seconds)


def _random_legal(masks: Any, key: Any) -> Any:
    """The legal action with the highest hash. JAX's own sampler would cost more than some of the games."""
    import jax
    import jax.numpy as jnp

    bits = jax.random.bits(key, (len(masks), 1), jnp.uint32) + jnp.arange(masks.shape[1], dtype=jnp.uint32)
    for multiplier in (0x9E3779B1, 0x85EBCA6B):
        bits = (bits ^ bits >> 15) * jnp.uint32(multiplier)
    return jnp.argmax(jnp.where(masks, bits | 1, 0), axis=1)


def _jax_steps(start: Callable[[Any], Any], advance: Callable[[Any, Any], Any], size: int) -> Work:
    import jax

    def step(state: Any, key: Any) -> Any:
        key, used = jax.random.split(key)
        return advance(state, used), key

    key = jax.random.PRNGKey(0)
    state = jax.jit(start)(jax.random.split(key, size))
    state = jax.tree.map(lambda leaf: leaf.astype(leaf.dtype), state)  # weak types would compile twice
    compiled, carried = jax.jit(step), [state, key]

    def work() -> int:
        carried[:] = jax.block_until_ready(compiled(*carried))
        return size

    return work


def stock_maskable_ppo(seconds: float, matched: bool = False) -> Reading:
    """MlpPolicy on ink-env's own VecEnv: default settings, or `matched` to the sizes of the `ppo` config."""
    import torch
    from sb3_contrib import MaskablePPO

    from ink_agents.training.config.files import load_config
    from ink_agents.vec_env import make_vec_env

    torch.set_num_threads(2)
    envs, steps, settings = 16, 128, {}
    if matched:
        ours: Any = load_config("ppo").settings
        envs, steps, settings = (
            ours.envs,
            ours.rollout_steps,
            {"batch_size": ours.envs, "n_epochs": ours.epochs},
        )
    model = MaskablePPO("MlpPolicy", make_vec_env(envs), n_steps=steps, device="cpu", **settings)

    def work() -> int:
        model.learn(envs * steps, reset_num_timesteps=False)
        return envs * steps

    return {"value": rate(work, seconds, windows=2), "batch": envs}


def stock_ppo_on_the_draft(seconds: float) -> Reading:
    """The share of its time that stock PPO, with every default, spends in the steps of eight envs."""
    from stable_baselines3 import PPO

    from ink_agents.vec_env import make_vec_env

    envs: Any = make_vec_env(8, env="InkDraft-v0")
    envs.reset()
    step, spent = envs.step_wait, [0.0]
    envs.step(np.zeros(8, np.int64))  # compiles

    def timed_step() -> Any:
        start, result = time.perf_counter(), step()
        spent[0] += time.perf_counter() - start
        return result

    envs.step_wait = timed_step
    model, start = PPO("MlpPolicy", envs, device="cpu"), time.perf_counter()
    while time.perf_counter() - start < seconds:
        model.learn(1, reset_num_timesteps=False)  # one rollout, and its update
    return {"value": 100 * spent[0] / (time.perf_counter() - start)}
