"""Features of each legal move: what it does, from what a player can see. docs/features.md explains them.

The dense form is a row of floats for each action. The sparse form is for kernels.
"""

import numpy as np
from numpy.typing import NDArray

from ink_env.batch import Batch
from ink_env.move_features.candidates import (
    MAX_CANDIDATE_FEATURES,
    MAX_CANDIDATES,
    MAX_FEATURES,
    Candidates,
    candidate_buffer,
    list_candidates,
    list_features,
)
from ink_env.move_features.dense_features import FEATURE_NAMES
from ink_env.move_features.sparse_features import FIELD_COUNT, FIELDS, field_of, global_feature, topic_of

__all__ = [
    "FEATURE_NAMES",
    "FIELDS",
    "FIELD_COUNT",
    "MAX_CANDIDATES",
    "MAX_CANDIDATE_FEATURES",
    "MAX_FEATURES",
    "Candidates",
    "candidate_buffer",
    "field_of",
    "global_feature",
    "list_candidates",
    "list_features",
    "move_features",
    "topic_of",
]


def move_features(batch: Batch) -> NDArray[np.float32]:
    """Shape (legal actions, len(FEATURE_NAMES)): the same as `batch.move_features()`."""
    return batch.move_features()
