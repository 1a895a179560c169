"""Fitting a link, and checking it on games that it was not fitted to."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ink_agents.algorithms.value.network.calibration import IDENTITY, TERMS, TILE_TRAITS, chances_of
from ink_agents.algorithms.value.network.estimates import Floats, sigmoid
from ink_agents.algorithms.value.network.evaluator import CERTAIN
from ink_agents.evaluation.calibration.games import Sample
from ink_agents.evaluation.statistics import Z

RIDGE = 2.0  # pulls a link towards the identity where there are few games
STEPS = 50
BANDS = 5  # of the stated chance
FEWEST_IN_A_BAND = 20  # games; with fewer, an interval means little
TOLERANCE = 0.05
ALL = "all"


class Gap(NamedTuple):
    """The wins less the chances stated, and the reach of its 95% interval."""

    size: float
    reach: float

    @property
    def is_too_wide(self) -> bool:
        return abs(self.size) - self.reach > TOLERANCE


def fit_link(samples: Sequence[Sample], greedy: Sequence[float] | None = None) -> tuple[float, ...]:
    """Logistic regression by Newton's method, with its steps kept short.

    The champion's games are too few to show what the tiles are worth, so the `greedy` link supplies that.
    """
    terms = np.concatenate([np.zeros((0, TERMS)), *(sample.terms for sample in samples)])
    targets = np.concatenate([[], *(sample.targets for sample in samples)])
    undecided = np.abs(terms[:, 0]) < CERTAIN
    terms, targets, coefficients = terms[undecided], targets[undecided], np.array(IDENTITY)
    free = TERMS
    if greedy:
        free -= len(TILE_TRAITS)
        coefficients[free:] = greedy[free:]
    for _ in range(STEPS):
        chances = sigmoid(terms @ coefficients)
        gradient = terms.T @ (targets - chances) - RIDGE * (coefficients - IDENTITY)
        curvature = (terms.T * chances * (1 - chances)) @ terms + RIDGE * np.eye(TERMS)
        step = np.linalg.solve(curvature[:free, :free], gradient[:free])
        coefficients[:free] += step / max(1.0, np.abs(step).max())
    return tuple(coefficients.round(4).tolist())


def check_link(
    samples: Sequence[Sample], greedy: Sequence[float] | None = None
) -> dict[str, list[Gap | None]]:
    """For each group and for all, the gap in each band. Each fold is judged by the link of the other."""
    others = [np.array(fit_link([each for each in samples if each.fold != fold], greedy)) for fold in (0, 1)]
    sums, counts = np.zeros((2, len(samples), BANDS))
    for game, sample in enumerate(samples):
        chances = chances_of(sample.terms, others[sample.fold])
        bands = np.minimum(BANDS * chances, BANDS - 1).astype(int)
        sums[game] = np.bincount(bands, sample.targets - chances, BANDS)
        counts[game] = np.bincount(bands, minlength=BANDS)
    groups = np.array([sample.group for sample in samples])
    chosen = {group: groups == group for group in groups.tolist()} | {ALL: np.ones(len(samples), bool)}
    return {group: list(map(_gap, sums[games].T, counts[games].T)) for group, games in chosen.items()}


def _gap(sums: Floats, counts: Floats) -> Gap | None:
    """The positions of a game share its luck, so the error counts each game once."""
    if np.count_nonzero(counts) < FEWEST_IN_A_BAND:
        return None
    size = sums.sum() / counts.sum()
    return Gap(float(size), float(Z * np.linalg.norm(sums - size * counts) / counts.sum()))
