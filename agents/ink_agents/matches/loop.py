"""Episodes and their agents, until they end. Benchmarks, arenas, validation and rollouts all come here.

An agent's random keys in a game come from that game's seed, its own seed and the step's number.
So a game is the same alone as in any batch, on any worker.
"""

import contextlib
import random
import sys
import time
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ink_agents.loading import as_agent
from ink_agents.matches.exploration import Exploration, Log
from ink_agents.matches.failures import AgentFailure
from ink_agents.matches.outcomes import Outcomes
from ink_agents.matches.seats import Seat, takes_observations
from ink_agents.matches.tasks import task_for
from ink_agents.matches.wrapped import play_behind_wrappers
from ink_agents.players.adapters import ObservingAgent, UserAgent
from ink_agents.players.base import Agent
from ink_env import Episodes, InkError, Task
from ink_env._checks.numbers import numbers_below
from ink_env.movers import Numbers
from ink_env.seeds import MAX_SEED

BATCH_SIZE = 1024


def play_games(
    agent: Any,
    seeds: ArrayLike,
    task: Task | None = None,
    *,
    batch_size: int = BATCH_SIZE,
    exploration: Exploration | None = None,
) -> Outcomes:
    """Play the episode of each seed to its end. `agent` takes every seat, or is a list with one for each.

    If a user's agent raises or plays illegally, the AgentFailure holds the games finished before.
    """
    players = task.players if task else len(agent) if isinstance(agent, list | tuple) else 1
    seating = [as_agent(each) for each in (agent if isinstance(agent, list | tuple) else [agent] * players)]
    if len(seating) != players:
        raise InkError(f"{len(seating)} agents cannot fill {players} seats")
    task, checked = (
        task or task_for(seating, players=players),
        numbers_below(seeds, None, MAX_SEED + 1, "seeds"),
    )
    if plays_one_at_a_time(seating, task):
        batch_size = 1
    parts = [Outcomes.blank(checked[:0], players)]
    for start in range(0, len(checked), batch_size):
        try:
            parts.append(_play(seating, checked[start : start + batch_size], task, exploration))
        except AgentFailure as failure:
            failure.finished = Outcomes.join(parts)
            raise
    return Outcomes.join(parts)


def plays_one_at_a_time(seating: Sequence[Agent], task: Task) -> bool:
    remembers = task.players > 1 and any(
        isinstance(each, ObservingAgent) and each.has_memory for each in seating
    )
    return remembers or any(each.takes_games or each.follows_a_game for each in (*seating, *task.movers))


def _play(seating: list[Agent], seeds: Numbers, task: Task, exploration: Exploration | None) -> Outcomes:
    began, first = time.perf_counter(), seating[0]
    seats, log = [Seat(agent, task, seeds) for agent in seating], Log(task, len(seeds), exploration)
    has_users = any(isinstance(each, UserAgent) for each in (*seating, *task.movers))
    with prepared_for_users(seats[0].first_key) if has_users else contextlib.nullcontext():
        if task.players == 1 and takes_observations(first, task) and first.wrap:  # type: ignore[attr-defined]
            outcomes = play_behind_wrappers(seats[0], seeds, task, log)
        else:
            outcomes = _play_episodes(seats, seeds, task, log)
    outcomes.seconds[:] = (time.perf_counter() - began) / len(outcomes)
    return log.added_to(outcomes)


def _play_episodes(seats: list[Seat], seeds: Numbers, task: Task, log: Log) -> Outcomes:
    episodes = Episodes(task.replace(strict=False), len(seeds), keep_games=True)  # the seats check the moves
    episodes.reset(seeds)
    for seat in seats:
        seat.begin(episodes.batch)
    going, (actions, moves) = np.ones(len(seeds), np.bool_), np.zeros((2, len(seeds)), np.int64)
    step = 0
    while going.any():
        players = episodes.batch.player
        for player, seat in enumerate(seats):
            if len(rows := np.flatnonzero(going & (players == player))):
                batch, keys = episodes.batch.copy(rows), seat.keys(rows, step)
                answer = seat.answer(episodes, batch, rows, keys)
                actions[rows], moves[rows] = log.explore(seat.agent, batch, rows, keys, *answer)
        stepped = episodes.step(actions, going, moves=moves, observe=False)
        going, step = going & ~stepped.terminated & ~stepped.truncated, step + 1
    return Outcomes.of(episodes)


@contextlib.contextmanager
def prepared_for_users(key: int) -> Iterator[None]:
    """Seed the global generators of Python, NumPy and torch, and keep prints out of a command's output."""
    with contextlib.ExitStack() as restore:
        restore.callback(random.setstate, random.getstate())
        restore.callback(np.random.set_state, np.random.get_state())
        random.seed(key)
        np.random.seed(key & 0xFFFFFFFF)
        if torch := sys.modules.get("torch"):
            restore.callback(torch.set_rng_state, torch.get_rng_state())
            torch.default_generator.manual_seed(key)
        with contextlib.redirect_stdout(sys.stderr):
            yield
