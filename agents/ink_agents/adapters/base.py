"""What the adapters of users' code share. None of them ever hands that code the hidden order."""

import contextlib
import inspect
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ink_agents.adapters.importing import Code
from ink_agents.agent import Agent, Player
from ink_agents.weights import NotFinite
from ink_env import Batch, Game, IllegalMove, Task
from ink_env.fingerprints import digest_of
from ink_env.movers import Decisions, Numbers


class UserAgent(Agent):
    """Adapts `wrapped`, whose errors are bad input and not faults of ours. Its name loaded `code`."""

    is_users = True
    fingerprint: object = None  # for a user who holds the adapter, as `from_sb3` returns it

    def __init__(self, wrapped: Any, name: str, seed: int, track: str) -> None:
        super().__init__(name, seed)
        self.wrapped = wrapped
        self.track = getattr(wrapped, "track", track)
        self.code: Code | None = None

    @property
    def follows_a_game(self) -> bool:
        return hasattr(self.wrapped, "begin_game")

    @property
    def identity(self) -> str | None:
        """Only the user can say that their code is what it was, which a `fingerprint` attribute does."""
        declared = (
            getattr(self.wrapped, "fingerprint", None) if self.fingerprint is None else self.fingerprint
        )
        if declared is None:
            return None
        return digest_of((self.name, self.seed, str(declared), [*self.named_files.values()]))

    def begin_game(self, key: int) -> None:
        self.call(self.wrapped.begin_game, key)

    def call(self, function: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
        """Run a part of the user's agent, among its own modules."""
        with self.code or contextlib.nullcontext():
            return function(*args, **kwargs)

    def decide(self, batch: Batch, keys: Numbers) -> Numbers:
        return self.moves_in(batch, keys)

    def moves_in(self, batch: Batch, keys: Numbers, games: Sequence[Game] | None = None) -> Numbers:
        moves, going = np.zeros(len(batch), np.int64), np.flatnonzero(~batch.over)
        if len(going):
            player = self.start(Task(players=batch.players))
            asked = Decisions(batch, np.arange(len(batch)), np.asarray(keys), games).among(going)
            moves[going] = checked_moves(player, asked)
        return moves

    def __getstate__(self) -> dict[str, Any]:
        state = {name: value for name, value in vars(self).items() if name != "_parameters"}
        return state | ({"wrapped": self.code.by_value(self.wrapped)} if self.code else {})


def checked_moves(player: Player, decisions: Decisions) -> Numbers:
    """For a caller that has no game to forfeit. Raises IllegalMove if an answer is no move at all."""
    moves = player.act(decisions)
    for cause in player.refusals.values():
        raise IllegalMove(cause)
    return moves


def parameters_of(function: Callable[..., Any]) -> dict[str, inspect.Parameter]:
    try:
        return dict(inspect.signature(function).parameters)
    except (TypeError, ValueError):  # built-in functions may have no signature
        return {}


def required_parameters(function: Callable[..., Any]) -> list[str]:
    parameters = parameters_of(function).values()
    return [each.name for each in parameters if each.default is each.empty and each.kind != each.VAR_KEYWORD]


def best_actions(logits: NDArray[Any], masks: NDArray[np.bool_] | None) -> NDArray[np.int64]:
    """The first of the highest in each row, among those that `masks` marks."""
    if masks is not None:
        logits = np.where(masks, np.maximum(logits, np.finfo(np.float32).min), -np.inf)
    if np.isnan(logits).any():
        raise NotFinite("the policy gave NaN as a logit")
    return logits.argmax(axis=1)
