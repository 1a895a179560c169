"""Cutting a long list of games into tasks for a pool."""

import sys
import weakref
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from tqdm import tqdm

from ink_agents.play.entrants import Entrant
from ink_agents.play.failures import AgentFailure
from ink_agents.play.loop import Outcomes, Watcher, play_games
from ink_agents.play.pool import Pool
from ink_agents.play.seats import Numbers
from ink_agents.players.adapters import GameAgent, UserAgent
from ink_agents.players.base import Agent, note_components, track_of
from ink_agents.players.random import RandomAgent
from ink_env import Batch, Components

CHUNK_GAMES = 250
CHUNK_SECONDS = 1.0
_WARM: weakref.WeakSet[Agent] = weakref.WeakSet()


@dataclass(frozen=True)
class Chunk:
    """Some games of one kind. `seating` has an entrant for each seat."""

    seating: tuple[Entrant, ...]
    level: str | None
    components: Components
    seeds: Numbers

    def rotated(self, seats: int) -> "Chunk":
        """The same deals, with each entrant `seats` further on."""
        return replace(self, seating=self.seating[-seats:] + self.seating[:-seats])


@dataclass(frozen=True)
class Played:
    """The games of a chunk that finished, which is all of them unless there is a `failure`."""

    outcomes: Outcomes
    failure: str | None = None


def play_chunk(chunk: Chunk, watch: Watcher | None = None) -> Played:
    agents = [entrant.agent for entrant in chunk.seating]
    for agent in agents:
        _warm_up(agent)
    try:
        return Played(
            play_games(agents, chunk.seeds, chunk.level, len(agents), chunk.components, watch=watch)
        )
    except AgentFailure as failure:
        return Played(failure.finished, str(failure))


class Cutter:
    """Cuts seeds into chunks for one seating.

    Slow agents get about a second's worth at a time, so that workers share the work and progress shows.
    The others get a fixed number, so that even one whose choices depend on its batch repeats its results.
    """

    def __init__(self, seating: Sequence[Entrant], components: Components, pool: Pool) -> None:
        self._seating, self._components = tuple(seating), components
        for entrant in seating:
            note_components(entrant.agent, components)
            _warm_up(entrant.agent)  # compiles here, once, and not in every worker
            if not pool.in_process:
                entrant.pack()
        self._paced = any(_may_be_slow(entrant.agent) for entrant in seating)
        self._size = 1 if self._paced else CHUNK_GAMES

    def cut(self, seeds: range | Numbers, level: str | None) -> Iterator[Chunk]:
        start = 0
        while start < len(seeds):
            part = np.array(seeds[start : start + self._size], np.int64)
            start += len(part)
            yield Chunk(self._seating, level, self._components, part)

    def learn_from(self, outcomes: Outcomes) -> None:
        if self._paced and len(outcomes):
            self._size = int(np.clip(CHUNK_SECONDS / max(outcomes.seconds.mean(), 1e-9), 1, CHUNK_GAMES))


def progress_bar(total: int | None, shown: bool = True) -> Any:
    """On standard error, once the work proves long. A log gets a line now and then, not a stream."""
    live = sys.stderr.isatty()
    return tqdm(
        total=total,
        unit=" games",
        file=sys.stderr,
        disable=not shown,
        delay=0.5 if live else 2,
        mininterval=0.1 if live else 5,
        miniters=1,
        smoothing=0.1,
        leave=not live,
        dynamic_ncols=live,
    )


def _may_be_slow(agent: Agent) -> bool:
    searches = track_of(agent) == "search"
    return isinstance(agent, GameAgent) or (searches and not isinstance(agent, UserAgent))


def _warm_up(agent: Agent) -> None:
    """Keep compiling, and loading from the cache, out of the time a game."""
    if agent not in _WARM:
        _WARM.add(agent)
        play_games(RandomAgent(), [0])
        if not isinstance(agent, UserAgent):
            agent.decide(Batch(1), np.zeros(1, np.int64))
