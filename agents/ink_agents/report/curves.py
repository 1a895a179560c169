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
    """The mean, least and greatest of some runs' `metric`, from when all have been measured to the last end.

    Runs log at different times, so each is read off the line between its points. One that has ended keeps
    its last value, so the curve ends at the same height whatever it is drawn against.
    """
    curves = [np.array(sorted(points), float).T for log in logs if (points := points_of(log, metric, across))]
    if not curves:
        return None
    start = max(x[0] for x, _ in curves)
    spent = np.unique(np.concatenate([x for x, _ in curves]).clip(start))
    spent = spent[np.unique(np.linspace(0, len(spent) - 1, _MOST_POINTS).round().astype(int))]
    values = np.array([np.interp(spent, x, y) for x, y in curves])
    return Band(spent, values.mean(axis=0), values.min(axis=0), values.max(axis=0))


def points_of(rows: Log, key: str, across: str) -> list[tuple[float, float]]:
    """A log is a user's file, so what is not a plausible number is left out."""
    pairs = ([row.get(across, ""), row.get(key, "")] for row in rows)
    numbers = ((x, y) for x, y in pairs if all(isinstance(n, int | float) and abs(n) < 1e18 for n in (x, y)))
    return [(x, y) for x, y in numbers if x >= 0 and (y >= 0 or not key.startswith("validation/"))]
