"""The native batch as a Stable-Baselines3 `VecEnv`."""

import time
from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode

from ink_agents.sb3_internals import BatchVecEnv, Monitor, VecEnvIndices, VecEnvStepReturn
from ink_env import Batch, InkError
from ink_env.envs.options import check_options
from ink_env.envs.rewards import FORFEITED, RUNNING, WON
from ink_env.envs.vector import SoloVectorEnv

__all__ = ["InkVecEnv", "make_vec_env"]


def make_vec_env(num_envs: int = 1, *, seed: int | None = None, **options: Any) -> "InkVecEnv":
    """`num_envs` solo games for SB3, with the `options` of `InkSolo-v0` and `threads`.

    The first reset deals env `i` game `seed + i`.
    """
    envs = InkVecEnv(
        SoloVectorEnv(num_envs, autoreset_mode=AutoresetMode.SAME_STEP, dense_masks=False, **options)
    )
    if seed is not None:
        envs.seed(seed)
    return envs


class InkVecEnv(BatchVecEnv):
    """Made by `make_vec_env`. It reports episodes as `Monitor` does, so it needs no `VecMonitor`."""

    def __init__(self, native: SoloVectorEnv) -> None:
        self.native = native
        super().__init__(native.num_envs, native.single_observation_space, native.single_action_space)
        self._returns = np.zeros(self.num_envs)
        self._lengths = np.zeros(self.num_envs, np.int64)
        self._actions: Any = None
        self._began = time.time()

    @property
    def batch(self) -> Batch:
        """The games behind the environment, not a copy."""
        return self.native.batch

    def reset(self) -> np.ndarray:
        seeds, all_options = self.pending_reset()
        games = [check_options(options, "game").get("game") for options in all_options]
        observations, _ = self.native.reset(seed=seeds, options={"game": games})
        self.clear_pending_reset()
        self._returns[:] = self._lengths[:] = 0
        return observations

    def step_async(self, actions: np.ndarray) -> None:
        self._actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        stepped = self.native.step_arrays(self._actions)
        self._returns += stepped.rewards
        self._lengths += 1
        dones = stepped.statuses != RUNNING
        infos: list[dict[str, Any]] = [{} for _ in range(self.num_envs)]
        for row in np.flatnonzero(dones).tolist():
            status = int(stepped.statuses[row])
            infos[row] = {
                "illegal": status == FORFEITED,
                "is_success": status == WON,
                "bottles_left": int(stepped.bottles[row]),
                "terminal_observation": stepped.finals[row].copy(),
                "TimeLimit.truncated": False,
                "episode": {
                    "r": round(float(self._returns[row]), 6),
                    "l": int(self._lengths[row]),
                    "t": round(time.time() - self._began, 6),
                },
            }
            self._returns[row] = self._lengths[row] = 0
        return stepped.observations, stepped.rewards.astype(np.float32), dones, infos

    def action_masks(self) -> np.ndarray:
        """Shape (num_envs, actions): which actions are legal."""
        return self.native.action_masks()

    def set_level(self, level: str | Sequence[str]) -> None:
        """Choose the level, or the levels to draw from, of the episodes that begin from now on."""
        self.native.set_level(level)

    def has_attr(self, attr_name: str) -> bool:
        return attr_name in ("game", "batch") or hasattr(self.native, attr_name)

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        rows = self.rows_of(indices)
        if attr_name == "game":
            return [self.batch.game(row) for row in rows]
        if attr_name in ("observation_space", "action_space"):
            attr_name = f"single_{attr_name}"
        return [getattr(self.native, attr_name) for _ in rows]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        self._require_all(indices, f"set {attr_name}")
        if attr_name == "level":
            self.set_level(value)
        else:
            setattr(self.native, attr_name, value)

    def env_method(
        self, method_name: str, *method_args: Any, indices: VecEnvIndices = None, **method_kwargs: Any
    ) -> list[Any]:
        """One call of the batch's method, with its result dealt out to the envs."""
        method = getattr(self.native, method_name)
        if method_name in ("action_masks", "sample", "render"):
            results = method(*method_args, **method_kwargs)
        elif method_name == "legal_actions":
            actions, offsets = method()
            results = np.split(actions, offsets[1:-1])
        else:
            self._require_all(indices, f"call {method_name}")
            results = [method(*method_args, **method_kwargs)] * self.num_envs
        return list(results) if indices is None else [results[row] for row in self.rows_of(indices)]

    def env_is_wrapped(
        self, wrapper_class: type[gymnasium.Wrapper], indices: VecEnvIndices = None
    ) -> list[bool]:
        return [wrapper_class is Monitor for _ in self.rows_of(indices)]

    def get_images(self) -> Sequence[np.ndarray | None]:
        return self.native.render() if self.render_mode == "rgb_array" else [None] * self.num_envs

    def close(self) -> None:
        self.native.close()

    def _require_all(self, indices: VecEnvIndices, what: str) -> None:
        if set(self.rows_of(indices)) != set(range(self.num_envs)):
            raise InkError(f"the envs are one batch: {what} for all of them, without indices")
