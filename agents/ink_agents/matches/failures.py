"""Saying where an agent went wrong."""

from collections.abc import Callable
from typing import Any

from ink_agents.players.base import Agent
from ink_agents.players.importing import USER_ERRORS, describe
from ink_env import Batch, Game, IllegalMove, InkError
from ink_env._checks.messages import show
from ink_env.encodings import Encoding
from ink_env.movers import Numbers

_MOVES_SHOWN = 8


class AgentFailure(InkError):
    """An agent raised, or chose an illegal move. `finished` has the Outcomes of the games before."""

    finished: Any = None


def blame_for_error(
    agent: Agent, batch: Batch, seeds: Numbers, error: BaseException, again: Callable[[list[int]], Any] | None
) -> AgentFailure:
    """`again` asks the agent about some rows alone, where that can be done."""
    what = f"gave no legal move: {error}" if type(error) is IllegalMove else f"raised {describe(error)}"
    row = 0 if len(batch) == 1 else again and _row_that_raises(len(batch), again, error)
    if row is None:
        row, what = 0, f"{what}\nThat was in a batch of {len(batch)} games, of which this is the first."
    return _failure(agent, batch.game(row), seeds[row], what)


def blame_for_illegal_move(
    agent: Agent, game: Game, seed: Any, action: Any, encoding: Encoding | None = None
) -> AgentFailure:
    try:
        game.play_action(action) if encoding is None or encoding.name == "flat" else encoding.move_of(
            game, action
        )
    except IllegalMove as error:
        return _failure(agent, game, seed, f"played an illegal move: {error}")
    raise AssertionError("the action is legal")


def _row_that_raises(count: int, again: Callable[[list[int]], Any], error: BaseException) -> int | None:
    for row in range(count):
        try:
            again([row])
        except USER_ERRORS as other:
            if type(other) is type(error):
                return row
    return None


def _failure(agent: Agent, game: Game, seed: Any, what: str) -> AgentFailure:
    from ink_env.render import to_text

    moves = game.legal_moves()
    more = f" and {len(moves) - _MOVES_SHOWN} more" if len(moves) > _MOVES_SHOWN else ""
    return AgentFailure(
        f"agent {show(agent.name)}, seed {seed} ({game.kind}), turn {game.turn}: {what}\n"
        f"{to_text(game)}\nLegal moves: {'; '.join(moves[:_MOVES_SHOWN])}{more}"
    )
