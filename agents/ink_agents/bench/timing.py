"""How a rate is measured, for ink-env and its peers alike."""

import time
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

Work = Callable[[], int]  # does a little, and returns how many steps that was
Reading = dict[str, Any]  # a "value", and details
_LEARNERS_BYTES = 64 << 20  # more than a processor's caches hold


def rate(work: Work, seconds: float, windows: int = 5, interleaved: bool = False) -> float:
    """Steps a second in the best of several windows that add up to `seconds`, after a warm-up.

    If `interleaved`, a learner's share of memory is written between the calls. That time does not count.
    """
    work()  # compiles
    rates, memory = [], np.zeros(_LEARNERS_BYTES * interleaved, np.uint8)
    for _ in range(1 + windows):
        steps, start, aside = 0, time.perf_counter(), 0.0
        while (elapsed := time.perf_counter() - start) < seconds / windows or not steps:
            if interleaved:
                memory += 1
                aside += time.perf_counter() - start - elapsed
            steps += work()
        rates.append(steps / (elapsed - aside))
    return max(rates[1:])


def at_best_batch(
    make: Callable[[int], Work], sizes: Iterable[int], seconds: float, interleaved: bool = False
) -> Reading:
    rates = {size: rate(make(size), seconds, interleaved=interleaved) for size in sizes}
    best = max(rates, key=rates.__getitem__)
    return {"value": rates[best], "batch": best, "by_batch": rates}
