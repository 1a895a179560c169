"""An agent's seat in one batch of games. This is where an agent's failure gets its consequence."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ink_agents.adapters.importing import USER_ERRORS, describe
from ink_agents.adapters.python import GamePlayer
from ink_agents.agent import Agent, Fault
from ink_agents.matches.choices import choose_actions
from ink_env import Batch, Episodes, Game, IllegalMove, InkError, Task, streams
from ink_env.checks.messages import show
from ink_env.encodings import Encoding
from ink_env.encodings.base import NO_MOVE
from ink_env.kernels import mix
from ink_env.movers import RESIGN, Decisions, Numbers
from ink_env.seeds import derive

_MOVES_SHOWN = 8


class AgentFailure(InkError):
    """An agent raised an error, or chose an illegal move. `finished` has the results that were complete."""

    finished: Any = None


class Seat:
    """An agent that raises is a failure. So is an illegal answer in a strict task; in another, it loses.

    The slots of its player are the rows of the batch, whose games were dealt from `seeds`.
    """

    def __init__(self, agent: Agent, task: Task, seeds: Numbers) -> None:
        self.agent, self.task, self._seeds = agent, task, seeds
        self._streams = derive(derive(seeds, streams.AGENT), agent.seed)
        self._player = agent.start(task)
        self.first_key = int(self._streams[0])

    def keys(self, rows: Numbers, step: int) -> Numbers:
        return derive(self._streams[rows], step)

    def begin(self, batch: Batch) -> None:
        every = Decisions(batch, np.arange(len(batch)), self._streams)
        self._guarded(every, lambda: self._player.begin(every.slots, every.keys, self._seeds))

    def answer(self, decisions: Decisions) -> tuple[Numbers, Numbers]:
        """The actions in the task's encoding, and their first moves. Either may be NO_MOVE or RESIGN."""
        if self._player.encoding.name == self.task.encoding.name:
            return self._ask(decisions)
        return choose_actions(self.agent, lambda asked: self._ask(asked)[1], self.task.encoding, decisions)

    def _ask(self, decisions: Decisions) -> tuple[Numbers, Numbers]:
        """The player's actions in its own encoding, and their first moves."""
        player, batch = self._player, decisions.batch
        actions = self._guarded(decisions, lambda: player.act(decisions))
        moves = player.encoding.to_moves(batch, actions)
        if moves.min() < 0:
            moves[actions == RESIGN] = RESIGN
            for row in np.flatnonzero(moves == NO_MOVE).tolist() if self.task.strict else ():
                raise self._refusal(batch.game(row), int(decisions.slots[row]), actions[row])
        return actions, moves

    @property
    def answers_singly(self) -> bool:
        """Whether `answer_one` may stand in for `answer`."""
        return isinstance(self._player, GamePlayer) and self.task.encoding.name == "flat"

    def answer_one(self, episodes: Episodes, step: int) -> int:
        """The move in a batch of one game. Arrays would cost more there than a simple agent does."""
        assert isinstance(self._player, GamePlayer)
        game = episodes.game(0)
        try:
            move = self._player.move_in(game, 0, mix(self.first_key, step))
        except USER_ERRORS as error:
            raise self._failure(game, 0, _what_happened(error)) from error
        if self.task.strict and not episodes.batch.are_legal([move])[0]:
            raise self._refusal(game, 0, move)
        return move

    def _refusal(self, game: Game, slot: int, action: int) -> AgentFailure:
        if cause := self._player.refusals.get(slot):
            return self._failure(game, slot, f"gave no legal move: {cause}")
        cause = _why_illegal(self._player.encoding, game, action)
        return self._failure(game, slot, f"played an illegal move: {cause}")

    def _guarded(self, decisions: Decisions, call: Callable[[], Any]) -> Any:
        try:
            return call()
        except USER_ERRORS as error:
            what = _what_happened(error)
            if (row := self._row_that_raises(decisions, error)) is None:
                row, count = 0, len(decisions.slots)
                what += f"\nThat was in a batch of {count} games, of which this is the first."
            raise self._failure(decisions.batch.game(row), int(decisions.slots[row]), what) from error

    def _row_that_raises(self, decisions: Decisions, error: BaseException) -> int | None:
        """Found by asking a new player about each game alone."""
        if len(decisions.slots) == 1 or isinstance(error, Fault):
            return 0
        for row in range(len(decisions.slots)):
            try:
                self.agent.start(self.task).act(decisions.among(np.array([row])))
            except USER_ERRORS as other:
                if type(other) is type(error):
                    return row
        return None

    def _failure(self, game: Game, slot: int, what: str) -> AgentFailure:
        moves = game.legal_moves()
        more = f" and {len(moves) - _MOVES_SHOWN} more" if len(moves) > _MOVES_SHOWN else ""
        place = f"seed {self._seeds[slot]} ({game.kind}), turn {game.turn}"
        return AgentFailure(
            f"agent {show(self.agent.name)}, {place}: {what}\n"
            f"{game}\nLegal moves: {'; '.join(moves[:_MOVES_SHOWN])}{more}"
        )


def _what_happened(error: BaseException) -> str:
    return str(error) if isinstance(error, Fault) else f"raised {describe(error)}"


def _why_illegal(encoding: Encoding, game: Game, action: int) -> str:
    try:
        game.copy().play_action(action) if encoding.name == "flat" else encoding.move_of(game, action)
    except IllegalMove as error:
        return str(error)
    raise AssertionError("the action is legal")
