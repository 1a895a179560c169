"""Which adapter an object gets, by the methods and parameters that the manual lists."""

import contextlib
import inspect
import sys
from typing import Any

from ink_agents.adapters.base import UserAgent, parameters_of, required_parameters
from ink_agents.adapters.importing import USER_ERRORS, Code, describe
from ink_agents.adapters.policies.agent import ObservingAgent
from ink_agents.adapters.python import BatchAgent, GameAgent
from ink_agents.adapters.sb3.model import from_sb3
from ink_agents.adapters.text.agent import TextAgent, takes_prompts
from ink_agents.agent import Agent
from ink_env import InkError
from ink_env.checks.messages import show


def adapt(thing: Any, name: str | None = None, seed: int = 0, code: Code | None = None) -> Agent:
    """An agent from an object with `choose` or `act`, a function like either, a torch module, or a maker."""
    with code or contextlib.nullcontext():
        agent = _adapted(thing, name, seed)
    if code:
        agent.source_files = [*agent.source_files, *code.sources]
        if isinstance(agent, UserAgent) and agent.is_users:
            agent.code = agent.code or code
    return agent


def _adapted(thing: Any, name: str | None, seed: int) -> Agent:
    label = name or _name_of(thing)
    if _is_maker(thing):
        try:
            thing = thing(**({"seed": seed} if "seed" in parameters_of(thing) else {}))
        except USER_ERRORS as error:
            raise InkError(f"agent {show(label)}: calling it raised {describe(error)}") from error
    if isinstance(thing, Agent):
        if not type(thing).__module__.startswith("ink_agents."):
            return BatchAgent(thing, label, seed)
        if name is None:
            return thing
        renamed = object.__new__(type(thing))
        vars(renamed).update(vars(thing), name=name)
        return renamed
    if callable(getattr(thing, "choose", None)):
        return GameAgent(thing, label, seed)
    acts = callable(getattr(thing, "act", None))
    if is_module(thing):
        from ink_agents.adapters.modules import ActingModuleAgent, ModuleAgent

        return (ActingModuleAgent if acts else ModuleAgent)(thing, label, seed)
    if acts:
        return ObservingAgent(thing, label, seed)
    if callable(getattr(thing, "predict", None)):
        return from_sb3(thing, name=label)
    if takes_prompts(thing):
        return TextAgent(thing, label, seed)
    if callable(thing):
        return (GameAgent if len(required_parameters(thing)) == 1 else ObservingAgent)(thing, label, seed)
    raise InkError(
        f"agent {show(label)} is {show(thing)}, which has neither choose(game) nor act(observations, masks)"
    )


def is_module(thing: Any) -> bool:
    """Whether it is a torch module, and no policy of Stable-Baselines3. It does not import torch."""
    torch = sys.modules.get("torch")
    return bool(torch) and isinstance(thing, torch.nn.Module) and not hasattr(thing, "observation_space")  # type: ignore[union-attr]


def _name_of(thing: Any) -> str:
    name = getattr(thing, "name", None) or getattr(thing, "__name__", None)
    return name if isinstance(name, str) else type(thing).__name__


def _is_maker(thing: Any) -> bool:
    if inspect.isclass(thing):
        return True
    plays = any(hasattr(thing, method) for method in ("choose", "act", "predict")) or is_module(thing)
    return callable(thing) and not plays and required_parameters(thing) in ([], ["seed"])
