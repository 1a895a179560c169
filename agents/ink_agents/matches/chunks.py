"""Cutting a long list of games into chunks for a pool."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

import numpy as np
from tqdm import tqdm

from ink_agents.agent import Agent, note_components, track_of
from ink_agents.ahead import compiling_ahead
from ink_agents.matches.entrants import Entrant, packed
from ink_agents.matches.exploration import Exploration
from ink_agents.matches.loop import everyone_in, play_games, plays_one_at_a_time
from ink_agents.matches.outcomes import Outcomes
from ink_agents.matches.seats import AgentFailure
from ink_agents.matches.workers.pool import Pool
from ink_agents.planning.agent import GridAgent
from ink_env import Task
from ink_env.movers import Numbers

CHUNK_GAMES = 250
CHUNK_SECONDS = 1.0
# A planner searches all the games of a chunk together. With few games, most of its time goes to Python.
PLANNER_GAMES, PLANNER_SECONDS = 24, 12.0


@dataclass(frozen=True)
class Chunk:
    """Some games of one task. `seating` has an entrant for each seat."""

    seating: tuple[Entrant, ...]
    task: Task
    seeds: Numbers

    def rotated(self, seats: int) -> "Chunk":
        """The same deals, with each entrant `seats` further on."""
        return replace(self, seating=self.seating[-seats:] + self.seating[:-seats])


@dataclass(frozen=True)
class Played:
    """The games of a chunk that finished, which is all of them unless there is a `failure`."""

    outcomes: Outcomes
    failure: str | None = None


def play_chunk(chunk: Chunk, exploration: Exploration | None = None) -> Played:
    agents = [entrant.agent for entrant in chunk.seating]
    try:
        return Played(play_games(agents, chunk.seeds, chunk.task, exploration=exploration))
    except AgentFailure as failure:
        return Played(failure.finished, str(failure))


class Chunker:
    """Cuts seeds into chunks for one seating.

    Slow agents get about a second's worth at a time, so that workers share the work and progress shows.
    The others get a fixed number, so that even one whose choices depend on its batch repeats its results.
    """

    def __init__(self, seating: Sequence[Entrant], task: Task, pool: Pool) -> None:
        self._seating, agents = tuple(seating), [entrant.agent for entrant in seating]
        everyone = everyone_in(agents, task)
        for agent in everyone:
            note_components(agent, task.sets[0])
        if not pool.in_process:
            packed(task, "the task's partner or reward")  # so that what cannot be sent is refused now
            for entrant in seating:
                entrant.pack()
        is_ours = not any(agent.is_users for agent in everyone)
        singly = plays_one_at_a_time(agents, task)
        self._paced = singly or (is_ours and "search" in map(track_of, everyone))
        self._together = not singly and any(isinstance(each, GridAgent) and each.search for each in everyone)
        self._size = 1 if self._paced else CHUNK_GAMES

    def cut(self, seeds: range | Numbers, task: Task) -> Iterator[Chunk]:
        start = 0
        while start < len(seeds):
            part = np.array(seeds[start : start + self._size], np.int64)
            start += len(part)
            yield Chunk(self._seating, task, part)

    def learn_from(self, outcomes: Outcomes) -> None:
        if self._paced and len(outcomes):
            seconds = max(outcomes.seconds.mean(), 1e-9)
            fewest = np.clip(PLANNER_SECONDS / seconds, 1, PLANNER_GAMES) if self._together else 1
            self._size = int(np.clip(CHUNK_SECONDS / seconds, fewest, CHUNK_GAMES))


def compiling_for(agents: Sequence[Agent]) -> AbstractContextManager[None]:
    """Return a context for playing `agents` one after another, while idle cores compile ahead."""
    first, *later = [agent._warm_ups for agent in agents]
    return compiling_ahead(*first[:-1], "episodes", *chain(*later), "records")


def progress_bar(total: int | None, shown: bool = True, label: str | None = None) -> Any:
    """On standard error, once the work proves long. A log gets a line now and then, not a stream."""
    live = sys.stderr.isatty()
    return tqdm(
        desc=label,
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
