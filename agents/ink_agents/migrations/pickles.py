"""Agents and Stable-Baselines3 batches as releases 0.1.0 and 0.2.0 pickled them."""

from typing import Any

from ink_agents.migrations.weights import with_header

_DERIVED = ("_params", "_tuning", "_act", "_wants_keys")  # which each release works out for itself


def upgraded_agent(kind: type, state: dict[str, Any]) -> dict[str, Any]:
    if not kind.__module__.startswith("ink_agents."):
        return state
    state = {name: value for name, value in state.items() if name not in _DERIVED}
    if "_credits" in state:
        state["weights"] = state.pop("_credits")
    if hasattr(kind, "calibration"):  # a value network, which in 0.1.0 had no header
        state["network"] = with_header(state["network"])
        if "effort" in state:
            state = {"advice_effort": state["effort"]} | state
    if "wrapped" in state:
        state = {"code": None, "encoding": None} | state
    return state


def upgraded_sb3_model(state: dict[str, Any]) -> dict[str, Any]:
    return {"steps": [], "wrap": None, "_is_vouched_for": True} | state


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
