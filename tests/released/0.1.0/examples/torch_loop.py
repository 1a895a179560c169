"""A plain torch loop on the vector env: REINFORCE, with a policy that scores each legal move's features.

Needs the `train` extra.
"""

import argparse

import gymnasium
import numpy as np
import torch

from ink_env.seeds import TRAINING_START

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--steps", type=int, default=300_000)
parser.add_argument("--envs", type=int, default=64)
args = parser.parse_args()

torch.manual_seed(0)
torch.set_num_threads(1)
envs = gymnasium.make_vec(
    "ink_env:InkSolo-v0", args.envs, reward="bottles", autoreset_mode="disabled", dense_masks=False
)
envs.reset(seed=TRAINING_START)  # away from the benchmark's deals
feature_count = envs.unwrapped.batch.move_features().shape[1]
policy = torch.nn.Sequential(torch.nn.Linear(feature_count, 32), torch.nn.ReLU(), torch.nn.Linear(32, 1))
optimiser = torch.optim.Adam(policy.parameters(), lr=0.02)


def choose() -> tuple[np.ndarray, torch.Tensor]:
    """An action for each env, and its log-probability. The softmax covers the legal moves only."""
    batch = envs.unwrapped.batch
    actions, offsets = batch.legal_actions()
    counts = torch.from_numpy(np.diff(offsets))
    legal = torch.arange(counts.max()) < counts[:, None]
    scores = policy(torch.from_numpy(batch.move_features()))
    choices = torch.distributions.Categorical(
        logits=torch.full(legal.shape, -1e9).masked_scatter(legal, scores)
    )
    chosen = choices.sample()
    # A finished game has no legal move, and ignores whichever it gets.
    return actions.take(offsets[:-1] + chosen.numpy(), mode="clip"), choices.log_prob(chosen)


steps = 0
while steps < args.steps:
    envs.reset()
    playing = np.ones(args.envs, bool)
    log_probabilities, rewards = [], []
    while playing.any():
        actions, log_probability = choose()
        _, reward, terminated, _, info = envs.step(actions)
        log_probabilities.append(log_probability * torch.from_numpy(playing))
        rewards.append(reward * playing)
        steps += playing.sum()
        playing = playing & ~terminated

    returns = torch.tensor(np.array(rewards)).flip(0).cumsum(0).flip(0)
    advantages = returns - returns.mean(dim=1, keepdim=True)
    optimiser.zero_grad()
    (-(torch.stack(log_probabilities) * advantages).sum(dim=0).mean()).backward()
    optimiser.step()
    bottles, won = info["bottles_left"].mean(), info["is_success"].mean()
    print(f"{steps:9,} steps: {bottles:4.1f} bottles left, {won:.0%} won")
