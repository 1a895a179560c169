"""What every native batch shares: a Gymnasium vector environment whose envs are the rows of one `Batch`."""

from abc import abstractmethod
from functools import cached_property
from typing import Any

import numpy as np
from gymnasium.error import ResetNeeded
from gymnasium.spaces import Discrete, MultiDiscrete
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from ink_env._checks.messages import show
from ink_env._compile.structs import Array
from ink_env._compile.threads import Serialised, serialised
from ink_env.batch import Batch
from ink_env.components import Components
from ink_env.encodings.base import Encoding, Observations, rows_of
from ink_env.envs import options as checks
from ink_env.envs.rewards import FORFEITED, WON
from ink_env.envs.rows import RowEnv, is_shared
from ink_env.errors import InkError
from ink_env.game import Game

__all__ = ["NativeVectorEnv", "serialised", "vector_infos"]


class NativeVectorEnv(Serialised, VectorEnv):
    """A subclass gives `num_envs` and `encoding`, and keeps its games in `_batch`."""

    encoding: Encoding
    _batch: Batch
    _episodes: Array  # a record for each env, with the `stream` of its sampler
    _started: bool

    metadata = {  # noqa: RUF012
        "render_modes": checks.RENDER_MODES,
        "render_fps": checks.RENDER_FPS,
        "autoreset_mode": AutoresetMode.NEXT_STEP,
    }

    def _set_up_batch(self, autoreset_mode: AutoresetMode | str, dense_masks: bool, players: int) -> None:
        self.dense_masks = checks.check_flag(dense_masks, "dense_masks")
        self.autoreset_mode = checks.check_autoreset_mode(autoreset_mode)
        self.metadata = {**self.metadata, "autoreset_mode": self.autoreset_mode}
        self.single_observation_space = self.encoding.observation_space(players)
        self.single_action_space = Discrete(self.encoding.action_count)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = MultiDiscrete(np.full(self.num_envs, self.encoding.action_count))
        self._started = False

    @property
    def batch(self) -> Batch:
        """The games behind the environment, not a copy."""
        if not self._started:
            raise ResetNeeded("there are no games until reset() is called")
        return self._batch

    @abstractmethod
    def action_masks(self) -> NDArray[np.bool_]:
        """Shape (num_envs, actions): which actions are legal."""

    @abstractmethod
    def components_of(self, row: int) -> Components:
        """The set that an env's present game was dealt from."""

    @abstractmethod
    def _checked_game(self, game: object) -> Game:
        """A copy of `game`, if an episode can start from it."""

    @serialised
    def legal_actions(self) -> tuple[NDArray[Any], NDArray[np.int64]]:
        """The masks as `actions, offsets`: env `i` may play `actions[offsets[i]:offsets[i + 1]]`."""
        masks = self.action_masks()
        marked = np.flatnonzero(masks)
        return marked % masks.shape[1], marked.searchsorted(masks.shape[1] * np.arange(len(masks) + 1))

    @serialised
    def sample(self) -> NDArray[np.int64]:
        """A uniformly random legal action for each env, from a stream that its episode's seed began."""
        return sample_actions(self.encoding, self.batch, self._episodes)

    @serialised
    def sample_in(self, row: int) -> int:
        """What `sample` would give in one env, leaving the streams of the others alone."""
        streams = self._episodes["stream"].copy()
        action = int(self.sample()[row])
        streams[row] = self._episodes["stream"][row]
        self._episodes["stream"] = streams
        return action

    def render(self) -> tuple[Any, ...]:
        return self.call("render")

    @cached_property
    def envs(self) -> list[RowEnv]:
        """A view of each env, as in a `SyncVectorEnv`."""
        return [RowEnv(self, row) for row in range(self.num_envs)]

    @property  # type: ignore[misc]
    def np_random(self) -> Any:
        return self.get_attr("np_random")

    @property
    def np_random_seed(self) -> Any:
        return self.get_attr("np_random_seed")

    def call(self, name: str, *args: Any, **kwargs: Any) -> tuple[Any, ...]:
        """Call a method of each env, or read an attribute of each."""
        if name in ("action_masks", "sample"):
            return tuple(getattr(self, name)(*args, **kwargs))
        if name in ("set_level", "set_turns", "set_bottles", "set_opponents"):
            return (getattr(self, name)(*args, **kwargs),) * self.num_envs
        found = (getattr(env, name) for env in self.envs)
        return tuple(each(*args, **kwargs) if callable(each) else each for each in found)

    def get_attr(self, name: str) -> tuple[Any, ...]:
        return self.call(name)

    def set_attr(self, name: str, values: Any) -> None:
        """Set an attribute of each env to one value, or to those of a list."""
        each = values if isinstance(values, list | tuple) else [values] * self.num_envs
        if len(each) != self.num_envs:
            raise InkError(f"{len(each)} values of {name} were given for {self.num_envs} envs")
        if is_shared(name) and all(value == each[0] for value in each):
            setattr(self, name, each[0])
        for env, value in zip(self.envs, each, strict=True):
            env.set_wrapper_attr(name, value)

    def _reset_mask(self, mask: object) -> NDArray[np.bool_]:
        if mask is None:
            return np.ones(self.num_envs, np.bool_)
        if not isinstance(mask, np.ndarray) or mask.dtype != np.bool_ or mask.shape != (self.num_envs,):
            raise InkError(f"reset_mask must be a bool array of shape ({self.num_envs},), not {show(mask)}")
        if not self._started and not mask.all():
            raise InkError("the first reset must cover every env")
        return mask.copy()

    def _games(self, games: Any) -> dict[int, Game]:
        if games is None:
            return {}
        if not isinstance(games, list | tuple):
            games = [games] * self.num_envs
        if len(games) != self.num_envs:
            raise InkError(f"{len(games)} games were given for {self.num_envs} envs")
        return {row: self._checked_game(game) for row, game in enumerate(games) if game is not None}

    def _final_infos(
        self, ended: Array, finals: Observations, masks: Array, infos: dict[str, Any]
    ) -> dict[str, Any]:
        """For the episodes that a same-step reset replaces. `finals` and `masks` have a row for each."""
        observations = np.full(self.num_envs, None, object)
        for index, row in enumerate(np.flatnonzero(ended).tolist()):
            observations[row] = rows_of(finals, index)
        if self.dense_masks:
            infos["action_mask"] = np.zeros((self.num_envs, self.encoding.action_count), np.int8)
            infos["action_mask"][ended], infos["_action_mask"] = masks, ended.copy()
        return {
            "final_obs": observations,
            "_final_obs": ended.copy(),
            "final_info": infos,
            "_final_info": ended.copy(),
        }


def sample_actions(encoding: Encoding, batch: Batch, episodes: Array) -> NDArray[np.int64]:
    """An action that each episode's mask marks, drawn from its `stream`."""
    streams = episodes["stream"].copy()
    actions = encoding.sample(batch, streams)
    episodes["stream"] = streams
    if (forfeited := episodes["status"] == FORFEITED).any():
        actions[forfeited] = encoding.ended_mask.argmax()
    return actions


def vector_infos(
    masks: Array | None, statuses: Array, bottles: Array, present: Array | None = None
) -> dict[str, Any]:
    """Infos in Gymnasium's vector form, where "_key" tells which envs have "key"."""
    has = np.empty((4, len(statuses)), np.bool_)
    has[...] = True if present is None else present
    infos = {
        "illegal": statuses == FORFEITED,
        "_illegal": has[0],
        "is_success": statuses == WON,
        "_is_success": has[1],
        "bottles_left": bottles,
        "_bottles_left": has[2],
    }
    if masks is not None:
        infos["action_mask"], infos["_action_mask"] = masks, has[3]
    return infos
