"""Rollouts, advantages and updates of the `ppo` variant."""

from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from ink_agents.algorithms.policy_gradient import clipped_losses, descend, gae, means_of
from ink_agents.algorithms.ppo.envs import SoloGames, TableGames
from ink_agents.algorithms.ppo.network import CandidatePolicy
from ink_agents.algorithms.ppo.samples import Decisions, sample_decisions
from ink_agents.algorithms.ppo.settings import PpoSettings
from ink_agents.training.learner import Context
from ink_env.seeds import MAX_SEED

MAX_GRADIENT_NORM = 5.0  # the two networks share it, so it is only a guard against spikes


class Choice(NamedTuple):
    """What the policy did in each game at one step. Each tensor has the shape (games,)."""

    decisions: Decisions
    actions: Tensor
    log_probabilities: Tensor
    values: Tensor
    action_values: Tensor


class Rollout(NamedTuple):
    """Each tensor has the shape (steps, games)."""

    choices: list[Choice]
    returns: Tensor
    advantages: Tensor


def rollout_of(choices: list[Choice], rewards: Tensor, dones: Tensor, settings: PpoSettings) -> Rollout:
    """Estimate returns and advantages, without discount. The last of `choices` only values the end.

    What follows a move is split in two: the player's choices, which the critic can average out, and the
    return residual, which is mostly the luck of the draw. Only the residual carries back. It says little
    about the move, so it counts for less.
    """
    values = torch.stack([choice.values for choice in choices])
    action_values = torch.stack([choice.action_values for choice in choices[:-1]])
    residuals = gae(rewards, action_values, values[1:], dones, 1.0, settings.gae_lambda)
    advantages = action_values - values[:-1] + settings.luck_weight * residuals
    return Rollout(choices[:-1], action_values + residuals, advantages)


class CandidatePPO:
    """Learns on games that have a `batch`, from which it reads what its player can see."""

    def __init__(self, env: SoloGames | TableGames, settings: PpoSettings, context: Context) -> None:
        self.env, self._settings, self._context = env, settings, context
        self.policy = CandidatePolicy(settings.width, settings.critic_width).to(context.device)
        self.optimiser = torch.optim.Adam(self.policy.parameters(), betas=(0.9, 0.99), fused=True)
        self._next: Choice | None = None

    def collect(self) -> tuple[Rollout, list[dict[str, Any]]]:
        """Play `rollout_steps` steps. Also returns the last info of each game that ended."""
        # The choice that valued the end of the last rollout begins this one: it is one update old.
        choices, outcomes, endings = [self._next or self._choose()], [], []
        for _ in range(self._settings.rollout_steps):
            with self._context.clock.part("environment"):
                _, reward, done, infos = self.env.step(choices[-1].actions.cpu().numpy())
            outcomes.append(np.array([reward, done], np.float32))
            endings += [infos[row] for row in np.flatnonzero(done)]
            choices.append(self._choose())
        self._next = choices[-1]
        rewards, dones = torch.from_numpy(np.stack(outcomes, axis=1)).to(self._context.device)
        return rollout_of(choices, rewards, dones, self._settings), endings

    def update(self, rollout: Rollout, progress: float) -> dict[str, float]:
        """Take a gradient step for each step of the rollout, with the schedules at `progress`."""
        settings, logged = self._settings, []
        rate = float(np.interp(progress, (0, 1), (settings.learning_rate, settings.final_learning_rate)))
        entropy_weight = float(np.interp(progress, (0, 1), (settings.entropy, settings.final_entropy)))
        self.optimiser.param_groups[0]["lr"] = rate
        for _ in range(settings.epochs):
            for step in self._context.rng.permutation(len(rollout.choices)):
                choice, advantages = rollout.choices[step], rollout.advantages[step]
                values, logs, entropies = self.policy.evaluate_actions(choice.decisions, choice.actions)
                advantages = (advantages - advantages.mean()) / (advantages.std() + 1e-8)
                log_ratios, errors = logs - choice.log_probabilities, values - rollout.returns[step]
                losses = clipped_losses(log_ratios, advantages, errors, entropies, settings.clip_range)
                descend(self.optimiser, losses.total(1.0, entropy_weight), MAX_GRADIENT_NORM)
                logged.append(losses)
        residuals = rollout.returns - torch.stack([choice.action_values for choice in rollout.choices])
        explained = 1 - residuals.var() / rollout.returns.var()
        return means_of(logged) | {"explained_variance": explained.item(), "learning_rate": rate}

    @torch.no_grad()
    def _choose(self) -> Choice:
        context, draws = self._context, self._settings.draws
        with context.clock.part("inference"):
            keys, device = (
                context.rng.integers(MAX_SEED, size=self._settings.envs),
                torch.device(context.device),
            )
            drawn, decisions = sample_decisions(
                self.policy.actor.scorer(), self.env.batch, keys, draws, device
            )
            actions = torch.as_tensor(drawn, device=device)
            values, action_values, shares = self.policy.values(decisions, actions)
            return Choice(decisions, actions, shares.log(), values, action_values)
