"""Training time: wall-clock time less compilation, and how it is split."""

import contextlib
import threading
import time
from collections import defaultdict
from collections.abc import Iterator

from ink_env.kernels import watch_compiler


class Clock:
    """Counts seconds within `running`, but not while Numba compiles a kernel or loads one from its cache."""

    def __init__(self) -> None:
        self.parts: dict[str, float] = defaultdict(float)
        self._seconds = 0.0
        self._since = 0.0
        self._holds = 1  # reasons to stand still
        self._lock = threading.Lock()

    @property
    def seconds(self) -> float:
        with self._lock:
            return self._seconds + (0 if self._holds else time.perf_counter() - self._since)

    @contextlib.contextmanager
    def running(self, start: float = 0.0) -> Iterator[None]:
        self._seconds = start
        self._release()
        try:
            with watch_compiler(self._hold, self._release):
                yield
        finally:
            self._hold()

    @contextlib.contextmanager
    def part(self, name: str) -> Iterator[None]:
        """Count a block as "environment", "inference", "learning" or any other part. Do not nest them."""
        start = self.seconds
        try:
            yield
        finally:
            self.parts[name] += self.seconds - start

    def split(self) -> str:
        """Each part's share of the time, in words."""
        parts = self.parts | {"other": max(self.seconds - sum(self.parts.values()), 0)}
        return ", ".join(f"{name} {seconds / sum(parts.values()):.0%}" for name, seconds in parts.items())

    def _hold(self) -> None:
        with self._lock:
            if not self._holds:
                self._seconds += time.perf_counter() - self._since
            self._holds += 1

    def _release(self) -> None:
        with self._lock:
            self._holds -= 1
            self._since = time.perf_counter()
