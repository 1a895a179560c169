"""Intervals. Each is two-sided, at 95%."""

import math
from functools import cache
from statistics import NormalDist

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ink_env import InkError

Z = 1.959963984540054
# Student's quantile for 1 to 5 degrees of freedom, where its expansion in `_student` is poor.
_STUDENT = (12.7062, 4.3027, 3.1824, 2.7764, 2.5706)
_NORMAL = NormalDist()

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
    half = _student(len(padded) - 1) * padded.std(ddof=1) / math.sqrt(len(padded))
    return float(min(mean, max(0, padded.mean() - half))), float(max(mean, min(1, padded.mean() + half)))


def mean_interval(values: ArrayLike) -> Interval:
    """Student's interval for the mean of independent differences in bottles.

    Two made-up values, a bottle either side of the mean, keep it from collapsing when all are equal.
    """
    mean = float(np.mean(np.asarray(values, float)))
    padded = np.append(np.asarray(values, float), [mean - 1, mean + 1])
    half = float(_student(len(padded) - 1) * padded.std(ddof=1) / math.sqrt(len(padded)))
    return mean - half, mean + half


def across_runs(won: ArrayLike) -> Interval:
    """For the mean win rate of a method, from `won[run, deal]`: the luck of training and of the deals.

    Near 0 and 1 the runs' rates are skewed, and Student's interval alone falls short on the long side.
    """
    table = np.asarray(won, float)
    runs, mean = len(table), float(table.mean())
    student = _student(runs - 1) * table.mean(axis=1).std(ddof=1) / math.sqrt(runs)
    lowest, highest = _probit_normal_mean((table.sum(axis=1) + 0.5) / (table.shape[1] + 1))
    low, high = share_interval(table.mean(axis=0))
    below = math.hypot(max(student, mean - lowest), mean - low)
    above = math.hypot(max(student, highest - mean), high - mean)
    return max(0.0, mean - below), min(1.0, mean + above)


def _probit_normal_mean(rates: NDArray[np.float64]) -> Interval:
    """The generalised pivotal interval for the mean of rates whose probits are normal.

    With probits from N(m, s²), the mean rate is Φ(m / √(1 + s²)). The pivots of m and s go through that
    formula on a grid of equally likely quantiles, so no random numbers are drawn.
    """
    probits = np.array([_NORMAL.inv_cdf(rate) for rate in rates])
    normal, chi_squared = _quantiles(len(rates) - 1)
    spreads = probits.std(ddof=1) * np.sqrt((len(rates) - 1) / chi_squared)[:, None]
    centres = probits.mean() + spreads * normal / math.sqrt(len(rates))
    low, high = np.quantile(centres / np.hypot(1, spreads), [0.025, 0.975])
    return _NORMAL.cdf(low), _NORMAL.cdf(high)


@cache
def _quantiles(freedom: int) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Of the normal and the chi-squared distribution, at the middles of 100 equal steps of chance."""
    chances = (np.arange(100) + 0.5) / 100
    logs = np.linspace(-30, math.log(2 * freedom + 60), 30_000)
    log_density = (freedom * logs - np.exp(logs)) / 2
    cumulative = np.exp(log_density - log_density.max()).cumsum()
    chi_squared = np.exp(np.interp(chances, cumulative / cumulative[-1], logs))
    return np.array([_NORMAL.inv_cdf(chance) for chance in chances]), chi_squared


def _student(freedom: int) -> float:
    if freedom <= len(_STUDENT):
        return _STUDENT[freedom - 1]
    return (
        Z
        + (Z**3 + Z) / (4 * freedom)
        + (5 * Z**5 + 16 * Z**3 + 3 * Z) / (96 * freedom**2)
        + (3 * Z**7 + 19 * Z**5 + 17 * Z**3 - 15 * Z) / (384 * freedom**3)
    )
