"""Agents for INK, and the tools that train and compare them. Each name is imported when first used."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ink_agents.evaluation.benchmark import evaluate
    from ink_agents.loading import load
    from ink_agents.players.adapters import from_sb3
    from ink_agents.players.base import Agent
    from ink_agents.training.train import train
    from ink_agents.vec_env import make_vec_env

__all__ = ["Agent", "evaluate", "from_sb3", "load", "make_vec_env", "train"]

_HOMES = {
    "Agent": "players.base",
    "evaluate": "evaluation.benchmark",
    "from_sb3": "players.adapters",
    "load": "loading",
    "make_vec_env": "vec_env",
    "train": "training.train",
}
_NEED_TRAIN_EXTRA = {"make_vec_env": "stable_baselines3", "train": "pydantic"}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'ink_agents' has no attribute {name!r}")
    if name in _NEED_TRAIN_EXTRA:
        from ink_env.extras import require

        require("train", _NEED_TRAIN_EXTRA[name])
    return getattr(import_module(f"ink_agents.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return list(__all__)
