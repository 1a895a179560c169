"""The one loop in which agents play. Benchmarks, arenas, contests, validation and rollouts all come here.

An agent's random keys in a game come from that game's seed, its own seed and the step's number.
So a game is the same alone as in any batch, on any worker.
"""

import contextlib
import random
import sys
import time
from collections.abc import Iterator, Sequence
from itertools import count
from typing import Any, cast

import numpy as np
from numpy.typing import ArrayLike

from ink_agents.agent import Agent
from ink_agents.loading import as_agent
from ink_agents.matches.exploration import Exploration, ExploringSeat
from ink_agents.matches.outcomes import Noted, Outcomes
from ink_agents.matches.seats import AgentFailure, Seat
from ink_agents.matches.tasks import task_for
from ink_env import Episodes, InkError, Task
from ink_env.checks.containers import is_list
from ink_env.checks.numbers import numbers_below
from ink_env.kernels import watch_compiler
from ink_env.movers import RESIGN, Decisions, Numbers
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
    players = task.players if task else len(agent) if is_list(agent) else 1
    seating = [as_agent(each) for each in (agent if is_list(agent) else [agent] * players)]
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


def everyone_in(seating: Sequence[Agent], task: Task) -> list[Agent]:
    """The agents in the seats, and the task's partner or opponents."""
    return [*seating, *cast(Sequence[Agent], task.movers)]


def plays_one_at_a_time(seating: Sequence[Agent], task: Task) -> bool:
    return any(agent.plays_alone for agent in everyone_in(seating, task))


def play_episodes(seats: Sequence[Seat], seeds: Numbers, task: Task, noted: Noted | None = None) -> Episodes:
    """Deal a game for each seed, then ask the seats and step until all end. `noted` gets the actions."""
    episodes = Episodes(task.replace(strict=False), len(seeds), keep_games=True)  # the seats check the moves
    episodes.reset(seeds)
    for seat in seats:
        seat.begin(episodes.batch)
    if len(seeds) == 1 and all(seat.answers_singly for seat in seats):
        return _played_singly(seats, episodes)
    going, (actions, moves) = np.ones(len(seeds), np.bool_), np.zeros((2, len(seeds)), np.int64)
    step = 0
    while going.any():
        players = episodes.batch.player
        for player, seat in enumerate(seats):
            if len(rows := np.flatnonzero(going & (players == player))):
                games = [episodes.game(row) for row in rows.tolist()] if seat.agent.takes_games else None
                decisions = Decisions(episodes.batch.copy(rows), rows, seat.keys(rows, step), games)
                actions[rows], moves[rows] = seat.answer(decisions)
        going &= moves != RESIGN
        if noted:
            noted.add(np.flatnonzero(going), actions[going])
        stepped = episodes.step(actions, going, moves=moves, observe=False)
        going, step = going & ~stepped.terminated & ~stepped.truncated, step + 1
    return episodes


def _played_singly(seats: Sequence[Seat], episodes: Episodes) -> Episodes:
    game = episodes.game(0)
    for step in count():
        move = seats[game.player].answer_one(episodes, step)
        _, terminated, truncated, *_ = episodes.step_row(0, move, observe=False)[2]
        if terminated or truncated:
            break
    return episodes


def _play(seating: list[Agent], seeds: Numbers, task: Task, exploration: Exploration | None) -> Outcomes:
    # A draft's actions are not its moves, so they are kept as well.
    actions, probabilities = Noted(len(seeds)) if task.partner else None, Noted(len(seeds))
    stopwatch = _Stopwatch()
    has_users = any(agent.is_users for agent in everyone_in(seating, task))
    with stopwatch.running():
        seats = [
            ExploringSeat(agent, task, seeds, exploration, probabilities)
            if exploration
            else Seat(agent, task, seeds)
            for agent in seating
        ]
        with prepared_for_users(seats[0].first_key) if has_users else contextlib.nullcontext():
            outcomes = Outcomes.of(play_episodes(seats, seeds, task, actions))
    outcomes.seconds[:] = stopwatch.seconds / len(outcomes)
    if actions:
        actions.write_to(outcomes.actions)
    if exploration:
        probabilities.write_to(outcomes.probabilities)
    return outcomes


class _Stopwatch:
    """It stands still while Numba compiles a kernel, or loads one."""

    def __init__(self) -> None:
        self.seconds, self._compilations, self._since = 0.0, 0, 0.0

    @contextlib.contextmanager
    def running(self) -> Iterator[None]:
        self._since = time.perf_counter()
        with watch_compiler(lambda: self._note(1), lambda: self._note(-1)):
            yield
        self._note(0)

    def _note(self, change: int) -> None:
        now = time.perf_counter()
        if not self._compilations:
            self.seconds += now - self._since
        self._compilations, self._since = self._compilations + change, now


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
