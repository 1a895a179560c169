"""The luck of a reveal: what the position is worth after it, less the mean over redrawn reveals.

Whatever "worth" means, that difference has mean zero, since the true reveal is one more draw of the same
kind. Backgammon programs measure the dice this way.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ink_agents.algorithms.shortlist.macro_actions import NO_ACTION
from ink_agents.algorithms.value.network.estimates import Estimates, Floats
from ink_agents.algorithms.value.search.lookahead import look_ahead
from ink_agents.algorithms.value.search.variations import single_moves
from ink_env import Batch
from ink_env.kernels import Array
from ink_env.seeds import derive

Numbers = NDArray[np.int64]

REDRAWS = 32
DECISIVE_TURNS = 3  # most of the luck falls in the last turns, so those are judged one turn further on


def has_revealed(before: Batch, after: Batch) -> NDArray[np.bool_]:
    """Shape (N,): whether the move between two positions drew a tile, a token or Sumi's colour."""
    drawn = [before.tables[field] != after.tables[field] for field in ("bag_count", "tokens_drawn", "turn")]
    return np.any(drawn, axis=0) & ~after.over


@dataclass(frozen=True)
class LuckMeter:
    """Positions are played on with `network` and the `breadths` of `lookahead`, and then given a `worth`.

    That turns estimates of shape (N, F) into numbers of shape (N, F, ...). Each luck has the shape (N, ...).
    """

    network: Array
    breadths: Array
    worth: Callable[[Estimates], Floats]

    def of_reveals(self, before: Batch, actions: Numbers, after: Batch, keys: Numbers) -> Floats:
        """The luck of what `actions` revealed, on the way from `before` to `after`."""
        futures = derive(keys[:, None], np.arange(REDRAWS))
        deeper = after.tables["last_turn"] - after.turn < DECISIVE_TURNS
        horizons = after.turn + deeper
        luck = -self._mean(before, actions, horizons, futures)
        # Within its own turn a position is worth the same in every future, so one will do.
        for rows, count in ((deeper, REDRAWS), (~deeper, 1)):
            if rows.any():
                luck[rows] += self._mean(after.copy(rows), None, horizons[rows], futures[rows, :count])
        return luck

    def of_deals(self, starts: Batch, keys: Numbers) -> Floats:
        """The luck of each game's deal, against other deals of its components and its number of turns."""
        seeds = derive(keys[:, None], np.arange(REDRAWS)).ravel()
        others = starts.copy(np.repeat(np.arange(len(starts)), REDRAWS))
        others.deal(seeds)
        worths = self._mean(others, None, others.turn, seeds[:, None])
        usual = worths.reshape(len(starts), REDRAWS, *worths.shape[1:]).mean(axis=1)
        return self._mean(starts, None, starts.turn, keys[:, None]) - usual

    def _mean(self, batch: Batch, actions: Numbers | None, horizons: Numbers, futures: Numbers) -> Floats:
        moves = single_moves(np.full(len(batch), NO_ACTION) if actions is None else actions)
        estimates = look_ahead(batch, moves, horizons, futures.copy(), self.network, self.breadths)
        return self.worth(estimates).mean(axis=1)
