"""Expert iteration with a small network of your own: python examples/own_planner.py [ROUNDS]

It learns `InkMini-v0`. The search makes each move, and the network learns to do as the search did.
"""

import sys

import numpy as np
import torch
from torch import nn

import ink_agents
import ink_env
from ink_agents.planning import Search
from ink_env.encodings import GridEncoding as Grid
from ink_env.seeds import TRAINING_START

GAMES, STEPS, WIDTH, WINDOW = 64, 8, 32, 10


class Network(nn.Module):
    def __init__(self):
        super().__init__()
        self.board = nn.Sequential(nn.Conv2d(len(Grid.PLANES), WIDTH, 1), nn.ReLU())
        self.on_board = nn.Conv2d(WIDTH, len(Grid.ACTION_PLANES), 4, padding=2)
        self.offer = nn.Sequential(nn.Linear(len(Grid.OFFER_FEATURES), 8), nn.ReLU(), nn.Flatten())
        self.trunk = nn.Sequential(nn.Linear(WIDTH + 8 * len(Grid.OFFERS) + len(Grid.VECTOR), 64), nn.ReLU())
        self.off_board, self.value = nn.Linear(64, len(Grid.OTHER_ACTIONS)), nn.Linear(64, 1)

    def forward(self, observations, legal):
        planes, offers, vector = (
            torch.from_numpy(observations[key]) for key in ("planes", "offers", "vector")
        )
        board = self.board(planes)
        state = self.trunk(
            torch.cat([(board * planes[:, :1]).sum((2, 3)) / 8, self.offer(offers), vector], 1)
        )
        if len(legal.actions) == 0:  # the search wants values alone
            return None, self.value(state)[:, 0]
        logits = torch.cat([self.on_board(board)[:, :, 1:, 1:].flatten(1), self.off_board(state)], 1)
        return logits[legal.games, legal.actions], self.value(state)[:, 0]


def log_softmax(scores, games):
    """Over the actions that each game tried."""
    padded = scores.new_full((GAMES, len(scores)), -1e9).scatter(0, games[None], scores[None])
    return scores - padded.logsumexp(1)[games]


def main(rounds=40):
    torch.manual_seed(0)
    network, rng = Network(), np.random.default_rng(0)
    optimiser = torch.optim.Adam(network.parameters(), 0.003)
    task = ink_env.Task.of("InkMini-v0", window=WINDOW)
    evaluate = torch.no_grad()(network.forward)
    search = Search(evaluate, task, width=4)
    episodes = ink_env.Episodes(task, GAMES, autoreset_mode="same_step")
    episodes.reset(TRAINING_START)

    for number in range(1, rounds + 1):
        played = []
        for _ in range(STEPS):
            plan = search.plan(episodes.batch, rng.integers(1 << 62, size=GAMES), rng)
            played.append((episodes.observe(), plan))
            episodes.step(plan.actions, observe=False)
        for observations, plan in played * 2:
            logits, values = network(observations, plan.searched)
            games = torch.from_numpy(plan.searched.games)
            targets = log_softmax(torch.from_numpy(plan.q).float() / 0.05, games).exp()
            policy_loss = -(targets * log_softmax(logits, games)).sum() / GAMES
            value_loss = (values - torch.from_numpy(plan.values)).square().mean()
            optimiser.zero_grad()
            (policy_loss + 5 * value_loss).backward()
            optimiser.step()
        if number % 10 == 0 or number == rounds:
            print(f"round {number}: policy loss {policy_loss:.3f}, value loss {value_loss:.4f}")

    agents = [ink_agents.planner(evaluate, effort, task=task, name=f"effort {effort}") for effort in (0, 8)]
    for row in ink_agents.evaluate(agents, env="InkMini-v0", level="maestro", games=100)["results"]:
        print(f"{row['agent']}: won {row['wins']} of {row['games']}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
