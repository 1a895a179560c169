"""The chance nodes of a search: everything that a move may reveal, or a few weighted samples of it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ink_env._compile.structs import Array
from ink_env.batch import Batch
from ink_env.batch_kernels import reveal_rows
from ink_env.checks.numbers import as_array, numbers_below, whole_number, whole_numbers
from ink_env.core.tokens import queued_x_tokens
from ink_env.errors import InkError
from ink_env.limits import MAX_BATCH
from ink_env.pieces import COLOUR_COUNT
from ink_env.seeds import MAX_SEED, check_seed

__all__ = ["Outcomes", "outcomes", "samples"]

DEFAULT_LIMIT = 100_000
# What can be drawn, in the order in which it is settled: Sumi's colour decides whether she needs a tile.
_X_TOKEN, _XX_TOKEN, _TILE = range(3)


@dataclass(frozen=True)
class Outcomes:
    """Game `i` goes on in one of the rows `offsets[i]:offsets[i + 1]`, whose probabilities add up to 1."""

    games: Batch  # The outcomes of all the games, one game after another.
    probabilities: NDArray[np.float64]  # Shape (len(games),): the probability of each outcome.
    offsets: NDArray[np.int64]  # Shape (N + 1,): where each game's outcomes begin, and then their number.


def outcomes(batch: Batch, actions: ArrayLike, *, seed: int = 0, limit: int = DEFAULT_LIMIT) -> Outcomes:
    """Return every way in which a step could turn out, for all that the players know.

    - `batch` holds the games, and is not changed.
    - `actions` has a legal action for each of them. One that reveals nothing has a single outcome.
    - `seed` gives a new order to whatever is still hidden in the outcomes.
    - `limit` is the most outcomes to list in all. More raise `InkError`.
    """
    limit = whole_number(limit, "the limit", 1, MAX_BATCH)
    seed, starts = check_seed(seed, MAX_BATCH), batch.copy()
    moves = whole_numbers(actions, len(starts), "actions")
    starts.redraw(0)
    parents, probabilities = np.arange(len(starts)), np.ones(len(starts))
    settled = np.zeros((len(starts), 3), np.int64)  # the draws of each kind that a row has been given
    # The rules themselves say what is drawn: each row is stepped, and branches on its first unsettled draw.
    while True:
        ends = starts.copy()
        ends.step(moves[parents])
        unsettled = starts.unseen - ends.unseen > settled
        if not unsettled.any():
            ends.redraw(seed)
            return Outcomes(ends, probabilities, np.searchsorted(parents, np.arange(len(moves) + 1)))
        branches: list[tuple[int, int, int, int, float]] = []
        for row, kinds in enumerate(unsettled.tolist()):
            if True not in kinds:
                branches.append((row, -1, 0, 0, 1.0))
                continue
            kind, by_sumi = kinds.index(True), ends.tables["turn"][row] > starts.tables["turn"][row]
            place, choices = _next_draw(starts.tables[row], kind, settled[row, kind], by_sumi)
            branches += [(row, kind, place, *choice) for choice in choices]
            if len(branches) > limit:
                break
        if len(branches) > limit:
            raise InkError(
                f"these moves have over {limit:,} outcomes; raise the limit, or take reveals.samples"
            )
        rows, drawn, places, values, shares = map(np.array, zip(*branches, strict=True))
        starts, parents, settled = starts.copy(rows), parents[rows], settled[rows]
        probabilities = probabilities[rows] * shares
        for kind, order in enumerate(("x_tokens", "xx_tokens", "picks")):
            its = np.flatnonzero(drawn == kind)
            starts.tables[order][its, places[its]] = values[its]
            settled[its, kind] += 1


def samples(afterstates: Batch, seeds: ArrayLike, count: ArrayLike = 1) -> Outcomes:
    """Return a few random ways in which each game could go on from an afterstate.

    - `afterstates` is a batch such as `Batch.afterstates` gives.
    - `seeds` is one seed, or one for each row. Rows with the same seed meet the same hidden orders, so moves
      can be compared with the luck taken out.
    - `count` is the number of samples to draw, or one such number for each row.

    Samples that look alike are merged, and a row that waits for nothing has one. The true hidden order plays
    no part.
    """
    size = len(afterstates)
    keys, counts = (
        numbers_below(np.full(size, given) if as_array(given, name).ndim == 0 else given, size, bound, name)
        for given, name, bound in ((seeds, "seeds", MAX_SEED + 1), (count, "counts", MAX_BATCH + 1))
    )
    if not counts.all():
        raise InkError("a count of samples is at least 1")
    counts = np.where(afterstates.waiting, counts, 1)
    whole_number(counts.sum(), "the number of samples", 0, MAX_BATCH)
    parents = np.arange(size).repeat(counts)
    games = afterstates.copy(parents)
    indices = np.arange(len(parents)) - (counts.cumsum() - counts)[parents]
    games.run(reveal_rows, (keys[parents], indices))
    shares = np.ones(len(parents))
    if len(several := np.flatnonzero(counts[parents] > 1)):
        seen = np.hstack([parents[several, None].view(np.uint8), games.copy(several).observe()])
        _, firsts, alike = np.unique(seen.view(f"V{seen.shape[1]}"), return_index=True, return_counts=True)
        shares[several] = 0
        shares[several[firsts]] = alike
        games, parents, shares = games.copy(shares > 0), parents[shares > 0], shares[shares > 0]
    return Outcomes(games, shares / counts[parents], np.searchsorted(parents, np.arange(size + 1)))


def _next_draw(table: Array, kind: int, settled: int, by_sumi: bool) -> tuple[int, list[tuple[int, float]]]:
    """Its place in the hidden order, and each value that it may have there, with its probability."""
    if kind == _TILE:
        bag = table["bag"][: table["bag_count"]].tolist()
        for _ in range(settled):
            del bag[table["picks"][len(bag) - 1]]
        _, firsts, counts = np.unique(bag, return_index=True, return_counts=True)
        return len(bag) - 1, list(zip(firsts.tolist(), (counts / len(bag)).tolist(), strict=True))
    drawn = int(table["tokens_drawn"])
    if kind == _X_TOKEN:
        order, unseen, first = (
            table["x_tokens"],
            table["x_unseen"],
            int(table["turn"]) + 1 if by_sumi else drawn,
        )
    else:
        order, unseen = table["xx_tokens"], table["xx_unseen"]
        first = max(drawn - queued_x_tokens(table), 0)  # type: ignore[arg-type]
    counts = unseen - np.bincount(order[first : first + settled] - 1, minlength=COLOUR_COUNT)
    return first + settled, [(index + 1, count / counts.sum()) for index, count in enumerate(counts) if count]
