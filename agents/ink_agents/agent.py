"""The one interface of every agent: `agent.start(task)` gives a player, and the player is asked to act."""

import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from textwrap import shorten
from types import MappingProxyType
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ink_agents.migrations.pickles import upgraded_agent
from ink_env import Batch, Components, Game, InkError, Task
from ink_env.checks.messages import show
from ink_env.encodings import Encoding
from ink_env.encodings.flat import FlatEncoding
from ink_env.fingerprints import digest_of
from ink_env.movers import Decisions, Numbers
from ink_env.seeds import check_seed, derive

TRACKS = ("observation", "features", "search")
# The last release that changed what a built-in agent plays with given weights.
MOVES_LAST_CHANGED = "0.1.0"


class Agent(ABC):
    """Something that plays INK. Its choice depends on a random key and on what a player can see.

    `load` returns one. To write one, subclass this and define `decide`. `name` labels the agent in results,
    and `seed` selects its stream of random keys.

    ```
    class Hasty(ink_agents.Agent):
        def decide(self, batch, keys):
            return batch.action_masks().argmax(axis=1)

    print(Hasty("hasty").choose(ink_env.Game(seed=7)))
    ```
    """

    # The fingerprint of the components that it learned on, or several with spaces between; else None.
    trained_on: str | None = None
    # The frozen name of a built-in agent that was loaded by a name which moves on, such as "value".
    version: str | None = None
    # What it may use: "observation", "features" or "search". A batch offers the whole engine.
    track: str = "search"
    # The task that it learned in, if it has one. A benchmark that names no environment is played there.
    task: Task | None = None
    # Whether it runs a user's code or program, as opposed to code of ours with the user's weights.
    is_users: bool = False
    # Whether it reads the observations of an encoding, and not the position itself.
    takes_observations: bool = False
    # Whether it chooses uniformly among the legal actions.
    is_uniform: bool = False
    # The digest of each file that its name mentions, by path, from when it was loaded.
    named_files: Mapping[str, str | None] = MappingProxyType({})
    # The files of the user's modules that loading it ran.
    source_files: Sequence[str] = ()
    # The jobs of `warm_ups.AHEAD` that compile its kernels. The last makes a whole decision.
    _warm_ups: tuple[str, ...] = ()

    def __init__(self, name: str, seed: int = 0) -> None:
        self.name = name
        self.seed = check_seed(seed)
        self._choices = 0

    @abstractmethod
    def decide(self, batch: Batch, keys: NDArray[np.int64]) -> NDArray[np.int64]:
        """Return an action for each game of `batch`, in shape (N,). A finished game ignores its action.

        `keys` has a random integer for each game. Draw any random choice from it, so that games repeat.
        """

    def preferences(self, batch: Batch, keys: NDArray[np.int64]) -> NDArray[np.float32]:
        """Return a score for each of `batch.legal_actions()`, in shape (legal actions,). Higher is better.

        `batch` and `keys` are as for `decide`. Raises `InkError` if the agent does not score its moves.
        """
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

    @property
    def plays_alone(self) -> bool:
        """Whether a benchmark gives it one game at a time, and seeds the global generators for each."""
        return self.follows_a_game

    @property
    def remembers(self) -> bool:
        """Whether its players keep anything of a game from one decision to the next."""
        return self.follows_a_game

    @property
    def identity(self) -> str | None:
        """A digest of all that decides its moves, or None if that cannot be known."""
        content = self._content()
        if content is None:
            return None
        return digest_of((MOVES_LAST_CHANGED, type(self).__name__, self.seed, content))

    def begin_game(self, key: int) -> None:  # noqa: B027
        """Called before each game with a random `key`, if the agent `follows_a_game`."""

    def start(self, task: Task) -> "Player":
        """A player for any number of games of `task`. Benchmarks, contests and environments all use one."""
        return Player(self)

    def moves_in(
        self, batch: Batch, keys: NDArray[np.int64], games: Sequence[Game] | None = None
    ) -> NDArray[np.int64]:
        """Shape (N,): what `decide` gives for `batch` and `keys`.

        `games` are the same positions with their histories, where those are kept. By default they are unused.
        """
        return self.decide(batch, keys)

    def choose(self, game: Game) -> str:
        """The text of the move to play in `game`. Raises `InkError` if the game is over."""
        if game.over:
            raise InkError("the game is over, so there is no move to choose")
        note_components(self, game.components)
        return game.move_of(int(self.moves_in(Batch.from_games([game]), self._next_key(), [game])[0]))

    def as_module(self) -> "PolicyModule":
        """Its policy as a torch module, for `ink_agents.export`. Raises `InkError` if it has none."""
        raise cannot_export(
            f"{show(self.name)} is not a network from observations to logits. "
            "Give a Stable-Baselines3 model, a torch module, or a run of cnn or zero"
        )

    def _content(self) -> object:
        """The weights and settings that decide its moves, as plain data. None if data alone does not."""
        return None

    def _next_key(self) -> NDArray[np.int64]:
        self._choices += 1
        return derive(self.seed, [self._choices])

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(upgraded_agent(type(self), state))

    def __repr__(self) -> str:
        return f"<Agent {self.name}>"


class Player:
    """An agent in the games of one batch. It holds all that the agent remembers of each, by slot.

    It answers in the actions of its `encoding`. That is either the task's own or, as here, the flat one,
    whose actions are the engine's moves. An answer that is no move at all is NO_MOVE, and `refusals` then
    says why. Whoever asks decides whether that loses the game or stops the command.
    """

    encoding: Encoding = FlatEncoding()

    def __init__(self, agent: Agent) -> None:
        self.agent = agent
        self.refusals: dict[int, str] = {}

    def begin(self, slots: Numbers, keys: Numbers, seeds: Numbers) -> None:
        """New games begin in these slots. `keys` seed the agent, and `seeds` its wrappers."""
        if self.agent.follows_a_game:
            self.agent.begin_game(int(keys[0]))

    def act(self, decisions: Decisions) -> Numbers:
        """Shape (N,): an answer for each decision. It may be illegal, so the caller checks it."""
        return self.agent.moves_in(decisions.batch, decisions.keys, decisions.games)


class Fault(InkError):
    """An agent broke its contract. The message says how, and follows the agent's name."""


class PolicyModule(NamedTuple):
    """What `ink_agents.export` needs of an agent."""

    network: Any  # a torch module from observations and masks to logits
    act: Callable[[Any, Any], Any]  # the agent's own play, from the same as arrays
    env: str | None = None  # the environment that the network fits, if that is known
    is_masked: bool = True  # False if it plays its highest logit even when that is illegal


def cannot_export(cause: str) -> InkError:
    return InkError(f"this agent cannot be exported faithfully, since {cause}")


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
