"""What a new run begins with: stored weights, and the settings that its config implies."""

import contextlib
from collections.abc import Iterator
from typing import Any

from ink_agents.adapters.learners import kind_of
from ink_agents.loading import weights_of
from ink_agents.training.config.schema import STARTS, Config
from ink_agents.training.learner import Learner, learner_class
from ink_agents.weights import Weights, load_weights
from ink_env.errors import InkError


def implied_overrides(config: Config) -> dict[str, Any]:
    """The settings that a new run has though `config` does not name them."""
    defaults, named = learner_class(config).defaults_in(config), config.settings.model_fields_set
    implied = {key: value for key, value in defaults.items() if key not in named} | _shape(config)
    return {f"{config.settings_key}.{key}": value for key, value in implied.items()}


def _shape(config: Config) -> dict[str, Any]:
    """That of the warm start. A shape that the config names must fit it."""
    if config.warm_start is None:
        return {}
    with _opened(config, "warm_start") as weights, config.own_code or contextlib.nullcontext():
        learner = learner_class(config)
        shape = learner.shape_of(weights)
        for key in sorted(config.settings.model_fields_set & shape.keys()):
            if (named := getattr(config.settings, key)) == shape[key]:
                continue
            if (agreed := learner.reconcile(key, shape[key], named)) is None:
                other = ", or name those weights as the teacher" * (config.algorithm == "value")
                raise InkError(
                    f"{config.warm_start} has the {key} {shape[key]}, and the config has {named}; "
                    f"set {config.settings_key}.{key} to {shape[key]} or leave it out{other}"
                )
            shape[key] = agreed
    return shape


def begin(learner: Learner) -> None:
    for key, take in zip(STARTS, (learner.learn_from, learner.warm_start), strict=True):
        if getattr(learner.config, key):
            with _opened(learner.config, key) as weights:
                take(weights)


@contextlib.contextmanager
def _opened(config: Config, key: str) -> Iterator[Weights]:
    """A weights file, a run's best checkpoint, or a built-in agent's weights. Errors begin with `key`."""
    try:
        name = getattr(config, key)
        yield load_weights(
            weights_of(name) or name, kind_of(config.algorithm), *learner_class(config).starts_from
        )
    except InkError as error:
        raise InkError(f"{key}: {error}") from None
