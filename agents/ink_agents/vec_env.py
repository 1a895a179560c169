"""The native batch as a Stable-Baselines3 `VecEnv`."""

import time
from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode

from ink_agents.adapters.sb3.internals import BatchVecEnv, Monitor, VecEnvIndices, VecEnvStepReturn
from ink_agents.migrations.pickles import upgrade_vec_env
from ink_agents.opponents import AgainstAgentsVectorEnv
from ink_env import Batch, Episodes, InkError
from ink_env.encodings.base import rows_of
from ink_env.envs.adapter import Adapter
from ink_env.envs.episodes import Stepped
from ink_env.envs.options import check_options
from ink_env.envs.solo import RowEnv
from ink_env.envs.vector import SoloVectorEnv
from ink_env.ids import ENVS, MINI, SOLO, env_id

__all__ = ["InkVecEnv", "make_vec_env"]

_CUT_SHORT = "TimeLimit.truncated"


def make_vec_env(
    num_envs: int = 1, *, env: str = SOLO, seed: int | None = None, opponents: Any = None, **options: Any
) -> "InkVecEnv":
    """Return many games as a Stable-Baselines3 `VecEnv`, which steps them all in one compiled call.

    ```
    model = PPO("MlpPolicy", ink_agents.make_vec_env(8, env="InkDraft-v0", level="maestro"))
    ```

    - `num_envs` is the number of games.
    - `env` is the id of the environment.
    - `seed` decides the first deals: env `i` is dealt from `seed + i`. By default the seed is the model's, or
      else a random one.
    - `opponents` is an agent or a list of agents. Each game is then played at a table against them, and not
      against Sumi.
    - `options` are those of a `Task`, such as `level`, and `threads` and `dense_masks` as a `SoloVectorEnv`
      takes them.

    Raises `InkError` for an unknown environment or option, or for opponents in `InkMini-v0` or the draft.
    """
    env, same_step = env_id(env), AutoresetMode.SAME_STEP
    native: Any
    if opponents is None:
        native = gymnasium.make_vec(env, num_envs, autoreset_mode=same_step, **options)
    elif env == MINI:
        raise InkError(f"{env} is a solo task; at a table, take InkSolo-v0 or InkGrid-v0 for its encoding")
    else:
        native = AgainstAgentsVectorEnv(num_envs, opponents, autoreset_mode=same_step, **ENVS[env] | options)
    envs = InkVecEnv(native)
    if seed is not None:
        envs.seed(seed)
    return envs


class Tally:
    """The figures that SB3's `Monitor` keeps, for each env of a batch."""

    def __init__(self, count: int) -> None:
        self.began = time.time()
        self.returns, self.lengths = np.zeros(count), np.zeros(count, np.int64)  # of the present episodes
        self.earlier_steps = np.zeros(count, np.int64)
        self.finished: list[tuple[list[float], list[int], list[float]]] = [([], [], []) for _ in range(count)]

    def finish(self, row: int) -> dict[str, Any]:
        """What the last info of an episode says of it."""
        paid, length, seconds = self.returns.item(row), self.lengths.item(row), time.time() - self.began
        returns, lengths, times = self.finished[row]
        returns.append(paid)
        lengths.append(length)
        times.append(seconds)
        self.restart(row)
        return {"r": round(paid, 6), "l": length, "t": round(seconds, 6)}

    def restart(self, rows: int | slice) -> None:
        self.earlier_steps[rows] += self.lengths[rows]
        self.returns[rows] = self.lengths[rows] = 0


class MonitoredEnv(RowEnv):
    """One env of the batch, with the methods of a `Monitor`."""

    tally: Tally

    def reset(self, **arguments: Any) -> tuple[Any, dict[str, Any]]:
        self.tally.restart(self._row)
        return super().reset(**arguments)

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        _, reward, terminated, truncated, info = stepped = super().step(action)
        self.tally.returns[self._row] += reward
        self.tally.lengths[self._row] += 1
        if terminated or truncated:
            info["episode"] = self.tally.finish(self._row)
        return stepped

    def get_total_steps(self) -> int:
        return int(self.tally.earlier_steps[self._row] + self.tally.lengths[self._row])

    def get_episode_rewards(self) -> list[float]:
        return self.tally.finished[self._row][0]

    def get_episode_lengths(self) -> list[int]:
        return self.tally.finished[self._row][1]

    def get_episode_times(self) -> list[float]:
        return self.tally.finished[self._row][2]

    total_steps, episode_returns = property(get_total_steps), property(get_episode_rewards)
    episode_lengths, episode_times = property(get_episode_lengths), property(get_episode_times)


