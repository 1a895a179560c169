"""The moves that are not the learner's: its partner's in the draft, and its opponents' at a table."""

from collections.abc import Sequence
from itertools import count
from typing import Any

import numpy as np

from ink_env import streams
from ink_env._compile.structs import Array
from ink_env.batch import Batch
from ink_env.encodings.base import NO_MOVE
from ink_env.envs.episode_kernels import NOBODY, play_rows
from ink_env.envs.task import Task
from ink_env.errors import IllegalMove
from ink_env.game import Game
from ink_env.movers import Decisions, Mover, Numbers, Player, ask_each
from ink_env.seeds import derive

_MOVES_A_CALL = 16  # few turns have more, and those take another call


class MoverFailure(IllegalMove):
    """A partner or an opponent chose an illegal move."""


class Others:
    """The partner or the opponents of a batch of episodes, each with its player."""

    def __init__(self) -> None:
        self._players: list[tuple[Mover, Player]] = []

    def follow(self, tasks: Sequence[Task]) -> None:
        """Take the movers of these tasks. One that was there before keeps its player, and so its memory."""
        self._tasks, self._movers = tasks, [mover for task in tasks for mover in task.movers]
        self._players = [pair for pair in self._players if any(pair[0] is each for each in self._movers)]
        self.remember = any(mover.remembers for mover in self._movers)

    def begin(self, rows: Numbers, state: Array) -> None:
        """Tell the movers that new games begin in `rows`."""
        players = self._tasks[0].players
        for row, episode in zip(rows.tolist(), state[rows], strict=True):
            task = self._tasks[episode["task"]]
            for place, mover in enumerate(task.movers):
                keys = derive(derive([episode["deal"]], streams.OPPONENTS), -2 - place)
                seats = np.arange(players) if task.partner else (episode["seat"] + 1 + place) % players
                slots = row * players + np.atleast_1d(seats).astype(np.int64)
                self._player_of(mover).begin(slots, keys.repeat(len(slots)), keys.repeat(len(slots)))

    def play(self, batch: Batch, state: Array, games: list[Game] | None, actions: Numbers | None) -> None:
        """Play on in every row until a learner decides. `actions` are those that the learners just played."""
        movers = self._movers
        if actions is not None and self._tasks[0].partner and hasattr(movers[0], "finish_turns"):
            _finish_by_formula(movers[0], batch, games, np.where(state["moved"], actions, NO_MOVE))
        elif self._tasks[0].partner:
            self._finish_turns(batch, state, games, actions)
        elif games is None and hasattr(movers[0], "play_out") and len(set(map(type, movers))) == 1:
            movers[0].play_out(batch, state["seat"])  # a formula needs no keys, so one kernel plays its turns
        else:
            while len(rows := np.flatnonzero((batch.player != state["seat"]) & ~batch.over)):
                state["decisions"][rows] += 1
                keys = derive(derive(state["deal"][rows], streams.OPPONENTS), state["decisions"][rows])
                places = (batch.player[rows] - state["seat"][rows]) % batch.players - 1
                owners = state["task"][rows] * (batch.players - 1) + places
                self._ask_and_play(owners, batch, games, rows, keys)

    def _finish_turns(
        self, batch: Batch, state: Array, games: list[Game] | None, actions: Numbers | None
    ) -> None:
        encoding, playing = self._tasks[0].encoding, state["offender"] == NOBODY
        if batch.players == 1:
            turn_keys = derive(derive(state["deal"], streams.OPPONENTS), state["steps"])
        else:
            turn_keys = derive(derive(state["deal"], batch.turn), streams.OPPONENTS)
        for number in count():
            helped = np.flatnonzero(encoding.left_to_partner(batch) & playing)
            going = np.flatnonzero(encoding.carries_on(batch) & state["moved"] & (actions is not None))
            if actions is not None and len(going):
                _play(batch, games, going, encoding.to_moves(batch, actions)[going])
            elif not len(helped):
                return
            if len(helped):
                keys = derive(turn_keys[helped], number)
                self._ask_and_play(np.zeros(len(helped), np.int64), batch, games, helped, keys)

    def _ask_and_play(
        self, owners: Numbers, batch: Batch, games: list[Game] | None, rows: Numbers, keys: Numbers
    ) -> None:
        """`owners` has the index of the mover that decides in each of `rows`."""
        movers = self._movers
        slots = rows if batch.players == 1 else rows * batch.players + batch.player[rows]

        def ask(mover: Mover, among: Numbers) -> Numbers:
            shown = batch if len(among) == len(batch) else batch.copy(rows[among])
            histories = games and [games[row] for row in rows[among].tolist()]
            return self._player_of(mover).act(Decisions(shown, slots[among], keys[among], histories))

        is_one = len(movers) == 1 or self._tasks[0].partner
        moves = ask(movers[0], np.arange(len(rows))) if is_one else ask_each(movers, owners, ask)
        if (wrong := _play(batch, games, rows, moves)) >= 0:
            mover = movers[owners[wrong]]
            cause = self._player_of(mover).refusals.pop(int(slots[wrong]), None)
            what = f"gave no legal move: {cause}" if cause else f"chose the illegal action {moves[wrong]}"
            raise MoverFailure(f"the agent {mover.name!r} {what}")

    def _player_of(self, mover: Mover) -> Player:
        for known, player in self._players:
            if known is mover:
                return player
        task = self._tasks[0]
        in_moves = Task(players=task.players, components=task.sets)
        self._players.append((mover, mover.start(in_moves)))
        return self._players[-1][1]

    def __getstate__(self) -> dict[str, object]:
        """`follow` restores the rest. A player that remembers nothing is simply started again."""
        return {"_players": [(mover, player) for mover, player in self._players if mover.remembers]}


def _finish_by_formula(partner: Any, batch: Batch, games: list[Game] | None, actions: Numbers) -> None:
    """A formula needs no keys, so one kernel plays all of its part."""
    moves, counts = np.empty((len(actions), _MOVES_A_CALL), np.int16), np.empty(len(actions), np.int64)
    while True:
        partner.finish_turns(batch, actions, moves, counts)
        made = counts.tolist()
        for row, game in enumerate(games or ()):
            game._actions += moves[row, : made[row]].tolist()
        if _MOVES_A_CALL not in made:
            return


def _play(batch: Batch, games: list[Game] | None, rows: Numbers, moves: Numbers) -> int:
    wrong = play_rows(batch.tables, batch.seats, rows, moves)
    if games:
        for row, move in zip(rows[: None if wrong < 0 else wrong].tolist(), moves.tolist(), strict=False):
            games[row]._actions.append(move)
    return wrong
