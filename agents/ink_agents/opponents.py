"""A table seen from one seat, as a Gymnasium environment."""

from typing import Any

from ink_agents.agent import note_components
from ink_env import Episodes, Task
from ink_env.envs.solo import RowEnv
from ink_env.envs.vector import SoloVectorEnv

__all__ = ["AgainstAgents", "AgainstAgentsVectorEnv"]


class AgainstAgents(RowEnv):
    """A Gymnasium environment for one seat of a table, at which agents play the other seats.

    - `opponents` is one agent, or a list of up to three in their order of play. Each is a name that `load`
      takes, or an object that `evaluate` takes.
    - `options` are those of a `Task`. `seat` fixes the learner's place, which is otherwise drawn for each
      episode. `encoding` is "flat" or "grid". The default reward is "win".

    Raises `InkError` if an opponent cannot be loaded, or an option is not valid.
    """

    def __init__(self, opponents: Any = "builtin:heuristic", **options: Any) -> None:
        super().__init__(Episodes(Task.of(opponents=opponents, **options), keep_games=True))
        _note_components(self.task)


class AgainstAgentsVectorEnv(SoloVectorEnv):
    """`num_envs` tables that play as so many `AgainstAgents` in a `SyncVectorEnv` would.

    `opponents` are as for `AgainstAgents`, and `options` are those of a `SoloVectorEnv`.
    """

    def __init__(self, num_envs: int = 1, opponents: Any = "builtin:heuristic", **options: Any) -> None:
        super().__init__(num_envs, opponents=opponents, **options)
        _note_components(self.task)


def _note_components(task: Any) -> None:
    for opponent in task.movers:
        note_components(opponent, task.sets[0])
