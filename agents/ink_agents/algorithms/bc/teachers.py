"""Where the moves to learn come from: a value network with its scores, any other agent, or records."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from ink_agents.adapters.base import checked_moves
from ink_agents.adapters.importing import USER_ERRORS, describe
from ink_agents.agent import Agent
from ink_agents.algorithms.shortlist.macro_actions import MACRO_ACTION, MAX_MACROS, opening_action, rank_macro
from ink_agents.algorithms.shortlist.ranking_cache import RANKING_CACHE, clear_cache
from ink_agents.algorithms.value.agent import ValueAgent
from ink_agents.algorithms.value.network.estimates import PER_TILE, SHORTLIST
from ink_agents.algorithms.value.network.evaluator import score_by_network
from ink_agents.offline.recorded import Recorded
from ink_env import Episodes, InkError, Task
from ink_env.checks.messages import show
from ink_env.encodings.base import NO_MOVE
from ink_env.kernels import Array, kernel, local_array, local_record
from ink_env.movers import Decisions, Numbers
from ink_env.seeds import derive

RIVALS = 16  # the most moves that have a score in one position


class Labels(NamedTuple):
    """The best moves of N positions. The first of each is the teacher's choice."""

    moves: Numbers  # (N, RIVALS), padded with NO_MOVE
    scores: NDArray[np.float32]  # (N, RIVALS)

    @classmethod
    def of(cls, moves: Numbers) -> "Labels":
        """With no rivals."""
        labels = cls(np.full((len(moves), RIVALS), NO_MOVE), np.zeros((len(moves), RIVALS), np.float32))
        labels.moves[:, 0] = moves
        return labels


class Teacher(Protocol):
    def labels(self, episodes: Episodes, rows: Numbers, step: int) -> Labels:
        """For the games in `rows`, which have had `step` moves. NO_MOVE as the first ends a game early."""


def teacher_of(agent: Agent, episodes: Episodes, seed: int) -> Teacher:
    return ScoringTeacher(agent) if type(agent) is ValueAgent else PlayingTeacher(agent, episodes, seed)


class ScoringTeacher:
    """A value network scores a shortlist of moves in order to play one, so those scores cost nothing more."""

    def __init__(self, agent: ValueAgent) -> None:
        self._network = agent.network

    def labels(self, episodes: Episodes, rows: Numbers, step: int) -> Labels:
        labels = Labels.of(np.full(len(rows), NO_MOVE))
        episodes.batch.copy(rows).run(_rank_rows, labels, self._network)
        return labels


@kernel
def _rank_rows(tables: Array, seats: Array, moves: Array, scores: Array, network: Array) -> None:
    macros, ranked = local_array(MAX_MACROS, MACRO_ACTION), local_array(MAX_MACROS, MACRO_ACTION)
    cache = local_record(RANKING_CACHE)
    clear_cache(cache)
    for row in range(len(tables)):
        count = score_by_network(tables[row], seats[row], network, SHORTLIST, PER_TILE, macros, cache)
        for index in range(count):
            macro = macros[index]
            rank_macro(ranked, index, MAX_MACROS, macro.score, macro.first, macro.second, macro.crossing)
        # A move is worth the best of the macro-actions that it opens, which is the first in this order.
        kept = 0
        for macro in ranked[:count]:
            move, is_new = opening_action(macro), kept < RIVALS
            for earlier in range(kept):
                is_new &= moves[row, earlier] != move
            if is_new:
                moves[row, kept], scores[row, kept] = move, macro.score
                kept += 1


class PlayingTeacher:
    """Any agent, in every seat. Its move is the only label."""

    def __init__(self, agent: Agent, episodes: Episodes, seed: int) -> None:
        players = episodes.batch.players
        self._agent, self._keys = agent, derive(seed, np.arange(len(episodes) * players))
        self._player = agent.start(Task(players=players, components=episodes.tasks[0].sets))

    def labels(self, episodes: Episodes, rows: Numbers, step: int) -> Labels:
        batch = episodes.batch.copy(rows)
        slots = rows * batch.players + batch.player
        games = [episodes.game(row) for row in rows.tolist()] if self._agent.takes_games else None
        try:
            if step == 0:
                self._player.begin(np.arange(len(self._keys)), self._keys, self._keys)
            moves = checked_moves(
                self._player, Decisions(batch, slots, derive(self._keys[slots], step), games)
            )
            batch.step(moves)  # a copy, so that an illegal move is the teacher's error
        except USER_ERRORS as error:
            cause = error if isinstance(error, InkError) else f"it raised {describe(error)}"
            raise InkError(f"teacher {show(self._agent.name)}: {cause}") from error
        return Labels.of(moves)


class RecordedTeacher:
    """Repeats the moves of a record for each game."""

    def __init__(self, records: Sequence[Recorded]) -> None:
        histories = [record.end().history for record in records]
        self._moves = np.full((len(records), max(map(len, histories)) + 1), NO_MOVE)
        for row, history in enumerate(histories):
            self._moves[row, : len(history)] = history

    def labels(self, episodes: Episodes, rows: Numbers, step: int) -> Labels:
        return Labels.of(self._moves[rows, step])
