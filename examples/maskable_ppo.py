"""Stock MaskablePPO on the plain observation, with no glue code. Needs the `train` extra.

It runs, but it learns little in minutes: doing better from this observation is an open challenge.
"""

import argparse

import numpy as np
from sb3_contrib import MaskablePPO

import ink_agents
from ink_agents.evaluation.play import play_games
from ink_env.seeds import TRAINING_START

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--steps", type=int, default=100_000)
parser.add_argument("--games", type=int, default=200, help="to evaluate on")
args = parser.parse_args()

envs = ink_agents.make_vec_env(num_envs=16, level="principiante", reward="bottles")
# The buffer holds each mask as thousands of floats, so keep rollouts short. Discounting would punish bonuses.
model = MaskablePPO("MlpPolicy", envs, n_steps=64, batch_size=256, n_epochs=4, gamma=1.0, seed=0, verbose=1)
envs.seed(TRAINING_START)  # SB3 has just set seeds 0 to 15, which are benchmark deals
model.learn(args.steps, log_interval=10)

outcomes = play_games(ink_agents.from_sb3(model), np.arange(args.games), level="principiante")
print(f"won {outcomes.won.sum()} of {args.games} games, with {outcomes.bottles_left.mean():.1f} bottles left")
