"""The agent that plays a policy learned by PPO. It needs no torch."""

import numpy as np
from numpy.typing import NDArray

from ink_agents.players.base import Agent
from ink_agents.players.ppo_scores import EMBEDDING_ROWS, MAX_WIDTH, Scorer, Scores, score_menu
from ink_agents.weights import load_weights
from ink_env import Batch, InkError
from ink_env._compile.jit import kernel
from ink_env.core.actions import PASS
from ink_env.core.menu import Menu
from ink_env.core.state import Array
from ink_env.files import AnyPath
from ink_env.messages import show

POLICY_VERSION = 1  # of the facts and the network


@kernel
def _action_logit(menu: Menu, scores: Scores, first: int) -> tuple[float, int]:
    """The log of the summed odds of the action whose options begin at `first`, and where they end."""
    best, odds, end = -np.inf, 0.0, first
    while end < menu.option_count and menu.options[end].action == menu.options[first].action:
        best, odds = max(best, scores.logits[end]), odds + scores.odds[end]
        end += 1
    return (np.log(odds) if odds > 0 and end > first + 1 else best), end


@kernel
def _decide_rows(
    tables: Array, seats: Array, actions: Array, scorer: Scorer, menus: Array, scores: Array
) -> None:
    menu = menus[0]
    for row in range(len(tables)):
        score_menu(tables[row], seats[row], scorer, menu, scores[0])
        best, first = -np.inf, 0
        while first < menu.option_count:
            logit, end = _action_logit(menu, scores[0], first)
            if logit > best:
                best, actions[row] = logit, menu.options[first].action
            first = end


@kernel
def _prefer_rows(
    tables: Array, seats: Array, starts: Array, logits: Array, scorer: Scorer, menus: Array, scores: Array
) -> None:
    for row in range(len(tables)):
        score_menu(tables[row], seats[row], scorer, menus[0], scores[0])
        line, first = starts[row], 0
        while first < menus[0].option_count:
            logit, first = _action_logit(menus[0], scores[0], first)
            logits[line] = logit - np.log(scores[0].total)
            line += 1


def read_scorer(path: AnyPath) -> tuple[Scorer, str]:
    """The policy in a weights file or a run directory, and the fingerprint of its components."""
    weights = load_weights(path, "ppo")
    if (version := weights.settings.get("policy")) != POLICY_VERSION:
        raise InkError(
            f"{weights.path}: this release plays policy version {POLICY_VERSION}, not {show(version)}"
        )
    embeddings = weights.tensor("embeddings", (EMBEDDING_ROWS, None))
    width = embeddings.shape[1]
    if width > MAX_WIDTH:
        raise InkError(f"{weights.path}: the policy is {width} units wide; the limit is {MAX_WIDTH}")
    return Scorer(embeddings, weights.tensor("output", (width,))), weights.fingerprint


class PpoAgent(Agent):
    """Plays the policy's most likely action; the lowest of equals."""

    def __init__(self, path: AnyPath | Scorer, seed: int = 0, name: str = "ppo") -> None:
        super().__init__(name, seed)
        self._scorer, self.trained_on = (path, None) if isinstance(path, Scorer) else read_scorer(path)

    def decide(self, batch: Batch, keys: NDArray[np.int64]) -> NDArray[np.int64]:
        actions = np.full(len(batch), PASS)
        self._scorer.run(_decide_rows, batch, [actions])
        return actions

    def preferences(self, batch: Batch, keys: NDArray[np.int64]) -> NDArray[np.float32]:
        """The policy's log-probabilities."""
        actions, offsets = batch.legal_actions()
        logits = np.empty(len(actions), np.float32)
        self._scorer.run(_prefer_rows, batch, [offsets[:-1]], logits)
        return logits
