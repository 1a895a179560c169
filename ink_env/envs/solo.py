"""Gymnasium's single environment."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium.utils import seeding
from numpy.typing import NDArray

from ink_env.envs import options as checks
from ink_env.envs.adapter import Adapter, info_of
from ink_env.envs.episodes import Episodes
from ink_env.envs.options import LevelChoice
from ink_env.envs.task import Task
from ink_env.errors import InkError
from ink_env.game import Game
from ink_env.seeds import TRAINING_START

__all__ = ["SoloEnv"]

NOTE = "ink_task"  # the attribute of a space that says which task it is of


class RowEnv(Adapter, gymnasium.Env[Any, Any]):
    """One row of `episodes`: a single environment, or one env of a vector environment."""

    metadata = {"render_modes": checks.RENDER_MODES, "render_fps": checks.RENDER_FPS}  # noqa: RUF012

    def __init__(self, episodes: Episodes, row: int = 0, observation_space: Any = None) -> None:
        self._look_at(episodes, row)
        self.metadata = dict(self.metadata)  # vector environments write in that of their first env
        self.observation_space = observation_space or self.encoding.observation_space(self.players)
        self.action_space = gymnasium.spaces.Discrete(self.encoding.action_count)
        # A saved model keeps its spaces. Both carry the note, since a wrapper may replace either.
        for space in (self.observation_space, self.action_space):
            setattr(space, NOTE, episodes.note)

    def _look_at(self, episodes: Episodes, row: int) -> None:
        self.episodes, self._row, self._rows = episodes, row, [row]
        self._is_seated = bool(self.opponents)
        if self.players > 1 and not self._is_seated:
            raise InkError("this environment has one learner; for more players, use ink_env.table_env")

    @property
    def game(self) -> Game:
        """The game of this episode. Each reset makes a new one. In a batch, it is a copy of the position."""
        return self.episodes.game(self._row)

    @property
    def np_random(self) -> np.random.Generator:
        """A generator from the env's seed, for wrappers. Setting one seeds the deals that follow."""
        if self._np_random is None:
            self._np_random, self._np_random_seed = seeding.np_random(int(self.episodes.seeds()[self._row]))
        return self._np_random

    @np_random.setter
    def np_random(self, generator: np.random.Generator) -> None:
        self._np_random, self._np_random_seed = generator, -1
        seed = TRAINING_START + int(generator.integers(1 << 60))
        self.episodes.seed(np.where(np.arange(len(self.episodes)) == self._row, seed, -1))

    @property
    def np_random_seed(self) -> int:
        """The seed with which `reset` deals this env's games again, even if it was never given one."""
        assert self.np_random and self._np_random_seed is not None
        return self._np_random_seed

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        """Begin an episode, and return its observation and its info.

        `seed` names the deal, and by default the env goes on to its next one. If `options` is
        `{"game": game}`, the episode starts from a copy of that unfinished `Game`.
        """
        episodes, row, game = self.episodes, self._row, checks.check_options(options, "game").get("game")
        seeds = None if seed is None else [checks.seed_of_env(seed)] * len(episodes)
        rows = None if len(episodes) == 1 else np.arange(len(episodes)) == row
        with episodes.lock:
            episodes.reset(seeds, rows, None if game is None else {row: game})
            observation, mask, result = episodes.show_row(row)
        if seed is not None:
            super().reset(seed=int(seed))
        info = info_of(mask, *result[3:])
        return observation, info | {"seat": self.seat} if self._is_seated else info

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        """Play `action`, and then the moves of the partner or the opponents.

        Returns the observation, the reward, `terminated`, `truncated` and the info, which has `action_mask`,
        `illegal`, `is_success` and `bottles_left`.
        """
        seen, mask, (reward, terminated, truncated, illegal, won, bottles) = self.episodes.step_row(
            self._row, action
        )
        info = info_of(mask, illegal, won, bottles)
        if self._is_seated:
            info["seat"] = self.seat
        return seen, reward, terminated, truncated, info

    def action_masks(self) -> NDArray[np.bool_]:
        """Shape (actions,): which actions are legal. Once the episode has ended, `pass` is marked."""
        return self.episodes.mask_of_row(self._row)

    def legal_actions(self) -> NDArray[np.int64]:
        """Shape (legal actions,): those that `action_masks` marks, ascending."""
        return np.flatnonzero(self.action_masks())

    def sample(self) -> int:
        """A uniformly random legal action, from a stream that the episode's seed began."""
        return self.episodes.sample_row(self._row)

    def move_of(self, action: int) -> str:
        """Return the text of `action` in the present position. Raises `IllegalMove` if it has none."""
        return self.encoding.move_of(self.game, action)

    def action_of(self, move: str) -> int:
        """Return the action for the text `move` in the present position, or raise `IllegalMove`."""
        return self.encoding.action_of(self.game, move)

    def render(self) -> Any:
        return checks.rendered(self.game, self.render_mode)


class SoloEnv(RowEnv):
    """The solo game against Sumi, as the Gymnasium environment that `gymnasium.make` returns.

    `level` and the other `options` are those of a `Task`. Each is also an attribute of the environment.

    | id | encoding | a step | its own option |
    |---|---|---|---|
    | `InkDraft-v0` | `draft` | a whole turn, of which the learner chooses the tile | `partner` |
    | `InkMini-v0` | `grid` | one decision, in a game with four wild bottles | `window` |
    | `InkGrid-v0` | `grid` | one decision | `window` |
    | `InkSolo-v0` | `flat` | one decision | |

    The episode terminates with a win or with the last turn. An illegal action ends it with the worst return,
    or raises `IllegalMove` if the task is `strict`.

    ```python
    import gymnasium

    env = gymnasium.make("ink_env:InkSolo-v0", level="maestro")
    observation, info = env.reset(seed=7)
    observation, reward, terminated, truncated, info = env.step(env.unwrapped.sample())
    ```
    """

    def __init__(self, level: LevelChoice = None, **options: Any) -> None:
        super().__init__(Episodes(Task.of(level=level, **options), keep_games=True))
