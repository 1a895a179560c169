"""The encoding of `InkDraft-v0`: the learner chooses the tile, and a partner plays the rest of the turn."""

import os
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import ArrayLike, NDArray

from ink_agents.agent import Agent
from ink_agents.draft.features import ACTIONS, FEATURES, choose_tile, choose_tiles, observe_rows
from ink_agents.loading import as_agent
from ink_env import Batch
from ink_env.batch import Players
from ink_env.checks.numbers import whole_numbers
from ink_env.encodings import Encoding
from ink_env.encodings.base import NO_MOVE, Allocate, Numbers
from ink_env.kernels import CROSS, CROSSED, PLAY, TAKE
from ink_env.pieces import QUILLS


class DraftEncoding(Encoding):
    """An observation is float32 of shape (len(FEATURES),), from 0 to 1. Every one of ACTIONS is always legal.

    Naming a quill behind the inkwell crosses first. Naming a place without a tile takes the nearest tile.
    """

    name = "draft"
    ACTIONS, FEATURES = ACTIONS, FEATURES
    action_count = len(ACTIONS)
    ended_mask = np.ones(len(ACTIONS), np.bool_)
    partner: Agent

    def __init__(self, partner: str | os.PathLike[str] | Agent = "builtin:heuristic") -> None:
        self.partner = as_agent(partner)

    def observation_space(self, players: int = 1) -> spaces.Space[Any]:
        return spaces.Box(0, 1, (len(FEATURES),), np.float32)

    def observe(self, batch: Batch, player: Players = None, allocate: Allocate = np.empty) -> Any:
        observations = allocate((len(batch), len(FEATURES)), np.float32)
        batch.run(observe_rows, (batch.observers(player), observations))
        return observations

    def action_masks(self, batch: Batch, allocate: Allocate = np.empty) -> NDArray[np.bool_]:
        return np.ones((len(batch), len(ACTIONS)), np.bool_)

    def to_moves(self, batch: Batch, actions: ArrayLike) -> Numbers:
        moves = np.empty(len(batch), np.int64)
        batch.run(choose_tiles, (whole_numbers(actions, len(batch), "actions"), moves))
        return moves

    def to_actions(self, batch: Batch, moves: ArrayLike) -> Numbers:
        """`cross` has no action of its own: it is a part of the `take` that follows it."""
        given = whole_numbers(moves, len(batch), "moves")
        plays = (given >= PLAY) & (given < PLAY + len(ACTIONS) - QUILLS)
        return np.where(given < CROSS, given - TAKE, np.where(plays, QUILLS + given - PLAY, NO_MOVE))

    def _move_in_row(self, batch: Batch, row: int, action: int) -> int:
        return choose_tile(batch.tables, batch.seats, row, action)

    def _show_row(self, batch: Batch, row: int, player: int | None) -> tuple[Any, NDArray[np.int8]]:
        tables, observations = batch.tables[row : row + 1], np.empty((1, len(FEATURES)), np.float32)
        players = tables["player"].astype(np.int64) if player is None else np.array([player])
        observe_rows(tables, batch.seats[row : row + 1], players, observations)
        return observations[0], self.ended_mask.astype(np.int8)

    def left_to_partner(self, batch: Batch) -> NDArray[np.bool_]:
        return (batch.tables["phase"] > CROSSED) & ~batch.over

    def carries_on(self, batch: Batch) -> NDArray[np.bool_]:
        return batch.tables["phase"] == CROSSED

    def nearest(self, batch: Batch) -> Numbers:
        """Shape (N,): an action that takes the nearest tile."""
        return batch.seats["inkwell"][np.arange(len(batch)), batch.player].astype(np.int64) % QUILLS

    def crossed(self, batch: Batch) -> Batch:
        """A copy in which each player has crossed and no token has come, since that is not yet known."""
        games = batch.copy()
        games.seats["inkwell"][np.arange(len(games)), games.player] = 0  # START
        games.tables["phase"] = CROSSED
        return games

    def __reduce__(self) -> tuple[Any, ...]:
        return DraftEncoding, (self.partner,)

    def __str__(self) -> str:
        return f"the draft encoding with {self.partner.name} as partner"
