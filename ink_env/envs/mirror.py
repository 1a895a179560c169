"""An environment that shows one seat of a game which is played elsewhere, for wrappers to be put around."""

import dataclasses
from collections.abc import Callable
from typing import Any

import gymnasium

from ink_env.batch import Batch
from ink_env.batch_kernels import copy_rows
from ink_env.envs.adapter import info_of
from ink_env.envs.episode_kernels import NOBODY
from ink_env.envs.episodes import Episodes
from ink_env.envs.simulator import Simulator
from ink_env.envs.solo import RowEnv
from ink_env.envs.task import Task
from ink_env.errors import InkError
from ink_env.game import Game


class MirrorEnv(RowEnv):
    """Its `step` hands the action to `play`, which returns once `show` has given the seat's next decision.

    The game is never over when that happens, so only a wrapper can end an episode here.
    """

    def __init__(self, task: Task, simulator: Simulator, play: Callable[[Any], object]) -> None:
        """`simulator` pays the task's rewards."""
        super().__init__(Episodes(task, keep_games=True))
        self.spec = dataclasses.replace(gymnasium.spec(task.env), max_episode_steps=task.max_episode_steps)
        self._simulator, self._play, self._tasks = simulator, play, self.episodes.tasks
        self._seed: int | None = None
        self._before: Batch  # It holds the game as it stood at the previous decision.

    def _look_at(self, episodes: Episodes, row: int) -> None:
        self.episodes, self._row, self._rows, self._is_seated = episodes, row, [row], False

    def begin(self, seed: int) -> None:
        """Expect one `reset` with this seed."""
        self._seed = seed
        self.episodes.seed([seed])
        self.episodes.state["stream"], self.episodes.state["offender"] = seed, NOBODY

    def show(self, game: Game) -> None:
        """Stand as `game` does. The environment's own `game` stays one object, as it does in an episode."""
        episodes = self.episodes
        if episodes.started:
            now = episodes._batch.tables, episodes._batch.seats
            copy_rows(self._before.tables, self._before.seats, *now)
            copy_rows(*now, game._tables, game._all_seats)
        else:
            episodes._batch.overwrite([0], Batch.from_games([game]))
            self._before = episodes._batch.copy()
        episodes.started, episodes.state["seat"] = True, game.player
        episodes._games = episodes._games or [episodes._live_game(0, None, [])]
        episodes._games[0]._origin, episodes._games[0]._actions = game._origin, game.history

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        self._refuse_unless(seed is not None and seed == self._seed and not options)
        gymnasium.Env.reset(self, seed=seed)
        return self._seen()

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        self._seed = None
        self._refuse_unless(True)
        self._play(action)
        observation, info = self._seen()
        return (
            observation,
            float(self._simulator.rewards(self._before, self.episodes.batch)[0]),
            False,
            False,
            info,
        )

    def _seen(self) -> tuple[Any, dict[str, Any]]:
        observation, mask, result = self.episodes.show_row(0)
        return observation, info_of(mask, *result[3:])

    def _refuse_unless(self, is_same_deal: bool) -> None:
        if not is_same_deal or self.episodes.tasks != self._tasks:
            raise InkError("it changes the deal or the task; name those with env_options")
