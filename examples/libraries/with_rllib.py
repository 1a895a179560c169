"""Train with RLlib's PPO on InkMini-v0, save the network, and benchmark it.

It uses RLlib's env runner and PPO learner in this process, so Ray itself is never started.
"""

import os
from collections import deque

# Else a call such as `build_algo` starts Ray unasked, open to the network. Ray reads this on import.
os.environ["RAY_ENABLE_AUTO_CONNECT"] = "0"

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
from ray.rllib.algorithms.ppo import PPOConfig
from ray.rllib.core import DEFAULT_MODULE_ID, Columns
from ray.rllib.core.rl_module import RLModuleSpec
from ray.rllib.core.rl_module.apis import ValueFunctionAPI
from ray.rllib.core.rl_module.torch import TorchRLModule
from ray.rllib.env.single_agent_env_runner import SingleAgentEnvRunner
from safetensors.torch import save_file

import ink_agents
from ink_env.envs.wrappers import VectorMaskInObservation
from ink_env.seeds import TRAINING_START

WEIGHTS = "rllib.safetensors"


class GridModule(TorchRLModule, ValueFunctionAPI):
    def setup(self):
        self.network = ink_agents.GridNetwork()

    def _forward(self, batch, **kwargs):
        logits, _ = self.network(batch[Columns.OBS]["observations"])
        is_illegal = batch[Columns.OBS]["action_mask"] == 0
        return {Columns.ACTION_DIST_INPUTS: logits.masked_fill(is_illegal, ILLEGAL)}

    def compute_values(self, batch, embeddings=None):
        return self.network(batch[Columns.OBS]["observations"])[1]


def make_envs(config):
    batch = gymnasium.make_vec(TASK, config["num_envs"], level="principiante", window=WINDOW)
    batch.reset(seed=TRAINING_START)  # apart from the deals of every benchmark
    return VectorMaskInObservation(batch, "rllib")


def train(steps):
    torch.manual_seed(0)
    np.random.seed(0)
    returns = deque(maxlen=100)

    def note_return(episode, prev_episode_chunks, **_):
        returns.append(sum(chunk.get_return() for chunk in [*prev_episode_chunks, episode]))

    config = (
        PPOConfig()
        .environment(make_envs)
        .env_runners(
            num_env_runners=0, num_envs_per_env_runner=ENVS, gym_env_vectorize_mode="vector_entry_point"
        )
        .callbacks(on_episode_end=note_return)
        .rl_module(rl_module_spec=RLModuleSpec(GridModule))
        .training(
            lr=0.003,
            gamma=1.0,
            lambda_=0.75,
            entropy_coeff=0.01,
            use_kl_loss=False,
            grad_clip=0.5,
        )
    )
    runner = SingleAgentEnvRunner(config=config)
    learner = config.build_learner(spaces=runner.get_spaces())
    module = learner.module[DEFAULT_MODULE_ID]
    for played in range(ROLLOUT, steps + ROLLOUT, ROLLOUT):
        runner.module.set_state(module.get_state())
        learner.update(
            episodes=runner.sample(num_timesteps=ROLLOUT),
            timesteps={"num_env_steps_sampled_lifetime": played},
            num_epochs=1,
            minibatch_size=MINIBATCH,
            shuffle_batch_per_epoch=True,
        )
        show_progress(played, np.mean(returns or 0))
    runner.stop()
    return module.network


def agent():
    return SavedNetwork(WEIGHTS)


if __name__ == "__main__":
    options = parse_options(__doc__)
    save_file(train(options.steps).state_dict(), WEIGHTS)
    benchmark(agent(), options.games)
