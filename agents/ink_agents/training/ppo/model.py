"""Rollouts and advantages of the `ppo` variant. Only its loss, in `train`, is that of MaskablePPO."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import torch
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.buffers import MaskableRolloutBufferSamples
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.vec_env import VecEnv

from ink_agents.sb3_internals import set_progress
from ink_agents.training.learner import Context
from ink_agents.training.ppo.policy import CandidatePolicy
from ink_agents.training.ppo.samples import Decisions, sample_decisions
from ink_agents.training.ppo.settings import PpoSettings
from ink_env.kernels import Array
from ink_env.seeds import MAX_SEED

MAX_GRADIENT_NORM = 5.0  # the two networks share it, so it is only a guard against spikes


class Choice(NamedTuple):
    """What the policy did in each game at one step."""

    decisions: Decisions
    actions: Array
    log_probabilities: Array
    values: Array
    action_values: Array


class CandidateBuffer:
    """A rollout, as one minibatch for each step."""

    def __init__(
        self, *_: Any, gae_lambda: float, luck_weight: float, rng: np.random.Generator, **__: Any
    ) -> None:
        self._lambda, self._residual_weight, self._rng = gae_lambda, luck_weight, rng

    def fill(self, choices: list[Choice], rewards: Array, dones: Array, last_values: Array) -> None:
        """Estimate returns and advantages, without discount.

        What follows a move is split in two: the player's choices, which the critic can average out, and the
        return residual, which is mostly the luck of the draw. Only the residual carries back. It says little
        about the move, so it counts for less.
        """
        self._choices = choices
        self.values = np.array([choice.action_values for choice in choices])
        residuals = np.empty_like(self.values)
        ahead = last_values
        for step in reversed(range(len(choices))):
            residuals[step] = rewards[step] + np.where(dones[step], 0, ahead) - self.values[step]
            ahead = choices[step].values + self._lambda * residuals[step]
        self.returns = self.values + residuals
        self.advantages = (
            self.values - [choice.values for choice in choices] + self._residual_weight * residuals
        )

    def get(self, batch_size: int) -> Iterator[MaskableRolloutBufferSamples]:
        for step in self._rng.permutation(len(self._choices)):
            choice = self._choices[step]
            arrays = choice.action_values, choice.log_probabilities, self.advantages[step], self.returns[step]
            device = choice.decisions.shares.device
            tensors = (torch.as_tensor(array, device=device) for array in (choice.actions, *arrays))
            yield MaskableRolloutBufferSamples(choice.decisions, *tensors, None)  # type: ignore[call-arg]


class CandidatePPO(MaskablePPO):
    """Learns on a VecEnv that has a `batch`, from which it reads what its player can see.

    `collect` and `update` take the place of `learn`, since the training loop owns the budget.
    """

    policy: CandidatePolicy
    rollout_buffer: CandidateBuffer  # type: ignore[assignment]

    def __init__(self, env: VecEnv, settings: PpoSettings, context: Context) -> None:
        first, last = settings.learning_rate, settings.final_learning_rate
        super().__init__(
            CandidatePolicy,
            env,
            learning_rate=lambda remaining: last + (first - last) * remaining,
            n_steps=settings.rollout_steps,
            batch_size=settings.envs,
            n_epochs=settings.epochs,
            gamma=1.0,
            gae_lambda=settings.gae_lambda,
            clip_range=settings.clip_range,
            max_grad_norm=MAX_GRADIENT_NORM,
            rollout_buffer_class=CandidateBuffer,  # type: ignore[arg-type]
            rollout_buffer_kwargs={"luck_weight": settings.luck_weight, "rng": context.rng},
            policy_kwargs={"width": settings.width, "critic_width": settings.critic_width},
            device=context.device,
        )
        self.set_logger(Logger(None, []))
        self._settings, self._rng = settings, context.rng
        self._clock = context.clock
        self._next: Choice | None = None

    def collect(self) -> list[dict[str, Any]]:
        """Fill the buffer. Returns the last info of each game that ended."""
        assert self.env is not None
        choices, rewards, dones, endings = [], [], [], []
        # The choice that valued the end of the last rollout begins this one: it is one update old.
        choice = self._next or self._choose()
        for _ in range(self.n_steps):
            with self._clock.part("environment"):
                _, reward, done, infos = self.env.step(choice.actions)
            choices.append(choice)
            rewards.append(reward)
            dones.append(done)
            endings += [infos[row] for row in np.flatnonzero(done)]
            choice = self._choose()
        self._next = choice
        self.num_timesteps += self.n_steps * self.n_envs
        self.rollout_buffer.fill(choices, np.array(rewards), np.array(dones), choice.values)
        return endings

    def update(self, progress: float) -> dict[str, float]:
        """Learn from the buffer, with the schedules at `progress`. Returns SB3's own metrics."""
        first, last = self._settings.entropy, self._settings.final_entropy
        set_progress(self, progress)
        self.ent_coef = first + (last - first) * progress
        with self._clock.part("learning"):
            self.train()
        return {
            name.removeprefix("train/"): float(value) for name, value in self.logger.name_to_value.items()
        }

    @torch.no_grad()
    def _choose(self) -> Choice:
        with self._clock.part("inference"):
            keys = self._rng.integers(MAX_SEED, size=self.n_envs)
            batch, scorer = self.env.batch, self.policy.actor.scorer()  # type: ignore[union-attr]
            actions, decisions = sample_decisions(scorer, batch, keys, self._settings.draws, self.device)
            estimates = self.policy.values(decisions, torch.as_tensor(actions, device=self.device))
            values, action_values, shares = (estimate.cpu().numpy() for estimate in estimates)
            return Choice(decisions, actions, np.log(shares), values, action_values)
