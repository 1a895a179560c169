"""PPO (Schulman et al., 2017) with generalised advantage estimation, on `InkGrid-v0`, from reward alone."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from ink_agents.agent import Agent
from ink_agents.algorithms.cnn.settings import CnnSettings
from ink_agents.algorithms.grid.agent import Snapshot
from ink_agents.algorithms.grid.architecture import WIDTHS
from ink_agents.algorithms.grid.learning import CHANNEL_BYTES, GridLearner, log_softmax
from ink_agents.algorithms.league import League
from ink_agents.algorithms.policy_gradient import clipped_losses, descend, gae, means_of
from ink_agents.planning.ranks import argmax
from ink_agents.training import torch_state
from ink_agents.training.config.schema import Config
from ink_agents.training.devices import check_memory, flushed_denormals
from ink_agents.training.learner import Context
from ink_agents.weights import Tensors, Weights
from ink_env import Episodes

SPARSE_BYTES, DENSE_BYTES = 24_000, 46_000  # about, for one observation
OPPONENTS, OPPONENT_EVERY = 4, 25


class Rollout(NamedTuple):
    """Each list has an entry for each step, and each tensor the shape (num_steps, num_envs)."""

    observations: list[Any]  # as the network prepared them
    games: list[Tensor]  # of each legal action
    choices: Tensor  # the place in the step's legal actions of the action that was played
    log_probs: Tensor
    values: Tensor  # with one more step, to bootstrap from
    rewards: Tensor
    dones: Tensor

    @classmethod
    def empty(cls, steps: int, envs: int, device: torch.device | str) -> "Rollout":
        return cls(
            observations=[],
            games=[],
            choices=torch.zeros(steps, envs, dtype=torch.long, device=device),
            log_probs=torch.zeros(steps, envs, device=device),
            values=torch.zeros(steps + 1, envs, device=device),
            rewards=torch.zeros(steps, envs, device=device),
            dones=torch.zeros(steps, envs, device=device),
        )


class CnnLearner(GridLearner):
    name = "cnn"
    settings: CnnSettings
    takes_tables = True

    def __init__(self, config: Config, context: Context) -> None:
        super().__init__(config, context)
        settings, task = self.settings, self.own_task
        self.network = self.architecture.build().to(context.device)
        self.optimiser = torch.optim.Adam(self.network.parameters(), eps=1e-5, betas=(0.9, 0.99), fused=True)
        kept = (SPARSE_BYTES if self.network.sparse else DENSE_BYTES) * settings.num_steps
        each = kept + CHANNEL_BYTES * self.architecture.width
        check_memory(each * settings.num_envs, context.device, "cnn.num_envs, num_steps and width")
        size, every = settings.opponents or OPPONENTS, settings.opponent_every or OPPONENT_EVERY
        self.league = League(size, every, self.opponent_of)
        if config.players > 1:
            self.league.begin_with(self.tensors())
            task = task.replace(
                players=config.players, level=None, opponents=[self.league] * (config.players - 1)
            )
        self.episodes = Episodes(task, settings.num_envs, autoreset_mode="same_step", threads=context.threads)
        self.turns: int | None = None

    @flushed_denormals()
    def advance(self, progress: float, levels: Sequence[str]) -> dict[str, float]:
        if levels and self.turns is None:
            self.episodes.change({"level": list(levels)})
        learning_rate = self.optimiser.param_groups[0]["lr"] = self.settings.learning_rate * (1 - progress)
        rollout, episodes = self.collect()
        with self.context.clock.part("learning"):
            losses = self.update(rollout)
        self.league.count_update(self.tensors)
        return episodes | losses | {"learning_rate": learning_rate}

    def policy(self, observations: Any, games: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The log-probability (L,) of each legal action, and each game's entropy and value (N,)."""
        logits, values = self.network.score(observations)
        log_probs = log_softmax(logits, games, len(values))
        return log_probs, -torch.zeros_like(values).index_add(0, games, log_probs.exp() * log_probs), values

    @torch.no_grad()
    def collect(self) -> tuple[Rollout, dict[str, float]]:
        """Play `num_steps` steps. Also returns the results of the games that ended."""
        clock, device, episodes = self.context.clock, self.context.device, self.episodes
        self.network.eval()  # dropout acts only in the updates, as in Stable-Baselines3
        if not episodes.started:
            episodes.reset(int(self.context.seeds.take(1)[0]))
        rollout = Rollout.empty(self.settings.num_steps, self.settings.num_envs, device)
        ended = defaultdict[str, list[float]](list)
        for step in range(self.settings.num_steps):
            with clock.part("environment"):
                seen = self.network.observe(self.encoding, episodes.batch)
                legal = self.encoding.legal_actions(episodes.batch)
            with clock.part("inference"):
                prepared, games = self.network.prepare(seen, legal), torch.from_numpy(legal.games).to(device)
                log_probs, _, values = self.policy(prepared, games)
                # The best of the log-probabilities with Gumbel noise is a sample of the policy.
                picked = argmax(
                    log_probs.cpu().numpy() + self.context.rng.gumbel(size=len(log_probs)), legal.offsets
                )
            with clock.part("environment"):
                stepped = episodes.step(legal.actions[picked], observe=False)
            rollout.observations.append(prepared)
            rollout.games.append(games)
            rollout.choices[step] = torch.from_numpy(picked)
            rollout.log_probs[step] = log_probs[rollout.choices[step]]
            rollout.values[step] = values
            rollout.rewards[step] = torch.tensor(stepped.rewards.astype(np.float32))  # MPS has no float64.
            rollout.dones[step] = torch.tensor(stepped.terminated)
            if stepped.finals:
                ended["win_rate"] += stepped.finals.won.tolist()
                ended["bottles_left"] += stepped.finals.bottles_left.tolist()
            self.steps, self.games = self.steps + len(picked), self.games + int(stepped.terminated.sum())

        with clock.part("inference"):
            rollout.values[-1] = self.network.values(self.network.observe(self.encoding, episodes.batch))
        return rollout, {name: float(np.mean(figures)) for name, figures in ended.items()}

    def update(self, rollout: Rollout) -> dict[str, float]:
        """Take gradient steps on the clipped objective, and return the mean of each loss."""
        settings = self.settings
        before, after = rollout.values[:-1], rollout.values[1:]
        advantages = gae(rollout.rewards, before, after, rollout.dones, settings.gamma, settings.gae_lambda)
        returns = advantages + before
        advantages = (advantages - advantages.mean()) / (advantages.std(correction=0) + 1e-8)

        logged = []
        self.network.train()
        for _ in range(settings.update_epochs):
            # A minibatch is one step of every game. Games are independent, and no observation is copied.
            for step in torch.randperm(settings.num_steps).tolist():
                log_probs, entropies, values = self.policy(rollout.observations[step], rollout.games[step])
                log_ratios = log_probs[rollout.choices[step]] - rollout.log_probs[step]
                errors = values - returns[step]
                losses = clipped_losses(log_ratios, advantages[step], errors, entropies, settings.clip_coef)
                loss = losses.total(settings.vf_coef, settings.ent_coef)
                descend(self.optimiser, loss, settings.max_grad_norm)
                logged.append(losses)
        return means_of(logged)

    def opponent_of(self, tensors: Tensors) -> Agent:
        return Snapshot(self.architecture.evaluator(tensors))

    def resize_games(self, turns: int | None, bottles: int | None) -> None:
        self.turns = turns
        self.episodes.change({"bottles": bottles} | ({"turns": turns} if turns else {}))

    @classmethod
    def defaults_in(cls, config: Config) -> dict[str, Any]:
        return {"width": WIDTHS["zero"]} if config.settings.network == "zero" else {}

    @classmethod
    def unused_settings(cls, config: Config) -> dict[str, str]:
        of_tables = ("opponents", "opponent_every") if config.players == 1 else ()
        return config.settings.unused() | dict.fromkeys(of_tables, "in the solo game")

    def warm_start(self, weights: Weights) -> None:
        super().warm_start(weights)
        if self.config.players > 1:
            self.league.begin_with(self.tensors())

    def state(self) -> tuple[Tensors, dict[str, Any]]:
        opponents, counts = self.league.state()
        return torch_state.pack(network=self.network, optimiser=self.optimiser) | opponents, counts

    def restore(self, state: tuple[Tensors, dict[str, Any]]) -> None:
        torch_state.unpack(state[0], network=self.network, optimiser=self.optimiser)
        if self.config.players > 1:
            self.league.restore(state)
