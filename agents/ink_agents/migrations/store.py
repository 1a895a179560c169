"""The lines that releases 0.1.0 and 0.2.0 wrote in a store. They name no task, and have no moves."""

import hashlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ink_agents.weights import load_weights

EARLIER_TASK = "before 0.3.0:"


def upgraded_line(line: Mapping[str, Any]) -> Mapping[str, Any]:
    if "task" in line:
        return line
    return {**line, "task": {"fingerprint": f"{EARLIER_TASK} {line['components']} {line.get('level')}"}}


def earlier_task(task: Mapping[str, Any]) -> str | None:
    """What stands for a task in those lines. Only the games of `InkSolo-v0` are still played alike."""
    if task["encoding"] != "flat" or len(task["components"]) > 1 or "max_episode_steps" in task:
        return None
    return f"{EARLIER_TASK} {task['components'][0]} {' '.join(task.get('levels', ()))}"


def earlier_fingerprint(agent: Any, weights: Path | None) -> str | None:
    """What one of our agents had then. That of a user's agent missed too much to be trusted."""
    has_a_new_search = (
        hasattr(agent, "effort") and weights and load_weights(weights).settings.get("design", 1) == 1
    )
    if has_a_new_search or hasattr(agent, "wrapped") or (weights is None and agent.trained_on is not None):
        return None
    own = (
        str(getattr(agent, "effort", "")).encode() + weights.read_bytes() if weights else agent.name.encode()
    )
    return hashlib.sha256(f"0.1.0 {type(agent).__name__} {agent.seed}".encode() + own).hexdigest()[:16]
