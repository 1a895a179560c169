"""`InkSolo-v0`: one game against Sumi."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium.error import ResetNeeded
from numpy.typing import NDArray

from ink_env import deals
from ink_env._compile.threads import serialised
from ink_env.batch import Batch
from ink_env.core.actions import ACTION_COUNT
from ink_env.core.observe import observation_size
from ink_env.envs import episodes as kernels
from ink_env.envs import options as checks
from ink_env.envs.options import LevelChoice
from ink_env.envs.own_rewards import RewardFunction
from ink_env.envs.rewards import DEFAULT_REWARD, FORFEITED, RUNNING, WON
from ink_env.envs.sets import SetChoice
from ink_env.envs.task import Bottles, SoloTask
from ink_env.game import Game
from ink_env.notation.refusals import action_number, refusal
from ink_env.seeds import fresh_seed

__all__ = ["SoloEnv"]

_OBSERVATION_SIZE = observation_size(1)


class SoloEnv(SoloTask, gymnasium.Env[Any, Any]):
    """`InkSolo-v0`: the solo game against Sumi, one decision a step.

    Observation: uint8 of shape (1389,), the byte codes that `observations.unpack` names.
    Action: `Discrete(5755)`, of which `action_masks()` and `info["action_mask"]` mark the legal ones.
    Reward: `bottles`, `win` or `shaped`, as `ink_env.envs.rewards` has them, or a function of a step.
    The episode terminates with a win or with the last turn, and is never truncated.

    `level` is a name, a list of names to draw from for each episode, or "all". `turns` and `bottles` make a
    smaller game, and `components` may be a list to draw from. An illegal action ends the episode with
    the worst return, or raises IllegalMove if `strict`.
    """

    metadata = {"render_modes": checks.RENDER_MODES, "render_fps": checks.RENDER_FPS}  # noqa: RUF012

    def __init__(
        self,
        level: LevelChoice = None,
        *,
        turns: int | None = None,
        bottles: Bottles = None,
        reward: str | RewardFunction = DEFAULT_REWARD,
        gamma: float = 1.0,
        components: SetChoice = None,
        strict: bool = False,
        render_mode: str | None = None,
    ) -> None:
        self._configure(1, level, turns, bottles, reward, gamma, components, strict, render_mode)
        self.observation_space = self.encoding.observation_space()
        self.action_space = gymnasium.spaces.Discrete(self.encoding.action_count)
        self._game: Game | None = None

    @property
    def game(self) -> Game:
        """The game of this episode. Each reset makes a new one."""
        if self._game is None:
            raise ResetNeeded("there is no game until reset() is called")
        return self._game

    @serialised
    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        """Deal game `seed`, or the next one. `options={"game": game}` starts from a copy of `game`."""
        given = checks.check_options(options, "game").get("game")
        if given is not None:
            given = self._checked_game(given)
        if seed is not None:
            self._episodes["seed"], self._episodes["number"] = checks.seed_of_env(seed), 0
            super().reset(seed=int(seed))
        elif self._game is None:
            self._episodes["seed"] = fresh_seed()
        state = deals.new_state(1, 1) if given is None else (given._tables, given._all_seats)
        dealt = kernels.begin_one(*state, self._episodes, self._setups, given is None)
        components = self.component_sets[self._episodes["components"][0]]
        self._game = given or Game._of_state(*state, components, dealt, [])
        self._game.lock = self.lock
        if given is not None:
            self._episodes["bottle_share"] = 1 / given.components.bottles
            self._begin_from_given_game()
        return self._seen()

    @serialised
    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        """Play one decision. The observation has shape (1389,), and `info["action_mask"]` (5755,)."""
        game = self._game or self.game
        action = (
            int(action)
            if type(action) is np.int64
            else action
            if type(action) is int
            else action_number(action)
        )
        checked = action if 0 <= action < ACTION_COUNT else -1
        state = game._tables, game._all_seats, self._episodes
        if (
            self.strict
            and kernels.first_illegal_row(*state, self._setups, np.array([checked], np.int64)) == 0
        ):
            raise refusal(game._table, game._seats, action_number(action))
        observation = np.empty(_OBSERVATION_SIZE, np.uint8)
        mask = np.empty(ACTION_COUNT, np.int8)
        own = self._reward_function and self._foreseen_rewards(Batch.from_games([game]), np.array([checked]))
        reward, status, bottles, played = kernels.step_one(*state, self._setups, checked, observation, mask)
        if own is not None:
            reward = float(own[0])
        if played:
            game._actions.append(action)
        elif status == FORFEITED:
            self._warn_of_illegal_action()
        return observation, reward, status != RUNNING, False, _info(mask, status, bottles)

    @serialised
    def action_masks(self) -> NDArray[np.bool_]:
        """Which actions are legal. Once the episode has ended, only `pass` is marked."""
        game = self.game
        masks = np.empty((1, ACTION_COUNT), np.int8)
        kernels.mask_rows(game._tables, game._all_seats, self._episodes, masks)
        return masks[0].view(np.bool_)

    def legal_actions(self) -> NDArray[np.int64]:
        """The actions that `action_masks` marks, ascending."""
        return np.flatnonzero(self.action_masks())

    @serialised
    def sample(self) -> int:
        """A uniformly random legal action, from a stream that the episode's seed began."""
        game = self._game or self.game
        return kernels.sample_one(game._tables, game._all_seats, self._episodes, 0)

    def render(self) -> Any:
        return checks.rendered(self.game, self.render_mode)

    def move_of(self, action: int) -> str:
        """The text of an action in the present position."""
        return self.encoding.move_of(self.game, action)

    def action_of(self, move: str) -> int:
        """The action for a move in the present position."""
        return self.encoding.action_of(self.game, move)

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        if self._game is not None:
            self._game.lock = self.lock

    def _seen(self) -> tuple[Any, dict[str, Any]]:
        status, mask = int(self._episodes["status"][0]), self.action_masks().view(np.int8)
        return self._observe(), _info(mask, status, self.game.bottles_left[0])

    def _observe(self) -> Any:
        return self.game.observe(0)

    def _begin_from_given_game(self) -> None:
        """An encoding that leaves some moves to others plays them here."""


def _info(mask: NDArray[np.int8], status: int, bottles: int) -> dict[str, Any]:
    return {
        "action_mask": mask,
        "illegal": status == FORFEITED,
        "is_success": status == WON,
        "bottles_left": bottles,
    }
