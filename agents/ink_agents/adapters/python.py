"""A user's Python that sees the position: a function of the `Game`, or a subclass of `Agent`."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ink_agents.adapters.base import UserAgent
from ink_agents.agent import Agent, Player
from ink_env import Batch, Game, IllegalMove, Task, streams
from ink_env.checks.messages import show
from ink_env.checks.numbers import as_integer, plain, whole_numbers
from ink_env.encodings.base import NO_MOVE
from ink_env.kernels import mix
from ink_env.movers import Decisions, Numbers
from ink_env.seeds import derive


class GameAgent(UserAgent):
    """One that has `choose(game)`, or is such a function. It plays one game at a time."""

    takes_games = plays_alone = True

    def __init__(self, wrapped: Any, name: str, seed: int = 0) -> None:
        super().__init__(wrapped, name, seed, "search")

    def start(self, task: Task) -> Player:
        return GamePlayer(self)

    def answer(self, game: Game, key: int) -> Any:
        """Its move as it gave it."""
        choose = getattr(self.wrapped, "choose", self.wrapped)
        return self.call(choose, game.redrawn(mix(key, streams.AGENT_REDRAW)))

    def action_of(self, game: Game, answer: Any) -> int:
        if isinstance(answer, str):
            return game.action_of(answer)
        if (action := as_integer(answer)) is None or not 0 <= action < 1 << 62:
            raise IllegalMove(f"a move is a text such as 'take 1', or an action's number, not {show(answer)}")
        return action


class GamePlayer(Player):
    agent: GameAgent

    def act(self, decisions: Decisions) -> Numbers:
        batch, slots, keys, games = decisions
        games = games or [batch.game(row) for row in range(len(slots))]
        return np.array(list(map(self.move_in, games, slots.tolist(), keys.tolist())), np.int64)

    def move_in(self, game: Game, slot: int, key: int) -> int:
        """What `act` answers for one decision."""
        answer = self.agent.answer(game, key)
        try:
            return self.agent.action_of(game, answer)
        except IllegalMove as error:
            self.refusals[slot] = str(error)
            return NO_MOVE


class BatchAgent(UserAgent):
    """A user's subclass of `Agent`. It decides on redrawn copies."""

    def __init__(self, wrapped: Agent, name: str, seed: int = 0) -> None:
        super().__init__(wrapped, name, seed, "search")
        self.trained_on = wrapped.trained_on

    @property
    def scores_moves(self) -> bool:
        return self.wrapped.scores_moves

    @property
    def follows_a_game(self) -> bool:
        return type(self.wrapped).begin_game is not Agent.begin_game

    def moves_in(self, batch: Batch, keys: Numbers, games: Sequence[Game] | None = None) -> Numbers:
        actions = self.call(self.wrapped.decide, _redrawn(batch, keys), np.array(keys))
        return whole_numbers(actions, len(batch), "the actions")

    def preferences(self, batch: Batch, keys: Numbers) -> NDArray[np.float32]:
        scores = self.call(self.wrapped.preferences, _redrawn(batch, keys), np.array(keys))
        return np.asarray(
            scores if isinstance(scores, np.ndarray) else [*map(plain, plain(scores))], np.float32
        )


def _redrawn(batch: Batch, keys: Numbers) -> Batch:
    copy = batch.copy()
    copy.redraw(derive(keys, streams.AGENT_REDRAW))
    copy.seed_sampler(derive(keys, streams.AGENT_SAMPLER))  # so that `sample` follows the keys
    return copy
