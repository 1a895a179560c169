"""Two to four players, as a PettingZoo AEC environment."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.error import ResetNeeded
from numpy.typing import NDArray
from pettingzoo import AECEnv

from ink_env import deals, streams
from ink_env._checks.messages import show
from ink_env.batch import Batch, playing_in
from ink_env.encodings import Encoding, make_encoding
from ink_env.encodings.flat import FlatEncoding
from ink_env.envs import options as checks
from ink_env.envs.observations import observation_space
from ink_env.envs.own_rewards import RewardFunction
from ink_env.envs.seat_rewards import NOBODY, SeatReward
from ink_env.envs.sets import SetChoice, drawn_set, load_sets
from ink_env.errors import IllegalMove, InkError
from ink_env.game import Game
from ink_env.notation.refusals import action_number
from ink_env.seeds import derive, episode_seed, fresh_seed

__all__ = ["TableEnv", "table_env"]

Observation = dict[str, Any]


def table_env(players: int = 2, **options: Any) -> "TableEnv":
    """A game for `players`, with the options of `TableEnv`."""
    return TableEnv(players, **options)


_RENDER_MODES = ["human", *checks.RENDER_MODES]


class TableEnv(AECEnv[str, Observation, Any]):
    """An agent often decides several times in a row, and out of turn when it is smudged.

    `reward` is as in the solo environments, but by default "win". `components` may be a list to draw from.
    An illegal action ends the game with all the others as its winners, or raises IllegalMove if `strict`.
    """

    encoding: Encoding = FlatEncoding()  # this and the next are as in pickles of 0.1.0
    _reward = SeatReward()
    metadata = {  # noqa: RUF012
        "name": "ink_table_v0",
        "render_modes": _RENDER_MODES,
        "render_fps": checks.RENDER_FPS,
        "is_parallelizable": False,
    }

    def __init__(
        self,
        players: int = 2,
        *,
        encoding: str | Encoding = "flat",
        reward: str | RewardFunction = "win",
        gamma: float = 1.0,
        components: SetChoice = None,
        strict: bool = False,
        render_mode: str | None = None,
    ) -> None:
        if deals.check_level(None, players) is not None:
            raise InkError("a table has at least 2 players; the solo game is InkSolo-v0")
        self.players = int(players)
        self.encoding = make_encoding(encoding)
        self._reward = SeatReward(reward, gamma)
        self.component_sets = load_sets(components, self.players)
        self.components = self.component_sets[0]
        self.strict = checks.check_flag(strict, "strict")
        self.render_mode = checks.check_render_mode(render_mode, _RENDER_MODES)
        self.possible_agents = [f"player_{player}" for player in range(self.players)]
        self.observation_spaces = {agent: self._new_observation_space() for agent in self.possible_agents}
        self.action_spaces = {
            agent: spaces.Discrete(self.encoding.action_count) for agent in self.possible_agents
        }
        self.agents: list[str] = []
        self._game: Game | None = None
        self._seed, self._episodes = 0, 0
        self._ended = self._warned = False

    @property
    def game(self) -> Game:
        """The game of this episode. Each reset makes a new one."""
        if self._game is None:
            raise ResetNeeded("there is no game until reset() is called")
        return self._game

    @property
    def ended(self) -> bool:
        """Whether the episode has ended, by the rules or by an illegal action."""
        return self._ended

    @property
    def episode_seed(self) -> int:
        """The seed that this episode's chance comes from, even if it began from a given game."""
        return self._deal_seed

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """Deal game `seed`, or the next one. `options={"game": game}` starts from a copy of `game`."""
        given = checks.check_options(options, "game").get("game")
        if given is not None:
            given = checks.check_game(given, self.players, *self.component_sets).copy()
        if seed is not None or self._game is None:
            self._seed, self._episodes = fresh_seed() if seed is None else checks.seed_of_env(seed), 0
        self._deal_seed = episode_seed(self._seed, self._episodes)
        self._episodes += 1
        components = self.component_sets[drawn_set(self._deal_seed, len(self.component_sets))]
        self._game = given or Game(self._deal_seed, None, self.players, components)
        self._ended, self._first_bottles = False, self._game.bottles_left
        self._play(None)
        self.agents = self.possible_agents.copy()
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos = self._infos()
        self.agent_selection = self.agents[self._game.player]
        self._skip_agent_selection = None
        self._after_a_step()

    def observe(self, agent: str) -> Observation:
        """The game from the seat of `agent`. The mask is empty while another decides; `pass` at the end."""
        if agent not in self.possible_agents:
            raise InkError(f"there is no agent {show(agent)}; they are {', '.join(self.possible_agents)}")
        game, player = self.game, self.possible_agents.index(agent)
        if player == game.player and not self._ended:
            mask = self.encoding.game_mask(game).view(np.int8)
        else:
            mask = (self.encoding.ended_mask & self._ended).view(np.int8)
        return {"observation": self.encoding.observe_game(game, player), "action_mask": mask}

    @property
    def state_space(self) -> spaces.Space[Any]:
        return observation_space(self.players)

    def state(self) -> NDArray[np.uint8]:
        """For a central critic: the flat observation of `player_0`, which shows all but the hidden order."""
        return self.game.observe(0)

    def step(self, action: Any) -> None:
        """Play a decision of `agent_selection`, or None to let it leave a game that has ended."""
        game = self.game
        if not self.agents:
            raise ResetNeeded("every agent has left the game; call reset()")
        agent = self.agent_selection
        if self.terminations[agent] or self.truncations[agent]:  # outside code may have set either
            self._was_dead_step(action)
            return
        action, player = action_number(action), game.player
        pays_now = self._reward.reward != "win"  # else only an ending needs the time that paying takes
        before = self._reward.snapshot(Batch.from_games([game])) if pays_now else None
        try:
            if not game.over:  # users can also play on the game itself
                self._play(action)
        except IllegalMove:
            if self.strict:
                raise
            self._forfeit(player)
        else:
            player = NOBODY
            self._after_a_step()
        if pays_now or self._ended:
            self._cumulative_rewards[agent] = 0.0
            rewards = self.pay(before, range(self.players), player)
            self.rewards = {name: rewards[self.possible_agents.index(name)] for name in self.agents}
            self._accumulate_rewards()

    def pay(
        self, before: Any, seats: Sequence[int], offender: int, reward: SeatReward | None = None
    ) -> list[float]:
        """What `seats` have earned since the snapshot `before`, by `reward` or else by the table's own."""
        reward, batch, count = reward or self._reward, Batch.from_games([self.game]), len(seats)
        chosen, bottles = np.array(seats, np.int64), np.full(count, self.game.components.bottles)
        rows, offenders = np.zeros(count, np.int64), np.full(count, offender)
        before = reward.snapshot(batch) if before is None else before
        first = np.array(self._first_bottles)[chosen]
        return reward.pay(before, batch, rows, chosen, offenders, first, bottles)[0].tolist()

    def __setstate__(self, state: dict[str, Any]) -> None:
        of_release_1 = {"component_sets": [state["components"]], "_first_bottles": [0] * state["players"]}
        self.__dict__.update(of_release_1 | state)

    def _play(self, action: int | None) -> None:
        """Make the move of `action`, if there is one, and then those that the encoding leaves to others."""
        if action is not None:
            self.game.play_action(self.encoding.move_number(self.game, action))
        if not self.encoding.decides_every_move:
            with playing_in(self.game) as (batch, noted):
                actions, keys = (
                    None if action is None else np.array([action]),
                    derive(self._deal_seed, batch.turn),
                )
                noted += self.encoding.play_on(batch, ~batch.over, actions, derive(keys, streams.OPPONENTS))

    def _after_a_step(self) -> None:
        if self.game.over:
            self._end(self.game.winners)
        else:
            self.infos = self._infos()
            self.agent_selection = self.possible_agents[self.game.player]
            if self.agent_selection not in self.agents:  # it was cut short, and nobody can move for it
                self.truncations = dict.fromkeys(self.agents, True)
                self.agent_selection = self.agents[0]
        if self.render_mode == "human":
            self.render()

    def render(self) -> Any:
        return checks.rendered(self.game, self.render_mode)

    def close(self) -> None:
        pass

    def _forfeit(self, offender: int) -> None:
        self._end([player for player in range(self.players) if player != offender])
        self.infos[self.possible_agents[offender]]["illegal"] = True
        if not self._warned:
            self._warned = True
            checks.warn_of_illegal_action()

    def _end(self, winners: list[int]) -> None:
        self._ended = True
        self.infos = self._infos()
        for agent in self.agents:
            player = self.possible_agents.index(agent)
            self.terminations[agent] = True
            self.infos[agent]["is_success"] = player in winners

    def _infos(self) -> dict[str, dict[str, Any]]:
        return {
            agent: {"illegal": False, "is_success": False, "bottles_left": bottles}
            for agent, bottles in zip(self.possible_agents, self.game.bottles_left, strict=True)
            if agent in self.agents
        }

    def _new_observation_space(self) -> spaces.Dict:
        mask = spaces.Box(0, 1, (self.encoding.action_count,), np.int8)
        return spaces.Dict(
            {"observation": self.encoding.observation_space(self.players), "action_mask": mask}
        )
