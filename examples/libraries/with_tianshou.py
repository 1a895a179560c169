"""Train Tianshou's PPO on InkMini-v0, save the network, and benchmark it."""

from collections import deque

import gymnasium
import numpy as np
import torch
from common import (
    ENVS,
    ILLEGAL,
    MINIBATCH,
    ROLLOUT,
    TASK,
    WINDOW,
    SavedNetwork,
    benchmark,
    parse_options,
    show_progress,
)
from safetensors.torch import save_file
from tianshou.algorithm import PPO
from tianshou.algorithm.modelfree.reinforce import ProbabilisticActorPolicy
from tianshou.algorithm.optim import AdamOptimizerFactory
from tianshou.data import Collector, VectorReplayBuffer
from tianshou.env import DummyVectorEnv
from tianshou.utils.torch_utils import policy_within_training_step

import ink_agents
from ink_env.envs.wrappers import MaskInObservation
from ink_env.seeds import TRAINING_START

WEIGHTS = "tianshou.safetensors"


class Critic(torch.nn.Module):
    def __init__(self, network):
        super().__init__()
        self.network = network

    def forward(self, seen):
        return self.network(tensors(seen.obs))[1]


class Actor(torch.nn.Module):
    """Tianshou's DQN applies the mask by itself, but its PPO leaves that to the actor."""

    def __init__(self, network):
        super().__init__()
        self.network = network

    def forward(self, seen, state=None, info=None):
        logits, _ = self.network(tensors(seen.obs))
        return logits.masked_fill(~torch.as_tensor(seen.mask), ILLEGAL), state


def tensors(observations):
    return {name: torch.as_tensor(part) for name, part in observations.items()}


def make_env():
    return MaskInObservation(gymnasium.make(TASK, level="principiante", window=WINDOW), "tianshou")


def train(steps):
    torch.manual_seed(0)
    np.random.seed(0)  # Tianshou shuffles with NumPy's global generator
    envs = DummyVectorEnv([make_env] * ENVS)
    envs.seed(TRAINING_START)  # apart from the deals of every benchmark

    network = ink_agents.GridNetwork()
    policy = ProbabilisticActorPolicy(
        actor=Actor(network),
        dist_fn=lambda logits: torch.distributions.Categorical(logits=logits),
        action_space=envs.action_space[0],
        action_scaling=False,
    )
    ppo = PPO(
        policy=policy,
        critic=Critic(network),
        optim=AdamOptimizerFactory(lr=0.003),
        gamma=1.0,
        gae_lambda=0.75,
        max_grad_norm=0.5,
    )

    collector = Collector(ppo, envs, VectorReplayBuffer(ROLLOUT, ENVS))
    collector.reset()
    returns = deque(maxlen=100)
    while collector.collect_step < steps:
        with policy_within_training_step(policy):
            returns.extend(collector.collect(n_step=ROLLOUT).returns)
            ppo.update(collector.buffer, batch_size=MINIBATCH, repeat=1)
        collector.reset_buffer(keep_statistics=True)
        show_progress(collector.collect_step, np.mean(returns or 0))
    return network


def agent():
    return SavedNetwork(WEIGHTS)


if __name__ == "__main__":
    options = parse_options(__doc__)
    save_file(train(options.steps).state_dict(), WEIGHTS)
    benchmark(agent(), options.games)
