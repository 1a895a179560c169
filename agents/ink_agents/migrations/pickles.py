"""Agents and Stable-Baselines3 batches as earlier releases pickled them."""

from typing import Any

import numpy as np
from gymnasium import spaces

from ink_env import Task

_DERIVED = ("_params", "_tuning", "_act", "_wants_keys")  # which each release works out for itself


def upgraded_agent(kind: type, state: dict[str, Any]) -> dict[str, Any]:
    if not kind.__module__.startswith("ink_agents."):
        return state
    state = {name: value for name, value in state.items() if name not in _DERIVED}
    if "_credits" in state:
        state["weights"] = state.pop("_credits")
    if "effort" in state and "network" in state:
        state = {"advice_effort": state["effort"]} | state
    if "wrapped" in state:
        encoding = state.pop("encoding", None)
        state = {"code": None, "task": encoding and Task(encoding=encoding)} | state
    if "_words" in state and "files" in state:
        state["named_files"] = state.pop("files")
    return state


def upgraded_sb3_model(state: dict[str, Any]) -> dict[str, Any]:
    return {"steps": [], "wrap": None, "_is_vouched_for": True} | state


def upgraded_frame_stack(state: dict[str, Any]) -> dict[str, Any]:
    if "axes" not in state:
        return state
    parts = {
        key: (spaces.Box(-np.inf, np.inf, shape), "first" if axis == 1 else "last")
        for key, (axis, shape) in state["axes"].items()
    }
    return {"count": state["count"], "parts": parts}


def upgrade_vec_env(envs: Any) -> None:
    """It kept no figures of the episodes that had ended."""
    own = vars(envs)
    if "_returns" in own:
        before = vars(envs.native).pop("envs", [])
        envs._monitor()
        for env, old in zip(envs.envs, before, strict=False):
            vars(env).update(vars(old))
        tally, _ = envs._tally, own.pop("render_mode")
        tally.returns, tally.lengths, tally.began = map(own.pop, ("_returns", "_lengths", "_began"))
