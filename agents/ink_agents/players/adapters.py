"""Users' agents, behind the interface of ours. None of them is ever handed the hidden order."""

import contextlib
import inspect
from collections.abc import Callable, Sequence
from functools import cached_property
from pkgutil import resolve_name
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ink_agents.players.base import Agent
from ink_agents.players.importing import USER_ERRORS, Code, describe
from ink_env import Batch, Game, IllegalMove, InkError, streams
from ink_env._checks.messages import show
from ink_env._checks.numbers import as_integer, plain, whole_numbers
from ink_env.encodings import Encoding
from ink_env.encodings.base import NO_MOVE, Observations
from ink_env.encodings.flat import FlatEncoding
from ink_env.fingerprints import fingerprint_of
from ink_env.movers import Numbers
from ink_env.seeds import derive


class UserAgent(Agent):
    """Wraps `wrapped`, whose mistakes are bad input and not faults of ours. Its name loaded `code`."""

    def __init__(self, wrapped: Any, name: str, seed: int, track: str) -> None:
        super().__init__(name, seed)
        self.wrapped = wrapped
        self.track = getattr(wrapped, "track", track)
        self.code: Code | None = None

    @property
    def follows_a_game(self) -> bool:
        return hasattr(self.wrapped, "begin_game")

    def begin_game(self, key: int) -> None:
        self.call(self.wrapped.begin_game, key)

    def call(self, function: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
        """Run a part of the user's agent, among its own modules."""
        with self.code or contextlib.nullcontext():
            return function(*args, **kwargs)

    def _identity_(self) -> object:
        if (declared := getattr(self.wrapped, "fingerprint", None)) is None:
            return self.seed, self.wrapped
        return self.seed, str(declared), fingerprint_of(self.wrapped, settings_only=True)

    def __getstate__(self) -> dict[str, Any]:
        state = {name: value for name, value in vars(self).items() if name != "_parameters"}
        return state | ({"wrapped": self.code.by_value(self.wrapped)} if self.code else {})


class GameAgent(UserAgent):
    """One that has `choose(game)`, or is such a function. It plays one game at a time."""

    def __init__(self, wrapped: Any, name: str, seed: int = 0) -> None:
        super().__init__(wrapped, name, seed, "search")

    @property
    def takes_games(self) -> bool:
        return True

    def decide(self, batch: Batch, keys: Numbers) -> Numbers:
        return self.moves_in(batch, keys)

    def moves_in(self, batch: Batch, keys: Numbers, games: Sequence[Game] | None = None) -> Numbers:
        moves = np.zeros(len(batch), np.int64)
        for row in np.flatnonzero(~batch.over).tolist():
            moves[row] = self._move_in(games[row] if games else batch.game(row), int(keys[row]))
        return moves

    def _move_in(self, game: Game, key: int) -> int:
        choose = getattr(self.wrapped, "choose", self.wrapped)
        move = self.call(choose, game.redrawn(int(derive(key, streams.AGENT_REDRAW))))
        if isinstance(move, str):
            return game.action_of(move)
        if (action := as_integer(move)) is None or abs(action) >> 62:
            raise IllegalMove(f"a move is a text such as 'take 1', or an action's number, not {show(move)}")
        return action


class ObservingAgent(UserAgent):
    """One that has `act(observations, masks)`, or is such a function. It may ask for `keys` and `memory`."""

    def __init__(self, wrapped: Any, name: str, seed: int = 0) -> None:
        super().__init__(wrapped, name, seed, "observation")
        declared = getattr(wrapped, "encoding", None)
        self.encoding: Encoding | None = declared if isinstance(declared, Encoding) else None

    @property
    def wrap(self) -> Callable[[Any], Any] | None:
        """From one of our environments to the one that the policy learned in."""
        return getattr(self.wrapped, "wrap", None)

    @property
    def has_memory(self) -> bool:
        return getattr(self.wrapped, "has_memory", "memory" in self._parameters)

    def check_spaces(self, observations: Any, actions: Any) -> None:
        """Refuse an environment's spaces, if the policy knows that it learned with others."""
        if check := getattr(self.wrapped, "check_spaces", None):
            check(observations, actions)

    def act(
        self, observations: Observations, masks: Any, keys: Numbers, memory: Any = None
    ) -> tuple[Any, Any]:
        """The policy's answer as it gave it, and what it remembers, which has a row for each game."""
        extras = {"keys": np.array(keys), "memory": memory}
        wanted = {name: value for name, value in extras.items() if name in self._parameters}
        answer = self.call(getattr(self.wrapped, "act", self.wrapped), observations, masks, **wanted)
        if "memory" not in wanted:
            return answer, None
        if not isinstance(answer, tuple) or len(answer) != 2:
            raise InkError(f"an agent that takes a memory returns (actions, memory), not {show(answer)}")
        return answer

    def decide(self, batch: Batch, keys: Numbers) -> Numbers:
        """Outside an episode of its own: as a partner or an opponent, or at a table with another encoding."""
        if self.wrap or self.has_memory:
            raise InkError(
                f"agent {show(self.name)} has a wrap or a memory, so it plays only whole episodes as the "
                "learner, as in a benchmark or a rollout of the environment that it learned in"
            )
        encoding, moves = self.encoding or FlatEncoding(), np.zeros(len(batch), np.int64)
        if (helped := encoding.left_to_partner(batch)).any():
            moves[helped] = encoding.partner.moves_in(batch.copy(helped), keys[helped])  # type: ignore[union-attr]
        if (own := ~helped & ~batch.over).any():
            games = batch if own.all() else batch.copy(own)
            answer = self.act(encoding.observe(games), encoding.action_masks(games), keys[own])[0]
            actions = whole_numbers(answer, len(games), "the actions")
            # The engine can say why one of its own moves is illegal.
            moves[own] = actions if encoding.name == "flat" else encoding.to_moves(games, actions)
            if encoding.name != "flat" and (illegal := moves[own] == NO_MOVE).any():
                raise IllegalMove(f"action {actions[illegal.argmax()]} of {encoding} is not legal")
        return moves

    @cached_property
    def _parameters(self) -> list[str]:
        return list(parameters_of(getattr(self.wrapped, "act", self.wrapped)))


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

    def decide(self, batch: Batch, keys: Numbers) -> Numbers:
        actions = self.call(self.wrapped.decide, _redrawn(batch, keys), np.array(keys))
        return whole_numbers(actions, len(batch), "the actions")

    def preferences(self, batch: Batch, keys: Numbers) -> NDArray[np.float32]:
        scores = self.call(self.wrapped.preferences, _redrawn(batch, keys), np.array(keys))
        return np.asarray(
            scores if isinstance(scores, np.ndarray) else [*map(plain, plain(scores))], np.float32
        )


def adapt(thing: Any, name: str | None = None, seed: int = 0, code: Code | None = None) -> Agent:
    """An agent from an object with `choose` or `act`, a function like either, or a maker of one of those."""
    with code or contextlib.nullcontext():
        agent = _adapted(thing, name, seed)
    if code and isinstance(agent, UserAgent):
        agent.code = agent.code or code
    return agent


def _adapted(thing: Any, name: str | None, seed: int) -> Agent:
    label = name or _name_of(thing)
    if _is_maker(thing):
        try:
            thing = thing(**({"seed": seed} if "seed" in parameters_of(thing) else {}))
        except USER_ERRORS as error:
            raise InkError(f"agent {show(label)}: calling it raised {describe(error)}") from error
    if isinstance(thing, Agent):
        if not type(thing).__module__.startswith("ink_agents."):
            return BatchAgent(thing, label, seed)
        if name is None:
            return thing
        renamed = object.__new__(type(thing))
        vars(renamed).update(vars(thing), name=name)
        return renamed
    if callable(getattr(thing, "choose", None)):
        return GameAgent(thing, label, seed)
    if callable(getattr(thing, "act", None)):
        return ObservingAgent(thing, label, seed)
    if callable(getattr(thing, "predict", None)):
        return resolve_name(f"{__package__}.sb3_models:from_sb3")(thing, name=label)
    if callable(thing):
        return (GameAgent if len(required_parameters(thing)) == 1 else ObservingAgent)(thing, label, seed)
    raise InkError(
        f"agent {show(label)} is {show(thing)}, which has neither choose(game) nor act(observations, masks)"
    )


def _redrawn(batch: Batch, keys: Numbers) -> Batch:
    copy = batch.copy()
    copy.redraw(derive(keys, streams.AGENT_REDRAW))
    copy.seed_sampler(derive(keys, streams.AGENT_SAMPLER))  # so that `sample` follows the keys
    return copy


def _name_of(thing: Any) -> str:
    name = getattr(thing, "name", None) or getattr(thing, "__name__", None)
    return name if isinstance(name, str) else type(thing).__name__


def _is_maker(thing: Any) -> bool:
    if inspect.isclass(thing):
        return True
    plays = any(hasattr(thing, method) for method in ("choose", "act", "predict"))
    return callable(thing) and not plays and required_parameters(thing) in ([], ["seed"])


def parameters_of(function: Callable[..., Any]) -> dict[str, inspect.Parameter]:
    try:
        return dict(inspect.signature(function).parameters)
    except (TypeError, ValueError):  # built-in functions may have no signature
        return {}


def required_parameters(function: Callable[..., Any]) -> list[str]:
    parameters = parameters_of(function).values()
    return [each.name for each in parameters if each.default is each.empty and each.kind != each.VAR_KEYWORD]