class InkVecEnv(Adapter, BatchVecEnv):
    """What `make_vec_env` returns. It behaves as a `DummyVecEnv` of envs in a `Monitor` does.

    `native` is the `SoloVectorEnv` that it steps.
    """

    def __init__(self, native: SoloVectorEnv) -> None:
        if not native.dense_planes:
            raise InkError(
                "Stable-Baselines3 needs observations of a fixed shape, so dense_planes must be True"
            )
        self.native = native
        self._monitor()
        super().__init__(native.num_envs, native.single_observation_space, native.single_action_space)
        self.metadata = self.envs[0].metadata
        self._actions: Any = None

    @property
    def episodes(self) -> Episodes:  # type: ignore[override]
        """The episodes behind the environment, not a copy."""
        return self.native.episodes

    @property
    def batch(self) -> Batch:
        """The games behind the environment, not a copy."""
        return self.native.batch

    @property
    def envs(self) -> list[Any]:
        """Each env, as in a `DummyVecEnv`."""
        return self.native.envs

    def reset(self) -> Any:
        seeds, all_options = self.pending_reset()
        games = [check_options(options, "game").get("game") for options in all_options]
        observations, infos = self.native.reset(seed=seeds, options={"game": games})
        columns = {
            key: each if each.ndim > 1 else each.tolist() for key, each in infos.items() if key[0] != "_"
        }
        self.reset_infos = [{key: each[row] for key, each in columns.items()} for row in range(self.num_envs)]
        self.clear_pending_reset()
        self._tally.restart(slice(None))
        return observations

    def step_async(self, actions: np.ndarray) -> None:
        self._actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        seats = self.native._seats()  # the reset that ends a step draws others
        stepped = self.episodes.step(self._actions)
        dones, infos = stepped.terminated | stepped.truncated, _infos_of(stepped, self.native._seats())
        self._tally.returns += stepped.rewards
        self._tally.lengths += 1
        if finals := stepped.finals:
            for index, row in enumerate(dones.nonzero()[0].tolist()):
                self.reset_infos[row] = first = infos[row]
                infos[row] = last = first | {
                    "illegal": finals.illegal.item(index),
                    "is_success": finals.won.item(index),
                    "bottles_left": finals.bottles_left.item(index),
                    _CUT_SHORT: finals.truncated.item(index) > finals.terminated.item(index),
                    "terminal_observation": rows_of(finals.observations, index),
                    "episode": self._tally.finish(row),
                }
                del first[_CUT_SHORT]
                if finals.masks is not None:  # a view would keep all the masks alive for a whole episode
                    first["action_mask"], last["action_mask"] = (
                        first["action_mask"].copy(),
                        finals.masks[index],
                    )
                if seats is not None:
                    last["seat"] = seats.item(row)
        return stepped.observations, stepped.rewards.astype(np.float32), dones, infos

    def action_masks(self) -> np.ndarray:
        """Shape (num_envs, actions): which actions are legal."""
        return self.native.action_masks()

    def has_attr(self, attr_name: str) -> bool:
        return (
            hasattr(MonitoredEnv, attr_name)
            or hasattr(self.envs[0], attr_name)
            or hasattr(self.native, attr_name)
        )

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        """Return the attribute `attr_name` of each env in `indices`, which by default are all of them."""
        envs, is_of_envs = [self.envs[row] for row in self.rows_of(indices)], hasattr(MonitoredEnv, attr_name)
        return [
            getattr(env if is_of_envs or hasattr(env, attr_name) else self.native, attr_name) for env in envs
        ]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        if self._is_all(indices):
            self.native.set_attr(attr_name, [value] * self.num_envs)
        else:
            for row in self.rows_of(indices):
                setattr(self.envs[row], attr_name, value)

    def env_method(
        self, method_name: str, *method_args: Any, indices: VecEnvIndices = None, **method_kwargs: Any
    ) -> list[Any]:
        """Call the method `method_name` of each env in `indices`, which by default are all of them.

        The method gets `method_args` and `method_kwargs`. Returns a list of the results.
        """
        if method_name == "action_masks" and indices is None:  # MaskablePPO asks at every step
            return list(self.native.action_masks(*method_args, **method_kwargs))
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

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        upgrade_vec_env(self)

    def _monitor(self) -> None:
        self.native.row_class, self._tally = MonitoredEnv, Tally(self.native.num_envs)
        for env in self.envs:
            env.tally = self._tally

    def _is_all(self, indices: VecEnvIndices) -> bool:
        return indices is None or list(self.rows_of(indices)) == list(range(self.num_envs))


def _infos_of(stepped: Stepped, seats: np.ndarray | None) -> list[dict[str, Any]]:
    """An info for each row after a step. An episode that ended has been replaced, so all of these go on."""
    infos: list[dict[str, Any]] = [
        {"illegal": False, "is_success": False, "bottles_left": left, _CUT_SHORT: False}
        for left in stepped.bottles_left.tolist()
    ]
    for name, values in (("action_mask", stepped.masks), ("seat", None if seats is None else seats.tolist())):
        for info, value in () if values is None else zip(infos, values, strict=False):
            info[name] = value
    return infos
