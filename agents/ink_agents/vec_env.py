"""The native batch as a Stable-Baselines3 `VecEnv`."""

import time
from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode

from ink_agents.envs.seating import Opponents
from ink_agents.play.tables import AgainstAgentsVectorEnv
from ink_agents.sb3_internals import BatchVecEnv, Monitor, VecEnvIndices, VecEnvStepReturn
from ink_env import Batch, InkError
from ink_env.envs.native import NativeVectorEnv
from ink_env.envs.options import check_options
from ink_env.envs.rows import infos_by_env
from ink_env.tasks import SOLO, TASKS, task_id

__all__ = ["InkVecEnv", "make_vec_env"]


def make_vec_env(
    num_envs: int = 1,
    *,
    env: str = SOLO,
    seed: int | None = None,
    opponents: Opponents | None = None,
    **options: Any,
) -> "InkVecEnv":
    """`num_envs` games of the environment `env` for SB3, with the `options` of its native batch.

    The first reset deals env `i` game `seed + i`. With `opponents`, each game is at a table against them.
    """
    env, same_step = task_id(env), AutoresetMode.SAME_STEP
    native: Any
    if opponents is None:
        native = gymnasium.make_vec(env, num_envs, autoreset_mode=same_step, **options)
    elif TASKS[env].bottles is not None:
        raise InkError(f"{env} is a solo task; at a table, take InkSolo-v0 or InkGrid-v0 for its encoding")
    else:
        options = {"encoding": TASKS[env].encoding} | options
        native = AgainstAgentsVectorEnv(num_envs, opponents, autoreset_mode=same_step, **options)
    envs = InkVecEnv(native)
    if seed is not None:
        envs.seed(seed)
    return envs


class InkVecEnv(BatchVecEnv):
    """Made by `make_vec_env`. It behaves as a `DummyVecEnv` of envs in a `Monitor` does."""

    def __init__(self, native: NativeVectorEnv) -> None:
        self.native: Any = native
        super().__init__(native.num_envs, native.single_observation_space, native.single_action_space)
        self._returns = np.zeros(self.num_envs)
        self._lengths = np.zeros(self.num_envs, np.int64)
        self._actions: Any = None
        self._began = time.time()

    @property
    def batch(self) -> Batch:
        """The games behind the environment, not a copy."""
        return self.native.batch

    @property
    def envs(self) -> list[Any]:
        """A view of each env, as in a `DummyVecEnv`."""
        return self.native.envs

    def reset(self) -> Any:
        seeds, all_options = self.pending_reset()
        games = [check_options(options, "game").get("game") for options in all_options]
        observations, infos = self.native.reset(seed=seeds, options={"game": games})
        self.reset_infos = infos_by_env(infos, range(self.num_envs))
        self.clear_pending_reset()
        self._returns[:] = self._lengths[:] = 0
        return observations

    def step_async(self, actions: np.ndarray) -> None:
        self._actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        observations, rewards, terminated, truncated, batched = self.native.step(self._actions)
        self._returns += rewards
        self._lengths += 1
        dones = terminated | truncated
        infos = infos_by_env(batched, range(self.num_envs))
        if ended := np.flatnonzero(dones).tolist():
            for row, info in zip(ended, infos_by_env(batched["final_info"], ended), strict=True):
                self.reset_infos[row], infos[row] = infos[row], info
                info["terminal_observation"] = batched["final_obs"][row]
                info["episode"] = {
                    "r": round(float(self._returns[row]), 6),
                    "l": int(self._lengths[row]),
                    "t": round(time.time() - self._began, 6),
                }
                self._returns[row] = self._lengths[row] = 0
        for info, is_cut_short in zip(infos, (truncated & ~terminated).tolist(), strict=True):
            info["TimeLimit.truncated"] = is_cut_short
        return observations, rewards.astype(np.float32), dones, infos

    def action_masks(self) -> np.ndarray:
        """Shape (num_envs, actions): which actions are legal."""
        return self.native.action_masks()

    def set_level(self, level: str | Sequence[str]) -> None:
        """Choose the level, or the levels to draw from, of the episodes that begin from now on."""
        self.native.call("set_level", level)

    def has_attr(self, attr_name: str) -> bool:
        return self.envs[0].has_wrapper_attr(attr_name) or hasattr(self.native, attr_name)

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        """An attribute of each env, or else of the batch."""
        envs = [self.envs[row] for row in self.rows_of(indices)]
        return [getattr(env if env.has_wrapper_attr(attr_name) else self.native, attr_name) for env in envs]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        if self._is_all(indices):
            self.native.set_attr(attr_name, [value] * self.num_envs)
        else:
            for row in self.rows_of(indices):
                self.envs[row].set_wrapper_attr(attr_name, value)

    def env_method(
        self, method_name: str, *method_args: Any, indices: VecEnvIndices = None, **method_kwargs: Any
    ) -> list[Any]:
        """Call a method of each env."""
        if method_name == "reset":
            self._returns[list(self.rows_of(indices))] = self._lengths[list(self.rows_of(indices))] = 0
        if self._is_all(indices):
            return list(self.native.call(method_name, *method_args, **method_kwargs))
        return [method(*method_args, **method_kwargs) for method in self.get_attr(method_name, indices)]

    def env_is_wrapped(
        self, wrapper_class: type[gymnasium.Wrapper], indices: VecEnvIndices = None
    ) -> list[bool]:
        return [wrapper_class is Monitor for _ in self.rows_of(indices)]

    def get_images(self) -> Sequence[np.ndarray | None]:
        return self.native.render() if self.render_mode == "rgb_array" else [None] * self.num_envs

    def close(self) -> None:
        self.native.close()

    def _is_all(self, indices: VecEnvIndices) -> bool:
        return list(self.rows_of(indices)) == list(range(self.num_envs))
