"""What every agent can do."""

import sys
from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cache
from textwrap import shorten
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ink_agents.migrations.pickles import upgraded_agent
from ink_env import Batch, Components, Game, InkError
from ink_env._checks.messages import show
from ink_env.seeds import check_seed, derive

TRACKS = ("observation", "features", "search")
# The last release that changed what a built-in agent plays with given weights.
MOVES_LAST_CHANGED = "0.1.0"
# What has no bearing on its moves.
_NO_BEARING = ("name", "trained_on", "calibration", "advice_effort", "_choices", "_weights_path")


class Agent(ABC):
    """A player. Its choice depends on a random key and on what can be seen, never on the hidden order."""

    # The fingerprint of the components that it learned on, or several with spaces between; else None.
    trained_on: str | None = None
    # What it may use, of TRACKS. A batch offers the whole engine, so an agent that uses less says so.
    track: str = "search"

    def __init__(self, name: str, seed: int = 0) -> None:
        self.name = name
        self.seed = check_seed(seed)
        self._choices = 0

    @abstractmethod
    def decide(self, batch: Batch, keys: NDArray[np.int64]) -> NDArray[np.int64]:
        """Shape (N,): an action for each game, given a random key for each. Finished games ignore theirs."""

    def preferences(self, batch: Batch, keys: NDArray[np.int64]) -> NDArray[np.float32]:
        """Shape (legal actions,): a score for each of `batch.legal_actions()`, higher for better."""
        raise InkError(
            f"the agent {self.name!r} does not score its moves, so it cannot explore by temperature"
        )

    @property
    def scores_moves(self) -> bool:
        """Whether it has `preferences`."""
        return type(self).preferences is not Agent.preferences

    @property
    def takes_games(self) -> bool:
        """Whether it wants `Game`s with their records, and not only a batch of positions."""
        return False

    @property
    def follows_a_game(self) -> bool:
        """Whether it remembers the game that `begin_game` announced, and so plays one at a time."""
        return False

    def begin_game(self, key: int) -> None:  # noqa: B027
        """Called before each game, if it `follows_a_game`."""

    def moves_in(
        self, batch: Batch, keys: NDArray[np.int64], games: Sequence[Game] | None = None
    ) -> NDArray[np.int64]:
        """Shape (N,): what `decide` gives. `games` are the same positions with their histories, if kept."""
        return self.decide(batch, keys)

    def choose(self, game: Game) -> str:
        """The move to play in `game`."""
        if game.over:
            raise InkError("the game is over, so there is no move to choose")
        note_components(self, game.components)
        return game.move_of(int(self.moves_in(Batch.from_games([game]), self._next_key(), [game])[0]))

    def _next_key(self) -> NDArray[np.int64]:
        self._choices += 1
        return derive(self.seed, [self._choices])

    def _identity_(self) -> object:
        """What its fingerprint covers."""
        return MOVES_LAST_CHANGED, sorted(item for item in vars(self).items() if item[0] not in _NO_BEARING)

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(upgraded_agent(type(self), state))

    def __repr__(self) -> str:
        return f"<Agent {self.name}>"


def track_of(agent: Agent) -> str:
    """The track that the agent declares, checked."""
    track = agent.track
    if not isinstance(track, str) or track not in TRACKS:
        raise InkError(f"agent {show(agent.name)}: a track is one of {', '.join(TRACKS)}, not {show(track)}")
    return track


def note_components(agent: Agent, components: Components) -> None:
    """Say, once, that `agent` is playing with other components than it learned on."""
    if agent.trained_on is not None and components.fingerprint not in agent.trained_on.split():
        _say_once(
            f"note: {agent.name} was trained on other components ({shorten(agent.trained_on, 40)}) than "
            f"{components.name!r} ({components.fingerprint}), and may play worse with these"
        )


@cache
def _say_once(message: str) -> None:
    print(message, file=sys.stderr)
