"""Users' agents, behind the interface of ours. None of them is ever handed the hidden order."""

import inspect
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ink_agents.players.base import Agent
from ink_agents.players.importing import USER_ERRORS, describe
from ink_agents.players.sb3_models import Preprocess, encoding_of, preprocessing_of
from ink_env import Batch, Game, IllegalMove, InkError, streams
from ink_env._checks.messages import show
from ink_env._checks.numbers import as_integer, whole_numbers
from ink_env.encodings import Encoding
from ink_env.encodings.flat import FlatEncoding
from ink_env.seeds import derive


class UserAgent(Agent):
    """Wraps `wrapped`, whose mistakes are bad input and not faults of ours."""

    def __init__(self, wrapped: Any, name: str, seed: int, track: str) -> None:
        super().__init__(name, seed)
        self.wrapped = wrapped
        self.track = getattr(wrapped, "track", track)


class GameAgent(UserAgent):
    """One that has `choose(game)`, or is such a function. It plays one game at a time."""

    def __init__(self, wrapped: Any, name: str, seed: int = 0) -> None:
        super().__init__(wrapped, name, seed, "search")

    def begin_game(self, key: int) -> None:
        if hasattr(self.wrapped, "begin_game"):
            self.wrapped.begin_game(key)

    def action_in(self, game: Game, key: int) -> int:
        choose = getattr(self.wrapped, "choose", self.wrapped)
        move = choose(game.redrawn(int(derive(key, streams.AGENT_REDRAW))))
        if isinstance(move, str):
            return game.action_of(move)
        if (action := as_integer(move)) is None or abs(action) >> 62:
            raise IllegalMove(f"a move is a text such as 'take 1', or an action's number, not {show(move)}")
        return action

    def choose(self, game: Game) -> str:
        if game.over:
            return super().choose(game)
        return game.move_of(self.action_in(game, int(self._next_key()[0])))

    def decide(self, batch: Batch, keys: NDArray[np.int64]) -> NDArray[np.int64]:
        actions = np.zeros(len(batch), np.int64)
        for row in np.flatnonzero(~batch.over).tolist():
            actions[row] = self.action_in(batch.game(row), int(keys[row]))
        return actions


class ObservingAgent(UserAgent):
    """One that has `act(observations, masks)`, or is such a function. It may also ask for `keys`."""

    encoding: Encoding | None = None  # that it declares or was set; without one it gets the engine's own

    def __init__(self, wrapped: Any, name: str, seed: int = 0) -> None:
        super().__init__(wrapped, name, seed, "observation")
        self._act = getattr(wrapped, "act", wrapped)
        self._wants_keys = "keys" in _parameters(self._act)
        if isinstance(declared := getattr(wrapped, "encoding", None), Encoding):
            self.encoding = declared

    def decide(self, batch: Batch, keys: NDArray[np.int64]) -> NDArray[np.int64]:
        if self.encoding is None or isinstance(self.encoding, FlatEncoding):
            return self._policy(batch, keys)  # the engine can say why a move is illegal
        return self.encoding.moves_by(self._policy, batch, keys)

    def _policy(self, batch: Batch, keys: NDArray[np.int64]) -> NDArray[np.int64]:
        encoding, extra = (
            self.encoding or FlatEncoding(),
            {"keys": np.array(keys)} if self._wants_keys else {},
        )
        actions = self._act(encoding.observe(batch), encoding.action_masks(batch), **extra)
        if hasattr(actions, "detach"):  # a tensor, perhaps on another device
            actions = actions.detach().cpu().numpy()
        return whole_numbers(actions, len(batch), "the actions")


class BatchAgent(UserAgent):
    """A user's subclass of `Agent`. It decides on redrawn copies."""

    def __init__(self, wrapped: Agent, name: str, seed: int = 0) -> None:
        super().__init__(wrapped, name, seed, "search")
        self.trained_on = wrapped.trained_on

    def decide(self, batch: Batch, keys: NDArray[np.int64]) -> NDArray[np.int64]:
        actions = self.wrapped.decide(_redrawn(batch, keys), np.array(keys))
        return whole_numbers(actions, len(batch), "the actions")

    def preferences(self, batch: Batch, keys: NDArray[np.int64]) -> NDArray[np.float32]:
        return np.asarray(self.wrapped.preferences(_redrawn(batch, keys), np.array(keys)), np.float32)


class _Sb3Model:
    steps: Sequence[Preprocess] = ()  # as in pickles of 0.1.0

    def __init__(self, model: Any, deterministic: bool, steps: Sequence[Preprocess]) -> None:
        self.model, self.deterministic, self.steps = model, deterministic, steps
        self.encoding = encoding_of(model)
        self._masked = "action_masks" in _parameters(model.predict)

    def act(self, observations: Any, masks: NDArray[np.bool_]) -> Any:
        for step in self.steps:
            observations = step(observations)
        masking = {"action_masks": masks} if self._masked else {}
        return self.model.predict(observations, deterministic=self.deterministic, **masking)[0]

    def state_dict(self) -> dict[str, Any]:
        return dict(getattr(self.model, "policy", self.model).state_dict())


def from_sb3(model: Any, *, deterministic: bool = True, name: str = "sb3", preprocess: Any = None) -> Agent:
    """An agent that plays a Stable-Baselines3 model which you have loaded, such as a MaskablePPO.

    Observations pass through the wrappers of the model's environment. A loaded model has none, so give its
    `VecNormalize`, or a function of a batch of observations, as `preprocess`.
    """
    if not callable(getattr(model, "predict", None)):
        raise InkError(
            f"from_sb3 takes a model that you have loaded, as in from_sb3(MaskablePPO.load(path)), "
            f"not {show(model)}"
        )
    if preprocess is None:
        steps = preprocessing_of(model)
    elif not callable((steps := [getattr(preprocess, "normalize_obs", preprocess)])[0]):
        raise InkError(f"preprocess is a VecNormalize or a function, not {show(preprocess)}")
    return ObservingAgent(_Sb3Model(model, deterministic, steps), name)


def adapt(thing: Any, name: str | None = None, seed: int = 0) -> Agent:
    """An agent from an object with `choose` or `act`, a function like either, or a maker of one of those."""
    label = name or _name_of(thing)
    if _is_maker(thing):
        try:
            thing = thing(**({"seed": seed} if "seed" in _parameters(thing) else {}))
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
        return from_sb3(thing, name=label)
    if callable(thing):
        return (GameAgent if len(_required(thing)) == 1 else ObservingAgent)(thing, label, seed)
    raise InkError(
        f"agent {show(label)} is {show(thing)}, which has neither choose(game) nor act(observations, masks)"
    )


def _redrawn(batch: Batch, keys: NDArray[np.int64]) -> Batch:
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
    return callable(thing) and not plays and _required(thing) in ([], ["seed"])


def _parameters(function: Callable[..., Any]) -> dict[str, inspect.Parameter]:
    try:
        return dict(inspect.signature(function).parameters)
    except (TypeError, ValueError):  # built-in functions may have no signature
        return {}


def _required(function: Callable[..., Any]) -> list[str]:
    parameters = _parameters(function).values()
    return [each.name for each in parameters if each.default is each.empty and each.kind != each.VAR_KEYWORD]
