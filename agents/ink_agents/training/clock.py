"""Training time, which leaves out compiling and a laptop's sleep, and how that time is split."""

import contextlib
import threading
import time
from collections import Counter, defaultdict
from collections.abc import Iterator

from ink_env.kernels import watch_compiler

# Whether a system's clocks run on during sleep depends on the system and on the kind of sleep. So a thread
# reads the clock at each tick, and a long gap between two readings means that this process stood still.
TICK_SECONDS = 0.5
LONGEST_GAP_SECONDS = 3.0


class Clock:
    """Counts the seconds of training.

    It stands still while Numba compiles a kernel or loads one from its cache, and while the process is
    suspended or its machine sleeps. Each such suspension counts for at most `LONGEST_GAP_SECONDS`.
    """

    def __init__(self) -> None:
        self.parts: dict[str, float] = defaultdict(float)
        self.overlap = 0.0  # The parts add up to so many seconds too many, since some ran side by side.
        self._seconds = 0.0
        self._read_at = time.perf_counter(), time.process_time()
        self._holds = 1  # The clock runs only while nothing holds it.
        self._active: Counter[str] = Counter()
        self._lock = threading.Lock()

    @property
    def seconds(self) -> float:
        """The seconds counted so far."""
        with self._lock:
            self._catch_up()
            return self._seconds

    @contextlib.contextmanager
    def running(self, start: float = 0.0) -> Iterator[None]:
        """Count the time of a block, beginning at `start` seconds."""
        self._seconds, has_ended = start, threading.Event()
        self._hold(-1)
        threading.Thread(target=self._tick, args=[has_ended], daemon=True).start()
        try:
            with watch_compiler(lambda: self._hold(1), lambda: self._hold(-1)):
                yield
        finally:
            has_ended.set()
            self._hold(1)

    @contextlib.contextmanager
    def part(self, name: str) -> Iterator[None]:
        """Count a block towards the part `name`, such as "environment", "inference" or "learning".

        Any thread may do so, and parts that run at the same time are each counted in full.
        """
        self._activate(name, 1)
        try:
            yield
        finally:
            self._activate(name, -1)

    def split(self) -> str:
        """Each part's share of the time, in words."""
        whole = self.seconds or 1
        parts = self.parts | {"other": max(self.seconds - sum(self.parts.values()) + self.overlap, 0)}
        text = ", ".join(f"{name} {seconds / whole:.0%}" for name, seconds in parts.items())
        return text + " (some of these ran side by side)" * (self.overlap > 0.01 * whole)

    def _tick(self, has_ended: threading.Event) -> None:
        while not has_ended.wait(TICK_SECONDS):
            self._hold(0)

    def _hold(self, change: int) -> None:
        with self._lock:
            self._catch_up()
            self._holds += change

    def _activate(self, name: str, change: int) -> None:
        with self._lock:
            self._catch_up()
            self.parts.setdefault(name, 0.0)
            self._active[name] += change

    def _catch_up(self) -> None:
        wall_before, processor_before = self._read_at
        wall, processor = self._read_at = time.perf_counter(), time.process_time()
        if self._holds:
            return
        # Compiled code may keep the ticking thread waiting, but it uses the processor meanwhile.
        elapsed = min(wall - wall_before, processor - processor_before + LONGEST_GAP_SECONDS)
        active = [name for name, blocks in self._active.items() if blocks]
        self._seconds += elapsed
        self.overlap += elapsed * max(len(active) - 1, 0)
        for name in active:
            self.parts[name] += elapsed
