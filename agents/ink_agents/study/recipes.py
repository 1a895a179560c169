"""How a method is trained, and the digest that tells whether two trainings are the same."""

import hashlib
import inspect
import json
from dataclasses import dataclass
from typing import Any

from ink_agents.loading import weights_of
from ink_agents.players.importing import Bound, digest_of_file, import_reward
from ink_agents.training.config.schema import STARTS
from ink_agents.training.run import plans
from ink_agents.weights import load_weights
from ink_env.fingerprints import fingerprint_of

_WITHOUT_BEARING = ("seed", "checkpoint_seconds")


@dataclass(frozen=True)
class Recipe:
    """A config with its overrides, for any seed. It holds only text and numbers, so it can go to a worker."""

    config: str | None  # a file or a shipped name; None if the overrides say everything
    overrides: dict[str, Any]
    digest: str
    steps: int | None
    minutes: float | None
    learner: str | None  # the user's `module:Class`, which must be named again to play a run

    @classmethod
    def of(cls, config: str | None, overrides: dict[str, Any], plan: plans.Plan) -> "Recipe":
        settings = plan.config
        learner = settings.algorithm if settings.own_learner and ":" in settings.algorithm else None
        return cls(config, overrides, digest_of(plan), settings.steps, settings.minutes, learner)


def plan_of(config: str | None, overrides: dict[str, Any]) -> plans.Plan:
    return plans.plan({} if config is None else config, overrides, None, resume=False)


def digest_of(plan: plans.Plan) -> str:
    """It covers every setting, the tiles, the weights that a run begins with, and the user's code."""
    config, reward = plan.config, import_reward(plan.config.reward)
    settings = {key: value for key, value in plan.to_dict()["settings"].items() if value is not None}
    for key in settings.keys() & STARTS:
        weights = load_weights(weights_of(getattr(config, key)) or getattr(config, key))
        settings[key] = fingerprint_of(sorted(weights.tensors.items()))
    code = [*reward.code.sources.values()] if isinstance(reward, Bound) else []
    if config.own_code:
        # An installed learner has no sources of the user's, so the file of its class stands for it.
        code += config.own_code.sources.values() or [str(digest_of_file(inspect.getfile(config.own_learner)))]
    identity = {key: value for key, value in settings.items() if key not in _WITHOUT_BEARING}, sorted(code)
    return hashlib.sha256(json.dumps(identity, sort_keys=True).encode()).hexdigest()[:10]
