"""A table seen from one seat, as a Gymnasium environment."""

import os
from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from ink_agents.loading import as_agent
from ink_agents.play.seats import Numbers, play_opponents
from ink_agents.players.adapters import GameAgent
from ink_agents.players.base import Agent, note_components
from ink_env import Batch, Components, Game, InkError, load_components, streams
from ink_env._checks.numbers import whole_number
from ink_env.envs.options import RENDER_FPS, RENDER_MODES, check_options
from ink_env.envs.table import TableEnv
from ink_env.pieces import MAX_PLAYERS
from ink_env.seeds import derive

__all__ = ["AgainstAgents"]


class AgainstAgents(gymnasium.Env[NDArray[np.uint8], Any]):
    """One learner against `opponents`: names for `ink_agents.load`, or agents, in their order of play.

    The learner takes `seat`, or one drawn for each episode. The reward is the table's, at the end.
    """

    metadata = {"render_modes": RENDER_MODES, "render_fps": RENDER_FPS}  # noqa: RUF012

    def __init__(
        self,
        opponents: str | Agent | Sequence[str | Agent] = "heuristic",
        *,
        seat: int | None = None,
        components: str | os.PathLike[str] | Components | None = None,
        strict: bool = False,
        render_mode: str | None = None,
    ) -> None:
        components = load_components(components)
        self.opponents = _loaded(opponents, components)
        players = len(self.opponents) + 1
        if seat is not None:
            seat = whole_number(seat, "seat", 0, players - 1)
        self._table = TableEnv(players, components=components, strict=strict, render_mode=render_mode)
        self._fixed_seat, self.seat = seat, int(seat or 0)
        self.render_mode = render_mode
        self.observation_space = self._table.observation_space("player_0")["observation"]  # type: ignore[index]
        self.action_space = self._table.action_space("player_0")
        self._key, self._decisions, self._paid = 0, 0, False

    @property
    def game(self) -> Game:
        """The game of this episode. Each reset makes a new one."""
        return self._table.game

    def set_opponents(self, opponents: str | Agent | Sequence[str | Agent]) -> None:
        """Replace the opponents with as many others, from their next decision."""
        loaded = _loaded(opponents, self._table.components)
        if len(loaded) != len(self.opponents):
            raise InkError(f"this table has {len(self.opponents)} seats for opponents, not {len(loaded)}")
        self.opponents = loaded

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[NDArray[np.uint8], dict[str, Any]]:
        """Deal game `seed`, or the next one, and play up to the learner's first decision."""
        self._table.reset(seed, dict(check_options(options, "game")))
        super().reset(seed=None if seed is None else int(seed))
        drawn, self._key = derive(self._table.episode_seed, [streams.SEAT, streams.OPPONENTS]).tolist()
        self.seat = drawn % self._table.players if self._fixed_seat is None else int(self._fixed_seat)
        self._decisions, self._paid = 0, False
        for place, opponent in enumerate(self.opponents):
            if isinstance(opponent, GameAgent):
                opponent.begin_game(int(derive(self._key, -2 - place)))
        self._play_opponents()
        return self._seen()

    def step(self, action: Any) -> tuple[NDArray[np.uint8], float, bool, bool, dict[str, Any]]:
        """Play the learner's decision, and then the opponents' up to its next one."""
        if not self._table.ended:
            self._table.step(action)
            self._play_opponents()
        reward = 0.0 if self._paid else self._table.rewards[self._learner]
        self._paid = self._table.ended
        observation, info = self._seen()
        return observation, reward, self._table.ended, False, info

    def action_masks(self) -> NDArray[np.bool_]:
        """Shape (actions,): which of the learner's actions are legal."""
        return self._table.observe(self._learner)["action_mask"].view(np.bool_)

    def render(self) -> Any:
        return self._table.render()

    @property
    def _learner(self) -> str:
        return self._table.possible_agents[self.seat]

    def _seen(self) -> tuple[NDArray[np.uint8], dict[str, Any]]:
        seen = self._table.observe(self._learner)
        info = {"action_mask": seen["action_mask"], "seat": self.seat, **self._table.infos[self._learner]}
        return seen["observation"], info

    def _play_opponents(self) -> None:
        if not self._table.ended and self.game.player != self.seat:
            play_opponents(Batch.from_games([self.game]), self.seat, self._opponents_move)

    def _opponents_move(self, copy: Batch, rows: Numbers) -> Numbers:
        """Decide on a copy of the game, and make the move at the table too, which keeps the record."""
        game = self.game
        opponent = self.opponents[(game.player - self.seat) % game.players - 1]
        self._decisions += 1
        actions = opponent.decide(copy, derive(self._key, [self._decisions]))
        if actions[0] not in game.legal_actions():
            raise InkError(f"the opponent {opponent.name!r} chose the illegal action {actions[0]}")
        self._table.step(actions[0])
        return actions


def _loaded(opponents: Any, components: Components) -> list[Agent]:
    given = opponents if isinstance(opponents, list | tuple) else [opponents]
    if not 1 <= len(given) < MAX_PLAYERS:
        raise InkError(f"a learner has from 1 to {MAX_PLAYERS - 1} opponents, not {len(given)}")
    agents = [as_agent(opponent) for opponent in given]  # a user's agent is shown only redrawn games
    for agent in agents:
        note_components(agent, components)
    return agents
