"""Comparing methods, each of which is a few runs that played the same deals. Intervals are at 95%.

A table has shape (runs, deals). One of a single row is a fixed agent, which has no luck of training.
"""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import special

from ink_agents.evaluation.statistics import (
    Interval,
    Z,
    paired_difference,
    reach_over_runs,
    share_interval,
    student,
    wilson,
)

Table = NDArray[np.float64]

MOST_SEEDS = 1000  # that `seeds_needed` tries
POWER = 0.8


def rate_difference(first: ArrayLike, second: ArrayLike, matched: bool = False) -> Interval:
    """For the difference of two methods' mean win rates, from each one's `won[run, deal]`.

    Each method's luck of training, and the luck of the deals, has its own interval, and their lengths add in
    quadrature. That is Banerjee's rule. Welch's is shorter, but covers 92% with three runs of unequal spread.
    With `matched`, row i of both tables is one run, played in two ways.
    """
    one, other = np.asarray(first, float), np.asarray(second, float)
    if len(one) == len(other) == 1:
        return paired_difference(int((one > other).sum()), int((other > one).sum()), one.shape[1])
    if matched:
        low, high = mean_difference(one, other, matched)
    else:
        (first_below, first_above), (second_below, second_above) = _skewed(one), _skewed(other)
        gap, deals = float(one.mean() - other.mean()), _deals_error([one, -other]) * student(one.shape[1] + 1)
        low = gap - math.hypot(first_below, second_above, deals)
        high = gap + math.hypot(first_above, second_below, deals)
    return max(-1.0, low), min(1.0, high)


def mean_difference(first: ArrayLike, second: ArrayLike, matched: bool = False) -> Interval:
    """The same for any figure of a game, such as the bottles left, and with no allowance for skew."""
    terms = _terms(first, second, matched)
    gap = float(sum(term.mean() for term in terms))
    runs = [student(count - 1) * spread / math.sqrt(count) for count, spread in _spreads(terms)]
    reach = math.hypot(*runs, _deals_error(terms) * student(terms[0].shape[1] + 1))
    return gap - reach, gap + reach


def seeds_needed(first: ArrayLike, second: ArrayLike, matched: bool = False) -> int | None:
    """The runs of each method that would show the difference four times in five.

    It assumes that the difference and the spread between runs are as measured. The new runs play the same
    deals, so the luck of those widens the interval but is not drawn again. Returns None if `MOST_SEEDS`
    would not be enough, since the difference is tiny or the deals are too few.
    """
    terms = _terms(first, second, matched)
    gap, deals = abs(sum(term.mean() for term in terms)), _deals_error(terms)
    spread = math.hypot(*(spread for _, spread in _spreads(terms)))
    runs = np.arange(max(map(len, terms)) + 1, MOST_SEEDS + 1)
    errors = spread / np.sqrt(runs)
    reaches = np.hypot(special.stdtrit(runs - 1, 0.975) * errors, Z * deals)
    enough = runs[gap >= reaches + special.ndtri(POWER) * errors]
    return int(enough[0]) if len(enough) else None


def improvement(first: ArrayLike, second: ArrayLike) -> tuple[float, Interval]:
    """The chance that a run of the first method wins more than a run of the second, from the runs' rates.

    A tie counts half. The interval is Newcombe's score interval for the Mann-Whitney statistic.
    """
    one, other = np.asarray(first, float), np.asarray(second, float)
    chance = float((np.sign(one[:, None] - other) + 1).mean() / 2)
    if min(len(one), len(other)) == 1:
        runs = max(len(one), len(other))
        return chance, wilson(chance * runs, runs)
    tried, others = np.append(np.linspace(0, 1, 1001), chance), (len(one) + len(other)) / 2 - 1
    shared = 1 + others * ((1 - tried) / (2 - tried) + tried / (1 + tried))
    errors = np.sqrt(tried * (1 - tried) * shared / (len(one) * len(other)))
    fitting = tried[np.abs(tried - chance) <= Z * errors]
    return chance, (float(fitting.min()), float(fitting.max()))


def interquartile_mean(won: ArrayLike) -> tuple[float, Interval]:
    """The mean of the middle half of a method's win rates, from `won[run, level, deal]`.

    The luck of training is measured on each run's winsorized mean, since a run's levels go together.
    """
    games = np.asarray(won, float)
    rates = games.mean(axis=2)
    order, cut = np.argsort(rates, axis=None, kind="stable"), rates.size // 4
    middle = games.reshape(rates.size, -1)[order[cut : rates.size - cut]]
    mean, kept = float(middle.mean()), middle.mean(axis=1)
    below = above = 0.0
    if len(rates) > 1:
        stretch = rates.size / len(middle)  # a trimmed mean moves by so much more than a winsorized one
        freedom = max(1, len(rates) - 1 - 2 * (cut // rates.shape[1]))  # less the runs' worth that is cut
        stretch *= student(freedom) / student(len(rates) - 1)
        winsorized = rates.clip(kept[0], kept[-1]).mean(axis=1)
        below, above = (stretch * reach for reach in reach_over_runs(winsorized, games.shape[2]))
    low, high = share_interval(middle.mean(axis=0))
    below, above = math.hypot(below, mean - low), math.hypot(above, high - mean)
    return mean, (max(0.0, mean - below), min(1.0, mean + above))


def _terms(first: ArrayLike, second: ArrayLike, matched: bool) -> list[Table]:
    """Tables with independent rows, whose means add up to the difference."""
    one, other = np.asarray(first, float), np.asarray(second, float)
    return [one - other] if matched else [one, -other]


def _spreads(terms: list[Table]) -> list[tuple[int, float]]:
    """The number of runs, and their standard deviation, of each term that has several."""
    return [(len(term), float(term.mean(axis=1).std(ddof=1))) for term in terms if len(term) > 1]


def _skewed(won: Table) -> tuple[float, float]:
    return reach_over_runs(won.mean(axis=1), won.shape[1]) if len(won) > 1 else (0.0, 0.0)


def _deals_error(terms: list[Table]) -> float:
    """The standard error from the deals, less the part that the spread between runs already shows."""
    gaps, deals = sum(term.mean(axis=0) for term in terms), terms[0].shape[1]
    shown = sum(
        (term - term.mean(axis=1, keepdims=True)).var(axis=0, ddof=1).mean() / len(term)
        for term in terms
        if len(term) > 1
    )
    # Two made-up deals, one either side of the mean, keep it from collapsing when all are equal.
    return math.sqrt((max(0.0, float(np.var(gaps) - shown)) + 2 / (deals + 1)) / deals)
