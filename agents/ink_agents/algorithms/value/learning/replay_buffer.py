"""The newest afterstates, to draw batches from."""

import numpy as np
from numpy.typing import NDArray

from ink_agents.algorithms.value.learning.rollouts import Experience
from ink_env.kernels import Array, copy_bytes, kernel


@kernel
def _gather(source: Array, starts: Array, ends: Array, target: Array) -> None:
    used = 0
    for index in range(len(starts)):
        copy_bytes(target[used:], source[starts[index] :], source.itemsize * (ends[index] - used))
        used = ends[index]


class ReplayBuffer:
    """Holds up to `capacity` afterstates."""

    def __init__(self, capacity: int) -> None:
        self._capacity = capacity
        self._entries = np.empty(0, np.int32)
        self._used = 0
        self._starts, self._lengths = np.empty((2, 0), np.int64)
        self._targets = np.empty((0, 2), np.float32)

    def add(self, experience: Experience) -> None:
        if self._used + len(experience.entries) > len(self._entries):
            self._make_room(len(experience.entries))
        lengths = np.diff(experience.ends, prepend=0)
        self._entries[self._used : self._used + len(experience.entries)] = experience.entries
        self._starts = np.concatenate([self._starts, self._used + experience.ends - lengths])[
            -self._capacity :
        ]
        self._lengths = np.concatenate([self._lengths, lengths])[-self._capacity :]
        self._targets = np.concatenate([self._targets, experience.targets])[-self._capacity :]
        self._used += len(experience.entries)

    def _make_room(self, needed: int) -> None:
        """Drop the entries of forgotten afterstates, and leave as much room again as is in use."""
        first = int(self._starts[0]) if len(self._starts) else self._used
        live = self._entries[first : self._used]
        if 3 * (len(live) + needed) > 2 * len(self._entries):
            self._entries = np.empty(2 * (len(live) + needed), np.int32)
        self._entries[: len(live)] = live
        self._starts -= first
        self._used = len(live)

    def draw(
        self, count: int, rng: np.random.Generator
    ) -> tuple[NDArray[np.int32], NDArray[np.int64], NDArray[np.float32]]:
        """The entries, ends and targets of `count` afterstates."""
        chosen = rng.integers(len(self._starts), size=count)
        ends = np.cumsum(self._lengths[chosen])
        entries = np.empty(ends[-1], np.int32)
        _gather(self._entries, self._starts[chosen], ends, entries)
        return entries, ends, self._targets[chosen]
