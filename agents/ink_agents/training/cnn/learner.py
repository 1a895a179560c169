"""PPO (Schulman et al., 2017) with generalised advantage estimation, on `InkGrid-v0`, from reward alone."""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import gymnasium
import numpy as np
import torch
from torch import Tensor
from torch.distributions import Categorical

from ink_agents.networks.grid import GridNetwork
from ink_agents.players.base import Agent
from ink_agents.players.cnn import DESIGN, CnnAgent, width_of
from ink_agents.training import torch_state
from ink_agents.training.cnn.settings import CnnSettings
from ink_agents.training.config.schema import Config
from ink_agents.training.devices import check_memory
from ink_agents.training.learner import Context, Learner
from ink_agents.training.policy_gradient import clipped_losses, descend, gae, means_of
from ink_agents.weights import Tensors, Weights
from ink_env.ids import GRID

NO_ACTION = -1
CHANNEL_BYTES = 2400  # about what backpropagation keeps for each game and channel


class Rollout(NamedTuple):
    """Each tensor begins with the axes (num_steps, num_envs)."""

    observations: dict[str, Tensor]
    legal: list[Tensor]  # for each step, shape (num_envs, most legal), padded with NO_ACTION
    choices: Tensor  # the place in `legal` of the action that was played
    log_probs: Tensor
    values: Tensor  # with one more step, to bootstrap from
    rewards: Tensor
    dones: Tensor


class CnnLearner(Learner):
    settings: CnnSettings
    env = GRID
    takes_reward = takes_several_sets = True

    def __init__(self, config: Config, context: Context) -> None:
        super().__init__(config, context)
        self.network = GridNetwork(self.settings.width).to(context.device)
        self.optimiser = torch.optim.Adam(self.network.parameters(), eps=1e-5, betas=(0.9, 0.99), fused=True)
        envs: Any = gymnasium.make_vec(
            self.env,
            self.settings.num_envs,
            reward=context.reward or "bottles",
            gamma=self.settings.gamma,
            components=context.sets,
            autoreset_mode="same_step",
            dense_masks=False,
            threads=context.threads,
        )
        self.envs, shape = envs, (self.settings.num_steps, self.settings.num_envs)
        frame = sum(4 * math.prod(space.shape) for space in envs.single_observation_space.values())
        each = frame * self.settings.num_steps + CHANNEL_BYTES * self.settings.width
        check_memory(each * self.settings.num_envs, context.device, "cnn.num_envs, num_steps and width")
        self.observations = {
            name: torch.empty(*shape, *space.shape, device=context.device)
            for name, space in envs.single_observation_space.items()
        }
        self.next_observation: dict[str, np.ndarray] | None = None
        self.turns: int | None = None

    def advance(self, progress: float, levels: Sequence[str]) -> dict[str, float]:
        if self.turns is None:
            self.envs.set_level(list(levels))
        learning_rate = self.optimiser.param_groups[0]["lr"] = self.settings.learning_rate * (1 - progress)
        rollout, episodes = self.collect()
        with self.context.clock.part("learning"):
            losses = self.update(rollout)
        return episodes | losses | {"learning_rate": learning_rate}

    def policy(self, observations: dict[str, Tensor], legal: Tensor) -> tuple[Categorical, Tensor]:
        """The distribution over each game's legal actions, which is far cheaper than masking all of them."""
        logits, values = self.network(observations)
        logits = logits.gather(1, legal.clamp(min=0)).masked_fill(legal == NO_ACTION, -1e9)
        return Categorical(logits=logits, validate_args=False), values

    @torch.no_grad()
    def collect(self) -> tuple[Rollout, dict[str, float]]:
        """Play `num_steps` steps. Also returns the results of the games that ended."""
        clock, device = self.context.clock, self.context.device
        if self.next_observation is None:
            self.next_observation = self.envs.reset(seed=int(self.context.seeds.take(1)[0]))[0]
        steps, ended = [], defaultdict[str, list[float]](list)
        for step in range(self.settings.num_steps):
            with clock.part("environment"):
                legal = _padded(*self.envs.legal_actions()).to(device)
            with clock.part("inference"):
                seen = {
                    name: stored[step].copy_(torch.from_numpy(self.next_observation[name]))
                    for name, stored in self.observations.items()
                }
                distribution, values = self.policy(seen, legal)
                choices = distribution.sample()
                actions = legal.gather(1, choices[:, None]).squeeze(1).cpu().numpy()
            with clock.part("environment"):
                self.next_observation, rewards, dones, _, infos = self.envs.step(actions)
            outcome = (torch.tensor(each, dtype=torch.float32, device=device) for each in (rewards, dones))
            steps.append((legal, choices, distribution.log_prob(choices), values, *outcome))
            if dones.any():
                ended["win_rate"] += infos["final_info"]["is_success"][dones].tolist()
                ended["bottles_left"] += infos["final_info"]["bottles_left"][dones].tolist()
            self.steps, self.games = self.steps + len(dones), self.games + int(dones.sum())

        with clock.part("inference"):
            last = {name: torch.from_numpy(array).to(device) for name, array in self.next_observation.items()}
            last_values = self.network(last)[1]
        legal, choices, log_probs, values, rewards, dones = zip(*steps, strict=True)
        stacked = map(torch.stack, (choices, log_probs, (*values, last_values), rewards, dones))
        results = {name: float(np.mean(figures)) for name, figures in ended.items()}
        return Rollout(self.observations, list(legal), *stacked), results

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
                seen = {name: stored[step] for name, stored in rollout.observations.items()}
                distribution, values = self.policy(seen, rollout.legal[step])
                log_ratios = distribution.log_prob(rollout.choices[step]) - rollout.log_probs[step]
                errors, entropies = values - returns[step], distribution.entropy()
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
        self.envs.set_bottles(bottles)
        if turns is not None:
            self.envs.set_turns(turns)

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


def _padded(actions: np.ndarray, offsets: np.ndarray) -> Tensor:
    counts = np.diff(offsets)
    legal = np.full((len(counts), counts.max()), NO_ACTION)
    legal[np.arange(counts.max()) < counts[:, None]] = actions
    return torch.from_numpy(legal)
