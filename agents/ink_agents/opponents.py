"""A table seen from one seat, as a Gymnasium environment."""

from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from ink_agents.envs.seating import (
    Opponents,
    check_encoding,
    check_seat,
    illegal_choice,
    load_opponents,
    seats_and_keys,
)
from ink_agents.play.tables import AgainstAgentsVectorEnv
from ink_agents.players.adapters import GameAgent
from ink_env import Batch, Game, IllegalMove
from ink_env.encodings.base import NO_MOVE, Encoding
from ink_env.encodings.flat import FlatEncoding
from ink_env.envs.options import RENDER_FPS, RENDER_MODES, check_options
from ink_env.envs.own_rewards import RewardFunction
from ink_env.envs.seat_rewards import NOBODY, SeatReward
from ink_env.envs.sets import SetChoice, load_sets
from ink_env.envs.table import TableEnv
from ink_env.notation.refusals import action_number
from ink_env.seeds import derive

__all__ = ["AgainstAgents", "AgainstAgentsVectorEnv"]


class AgainstAgents(gymnasium.Env[Any, Any]):
    """One learner against `opponents`: names for `ink_agents.load`, or agents, in their order of play.

    The learner takes `seat`, or one drawn for each episode. It sees and acts through `encoding`, "flat" or
    "grid". `reward` is as in the solo environments, but by default "win": the table's result, at the end.
    """

    metadata = {"render_modes": RENDER_MODES, "render_fps": RENDER_FPS}  # noqa: RUF012
    encoding: Encoding = FlatEncoding()  # this and the next are as in pickles of 0.1.0
    _reward = SeatReward()

    def __init__(
        self,
        opponents: Opponents = "heuristic",
        *,
        seat: int | None = None,
        encoding: str | Encoding = "flat",
        reward: str | RewardFunction = "win",
        gamma: float = 1.0,
        components: SetChoice = None,
        strict: bool = False,
        render_mode: str | None = None,
    ) -> None:
        sets = load_sets(components)
        self.opponents = load_opponents(opponents, sets[0])
        players = len(self.opponents) + 1
        self._fixed_seat = check_seat(seat, players)
        self.encoding, self._reward = check_encoding(encoding), SeatReward(reward, gamma)
        self._table = TableEnv(players, components=sets, strict=strict, render_mode=render_mode)
        self.seat, self.render_mode = self._fixed_seat or 0, render_mode
        self.observation_space = self.encoding.observation_space(players)
        self.action_space = gymnasium.spaces.Discrete(self.encoding.action_count)
        self._key, self._decisions = 0, 0

    @property
    def game(self) -> Game:
        """The game of this episode. Each reset makes a new one."""
        return self._table.game

    def set_opponents(self, opponents: Opponents) -> None:
        """Replace the opponents with as many others, from their next decision."""
        self.opponents = load_opponents(opponents, self._table.components, len(self.opponents))

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        """Deal game `seed`, or the next one, and play up to the learner's first decision."""
        self._table.reset(seed, dict(check_options(options, "game")))
        super().reset(seed=None if seed is None else int(seed))
        seating = seats_and_keys(self._table.episode_seed, self._table.players, self._fixed_seat)
        (self.seat, self._key), self._decisions = map(int, seating), 0
        for place, opponent in enumerate(self.opponents):
            if isinstance(opponent, GameAgent):
                opponent.begin_game(int(derive(self._key, -2 - place)))
        self._play_opponents()
        return self._seen()

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        """Play the learner's decision, and then the opponents' up to its next one."""
        reward = 0.0
        if not self._table.ended:
            batch = None if self._reward.reward == "win" else Batch.from_games([self.game])
            self._table.step(self._move_for(action))
            self._play_opponents()
            if batch is None:
                reward = self._table.rewards[self._learner]
            else:
                offender = self.seat if self._table.infos[self._learner]["illegal"] else NOBODY
                [reward] = self._table.pay(self._reward.snapshot(batch), [self.seat], offender, self._reward)
        observation, info = self._seen()
        return observation, reward, self._table.ended, False, info

    def action_masks(self) -> NDArray[np.bool_]:
        """Shape (actions,): which of the learner's actions are legal."""
        return self.encoding.ended_mask.copy() if self._table.ended else self.encoding.game_mask(self.game)

    def render(self) -> Any:
        return self._table.render()

    @property
    def _learner(self) -> str:
        return self._table.possible_agents[self.seat]

    def _move_for(self, action: Any) -> int:
        try:
            return self.encoding.move_number(self.game, action)
        except IllegalMove:
            action_number(action)  # what is no number at all is an error, and no forfeit
            if self._table.strict:
                raise
            return NO_MOVE

    def _seen(self) -> tuple[Any, dict[str, Any]]:
        info = {"action_mask": self.action_masks().view(np.int8), "seat": self.seat}
        return self.encoding.observe_game(self.game, self.seat), info | self._table.infos[self._learner]

    def _play_opponents(self) -> None:
        """A move at a time at the table, which keeps the record."""
        game = self.game
        while not self._table.ended and game.player != self.seat:
            opponent = self.opponents[(game.player - self.seat) % game.players - 1]
            self._decisions += 1
            action = opponent.decide(Batch.from_games([game]), derive(self._key, [self._decisions]))[0]
            if action not in game.legal_actions():
                raise illegal_choice(opponent, action)
            self._table.step(action)
