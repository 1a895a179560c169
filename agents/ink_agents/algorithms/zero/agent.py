"""The agent that plans with a network which learned from the grid and the reward alone."""

from ink_agents.algorithms.grid.agent import NetworkAgent
from ink_agents.algorithms.grid.architecture import Architecture as Architecture  # as older pickles name it
from ink_agents.planning.agent import MAX_EFFORT
from ink_agents.weights import Weights
from ink_env import InkError
from ink_env.envs.rewards import REWARDS


class ZeroAgent(NetworkAgent):
    """Searches with the network that `weights` hold. An `effort` of 0 plays the policy alone."""

    prior_weight = 0.01
    default_effort = 48

    def __init__(
        self, weights: Weights, seed: int = 0, name: str = "zero", effort: int | None = None
    ) -> None:
        super().__init__(weights, seed, name)
        self.effort = self.default_effort if effort is None else effort
        if self.reward in REWARDS:
            self.use_effort(self.effort, self.reward_task())
        elif effort:
            raise InkError(
                f"{name} learned a reward function, which weights do not hold and a search needs; "
                "give it to ink_agents.planner in a task"
            )
        else:
            self.effort = 0


class FirstZeroAgent(ZeroAgent):
    """The frozen baseline `zero-v1`, whose futures last one turn at any effort."""

    default_effort = 24
    ample_effort = MAX_EFFORT + 1
