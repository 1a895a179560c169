"""How a method is trained, and the digest that tells whether two trainings are the same."""

import hashlib
import json
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ink_agents.adapters.importing import import_reward
from ink_agents.adapters.learners import import_learner
from ink_agents.training.config.own_code import own_code_of
from ink_agents.training.config.schema import STARTS
from ink_agents.training.run import plans
from ink_agents.training.run.starts import digest_of_start
from ink_env.fingerprints import digest_of_file

_WITHOUT_BEARING = ("seed", "checkpoint_seconds")


@dataclass(frozen=True)
class Recipe:
    """A config with its overrides, for any seed. It holds only text and numbers, so it can go to a worker."""

    config: str | None  # a file or a shipped name; None if the overrides say everything
    overrides: dict[str, Any]
    digest: str
    earlier_digest: str  # under which release 0.3.0 kept its runs
    steps: int | None
    minutes: float | None
    code: str | None  # the user's algorithm or network, which must be named again to play a run
    unvouched: tuple[str, ...]  # the names of the user's code in it that has no `fingerprint`
    folder: Path  # of the study file

    @classmethod
    def of(cls, config: str | None, overrides: dict[str, Any], plan: plans.Plan, folder: Path) -> "Recipe":
        settings = plan.config
        return cls(
            config,
            overrides,
            digest_of(plan, folder),
            _digest_in_0_3_0(plan),
            settings.steps,
            settings.minutes,
            settings.algorithm if ":" in settings.algorithm else settings.own_network,
            tuple(code.name for code in own_code_of(settings).values() if code.fingerprint is None),
            folder,
        )


def plan_of(config: str | None, overrides: dict[str, Any]) -> plans.Plan:
    return plans.plan({} if config is None else config, overrides, None, resume=False)


def digest_of(plan: plans.Plan, folder: Path) -> str:
    """It covers every setting, the tiles, the weights that a run begins with, and the user's named files.

    Their places from the study's `folder` count too, since equal files may have different helpers.
    """
    code = []
    for own in own_code_of(plan.config).values():
        places = [Path(os.path.relpath(path, folder)).as_posix() for path in own.files]
        code.append([places if ":" in own.name else [], own.digests, own.fingerprint])
    return _digest(plan, code)


def _digest_in_0_3_0(plan: plans.Plan) -> str:
    """That release covered each of the user's modules that the config imported, wherever it lay."""
    config = plan.config
    code = [*getattr(import_reward(config.reward), "source_files", ())]
    if config.own_code:
        code += import_learner(config.algorithm)[1].sources or own_code_of(config)["algorithm"].files
    return _digest(plan, sorted(map(str, map(digest_of_file, code))))


def _digest(plan: plans.Plan, code: list[Any]) -> str:
    settings = {key: value for key, value in plan.to_dict()["settings"].items() if value is not None}
    for key in settings.keys() & STARTS:
        settings[key] = digest_of_start(plan.config, key)
    identity = {key: value for key, value in settings.items() if key not in _WITHOUT_BEARING}, code
    return hashlib.sha256(json.dumps(identity, sort_keys=True).encode()).hexdigest()[:10]
