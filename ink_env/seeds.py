"""Seeds, and the ranges that keep training away from benchmarks.

Small seeds are for people. Benchmarks play the test range, deals that choose a checkpoint come from the
validation range, and deals that are learned from come from the training range.
"""

import secrets

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ink_env._compile.jit import kernel
from ink_env._compile.structs import Array
from ink_env.checks.numbers import whole_number
from ink_env.core.chance import mix

# Above any seed of 48 bits, yet short enough to survive JavaScript and a spreadsheet's 15 digits.
TEST_START = 500_000_000_000_000
VALIDATION_START = 1 << 61
TRAINING_START = 1 << 62
MAX_SEED = (1 << 63) - 1


def check_seed(seed: object, count: int = 1) -> int:
    """`seed`, if it can be the first of `count` seeds in a row."""
    return whole_number(seed, "a seed", 0, MAX_SEED - count + 1)


def fresh_seed() -> int:
    """An unpredictable seed in the training range, with room for a batch above it."""
    return TRAINING_START + secrets.randbits(60)


@kernel
def _mix_rows(keys: Array, counters: Array, mixed: Array) -> None:
    """An array of one number serves every row."""
    for row in range(len(mixed)):
        mixed[row] = mix(keys[row * (len(keys) > 1)], counters[row * (len(counters) > 1)])


def derive(keys: ArrayLike, counters: ArrayLike) -> NDArray[np.int64]:
    """Make independent random keys, one for each pair of a key and a counter.

    `keys` and `counters` are whole numbers or arrays of them, and are broadcast against each other. The
    result has their common shape, and the same pair always gives the same key.
    """
    keys, counters = np.array(keys, np.int64), np.array(counters, np.int64)
    if keys.ndim and counters.ndim and keys.shape != counters.shape:
        keys, counters = np.array(np.broadcast_arrays(keys, counters))
    mixed = np.empty(keys.shape or counters.shape, np.int64)
    _mix_rows(keys.ravel(), counters.ravel(), mixed.ravel())
    return mixed


@kernel
def episode_seed(seed: int, episode: int) -> int:
    """The deal of an environment's `episode`-th game after `reset(seed=seed)`, counting from 0."""
    return seed if episode == 0 else mix(seed, -1 - episode) | TRAINING_START


def training_seeds(run_seed: int, numbers: ArrayLike) -> NDArray[np.int64]:
    """The deals that a run with `run_seed` learns from, by number. A batch fits above each."""
    return derive(run_seed, numbers) >> 2 | TRAINING_START
