"""The encoding of `InkDraft-v0`: the learner chooses the tile, and a partner plays the rest of the turn."""

import os
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import ArrayLike, NDArray

from ink_agents.envs.draft_features import ACTIONS, FEATURES, choose_tiles, observe_rows
from ink_agents.loading import as_agent
from ink_agents.players.base import Agent
from ink_env import Batch, IllegalMove
from ink_env._checks.numbers import whole_numbers
from ink_env.batch import Players
from ink_env.encodings import Encoding
from ink_env.encodings.base import NO_MOVE, Allocate, Numbers, Policy
from ink_env.kernels import CROSS, CROSSED, GETTING, PLAY, TAKE
from ink_env.pieces import QUILLS
from ink_env.seeds import derive

_MOST_REMEMBERED = 1 << 15


class DraftEncoding(Encoding):
    """An observation is float32 of shape (len(FEATURES),), from 0 to 1. Every one of ACTIONS is always legal.

    Naming a quill behind the inkwell crosses first. Naming a place without a tile takes the nearest tile.
    """

    name = "draft"
    ACTIONS, FEATURES = ACTIONS, FEATURES
    action_count = len(ACTIONS)
    ended_mask = np.ones(len(ACTIONS), np.bool_)
    decides_every_move = False

    def __init__(self, partner: str | os.PathLike[str] | Agent = "heuristic") -> None:
        self.partner = as_agent(partner)
        self._crossed_for: dict[bytes, int] = {}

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

    def begins_a_step(self, batch: Batch) -> NDArray[np.bool_]:
        return batch.tables["phase"] == GETTING

    def moves_by(self, policy: Policy, batch: Batch, keys: Numbers) -> Numbers:
        """An agent is asked for one move at a time, so the quill that it crossed for is remembered."""
        actions, phases = np.full(len(batch), NO_MOVE), batch.tables["phase"]
        for row in np.flatnonzero(phases == CROSSED).tolist():
            actions[row] = self._crossed_for.get(_turn_of(batch, row), NO_MOVE)
        if (asked := (phases <= CROSSED) & (actions == NO_MOVE)).any():
            actions[asked] = policy(batch.copy(asked), keys[asked])
        moves = self.to_moves(batch, actions)
        if (illegal := asked & (moves == NO_MOVE)).any():
            raise IllegalMove(
                f"the draft has the actions 0 to {len(ACTIONS) - 1}, not {actions[illegal.argmax()]}"
            )
        if len(self._crossed_for) > _MOST_REMEMBERED:
            self._crossed_for = dict(list(self._crossed_for.items())[_MOST_REMEMBERED // 2 :])
        for row in np.flatnonzero(moves == CROSS).tolist():
            self._crossed_for.pop(
                turn := _turn_of(batch, row), None
            )  # so that it is the last to be forgotten
            self._crossed_for[turn] = int(actions[row])
        if (helped := (phases > CROSSED) & ~batch.over).any():
            moves[helped] = self.partner.decide(batch.copy(helped), keys[helped])
        return moves

    def play_on(
        self, batch: Batch, rows: NDArray[np.bool_], actions: Numbers | None, keys: Numbers
    ) -> list[Numbers]:
        rounds: list[Numbers] = []
        while True:
            phases, moves = batch.tables["phase"], np.full(len(batch), NO_MOVE)
            helped = rows & ~batch.over & (phases > CROSSED)
            if actions is not None and (crossed := rows & (phases == CROSSED)).any():
                moves[crossed] = self.to_moves(batch, actions)[crossed]
            if helped.any():
                games = batch if helped.all() else batch.copy(helped)
                moves[helped] = self.partner.decide(games, derive(keys[helped], len(rounds)))
            if (moves == NO_MOVE).all():
                return rounds
            batch.step(moves, skip=moves == NO_MOVE)
            rounds.append(moves)

    def __str__(self) -> str:
        return f"the draft encoding with {self.partner.name} as partner"


def _turn_of(batch: Batch, row: int) -> bytes:
    """What tells one turn of one game from others, and is the same before and after a crossing."""
    table = batch.tables[row]
    seat = batch.seats[row, table["player"]]
    parts = [table[name] for name in ("wheel", "turn", "last_turn", "player")]
    return b"".join(part.tobytes() for part in (*parts, seat["rows"], seat["columns"], seat["bottles"]))
