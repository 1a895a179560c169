"""The task that some agents are set, from what the user names and from what the agents declare."""

from collections.abc import Mapping, Sequence
from typing import Any

from ink_agents.players.adapters import ObservingAgent
from ink_agents.players.base import Agent
from ink_agents.players.importing import import_reward
from ink_env import InkError, Task
from ink_env._checks.messages import show
from ink_env.encodings import Encoding
from ink_env.fingerprints import fingerprint_if_certain
from ink_env.ids import DRAFT, SOLO, envs_with

_NOT_OPTIONS = ("encoding", "players", "opponents", "seat")  # the id and the agents decide those


def checked_options(options: Mapping[str, Any] | None, **given: Any) -> dict[str, Any]:
    """`env_options`, with those that have an argument of their own and were `given`."""
    if not isinstance(options, Mapping | None):
        raise InkError(f"env_options is a dict, such as {{'partner': 'ppo'}}, not {show(options)}")
    options = {name: value for name, value in (options or {}).items() if value is not None}
    for name in options.keys() & _NOT_OPTIONS:
        raise InkError(f"{name} is not an option here: the environment's id and the agents decide it")
    for name, value in given.items():
        if value is not None and name in options:
            raise InkError(f"{name} is given twice, by itself and as an option of the environment")
    options |= {name: value for name, value in given.items() if value is not None}
    return options | ({"reward": import_reward(options["reward"])} if "reward" in options else {})


def task_for(agents: Sequence[Agent], env: str | None = None, **options: Any) -> Task:
    """The one task that all of `agents` play. An illegal action is an error, unless `strict` is False.

    Without an `env`, it has the encoding that they all declare, or else the engine's own.
    """
    declared = [_declared(agent) for agent in agents]
    if env is None and declared and declared[0] and all(each == declared[0] for each in declared):
        options = {"encoding": declared[0]} | options
    task = Task.of(env or SOLO, **{"strict": True} | options)
    for agent, own in zip(agents, declared, strict=True):
        fits_any = getattr(getattr(agent, "wrapped", None), "fits_any_env", False)
        if env and own and own.name != task.encoding.name and not fits_any:
            fitting = " or ".join(envs_with(own.name))
            advice = f"name {fitting} with env= or --env" if fitting else "it fits no built-in environment"
            raise InkError(
                f"agent {show(agent.name)} takes the {own.name} encoding, and {env} has the "
                f"{task.encoding.name} one; {advice}"
            )
        if own and "window" in options and own.window != task.window:
            raise InkError(
                f"agent {show(agent.name)} takes a window of {own.window}, and not of {task.window}"
            )
    if task.partner and "partner" not in options and agents:
        partners = [(own or task.encoding).partner for own in declared]
        if len({fingerprint_if_certain(each) or id(each) for each in partners}) > 1:
            names = " and ".join(dict.fromkeys(each.name for each in partners if each))
            raise InkError(
                f"the agents would play with different partners ({names}), so their results could not be "
                "compared; name one for all with env_options={'partner': ...} or --env-option partner=..."
            )
        task = task.replace(partner=partners[0])
    return task


def default_env(agents: Sequence[Agent]) -> str:
    """That of a benchmark which names none. An exported policy that drafts can play nowhere else."""
    bound = any(getattr(getattr(agent, "wrapped", None), "fits_any_env", True) is False for agent in agents)
    return DRAFT if bound else SOLO


def as_seen_by(agent: Agent, task: Task) -> Task:
    """The task in the window that the agent learned with. That changes what it sees, and not the game."""
    own = _declared(agent)
    return task.replace(window=own.window) if own and own.window and task.window else task


def _declared(agent: Agent) -> Encoding | None:
    return agent.encoding if isinstance(agent, ObservingAgent) else None
