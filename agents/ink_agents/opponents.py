"""A table seen from one seat, as a Gymnasium environment."""

from typing import Any

from ink_agents.agent import note_components
from ink_env import Episodes, Task
from ink_env.envs.solo import RowEnv
from ink_env.envs.vector import SoloVectorEnv

__all__ = ["AgainstAgents", "AgainstAgentsVectorEnv"]


class AgainstAgents(RowEnv):
    """One learner against `opponents`: names for `ink_agents.load`, or agents, in their order of play.

    The learner takes `seat`, or one drawn for each episode. It sees and acts through `encoding`, "flat" or
    "grid". The other options are those of a `Task`. The reward is by default "win": the table's result.
    """

    def __init__(self, opponents: Any = "builtin:heuristic", **options: Any) -> None:
        super().__init__(Episodes(Task.of(opponents=opponents, **options), keep_games=True))
        _note_components(self.task)


class AgainstAgentsVectorEnv(SoloVectorEnv):
    """`num_envs` tables that play as so many `AgainstAgents` in a `SyncVectorEnv` would."""

    def __init__(self, num_envs: int = 1, opponents: Any = "builtin:heuristic", **options: Any) -> None:
        super().__init__(num_envs, opponents=opponents, **options)
        _note_components(self.task)


def _note_components(task: Any) -> None:
    for opponent in task.movers:
        note_components(opponent, task.sets[0])
