"""Train a stock Stable-Baselines3 learner on one environment for each seed, and benchmark the group.

    python scripts/baselines.py InkDraft-v0 PPO --out runs/draft-ppo

Each seed gets a folder with a log that scripts/plot_curves.py can draw. Needs the `train` extra.
"""

import argparse
import json
import time
from pathlib import Path
from typing import Any

import numpy as np
from sb3_contrib import MaskablePPO
from stable_baselines3 import A2C, DQN, PPO
from stable_baselines3.common.callbacks import BaseCallback

import ink_agents
from ink_agents.evaluation.terminal import benchmark_text
from ink_agents.matches.loop import play_games
from ink_agents.matches.tasks import task_for
from ink_agents.runs import METRICS
from ink_env._io.files import write_atomic
from ink_env.ids import ENVS
from ink_env.seeds import VALIDATION_START

LEARNERS: dict[str, Any] = {"PPO": PPO, "DQN": DQN, "A2C": A2C, "MaskablePPO": MaskablePPO}
LEVEL = "principiante"


class Validation(BaseCallback):
    """Plays the same validation deals at evenly spaced points of the run."""

    def __init__(self, env: str, every: int, games: int) -> None:
        super().__init__()
        self.env, self.every, self.games = env, every, games
        self.rows: list[dict[str, float]] = []
        self.began = time.process_time()

    def _on_step(self) -> bool:
        if self.num_timesteps >= self.every * len(self.rows):
            seconds = time.process_time() - self.began
            agent = ink_agents.from_sb3(self.model)
            task = task_for([agent], self.env, level=LEVEL)
            outcomes = play_games(agent, VALIDATION_START + np.arange(self.games), task)
            row = {f"validation/{LEVEL}/win_rate": float(outcomes.won.mean())}
            self.rows.append({"steps": self.num_timesteps, "seconds": seconds, **row})
            self.began = time.process_time() - seconds
        return True


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("env", choices=ENVS)
    parser.add_argument("learner", choices=LEARNERS)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--steps", type=int, default=200_000)
    parser.add_argument("--envs", type=int, default=8, help="games at once (default: 8)")
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3])
    parser.add_argument("--games", type=int, default=2000, help="test deals (default: 2000)")
    args = parser.parse_args()

    agents = {}
    for seed in args.seeds:
        envs = ink_agents.make_vec_env(args.envs, env=args.env)
        policy = ink_agents.GridPolicy if ENVS[args.env]["encoding"] == "grid" else "MlpPolicy"
        model = LEARNERS[args.learner](policy, envs, seed=seed, device="cpu")
        validation = Validation(args.env, max(args.steps // 10, 1), min(args.games, 200))
        model.learn(args.steps, validation)
        folder = args.out / f"seed-{seed}"
        folder.mkdir(parents=True, exist_ok=True)
        write_atomic(folder / METRICS, "".join(json.dumps(row) + "\n" for row in validation.rows))
        print(
            f"seed {seed}: {model.num_timesteps:,} steps, {validation.rows[-1]['seconds']:.0f} s of CPU",
            flush=True,
        )
        agents[f"seed {seed}"] = ink_agents.from_sb3(model)
    groups = {args.learner: list(agents)} if len(agents) > 1 else None
    print(
        benchmark_text(
            ink_agents.evaluate(agents, env=args.env, level=LEVEL, games=args.games, groups=groups)
        )
    )


if __name__ == "__main__":
    main()
