"""A tree search on the Batch API, with one batch for each level of the tree. Needs no extra.

Each node branches into the moves that `heuristic` likes best, and `heuristic` plays each leaf to the end.
From this folder, `ink eval tree_search:TreeSearch` benchmarks it.
"""

import argparse

import numpy as np

import ink_agents
from ink_env import Batch, Game


class TreeSearch:
    def __init__(self, seed: int = 0, depth: int = 2, width: int = 3, futures: int = 16) -> None:
        self.seed, self.depth, self.width, self.futures = seed, depth, width, futures
        self.guide = ink_agents.load("heuristic")

    def choose(self, game: Game) -> str:
        root = Batch.from_games([game])
        nodes = root.copy([0] * self.futures)
        nodes.redraw(self.seed + 1000 * game.turn)  # a search must not see the real hidden order
        for _ in range(self.depth):
            actions = self.candidates(nodes)
            nodes = nodes.copy(np.arange(len(nodes)).repeat(self.width))
            nodes.step(actions.ravel())
        while not nodes.over.all():
            nodes.step(self.guide.decide(nodes, np.zeros(len(nodes), np.int64)))

        # Average over the futures before choosing, since a player cannot know which one will come.
        values = nodes.winners[:, 0] - 0.1 * nodes.bottles_left[:, 0]
        branches = values.reshape(self.futures, self.width, -1).mean(axis=0).max(axis=1)
        return game.move_of(self.candidates(root)[0, branches.argmax()])

    def candidates(self, nodes: Batch) -> np.ndarray:
        """The best `width` actions of each node, repeated where it has fewer."""
        actions, offsets = nodes.legal_actions()
        scores = self.guide.preferences(nodes, np.zeros(len(nodes), np.int64))
        best = np.zeros((len(nodes), self.width), np.int64)
        for row in np.flatnonzero(~nodes.over):
            legal = slice(offsets[row], offsets[row + 1])
            best[row] = np.resize(actions[legal][np.argsort(-scores[legal], kind="stable")], self.width)
        return best


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=20)
    games = parser.parse_args().games
    agents = {"heuristic": "heuristic", "tree search": TreeSearch()}
    for result in ink_agents.evaluate(agents, level="principiante", games=games)["results"]:
        name, wins, left = result["agent"], result["wins"], result["mean_bottles_left"]
        print(f"{name}: won {wins} of {games}, {left:.1f} bottles left")
