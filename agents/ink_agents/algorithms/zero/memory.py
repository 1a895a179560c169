"""A replay buffer of positions, which `zero` and `bc` share. A position is observed when it is drawn."""

from typing import Any, Generic, TypeVar

import numpy as np

Samples = TypeVar("Samples", bound=tuple[Any, ...])
POSITION_BYTES = 2000  # about, for each player


class Memory(Generic[Samples]):
    """Keeps the newest `capacity` samples. They come as a named tuple of a `Batch` and then arrays."""

    def __init__(self, capacity: int) -> None:
        self.capacity, self.stored = capacity, 0
        self._kept: Any = None

    def __len__(self) -> int:
        return min(self.stored, self.capacity)

    def add(self, samples: Samples) -> int:
        """Put the samples in place of the oldest, and return how many they are."""
        games, *arrays = samples
        if self._kept is None:
            self._kept = _rows_of(samples, np.zeros(self.capacity, np.int64))
        newest = np.arange(len(games))[-self.capacity :]
        places = (self.stored + newest) % self.capacity
        self._kept[0].overwrite(places, games, newest)
        for kept, array in zip(self._kept[1:], arrays, strict=True):
            kept[places] = array[newest]
        self.stored += len(games)
        return len(games)

    def draw(self, count: int, window: int, rng: np.random.Generator) -> Samples:
        """So many samples, drawn with replacement from the newest `window`."""
        return _rows_of(self._kept, (self.stored - 1 - rng.integers(window, size=count)) % self.capacity)


def _rows_of(samples: Any, rows: Any) -> Any:
    return samples._make([samples[0].copy(rows), *(array[rows] for array in samples[1:])])
