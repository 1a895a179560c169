"""Intervals. Each is two-sided, at 95%."""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import special  # the functions behind `scipy.stats`, at a third of its time to import

from ink_env import InkError

Z = float(special.ndtri(0.975))

Interval = tuple[float, float]


def wilson(wins: float, games: float) -> Interval:
    """Wilson's score interval for a win rate."""
    if not 0 <= wins <= games:
        raise InkError(f"{wins} wins cannot come from {games} games")
    if games == 0:
        return 0.0, 1.0
    centre = (wins + Z * Z / 2) / (games + Z * Z)
    half = Z * math.sqrt(wins * (games - wins) / games + Z * Z / 4) / (games + Z * Z)
    return 0.0 if wins == 0 else float(centre - half), 1.0 if wins == games else float(centre + half)


def paired_difference(only_first: int, only_second: int, games: int) -> Interval:
    """Bonett and Price's interval for a difference of win rates on the same deals.

    `only_first` counts the deals that the first agent won and the second lost.
    """
    first, second = (only_first + 1) / (games + 2), (only_second + 1) / (games + 2)
    half = Z * math.sqrt((first + second - (first - second) ** 2) / (games + 2))
    return max(-1.0, first - second - half), min(1.0, first - second + half)


def share_interval(shares: ArrayLike) -> Interval:
    """For the mean of independent shares in [0, 1].

    Two made-up deals, one lost and one won, keep it from collapsing when all the shares are equal.
    """
    mean = float(np.asarray(shares, float).mean())
    padded = np.append(np.asarray(shares, float), [0.0, 1.0])
    half = student(len(padded) - 1) * padded.std(ddof=1) / math.sqrt(len(padded))
    return float(min(mean, max(0, padded.mean() - half))), float(max(mean, min(1, padded.mean() + half)))


def mean_interval(values: ArrayLike) -> Interval:
    """Student's interval for the mean of independent differences in bottles.

    Two made-up values, a bottle either side of the mean, keep it from collapsing when all are equal.
    """
    mean = float(np.mean(np.asarray(values, float)))
    padded = np.append(np.asarray(values, float), [mean - 1, mean + 1])
    half = float(student(len(padded) - 1) * padded.std(ddof=1) / math.sqrt(len(padded)))
    return mean - half, mean + half


def across_runs(won: ArrayLike) -> Interval:
    """For the mean win rate of a method, from `won[run, deal]`: the luck of training and of the deals."""
    table = np.asarray(won, float)
    mean, (below, above) = float(table.mean()), reach_over_runs(table.mean(axis=1), table.shape[1])
    low, high = share_interval(table.mean(axis=0))
    return max(0.0, mean - math.hypot(below, mean - low)), min(1.0, mean + math.hypot(above, high - mean))


def reach_over_runs(rates: NDArray[np.float64], games: int) -> tuple[float, float]:
    """How far the luck of training reaches below the mean of some runs' win rates, and how far above.

    Near 0 and 1 the rates are skewed, and Student's interval alone falls short on the long side.
    """
    mean, even = float(rates.mean()), float(student(len(rates) - 1) * rates.std(ddof=1) / len(rates) ** 0.5)
    lowest, highest = _probit_normal_mean((rates * games + 0.5) / (games + 1))
    return max(even, mean - lowest), max(even, highest - mean)


def _probit_normal_mean(rates: NDArray[np.float64]) -> Interval:
    """The generalised pivotal interval for the mean of rates whose probits are normal.

    With probits from N(m, s²), the mean rate is Φ(m / √(1 + s²)). The pivots of m and s go through that
    formula on a grid of equally likely quantiles, so no random numbers are drawn.
    """
    probits, freedom, chances = special.ndtri(rates), len(rates) - 1, (np.arange(100) + 0.5) / 100
    spreads = probits.std(ddof=1) * np.sqrt(freedom / special.chdtri(freedom, chances))[:, None]
    centres = probits.mean() + spreads * special.ndtri(chances) / math.sqrt(len(rates))
    low, high = special.ndtr(np.quantile(centres / np.hypot(1, spreads), [0.025, 0.975]))
    return float(low), float(high)


def student(freedom: float) -> float:
    return float(special.stdtrit(freedom, 0.975))
