"""Wrappers that put the mask of legal actions into the observation, where other libraries look for it."""

from typing import Any, NamedTuple

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, VectorEnv, VectorWrapper
from gymnasium.vector.utils import batch_space

from ink_env.checks.messages import show, suggest
from ink_env.errors import InkError


class _Layout(NamedTuple):
    observation: str | None  # None puts the parts of a dict beside the mask
    mask: str
    dtype: type[np.generic]

    def space(self, observations: spaces.Space[Any], actions: Any) -> spaces.Dict:
        return spaces.Dict(self._joined(observations, spaces.Box(0, 1, (int(actions.n),), self.dtype)))

    def observe(self, observation: Any, mask: Any) -> dict[str, Any]:
        return self._joined(observation, mask.astype(self.dtype))

    def _joined(self, observation: Any, mask: Any) -> dict[str, Any]:
        if self.observation is None and isinstance(observation, dict | spaces.Dict):
            return {**observation, self.mask: mask}
        return {self.observation or "observation": observation, self.mask: mask}


_LAYOUTS = {
    "rllib": _Layout("observations", "action_mask", np.float32),
    "torchrl": _Layout(None, "action_mask", np.bool_),
    "tianshou": _Layout("obs", "mask", np.bool_),
}


def _layout_of(library: object) -> _Layout:
    name = library.strip().lower() if isinstance(library, str) else ""
    if name not in _LAYOUTS:
        raise InkError(
            f"unknown library {show(library)}{suggest(name, _LAYOUTS)}; give one of {', '.join(_LAYOUTS)}"
        )
    return _LAYOUTS[name]


class MaskInObservation(gymnasium.Wrapper, gymnasium.utils.RecordConstructorArgs):
    """Wraps `env`, so that an observation is a dict which also holds the mask, as `library` wants it.

    | library | the observation | the mask |
    |---|---|---|
    | `rllib` | `observations` | `action_mask`, float32 |
    | `torchrl` | `observation`, or the keys of a dict | `action_mask`, bool |
    | `tianshou` | `obs` | `mask`, bool |

    The mask leaves the info, since TorchRL and Tianshou would store it a second time. Raises `InkError` for
    any other library.
    """

    def __init__(self, env: gymnasium.Env, library: str) -> None:
        gymnasium.utils.RecordConstructorArgs.__init__(self, library=library)
        gymnasium.Wrapper.__init__(self, env)
        self._layout = _layout_of(library)
        self.observation_space = self._layout.space(env.observation_space, env.action_space)

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, Any]:
        observation, info = self.env.reset(seed=seed, options=options)
        return self._layout.observe(observation, info.pop("action_mask")), info

    def step(self, action: Any) -> tuple[Any, Any, bool, bool, dict[str, Any]]:
        observation, reward, terminated, truncated, info = self.env.step(action)
        return self._layout.observe(observation, info.pop("action_mask")), reward, terminated, truncated, info


class VectorMaskInObservation(VectorWrapper):
    """Does for a vector environment what `MaskInObservation` does for a single one.

    `env` may have any autoreset mode, and `library` is "rllib", "torchrl" or "tianshou". Raises `InkError` if
    `env` was made without dense masks.
    """

    def __init__(self, env: VectorEnv, library: str) -> None:
        super().__init__(env)
        if not getattr(env.unwrapped, "dense_masks", True):
            raise InkError("the mask comes from the infos, so make the environment with dense_masks=True")
        if not getattr(env.unwrapped, "dense_planes", True):
            raise InkError(f"{library} needs a fixed shape, so make the environment with dense_planes=True")
        self._layout = _layout_of(library)
        self.single_observation_space = self._layout.space(
            env.single_observation_space, env.single_action_space
        )
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)

    @property
    def autoreset_mode(self) -> AutoresetMode:
        """TorchRL reads this from the outermost wrapper, and Gymnasium's wrappers do not pass it on."""
        return self.env.unwrapped.autoreset_mode  # type: ignore[attr-defined]

    def reset(self, *, seed: Any = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        is_partial = options is not None and "reset_mask" in options
        observations, infos = self.env.reset(seed=seed, options=options)
        masks = _taken_masks(infos)
        if is_partial:  # the infos of a SyncVectorEnv cover only the envs that were reset
            masks = np.array(self.env.unwrapped.call("action_masks"))  # type: ignore[attr-defined]
        return self._layout.observe(observations, masks), infos

    def step(self, actions: Any) -> tuple[Any, Any, Any, Any, dict[str, Any]]:
        observations, rewards, terminated, truncated, infos = self.env.step(actions)
        if "final_obs" in infos:
            masks = _taken_masks(infos["final_info"])
            for row in np.flatnonzero(infos["_final_obs"]):
                infos["final_obs"][row] = self._layout.observe(infos["final_obs"][row], masks[row])
        return self._layout.observe(observations, _taken_masks(infos)), rewards, terminated, truncated, infos


def _taken_masks(infos: dict[str, Any]) -> Any:
    del infos["_action_mask"]
    return infos.pop("action_mask")
