"""Two to four players, as a PettingZoo AEC environment."""

from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.error import ResetNeeded
from numpy.typing import NDArray
from pettingzoo import AECEnv

from ink_env.checks.messages import show
from ink_env.checks.numbers import whole_number
from ink_env.envs import options as checks
from ink_env.envs.adapter import Adapter, info_of
from ink_env.envs.episode_kernels import show_player, standing
from ink_env.envs.episodes import Episodes
from ink_env.envs.observations import observation_space
from ink_env.envs.task import Task
from ink_env.errors import InkError
from ink_env.game import Game
from ink_env.ids import TABLE
from ink_env.pieces import MAX_PLAYERS
from ink_env.seeds import MAX_SEED

__all__ = ["TableEnv", "table_env"]

Observation = dict[str, Any]


def table_env(players: int = 2, *, max_cycles: int | None = None, **options: Any) -> "TableEnv":
    """Return a PettingZoo AEC environment, as `pettingzoo.make("aec", "ink_table_v0")` does.

    - `players` is the number of seats, from 2 to 4.
    - `max_cycles` is PettingZoo's limit on an episode. It is cut off after that many decisions for each
      player, counted over the whole table. By default there is no limit.
    - `options` are those of a `Task`, such as `encoding` and `reward`.

    Raises `InkError` for an unknown option, or a value that is out of range.
    """
    if max_cycles is not None:
        if "max_episode_steps" in options:
            raise InkError("max_cycles and max_episode_steps both limit an episode; give one of them")
        seats = whole_number(players, "players", 1, MAX_PLAYERS)
        options["max_episode_steps"] = seats * whole_number(max_cycles, "max_cycles", 1, MAX_SEED // seats)
    return TableEnv(players, **options)


class TableEnv(Adapter, AECEnv[str, Observation, Any]):
    """The game for two to four players, as the PettingZoo AEC environment that `table_env` returns.

    `players` is the number of seats, and `options` are those of a `Task`. The reward is "win" by default, and
    `max_episode_steps` counts the decisions of all the players.

    An agent often decides several times in a row, and out of turn after an opponent's `smudge`. An illegal
    action ends the game with all the others as its winners, or raises `IllegalMove` if the task is `strict`.
    """

    metadata = {  # noqa: RUF012
        "name": TABLE,
        "render_modes": checks.TABLE_RENDER_MODES,
        "render_fps": checks.RENDER_FPS,
        "is_parallelizable": False,
    }

    def __init__(self, players: int = 2, **options: Any) -> None:
        task = Task.of(players=players, **options)
        if task.players == 1:
            raise InkError("a table has at least 2 players; the solo game is InkSolo-v0")
        if task.opponents:
            raise InkError("every seat of this table is yours; for opponents, use AgainstAgents")
        self.episodes = Episodes(task, keep_games=True)
        self.possible_agents = [f"player_{player}" for player in range(task.players)]
        self.observation_spaces = {agent: self._new_observation_space() for agent in self.possible_agents}
        self.action_spaces = {
            agent: spaces.Discrete(task.encoding.action_count) for agent in self.possible_agents
        }
        self.agents: list[str] = []

    @property
    def game(self) -> Game:
        """The game of this episode. Each reset makes a new one."""
        return self.episodes.game(0)

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """Begin a game.

        `seed` names the deal, and by default the table goes on to its next one. If `options` is
        `{"game": game}`, it starts from a copy of that unfinished `Game`.
        """
        game = checks.check_options(options, "game").get("game")
        self.episodes.reset(None if seed is None else [seed], games=None if game is None else {0: game})
        self.agents = self.possible_agents.copy()
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self._skip_agent_selection = None
        self.episodes.state["rewards"] = 0
        self._follow_the_game(ended=False, truncated=False)

    def observe(self, agent: str) -> Observation:
        """Return the `observation` and the `action_mask` of `agent`, which is a name such as "player_0".

        The mask is empty while another agent decides. Once the game has ended, it has only `pass`.
        """
        if agent not in self.possible_agents:
            raise InkError(f"there is no agent {show(agent)}; they are {', '.join(self.possible_agents)}")
        episodes, player = self.episodes, self.possible_agents.index(agent)
        with episodes.lock:
            batch, state = episodes.batch, episodes.state
            if episodes._is_flat:
                seen, mask = np.empty(episodes._widths[0], np.uint8), np.empty(episodes._widths[1], np.int8)
                show_player(batch.tables, batch.seats, state, player, seen, mask)
            else:
                seen, mask = episodes.encoding._show_row(batch, 0, player)
                if player != self.game.player or state["ended"][0]:
                    mask[:] = episodes.encoding.ended_mask & state["ended"][0]
        return {"observation": seen, "action_mask": mask}

    @property
    def state_space(self) -> spaces.Space[Any]:
        """The space of `state`."""
        return observation_space(self.players)

    def state(self) -> NDArray[np.uint8]:
        """Shape (bytes,): the flat observation of `player_0`, which shows all but the hidden order."""
        return self.game.observe(0)

    def step(self, action: Any) -> None:
        """Play `action` for the agent in `agent_selection`. Once its game has ended, the action is None."""
        if not self.agents:
            raise ResetNeeded("no agent is in the game; call reset()")
        agent = self.agent_selection
        if self.terminations[agent] or self.truncations[agent]:  # outside code may have set either
            self._was_dead_step(action)
            return
        ended, truncated = self.episodes.step_row(0, action, observe=False)[2][1:3]
        self._cumulative_rewards[agent] = 0.0
        self._follow_the_game(ended, truncated)

    def render(self) -> Any:
        return checks.rendered(self.game, self.render_mode)

    def close(self) -> None:
        """There is nothing to release."""

    def _follow_the_game(self, ended: bool, truncated: bool) -> None:
        episodes, self.rewards, self.infos = self.episodes, {}, {}
        batch = episodes._batch
        decider, offender, winners, paid, left = standing(batch.tables, batch.seats, episodes.state)
        for player, agent in enumerate(self.possible_agents):
            if agent in self.agents:
                self.rewards[agent] = paid[player]
                self._cumulative_rewards[agent] += paid[player]
                self.infos[agent] = info_of(
                    None, player == offender, winners >> player & 1 == 1, left[player]
                )
        if ended:
            self.terminations = dict.fromkeys(self.agents, True)
        else:
            self.agent_selection = self.possible_agents[decider]
            if self.agent_selection not in self.agents:  # it was cut short, and nobody can move for it
                truncated, self.agent_selection = True, self.agents[0]
        if truncated:
            self.truncations = dict.fromkeys(self.agents, True)
        if self.episodes.tasks[0].render_mode == "human":
            self.render()

    def _new_observation_space(self) -> spaces.Dict:
        mask = spaces.Box(0, 1, (self.encoding.action_count,), np.int8)
        return spaces.Dict(
            {"observation": self.encoding.observation_space(self.players), "action_mask": mask}
        )
