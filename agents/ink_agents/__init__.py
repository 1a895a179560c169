"""Agents for INK, and the tools that train and compare them. Each name is imported when first used."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from ink_agents.migrations import keep_old_modules

if TYPE_CHECKING:
    from ink_agents.adapters.networks.lists import Lists
    from ink_agents.adapters.sb3.model import from_sb3
    from ink_agents.adapters.text.agent import from_text
    from ink_agents.adapters.text.conversations import Reply
    from ink_agents.agent import Agent
    from ink_agents.algorithms.cnn.network import GridNetwork
    from ink_agents.algorithms.sb3.grid_policy import GridPolicy
    from ink_agents.analysis import analyse
    from ink_agents.analysis.replies import score_reply
    from ink_agents.evaluation.arena import arena
    from ink_agents.evaluation.contests.rules import contest_limits
    from ink_agents.evaluation.win_rates import evaluate
    from ink_agents.exporting import export
    from ink_agents.loading import load, load_network, planner
    from ink_agents.training import train
    from ink_agents.vec_env import make_vec_env

__all__ = [
    "Agent",
    "GridNetwork",
    "GridPolicy",
    "Lists",
    "Reply",
    "analyse",
    "arena",
    "contest_limits",
    "evaluate",
    "export",
    "from_sb3",
    "from_text",
    "load",
    "load_network",
    "make_vec_env",
    "planner",
    "score_reply",
    "train",
]

_HOMES = {
    "GridNetwork": "algorithms.cnn.network",
    "GridPolicy": "algorithms.sb3.grid_policy",
    "Lists": "adapters.networks.lists",
    "Agent": "agent",
    "analyse": "analysis",
    "arena": "evaluation.arena",
    "contest_limits": "evaluation.contests.rules",
    "evaluate": "evaluation.win_rates",
    "export": "exporting",
    "from_sb3": "adapters.sb3.model",
    "from_text": "adapters.text.agent",
    "Reply": "adapters.text.conversations",
    "score_reply": "analysis.replies",
    "load": "loading",
    "load_network": "loading",
    "planner": "loading",
    "make_vec_env": "vec_env",
    "train": "training",
}
keep_old_modules()


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'ink_agents' has no attribute {name!r}")
    if name in ("GridNetwork", "GridPolicy", "Lists", "make_vec_env"):
        from ink_env.checks.libraries import require

        require("train", "stable_baselines3")
    return getattr(import_module(f"ink_agents.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return list(__all__)
