"""The tree of one turn, grown a level at a time for a whole batch.

A line is searched if the ranks of its actions under the prior multiply to at most the width. So the likeliest
action gets a wide search, and an unlikely one is only played out by the policy.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ink_agents.planning.evaluator import Evaluator, Floats, Numbers
from ink_agents.planning.ranks import argmax, offsets_of, top
from ink_env import Batch, Simulator, reveals
from ink_env.encodings import GridEncoding, Legal
from ink_env.kernels import TURN_ENDED

# Chains of bonuses can be long. They are rare, and each level costs a call of the network.
MAX_DEPTH = 7


class Ends(NamedTuple):
    """Afterstates at which the best lines stop. Each array has an entry for each."""

    games: Batch
    rows: Numbers  # in `games`
    owners: Numbers  # the action of `Expansion.searched` that leads there
    weights: Floats  # the chance of getting there, discounted
    values: Floats


class Expansion(NamedTuple):
    """The K actions that were searched in N games."""

    searched: Legal
    logits: Floats  # (K,)
    q: Floats  # (K,)
    ends: list[Ends]


@dataclass(frozen=True)
class TurnSearch:
    """The numbers are those of `Search`."""

    evaluator: Evaluator
    simulator: Simulator
    encoding: GridEncoding
    samples: int
    margin: float
    prior_weight: float

    def best(self, found: Expansion) -> Numbers:
        """Shape (N,): the place in `found` of each game's choice."""
        return argmax(found.q + self.prior_weight * found.logits, found.searched.offsets)

    def expand(
        self,
        nodes: Batch,
        keys: Numbers,
        widths: Numbers,
        noise: Callable[[int], Floats] | None = None,
        depth: int = 1,
    ) -> Expansion:
        """Search games that are not over. `noise(count)` is added to the logits of the first actions."""
        players, legal, gamma = nodes.player, self.encoding.legal_actions(nodes), self.simulator.task.gamma
        logits = self.evaluator.judge(self.encoding, nodes, np.arange(len(nodes)), players, legal)[0]
        scores = logits if noise is None else logits + noise(len(logits))
        sources, ranks, picked = top(scores, legal.offsets, widths, self.margin)

        # Each action leads to an afterstate, and that to samples of what is revealed, alike for all siblings.
        before = nodes.copy(sources)
        after = before.afterstates(self.encoding.to_moves(before, legal.actions[picked]))
        # A critic that values afterstates stops at every reveal, and so never chooses by a lucky sample.
        is_leaf = after.waiting & self.evaluator.afterstates
        stops = is_leaf | (after.tables["phase"] == TURN_ENDED)
        outcomes = reveals.samples(after, keys[sources], np.where(is_leaf, 1, self.samples))
        children, shares = outcomes.games, outcomes.probabilities
        edges = np.arange(len(after)).repeat(np.diff(outcomes.offsets))
        rewards = self.simulator.rewards(before.copy(edges) if len(edges) > len(before) else before, children)

        live, movers = ~children.over, players[sources[edges]]
        goes_on = live & ~stops[edges] & (children.player == movers) & (depth < MAX_DEPTH)
        values, ends = np.zeros(len(children)), []
        for games, rows, wanted in (
            (after, edges, live & is_leaf[edges]),
            (children, np.arange(len(children)), live & ~is_leaf[edges] & ~goes_on),
        ):
            none = Legal.none(int(wanted.sum()))
            values[wanted] = self.evaluator.judge(self.encoding, games, rows[wanted], movers[wanted], none)[1]
        if len(inner := np.flatnonzero(goes_on)):
            leading = edges[inner]
            narrower = widths[sources[leading]] // (ranks[leading] + 1)
            below = self.expand(children.copy(inner), keys[sources[leading]], narrower, None, depth + 1)
            best = self.best(below)
            values[inner] = below.q[best]
            child_of = np.full(len(below.q), -1)
            child_of[best] = inner
            for end in below.ends:
                if (kept := child_of[end.owners] >= 0).any():
                    via = child_of[end.owners[kept]]
                    weights = gamma * shares[via] * end.weights[kept]
                    ends.append(Ends(end.games, end.rows[kept], edges[via], weights, end.values[kept]))

        later = np.add.reduceat(shares * values, outcomes.offsets[:-1])
        if len(last := np.flatnonzero(stops & live[outcomes.offsets[:-1]])):
            ends.append(Ends(after, last, last, np.full(len(last), gamma), later[last]))
        q = np.add.reduceat(shares * rewards, outcomes.offsets[:-1]) + gamma * later
        return Expansion(
            Legal(legal.actions[picked], offsets_of(sources, len(nodes))), logits[picked], q, ends
        )
