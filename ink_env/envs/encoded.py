"""The solo environments in any encoding: `InkDraft-v0`, `InkMini-v0` and `InkGrid-v0`."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ink_env._checks.numbers import whole_numbers
from ink_env._compile.structs import Array
from ink_env._compile.threads import serialised
from ink_env.batch import Batch, playing_in
from ink_env.encodings import make_encoding
from ink_env.encodings.base import NO_MOVE, Allocate, Encoding, Numbers, Observations
from ink_env.envs import episodes as kernels
from ink_env.envs.native import NativeVectorEnv, sample_actions
from ink_env.envs.options import LevelChoice
from ink_env.envs.rewards import FORFEITED, RUNNING
from ink_env.envs.solo import SoloEnv
from ink_env.envs.task import SoloTask
from ink_env.envs.vector import SoloVectorEnv, Stepped
from ink_env.errors import IllegalMove
from ink_env.notation.refusals import action_number
from ink_env.seeds import derive

__all__ = ["EncodedEnv", "EncodedVectorEnv"]

_ENCODING_OPTIONS = ("window", "partner")


class _Encoded(SoloTask):
    """Playing an encoding's actions in a batch, which for the single environment has one row."""

    def _adopt_encoding(self, encoding: str | Encoding, options: dict[str, Any]) -> None:
        own = {name: options.pop(name) for name in _ENCODING_OPTIONS if name in options}
        self.encoding = make_encoding(encoding, **own)

    def _moves(self, batch: Batch, actions: Numbers) -> Numbers:
        """The first move of each action, or NO_MOVE for an illegal one."""
        moves = self.encoding.to_moves(batch, actions)
        if self.strict and (illegal := self._playing(batch) & (moves == NO_MOVE)).any():
            row = int(illegal.argmax())
            where = f"env {row}: " if len(batch) > 1 else ""
            raise IllegalMove(f"{where}action {actions[row]} of {self.encoding} is not legal now")
        return moves

    def _play(self, batch: Batch, actions: Numbers) -> tuple[Array, list[Numbers]]:
        """The bottles left before, in shape (N, 1), and the moves made. A row with no first one forfeits."""
        moves = np.where(self._playing(batch), self._moves(batch, actions), NO_MOVE)
        before = batch.bottles_left
        batch.step(moves, skip=moves == NO_MOVE)
        return before, [moves, *self._play_on(batch, moves != NO_MOVE, actions)]

    def _play_on(self, batch: Batch, rows: Array, actions: Numbers | None = None) -> list[Numbers]:
        if self.encoding.decides_every_move:
            return []
        keys = derive(self._episodes["key"], self._episodes["steps"])
        return self.encoding.play_on(batch, rows, actions, keys)

    def _masks_of(self, batch: Batch, allocate: Allocate = np.empty) -> NDArray[np.bool_]:
        masks = self.encoding.action_masks(batch, allocate)
        if (forfeited := self._episodes["status"] == FORFEITED).any():
            masks[forfeited] = self.encoding.ended_mask
        return masks


class EncodedEnv(_Encoded, SoloEnv):
    """The solo game, seen and played through `encoding`, with every option of `InkSolo-v0`.

    | id | encoding | a step | its own option |
    | `InkDraft-v0` | `draft` | a whole turn, of which the learner chooses the tile | `partner` |
    | `InkMini-v0` | `grid` | one decision, in a game with four wild bottles | `window` |
    | `InkGrid-v0` | `grid` | one decision | `window` |

    The encoding's class gives the spaces. Rewards and the ends of episodes are those of `InkSolo-v0`.
    """

    def __init__(self, level: LevelChoice = None, *, encoding: str | Encoding, **options: Any) -> None:
        self._adopt_encoding(encoding, options)
        super().__init__(level, **options)

    @serialised
    def step(self, action: Any) -> tuple[Observations, float, bool, bool, dict[str, Any]]:
        """Play one of the encoding's actions."""
        number = action_number(action)
        actions = np.array([number if 0 <= number < self.encoding.action_count else NO_MOVE])
        with playing_in(self.game) as (batch, noted):
            start = batch.copy() if self._reward_function else None
            before, rounds = self._play(batch, actions)
            noted += rounds
        own = None if start is None else self._own_rewards(start, batch, rounds[0] != NO_MOVE)
        reward = kernels.settle_one(
            batch.tables, batch.seats, self._episodes, self._setups, before[0, 0], rounds[0][0]
        )
        status = int(self._episodes["status"][0])
        if status == FORFEITED:
            self._warn_of_illegal_action()
        observation, info = self._seen()
        return observation, reward if own is None else float(own[0]), status != RUNNING, False, info

    @serialised
    def action_masks(self) -> NDArray[np.bool_]:
        """Shape (actions,): which actions are legal."""
        return self._masks_of(Batch.from_games([self.game]))[0]

    @serialised
    def sample(self) -> int:
        return int(sample_actions(self.encoding, Batch.from_games([self.game]), self._episodes)[0])

    def _begin_from_given_game(self) -> None:
        with playing_in(self.game) as (batch, noted):
            noted += self._play_on(batch, np.ones(1, np.bool_))

    def _observe(self) -> Observations:
        return self.encoding.observe_game(self.game)


class EncodedVectorEnv(_Encoded, SoloVectorEnv):
    """`num_envs` games that play as so many `EncodedEnv`s in a `SyncVectorEnv` would."""

    def __init__(
        self, num_envs: int = 1, level: LevelChoice = None, *, encoding: str | Encoding, **options: Any
    ) -> None:
        self._adopt_encoding(encoding, options)
        super().__init__(num_envs, level, **options)

    @serialised
    def step_arrays(self, actions: ArrayLike) -> Stepped:
        batch = self.batch
        checked, unwanted = whole_numbers(actions, len(batch), "actions"), np.empty((len(batch), 0), np.uint8)
        if self.encoding.decides_every_move and not self._reward_function:  # the kernel makes the one move
            moves, before, own = self._moves(batch, checked), np.empty(unwanted.shape, np.int64), None
        else:
            start = batch.copy() if self._reward_function else None
            before, (moves, *_) = self._play(batch, checked)
            own = None if start is None else self._own_rewards(start, batch, moves != NO_MOVE)
        stepped = self._step_rows(moves, before, unwanted, unwanted.view(np.int8), own)
        masks = self.action_masks().view(np.int8) if self.dense_masks else stepped.masks
        return stepped._replace(observations=self._observe(), masks=masks)

    @serialised
    def action_masks(self) -> NDArray[np.bool_]:
        """Shape (num_envs, actions): which actions are legal."""
        return self._masks_of(self.batch, self._memory.take)

    # Those of the solo batch list the engine's moves, and not the encoding's actions.
    legal_actions, sample = NativeVectorEnv.legal_actions, NativeVectorEnv.sample

    def _begin_from_given_games(self, rows: Array) -> None:
        self._play_on(self.batch, rows)
