"""Stock MaskablePPO on the plain observation, with no glue code. Needs the `train` extra.

It learns little in minutes, because InkSolo-v0 shows the game as byte codes. InkDraft-v0, InkMini-v0 and
InkGrid-v0 are made for a network to learn from: libraries/with_sb3.py trains MaskablePPO on InkMini-v0.
"""

import argparse

from sb3_contrib import MaskablePPO

import ink_agents
from ink_env.seeds import TRAINING_START

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--steps", type=int, default=100_000)
parser.add_argument("--games", type=int, default=200, help="to evaluate on")
args = parser.parse_args()

envs = ink_agents.make_vec_env(num_envs=16, level="principiante", reward="bottles")
# The buffer holds each mask as thousands of floats, so keep rollouts short. Discounting would punish bonuses.
model = MaskablePPO("MlpPolicy", envs, n_steps=64, batch_size=256, n_epochs=4, gamma=1.0, seed=0, verbose=1)
envs.seed(TRAINING_START)  # apart from the deals of every benchmark
model.learn(args.steps, log_interval=10)

[result] = ink_agents.evaluate(ink_agents.from_sb3(model), level="principiante", games=args.games)["results"]
print(f"won {result['wins']} of {args.games} games, with {result['mean_bottles_left']:.1f} bottles left")
