"""The wrappers around a Stable-Baselines3 model's own environment, so that it can play behind them."""

import io
import pickle
import re
from dataclasses import dataclass
from typing import Any

import cloudpickle
import gymnasium
import numpy as np

from ink_env import InkError
from ink_env.encodings import Encoding

ADVICE = "pass wrap=, a function that puts one Gymnasium env in the wrappers that the model learned behind"
# These change neither what a policy sees nor what its actions do. A step limit belongs to the task.
_PASSIVE = {
    *(
        "Monitor",
        "OrderEnforcing",
        "PassiveEnvChecker",
        "RecordEpisodeStatistics",
        "RecordVideo",
        "TimeLimit",
    ),
    *("RenderCollection", "HumanRendering", "NormalizeReward", "ClipReward", "TransformReward"),
    *("VecMonitor", "VecCheckNan", "VecVideoRecorder", "VecTransposeImage"),  # `predict` transposes too
}


def cannot_know(cause: str) -> InkError:
    return InkError(f"from_sb3 cannot know what the model takes, since {cause}; {ADVICE}")


class TrainingEnv:
    """What can be seen of the environment that a model has, which after `load` is nothing."""

    def __init__(self, model: Any) -> None:
        self._vec_wrappers: list[Any] = []
        self._core: Any = getattr(model, "env", None)
        while (inner := getattr(self._core, "__dict__", {}).get("venv")) is not None:
            self._vec_wrappers.insert(0, self._core)
            self._core = inner

    @property
    def is_normalised(self) -> bool:
        return any(hasattr(layer, "normalize_obs") for layer in self._vec_wrappers)

    @property
    def encoding(self) -> Encoding | None:
        return encoding if isinstance(encoding := self._attribute("encoding"), Encoding) else None

    @property
    def reward(self) -> Any:
        return getattr(self._attribute("task"), "reward", None)

    def _attribute(self, name: str) -> Any:
        if self._core is None or getattr(self._core, "closed", False) or not self._core.has_attr(name):
            return None
        return self._core.get_attr(name, [0])[0]

    def wrap(self, skipping_observations: bool) -> "Rewrap | None":
        """What repeats its Gymnasium wrappers, if any of them matters."""
        if self._core is None:
            return None
        if not hasattr(self._core, "envs"):  # they are in other processes, which can only name them
            if getattr(self._core, "closed", False):
                raise cannot_know("its environment has been closed")
            names = re.findall(r"<(\w+)", self._core.env_method("__str__", indices=[0])[0])
            wrappers = [
                name for name in names if name not in _PASSIVE and not re.match("Ink|SoloEnv|Against", name)
            ]
            if wrappers:
                raise cannot_know(f"it learned behind {wrappers[0]} in another process")
            return None
        layers, layer = list[Any](), self._core.envs[0]
        while isinstance(layer, gymnasium.Wrapper):
            is_replaced = skipping_observations and isinstance(layer, gymnasium.ObservationWrapper)
            layers[:0] = [] if is_replaced or _is_passive(layer) else [layer]
            layer = layer.env
        return Rewrap(layers) if layers else None

    def steps(self, preprocess: Any) -> list[Any]:
        """What repeats its wrappers of whole batches, with `preprocess` for them all or for VecNormalize."""
        if callable(preprocess):
            return [preprocess]
        steps: list[Any] = []
        for layer in self._vec_wrappers:
            if hasattr(layer, "normalize_obs"):
                steps.append(Normalise(preprocess or layer))
            elif type(layer).__name__ == "VecFrameStack":
                steps.append(FrameStack.of(layer.stacked_obs))
            elif not _is_passive(layer):
                raise InkError(
                    f"the model learned behind {type(layer).__name__}, which from_sb3 cannot repeat; "
                    "pass preprocess=, a function from a batch of observations to what the model takes"
                )
        return steps + [Normalise(preprocess)] * (preprocess is not None and not self.is_normalised)


