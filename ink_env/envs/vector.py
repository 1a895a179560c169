"""Many solo games as one Gymnasium vector environment, with one kernel call a step."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from gymnasium.vector import AutoresetMode
from numpy.typing import ArrayLike, NDArray

from ink_env import deals
from ink_env._checks.numbers import whole_number, whole_numbers
from ink_env._compile.structs import Array
from ink_env._compile.threads import check_threads, serialised
from ink_env.batch import Batch, check_size
from ink_env.components import Components
from ink_env.core.actions import ACTION_COUNT
from ink_env.core.observe import observation_size
from ink_env.encodings.base import Observations
from ink_env.envs import episodes as kernels
from ink_env.envs import options as checks
from ink_env.envs.native import NativeVectorEnv, vector_infos
from ink_env.envs.options import LevelChoice
from ink_env.envs.own_rewards import RewardFunction
from ink_env.envs.recycling import Recycler
from ink_env.envs.rewards import DEFAULT_REWARD, FORFEITED, RUNNING
from ink_env.envs.sets import SetChoice, index_of
from ink_env.envs.task import Bottles, SoloTask
from ink_env.errors import IllegalMove
from ink_env.notation.refusals import refusal
from ink_env.seeds import MAX_SEED, fresh_seed

__all__ = ["SoloVectorEnv"]

_OBSERVATION_SIZE = observation_size(1)
_AUTORESET_CODES = {
    AutoresetMode.NEXT_STEP: kernels.NEXT_STEP,
    AutoresetMode.SAME_STEP: kernels.SAME_STEP,
    AutoresetMode.DISABLED: kernels.DISABLED,
}


class Stepped(NamedTuple):
    """The arrays of a step. The first four are from before any same-step reset."""

    rewards: NDArray[np.float64]
    statuses: NDArray[np.int8]
    truncated: NDArray[np.bool_]
    bottles: NDArray[np.int64]
    observations: Observations
    masks: NDArray[np.int8]


class SoloVectorEnv(SoloTask, NativeVectorEnv):
    """`num_envs` games that play as so many `SoloEnv`s in a `SyncVectorEnv` would.

    With `dense_masks=False`, infos have no "action_mask": use `legal_actions`, `sample` or `action_masks`.
    """

    def __init__(
        self,
        num_envs: int = 1,
        level: LevelChoice = None,
        *,
        turns: int | None = None,
        bottles: Bottles = None,
        reward: str | RewardFunction = DEFAULT_REWARD,
        gamma: float = 1.0,
        components: SetChoice = None,
        strict: bool = False,
        render_mode: str | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        dense_masks: bool = True,
        threads: int = 1,
        max_episode_steps: int | None = None,
        disable_env_checker: bool | None = None,  # for `gymnasium.make`; a batch has no checker
    ) -> None:
        self.num_envs = count = check_size(num_envs, "num_envs")
        self._configure(count, level, turns, bottles, reward, gamma, components, strict, render_mode)
        self._set_up_batch(autoreset_mode, dense_masks, 1)
        self._setups["autoreset"] = _AUTORESET_CODES[self.autoreset_mode]
        if max_episode_steps not in (None, -1):  # Gymnasium's two ways to ask for no limit
            self._setups["max_steps"] = whole_number(max_episode_steps, "max_episode_steps", 1, MAX_SEED)
        self._batch = Batch._of_state(*deals.new_state(count, 1), self.components, check_threads(threads))
        self._batch.lock = self.lock
        self._memory = Recycler()
        same_step = self.autoreset_mode is AutoresetMode.SAME_STEP
        self._finals = np.zeros((count, _OBSERVATION_SIZE if same_step else 0), np.uint8)

    @serialised
    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observations, dict[str, Any]]:
        """Deal env `i` game `seed + i`, or game `seed[i]`, or its next one.

        The option "reset_mask" chooses the envs; "game" is a Game to start from, or one (or None) for each.
        """
        given = checks.check_options(options, "game", "reset_mask")
        chosen = self._reset_mask(given.get("reset_mask"))
        seeds, games = checks.seeds_of_envs(seed, self.num_envs), self._games(given.get("game"))
        batch, episodes = self._batch, self._episodes
        if not self._started:
            episodes["seed"] = fresh_seed() + np.arange(self.num_envs)
        seeded = chosen & (seeds >= 0)
        episodes["seed"][seeded], episodes["number"][seeded] = seeds[seeded], 0
        is_given = np.zeros(self.num_envs, np.bool_)
        for row, game in games.items():
            if chosen[row]:
                batch.tables[row], batch.seats[row], is_given[row] = game._table, game._seats, True
                episodes["bottle_share"][row] = 1 / game.components.bottles
                episodes["components"][row] = index_of(game.components, self.component_sets, self._full_sets)
        self._started, batch.components = True, self.components
        self._run(kernels.begin_rows, (chosen, is_given), self._setups)
        self._begin_from_given_games(is_given)
        masks = self.action_masks().view(np.int8) if self.dense_masks else None
        return self._observe(), vector_infos(masks, episodes["status"], batch.bottles_left[:, 0], chosen)

    @serialised
    def step(self, actions: ArrayLike) -> tuple[Observations, Array, Array, Array, dict[str, Any]]:
        """Play `actions` of shape (num_envs,). Every array that it returns has a row for each env."""
        stepped = self.step_arrays(actions)
        rewards, statuses, truncated, bottles, observations, masks = stepped
        terminated, final = statuses != RUNNING, {}
        if self.autoreset_mode is AutoresetMode.SAME_STEP and (ended := terminated | truncated).any():
            finals = self.encoding.from_flat(self._finals[ended], statuses[ended] == RUNNING)
            final = self._final_infos(ended, *finals, vector_infos(None, statuses, bottles * ended, ended))
            statuses = np.zeros_like(statuses)
            bottles[ended] = self._episodes["first_bottles"][ended]
        infos = vector_infos(masks if self.dense_masks else None, statuses, bottles) | final
        return observations, rewards, terminated, truncated, infos

    @serialised
    def step_arrays(self, actions: ArrayLike) -> Stepped:
        """A step without Gymnasium's infos, for adapters to other interfaces."""
        batch, count = self.batch, self.num_envs
        checked = whole_numbers(actions, count, "actions")
        if self.strict:
            row = kernels.first_illegal_row(batch.tables, batch.seats, self._episodes, self._setups, checked)
            if row >= 0:
                raise IllegalMove(
                    f"env {row}: {refusal(batch.tables[row], batch.seats[row], int(checked[row]))}"
                )
        observations = self._memory.take((count, _OBSERVATION_SIZE), np.uint8)
        masks = self._memory.take((count, ACTION_COUNT * self.dense_masks), np.int8)
        own = self._foreseen_rewards(batch, checked) if self._reward_function else None
        return self._step_rows(checked, np.empty((count, 0), np.int64), observations, masks, own)

    @serialised
    def action_masks(self) -> NDArray[np.bool_]:
        """Shape (num_envs, actions). Where an episode has ended, only `pass` is marked."""
        masks = self._memory.take((self.num_envs, ACTION_COUNT), np.int8)
        self._run(kernels.mask_rows, (masks,))
        return masks.view(np.bool_)

    @serialised
    def legal_actions(self) -> tuple[NDArray[Any], NDArray[np.int64]]:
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

    def components_of(self, row: int) -> Components:
        return self.component_sets[self._episodes["components"][row]]

    def seed_of(self, row: int) -> int:
        """The seed of an env's last seeded reset, or else the one that it drew."""
        return int(self._episodes["seed"][row])

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state | {"_memory": Recycler()})
        self._batch.lock = self.lock

    def _observe(self) -> Observations:
        return self.encoding.observe(self.batch, allocate=self._memory.take)

    def _begin_from_given_games(self, rows: Array) -> None:
        """An encoding that leaves some moves to others plays them here."""

    def _step_rows(
        self, moves: Array, before: Array, observations: Array, masks: Array, own_rewards: Array | None
    ) -> Stepped:
        count = self.num_envs
        results = (
            np.empty(count),
            np.empty(count, np.int8),
            np.empty(count, np.bool_),
            np.empty(count, np.int64),
        )
        stepped = Stepped(*results, observations, masks)
        self._run(kernels.step_rows, (moves, before, *stepped, self._finals), self._setups)
        if not self._warned and FORFEITED in stepped.statuses.tobytes():
            self._warn_of_illegal_action()
        return stepped if own_rewards is None else stepped._replace(rewards=own_rewards)

    def _run(self, kernel: Callable[..., None], sliced: Sequence[Array], *shared: Array) -> None:
        self.batch.run(kernel, (self._episodes, *sliced), *shared)
