"""What is exported: an agent's network, with the task that it plays and the file's metadata."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from torch import nn

from ink_agents.adapters.onnx import About
from ink_agents.agent import cannot_export
from ink_agents.loading import as_agent, load
from ink_agents.matches.tasks import as_seen_by, checked_options, task_for
from ink_agents.registry import AGENTS
from ink_env import Task
from ink_env.checks.messages import show
from ink_env.components import BUILT_IN


@dataclass
class Policy:
    """`network` takes observations and masks as tensors. `act` takes arrays, and is the agent's own play."""

    network: nn.Module
    act: Callable[[Any, Any], Any]
    task: Task
    about: About


def policy_of(given: Any, env: str | None, env_options: Mapping[str, Any] | None) -> Policy:
    options = checked_options(env_options)
    agent = as_agent(given)
    module = agent.as_module()
    task = as_seen_by(agent, task_for([agent], env or module.env, **options))
    own = agent.task or (module.env and Task.of(module.env))
    if own and own.encoding.name != task.encoding.name:
        raise cannot_export(f"it takes {own.encoding}, and {task.env} has {task.encoding}")
    return Policy(module.network, module.act, task, _about(task, module.is_masked, agent.trained_on))


def _about(task: Task, is_masked: bool, trained_on: str | None) -> About:
    partner = task.partner
    if partner and (partner.name not in AGENTS or load(BUILT_IN + partner.name).identity != partner.identity):
        raise cannot_export(
            f"its partner {show(partner.name)} is not built in, and so would not travel with it"
        )
    encoding = {"encoding": task.encoding.name, "window": task.window, "partner": partner and partner.name}
    return About.model_validate({"format": 1, "masked": is_masked, "trained_on": trained_on} | encoding)
