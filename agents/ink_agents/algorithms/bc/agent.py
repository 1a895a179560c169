"""The agent of a `bc` run."""

from ink_agents.algorithms.zero.agent import ZeroAgent
from ink_agents.weights import Weights


class BcAgent(ZeroAgent):
    """Plays the policy alone, unless it is given an `effort`, with which it searches as `zero` does."""

    # A clone's critic has seen only good play, so it overrates bad moves unless the policy has a say.
    prior_weight = 0.3

    def __init__(self, weights: Weights, seed: int = 0, name: str = "bc", effort: int | None = None) -> None:
        super().__init__(weights, seed, name, effort or 0)
