"""What every agent can do."""

from abc import ABC, abstractmethod

import numpy as np
from numpy.typing import NDArray

from ink_agents.players.notices import note_components
from ink_env import Batch, Game, InkError
from ink_env.seeds import check_seed, derive


class Agent(ABC):
    """A player. Its choice depends on a random key and on what can be seen, never on the hidden order."""

    # The fingerprint of the components that it learned on; None for an agent that did not learn.
    trained_on: str | None = None

    def __init__(self, name: str, seed: int = 0) -> None:
        self.name = name
        self.seed = check_seed(seed)
        self._choices = 0

    @abstractmethod
    def decide(self, batch: Batch, keys: NDArray[np.int64]) -> NDArray[np.int64]:
        """An action for each game, given a random key for each. A finished game's action means nothing."""

    def preferences(self, batch: Batch, keys: NDArray[np.int64]) -> NDArray[np.float32]:
        """A score for each action of `batch.legal_actions()`, higher for better, to explore with."""
        raise InkError(
            f"the agent {self.name!r} does not score its moves, so it cannot explore by temperature"
        )

    def choose(self, game: Game) -> str:
        """The move to play in `game`."""
        if game.over:
            raise InkError("the game is over, so there is no move to choose")
        note_components(self, game.components)
        return game.move_of(int(self.decide(Batch.from_games([game]), self._next_key())[0]))

    def _next_key(self) -> NDArray[np.int64]:
        self._choices += 1
        return derive(self.seed, [self._choices])

    def __repr__(self) -> str:
        return f"<Agent {self.name}>"
