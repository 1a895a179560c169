"""PPO (Schulman et al., 2017) with generalised advantage estimation, on `InkGrid-v0`, from reward alone."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from ink_agents.agent import Agent
from ink_agents.algorithms.cnn.agent import DESIGN, CnnAgent, width_of
from ink_agents.algorithms.cnn.network import GridNetwork, Prepared
from ink_agents.algorithms.cnn.settings import CnnSettings
from ink_agents.algorithms.policy_gradient import clipped_losses, descend, gae, means_of
from ink_agents.planning.ranks import argmax
from ink_agents.training import torch_state
from ink_agents.training.config.schema import Config
from ink_agents.training.devices import check_memory, flushed_denormals
from ink_agents.training.learner import Context, Learner
from ink_agents.weights import Tensors, Weights
from ink_env import Episodes, Task
from ink_env.encodings import GridEncoding
from ink_env.ids import GRID

OBSERVATION_BYTES = 24_000  # about
CHANNEL_BYTES = 2400  # about what backpropagation keeps for each game and channel


class Rollout(NamedTuple):
    """Each list has an entry for each step, and each tensor the shape (num_steps, num_envs)."""

    observations: list[Prepared]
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


class CnnLearner(Learner):
    settings: CnnSettings
    env = GRID
    takes_reward = takes_several_sets = True

    def __init__(self, config: Config, context: Context) -> None:
        super().__init__(config, context)
        self.network = GridNetwork(self.settings.width).to(context.device)
        self.optimiser = torch.optim.Adam(self.network.parameters(), eps=1e-5, betas=(0.9, 0.99), fused=True)
        settings, self.encoding = self.settings, GridEncoding()
        each = OBSERVATION_BYTES * settings.num_steps + CHANNEL_BYTES * settings.width
        check_memory(each * settings.num_envs, context.device, "cnn.num_envs, num_steps and width")
        task = Task.of(GRID, reward=context.reward, gamma=settings.gamma, components=context.sets)
        self.episodes = Episodes(task, settings.num_envs, autoreset_mode="same_step", threads=context.threads)
        self.turns: int | None = None

    @flushed_denormals()
    def advance(self, progress: float, levels: Sequence[str]) -> dict[str, float]:
        if self.turns is None:
            self.episodes.change({"level": list(levels)})
        learning_rate = self.optimiser.param_groups[0]["lr"] = self.settings.learning_rate * (1 - progress)
        rollout, episodes = self.collect()
        with self.context.clock.part("learning"):
            losses = self.update(rollout)
        return episodes | losses | {"learning_rate": learning_rate}

    def policy(self, observations: Prepared, games: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The log-probability (L,) of each legal action, and each game's entropy and value (N,)."""
        logits, values = self.network.score(observations)
        zeros = torch.zeros_like(values)
        highest = zeros.scatter_reduce(0, games, logits.detach(), "amax", include_self=False)
        logits = logits - highest.index_select(0, games)
        log_probs = logits - zeros.index_add(0, games, logits.exp()).log().index_select(0, games)
        return log_probs, -zeros.index_add(0, games, log_probs.exp() * log_probs), values

    @torch.no_grad()
    def collect(self) -> tuple[Rollout, dict[str, float]]:
        """Play `num_steps` steps. Also returns the results of the games that ended."""
        clock, device, episodes = self.context.clock, self.context.device, self.episodes
        if not episodes.started:
            episodes.reset(int(self.context.seeds.take(1)[0]))
        rollout = Rollout.empty(self.settings.num_steps, self.settings.num_envs, device)
        ended = defaultdict[str, list[float]](list)
        for step in range(self.settings.num_steps):
            with clock.part("environment"):
                seen, legal = (
                    self.encoding.observe_sparse(episodes.batch),
                    self.encoding.legal_actions(episodes.batch),
                )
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
            rollout.rewards[step] = torch.tensor(stepped.rewards)
            rollout.dones[step] = torch.tensor(stepped.terminated)
            if stepped.finals:
                ended["win_rate"] += stepped.finals.won.tolist()
                ended["bottles_left"] += stepped.finals.bottles_left.tolist()
            self.steps, self.games = self.steps + len(picked), self.games + int(stepped.terminated.sum())

        with clock.part("inference"):
            rollout.values[-1] = self.network.values(self.encoding.observe_sparse(episodes.batch))
        return rollout, {name: float(np.mean(figures)) for name, figures in ended.items()}

    def update(self, rollout: Rollout) -> dict[str, float]:
        """Take gradient steps on the clipped objective, and return the mean of each loss."""
        settings = self.settings
        before, after = rollout.values[:-1], rollout.values[1:]
        advantages = gae(rollout.rewards, before, after, rollout.dones, settings.gamma, settings.gae_lambda)
        returns = advantages + before
        advantages = (advantages - advantages.mean()) / (advantages.std(correction=0) + 1e-8)

        logged = []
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

    @classmethod
    def load_agent(cls, tensors: Tensors, settings: dict[str, Any]) -> Agent:
        return CnnAgent(tensors)

    def resize_games(self, turns: int | None, bottles: int | None) -> None:
        self.turns = turns
        self.episodes.change({"bottles": bottles} | ({"turns": turns} if turns else {}))

    @classmethod
    def shape_of(cls, weights: Weights) -> dict[str, Any]:
        return {"width": width_of(weights)}

    def warm_start(self, weights: Weights) -> None:
        torch_state.load_weights_into(self.network, weights)

    def weights(self) -> tuple[Tensors, dict[str, Any]]:
        tensors = {name: tensor.cpu().numpy().copy() for name, tensor in self.network.state_dict().items()}
        return tensors, {"design": DESIGN}

    def state(self) -> tuple[Tensors, dict[str, Any]]:
        return torch_state.pack(network=self.network, optimiser=self.optimiser), {}

    def restore(self, state: tuple[Tensors, dict[str, Any]]) -> None:
        torch_state.unpack(state[0], network=self.network, optimiser=self.optimiser)
