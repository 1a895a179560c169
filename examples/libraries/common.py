"""What the four examples share: the task, the budget, the curve, and the agent that `ink eval` plays."""

import argparse

import numpy as np
import torch
from safetensors.torch import load_file

import ink_agents
from ink_env.encodings import GridEncoding

TASK = "InkMini-v0"
WINDOW = 10  # squares a side; four bottles need little room, and a small window trains faster
ENVS = 32
ROLLOUT = 512  # steps between updates, in all the games together
MINIBATCH = 128
ILLEGAL = -1e8  # the logit of a masked action; -inf would make the entropy NaN


def parse_options(description):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--steps", type=int, default=40 * ROLLOUT)
    parser.add_argument("--games", type=int, default=1000, help="to benchmark on")
    return parser.parse_args()


def show_progress(steps, mean_return):
    """One line of the curve. A game returns a quarter for each bottle, and 1 more for a win."""
    if steps % (4 * ROLLOUT) == 0:
        print(f"{steps:7,} steps  mean return {mean_return:.2f}  {'#' * round(25 * mean_return)}", flush=True)


class SavedNetwork:
    """An agent that plays the legal action which a saved `GridNetwork` likes best."""

    encoding = GridEncoding(WINDOW)  # a benchmark gives it the observations that it learned from

    def __init__(self, path):
        self.network = ink_agents.GridNetwork()
        self.network.load_state_dict(load_file(path))

    @torch.no_grad()
    def act(self, observations, masks):
        logits, _ = self.network({name: torch.as_tensor(part) for name, part in observations.items()})
        return np.where(masks, logits.numpy(), -np.inf).argmax(axis=1)


def benchmark(agent, games):
    """What `ink eval FILE:agent --env InkMini-v0 --level principiante` measures."""
    [result] = ink_agents.evaluate(agent, env=TASK, level="principiante", games=games)["results"]
    low, high = result["interval"]
    print(f"won {result['wins']} of {games} games (95% interval {low:.1%} to {high:.1%})")
