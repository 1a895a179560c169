"""The forward pass of the `ppo` policy, compiled, so that its result does not depend on the batch.

One hidden layer, over a sparse feature and the global features, gives that feature's logit term. A
candidate's logit is the terms of the features that it makes, less those of the features that it undoes.
Logits are summed in fixed point, so that candidates with the same features tie exactly.
"""

import threading
from collections.abc import Callable, Sequence
from typing import Annotated, NamedTuple

import numpy as np

from ink_env.batch import Batch
from ink_env.features import (
    FIELD_COUNT,
    FIELDS,
    MAX_CANDIDATES,
    MAX_FEATURES,
    Candidates,
    candidate_buffer,
    field_of,
    global_feature,
    list_candidates,
    topic_of,
)
from ink_env.kernels import (
    Array,
    Float64,
    Seats,
    Struct,
    Table,
    clear,
    dtype_of,
    kernel,
    local_array,
)

VALUES = max(max(fields.values()) for fields in FIELDS.values()) + 1
EMBEDDING_ROWS = len(FIELDS) * FIELD_COUNT * VALUES
MAX_WIDTH = 256
UNIT = 2.0**-16  # of a logit
MAX_TERM = 1e6
NEGLIGIBLE = -12.0  # a logit this far below the best one has no chance
CACHE_BITS = 11
CACHE_SIZE = 1 << CACHE_BITS
GOLDEN = 0x9E3779B97F4A7C15 - (1 << 64)


class Scores(Struct):
    total: Float64  # of the weights
    logits: Annotated[Array, "f8", MAX_CANDIDATES]  # the best is 0
    weights: Annotated[Array, "f8", MAX_CANDIDATES]
    running: Annotated[Array, "i8", MAX_FEATURES + 1]  # the terms of all earlier features


SCORES = dtype_of(Scores)
_threads = threading.local()


class Scorer(NamedTuple):
    """The policy's weights. Pickled environments name this class, so it stays in this module."""

    embeddings: Array  # float32 (EMBEDDING_ROWS, width)
    output: Array  # float32 (width,)

    def run(
        self, rows_kernel: Callable[..., None], batch: Batch, sliced: Sequence[Array], *shared: Array
    ) -> None:
        """Call `rows_kernel(tables, seats, *sliced, *shared, scorer, buffers, scores)`, on threads."""

        def run_slice(*arrays: Array) -> None:
            if not hasattr(_threads, "scores"):
                _threads.scores = np.empty(1, SCORES)
            rows_kernel(*arrays, self, candidate_buffer(), _threads.scores)

        batch.run(run_slice, sliced, *shared)


@kernel
def embedding_row(feature: int, field: int) -> int:
    return ((topic_of(feature) - 1) * FIELD_COUNT + field) * VALUES + field_of(feature, field)


@kernel
def hash_slot(feature: int, bits: int) -> int:
    return feature * GOLDEN >> 64 - bits & (1 << bits) - 1


@kernel
def _embed(embeddings: Array, feature: int, base: Array, hidden: Array) -> None:
    rows = local_array(FIELD_COUNT, np.uint64)
    for field in range(FIELD_COUNT):
        rows[field] = embedding_row(feature, field)
    for unit in range(embeddings.shape[1]):
        total = base[unit]
        for field in range(FIELD_COUNT):
            total += embeddings[rows[field], unit]
        hidden[unit] = total


@kernel
def _logit_term(embeddings: Array, output: Array, overall: Array, feature: int) -> int:
    hidden = local_array(MAX_WIDTH, np.float32)
    _embed(embeddings, abs(feature), overall, hidden)
    term = np.float32(0)
    for unit in range(len(output)):
        term += max(hidden[unit], np.float32(0)) * output[unit]
    units = int(term / UNIT) if abs(term) < MAX_TERM else 0
    return units if feature > 0 else -units


@kernel
def score_candidates(
    table: Table, seats: Seats, scorer: Scorer, candidates: Candidates, scores: Scores
) -> None:
    """List the candidates of the decision at hand, and score them."""
    list_candidates(table, seats, candidates)
    overall, zeros = local_array(MAX_WIDTH, np.float32), local_array(MAX_WIDTH, np.float32)
    clear(zeros)
    _embed(scorer.embeddings, global_feature(table, seats), zeros, overall)

    # Thousands of candidates have only a few hundred different features between them.
    known, terms = local_array(CACHE_SIZE, np.int64), local_array(CACHE_SIZE, np.int64)
    clear(known)
    running = scores.running
    total = running[0] = 0
    for index in range(candidates.feature_count):
        feature = candidates.features[index]
        slot = hash_slot(feature, CACHE_BITS)
        if known[slot] != feature:
            known[slot], terms[slot] = (
                feature,
                _logit_term(scorer.embeddings, scorer.output, overall, feature),
            )
        total += terms[slot]
        running[index + 1] = total

    best = -np.inf
    for index in range(candidates.count):
        candidate = candidates.items[index]
        shared = running[candidate.shared_end] - running[candidate.shared_start]
        scores.logits[index] = UNIT * (shared + running[candidate.end] - running[candidate.start])
        best = max(best, scores.logits[index])
    scores.total = 0.0
    for index in range(candidates.count):
        scores.logits[index] -= best
        scores.weights[index] = np.exp(scores.logits[index]) if scores.logits[index] > NEGLIGIBLE else 0.0
        scores.total += scores.weights[index]
