"""The forward pass of the `ppo` policy, compiled, so that its result does not depend on the batch.

A fact's credit is one hidden layer over the fact and the player's standing. An option's logit is the credit
of the facts that it makes, less that of those it undoes. Logits are summed in fixed point, so that options
with the same facts tie exactly.
"""

import threading
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from ink_env._compile.intrinsics import clear, local_array
from ink_env._compile.jit import kernel
from ink_env._compile.threads import run_sliced
from ink_env.batch import Batch
from ink_env.core.facts import FIELD_COUNT, FIELDS, HIGHEST, field_of, standing_fact, topic_of
from ink_env.core.menu import MAX_FACTS, MAX_OPTIONS, Menu, own_menus, write_menu
from ink_env.core.state import Array, Seats, Table

VALUES = int(HIGHEST.max()) + 1
EMBEDDING_ROWS = len(FIELDS) * FIELD_COUNT * VALUES
MAX_WIDTH = 256
UNIT = 2.0**-16  # of a logit
MAX_CREDIT = 1e6
NEGLIGIBLE = -12.0  # a logit this far below the best one has no chance
MEMO_BITS = 11
MEMO_SIZE = 1 << MEMO_BITS
GOLDEN = 0x9E3779B97F4A7C15 - (1 << 64)

Scores: TypeAlias = Any  # a SCORES record
SCORES = np.dtype(
    [
        ("total", "f8"),  # of the odds
        ("logits", "f8", MAX_OPTIONS),  # the best is 0
        ("odds", "f8", MAX_OPTIONS),
        ("running", "i8", MAX_FACTS + 1),  # the credit of all earlier facts of the menu
    ]
)
_threads = threading.local()


class Scorer(NamedTuple):
    embeddings: Array  # float32 (EMBEDDING_ROWS, width)
    output: Array  # float32 (width,)

    def run(
        self, rows_kernel: Callable[..., None], batch: Batch, sliced: Sequence[Array], *shared: Array
    ) -> None:
        """Call `rows_kernel(tables, seats, *sliced, *shared, scorer, menus, scores)`, on threads."""

        def run_slice(*arrays: Array) -> None:
            if not hasattr(_threads, "scores"):
                _threads.scores = np.empty(1, SCORES)
            rows_kernel(*arrays, self, own_menus(), _threads.scores)

        run_sliced(run_slice, batch.threads, (batch.tables, batch.seats, *sliced), *shared)


@kernel
def embedding_row(fact: int, field: int) -> int:
    return ((topic_of(fact) - 1) * FIELD_COUNT + field) * VALUES + field_of(fact, field)


@kernel
def hash_slot(fact: int, bits: int) -> int:
    return fact * GOLDEN >> 64 - bits & (1 << bits) - 1


@kernel
def _embed(embeddings: Array, fact: int, base: Array, hidden: Array) -> None:
    rows = local_array(FIELD_COUNT, np.uint64)
    for field in range(FIELD_COUNT):
        rows[field] = embedding_row(fact, field)
    for unit in range(embeddings.shape[1]):
        total = base[unit]
        for field in range(FIELD_COUNT):
            total += embeddings[rows[field], unit]
        hidden[unit] = total


@kernel
def _credit(embeddings: Array, output: Array, standing: Array, fact: int) -> int:
    hidden = local_array(MAX_WIDTH, np.float32)
    _embed(embeddings, abs(fact), standing, hidden)
    credit = np.float32(0)
    for unit in range(len(output)):
        credit += max(hidden[unit], np.float32(0)) * output[unit]
    units = int(credit / UNIT) if abs(credit) < MAX_CREDIT else 0
    return units if fact > 0 else -units


@kernel
def score_menu(table: Table, seats: Seats, scorer: Scorer, menu: Menu, scores: Scores) -> None:
    """Write the menu of the decision at hand, and the scores of its options."""
    write_menu(table, seats, menu)
    standing, zeros = local_array(MAX_WIDTH, np.float32), local_array(MAX_WIDTH, np.float32)
    clear(zeros)
    _embed(scorer.embeddings, standing_fact(table, seats), zeros, standing)

    # Thousands of options have only a few hundred different facts between them.
    known, credits = local_array(MEMO_SIZE, np.int64), local_array(MEMO_SIZE, np.int64)
    clear(known)
    running = scores.running
    total = running[0] = 0
    for index in range(menu.fact_count):
        fact = menu.facts[index]
        slot = hash_slot(fact, MEMO_BITS)
        if known[slot] != fact:
            known[slot], credits[slot] = fact, _credit(scorer.embeddings, scorer.output, standing, fact)
        total += credits[slot]
        running[index + 1] = total

    best = -np.inf
    for index in range(menu.option_count):
        option = menu.options[index]
        shared = running[option.shared_end] - running[option.shared_start]
        scores.logits[index] = UNIT * (shared + running[option.end] - running[option.start])
        best = max(best, scores.logits[index])
    scores.total = 0.0
    for index in range(menu.option_count):
        scores.logits[index] -= best
        scores.odds[index] = np.exp(scores.logits[index]) if scores.logits[index] > NEGLIGIBLE else 0.0
        scores.total += scores.odds[index]
