"""The lines that earlier releases wrote in a benchmark's store, and the keys that our agents had there.

Those of 0.1.0 and 0.2.0 name no task, and have no moves.
"""

import hashlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from ink_agents.weights import load_weights, weights_file
from ink_env.fingerprints import digest_of

EARLIER_TASK = "before 0.3.0:"


def upgraded_line(line: Mapping[str, Any]) -> Mapping[str, Any]:
    task = line.get("task") or {"earlier": f"{EARLIER_TASK} {line['components']} {line.get('level')}"}
    keys = [task[role]["fingerprint"] for role in ("partner", "reward") if isinstance(task.get(role), dict)]
    return {"task_keys": keys, **line, "task": task}


def earlier_task(task: Mapping[str, Any]) -> str | None:
    """What stands for a task in the oldest lines. Only the games of `InkSolo-v0` are still played alike."""
    if task["encoding"] != "flat" or len(task["components"]) > 1 or "max_episode_steps" in task:
        return None
    return f"{EARLIER_TASK} {task['components'][0]} {' '.join(task.get('levels', ()))}"


def earlier_keys(agent: Any, weights: Path | None, is_entrant: bool) -> list[str] | None:
    """Those of an agent that we run ourselves. Nothing can work out the ones that a user's code had."""
    if agent.is_users:
        return None
    if getattr(agent, "search", None) and agent.search.turns > 1:
        return []  # No earlier release looked so far ahead.
    if (described := _as_in_0_3_0(agent)) is None:
        return None
    if not is_entrant:
        return [digest_of(described)]
    return [digest_of((described, [])), *_keys_before_0_3_0(agent, weights and weights_file(weights))]


def _keys_before_0_3_0(agent: Any, weights: Path | None) -> list[str]:
    if agent.takes_observations or (weights is None and agent.trained_on is not None):
        return []
    if hasattr(agent, "effort") and weights and load_weights(weights).settings.get("design", 1) == 1:
        return []  # its search has changed
    own = (
        str(getattr(agent, "effort", "")).encode() + weights.read_bytes() if weights else agent.name.encode()
    )
    return [hashlib.sha256(f"0.1.0 {type(agent).__name__} {agent.seed}".encode() + own).hexdigest()[:16]]


def _as_in_0_3_0(agent: Any) -> object:
    """The plain data whose digest was the agent's fingerprint in release 0.3.0."""
    kind, seed = type(agent).__name__, agent.seed
    if kind == "CnnAgent":
        described: object = "0.1.0", seed, _tensors(agent.network)
    elif kind in ("ZeroAgent", "FirstZeroAgent"):
        kind = "ZeroAgent"
        described = 1, seed, agent.effort, agent.reward, agent.gamma, sorted(agent.tensors.items())
    elif kind == "Sb3Agent":
        policy = sorted(agent.wrapped.settings.items()), _tensors(agent.wrapped.policy)
        kind, described = "ObservingAgent", (seed, (_class("StockPolicy"), policy))
    elif kind == "ObservingAgent":
        described = seed, (_class("OnnxPolicy"), agent.wrapped.content)
    elif kind == "PpoAgent":
        # The scorer was taken apart as pickle does, and its class was numbered when it was met again.
        made = ("copyreg ", "__newobj__", ()), (_Again(4), *agent._scorer), None, None, None
        described = "0.1.0", [("_scorer", (_class("Scorer"), *made)), ("seed", seed)]
    elif kind in ("RandomAgent", "GreedyAgent", "HeuristicAgent", "ValueAgent", "ChampionAgent"):
        names = sorted(vars(agent).keys() & {"effort", "network", "seed", "weights"})
        described = "0.1.0", [(name, getattr(agent, name)) for name in names]
    else:
        return None
    return _class(kind), described


class _Again(str):
    def __repr__(self) -> str:
        return f"seen {self}"


def _class(name: str) -> tuple[str, str]:
    return "ink-env", name


def _tensors(module: Any) -> list[object]:
    tensors = module.state_dict().values()
    return [(str(each.dtype), tuple(each.shape), each.numpy().reshape(-1).view(np.uint8)) for each in tensors]
