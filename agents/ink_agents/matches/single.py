"""An agent whose games are played elsewhere, and which is shown them one decision at a time."""

import numpy as np

from ink_agents.adapters.base import checked_moves
from ink_agents.agent import Agent, Player
from ink_env import Batch, Game, Task
from ink_env.movers import Decisions
from ink_env.seeds import MAX_SEED

_SLOTS = np.zeros(1, np.int64)


class SingleSeat:
    """A contest's entry and `ink serve` answer through this."""

    def __init__(self, agent: Agent) -> None:
        self.agent = agent
        self._player: Player | None = None

    def begin(self, game: Game, key: int) -> None:
        """`game` is a new one."""
        self._player = self.agent.start(Task(players=game.players, components=game.components))
        self._player.begin(_SLOTS, _SLOTS + key, _SLOTS + (key & MAX_SEED))

    def move(self, game: Game, key: int) -> str:
        """Raises IllegalMove if the agent's answer is no move at all."""
        assert self._player
        decisions = Decisions(Batch.from_games([game]), _SLOTS, _SLOTS + key, [game])
        return game.move_of(int(checked_moves(self._player, decisions)[0]))
