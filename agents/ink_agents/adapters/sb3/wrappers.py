"""The Gymnasium wrappers in a Stable-Baselines3 model's environment, so that it can play behind copies."""

import io
import pickle
import re
from itertools import takewhile
from typing import Any

import cloudpickle
import gymnasium

from ink_agents.adapters.sb3.steps import layers_of
from ink_env import InkError, Task

ADVICE = "pass wrap=, a function that puts one Gymnasium env in the wrappers that the model learned behind"
# The libraries' own wrappers that only watch. A step limit belongs to the task.
_WATCHING = {"Monitor", "OrderEnforcing", "PassiveEnvChecker", "RecordVideo", "TimeLimit"}
_WATCHING |= {"RecordEpisodeStatistics", "RenderCollection", "HumanRendering"}
# And those that change the reward alone.
_PAYING = {"NormalizeReward", "ClipReward", "TransformReward"}
_OUR_ENVS = ("SoloEnv", "AgainstAgents")


def cannot_know(cause: str) -> InkError:
    return InkError(f"from_sb3 cannot know what the model takes, since {cause}; {ADVICE}")


class TrainingEnv:
    """What can be seen of a VecEnv. After `load` a model has none, and `envs` is None."""

    def __init__(self, envs: Any) -> None:
        self.layers, self._core = layers_of(envs)
        self._is_closed = getattr(self._core, "closed", False)

    @property
    def task(self) -> Task | None:
        if self._core is None or self._is_closed or not self._core.has_attr("task"):
            return None
        return task if isinstance(task := self._core.get_attr("task", [0])[0], Task) else None

    def wrap(self, skipping_observations: bool) -> "Rewrap | None":
        """What puts an env in copies of its Gymnasium wrappers, if any of them matters to a policy."""
        if self._core is None:
            return None
        if not hasattr(self._core, "envs"):
            self._refuse_wrappers_elsewhere()
            return None
        layers, layer = list[Any](), self._core.envs[0]
        while isinstance(layer, gymnasium.Wrapper):
            is_replaced = skipping_observations and isinstance(layer, gymnasium.ObservationWrapper)
            layers[:0] = [] if is_replaced or _is_stock(layer, _WATCHING) else [layer]
            layer = layer.env
        while layers and _only_pays(layers[-1]):  # no wrapper around it could show the reward to the policy
            layers.pop()
        return Rewrap(layers) if layers else None

    def _refuse_wrappers_elsewhere(self) -> None:
        """Those in other processes can only be named."""
        if self._is_closed:
            raise cannot_know("its environment has been closed")
        names = re.findall(r"<(\w+)", self._core.env_method("__str__", indices=[0])[0])
        for name in takewhile(lambda name: name not in _OUR_ENVS, names):
            if name not in _WATCHING | _PAYING:
                raise cannot_know(f"it learned behind {name} in another process")


def _is_stock(layer: Any, names: set[str]) -> bool:
    kind = type(layer)
    return kind.__module__.startswith(("gymnasium.", "stable_baselines3.")) and kind.__name__ in names


def _only_pays(layer: Any) -> bool:
    kind, plain = type(layer), gymnasium.RewardWrapper
    return _is_stock(layer, _PAYING) or (kind.step is plain.step and kind.reset is plain.reset)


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
