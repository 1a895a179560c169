"""Sharing the decisions of a batch among several agents."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from ink_agents.players.base import Agent
from ink_env import Batch

Numbers = NDArray[np.int64]
# Gets an agent, copies of the games that it decides in, and their rows in the batch. Returns its actions.
Ask = Callable[[Agent, Batch, Numbers], Numbers]


def decide_by_owner(batch: Batch, agents: Sequence[Agent], owners: Numbers, ask: Ask) -> Numbers:
    """An action for each row `i`, from `agents[owners[i]]`. Each agent is asked once."""
    actions = np.empty(len(batch), np.int64)
    for agent in {id(agent): agent for agent in agents}.values():
        rows = np.flatnonzero(np.array([other is agent for other in agents])[owners])
        if len(rows):
            actions[rows] = ask(agent, batch.copy(rows), rows)
    return actions


def play_opponents(batch: Batch, learners: Numbers, decide: Callable[[Batch, Numbers], Numbers]) -> None:
    """Play on until, in each row `i`, the seat `learners[i]` decides or the game is over.

    `decide` gets copies of the games in which an opponent is to move, and their rows in the batch.
    """
    rows = np.flatnonzero(~batch.over & (batch.player != learners))
    games = batch.copy(rows)
    while len(rows):
        games.step(decide(games, rows))
        if (done := games.over | (games.player == learners[rows])).any():
            batch.overwrite(rows[done], games, done)
            rows, games = rows[~done], games.copy(~done)
