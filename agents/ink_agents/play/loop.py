"""The loop that plays whole games. Benchmarks, arenas and rollouts all go through it.

An agent's random keys in a game come from that game's seed, its own seed and the step's number.
So a game is the same alone as in any batch, on any worker.
"""

import contextlib
import dataclasses
import random
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ink_agents.loading import as_agent
from ink_agents.play.failures import AgentFailure, blame_for_error, blame_for_illegal_action
from ink_agents.play.seats import Numbers, decide_by_owner
from ink_agents.players.adapters import GameAgent, UserAgent
from ink_agents.players.base import Agent
from ink_agents.players.importing import USER_ERRORS
from ink_env import Batch, Components, Game, IllegalMove, InkError, load_components, streams
from ink_env._checks.numbers import numbers_below
from ink_env._io.files import AnyPath
from ink_env.seeds import MAX_SEED, derive

# Called before each step with the games still going, their seeds, their keys and the actions chosen.
# It may overwrite the actions.
Watcher = Callable[[Batch, Numbers, Numbers, Numbers], None]

BATCH_SIZE = 1024


@dataclasses.dataclass(frozen=True)
class Outcomes:
    """How games ended: a row for each, in the order of their seeds."""

    seeds: Numbers
    winners: NDArray[np.bool_]  # (games, players)
    bottles: Numbers  # left at the end, (games, players)
    turns: Numbers
    steps: Numbers
    checksums: Numbers  # of the actions
    seconds: NDArray[np.float64]  # each game's share of its batch's time

    @property
    def won(self) -> NDArray[np.bool_]:
        """Of player 0."""
        return self.winners[:, 0]

    @property
    def bottles_left(self) -> Numbers:
        """Of player 0."""
        return self.bottles[:, 0]

    def __len__(self) -> int:
        return len(self.seeds)

    def __getitem__(self, rows: Any) -> "Outcomes":
        return Outcomes(**{name: column[rows] for name, column in vars(self).items()})

    @classmethod
    def blank(cls, seeds: Numbers, players: int = 1) -> "Outcomes":
        seats = (len(seeds), players)
        turns, steps, checksums = np.zeros((3, len(seeds)), np.int64)
        winners, bottles = np.zeros(seats, np.bool_), np.zeros(seats, np.int64)
        return cls(seeds, winners, bottles, turns, steps, checksums, np.zeros(len(seeds)))

    @classmethod
    def join(cls, parts: Sequence["Outcomes"]) -> "Outcomes":
        return cls(**{name: np.concatenate([vars(part)[name] for part in parts]) for name in vars(parts[0])})


def play_games(
    agent: Any,
    seeds: ArrayLike,
    level: str | None = None,
    players: int = 1,
    components: AnyPath | Components | None = None,
    *,
    batch_size: int = BATCH_SIZE,
    watch: Watcher | None = None,
) -> Outcomes:
    """Play the deal of each seed to its end. `agent` takes every seat, or is a list with one for each.

    If a user's agent raises or plays illegally, the AgentFailure holds the games finished before.
    """
    listed = isinstance(agent, list | tuple)
    seating = [as_agent(each) for each in agent] if listed else [as_agent(agent)] * players
    if len(seating) != players:
        raise InkError(f"{len(seating)} agents cannot fill {players} seats")
    checked = numbers_below(seeds, None, MAX_SEED + 1, "seeds")
    box = load_components(components)
    if any(isinstance(each, GameAgent) for each in seating):
        batch_size = 1
    parts = [Outcomes.blank(checked[:0], players)]
    for start in range(0, len(checked), batch_size):
        try:
            parts.append(_Match(seating, checked[start : start + batch_size], level, box).play(watch))
        except AgentFailure as failure:
            failure.finished = Outcomes.join(parts)
            raise
    return Outcomes.join(parts)


