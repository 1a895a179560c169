"""How a rate is measured, for ink-env and its peers alike."""

import time
from collections.abc import Callable, Iterable
from typing import Any

Work = Callable[[], int]  # does a little, and returns how many steps that was
Reading = dict[str, Any]  # a "value", and details


def rate(work: Work, seconds: float, windows: int = 5) -> float:
    """Steps a second in the best of several windows that add up to `seconds`, after a warm-up."""
    work()  # compiles
    rates = []
    for _ in range(1 + windows):
        steps, start = 0, time.perf_counter()
        while (elapsed := time.perf_counter() - start) < seconds / windows or not steps:
            steps += work()
        rates.append(steps / elapsed)
    return max(rates[1:])


def at_best_batch(make: Callable[[int], Work], sizes: Iterable[int], seconds: float) -> Reading:
    rates = {size: rate(make(size), seconds) for size in sizes}
    best = max(rates, key=rates.__getitem__)
    return {"value": rates[best], "batch": best, "by_batch": rates}
