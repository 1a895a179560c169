"""Saying where an agent went wrong."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ink_agents.players.base import Agent
from ink_agents.players.importing import USER_ERRORS, describe
from ink_env import Batch, Game, IllegalMove, InkError
from ink_env._checks.messages import show

_MOVES_SHOWN = 8


class AgentFailure(InkError):
    """An agent raised, or chose an illegal move. `finished` has the Outcomes of the games before."""

    finished: Any = None


def blame_for_error(
    agent: Agent, batch: Batch, seeds: NDArray[np.int64], keys: NDArray[np.int64], error: BaseException
) -> AgentFailure:
    what = f"gave no legal move: {error}" if type(error) is IllegalMove else f"raised {describe(error)}"
    row = 0 if len(batch) == 1 else _row_that_raises(agent, batch, keys, error)
    if row is None:
        row, what = 0, f"{what}\nThat was in a batch of {len(batch)} games, of which this is the first."
    return _failure(agent, batch.game(row), int(seeds[row]), what)


def blame_for_illegal_action(
    seating: Sequence[Agent], batch: Batch, seeds: NDArray[np.int64], actions: NDArray[np.int64]
) -> AgentFailure:
    for row, action in enumerate(actions.tolist()):
        game = batch.game(row)
        try:
            game.play_action(action)
        except IllegalMove as error:
            return _failure(seating[game.player], game, int(seeds[row]), f"played an illegal move: {error}")
    raise AssertionError("every action is legal")


def _row_that_raises(agent: Agent, batch: Batch, keys: NDArray[np.int64], error: BaseException) -> int | None:
    for row in range(len(batch)):
        try:
            agent.decide(batch.copy([row]), keys[row : row + 1])
        except USER_ERRORS as again:
            if type(again) is type(error):
                return row
    return None


def _failure(agent: Agent, game: Game, seed: int, what: str) -> AgentFailure:
    from ink_env.render import to_text

    moves = game.legal_moves()
    more = f" and {len(moves) - _MOVES_SHOWN} more" if len(moves) > _MOVES_SHOWN else ""
    return AgentFailure(
        f"agent {show(agent.name)}, seed {seed} ({game.kind}), turn {game.turn}: {what}\n"
        f"{to_text(game)}\nLegal moves: {'; '.join(moves[:_MOVES_SHOWN])}{more}"
    )
