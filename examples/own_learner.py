"""An algorithm of your own in `ink train`: REINFORCE, with a small network that scores each move's features.

    ink train examples/own_learner.toml --out runs/own
    ink eval runs/own@examples/own_learner.py:Reinforce heuristic

Needs the `train` extra. docs/own-learner.md explains its parts.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from pydantic import Field
from torch import nn

from ink_agents import Agent
from ink_agents.training import Config, Context, Learner, Settings, pack, unpack
from ink_env import Batch
from ink_env.features import FEATURE_NAMES

Tensors = dict[str, np.ndarray]


def new_network(width: int) -> nn.Module:
    return nn.Sequential(nn.Linear(len(FEATURE_NAMES), width), nn.ReLU(), nn.Linear(width, 1))


def move_logits(network: nn.Module, batch: Batch) -> torch.Tensor:
    """Shape (games, most legal moves): a logit for each legal move, and a very low one as padding."""
    counts = torch.from_numpy(np.diff(batch.legal_actions()[1]))
    legal = torch.arange(max(1, int(counts.max()))) < counts[:, None]
    scores = network(torch.from_numpy(batch.move_features()).to(next(network.parameters()))).cpu()
    return scores.new_full(legal.shape, -1e9).masked_scatter(legal, scores)


def actions_of(batch: Batch, choices: torch.Tensor) -> np.ndarray:
    """A finished game has no legal move, and ignores whichever action it gets."""
    actions, offsets = batch.legal_actions()
    return np.append(actions, 0).take(offsets[:-1] + choices.numpy(), mode="clip")


class BestMove(Agent):
    track = "features"

    def __init__(self, network: nn.Module) -> None:
        super().__init__("reinforce")
        self.network = network

    @torch.no_grad()
    def decide(self, batch: Batch, keys: np.ndarray) -> np.ndarray:
        return actions_of(batch, move_logits(self.network, batch).argmax(dim=1))


class ReinforceSettings(Settings):
    """The `[learner]` table of the config."""

    games: int = Field(32, ge=2, le=4096, description="games in one update")
    width: int = Field(32, ge=1, le=1024)
    learning_rate: float = Field(0.03, gt=0, le=1, description="at the start; it falls linearly to 0")
    gamma: float = Field(0.93, ge=0, le=1, description="the discount of each step")
    entropy: float = Field(0.02, ge=0, le=1, description="the weight of the entropy bonus")


class Reinforce(Learner):
    Settings = ReinforceSettings

    def __init__(self, config: Config, context: Context) -> None:
        super().__init__(config, context)
        self.network = new_network(self.settings.width).to(context.device)
        self.optimiser = torch.optim.Adam(self.network.parameters())

    def advance(self, progress: float, levels: Sequence[str]) -> dict[str, float]:
        """Play whole games, with a reward for each bottle, and take one gradient step."""
        settings, context = self.settings, self.context
        drawn = context.draw_levels(levels, settings.games)
        batch = Batch(settings.games, level=drawn, components=context.components)
        batch.deal(context.seeds.take(settings.games))
        steps = []
        while (playing := torch.from_numpy(~batch.over)).any():
            policy = torch.distributions.Categorical(
                logits=move_logits(self.network, batch), validate_args=False
            )
            choices, before = policy.sample(), batch.bottles_left[:, 0]
            batch.step(actions_of(batch, choices))
            reward = torch.from_numpy(before - batch.bottles_left[:, 0]).float()
            steps.append((playing, policy.log_prob(choices), policy.entropy(), reward))
        played, log_probabilities, entropies, returns = map(torch.stack, zip(*steps, strict=True))

        with context.clock.part("learning"):
            for step in reversed(range(len(returns) - 1)):
                returns[step] += settings.gamma * returns[step + 1]
            baselines = returns.sum(dim=1, keepdim=True) / played.sum(dim=1, keepdim=True)
            advantages = (returns - baselines)[played]
            gain = log_probabilities[played] * advantages / (advantages.std() + 1e-8)
            self.optimiser.param_groups[0]["lr"] = settings.learning_rate * (1 - progress)
            self.optimiser.zero_grad()
            (-gain.mean() - settings.entropy * entropies[played].mean()).backward()
            self.optimiser.step()
        self.steps += int(played.sum())
        self.games += settings.games
        return {"win_rate": float(batch.winners.mean()), "bottles_left": float(batch.bottles_left.mean())}

    def weights(self) -> tuple[Tensors, dict[str, Any]]:
        return pack(network=self.network), {"width": self.settings.width}

    @classmethod
    def load_agent(cls, tensors: Tensors, settings: dict[str, Any]) -> Agent:
        network = new_network(settings["width"])
        unpack(tensors, network=network)
        return BestMove(network)

    def state(self) -> tuple[Tensors, dict[str, Any]]:
        return pack(network=self.network, optimiser=self.optimiser), {}

    def restore(self, state: tuple[Tensors, dict[str, Any]]) -> None:
        unpack(state[0], network=self.network, optimiser=self.optimiser)
