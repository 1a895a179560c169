"""Random numbers as pure functions of a key, so that no result depends on batch size or thread."""

import numpy as np

from ink_env._compile.jit import kernel
from ink_env._compile.structs import Array


@kernel
def mix(key: int, counter: int) -> int:
    """The `counter`-th random number of `key`, in [0, 2**63). The finaliser is SplitMix64's."""
    bits = np.uint64(key) * np.uint64(0xD1342543DE82EF95) + np.uint64(counter + 1) * np.uint64(
        0x9E3779B97F4A7C15
    )
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.int64((bits ^ (bits >> np.uint64(31))) >> np.uint64(1))  # type: ignore[return-value]


@kernel
def below(random: int, bound: int) -> int:
    """Scale a result of `mix` to [0, bound), for a bound under 2**20."""
    return ((random >> 21) * bound) >> 42


@kernel
def uniform(random: int) -> float:
    """Scale a result of `mix` to [0, 1)."""
    return (random >> 10) * 2.0**-53


@kernel
def shuffle_front(items: Array, count: int, key: int) -> None:
    """Bring a random choice of `count` items to the front, in random order."""
    for i in range(count):
        j = i + below(mix(key, i), len(items) - i)
        items[i], items[j] = items[j], items[i]
