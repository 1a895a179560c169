"""An agent that is shown its games one decision at a time, by a referee in another process."""

from typing import Any

import numpy as np

from ink_agents.players.adapters import ObservingAgent
from ink_agents.players.base import Agent
from ink_env import Batch, Game, IllegalMove, InkError
from ink_env._checks.numbers import whole_numbers
from ink_env.encodings.base import NO_MOVE
from ink_env.encodings.flat import FlatEncoding
from ink_env.movers import Numbers


class Player:
    """It keeps what an episode would: a policy's memory, and the action of which a move was only a part."""

    def __init__(self, agent: Agent) -> None:
        if isinstance(agent, ObservingAgent) and agent.wrap:
            raise InkError("it has a wrap, which needs an environment, and here it is shown only positions")
        self.agent = agent
        self._memory: Any = None
        self._actions: Numbers | None = None

    def begin_game(self, key: int) -> None:
        self._memory = self._actions = None
        if self.agent.follows_a_game:
            self.agent.begin_game(key)

    def move(self, game: Game, key: int) -> str:
        batch, keys = Batch.from_games([game]), np.array([key])
        if isinstance(self.agent, ObservingAgent):
            return game.move_of(int(self._observe_and_move(self.agent, game, batch, keys)[0]))
        return game.move_of(int(self.agent.moves_in(batch, keys, [game])[0]))

    def _observe_and_move(self, agent: ObservingAgent, game: Game, batch: Batch, keys: Numbers) -> Numbers:
        encoding = agent.encoding or FlatEncoding()
        if encoding.partner and encoding.left_to_partner(batch)[0]:
            return encoding.partner.moves_in(batch, keys, [game])
        if self._actions is None or not encoding.carries_on(batch)[0]:
            seen = encoding.observe(batch), encoding.action_masks(batch)
            answer, self._memory = agent.act(*seen, keys, self._memory)
            self._actions = whole_numbers(answer, 1, "the actions")
        if encoding.name == "flat":  # the referee can say why one of the engine's own moves is illegal
            return self._actions
        if (moves := encoding.to_moves(batch, self._actions))[0] == NO_MOVE:
            raise IllegalMove(f"action {self._actions[0]} of {encoding} is not legal")
        return moves
