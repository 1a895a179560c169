"""The agents that a request may name. Each sees only a copy of the game with the hidden order redrawn."""

import threading
from collections.abc import Sequence

from ink_agents.agent import Agent, note_components
from ink_agents.loading import load
from ink_agents.registry import AGENTS, LATEST
from ink_env import Components, Game, InkError
from ink_env.checks.messages import show
from ink_env.components import BUILT_IN
from ink_env.seeds import fresh_seed

# The page offers each agent once, by its plain name.
_OFFERED = [
    {frozen: name for name, frozen in LATEST.items()}.get(each, each) for each in AGENTS if each not in LATEST
]


class Roster:
    def __init__(self, given: Sequence[str], components: Components) -> None:
        self.names = list(dict.fromkeys([*given, *reversed(_OFFERED)]))
        self._given, self._components = given, components
        self._agents: dict[str, Agent] = {}
        self._lock = threading.Lock()  # agents keep scratch space, and requests come on several threads
        for name in given:
            self._agent(name)  # a mistake belongs in the terminal, at once

    def choose(self, name: object, game: Game) -> str:
        """The move of the agent `name`, checked to be legal."""
        if name not in self.names:
            raise InkError(f"unknown agent {show(name)}; offer another with `ink play --agent`")
        seen = as_seen(game)
        with self._lock:
            agent = self._agent(str(name))
            try:
                action = game.action_of(agent.choose(seen))
                game.copy().play_action(action)
            except Exception as error:  # a user's agent may raise anything
                raise InkError(f"the agent {show(name)} failed: {type(error).__name__}: {error}") from error
        return game.move_of(action)

    def _agent(self, name: str) -> Agent:
        if name not in self._agents:
            self._agents[name] = load(name if name in self._given else BUILT_IN + name)
            note_components(self._agents[name], self._components)
        return self._agents[name]


def as_seen(game: Game) -> Game:
    if game.over:
        raise InkError("the game is over, so there is no move to choose")
    return game.redrawn(fresh_seed())
