"""Training agents. Everything but `read_metrics` needs the `train` extra."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from ink_agents.runs import read_metrics
from ink_env._checks.libraries import require

if TYPE_CHECKING:
    from ink_agents.training.config.files import load_config
    from ink_agents.training.config.schema import Config
    from ink_agents.training.loop import Outcome, train

__all__ = ["Config", "Outcome", "load_config", "read_metrics", "train"]

_HOMES = {
    "Config": "config.schema",
    "Outcome": "loop",
    "load_config": "config.files",
    "train": "loop",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    require("train", "torch", "pydantic", "sb3_contrib", "tensorboard", "tomli_w")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
