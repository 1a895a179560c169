"""A policy that learned behind wrappers plays behind them: an env for each game, one call for them all."""

import dataclasses
from collections.abc import Callable
from functools import partial
from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector.utils import concatenate, create_empty_array

from ink_agents.matches.exploration import Log
from ink_agents.matches.failures import AgentFailure
from ink_agents.matches.outcomes import Outcomes
from ink_agents.matches.seats import Seat
from ink_agents.players.adapters import ObservingAgent
from ink_agents.players.importing import USER_ERRORS, describe
from ink_env import Batch, Episodes, InkError, Task
from ink_env._checks.messages import show
from ink_env._checks.numbers import as_array
from ink_env.envs.solo import RowEnv
from ink_env.movers import Numbers
from ink_env.notation.refusals import action_number


class _Watched(gymnasium.Wrapper):
    """The innermost wrapper. It sees each action as the game does, whatever the others have made of it."""

    def __init__(self, task: Task, seat: Seat, row: int, log: Log) -> None:
        env = RowEnv(Episodes(task.replace(strict=False), keep_games=True))
        env.spec = dataclasses.replace(gymnasium.spec(task.env), max_episode_steps=task.max_episode_steps)
        super().__init__(env)
        self._episodes, self._seat, self._rows, self._log = env.episodes, seat, np.array([row]), log

    def step(self, action: Any) -> Any:
        state, batch = self._episodes.state[0], self._episodes.batch
        if not state["ended"]:
            actions = np.array([np.clip(action_number(action), -1, 1 << 30)], np.int64)
            answer = actions, self._seat.first_moves(batch, self._rows, actions)
            keys = self._seat.keys(self._rows, state["steps"])
            action = self._log.explore(self._seat.agent, batch, self._rows, keys, *answer)[0][0]
        return self.env.step(action)


def play_behind_wrappers(seat: Seat, seeds: Numbers, task: Task, log: Log) -> Outcomes:
    agent = seat.agent
    assert isinstance(agent, ObservingAgent) and agent.wrap
    cores = [_Watched(task, seat, row, log) for row in range(len(seeds))]
    tasks = [core._episodes.tasks for core in cores]
    envs = [_in_a_wrapper(agent, agent.wrap, core) for core in cores]
    if not all(
        isinstance(env, gymnasium.Env) and env.unwrapped is core.env
        for env, core in zip(envs, cores, strict=True)
    ):
        raise InkError(
            f"agent {show(agent.name)}: its wrap must return the env that it is given, in wrappers"
        )
    space = envs[0].observation_space
    seat.check_spaces(space, envs[0].action_space)
    seen = [
        _in_a_wrapper(agent, partial(env.reset, seed=seed))[0]
        for env, seed in zip(envs, seeds.tolist(), strict=True)
    ]
    seat.begin(cores[0]._episodes.batch)

    rows, step = np.arange(len(seeds)), 0
    while len(rows):
        empty: Any = create_empty_array(space, len(rows))
        observations = concatenate(space, [seen[row] for row in rows], empty)
        masks = np.array(
            [_in_a_wrapper(agent, envs[row].get_wrapper_attr("action_masks")) for row in rows], np.bool_
        )
        batch = Batch.from_games([cores[row]._episodes.game(0) for row in rows])

        def act(
            observations: Any = observations, masks: Any = masks, rows: Numbers = rows, step: int = step
        ) -> Any:
            actions = as_array(seat.act(observations, masks, rows, seat.keys(rows, step)), "the actions")
            if actions.shape[:1] != rows.shape:
                raise InkError(
                    f"the actions must have a row for each of {len(rows)} games, not {actions.shape}"
                )
            return actions

        going = []
        for row, action in zip(rows.tolist(), seat.guarded(batch, rows, act), strict=True):
            seen[row], _, terminated, truncated, _ = _in_a_wrapper(agent, envs[row].step, action)
            going.append(not (terminated or truncated))
        rows, step = rows[going], step + 1

    outcomes = Outcomes.join([Outcomes.of(core._episodes) for core in cores])
    if (outcomes.seeds != seeds).any() or tasks != [core._episodes.tasks for core in cores]:
        raise InkError(
            f"agent {show(agent.name)}: its wrap changes the deal or the task; name those with env_options"
        )
    return outcomes


def _in_a_wrapper(agent: ObservingAgent, function: Callable[..., Any], *args: Any) -> Any:
    try:
        return agent.call(function, *args)
    except AgentFailure:
        raise
    except USER_ERRORS as error:
        raise AgentFailure(f"agent {show(agent.name)}: its wrap raised {describe(error)}") from error
