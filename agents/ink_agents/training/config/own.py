"""Which code a config may name, and the checks on an algorithm that is not built in."""

import inspect
from pathlib import Path
from typing import Any

from ink_agents import runs
from ink_agents.adapters.importing import is_reference
from ink_agents.adapters.learners import beside, check_named, import_learner, kind_of
from ink_agents.registry import ALGORITHMS
from ink_agents.training.config.schema import Config, algorithm_name, config_class
from ink_agents.training.settings import Settings
from ink_env.checks.messages import show
from ink_env.errors import InkError


def with_algorithm(
    table: dict[str, Any], written: object, overridden: bool, file: Path | None
) -> tuple[type[Config], dict[str, Any]]:
    """The model that checks `table`, and the table with its algorithm as the working directory sees it.

    `written` is the algorithm in `file`, before any override. A run's own config is data, so the code that
    it names is imported only if it is installed, or if an override names it too.
    """
    try:
        algorithm = algorithm_name(table.get("algorithm"))
    except InkError:
        return Config, table  # which reports it, with its line
    if algorithm in ALGORITHMS:
        return Config, table
    if file is not None and _is_of_a_run(file):
        example = "--algorithm FILE.py:CLASS, or give the config that started the run"
        check_named(str(written).strip(), algorithm if overridden else None, file.parent, example)
    elif file is not None and not overridden and is_reference(algorithm):
        algorithm = beside(algorithm, file.parent)
    learner, code = import_learner(algorithm)
    return config_class(_checked(learner, algorithm), code), table | {"algorithm": algorithm}


def check_reward_is_named(reward: str | None, file: Path) -> None:
    """Refuse a reward function that only a run's own config names."""
    if reward and is_reference(reward) and _is_of_a_run(file):
        raise InkError(
            f"{file.parent}: it was trained with the reward {show(kind_of(reward))}, and a run never imports "
            "code by itself. If you trust that code, name it as in --set reward=FILE.py:FUNCTION, "
            "or give the config that started the run"
        )


def _is_of_a_run(file: Path) -> bool:
    return file.name.lower() == runs.CONFIG and runs.holds_run(file.parent)


def _checked(learner: Any, algorithm: str) -> Any:
    if not (inspect.isclass(learner) and hasattr(learner, "Settings") and hasattr(learner, "warm_start")):
        raise InkError(f"algorithm {show(algorithm)}: it must be a subclass of ink_agents.training.Learner")
    if missing := sorted(getattr(learner, "__abstractmethods__", ())):
        raise InkError(f"algorithm {show(algorithm)}: it must define {', '.join(missing)}")
    if not (inspect.isclass(learner.Settings) and issubclass(learner.Settings, Settings)):
        raise InkError(
            f"algorithm {show(algorithm)}: its Settings must be a subclass of ink_agents.training.Settings"
        )
    return learner
