"""What every encoding offers to environments, evaluators and datasets."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from gymnasium import spaces
from numpy.typing import ArrayLike, DTypeLike, NDArray

from ink_env.batch import Batch, Players
from ink_env.checks.messages import show
from ink_env.core.actions import MAX_LEGAL
from ink_env.encodings.sampling import sample_masks
from ink_env.errors import IllegalMove, InkError
from ink_env.game import Game
from ink_env.movers import Mover
from ink_env.notation.refusals import action_number

Numbers = NDArray[np.int64]
Observations = Any  # an array, or a dict of arrays, with a row for each game
Allocate = Callable[..., NDArray[Any]]  # like `np.empty`
NO_MOVE = -1
_USUAL_ACTIONS = 112  # for each game of a batch, whose mean is seldom higher


class Legal(NamedTuple):
    """The L legal actions of N games, as lists: game `i` has `actions[offsets[i]:offsets[i + 1]]`."""

    actions: NDArray[Any]  # Shape (L,): the actions of all the games, one game after another.
    offsets: Numbers  # Shape (N + 1,): where each game's actions begin, and then L.

    @property
    def games(self) -> Numbers:
        """Shape (L,): the game of each action."""
        return np.arange(len(self.offsets) - 1).repeat(np.diff(self.offsets))

    @classmethod
    def none(cls, games: int) -> "Legal":
        """Return an empty list for each of so many `games`, to ask a network for its values alone."""
        return cls(np.empty(0, np.int64), np.zeros(games + 1, np.int64))


class Encoding(ABC):
    """What a learner sees of a game, and how it numbers its choices.

    An *action* is in the encoding's own numbering. A *move* is in that of `Batch` and `InkSolo-v0`.
    """

    name: str  # This is "flat", "grid", "draft" or "text".
    action_count: int  # The number of actions, legal or not.
    # Shape (action_count,): the mask of an ended episode. It is never empty, so that a softmax is defined.
    ended_mask: NDArray[np.bool_]
    window: int | None = None  # The number of squares along a side of the grid, or None in another encoding.
    partner: Mover | None = None  # The agent that makes the moves for which there are no actions, or None.

    @abstractmethod
    def observation_space(self, players: int = 1) -> spaces.Space[Any]:
        """Return the Gymnasium space of one observation, in a game for so many `players`."""

    @abstractmethod
    def observe(self, batch: Batch, player: Players = None, allocate: Allocate = np.empty) -> Observations:
        """Return an observation of each game of `batch`. It never tells the hidden order.

        `player` is the one who looks, or an array with one for each game. By default it is whoever decides.
        `allocate` makes the arrays, and is called as `np.empty` is.
        """

    @abstractmethod
    def action_masks(self, batch: Batch, allocate: Allocate = np.empty) -> NDArray[np.bool_]:
        """Shape (N, action_count): which actions are legal in each game of `batch`.

        `allocate` makes the array, and is called as `np.empty` is.
        """

    @abstractmethod
    def to_moves(self, batch: Batch, actions: ArrayLike) -> Numbers:
        """Shape (N,): the first move that each of `actions` makes in `batch`, or −1 if it is not legal."""

    @abstractmethod
    def to_actions(self, batch: Batch, moves: ArrayLike) -> Numbers:
        """Shape (N,): the action for each of the legal `moves` in `batch`, or −1 if the encoding has none."""

    def legal_actions(self, batch: Batch) -> Legal:
        """Return the actions that the masks mark in the unfinished games of `batch`, as ascending lists."""
        return lists_of(self.action_masks(batch))

    def legal_moves(self, batch: Batch) -> Numbers:
        """Return the first move of each action that `legal_actions` lists for `batch`, in the same order."""
        legal = self.legal_actions(batch)
        return self.to_moves(batch.copy(legal.games), legal.actions)

    def sample(self, batch: Batch, streams: Numbers) -> Numbers:
        """Shape (N,): a uniformly random legal action for each game of `batch`.

        `streams` is an int64 array with the random state of each game, which is moved on in place.
        """
        is_array = isinstance(streams, np.ndarray) and streams.flags.writeable
        if not is_array or streams.dtype != np.int64 or streams.shape != (len(batch),):
            raise InkError(f"streams must be a writable int64 array of shape ({len(batch)},)")
        actions = np.empty(len(batch), np.int64)
        self._sample(batch, streams, actions)
        return actions

    def _sample(self, batch: Batch, streams: Numbers, actions: Numbers) -> None:
        sample_masks(streams, self.action_masks(batch).view(np.uint8), actions)

    def _move_in_row(self, batch: Batch, row: int, action: int) -> int:
        """`to_moves` for one row. A single environment calls it at each step, with a checked row."""
        return int(self.to_moves(batch if len(batch) == 1 else batch.copy([row]), [action])[0])

    def _show_row(self, batch: Batch, row: int, player: int | None) -> tuple[Observations, NDArray[np.int8]]:
        """One row's observation and mask, likewise."""
        game = batch if len(batch) == 1 else batch.copy([row])
        return rows_of(self.observe(game, player), 0), self.action_masks(game)[0].view(np.int8)

    def left_to_partner(self, batch: Batch) -> NDArray[np.bool_]:
        """Shape (N,): whether the next move in each game of `batch` is the partner's to choose."""
        return np.zeros(len(batch), np.bool_)

    def carries_on(self, batch: Batch) -> NDArray[np.bool_]:
        """Shape (N,): whether the next move in each game of `batch` is a later part of the last action."""
        return np.zeros(len(batch), np.bool_)

    def move_of(self, game: Game, action: int) -> str:
        """Return the text of the first move that `action` makes in `game`, or raise `IllegalMove`."""
        number = action_number(action)
        known = 0 <= number < self.action_count
        if not known or (move := self.to_moves(Batch.from_games([game]), [number])[0]) == NO_MOVE:
            raise IllegalMove(f"action {number} of {self} is not legal now")
        return game.move_of(move)

    def action_of(self, game: Game, move: str) -> int:
        """Return the action for the text `move` in `game`.

        Raises `IllegalMove` if the move is illegal, or if the encoding has no action for it.
        """
        game.copy().play(move)
        action = int(self.to_actions(Batch.from_games([game]), [game.action_of(move)])[0])
        if action == NO_MOVE:
            raise IllegalMove(f"{show(move)} is legal, but {self} has no action for it")
        return action

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and (other.window, other.partner) == (self.window, self.partner)

    def __hash__(self) -> int:
        return hash((self.name, self.window))

    def __str__(self) -> str:
        return f"the {self.name} encoding"


def listed_by(write: Callable[[Numbers, NDArray[Any]], None], games: int, dtype: DTypeLike) -> Legal:
    """`write(offsets, actions)` fills in the offsets, and as many actions as fit. Mostly one call will do."""
    offsets, actions = np.empty(games + 1, np.int64), np.empty(_USUAL_ACTIONS * games + MAX_LEGAL, dtype)
    write(offsets, actions)
    if offsets[-1] > len(actions):
        write(offsets, actions := np.empty(offsets[-1], dtype))
    return Legal(actions[: offsets[-1]], offsets)


def lists_of(masks: NDArray[np.bool_]) -> Legal:
    """Masks of shape (N, actions) as `actions, offsets`."""
    marked, width = np.flatnonzero(masks), masks.shape[1]
    return Legal(marked % width, marked.searchsorted(width * np.arange(len(masks) + 1)))


def rows_of(observations: Observations, rows: Any) -> Observations:
    """Index an array of observations, or each array of a dict."""
    if isinstance(observations, dict):
        return {key: value[rows] for key, value in observations.items()}
    return observations[rows]
