"""The environments that `ppo` learns in: solo games, and tables against its earlier selves."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium.spaces import Discrete
from stable_baselines3.common.vec_env import VecEnvWrapper
from stable_baselines3.common.vec_env.base_vec_env import VecEnvStepReturn

from ink_agents.play.seats import decide_by_owner, play_opponents
from ink_agents.players.base import Agent
from ink_agents.sb3_internals import BatchVecEnv
from ink_agents.training.learner import Context
from ink_agents.training.ppo.settings import PpoSettings
from ink_agents.vec_env import make_vec_env
from ink_env import Batch
from ink_env.envs.observations import observation_space
from ink_env.kernels import ACTION_COUNT, Array


class SoloGames(VecEnvWrapper):
    """`InkSolo-v0` with the `bottles` reward, and a win that is worth more the sooner it comes."""

    def __init__(self, settings: PpoSettings, context: Context, levels: Sequence[str]) -> None:
        self._games = make_vec_env(
            settings.envs,
            seed=int(context.seeds.take(1)[0]),
            level=list(levels),
            reward="bottles",
            components=context.components,
            threads=context.threads,
            dense_masks=False,
        )
        super().__init__(self._games)
        self._settings = settings
        self._turns: int | None = None

    @property
    def batch(self) -> Batch:
        return self._games.batch

    def set_level(self, levels: Sequence[str]) -> None:
        if self._turns is None:
            self._games.set_level(list(levels))

    def resize(self, turns: int | None, bottles: int | None) -> None:
        self._turns = turns
        self._games.native.set_bottles(bottles)
        if turns is not None:
            self._games.native.set_turns(turns)

    def reset(self) -> Array:
        return self._games.reset()

    def step_wait(self) -> VecEnvStepReturn:
        spare_turns = self.batch.tables["last_turn"] - self.batch.turn
        observations, rewards, dones, infos = self.venv.step_wait()
        for row in np.flatnonzero(dones):
            if infos[row]["is_success"]:  # the environment has paid 1 for it
                rewards[row] += (
                    self._settings.win_bonus - 1 + self._settings.spare_turn_bonus * spare_turns[row]
                )
        return observations, rewards, dones, infos


class TableGames(BatchVecEnv):
    """Tables at which one seat learns, and one of `opponents` plays all the others.

    A step pays the share of its bottles that the learner placed, and the last one its share of the win bonus.
    """

    render_mode = None

    def __init__(self, settings: PpoSettings, context: Context, players: int, opponents: list[Agent]) -> None:
        self.opponents = opponents
        self.batch = Batch(
            settings.envs, players=players, components=context.components, threads=context.threads
        )
        super().__init__(settings.envs, observation_space(players), Discrete(ACTION_COUNT))
        self._settings, self._context = settings, context
        self._rows = np.arange(settings.envs)
        self._seats = self._rows % players
        self._all_bottles = self.batch.bottles_left[0, 0]

    def reset(self) -> Array:
        self._deal(self._rows)
        return self.batch.observe()

    def step_async(self, actions: Array) -> None:
        self._actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        batch, own = self.batch, (self._rows, self._seats)
        before = batch.bottles_left[own]
        batch.step(self._actions)
        self._play_opponents()
        left, winners, dones = batch.bottles_left[own], batch.winners, batch.over
        shares = winners[own] / np.maximum(winners.sum(axis=1), 1)
        rewards = (before - left) / self._all_bottles + self._settings.win_bonus * shares
        infos = [{"is_success": share, "bottles_left": n} for share, n in zip(shares, left, strict=True)]
        self._deal(np.flatnonzero(dones))
        return batch.observe(), rewards.astype(np.float32), dones, infos

    def _deal(self, rows: Array) -> None:
        if len(rows):
            self.batch.deal(self._context.seeds.take(len(rows)), rows)
            self._play_opponents()

    def _play_opponents(self) -> None:
        play_opponents(self.batch, self._seats, self._opponents_moves)

    def _opponents_moves(self, games: Batch, rows: Array) -> Array:
        owners = rows // games.players % len(self.opponents)
        return decide_by_owner(
            games, self.opponents, owners, lambda agent, own, at: agent.decide(own, rows[at])
        )

    def get_attr(self, attr_name: str, indices: Any = None) -> list[Any]:
        return [getattr(self, attr_name) for _ in self.rows_of(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: Any = None) -> None:
        setattr(self, attr_name, value)

    def env_method(self, method_name: str, *args: Any, indices: Any = None, **kwargs: Any) -> list[Any]:
        result = getattr(self, method_name)(*args, **kwargs)
        return [result for _ in self.rows_of(indices)]

    def env_is_wrapped(self, wrapper_class: Any, indices: Any = None) -> list[bool]:
        return [False for _ in self.rows_of(indices)]

    def close(self) -> None:
        """There is nothing to release."""
