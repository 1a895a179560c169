"""The environments that `ppo` learns in: solo games, and tables against its earlier selves."""

from collections.abc import Sequence

import numpy as np
from stable_baselines3.common.vec_env import VecEnvWrapper
from stable_baselines3.common.vec_env.base_vec_env import VecEnvStepReturn

from ink_agents.algorithms.league import League
from ink_agents.algorithms.ppo.settings import PpoSettings
from ink_agents.training.learner import Context
from ink_agents.vec_env import make_vec_env
from ink_env import Batch, Transition
from ink_env.kernels import Array


class SoloGames(VecEnvWrapper):
    """`InkSolo-v0` with the config's reward, or else `bottles` with a bonus for an early win."""

    def __init__(self, settings: PpoSettings, context: Context, levels: Sequence[str]) -> None:
        self._games = make_vec_env(
            settings.envs,
            seed=int(context.seeds.take(1)[0]),
            level=list(levels),
            reward=context.reward or "bottles",
            components=context.sets,
            threads=context.threads,
            dense_masks=False,
        )
        super().__init__(self._games)
        self._settings, self._adds_bonuses = settings, context.reward is None
        self._turns: int | None = None

    @property
    def batch(self) -> Batch:
        return self._games.batch

    def set_level(self, levels: Sequence[str]) -> None:
        if self._turns is None:
            self._games.set_level(list(levels))

    def resize(self, turns: int | None, bottles: int | None) -> None:
        self._turns = turns
        self._games.env_method("set_bottles", bottles)
        if turns is not None:
            self._games.env_method("set_turns", turns)

    def reset(self) -> Array:
        return self._games.reset()

    def step_wait(self) -> VecEnvStepReturn:
        spare_turns = self.batch.tables["last_turn"] - self.batch.turn
        observations, rewards, dones, infos = self.venv.step_wait()
        for row in np.flatnonzero(dones & self._adds_bonuses):
            if infos[row]["is_success"]:  # the environment has paid 1 for it
                rewards[row] += (
                    self._settings.win_bonus - 1 + self._settings.spare_turn_bonus * spare_turns[row]
                )
        return observations, rewards, dones, infos


class TableGames(VecEnvWrapper):
    """Tables at which one seat learns, and a member of `league` plays all the others.

    Unless the config has a reward, a step pays the share of its bottles that the learner placed, less the
    cost of a turn that it ends. The last one also pays its share of the win bonus.
    """

    def __init__(self, settings: PpoSettings, context: Context, players: int, league: League) -> None:
        self.league, self._settings = league, settings
        self._games = make_vec_env(
            settings.envs,
            seed=int(context.seeds.take(1)[0]),
            opponents=[self.league] * (players - 1),
            reward=context.reward or self._reward,
            components=context.sets,
            threads=context.threads,
            dense_masks=False,
        )
        super().__init__(self._games)

    @property
    def batch(self) -> Batch:
        return self._games.batch

    def reset(self) -> Array:
        return self._games.reset()

    def step_wait(self) -> VecEnvStepReturn:
        return self.venv.step_wait()

    def _reward(self, step: Transition) -> Array:
        shares = step.won / np.maximum(step.after.winners.sum(axis=1), 1)
        cost = self._settings.turn_cost * (step.after.turn - step.before.turn)
        return step.placed / step.before.components.bottles + self._settings.win_bonus * shares - cost
