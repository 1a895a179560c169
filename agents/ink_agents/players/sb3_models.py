"""What a Stable-Baselines3 model learned to observe: an encoding, and the wrappers around it."""

import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import gymnasium
from gymnasium import spaces
from gymnasium.vector.utils import concatenate, create_empty_array

from ink_env import InkError
from ink_env.encodings import Encoding, make_encoding
from ink_env.encodings.base import rows_of

Preprocess = Callable[[Any], Any]


def encoding_of(model: Any) -> Encoding | None:
    """That of the model's environment or, after `load`, the one that its spaces fit, if any."""
    envs = _layers(model)
    if envs and isinstance(encoding := getattr(envs[-1], "encoding", None), Encoding):
        return encoding
    seen, actions = getattr(model, "observation_space", None), getattr(model, "action_space", None)
    if isinstance(seen, spaces.Dict) and "offers" in seen.spaces and "planes" in seen.spaces:
        return make_encoding("grid", window=(seen["planes"].shape or (0,))[-1])
    known = map(make_encoding, ("flat", "grid", "draft"))
    return next((each for each in known if spaces.Discrete(each.action_count) == actions), None)


def preprocessing_of(model: Any) -> list[Preprocess]:
    """The steps that turn a batch of the encoding's observations into the model's, first to last."""
    if not hasattr(model, "get_vec_normalize_env"):
        return []
    from ink_agents.sb3_internals import learned_normalised

    steps: list[Preprocess] = []
    for layer in reversed(_layers(model)):
        if hasattr(layer, "normalize_obs"):
            steps.append(layer.normalize_obs)
        elif isinstance(layer, gymnasium.ObservationWrapper):
            steps.append(partial(_observe_each, layer))
        elif (inner := vars(layer).get("venv")) and inner.observation_space != layer.observation_space:
            raise InkError(
                f"the model learned behind {type(layer).__name__}, which from_sb3 cannot repeat; "
                "pass preprocess=, a function from a batch of observations to what the model takes"
            )
    if model.get_vec_normalize_env() is None and learned_normalised(model):
        warnings.warn(
            "this model learned behind VecNormalize, whose statistics are not saved with it, so it will "
            "choose wrongly. Pass them as from_sb3(model, preprocess=VecNormalize.load(path, envs))",
            stacklevel=3,
        )
    return steps


def _layers(model: Any) -> list[Any]:
    """The wrappers around the model's first env, from the outermost in, and then that env."""
    layers, layer = [], getattr(model, "env", None)
    while layer is not None:
        layers.append(layer)
        inner = (vars(layer).get(name) for name in ("venv", "native", "env"))
        layer = next((each for each in (*inner, *vars(layer).get("envs", [])[:1]) if each is not None), None)
    return layers


def _observe_each(wrapper: Any, observations: Any) -> Any:
    count = len(next(iter(observations.values())) if isinstance(observations, dict) else observations)
    learning = getattr(
        wrapper, "update_running_mean", False
    )  # NormalizeObservation must not learn from these
    if learning:
        wrapper.update_running_mean = False
    try:
        seen = [wrapper.observation(rows_of(observations, row)) for row in range(count)]
    finally:
        if learning:
            wrapper.update_running_mean = True
    batched: Any = create_empty_array(wrapper.observation_space, count)
    return concatenate(wrapper.observation_space, seen, batched)
