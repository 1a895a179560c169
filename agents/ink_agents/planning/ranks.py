"""The best entries of each of many lists, where list `i` is `scores[offsets[i]:offsets[i + 1]]`."""

import numpy as np

from ink_agents.planning.evaluator import Floats, Numbers
from ink_env.kernels import Array, kernel

NONE = -1


def top(scores: Floats, offsets: Numbers, counts: Numbers, margin: float = np.inf) -> tuple[Numbers, ...]:
    """The best `counts[i]` entries of each list that are within `margin` of its best. The first wins a tie.

    Returns the list, the rank from 0 and the index in `scores` of each, list by list and best first.
    """
    best = np.full((len(counts), counts.max(initial=1)), NONE)
    _rank_rows(np.ascontiguousarray(scores, np.float64), offsets, counts, margin, best)
    lists, ranks = np.nonzero(best != NONE)
    return lists, ranks, best[lists, ranks]


def argmax(scores: Floats, offsets: Numbers) -> Numbers:
    """The index in `scores` of the best entry of each list that has any."""
    return top(scores, offsets, np.ones(len(offsets) - 1, np.int64))[2]


def offsets_of(lists: Numbers, count: int) -> Numbers:
    """The offsets of `count` lists, from the list of each entry, ascending."""
    return lists.searchsorted(np.arange(count + 1))


@kernel
def _rank_rows(scores: Array, offsets: Array, counts: Array, margin: float, best: Array) -> None:
    for row in range(len(counts)):
        kept, size = best[row], 0
        for index in range(offsets[row], offsets[row + 1]):
            place = size
            while place > 0 and scores[index] > scores[kept[place - 1]]:
                if place < counts[row]:
                    kept[place] = kept[place - 1]
                place -= 1
            if place < counts[row]:
                kept[place], size = index, min(size + 1, counts[row])
        for place in range(1, size):
            if scores[kept[place]] < scores[kept[0]] - margin:
                kept[place] = NONE
