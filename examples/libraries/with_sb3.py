"""Train sb3-contrib's MaskablePPO on InkMini-v0, save the network, and benchmark it.

MaskablePPO asks the environment for `action_masks()`, so it needs no wrapper.
"""

import numpy as np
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
from sb3_contrib import MaskablePPO

import ink_agents
from ink_env.seeds import TRAINING_START

WEIGHTS = "sb3.safetensors"


def train(steps):
    envs = ink_agents.make_vec_env(ENVS, env=TASK, level="principiante", window=WINDOW)
    model = MaskablePPO(
        ink_agents.GridPolicy,
        envs,
        n_steps=ROLLOUT // ENVS,
        batch_size=MINIBATCH,
        n_epochs=1,
        learning_rate=0.003,
        gamma=1.0,
        gae_lambda=0.75,
        ent_coef=0.01,
        seed=0,
    )
    envs.seed(TRAINING_START)  # apart from the deals of every benchmark
    while model.num_timesteps < steps:
        model.learn(4 * ROLLOUT, reset_num_timesteps=False)
        show_progress(model.num_timesteps, np.mean([game["r"] for game in model.ep_info_buffer]))
    return model.policy.network


def agent():
    return SavedNetwork(WEIGHTS)


if __name__ == "__main__":
    options = parse_options(__doc__)
    save_file(train(options.steps).state_dict(), WEIGHTS)
    benchmark(agent(), options.games)