def _is_passive(layer: Any) -> bool:
    kind = type(layer)
    is_stock = kind.__module__.startswith(("gymnasium.", "stable_baselines3."))
    return (is_stock and kind.__name__ in _PASSIVE) or isinstance(layer, gymnasium.RewardWrapper)


class Normalise:
    def __init__(self, normaliser: Any) -> None:
        self.normaliser = normaliser

    def __call__(self, observations: Any) -> Any:
        return self.normaliser.normalize_obs(observations)

    def _identity_(self) -> object:
        return [vars(self.normaliser).get(name) for name in ("norm_obs", "obs_rms", "clip_obs", "epsilon")]


@dataclass(frozen=True)
class FrameStack:
    """`VecFrameStack` for games that end one by one: the last `count` observations, joined on an axis."""

    count: int
    axes: dict[str | None, tuple[int, tuple[int, ...]]]  # for each part of an observation, with its shape

    @classmethod
    def of(cls, stack: Any) -> "FrameStack":
        parts = getattr(stack, "sub_stacked_observations", {None: stack})
        return cls(
            stack.n_stack,
            {key: (part.stack_dimension, part.observation_space.shape) for key, part in parts.items()},
        )

    def push(self, observations: Any, frames: Any) -> tuple[Any, Any]:
        """The stacked observations, and the frames to give with the next. At first, those are None."""
        parts = observations if isinstance(observations, dict) else {None: observations}
        if any(part.shape[1:] != self.axes[key][1] for key, part in parts.items()):
            return observations, None  # the user's `wrap` has stacked them
        frames = frames or {key: [np.zeros_like(part)] * self.count for key, part in parts.items()}
        frames = {key: [*frames[key][1:], part] for key, part in parts.items()}
        stacked = {key: np.concatenate(frames[key], self.axes[key][0]) for key in parts}
        return stacked.get(None, stacked), frames


class Rewrap:
    """Puts an env in copies of the training env's wrappers, as they are now, with what they have learned."""

    def __init__(self, layers: list[Any]) -> None:
        self._layers = layers  # each a wrapper or, once it has been sent to a worker, its pickle

    def __call__(self, env: gymnasium.Env) -> gymnasium.Env:
        for pickled in self._pickles():
            env = _Unpickler(io.BytesIO(pickled), env).load()
            if getattr(env, "update_running_mean", False):  # a benchmark's game must not depend on others
                env.update_running_mean = False
        return env

    def _pickles(self) -> list[bytes]:
        return [layer if isinstance(layer, bytes) else _pickled_alone(layer) for layer in self._layers]

    def _identity_(self) -> object:
        alone = {"env": None, "_cached_spec": None}
        return [
            layer if isinstance(layer, bytes) else (type(layer), vars(layer) | alone)
            for layer in self._layers
        ]

    def __reduce__(self) -> tuple[Any, ...]:
        return Rewrap, (self._pickles(),)


def _pickled_alone(layer: gymnasium.Wrapper) -> bytes:
    """With a gap wherever it, or a function in it, refers to an env inside it."""
    inner: dict[int, str] = {id(layer.unwrapped): "unwrapped"}
    env = layer.env
    while isinstance(env, gymnasium.Wrapper):
        inner[id(env)], env = "env", env.env
    inner[id(layer.env)] = "env"

    class Pickler(cloudpickle.Pickler):
        def persistent_id(self, thing: object) -> str | None:
            return inner.get(id(thing))

    stream = io.BytesIO()
    try:
        Pickler(stream).dump(layer)
    except Exception as error:
        raise cannot_know(f"its wrapper {type(layer).__name__} cannot be copied ({error})") from None
    return stream.getvalue()


class _Unpickler(pickle.Unpickler):
    def __init__(self, stream: io.BytesIO, env: gymnasium.Env) -> None:
        super().__init__(stream)
        self._env = env

    def persistent_load(self, gap: str) -> gymnasium.Env:
        return self._env if gap == "env" else self._env.unwrapped
