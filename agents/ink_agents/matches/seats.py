"""An agent as it answers the episodes of one batch."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from gymnasium.spaces import Discrete

from ink_agents.matches.choices import choose_actions
from ink_agents.matches.failures import blame_for_error, blame_for_illegal_move
from ink_agents.players.adapters import ObservingAgent, UserAgent
from ink_agents.players.base import Agent
from ink_agents.players.importing import USER_ERRORS
from ink_env import Batch, Episodes, Game, InkError, Task, streams
from ink_env._checks.messages import show
from ink_env._checks.numbers import whole_numbers
from ink_env.encodings.base import NO_MOVE
from ink_env.movers import Numbers
from ink_env.seeds import derive


def takes_observations(agent: Agent, task: Task) -> bool:
    """Whether it is shown the task's own. One with another encoding is asked for moves, as others are."""
    if not isinstance(agent, ObservingAgent):
        return False
    own, shown = agent.encoding or task.encoding, task.encoding
    return (own.name, own.window) == (shown.name, shown.window)


class Seat:
    """It holds the agent's memory of each game, and blames it for what goes wrong."""

    def __init__(self, agent: Agent, task: Task, seeds: Numbers) -> None:
        self.agent, self._task, self._seeds = agent, task, seeds
        self._streams = derive(derive(seeds, streams.AGENT), agent.seed)
        self.first_key = int(self._streams[0])
        self._observes = takes_observations(agent, task)
        self._memory: Any = None
        self._remembered = np.arange(len(seeds))  # the rows of the memory

    def keys(self, rows: Numbers, steps: Any) -> Numbers:
        return derive(self._streams[rows], steps)

    def begin(self, batch: Batch) -> None:
        if self._observes and not self.agent.wrap:  # type: ignore[attr-defined]
            encoding = self._task.encoding
            self.check_spaces(encoding.observation_space(batch.players), Discrete(encoding.action_count))
        if self.agent.follows_a_game:
            self.guarded(batch, np.arange(1), lambda: self.agent.begin_game(self.first_key))

    def check_spaces(self, observations: Any, actions: Any) -> None:
        assert isinstance(self.agent, ObservingAgent)
        try:
            self.agent.check_spaces(observations, actions)
        except InkError as error:
            raise InkError(f"agent {show(self.agent.name)}: {error}") from None

    def answer(
        self, episodes: Episodes, batch: Batch, rows: Numbers, keys: Numbers
    ) -> tuple[Numbers, Numbers]:
        """The actions in `rows`, of which `batch` is a copy, and their first moves."""
        agent, encoding = self.agent, self._task.encoding
        if self._observes:

            def act(among: Any = slice(None)) -> Numbers:
                games = batch if among == slice(None) else batch.copy(among)
                answer = self.act(
                    encoding.observe(games), encoding.action_masks(games), rows[among], keys[among]
                )
                return whole_numbers(answer, len(games), "the actions")

            actions = self.guarded(batch, rows, act, None if agent.has_memory else act)  # type: ignore[attr-defined]
            return actions, self.first_moves(batch, rows, actions)

        def ask(shown: Batch, among: Numbers, games: Sequence[Game] | None) -> Numbers:
            def again(row: list[int]) -> Numbers:
                return agent.decide(shown.copy(row), keys[among[row]])

            moves = self.guarded(shown, rows[among], lambda: agent.moves_in(shown, keys[among], games), again)
            if isinstance(agent, UserAgent) and not (legal := shown.are_legal(moves)).all():
                row = int(legal.argmin())
                raise blame_for_illegal_move(
                    agent, shown.game(row), self._seeds[rows[among[row]]], moves[row]
                )
            return moves

        games = [episodes.game(row) for row in rows.tolist()] if agent.takes_games else None
        return choose_actions(agent, ask, encoding, batch, keys, games)

    def act(self, observations: Any, masks: Any, rows: Numbers, keys: Numbers) -> Any:
        """The answer of an agent that takes observations. It forgets the games that are not in `rows`."""
        assert isinstance(self.agent, ObservingAgent)
        if self._memory is not None and len(rows) < len(self._remembered):
            self._memory = _rows_of_memory(self._memory, np.isin(self._remembered, rows))
        answer, self._memory = self.agent.act(observations, masks, keys, self._memory)
        self._remembered = rows
        return answer

    def first_moves(self, batch: Batch, rows: Numbers, actions: Numbers) -> Numbers:
        encoding = self._task.encoding
        moves = encoding.to_moves(batch, actions)
        if self._task.strict and (illegal := moves == NO_MOVE).any():
            row = int(illegal.argmax())
            raise blame_for_illegal_move(
                self.agent, batch.game(row), self._seeds[rows[row]], actions[row], encoding
            )
        return moves

    def guarded(
        self,
        batch: Batch,
        rows: Numbers,
        call: Callable[[], Any],
        again: Callable[[list[int]], Any] | None = None,
    ) -> Any:
        """What `call` returns. If a user's agent raises, `again` is used to find the game that makes it."""
        try:
            return call()
        except USER_ERRORS as error:
            if not isinstance(self.agent, UserAgent):
                raise
            raise blame_for_error(self.agent, batch, self._seeds[rows], error, again) from error


def _rows_of_memory(memory: Any, kept: Any) -> Any:
    if isinstance(memory, dict):
        return {key: _rows_of_memory(part, kept) for key, part in memory.items()}
    if isinstance(memory, list | tuple):
        parts = [_rows_of_memory(part, kept) for part in memory]
        return memory._make(parts) if hasattr(memory, "_make") else type(memory)(parts)
    if memory is not None and getattr(memory, "shape", ())[:1] != kept.shape:
        raise InkError(
            f"a memory is made of arrays with a row for each of {len(kept)} games, not {show(memory)}"
        )
    return None if memory is None else memory[kept]
