"""A few numbers that stand for what a stored network computes."""

import numpy as np

import ink_agents
from ink_env import Batch
from ink_env.encodings import GridEncoding


def outputs_of(name):
    """The value and the spread of the logits, at the start of a game and with its first tile in hand."""
    evaluator, grid, batch, found = ink_agents.load(name).evaluator(), GridEncoding(), Batch(1, seed=7), []
    for _ in range(2):
        logits, values = evaluator.judge(grid, batch, np.arange(1), batch.player, grid.legal_actions(batch))
        found += [values[0], logits.std()]
        batch.step(batch.legal_actions()[0][:1])
    return found
