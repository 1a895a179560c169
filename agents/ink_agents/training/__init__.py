"""Training agents. Everything but `read_metrics` needs the `train` extra."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from ink_env.extras import require

if TYPE_CHECKING:
    from ink_agents.training.config import Config
    from ink_agents.training.config_files import load_config
    from ink_agents.training.loop import Outcome, train
    from ink_agents.training.runs import read_metrics

__all__ = ["Config", "Outcome", "load_config", "read_metrics", "train"]

_HOMES = {
    "Config": "config",
    "Outcome": "loop",
    "load_config": "config_files",
    "read_metrics": "runs",
    "train": "loop",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    if name != "read_metrics":
        require("train", "torch", "pydantic", "sb3_contrib", "tensorboard", "tomli_w", "filelock")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
