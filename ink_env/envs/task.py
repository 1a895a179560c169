"""What the single and the vector solo environments share: their options, and their episodes."""

import threading
from collections.abc import Sequence
from typing import Any

import numpy as np

from ink_env import deals
from ink_env._checks.numbers import real_number, whole_number
from ink_env._compile.structs import Array, upgraded
from ink_env._compile.threads import Serialised, serialised
from ink_env.batch import Batch
from ink_env.encodings.base import Encoding
from ink_env.encodings.flat import FlatEncoding
from ink_env.envs import options as checks
from ink_env.envs.episodes import DISABLED, EPISODE, MAX_LEVEL_CHOICES, NEXT_STEP, SETUP
from ink_env.envs.options import LevelChoice
from ink_env.envs.own_rewards import RewardFunction, Transition, checked_rewards
from ink_env.envs.rewards import DEFAULT_REWARD, RUNNING, reward_code
from ink_env.envs.sets import SetChoice, load_sets
from ink_env.game import Game

Bottles = int | tuple[int, int] | None
Rows = Sequence[int] | None


class SoloTask(Serialised):
    """Each env follows one of `_setups`, so that a few envs of a batch can be given another task."""

    encoding: Encoding = FlatEncoding()
    _reward_function: RewardFunction | None = None

    def _configure(
        self,
        count: int,
        level: LevelChoice,
        turns: int | None,
        bottles: Bottles,
        reward: str | RewardFunction,
        gamma: float,
        components: SetChoice,
        strict: bool,
        render_mode: str | None,
    ) -> None:
        self.lock = threading.RLock()
        self._full_sets = load_sets(components)
        self.strict = checks.check_flag(strict, "strict")
        self.render_mode = checks.check_render_mode(render_mode)
        self._warned = False
        self._episodes, self._setups = np.zeros(count, EPISODE), np.zeros((1, len(self._full_sets)), SETUP)
        if callable(reward):
            self._reward_function, reward = reward, DEFAULT_REWARD
        self._setups["reward"], self._setups["gamma"] = reward_code(reward), real_number(gamma, "gamma", 0, 1)
        self._setups["autoreset"] = DISABLED
        self.set_bottles(bottles)
        if turns is None:
            self.set_level(level)
        else:
            self.set_turns(deals.check_turns(turns, level, 1))

    def set_level(self, level: LevelChoice, *, rows: Rows = None) -> None:
        """Choose the level, or the levels to draw from, of the episodes that begin from now on."""
        self._draw_turns_from(checks.turns_of_levels(level, MAX_LEVEL_CHOICES), rows)

    def set_turns(self, turns: int, *, rows: Rows = None) -> None:
        """Give the episodes that begin from now on 1 to 14 turns, in place of a level."""
        self._draw_turns_from([deals.check_turns(turns, None, 1)], rows)

    def set_bottles(self, bottles: Bottles, *, rows: Rows = None) -> None:
        """Choose the bottles of the episodes that begin from now on, as `Components.with_bottles` does."""
        sets = [each.with_bottles(bottles) for each in self._full_sets]
        boxes = np.concatenate([deals.box_for(each, 1) for each in sets], dtype=SETUP["box"])
        self._change_setups(rows, box=boxes, bottle_share=[1 / each.bottles for each in sets])
        if rows is None:
            self.component_sets, self.components = sets, sets[0]

    def _draw_turns_from(self, turns: list[int], rows: Rows) -> None:
        padded = np.pad(turns, (0, MAX_LEVEL_CHOICES - len(turns)))
        self._change_setups(rows, last_turns=padded, level_count=len(turns))

    @serialised
    def _change_setups(self, rows: Rows, **fields: Any) -> None:
        followed = self._episodes["setup"].copy()
        if rows is None:
            followed += len(self._setups)
        else:
            chosen = [whole_number(row, "a row", 0, len(followed) - 1) for row in rows]
            followed[chosen] += len(self._setups)
        changed = self._setups.copy()
        for name, value in fields.items():
            changed[name] = value
        used, self._episodes["setup"] = np.unique(followed, return_inverse=True)
        self._setups = np.concatenate([self._setups, changed], dtype=SETUP).view(SETUP)[used]

    def _checked_game(self, game: object) -> Game:
        """A copy of `game`, if an episode can start from it."""
        return checks.check_game(game, 1, *self.component_sets, *self._full_sets).copy()

    def _warn_of_illegal_action(self) -> None:
        if not self._warned:
            self._warned = True
            checks.warn_of_illegal_action()

    def _playing(self, batch: Batch) -> Array:
        """Shape (N,): the rows whose next action is played."""
        due_a_reset = self._episodes["truncated"] & (self._setups["autoreset"][0, 0] == NEXT_STEP)
        return (self._episodes["status"] == RUNNING) & ~batch.over & ~due_a_reset

    def _own_rewards(self, before: Batch, after: Batch, moved: Array) -> Array:
        """What the user's function pays for a step that is not settled yet. Rows that took none get 0."""
        assert self._reward_function is not None
        rewards, rows = np.zeros(len(before)), self._playing(before)
        if rows.any():
            flags = (flag[rows] for flag in (after.over | ~moved, after.winners[:, 0], ~moved))
            step = Transition(before.copy(rows), after.copy(rows), np.zeros(rows.sum(), np.int64), *flags)
            rewards[rows] = checked_rewards(self._reward_function, step)
        return rewards

    def _foreseen_rewards(self, batch: Batch, moves: Array) -> Array:
        """`_own_rewards` for moves that are about to be made. They are tried on a copy."""
        after, moved = batch.copy(), batch.are_legal(moves)
        after.step(moves, skip=~moved)
        return self._own_rewards(batch, after, moved)

    def __setstate__(self, state: dict[str, Any]) -> None:
        episodes, setups = upgraded(state["_episodes"], EPISODE), upgraded(state["_setups"], SETUP)
        if "_full_sets" not in state:  # a pickle of 0.1.0
            self._full_sets = self.component_sets = [state["components"]]
            episodes["bottle_share"], setups = setups["bottle_share"], setups[None]
        super().__setstate__(state | {"_episodes": episodes, "_setups": setups})
