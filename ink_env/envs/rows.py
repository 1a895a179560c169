"""One env of a vector environment, for the calls that Gymnasium and Stable-Baselines3 make on each."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from gymnasium.utils import seeding
from numpy.typing import NDArray

from ink_env.encodings.base import rows_of
from ink_env.envs.options import rendered
from ink_env.errors import InkError
from ink_env.game import Game

_SETTERS = ("set_level", "set_turns", "set_bottles")
_SHARED = ("components", "component_sets", "encoding", "metadata", "render_mode", "spec", "strict")


class RowEnv:
    """It has the attributes of the single environment, but steps only with the rest of its batch."""

    def __init__(self, envs: Any, row: int) -> None:
        self._envs, self._row = envs, row
        self.observation_space, self.action_space = envs.single_observation_space, envs.single_action_space
        self._generator: tuple[np.random.Generator, int] | None = None

    @property
    def unwrapped(self) -> "RowEnv":
        return self

    @property
    def game(self) -> Game:
        """A copy of the position."""
        batch = self._envs.batch.copy([self._row])
        batch.components = self._envs.components_of(self._row)
        return batch.game(0)

    @property
    def np_random(self) -> np.random.Generator:
        """A generator from the env's last seed, for wrappers. The game itself never uses it."""
        return self._seeded()[0]

    @property
    def np_random_seed(self) -> int:
        return self._seeded()[1]

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, Any]:
        """Begin this env's next episode alone."""
        chosen = np.arange(self._envs.num_envs) == self._row
        given = {"reset_mask": chosen, "game": (options or {}).get("game")}
        observations, infos = self._envs.reset(seed=[seed] * len(chosen), options=given)
        return rows_of(observations, self._row), infos_by_env(infos, [self._row])[0]

    def action_masks(self) -> NDArray[np.bool_]:
        return self._envs.action_masks()[self._row].copy()

    def legal_actions(self) -> NDArray[np.int64]:
        return np.flatnonzero(self.action_masks())

    def sample(self) -> int:
        return self._envs.sample_in(self._row)

    def move_of(self, action: int) -> str:
        return self._envs.encoding.move_of(self.game, action)

    def action_of(self, move: str) -> int:
        return self._envs.encoding.action_of(self.game, move)

    def render(self) -> Any:
        return rendered(self.game, self._envs.render_mode)

    def close(self) -> None:
        """There is nothing to release."""

    def has_wrapper_attr(self, name: str) -> bool:
        return hasattr(type(self), name) or hasattr(self, name)

    def get_wrapper_attr(self, name: str) -> Any:
        return getattr(self, name)

    def set_wrapper_attr(self, name: str, value: Any, *, force: bool = True) -> bool:
        """`level`, `turns` and `bottles` call their setters. Any name of your own is kept for this env."""
        if f"set_{name}" in _SETTERS:
            getattr(self, f"set_{name}")(value)
        elif name in _SHARED:
            if value != getattr(self._envs, name):
                raise InkError(f"the envs are one batch: set {name} for all of them at once")
        elif force or self.has_wrapper_attr(name):
            setattr(self, name, value)
        else:
            return False
        return True

    def __getattr__(self, name: str) -> Any:
        if name in _SETTERS:
            return partial(getattr(self._envs, name), rows=[self._row])
        if name in _SHARED:
            return getattr(self._envs, name)
        raise AttributeError(f"an env of the batch has no attribute {name!r}")

    def _seeded(self) -> tuple[np.random.Generator, int]:
        seed = self._envs.seed_of(self._row)
        if self._generator is None or self._generator[1] != seed:
            self._generator = seeding.np_random(seed)
        return self._generator


def is_shared(name: str) -> bool:
    """Whether the attribute has one value for the whole batch."""
    return name in _SHARED


def infos_by_env(infos: dict[str, Any], rows: Sequence[int]) -> list[dict[str, Any]]:
    """The infos of a vector environment as a dict for each of `rows`, without those of a same-step reset."""
    keys = [key for key in infos if not key.startswith(("_", "final_"))]
    columns = [infos[key].tolist() if infos[key].ndim == 1 else infos[key] for key in keys]
    return [{key: column[row] for key, column in zip(keys, columns, strict=True)} for row in rows]
