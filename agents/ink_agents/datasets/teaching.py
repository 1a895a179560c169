"""A teacher's scores for the legal actions of a dataset, for imitation."""

import numpy as np
from numpy.typing import NDArray

from ink_agents.players.base import Agent
from ink_env import Batch, InkError
from ink_env.encodings import Encoding
from ink_env.encodings.flat import FlatEncoding
from ink_env.kernels import ACTION_COUNT
from ink_env.seeds import derive


def teacher_values(
    teacher: Agent, positions: Batch, masks: NDArray[np.bool_], encoding: Encoding
) -> NDArray[np.float32]:
    """A score for each action that `masks` marks: the teacher's preference for its first move."""
    moves, offsets = positions.legal_actions()
    scores = np.asarray(
        teacher.preferences(positions, derive(teacher.seed, np.arange(len(positions)))), np.float32
    )
    if scores.shape != moves.shape:
        raise InkError(
            f"the teacher {teacher.name!r} must score each of {len(moves)} legal moves, "
            f"and its preferences have the shape {scores.shape}"
        )
    if isinstance(encoding, FlatEncoding):
        return scores
    rows, actions = np.nonzero(masks)
    listed = np.repeat(np.arange(len(positions)), np.diff(offsets)) * ACTION_COUNT + moves
    return scores[listed.searchsorted(rows * ACTION_COUNT + encoding.to_moves(positions.copy(rows), actions))]
