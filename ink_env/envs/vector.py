"""Many solo games as one Gymnasium vector environment, with one kernel call a step."""

import os
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from gymnasium.error import ResetNeeded
from gymnasium.spaces import Box, Discrete, MultiDiscrete
from gymnasium.vector import AutoresetMode, VectorEnv
from numpy.typing import ArrayLike, NDArray

from ink_env import deals
from ink_env._checks.messages import show
from ink_env._checks.numbers import whole_numbers
from ink_env._compile.structs import Array
from ink_env._compile.threads import check_threads, run_sliced
from ink_env.batch import Batch, check_size
from ink_env.components import Components, load_components
from ink_env.core.actions import ACTION_COUNT, PASS
from ink_env.core.observe import observation_size
from ink_env.envs import episodes as kernels
from ink_env.envs import options as checks
from ink_env.envs.episodes import EPISODE, SETUP
from ink_env.envs.observations import observation_space
from ink_env.envs.options import LevelChoice
from ink_env.envs.recycling import Recycler
from ink_env.envs.rewards import DEFAULT_REWARD, FORFEITED, RUNNING, WON
from ink_env.errors import IllegalMove, InkError
from ink_env.notation.refusals import refusal
from ink_env.seeds import check_seed, fresh_seed

__all__ = ["SoloVectorEnv"]

_OBSERVATION_SIZE = observation_size(1)
_AUTORESET_CODES = {
    AutoresetMode.NEXT_STEP: kernels.NEXT_STEP,
    AutoresetMode.SAME_STEP: kernels.SAME_STEP,
    AutoresetMode.DISABLED: kernels.DISABLED,
}


class Stepped(NamedTuple):
    """The arrays of a step. Rewards, statuses and bottles are from before any same-step reset."""

    rewards: NDArray[np.float64]
    statuses: NDArray[np.int8]
    bottles: NDArray[np.int64]
    observations: NDArray[np.uint8]
    masks: NDArray[np.int8]
    finals: NDArray[np.uint8]  # of the rows that a same-step reset dealt again; the next step overwrites it


