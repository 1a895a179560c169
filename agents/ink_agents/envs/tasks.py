"""Setting an agent the task of an environment, so that it can be benchmarked or rolled out there."""

import copy
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ink_agents.envs.draft import DraftEncoding
from ink_agents.players.adapters import ObservingAgent, UserAgent
from ink_agents.players.base import Agent
from ink_agents.players.random import RandomAgent
from ink_env import Batch, InkError
from ink_env._checks.messages import show
from ink_env.encodings import make_encoding
from ink_env.kernels import CROSSED
from ink_env.seeds import derive
from ink_env.tasks import TASKS


def for_task(agent: Agent, env: str) -> Agent:
    """The agent as it plays in the environment with the id `env`.

    One that takes observations gets those of `env`. In the draft, any other chooses only the tiles.
    """
    wanted = TASKS[env].encoding
    if isinstance(agent, RandomAgent) and wanted == DraftEncoding.name:
        agent = ObservingAgent(_any_tile, agent.name, agent.seed)
    if not isinstance(agent, ObservingAgent):
        return Drafter(agent) if wanted == DraftEncoding.name else agent
    if agent.encoding is None:
        agent = copy.copy(agent)
        agent.encoding = make_encoding(wanted)
    elif agent.encoding.name != wanted:
        fitting = [name for name, task in TASKS.items() if task.encoding == agent.encoding.name]
        advice = (
            f"name {' or '.join(fitting)} with env= or --env"
            if fitting
            else "it fits no built-in environment"
        )
        raise InkError(
            f"agent {show(agent.name)} takes the {agent.encoding.name} encoding, "
            f"and {env} has the {wanted} one; {advice}"
        )
    return agent


class Drafter(UserAgent):
    """An agent that gets the tiles, while the draft's partner plays the rest of each turn."""

    def __init__(self, agent: Agent) -> None:
        super().__init__(agent, agent.name, agent.seed, agent.track)
        self.partner, self.trained_on = DraftEncoding().partner, agent.trained_on
        self.effort = getattr(agent, "effort", None)

    def decide(self, batch: Batch, keys: NDArray[np.int64]) -> NDArray[np.int64]:
        moves, drafting = np.empty(len(batch), np.int64), batch.tables["phase"] <= CROSSED
        for agent, rows in ((self.wrapped, drafting), (self.partner, ~drafting)):
            if rows.any():
                moves[rows] = agent.decide(batch.copy(rows), keys[rows])
        return moves


def _any_tile(observations: Any, masks: NDArray[np.bool_], keys: NDArray[np.int64]) -> NDArray[np.int64]:
    return derive(keys, 0) % masks.shape[1]
