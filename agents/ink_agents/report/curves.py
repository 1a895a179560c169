"""The learning curves of training runs, alone and over seeds."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ink_agents.evaluation.document import Document

Log = list[Document]  # the rows of a run

_MOST_POINTS = 1000


class Band(NamedTuple):
    spent: NDArray[np.float64]
    mean: NDArray[np.float64]
    low: NDArray[np.float64]
    high: NDArray[np.float64]


def band_of(logs: Sequence[Log], across: str, metric: str) -> Band | None:
    """The mean, least and greatest of some runs' `metric`, over the stretch of `across` that all cover.

    Runs log at different times, so each is read off the line between its points. If they share no stretch,
    there is one point, from the last of each.
    """
    curves = [np.array(sorted(points), float).T for log in logs if (points := _points(log, metric, across))]
    if not curves:
        return None
    start, end = max(x[0] for x, _ in curves), min(x[-1] for x, _ in curves)
    if start <= end:
        spent = np.unique(np.concatenate([x for x, _ in curves]).clip(start, end))
        spent = spent[np.unique(np.linspace(0, len(spent) - 1, _MOST_POINTS).round().astype(int))]
        values = np.array([np.interp(spent, x, y) for x, y in curves])
    else:
        spent, values = np.mean([x[-1:] for x, _ in curves], axis=0), np.array([y[-1:] for _, y in curves])
    return Band(spent, values.mean(axis=0), values.min(axis=0), values.max(axis=0))


def _points(rows: Log, key: str, across: str) -> list[tuple[float, float]]:
    """A log is a user's file, so what is not a plausible number is left out."""
    pairs = ([row.get(across, ""), row.get(key, "")] for row in rows)
    numbers = ((x, y) for x, y in pairs if all(isinstance(n, int | float) and abs(n) < 1e18 for n in (x, y)))
    return [(x, y) for x, y in numbers if x >= 0 and (y >= 0 or not key.startswith("validation/"))]
