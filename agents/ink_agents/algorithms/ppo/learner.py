"""`ink train ppo`: a PPO variant on move features, from reward alone, in solo games or by self-play."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ink_agents.agent import Agent
from ink_agents.algorithms.league import League
from ink_agents.algorithms.ppo.agent import POLICY_VERSION, PpoAgent, scorer_of
from ink_agents.algorithms.ppo.envs import SoloGames, TableGames
from ink_agents.algorithms.ppo.model import CandidatePPO
from ink_agents.algorithms.ppo.scores import Scorer
from ink_agents.algorithms.ppo.settings import PpoSettings
from ink_agents.training import torch_state
from ink_agents.training.config.schema import Config
from ink_agents.training.devices import check_memory, torch_threads
from ink_agents.training.learner import Context, Learner
from ink_agents.weights import Tensors, Weights

TURN_COST = 0.07  # a table has no deadline, so without one slow play is paid almost as well
DECISION_BYTES, DRAW_BYTES = 400, 150  # about what a rollout keeps


class PpoLearner(Learner):
    settings: PpoSettings
    takes_reward = takes_several_sets = takes_tables = True

    def __init__(self, config: Config, context: Context) -> None:
        super().__init__(config, context)
        decisions = self.settings.envs * self.settings.rollout_steps
        each = DECISION_BYTES + DRAW_BYTES * self.settings.draws
        check_memory(decisions * each, context.device, "ppo.envs, rollout_steps and draws")
        self._league = League(self.settings.opponents, self.settings.opponent_every, _agent_of)
        self._envs: SoloGames | TableGames = (
            SoloGames(self.settings, context, config.levels)
            if config.players == 1
            else TableGames(self.settings, context, config.players, self._league)
        )
        self.model = CandidatePPO(self._envs, self.settings, context)
        if config.players > 1:
            self._league.begin_with(self._tensors())
        self._is_dealt = False

    def advance(self, progress: float, levels: Sequence[str]) -> dict[str, float]:
        with self.context.clock.part("environment"):
            self._prepare(levels)
        # The tensors are small, and torch's idle threads would spin on the cores that score the candidates.
        with torch_threads(1):
            rollout, endings = self.model.collect()
            with self.context.clock.part("learning"):
                metrics = self.model.update(rollout, progress)
        self.steps += rollout.returns.numel()
        self.games += len(endings)
        self._league.count_update(self._tensors)

        if endings:
            metrics["win_rate"] = float(np.mean([info["is_success"] for info in endings]))
            metrics["bottles_left"] = float(np.mean([info["bottles_left"] for info in endings]))
        return metrics

    @classmethod
    def load_agent(cls, tensors: Tensors, settings: dict[str, Any]) -> Agent:
        return _agent_of(tensors)

    def resize_games(self, turns: int | None, bottles: int | None) -> None:
        assert isinstance(self._envs, SoloGames)  # a table has no curriculum
        self._envs.resize(turns, bottles)

    @classmethod
    def defaults_in(cls, config: Config) -> dict[str, Any]:
        return {"turn_cost": TURN_COST} if config.players > 1 and not config.reward else {}

    @classmethod
    def unused_settings(cls, config: Config) -> dict[str, str]:
        if config.players == 1:
            unused = dict.fromkeys(("turn_cost", "opponents", "opponent_every"), "in the solo game")
        else:
            unused = {"spare_turn_bonus": "at a table"}
        paying = ("win_bonus", "spare_turn_bonus", "turn_cost") if config.reward else ()
        return dict.fromkeys(paying, "when the config names a reward") | unused

    @classmethod
    def shape_of(cls, weights: Weights) -> dict[str, Any]:
        return {"width": len(scorer_of(weights).output)}

    def warm_start(self, weights: Weights) -> None:
        """Weights hold the policy alone, so the critic starts afresh."""
        self.model.policy.actor.match(scorer_of(weights))
        if self.config.players > 1:
            self._league.begin_with(self._tensors())

    def weights(self) -> tuple[Tensors, dict[str, Any]]:
        return self._tensors(), {"policy": POLICY_VERSION}

    def state(self) -> tuple[Tensors, dict[str, Any]]:
        opponents, counts = self._league.state()
        return torch_state.pack(network=self.model.policy, optimiser=self.model.optimiser) | opponents, counts

    def restore(self, state: tuple[Tensors, dict[str, Any]]) -> None:
        torch_state.unpack(state[0], network=self.model.policy, optimiser=self.model.optimiser)
        self._league.restore(state)

    def _tensors(self) -> Tensors:
        return self.model.policy.actor.scorer()._asdict()

    def _prepare(self, levels: Sequence[str]) -> None:
        if isinstance(self._envs, SoloGames):
            self._envs.set_level(levels)
        if not self._is_dealt:
            self._envs.reset()
            self._is_dealt = True


def _agent_of(tensors: Tensors) -> Agent:
    return PpoAgent(Scorer(**tensors))
