"""The tree of one turn, grown a level at a time for a whole batch.

A line is searched if the ranks of its actions under the prior multiply to at most the width. So the likeliest
action gets a wide search, and an unlikely one is only played out by the policy.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ink_agents.planning.evaluator import Evaluator, Floats, Numbers
from ink_agents.planning.ranks import argmax, offsets_of, top
from ink_env import Batch, Simulator, reveals
from ink_env.encodings import GridEncoding, Legal
from ink_env.kernels import TURN_ENDED

# Chains of bonuses can be long. They are rare, and each level costs a call of the network.
MAX_DEPTH = 7

Flags = NDArray[np.bool_]


class Ends(NamedTuple):
    """Afterstates at which the best lines stop. Each array has an entry for each."""

    games: Batch
    rows: Numbers  # in `games`
    owners: Numbers  # the action of `Expansion.searched` that leads there
    weights: Floats  # the chance of getting there, discounted
    values: Floats

    @classmethod
    def joined(cls, parts: list["Ends"]) -> "Ends":
        """All of `parts` in one, with their `games` in a batch of their own."""
        games = Batch.joined([part.games.copy(part.rows) for part in parts])
        _, _, *columns = zip(*parts, strict=True)
        return cls(games, np.arange(len(games)), *map(np.concatenate, columns))


class Expansion(NamedTuple):
    """The K actions that were searched in N games."""

    searched: Legal
    logits: Floats  # (K,)
    q: Floats  # (K,)
    ends: list[Ends]


class _Level(NamedTuple):
    """One level of the tree: N nodes, the K actions searched in them, and the C children of those.

    An action leads to an afterstate, and that to one child for each sample of what is then revealed.
    """

    afterstates: Batch  # (K,)
    is_leaf: Flags  # (K,): the critic values the afterstate itself
    stops: Flags  # (K,): the line ends with this action
    children: Batch  # (C,)
    first_children: Numbers  # (K,): where each action's children begin
    action_of_child: Numbers  # (C,)
    chances: Floats  # (C,): of each child, given its action
    rewards: Floats  # (C,)

    def mean(self, of_children: Floats) -> Floats:
        """Shape (K,): the expectation over each action's children."""
        return np.add.reduceat(self.chances * of_children, self.first_children)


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
        """Search N games that are not over, to the end of the turn.

        `keys` (N,) seed each game's samples, and `widths` (N,) are the most actions to try in each.
        `noise(count)` is added to the logits of the first actions.
        """
        # Select the likeliest actions of each node, and play them.
        legal, gamma = self.encoding.legal_actions(nodes), self.simulator.task.gamma
        logits = self.evaluator.judge(self.encoding, nodes, np.arange(len(nodes)), nodes.player, legal)[0]
        scores = logits if noise is None else logits + noise(len(logits))
        node_of_action, ranks, picked = top(scores, legal.offsets, widths, self.margin)
        level = self._play(nodes, node_of_action, legal.actions[picked], keys)

        # Ask the critic wherever a line ends.
        actions, children = level.action_of_child, level.children
        live, movers = ~children.over, nodes.player[node_of_action[actions]]
        goes_on = live & ~level.stops[actions] & (children.player == movers) & (depth < MAX_DEPTH)
        at_afterstate = live & level.is_leaf[actions]
        at_child = live & ~at_afterstate & ~goes_on
        values, ends = np.zeros(len(children)), []
        values[at_afterstate] = self._values(level.afterstates, actions[at_afterstate], movers[at_afterstate])
        values[at_child] = self._values(children, np.flatnonzero(at_child), movers[at_child])

        # Search on from the other children, more narrowly after a less likely action.
        if len(inner := np.flatnonzero(goes_on)):
            parents = node_of_action[actions[inner]]
            narrower = widths[parents] // (ranks[actions[inner]] + 1)
            below = self.expand(children.copy(inner), keys[parents], narrower, None, depth + 1)
            best = self.best(below)
            values[inner] = below.q[best]
            ends = _ends_of_best_lines(level, inner, below, best, gamma)

        # Back the values up to the actions.
        later = level.mean(values)
        if len(last := np.flatnonzero(level.stops & live[level.first_children])):
            ends.append(Ends(level.afterstates, last, last, np.full(len(last), gamma), later[last]))
        searched = Legal(legal.actions[picked], offsets_of(node_of_action, len(nodes)))
        return Expansion(searched, logits[picked], level.mean(level.rewards) + gamma * later, ends)

    def _play(self, nodes: Batch, node_of_action: Numbers, actions: Numbers, keys: Numbers) -> _Level:
        """Play the actions, and sample what each reveals. Actions of one node meet the same samples."""
        before = nodes.copy(node_of_action)
        after = before.afterstates(self.encoding.to_moves(before, actions))
        # A critic that values afterstates stops at every reveal, and so never chooses by a lucky sample.
        is_leaf = after.waiting & self.evaluator.afterstates
        outcomes = reveals.samples(after, keys[node_of_action], np.where(is_leaf, 1, self.samples))
        action_of_child = np.arange(len(after)).repeat(np.diff(outcomes.offsets))
        parents = before.copy(action_of_child) if len(action_of_child) > len(before) else before
        return _Level(
            afterstates=after,
            is_leaf=is_leaf,
            stops=is_leaf | (after.tables["phase"] == TURN_ENDED),
            children=outcomes.games,
            first_children=outcomes.offsets[:-1],
            action_of_child=action_of_child,
            chances=outcomes.probabilities,
            rewards=self.simulator.rewards(parents, outcomes.games),
        )

    def _values(self, games: Batch, rows: Numbers, players: Numbers) -> Floats:
        return self.evaluator.judge(self.encoding, games, rows, players, Legal.none(len(rows)))[1]


def _ends_of_best_lines(
    level: _Level, inner: Numbers, below: Expansion, best: Numbers, gamma: float
) -> list[Ends]:
    """The ends that follow the `best` action `below` each of the children `inner`, as ends of this level."""
    child_of_action = np.full(len(below.q), -1)
    child_of_action[best] = inner
    ends = []
    for end in below.ends:
        if (kept := child_of_action[end.owners] >= 0).any():
            child = child_of_action[end.owners[kept]]
            weights = gamma * level.chances[child] * end.weights[kept]
            ends.append(
                Ends(end.games, end.rows[kept], level.action_of_child[child], weights, end.values[kept])
            )
    return ends
