"""Which code a config may name, and the checks on an algorithm that is not built in."""

import inspect
from collections.abc import Collection
from pathlib import Path
from typing import Any

from ink_agents import runs
from ink_agents.adapters.importing import is_reference
from ink_agents.adapters.learners import beside, check_named, import_learner, kind_of
from ink_agents.loading import is_built_in
from ink_agents.registry import ALGORITHMS
from ink_agents.training.config.schema import Config, algorithm_name, config_class
from ink_agents.training.settings import Settings
from ink_env.checks.messages import show
from ink_env.components import BUILT_IN
from ink_env.errors import InkError

NETWORK_KEYS = ("bc.network", "cnn.network", "sb3.network", "zero.network")
MAY_NAME_CODE = ("algorithm", "reward", "teacher", *NETWORK_KEYS)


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


def names_code(key: str, value: object) -> bool:
    """Whether this value of a dotted key would make a run import the user's code."""
    name = value.strip() if isinstance(value, str) else ""
    return key in MAY_NAME_CODE and bool(
        parts_of_teacher(name)[1] if key == "teacher" else is_reference(name)
    )


def parts_of_teacher(name: str) -> tuple[str, str, str]:
    """What comes before the `module:attribute` in an agent's name, that reference, and what comes after it.

    It goes by the spelling alone. Which files exist depends on the folder, and must not hide a run's code.
    """
    parts = name.split("@")
    for place, part in reversed(list(enumerate(parts))):
        is_ours = place == 0 and is_built_in(part.strip().lower().removeprefix(BUILT_IN))
        if part.endswith(".py") or (is_reference(part) and not is_ours):
            code = f"{part}:agent" if part.endswith(".py") else part
            return "@".join([*parts[:place], ""]), code, "@".join(["", *parts[place + 1 :]])
    return name, "", ""


def code_named_in(config: Config) -> dict[str, str]:
    """The user's algorithm, reward function, network and teacher, by dotted key. It imports nothing."""
    given = {key: getattr(config, key) for key in ("algorithm", "reward", "teacher")}
    given[f"{config.settings_key}.network"] = config.own_network
    return {key: name for key, name in given.items() if names_code(key, name)}


def check_code_is_named(config: Config, overrides: Collection[str], file: Path) -> None:
    """Refuse a reward function, a network or a teacher that only a run's own config names."""
    for key, name in code_named_in(config).items() if _is_of_a_run(file) else ():
        if key != "algorithm" and key not in overrides:
            raise must_be_named(key, name, file.parent)


def must_be_named(key: str, name: str, run: Path) -> InkError:
    what = key.rpartition(".")[2]
    example = {"reward": "FUNCTION", "network": "CLASS", "teacher": "AGENT"}[what]
    return InkError(
        f"{run}: it was trained with the {what} {show(kind_of(name))}, and a run never imports code by "
        f"itself. If you trust that code, name it as in --set {key}=FILE.py:{example}, "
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
