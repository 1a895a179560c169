"""The moves that are not the learner's: its partner's in the draft, and its opponents' at a table."""

from collections.abc import Sequence
from itertools import count

import numpy as np

from ink_env import streams
from ink_env._compile.structs import Array
from ink_env.batch import Batch
from ink_env.envs.episode_kernels import NOBODY, play_rows
from ink_env.envs.task import Task
from ink_env.errors import IllegalMove
from ink_env.game import Game
from ink_env.movers import Mover, Numbers, ask_each
from ink_env.seeds import derive


class MoverFailure(IllegalMove):
    """A partner or an opponent chose an illegal move."""


def announce_game(task: Task, deal: int) -> None:
    for place, mover in enumerate(task.movers):
        if mover.follows_a_game:
            mover.begin_game(int(derive(derive(deal, streams.OPPONENTS), -2 - place)))


def play_others(
    tasks: Sequence[Task], batch: Batch, state: Array, games: list[Game] | None, actions: Numbers | None
) -> None:
    """Play on in every row until a learner decides. `actions` are those that the learners just played."""
    movers = [mover for task in tasks for mover in task.movers]
    if tasks[0].partner:
        _finish_turns(tasks[0], batch, state, games, actions)
    elif games is None and hasattr(movers[0], "play_out") and len(set(map(type, movers))) == 1:
        movers[0].play_out(batch, state["seat"])  # a formula needs no keys, so one kernel plays its turns
    else:
        while len(rows := np.flatnonzero((batch.player != state["seat"]) & ~batch.over)):
            state["decisions"][rows] += 1
            keys = derive(derive(state["deal"][rows], streams.OPPONENTS), state["decisions"][rows])
            places = (batch.player[rows] - state["seat"][rows]) % batch.players - 1
            _ask_and_play(
                movers, state["task"][rows] * (batch.players - 1) + places, batch, games, rows, keys
            )


def _finish_turns(
    task: Task, batch: Batch, state: Array, games: list[Game] | None, actions: Numbers | None
) -> None:
    encoding, playing = task.encoding, state["offender"] == NOBODY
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
            _ask_and_play(task.movers, np.zeros(len(helped), np.int64), batch, games, helped, keys)


def _ask_and_play(
    movers: Sequence[Mover],
    owners: Numbers,
    batch: Batch,
    games: list[Game] | None,
    rows: Numbers,
    keys: Numbers,
) -> None:
    def ask(mover: Mover, among: Numbers) -> Numbers:
        shown = batch if len(among) == len(batch) else batch.copy(rows[among])
        return mover.moves_in(shown, keys[among], games and [games[row] for row in rows[among].tolist()])

    moves = ask(movers[0], np.arange(len(rows))) if len(movers) == 1 else ask_each(movers, owners, ask)
    if (wrong := _play(batch, games, rows, moves)) >= 0:
        raise MoverFailure(
            f"the agent {movers[owners[wrong]].name!r} chose the illegal action {moves[wrong]}"
        )


def _play(batch: Batch, games: list[Game] | None, rows: Numbers, moves: Numbers) -> int:
    wrong = play_rows(batch.tables, batch.seats, rows, moves)
    if games:
        for row, move in zip(rows[: None if wrong < 0 else wrong].tolist(), moves.tolist(), strict=False):
            games[row]._actions.append(move)
    return wrong
