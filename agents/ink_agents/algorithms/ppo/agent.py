"""The agent that plays a policy learned by our PPO variant on move features. It needs no torch."""

import numpy as np
from numpy.typing import NDArray

from ink_agents.agent import Agent
from ink_agents.algorithms.ppo.scores import EMBEDDING_ROWS, MAX_WIDTH, Scorer, Scores, score_candidates
from ink_agents.weights import Weights
from ink_env import Batch, InkError
from ink_env.checks.messages import show
from ink_env.features import Candidates
from ink_env.kernels import PASS, Array, kernel

POLICY_VERSION = 1  # of the features and the network


@kernel
def _action_logit(candidates: Candidates, scores: Scores, first: int) -> tuple[float, int]:
    """The log of the summed weights of the action whose candidates begin at `first`, and where they end."""
    best, weights, end = -np.inf, 0.0, first
    while end < candidates.count and candidates.items[end].action == candidates.items[first].action:
        best, weights = max(best, scores.logits[end]), weights + scores.weights[end]
        end += 1
    return (np.log(weights) if weights > 0 and end > first + 1 else best), end


@kernel
def _decide_rows(
    tables: Array, seats: Array, actions: Array, scorer: Scorer, buffers: Array, scores: Array
) -> None:
    candidates = buffers[0]
    for row in range(len(tables)):
        score_candidates(tables[row], seats[row], scorer, candidates, scores[0])
        best, first = -np.inf, 0
        while first < candidates.count:
            logit, end = _action_logit(candidates, scores[0], first)
            if logit > best:
                best, actions[row] = logit, candidates.items[first].action
            first = end


@kernel
def _prefer_rows(
    tables: Array, seats: Array, starts: Array, logits: Array, scorer: Scorer, buffers: Array, scores: Array
) -> None:
    for row in range(len(tables)):
        score_candidates(tables[row], seats[row], scorer, buffers[0], scores[0])
        line, first = starts[row], 0
        while first < buffers[0].count:
            logit, first = _action_logit(buffers[0], scores[0], first)
            logits[line] = logit - np.log(scores[0].total)
            line += 1


def scorer_of(weights: Weights) -> Scorer:
    if (version := weights.settings.get("policy")) != POLICY_VERSION:
        raise InkError(
            f"{weights.path}: this release plays policy version {POLICY_VERSION}, not {show(version)}"
        )
    embeddings = weights.tensor("embeddings", (EMBEDDING_ROWS, None))
    width = embeddings.shape[1]
    if width > MAX_WIDTH:
        raise InkError(f"{weights.path}: the policy is {width} units wide; the limit is {MAX_WIDTH}")
    return Scorer(embeddings, weights.tensor("output", (width,)))


class PpoAgent(Agent):
    """Plays the policy's most likely action; the lowest of equals."""

    track = "features"

    def __init__(self, source: Weights | Scorer, seed: int = 0, name: str = "ppo") -> None:
        super().__init__(name, seed)
        if isinstance(source, Weights):
            self.trained_on, source = source.fingerprint, scorer_of(source)
        self._scorer = source

    def _content(self) -> object:
        return tuple(self._scorer)

    def decide(self, batch: Batch, keys: NDArray[np.int64]) -> NDArray[np.int64]:
        actions = np.full(len(batch), PASS)
        self._scorer.run(_decide_rows, batch, [actions])
        return actions

    def preferences(self, batch: Batch, keys: NDArray[np.int64]) -> NDArray[np.float32]:
        """The policy's log-probabilities."""
        with batch.lock:  # the offsets must still hold when the kernel writes by them
            actions, offsets = batch.legal_actions()
            logits = np.empty(len(actions), np.float32)
            self._scorer.run(_prefer_rows, batch, [offsets[:-1]], logits)
        return logits
