"""The task that some agents are set, from what the user names and from what the agents declare."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ink_agents.adapters.importing import import_reward
from ink_agents.agent import Agent
from ink_agents.loading import weights_of
from ink_agents.runs import files_of_weights
from ink_env import InkError, Task
from ink_env.checks.containers import as_list
from ink_env.checks.messages import show
from ink_env.ids import DRAFT, GRID, MINI, SOLO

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
    """The one task that all of `agents` play. An illegal action is an error, unless `strict` is False."""
    env = env or default_env(agents, options.get("players", 1))
    task = Task.of(env, **{"strict": True} | options)
    for agent in agents:
        own = agent.task
        if own and own.partner and not task.partner and task.players == 1:
            raise InkError(
                f"agent {show(agent.name)} only chooses tiles, and in {env} an agent makes every move; "
                f"name {DRAFT} with env= or --env"
            )
        if own and own.window and "window" in options and own.window != task.window:
            raise InkError(
                f"agent {show(agent.name)} takes a window of {own.window}, and not of {task.window}"
            )
    if task.partner and "partner" not in options and agents:
        partners = [(agent.task and agent.task.partner) or task.partner for agent in agents]
        if len({each.identity or id(each) for each in partners}) > 1:
            names = " and ".join(dict.fromkeys(each.name for each in partners))
            raise InkError(
                f"the agents would play with different partners ({names}), so their results could not be "
                "compared; name one for all with env_options={'partner': ...} or --env-option partner=..."
            )
        task = task.replace(partner=partners[0])
    return task


def default_env(agents: Sequence[Agent], players: int = 1) -> str:
    """The environment that the agents learned in. Raises InkError if they learned different games."""
    learned = {agent.task.env: agent.name for agent in agents if agent.task}
    if players > 1:  # a table plays the whole game, and each policy sees it in its own encoding
        is_shared = len(learned) == 1 and all(agent.task for agent in agents)
        return next(iter(learned)).replace(MINI, GRID) if is_shared else SOLO
    if learned.keys() <= {SOLO, GRID}:  # the same game, and a policy that does not say is shown InkSolo-v0
        are_all_known = all(agent.task for agent in agents if agent.takes_observations)
        return GRID if [*learned] == [GRID] and are_all_known else SOLO
    if len(learned) > 1:
        each = " and ".join(f"{show(name)} learned in {env}" for env, name in learned.items())
        raise InkError(
            f"{each}, which are different tasks; benchmark them apart, or name one with env= or --env"
        )
    return next(iter(learned))


def as_seen_by(agent: Agent, task: Task) -> Task:
    """The task in the window that the agent learned with. That changes what it sees, and not the game."""
    window = agent.task and agent.task.window
    return task.replace(window=window) if window and task.window else task


def files_of_task(task: Task, options: Mapping[str, Any]) -> list[Path]:
    """Those of its components, its partner and its reward, given the `options` that named them."""
    sets, partner = options.get("components"), options.get("partner")
    files = [Path(each) for each in as_list(sets) if isinstance(each, str | os.PathLike)]
    if isinstance(partner, str | os.PathLike) and (weights := weights_of(partner)):
        files += files_of_weights(weights)
    for part in (task.partner, task.reward):
        files += map(Path, [*getattr(part, "named_files", ()), *getattr(part, "source_files", ())])
    return files
