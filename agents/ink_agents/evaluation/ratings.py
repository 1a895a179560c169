"""Ratings on the Elo scale: a Bradley-Terry model, fitted by choix, with a bootstrap over the deals."""

import math

import numpy as np
from numpy.typing import NDArray

RESAMPLES = 400
ELO_PER_LOGIT = 400 / math.log(10)
DRAWN_GAME = 0.5  # each pair is given one, so that an agent that never wins still has a finite rating


def ratings(wins: NDArray[np.float64]) -> list[dict[str, object]]:
    """Each agent's rating and its 95% interval, from `wins[deal, winner, loser]`. The mean rating is 0."""
    deals, rng = len(wins), np.random.default_rng(0)
    # Dirichlet weights (Rubin's Bayesian bootstrap) also vary the made-up games, so no interval collapses.
    resampled = [
        _fit(np.tensordot(rng.exponential(size=deals), wins, 1) + rng.gamma(DRAWN_GAME, size=wins.shape[1:]))
        for _ in range(RESAMPLES)
    ]
    fitted, intervals = _fit(wins.sum(axis=0) + DRAWN_GAME), np.quantile(resampled, [0.025, 0.975], axis=0).T
    return [
        {"rating": rating, "rating_interval": interval}
        for rating, interval in zip(fitted.tolist(), intervals.tolist(), strict=True)
    ]


def _fit(wins: NDArray[np.float64]) -> NDArray[np.float64]:
    import choix  # it brings SciPy, which takes a while to import

    beaten = np.maximum(wins, 1e-3) * (1 - np.eye(len(wins)))
    logits = choix.ilsr_pairwise_dense(beaten, max_iter=100_000, tol=1e-4)
    return ELO_PER_LOGIT * (logits - logits.mean())
