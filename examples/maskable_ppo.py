"""Stock MaskablePPO with `GridPolicy` on the whole game, and a benchmark of it. Needs the `train` extra."""

import argparse

from sb3_contrib import MaskablePPO

import ink_agents

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--steps", type=int, default=400_000)
parser.add_argument("--games", type=int, default=2000, help="to evaluate on")
args = parser.parse_args()

envs = ink_agents.make_vec_env(128, env="InkGrid-v0", level="principiante")
model = MaskablePPO(
    ink_agents.GridPolicy,
    envs,
    n_steps=16,
    batch_size=256,
    n_epochs=1,
    learning_rate=lambda left: 0.004 * max(left, 0),
    gamma=1.0,
    gae_lambda=0.65,
    ent_coef=0.02,
    vf_coef=1.0,
    max_grad_norm=1.0,
    seed=0,
    verbose=1,
)
model.learn(args.steps, log_interval=20)

report = ink_agents.evaluate(model, env="InkGrid-v0", level="principiante", games=args.games)
[result] = report["results"]
print(f"won {result['wins']} of {args.games} games, with {result['mean_bottles_left']:.1f} bottles left")
