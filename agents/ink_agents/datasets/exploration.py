"""Exploring in a rollout, and the probability of each action that is played."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ink_agents.players.adapters import UserAgent
from ink_agents.players.base import Agent
from ink_agents.players.importing import USER_ERRORS, describe
from ink_agents.players.random import RandomAgent
from ink_env import Batch, InkError, streams
from ink_env._checks.messages import show
from ink_env._checks.numbers import real_number
from ink_env.kernels import Array, below, kernel, mix, uniform


@dataclass(frozen=True)
class Exploration:
    """With `epsilon`, a uniformly random legal move; or a softmax of the agent's scores at `temperature`."""

    epsilon: float | None = None
    temperature: float | None = None

    def __post_init__(self) -> None:
        if (self.epsilon is None) == (self.temperature is None):
            raise InkError("explore with an epsilon or with a temperature, and not both")
        if self.epsilon is not None:
            object.__setattr__(self, "epsilon", real_number(self.epsilon, "epsilon", 0, 1))
        else:
            object.__setattr__(
                self, "temperature", real_number(self.temperature, "the temperature", 0, above=True)
            )

    def to_dict(self) -> dict[str, float]:
        return {name: value for name, value in vars(self).items() if value is not None}

    def apply(
        self, seating: Sequence[Agent], batch: Batch, keys: NDArray[np.int64], actions: NDArray[np.int64]
    ) -> NDArray[np.float64]:
        """Overwrite the agents' `actions` with those to play, and return the probability of each."""
        legal, offsets = batch.legal_actions()
        probabilities = np.empty(len(batch))
        if self.temperature is not None:
            scores = _scores(seating, batch, keys, offsets)
            _sample_softmax(legal, offsets, scores, self.temperature, keys, actions, probabilities)
        else:
            # The random agent's own choice is uniform too, which its probabilities must show.
            epsilons = np.array([1 if isinstance(a, RandomAgent) else self.epsilon for a in seating], float)
            _sample_epsilon(legal, offsets, epsilons[batch.player], keys, actions, probabilities)
        return probabilities


def _scores(
    seating: Sequence[Agent], batch: Batch, keys: NDArray[np.int64], offsets: NDArray[np.int64]
) -> NDArray[np.float64]:
    scores = np.empty(offsets[-1])
    for player in np.unique(batch.player).tolist():
        agent, rows = seating[player], batch.player == player
        try:
            given = agent.preferences(batch.copy(rows), keys[rows])
        except USER_ERRORS as error:
            if isinstance(error, InkError) or not isinstance(agent, UserAgent):
                raise
            raise InkError(f"agent {show(agent.name)}: its preferences raised {describe(error)}") from error
        its = np.repeat(rows, np.diff(offsets))
        if given.shape != (its.sum(),) or not np.isfinite(given).all():
            raise InkError(f"agent {show(agent.name)} must give each legal action one finite score")
        scores[its] = given
    return scores


@kernel
def _sample_epsilon(
    legal: Array, offsets: Array, epsilons: Array, keys: Array, actions: Array, probabilities: Array
) -> None:
    for row in range(len(actions)):
        count, epsilon, own = offsets[row + 1] - offsets[row], epsilons[row], actions[row]
        if uniform(mix(keys[row], streams.WHETHER_TO_EXPLORE)) < epsilon:
            actions[row] = legal[offsets[row] + below(mix(keys[row], streams.EXPLORING_MOVE), count)]
        probabilities[row] = epsilon / count + (1 - epsilon) * (actions[row] == own)


@kernel
def _sample_softmax(
    legal: Array,
    offsets: Array,
    scores: Array,
    temperature: float,
    keys: Array,
    actions: Array,
    probabilities: Array,
) -> None:
    """Turns `scores` into weights as it goes."""
    for row in range(len(actions)):
        weights = scores[offsets[row] : offsets[row + 1]]
        best, total = weights[0], 0.0
        for score in weights:
            best = max(best, score)
        for index in range(len(weights)):
            weights[index] = math.exp((weights[index] - best) / temperature)
            total += weights[index]
        left, chosen = uniform(mix(keys[row], streams.EXPLORING_MOVE)) * total, 0
        for index in range(len(weights)):
            if weights[index] > 0 and left >= 0:
                chosen = index
            left -= weights[index]
        actions[row] = legal[offsets[row] + chosen]
        probabilities[row] = weights[chosen] / total
