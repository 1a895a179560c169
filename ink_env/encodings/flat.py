"""The encoding of `InkSolo-v0`: the engine's own bytes and action numbers."""

from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import ArrayLike, NDArray

from ink_env import batch_kernels
from ink_env.batch import Batch, Players
from ink_env.checks.numbers import whole_numbers
from ink_env.core.actions import ACTION_COUNT, PASS
from ink_env.core.observe import highest_bytes
from ink_env.encodings.base import NO_MOVE, Allocate, Encoding, Legal, Numbers
from ink_env.game import Game


class FlatEncoding(Encoding):
    """An observation is uint8 of shape (1389,), and 300 longer for each further player."""

    name = "flat"
    action_count = ACTION_COUNT
    ended_mask = np.arange(ACTION_COUNT) == PASS

    def observation_space(self, players: int = 1) -> spaces.Space[Any]:
        high = highest_bytes(players).copy()
        return spaces.Box(np.zeros_like(high), high, dtype=np.uint8)

    def observe(
        self, batch: Batch, player: Players = None, allocate: Allocate = np.empty
    ) -> NDArray[np.uint8]:
        return batch.observe(player)

    def action_masks(self, batch: Batch, allocate: Allocate = np.empty) -> NDArray[np.bool_]:
        masks = allocate((len(batch), ACTION_COUNT), np.bool_)
        batch.run(batch_kernels.mask_rows, (masks,))
        return masks

    def legal_actions(self, batch: Batch) -> Legal:
        return Legal(*batch.legal_actions())

    def _sample(self, batch: Batch, streams: Numbers, actions: Numbers) -> None:
        batch.run(batch_kernels.sample_rows, (streams, actions))

    def to_moves(self, batch: Batch, actions: ArrayLike) -> Numbers:
        return np.where(batch.are_legal(actions), self.to_actions(batch, actions), NO_MOVE)

    def to_actions(self, batch: Batch, moves: ArrayLike) -> Numbers:
        return whole_numbers(moves, len(batch), "actions")

    def move_of(self, game: Game, action: int) -> str:
        return game.move_of(action)

    def action_of(self, game: Game, move: str) -> int:
        return game.action_of(move)
