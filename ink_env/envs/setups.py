"""The tasks of a batch, whose rows may differ in some options, and their form for kernels."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ink_env import deals
from ink_env._compile.structs import Array
from ink_env.batch import Batch
from ink_env.checks.numbers import whole_number
from ink_env.envs.episode_kernels import DRAWN_SEAT, SETUP
from ink_env.envs.rewards import WIN, reward_code
from ink_env.envs.task import Task
from ink_env.errors import InkError
from ink_env.movers import Numbers

OPTIONS_OF_A_ROW = ("level", "turns", "bottles", "opponents", "seat", "reward", "gamma", "max_episode_steps")
OPTIONS_OF_ALL_ROWS = ("strict", "render_mode")


def changed_tasks(
    tasks: list[Task], followed: Numbers, options: Mapping[str, Any], rows: Sequence[int] | None
) -> tuple[list[Task], Numbers]:
    """The tasks once `rows` have other options, and which of them each row then follows."""
    chosen = np.full(len(followed), rows is None)
    chosen[[whole_number(row, "a row", 0, len(followed) - 1) for row in ([] if rows is None else rows)]] = (
        True
    )
    for name in options:
        if name in OPTIONS_OF_ALL_ROWS and not chosen.all():
            raise InkError(f"the envs are one batch: set {name} for all of them at once")
        if name not in (*OPTIONS_OF_A_ROW, *OPTIONS_OF_ALL_ROWS):
            raise InkError(f"{name} is fixed when an environment is made, so make another one")
    if "opponents" in options and (options["opponents"] is None or not tasks[0].opponents):
        raise InkError("only an environment that was made with opponents has them, and it keeps as many")
    kinds, kind_of = np.unique(2 * followed + chosen, return_inverse=True)
    wanted = [
        tasks[kind // 2].replace(**options) if kind % 2 else tasks[kind // 2] for kind in kinds.tolist()
    ]
    distinct, places = np.unique([wanted.index(task) for task in wanted], return_inverse=True)
    return [wanted[index] for index in distinct], places[kind_of]


def setups_of(tasks: Sequence[Task], batch: Batch) -> Array:
    """Shape (tasks, sets): SETUP records. The batch learns of each set."""
    setups = np.zeros((len(tasks), len(tasks[0].sets)), SETUP)
    for task, own in zip(tasks, setups, strict=True):
        for mover in task.movers:
            if mover.follows_a_game and len(batch) > 1:
                raise InkError(
                    f"the agent {mover.name!r} has begin_game, so it follows one game at a time; "
                    "seat it in a single environment, or leave that method out"
                )
        turns = task.last_turns
        own["gamma"], own["max_steps"] = task.gamma, task.max_episode_steps or 0
        own["reward"] = WIN if callable(task.reward) else reward_code(task.reward)
        own["seat"] = DRAWN_SEAT if task.opponents and task.seat is None else task.seat or 0
        own["level_count"], own["last_turns"][:, : len(turns)] = len(turns), turns
        own["all_bottles"] = [each.bottles for each in task.sets]
        own["components"] = batch._places_of(task.sets)
        own["box"] = deals.boxes_for(task.sets, task.players)
    return setups