class _Match:
    """One batch of games, from the deal to the end. `batch` holds those still going."""

    def __init__(self, seating: list[Agent], seeds: Numbers, level: str | None, box: Components) -> None:
        self.seating, self.seeds = seating, seeds
        self.agents = list({id(agent): agent for agent in seating}.values())
        self.batch = Batch(len(seeds), level=level, players=len(seating), components=box)
        self.batch.deal(seeds)
        agent_seeds = [agent.seed for agent in seating]
        self.streams = derive(derive(seeds, streams.AGENT)[:, None], agent_seeds)
        # A batch keeps no history, and an agent that is handed a Game may ask for its record.
        takes_games = any(isinstance(agent, GameAgent) for agent in seating)
        self.game = Game(int(seeds[0]), level, len(seating), box) if takes_games else None

    def play(self, watch: Watcher | None) -> Outcomes:
        outcomes = Outcomes.blank(self.seeds, len(self.seating))
        rows = np.arange(len(self.seeds))
        began, step = time.perf_counter(), 0
        with self._users_prepared():
            while len(rows):
                keys = derive(self.streams[rows, self.batch.player], step)
                actions = self._decide(self.seeds[rows], keys)
                if watch:
                    watch(self.batch, self.seeds[rows], keys, actions)
                self._step(self.seeds[rows], actions)
                step += 1
                outcomes.checksums[rows] = (outcomes.checksums[rows] * 8191 + actions) % 2_147_483_647
                if (over := self.batch.over).any():
                    ended, done = self.batch.copy(over), rows[over]
                    outcomes.winners[done], outcomes.bottles[done] = ended.winners, ended.bottles_left
                    outcomes.turns[done], outcomes.steps[done] = ended.turn, step
                    self.batch, rows = self.batch.copy(~over), rows[~over]
        outcomes.seconds[:] = (time.perf_counter() - began) / len(outcomes)
        return outcomes

    def _decide(self, seeds: Numbers, keys: Numbers) -> Numbers:
        if len(self.agents) == 1:
            return self._ask(self.agents[0], self.batch, seeds, keys)
        return decide_by_owner(
            self.batch,
            self.seating,
            self.batch.player,
            lambda agent, games, rows: self._ask(agent, games, seeds[rows], keys[rows]),
        )

    def _ask(self, agent: Agent, batch: Batch, seeds: Numbers, keys: Numbers) -> Numbers:
        if not isinstance(agent, UserAgent):
            return agent.decide(batch, keys)
        try:
            if isinstance(agent, GameAgent) and self.game:
                actions = np.array([agent.action_in(self.game, int(keys[0]))])
            else:
                actions = agent.decide(batch, keys)
        except USER_ERRORS as error:
            raise blame_for_error(agent, batch, seeds, keys, error) from error
        try:
            batch.copy().step(actions)  # before a watcher can see, or replace, an illegal action
        except IllegalMove:
            raise blame_for_illegal_action([agent] * batch.players, batch, seeds, actions) from None
        return actions

    def _step(self, seeds: Numbers, actions: Numbers) -> None:
        try:
            self.batch.step(actions)
        except IllegalMove:
            raise blame_for_illegal_action(self.seating, self.batch, seeds, actions) from None
        if self.game:
            self.game.play_action(actions[0])

    @contextlib.contextmanager
    def _users_prepared(self) -> Iterator[None]:
        """Seed what users' agents draw from, and keep their prints out of a command's output."""
        if not any(isinstance(agent, UserAgent) for agent in self.agents):
            yield
            return
        with _global_generators(int(self.streams[0, 0])), contextlib.redirect_stdout(sys.stderr):
            for agent in self.agents:
                if isinstance(agent, GameAgent):
                    keys = self.streams[:, self.seating.index(agent)]
                    try:
                        agent.begin_game(int(keys[0]))
                    except USER_ERRORS as error:
                        raise blame_for_error(agent, self.batch, self.seeds, keys, error) from error
            yield


@contextlib.contextmanager
def _global_generators(key: int) -> Iterator[None]:
    """Seed the global generators of Python, NumPy and torch, and put them back afterwards."""
    with contextlib.ExitStack() as restore:
        restore.callback(random.setstate, random.getstate())
        restore.callback(np.random.set_state, np.random.get_state())
        random.seed(key)
        np.random.seed(key & 0xFFFFFFFF)
        if torch := sys.modules.get("torch"):
            restore.callback(torch.set_rng_state, torch.get_rng_state())
            torch.default_generator.manual_seed(key)
        yield