class SoloVectorEnv(VectorEnv):
    """`num_envs` games that play as so many `SoloEnv`s in a `SyncVectorEnv` would.

    With `dense_masks=False`, infos have no "action_mask": use `legal_actions`, `sample` or `action_masks`.
    """

    metadata = {  # noqa: RUF012
        "render_modes": checks.RENDER_MODES,
        "render_fps": checks.RENDER_FPS,
        "autoreset_mode": AutoresetMode.NEXT_STEP,
    }

    def __init__(
        self,
        num_envs: int = 1,
        level: LevelChoice = None,
        *,
        reward: str = DEFAULT_REWARD,
        gamma: float = 1.0,
        components: str | os.PathLike[str] | Components | None = None,
        strict: bool = False,
        render_mode: str | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        dense_masks: bool = True,
        threads: int = 1,
    ) -> None:
        self.num_envs = count = check_size(num_envs, "num_envs")
        self.components = load_components(components)
        self.strict = checks.check_flag(strict, "strict")
        self.dense_masks = checks.check_flag(dense_masks, "dense_masks")
        self.render_mode = checks.check_render_mode(render_mode)
        self.autoreset_mode = _autoreset_mode(autoreset_mode)
        self.metadata = {**self.metadata, "autoreset_mode": self.autoreset_mode}
        self.single_observation_space = single = observation_space()
        self.single_action_space = Discrete(ACTION_COUNT)
        self.observation_space = Box(0, np.tile(single.high, (count, 1)), dtype=np.uint8)
        self.action_space = MultiDiscrete(np.full(count, ACTION_COUNT))
        self._setups = checks.new_setup(self.components, level, reward, gamma)
        self._setups["autoreset"] = _AUTORESET_CODES[self.autoreset_mode]
        self._batch = Batch._of_state(*deals.new_state(count, 1), self.components, check_threads(threads))
        self._episodes = np.zeros(count, EPISODE)
        self._observations = Recycler((count, _OBSERVATION_SIZE), np.uint8)
        self._masks = Recycler((count, ACTION_COUNT), np.int8)
        same_step = self.autoreset_mode is AutoresetMode.SAME_STEP
        self._finals = np.zeros((count, _OBSERVATION_SIZE if same_step else 0), np.uint8)
        self._started = self._warned = False

    @property
    def batch(self) -> Batch:
        """The games behind the environment, not a copy."""
        if not self._started:
            raise ResetNeeded("there are no games until reset() is called")
        return self._batch

    def set_level(self, level: LevelChoice) -> None:
        """Choose the level, or the levels to draw from, of the episodes that begin from now on."""
        checks.set_levels(self._setups, level)

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: dict[str, Any] | None = None
    ) -> tuple[NDArray[np.uint8], dict[str, Any]]:
        """Deal env `i` game `seed + i`, or game `seed[i]`, or its next one.

        The option "reset_mask" chooses the envs; "game" is a Game to start from, or one (or None) for each.
        """
        given = checks.check_options(options, "game", "reset_mask")
        chosen = self._reset_mask(given.get("reset_mask"))
        seeds, games = self._seeds(seed), self._games(given.get("game"))
        if isinstance(seed, int | np.integer):
            super().reset(seed=int(seed))
        batch, episodes = self._batch, self._episodes
        if not self._started:
            episodes["seed"] = fresh_seed() + np.arange(self.num_envs)
        seeded = chosen & (seeds >= 0)
        episodes["seed"][seeded], episodes["number"][seeded] = seeds[seeded], 0
        is_given = np.zeros(self.num_envs, np.bool_)
        for row, game in games.items():
            if chosen[row]:
                batch.tables[row], batch.seats[row], is_given[row] = game._table, game._seats, True
        self._started = True
        self._run(kernels.begin_rows, (chosen, is_given), self._setups)
        masks = self.action_masks().view(np.int8) if self.dense_masks else None
        return batch.observe(), _infos(masks, episodes["status"], batch.bottles_left[:, 0], chosen)

    def step(self, actions: ArrayLike) -> tuple[Array, Array, Array, Array, dict[str, Any]]:
        """Play `actions` of shape (num_envs,). Observations have shape (num_envs, 1389)."""
        rewards, statuses, bottles, observations, masks, finals = self.step_arrays(actions)
        ended = statuses != RUNNING
        final = {}
        if self.autoreset_mode is AutoresetMode.SAME_STEP and ended.any():
            final = self._final_infos(ended, statuses, bottles, finals)
            statuses = np.zeros_like(statuses)
            bottles[ended] = self._episodes["first_bottles"][ended]
        infos = _infos(masks if self.dense_masks else None, statuses, bottles) | final
        return observations, rewards, ended, np.zeros(self.num_envs, np.bool_), infos

    def step_arrays(self, actions: ArrayLike) -> Stepped:
        """A step without Gymnasium's infos, for adapters to other interfaces."""
        batch, count = self.batch, self.num_envs
        checked = whole_numbers(actions, count, "actions")
        if self.strict:
            row = kernels.first_illegal_row(batch.tables, batch.seats, self._episodes, checked)
            if row >= 0:
                raise IllegalMove(
                    f"env {row}: {refusal(batch.tables[row], batch.seats[row], int(checked[row]))}"
                )
        stepped = Stepped(
            np.empty(count, np.float64),
            np.empty(count, np.int8),
            np.empty(count, np.int64),
            self._observations.take(),
            self._masks.take() if self.dense_masks else np.empty((count, 0), np.int8),
            self._finals,
        )
        self._run(kernels.step_rows, (checked, *stepped), self._setups)
        if not self._warned and FORFEITED in stepped.statuses.tobytes():
            self._warned = True
            checks.warn_of_illegal_action()
        return stepped

    def action_masks(self) -> NDArray[np.bool_]:
        """Shape (num_envs, actions). Where an episode has ended, only `pass` is marked."""
        masks = self._masks.take()
        self._run(kernels.mask_rows, (masks,))
        return masks.view(np.bool_)

    def legal_actions(self) -> tuple[NDArray[np.int16], NDArray[np.int64]]:
        """The masks as `actions, offsets`: env `i` may play `actions[offsets[i]:offsets[i + 1]]`."""
        state = self.batch.tables, self.batch.seats, self._episodes
        offsets = np.empty(self.num_envs + 1, np.int64)
        kernels.list_rows(*state, offsets, np.empty(0, np.int16))
        actions = np.empty(offsets[-1], np.int16)
        kernels.list_rows(*state, offsets, actions)
        return actions, offsets

    def sample(self) -> NDArray[np.int64]:
        """A uniformly random legal action for each env, from a stream that its episode's seed began."""
        actions = np.empty(self.num_envs, np.int64)
        self._run(kernels.sample_rows, (actions,))
        return actions

    def render(self) -> tuple[Any, ...]:
        return tuple(checks.rendered(self.batch.game(row), self.render_mode) for row in range(self.num_envs))

    def __setstate__(self, state: dict[str, Any]) -> None:
        # Kernels are looked up by dtype object, and an unpickled one is new to them.
        vars(self).update(
            state, _episodes=state["_episodes"].view(EPISODE), _setups=state["_setups"].view(SETUP)
        )

    def _run(self, kernel: Callable[..., None], sliced: Sequence[Array], *shared: Array) -> None:
        batch = self.batch
        run_sliced(kernel, batch.threads, (batch.tables, batch.seats, self._episodes, *sliced), *shared)

    def _reset_mask(self, mask: object) -> NDArray[np.bool_]:
        if mask is None:
            return np.ones(self.num_envs, np.bool_)
        if not isinstance(mask, np.ndarray) or mask.dtype != np.bool_ or mask.shape != (self.num_envs,):
            raise InkError(f"reset_mask must be a bool array of shape ({self.num_envs},), not {show(mask)}")
        if not self._started and not mask.all():
            raise InkError("the first reset must cover every env")
        return mask.copy()

    def _seeds(self, seed: Any) -> NDArray[np.int64]:
        """A seed for each env, or -1 for one that goes on to its next deal."""
        if seed is None:
            return np.full(self.num_envs, -1)
        if not isinstance(seed, list | tuple | range) and getattr(seed, "ndim", 0) != 1:
            return check_seed(seed, self.num_envs) + np.arange(self.num_envs)
        if len(seed) != self.num_envs:
            raise InkError(f"{len(seed)} seeds were given for {self.num_envs} envs")
        return np.array([-1 if each is None else check_seed(each) for each in seed], np.int64)

    def _games(self, games: Any) -> dict[int, Any]:
        if games is None:
            return {}
        if not isinstance(games, list | tuple):
            games = [games] * self.num_envs
        if len(games) != self.num_envs:
            raise InkError(f"{len(games)} games were given for {self.num_envs} envs")
        return {
            row: checks.check_game(game, 1, self.components)
            for row, game in enumerate(games)
            if game is not None
        }

    def _final_infos(self, ended: Array, statuses: Array, bottles: Array, finals: Array) -> dict[str, Any]:
        observations = np.full(self.num_envs, None, object)
        rows = np.flatnonzero(ended)
        for row, observation in zip(rows.tolist(), finals[rows], strict=True):
            observations[row] = observation
        masks = None
        if self.dense_masks:
            masks = np.zeros((self.num_envs, ACTION_COUNT), np.int8)
            masks[rows, PASS] = 1
        return {
            "final_obs": observations,
            "_final_obs": ended.copy(),
            "final_info": _infos(masks, statuses, bottles * ended, ended),
            "_final_info": ended.copy(),
        }


def _infos(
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


def _autoreset_mode(mode: object) -> AutoresetMode:
    for known in AutoresetMode:
        if mode is known or (
            isinstance(mode, str) and mode.lower() in (known.name.lower(), known.value.lower())
        ):
            return known
    names = ", ".join(known.name.lower() for known in AutoresetMode)
    raise InkError(f"unknown autoreset mode {show(mode)}; the modes are {names}")
