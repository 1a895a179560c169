"""Stable-Baselines3's wrappers of whole batches, as steps from the game's observations to the model's.

Its games all end together and ours do not, so we cannot step its wrappers. Each step calls the library's own
code for one of them instead. Wrappers are matched by their exact type, since each answers for the attributes
of all those inside it, and a subclass may do anything.
"""

from dataclasses import dataclass
from operator import itemgetter
from typing import Any

import numpy as np
from gymnasium import spaces

from ink_agents.migrations.pickles import upgraded_frame_stack
from ink_env import InkError


def layers_of(envs: Any) -> tuple[list[Any], Any]:
    """The wrappers of a VecEnv from the innermost outwards, and the VecEnv inside them all, or None."""
    layers: list[Any] = []
    while "venv" in getattr(envs, "__dict__", {}):
        layers.insert(0, envs)
        envs = envs.venv
    return layers, envs


def steps_of(layers: list[Any]) -> list[Any]:
    """What these wrappers do to observations, in order. Raises InkError for one that is not SB3's own."""
    if not layers:
        return []
    from stable_baselines3.common import vec_env

    makers: dict[type, Any] = {
        vec_env.VecNormalize: Normalise,
        vec_env.VecFrameStack: FrameStack.of,
        vec_env.VecTransposeImage: Transpose.of,
        vec_env.VecExtractDictObs: lambda layer: itemgetter(layer.key),
        **dict.fromkeys((vec_env.VecMonitor, vec_env.VecCheckNan, vec_env.VecVideoRecorder)),
    }
    for layer in layers:
        if type(layer) not in makers:
            raise InkError(
                f"the model learned behind {type(layer).__name__}, which from_sb3 cannot repeat; pass "
                "preprocess=, a function from a batch of observations to what the model takes, and wrap= "
                "as well if that wrapper changes actions"
            )
    return [make(layer) for layer in layers if (make := makers[type(layer)])]


class Normalise:
    """A `VecNormalize`, with its statistics as they stand."""

    def __init__(self, normaliser: Any) -> None:
        self.normaliser = normaliser

    def __call__(self, observations: Any) -> Any:
        return self.normaliser.normalize_obs(observations)


@dataclass(frozen=True)
class Transpose:
    """A `VecTransposeImage`, which moves the channels of the images under `keys` to the front."""

    keys: tuple[str | None, ...]

    @classmethod
    def of(cls, layer: Any) -> "Transpose":
        is_dict = isinstance(layer.observation_space, spaces.Dict)
        return cls(() if layer.skip else tuple(layer.image_space_keys) if is_dict else (None,))

    def __call__(self, observations: Any) -> Any:
        from stable_baselines3.common.vec_env import VecTransposeImage

        parts = _parts_of(observations)
        return _whole(parts | {key: VecTransposeImage.transpose_image(parts[key]) for key in self.keys})


@dataclass(frozen=True)
class FrameStack:
    """A `VecFrameStack`. Its frames are a part of the agent's memory."""

    count: int
    parts: dict[
        str | None, tuple[spaces.Box, str]
    ]  # for each part of an observation, its space and its order

    @classmethod
    def of(cls, layer: Any) -> "FrameStack":
        stacks = getattr(layer.stacked_obs, "sub_stacked_observations", {None: layer.stacked_obs})
        orders = {key: "first" if stack.channels_first else "last" for key, stack in stacks.items()}
        parts = {key: (stack.observation_space, orders[key]) for key, stack in stacks.items()}
        return cls(layer.stacked_obs.n_stack, parts)

    def push(self, observations: Any, frames: Any) -> tuple[Any, Any]:
        """The stacked observations, and the frames to give with the next. At first, those are None."""
        from stable_baselines3.common.vec_env import StackedObservations

        parts, stacked = _parts_of(observations), {}
        if any(part.shape[1:] != self.parts[key][0].shape for key, part in parts.items()):
            return observations, None  # the user's `wrap` stands for this wrapper
        for key, part in parts.items():
            stack: Any = StackedObservations(len(part), self.count, *self.parts[key])
            if frames is not None:
                stack.stacked_obs = frames[key]
            stacked[key] = stack.update(part, np.zeros(len(part), np.bool_), [])[0]
        return _whole(stacked), stacked

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(upgraded_frame_stack(state))


def _parts_of(observations: Any) -> dict[str | None, Any]:
    return observations if isinstance(observations, dict) else {None: observations}


def _whole(parts: dict[str | None, Any]) -> Any:
    return parts.get(None, parts)
