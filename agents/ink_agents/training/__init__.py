"""Training agents. Everything but `read_metrics` needs the `train` extra."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from ink_agents.runs import read_metrics
from ink_env.checks.libraries import require

if TYPE_CHECKING:
    from ink_agents.training.config.files import load_config
    from ink_agents.training.config.schema import Config
    from ink_agents.training.learner import Context, Learner
    from ink_agents.training.loop import Outcome, train
    from ink_agents.training.settings import Settings
    from ink_agents.training.torch_state import pack, unpack

__all__ = [
    "Config",
    "Context",
    "Learner",
    "Outcome",
    "Settings",
    "load_config",
    "pack",
    "read_metrics",
    "train",
    "unpack",
]

_HOMES = {
    "Config": "config.schema",
    "Context": "learner",
    "Learner": "learner",
    "Outcome": "loop",
    "Settings": "settings",
    "load_config": "config.files",
    "pack": "torch_state",
    "train": "loop",
    "unpack": "torch_state",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    require("train", "torch", "pydantic", "sb3_contrib", "tensorboard", "tomli_w")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
