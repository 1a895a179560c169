"""What a new run begins with: stored weights, and the settings that its config implies."""

import contextlib
from collections.abc import Iterator
from typing import Any

from ink_agents.adapters.learners import check_network_is_named, kind_of, network_of
from ink_agents.loading import code_of, files_named_by, load, weights_of
from ink_agents.training.config.schema import STARTS, Config
from ink_agents.training.learner import Learner, learner_class
from ink_agents.weights import Weights, load_weights
from ink_env.errors import InkError
from ink_env.fingerprints import digest_of


def implied_overrides(config: Config) -> dict[str, Any]:
    """The settings that a new run has though `config` does not name them."""
    shape, named = _shape(config), config.settings.model_fields_set
    shaped = config.model_copy(update={config.settings_key: config.settings.model_copy(update=shape)})
    defaults = learner_class(config).defaults_in(shaped)
    implied = {key: value for key, value in defaults.items() if key not in named} | shape
    return {f"{config.settings_key}.{key}": value for key, value in implied.items()}


def _shape(config: Config) -> dict[str, Any]:
    """That of the warm start. A shape that the config names must fit it."""
    if config.warm_start is None:
        return {}
    with _opened(config, "warm_start") as weights, config.own_code or contextlib.nullcontext():
        learner = learner_class(config)
        if not config.own_learner and (network := network_of(weights)):
            example = f"--set {config.settings_key}.network=FILE.py:CLASS"
            check_network_is_named(network, config.own_network, config.warm_start, example)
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


def digest_of_start(config: Config, key: str) -> str:
    """What stands for a config's `teacher` or `warm_start`, wherever it lies."""
    name = getattr(config, key)
    if (key, config.algorithm) != ("teacher", "bc"):
        return load_weights(weights_of(name) or name).digest
    return digest_of([*files_named_by(name).values()]) if code_of(name) else str(load(name).identity)


def begin(learner: Learner) -> None:
    for key, take in zip(STARTS, (learner.learn_from, learner.warm_start), strict=True):
        # The teacher of bc is any agent, which its learner loads.
        if getattr(learner.config, key) and (key, learner.config.algorithm) != ("teacher", "bc"):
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
