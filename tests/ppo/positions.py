import numpy as np

import ink_agents
from ink_env import Batch


def positions(games=12, players=1, every=1):
    """Unfinished positions from games in which `ppo` makes most moves and chance the rest."""
    batch, agent = Batch(games, seed=5000, players=players), ink_agents.load("ppo")
    rng, found = np.random.default_rng(0), []
    while not batch.over.all():
        found += [batch.game(row) for row in np.flatnonzero(~batch.over)]
        chosen = agent.decide(batch, np.arange(games))
        batch.step(np.where(rng.random(games) < 0.1, batch.sample(), chosen))
    return Batch.from_games(found[::every])
