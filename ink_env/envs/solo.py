"""`InkSolo-v0`: one game against Sumi."""

import os
from typing import Any

import gymnasium
import numpy as np
from gymnasium.error import ResetNeeded
from numpy.typing import NDArray

from ink_env import deals
from ink_env.components import Components, load_components
from ink_env.core.actions import ACTION_COUNT
from ink_env.core.observe import observation_size
from ink_env.envs import episodes as kernels
from ink_env.envs import options as checks
from ink_env.envs.episodes import EPISODE, SETUP
from ink_env.envs.observations import observation_space
from ink_env.envs.options import LevelChoice
from ink_env.envs.rewards import DEFAULT_REWARD, FORFEITED, RUNNING, WON
from ink_env.game import Game
from ink_env.notation.refusals import action_number, refusal
from ink_env.seeds import check_seed, fresh_seed

__all__ = ["SoloEnv"]

Observation = NDArray[np.uint8]
_OBSERVATION_SIZE = observation_size(1)


class SoloEnv(gymnasium.Env[Observation, Any]):
    """`InkSolo-v0`: the solo game against Sumi, one decision a step.

    Observation: uint8 of shape (1389,), the byte codes that `observations.unpack` names.
    Action: `Discrete(5755)`, of which `action_masks()` and `info["action_mask"]` mark the legal ones.
    Reward: `bottles`, `win` or `shaped`, as `ink_env.envs.rewards` defines them.
    The episode terminates with a win or with the last turn, and is never truncated.

    `level` is a name, a list of names to draw from for each episode, or "all". An illegal action ends the
    episode with the worst return, or raises IllegalMove if `strict`.
    """

    metadata = {"render_modes": checks.RENDER_MODES, "render_fps": checks.RENDER_FPS}  # noqa: RUF012

    def __init__(
        self,
        level: LevelChoice = None,
        *,
        reward: str = DEFAULT_REWARD,
        gamma: float = 1.0,
        components: str | os.PathLike[str] | Components | None = None,
        strict: bool = False,
        render_mode: str | None = None,
    ) -> None:
        self.components = load_components(components)
        self.strict = checks.check_flag(strict, "strict")
        self.render_mode = checks.check_render_mode(render_mode)
        self.observation_space = observation_space()
        self.action_space = gymnasium.spaces.Discrete(ACTION_COUNT)
        self._setups = checks.new_setup(self.components, level, reward, gamma)
        self._episodes = np.zeros(1, EPISODE)
        self._game: Game | None = None
        self._warned = False

    @property
    def game(self) -> Game:
        """The game of this episode. Each reset makes a new one."""
        if self._game is None:
            raise ResetNeeded("there is no game until reset() is called")
        return self._game

    def set_level(self, level: LevelChoice) -> None:
        """Choose the level, or the levels to draw from, of the episodes that begin from now on."""
        checks.set_levels(self._setups, level)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """Deal game `seed`, or the next one. `options={"game": game}` starts from a copy of `game`."""
        given = checks.check_options(options, "game").get("game")
        if given is not None:
            given = checks.check_game(given, 1, self.components).copy()
        if seed is not None:
            super().reset(seed=check_seed(seed))
            self._episodes[0] = (seed, 0, 0, 0, RUNNING)
        elif self._game is None:
            self._episodes["seed"] = fresh_seed()
        state = deals.new_state(1, 1) if given is None else (given._tables, given._all_seats)
        dealt = kernels.begin_one(*state, self._episodes, self._setups, given is None)
        self._game = game = given or Game._of_state(*state, self.components, dealt, [])
        mask = self.action_masks().view(np.int8)
        return game.observe(0), _info(mask, RUNNING, game.bottles_left[0])

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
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
        if self.strict and kernels.first_illegal_row(*state, np.array([checked], np.int64)) == 0:
            raise refusal(game._table, game._seats, action_number(action))
        observation = np.empty(_OBSERVATION_SIZE, np.uint8)
        mask = np.empty(ACTION_COUNT, np.int8)
        reward, status, bottles, played = kernels.step_one(*state, self._setups, checked, observation, mask)
        if played:
            game._actions.append(action)
        elif status == FORFEITED and not self._warned:
            self._warned = True
            checks.warn_of_illegal_action()
        return observation, reward, status != RUNNING, False, _info(mask, status, bottles)

    def action_masks(self) -> NDArray[np.bool_]:
        """Which actions are legal. Once the episode has ended, only `pass` is marked."""
        game = self.game
        masks = np.empty((1, ACTION_COUNT), np.int8)
        kernels.mask_rows(game._tables, game._all_seats, self._episodes, masks)
        return masks[0].view(np.bool_)

    def legal_actions(self) -> NDArray[np.int64]:
        """The actions that `action_masks` marks, ascending."""
        return np.flatnonzero(self.action_masks())

    def sample(self) -> int:
        """A uniformly random legal action, from a stream that the episode's seed began."""
        game = self._game or self.game
        return kernels.sample_one(game._tables, game._all_seats, self._episodes, 0)

    def render(self) -> Any:
        return checks.rendered(self.game, self.render_mode)

    def __setstate__(self, state: dict[str, Any]) -> None:
        # Kernels are looked up by dtype object, and an unpickled one is new to them.
        vars(self).update(
            state, _episodes=state["_episodes"].view(EPISODE), _setups=state["_setups"].view(SETUP)
        )


def _info(mask: NDArray[np.int8], status: int, bottles: int) -> dict[str, Any]:
    return {
        "action_mask": mask,
        "illegal": status == FORFEITED,
        "is_success": status == WON,
        "bottles_left": bottles,
    }
