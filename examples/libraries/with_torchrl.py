"""Train with TorchRL's collector, GAE and PPO loss on InkMini-v0, save the network, and benchmark it."""

from collections import deque

import gymnasium
import numpy as np
import torch
from common import (
    ENVS,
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
from tensordict.nn import TensorDictModule
from torchrl.collectors import Collector
from torchrl.envs import GymWrapper, RewardSum
from torchrl.modules import MaskedCategorical, ProbabilisticActor
from torchrl.objectives import ClipPPOLoss
from torchrl.objectives.value import GAE

import ink_agents
from ink_env.envs.wrappers import VectorMaskInObservation
from ink_env.seeds import TRAINING_START

WEIGHTS = "torchrl.safetensors"
PARTS = ["planes", "offers", "vector"]


class Heads(torch.nn.Module):
    """The network, for batches of any shape: TorchRL's have a dimension for time."""

    def __init__(self, network):
        super().__init__()
        self.network = network

    def forward(self, *parts):
        shape = parts[-1].shape[:-1]
        rows = {name: part.flatten(0, len(shape) - 1) for name, part in zip(PARTS, parts, strict=True)}
        logits, values = self.network(rows)
        return logits.view(*shape, -1), values.view(*shape, 1)


def train(steps):
    # TorchRL resets the games that have ended by itself.
    batch = gymnasium.make_vec(TASK, ENVS, level="principiante", window=WINDOW, autoreset_mode="disabled")
    envs = GymWrapper(VectorMaskInObservation(batch, "torchrl"), categorical_action_encoding=True)
    envs.set_seed(TRAINING_START)  # apart from the deals of every benchmark
    torch.manual_seed(0)

    network = ink_agents.GridNetwork()
    actor = ProbabilisticActor(
        TensorDictModule(Heads(network), PARTS, ["logits", "_"]),
        in_keys={"logits": "logits", "mask": "action_mask"},
        distribution_class=MaskedCategorical,
        return_log_prob=True,
    )
    critic = TensorDictModule(Heads(network), PARTS, ["_", "state_value"])
    # The network's shapes depend on the position, which vmap does not allow.
    advantages = GAE(gamma=1.0, lmbda=0.75, value_network=critic, deactivate_vmap=True)
    ppo = ClipPPOLoss(actor, critic, entropy_coeff=0.01, normalize_advantage=True, functional=False)
    optimizer = torch.optim.Adam(network.parameters(), lr=0.003)

    envs = envs.append_transform(RewardSum())
    collector = Collector(envs, actor, frames_per_batch=ROLLOUT, auto_register_policy_transforms=False)
    returns = deque(maxlen=100)
    for played, rollout in zip(range(ROLLOUT, steps + ROLLOUT, ROLLOUT), collector, strict=False):
        with torch.no_grad():
            rows = advantages(rollout).reshape(-1)
        for chosen in torch.randperm(ROLLOUT).split(MINIBATCH):
            losses = ppo(rows[chosen])
            optimizer.zero_grad()
            (losses["loss_objective"] + losses["loss_critic"] + losses["loss_entropy"]).backward()
            torch.nn.utils.clip_grad_norm_(network.parameters(), 0.5)
            optimizer.step()
        returns.extend(rows["next", "episode_reward"][rows["next", "done"]].tolist())
        show_progress(played, np.mean(returns or 0))
    collector.shutdown()
    return network


def agent():
    return SavedNetwork(WEIGHTS)


if __name__ == "__main__":
    options = parse_options(__doc__)
    save_file(train(options.steps).state_dict(), WEIGHTS)
    benchmark(agent(), options.games)
