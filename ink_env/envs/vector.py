"""Gymnasium's vector environment."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from gymnasium.spaces import MultiDiscrete
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray

from ink_env._compile.structs import Array
from ink_env.batch import Batch
from ink_env.checks.containers import is_list
from ink_env.checks.messages import show
from ink_env.encodings.base import Observations, rows_of
from ink_env.encodings.grid.encoding import sparse_game
from ink_env.envs import options as checks
from ink_env.envs.adapter import ALL_OPTIONS, Adapter, info_of
from ink_env.envs.episodes import Episodes, Stepped
from ink_env.envs.options import LevelChoice
from ink_env.envs.solo import RowEnv
from ink_env.envs.task import Task
from ink_env.errors import InkError

__all__ = ["SoloVectorEnv"]

_MARKS = {name: f"_{name}" for name in (*info_of(0, 0, 0, 0), "seat", "final_obs", "final_info")}
_FOR_THE_WHOLE_BATCH = ("change_task", "set_level", "set_turns", "set_bottles", "set_opponents")


class SoloVectorEnv(Adapter, VectorEnv):
    """Many games that are stepped together, and play as so many `SoloEnv`s in a `SyncVectorEnv` would.

    - `num_envs` is the number of games, and is 1 by default.
    - `level` and `options` are those of a `Task`. Each env can later be given its own `level`, `turns`,
      `bottles`, `reward`, `gamma`, `max_episode_steps` and opponents. The batch shares the other options.
    - `autoreset_mode` is "next_step" (the default), "same_step", "disabled" or an `AutoresetMode`. The action
      that a next-step reset ignores is never illegal.
    - `dense_masks=False` leaves "action_mask" out of the infos, which is quicker. Ask `legal_actions`,
      `sample` or `action_masks` in its place.
    - `dense_planes=False` makes a batch of the grid give the observations of `GridEncoding.observe_sparse`,
      which is quicker too. `observation_space` then describes those, and each "final_obs" is such a batch of
      one game. `single_observation_space` stays that of one env on its own, with planes.
    - `threads` share each step, which pays in batches of thousands. The default is 1.
    - `disable_env_checker` is accepted for `gymnasium.make_vec`, and has no effect.

    Raises `InkError` if an option is unknown or out of range.
    """

    metadata = {**RowEnv.metadata, "autoreset_mode": AutoresetMode.NEXT_STEP}  # noqa: RUF012
    row_class = RowEnv

    def __init__(
        self,
        num_envs: int = 1,
        level: LevelChoice = None,
        *,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        dense_masks: bool = True,
        dense_planes: bool = True,
        threads: int = 1,
        disable_env_checker: bool | None = None,
        **options: Any,
    ) -> None:
        task = Task.of(level=level, **options)
        dense = {"dense_masks": dense_masks, "dense_planes": dense_planes}
        self.episodes = Episodes(task, num_envs, autoreset_mode=autoreset_mode, threads=threads, **dense)
        self.num_envs = len(self.episodes)
        self.metadata = {**self.metadata, "autoreset_mode": self.autoreset_mode}
        first = RowEnv(self.episodes)
        self.single_observation_space, self.single_action_space = first.observation_space, first.action_space
        encoding: Any = task.encoding
        self.observation_space = (
            batch_space(self.single_observation_space, self.num_envs)
            if dense_planes
            else encoding.sparse_space(self.num_envs)
        )
        self.action_space = MultiDiscrete(np.full(self.num_envs, task.encoding.action_count))

    @property
    def batch(self) -> Batch:
        """The games behind the environment, not a copy."""
        return self.episodes.batch

    @cached_property
    def envs(self) -> list[RowEnv]:
        """Each env, as in a `SyncVectorEnv`."""
        envs = [
            self.row_class(self.episodes, row, self.single_observation_space) for row in range(self.num_envs)
        ]
        spec = self.spec and checks.spec_of_one(self.spec, self.max_episode_steps)
        for env in envs:
            env.spec = spec
        return envs

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observations, dict[str, Any]]:
        """Begin new episodes, and return the observations and the infos.

        `seed` is a list with a seed for each env, or one number, in which case env `i` is dealt from
        `seed + i`. By default each env goes on to its next deal.

        In `options`, "reset_mask" is a bool array that chooses the envs to reset. "game" is a `Game` to start
        from, or a list with a game or None for each env.
        """
        given = checks.check_options(options, "game", "reset_mask")
        chosen, seeds = self._reset_mask(given.get("reset_mask")), checks.seeds_of_envs(seed, self.num_envs)
        with self.episodes.lock:
            self.episodes.reset(seed, chosen, self._games(given.get("game")))
            shown = self.episodes.show()
        for row in np.flatnonzero(chosen & (seeds >= 0)).tolist() if "envs" in vars(self) else ():
            self.envs[row]._np_random = None  # it is made again from the new seed
        return shown.observations, self._infos(shown, chosen)

    def step(self, actions: ArrayLike) -> tuple[Observations, Array, Array, Array, dict[str, Any]]:
        """Play `actions` of shape (num_envs,). Every array that it returns has a row for each env."""
        seats = self._seats()  # a same-step reset draws others
        stepped = self.episodes.step(actions)
        infos = self._infos(stepped)
        if stepped.finals is not None:
            infos |= self._final_infos(stepped.finals, stepped.terminated | stepped.truncated, seats)
        return stepped.observations, stepped.rewards, stepped.terminated, stepped.truncated, infos

    def action_masks(self) -> NDArray[np.bool_]:
        """Shape (num_envs, actions): which actions are legal. An ended episode has `pass` marked."""
        return self.episodes.action_masks()

    def legal_actions(self) -> tuple[NDArray[Any], NDArray[np.int64]]:
        """The masks as `actions, offsets`: env `i` may play `actions[offsets[i]:offsets[i + 1]]`.

        Their shapes are (legal actions,) and (num_envs + 1,).
        """
        return self.episodes.legal_actions()

    def sample(self) -> NDArray[np.int64]:
        """Shape (num_envs,): a uniformly random legal action each, from a stream of its episode's seed."""
        return self.episodes.sample()

    def render(self) -> tuple[Any, ...]:
        return self.call("render")

    @property  # type: ignore[misc]
    def np_random(self) -> Any:
        return self.get_attr("np_random")

    @property
    def np_random_seed(self) -> Any:
        return self.get_attr("np_random_seed")

    def call(self, name: str, *args: Any, **kwargs: Any) -> tuple[Any, ...]:
        """Call each env's method `name` with `args` and `kwargs`, and return a tuple of the results.

        If `name` is an attribute, the tuple has its values.
        """
        if name in ("action_masks", "sample"):
            return tuple(getattr(self, name)(*args, **kwargs))
        if name in _FOR_THE_WHOLE_BATCH:
            return (getattr(self, name)(*args, **kwargs),) * self.num_envs
        found = (getattr(env, name) for env in self.envs)
        return tuple(
            each(*args, **kwargs) if callable(each) and name not in ALL_OPTIONS else each for each in found
        )

    def get_attr(self, name: str) -> tuple[Any, ...]:
        """Return a tuple with each env's attribute `name`."""
        return self.call(name)

    def set_attr(self, name: str, values: Any) -> None:
        """Set each env's attribute `name` to `values`, which is one value or a list with one for each env."""
        # Gymnasium gives an array whole to each env, but none of our options is an array.
        is_each = is_list(values) if name in ALL_OPTIONS else isinstance(values, list | tuple)
        each = list(values) if is_each else [values] * self.num_envs
        if len(each) != self.num_envs:
            raise InkError(f"{len(each)} values of {name} were given for {self.num_envs} envs")
        if name in ALL_OPTIONS and all(value is each[0] or value == each[0] for value in each):
            setattr(self, name, each[0])
        else:
            for env, value in zip(self.envs, each, strict=True):
                setattr(env, name, value)

    def _reset_mask(self, mask: object) -> NDArray[np.bool_]:
        if mask is None:
            return np.ones(self.num_envs, np.bool_)
        if not isinstance(mask, np.ndarray) or mask.dtype != np.bool_ or mask.shape != (self.num_envs,):
            raise InkError(f"reset_mask must be a bool array of shape ({self.num_envs},), not {show(mask)}")
        return mask.copy()

    def _games(self, games: Any) -> dict[int, Any]:
        if not is_list(games):
            games = [games] * self.num_envs
        if len(games) != self.num_envs:
            raise InkError(f"{len(games)} games were given for {self.num_envs} envs")
        return {row: game for row, game in enumerate(games) if game is not None}

    def _seats(self) -> Array | None:
        return self.episodes.state["seat"].astype(np.int64) if self.episodes.tasks[0].opponents else None

    def _infos(self, stepped: Stepped, present: Array | bool = True) -> dict[str, Any]:
        infos = info_of(stepped.masks, stepped.illegal, stepped.won, stepped.bottles_left)
        if (seats := self._seats()) is not None:
            infos["seat"] = seats
        return self._marked(infos, present)

    def _final_infos(self, finals: Stepped, ended: Array, seats: Array | None) -> dict[str, Any]:
        """For the episodes that a same-step reset replaces."""
        observations, rows = np.empty(self.num_envs, object), ended.nonzero()[0]
        one_of = rows_of if self.episodes.dense_planes else sparse_game
        for index, row in enumerate(rows.tolist()):
            observations[row] = one_of(finals.observations, index)
        infos = {} if seats is None else {"seat": seats * ended}
        for name, values in info_of(finals.masks, finals.illegal, finals.won, finals.bottles_left).items():
            infos[name] = np.zeros((self.num_envs, *values.shape[1:]), values.dtype)
            infos[name][rows] = values
        return self._marked({"final_obs": observations, "final_info": self._marked(infos, ended)}, ended)

    def _marked(self, infos: dict[str, Any], present: Array | bool) -> dict[str, Any]:
        """In Gymnasium's vector form, where "_key" tells which envs have "key"."""
        marks = self._everyone if present is True else present
        for name in tuple(infos):
            infos[_MARKS[name]] = marks.copy()  # type: ignore[union-attr]
        return infos

    @cached_property
    def _everyone(self) -> Array:
        return np.ones(self.num_envs, np.bool_)
