"""Exploring in a rollout, and the probability of each action that is played."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ink_agents.agent import Agent
from ink_agents.matches.choices import action_scores
from ink_agents.matches.outcomes import Noted
from ink_agents.matches.seats import Seat
from ink_env import Batch, InkError, Task, streams
from ink_env.checks.numbers import real_number
from ink_env.encodings import Encoding
from ink_env.kernels import Array, below, kernel, mix, uniform
from ink_env.movers import RESIGN, Decisions, Numbers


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
        self, agent: Agent, encoding: Encoding, batch: Batch, keys: Numbers, actions: Numbers
    ) -> NDArray[np.float64]:
        """Overwrite the agent's `actions` with those to play, and return the probability of each."""
        legal, offsets = encoding.legal_actions(batch)
        probabilities = np.empty(len(batch))
        if self.temperature is not None:
            scores = action_scores(agent, encoding, batch, keys).astype(np.float64)
            _sample_softmax(legal, offsets, scores, self.temperature, keys, actions, probabilities)
        else:
            # The random agent's own choice is uniform too, which its probabilities must show.
            epsilon = 1.0 if agent.is_uniform else self.epsilon or 0.0
            _sample_epsilon(legal, offsets, epsilon, keys, actions, probabilities)
        return probabilities


class ExploringSeat(Seat):
    """A seat whose agent's answers are replaced by exploring ones. It notes the probability of each."""

    answers_singly = False

    def __init__(
        self, agent: Agent, task: Task, seeds: Numbers, exploration: Exploration, noted: Noted
    ) -> None:
        super().__init__(agent, task, seeds)
        self._exploration, self._noted = exploration, noted

    def answer(self, decisions: Decisions) -> tuple[Numbers, Numbers]:
        own, moves = super().answer(decisions)
        batch, encoding, actions = decisions.batch, self.task.encoding, own.copy()
        probabilities = self._exploration.apply(self.agent, encoding, batch, decisions.keys, actions)
        playing = own != RESIGN
        self._noted.add(decisions.slots[playing], probabilities[playing])
        is_own = (actions == own) | ~playing
        return np.where(is_own, own, actions), np.where(is_own, moves, encoding.to_moves(batch, actions))


@kernel
def _sample_epsilon(
    legal: Array, offsets: Array, epsilon: float, keys: Array, actions: Array, probabilities: Array
) -> None:
    for row in range(len(actions)):
        count, own = offsets[row + 1] - offsets[row], actions[row]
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
