"""What `cnn` and `ppo` share: advantages (Schulman et al., 2016) and PPO's clipped objective (2017)."""

from typing import NamedTuple

import torch
from torch import Tensor


class Losses(NamedTuple):
    """Those of one minibatch, each a scalar."""

    policy_loss: Tensor
    value_loss: Tensor  # half the mean squared error
    entropy: Tensor
    approx_kl: Tensor
    clip_fraction: Tensor

    def total(self, value_weight: float, entropy_weight: float) -> Tensor:
        return self.policy_loss + value_weight * self.value_loss - entropy_weight * self.entropy


def gae(
    rewards: Tensor, values: Tensor, next_values: Tensor, dones: Tensor, gamma: float, gae_lambda: float
) -> Tensor:
    """The λ-return of each step, less its value. Every tensor has the shape (steps, games)."""
    advantages, following = torch.empty_like(rewards), torch.zeros_like(rewards[0])
    for step in reversed(range(len(rewards))):
        discount = gamma * (1 - dones[step])
        delta = rewards[step] + discount * next_values[step] - values[step]
        advantages[step] = following = delta + discount * gae_lambda * following
    return advantages


def clipped_losses(
    log_ratios: Tensor, advantages: Tensor, value_errors: Tensor, entropies: Tensor, clip: float
) -> Losses:
    """Each tensor has the shape (N,). A ratio is an action's probability now, over that when played."""
    ratios = log_ratios.exp()
    clipped = ratios.clamp(1 - clip, 1 + clip)
    return Losses(
        policy_loss=-torch.min(ratios * advantages, clipped * advantages).mean(),
        value_loss=0.5 * value_errors.square().mean(),
        entropy=entropies.mean(),
        approx_kl=(ratios - 1 - log_ratios).mean(),
        clip_fraction=(ratios != clipped).float().mean(),
    )


def descend(optimiser: torch.optim.Optimizer, loss: Tensor, max_norm: float) -> None:
    optimiser.zero_grad()
    loss.backward()
    torch.nn.utils.clip_grad_norm_(optimiser.param_groups[0]["params"], max_norm)
    optimiser.step()


@torch.no_grad()
def means_of(minibatches: list[Losses]) -> dict[str, float]:
    means = torch.stack([torch.stack(losses) for losses in minibatches]).mean(dim=0)
    return dict(zip(Losses._fields, means.tolist(), strict=True))
