"""Agents against each other. Each deal is played once for every rotation of the seats."""

from collections import deque
from collections.abc import Iterator, Sequence
from itertools import combinations, product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ink_agents.evaluation.document import Document, provenance
from ink_agents.evaluation.ratings import ratings
from ink_agents.evaluation.schema import FORMAT
from ink_agents.evaluation.statistics import share_interval
from ink_agents.matches.chunks import Chunk, Chunker, play_chunk, progress_bar
from ink_agents.matches.deals import describe_deals
from ink_agents.matches.entrants import Entrant
from ink_agents.matches.outcomes import Outcomes
from ink_agents.matches.seats import AgentFailure
from ink_agents.matches.tasks import task_for
from ink_agents.matches.workers.pool import Pool
from ink_env import Components

STRETCH = 50
MAX_ENTRANTS = 64


class Arena:
    """All the entrants at one table or, as a `round_robin`, each pair of them at a table for two.

    In rotation `r`, a table's `e`-th entrant has seat `(e + r) % players`.
    """

    def __init__(
        self, entrants: Sequence[Entrant], seeds: range, components: Components, round_robin: bool = False
    ) -> None:
        self.entrants, self.seeds = list(entrants), seeds
        self.players = 2 if round_robin else len(entrants)
        self.task = task_for([], players=self.players, components=components)
        self._tables = list(combinations(range(len(entrants)), self.players))
        self._played: list[list[list[Outcomes]]] = [[[] for _ in range(self.players)] for _ in self._tables]

    def run(self, pool: Pool, progress: bool = False) -> None:
        """Every table plays a stretch of deals before the next, so that an unfinished arena is still fair."""
        chunkers = [
            Chunker([self.entrants[index] for index in table], self.task, pool) for table in self._tables
        ]
        stretch = len(self.seeds) if len(chunkers) == 1 else STRETCH
        pending: deque[tuple[int, int]] = deque()

        def chunks() -> Iterator[Chunk]:
            for start, (table, chunker) in product(range(0, len(self.seeds), stretch), enumerate(chunkers)):
                for chunk in chunker.cut(self.seeds[start : start + stretch], self.task):
                    for rotation in range(self.players):
                        pending.append((table, rotation))
                        yield chunk.rotated(rotation)

        with progress_bar(len(self.seeds) * self.players * len(chunkers), progress) as bar:
            for played in pool.map(play_chunk, chunks()):
                if played.failure:
                    raise AgentFailure(played.failure)
                table, rotation = pending.popleft()
                self._played[table][rotation].append(played.outcomes)
                chunkers[table].learn_from(played.outcomes)
                bar.update(len(played.outcomes))

    def document(self) -> Document | None:
        """The figures for the deals that were played at every table in every rotation, if there are any."""
        if not (deals := min(sum(map(len, table[-1])) for table in self._played)):
            return None
        played = [[Outcomes.join(parts) for parts in table] for table in self._played]
        # The axes are the table, the rotation, the deal and the seat.
        winners = np.array([[outcomes.winners[:deals] for outcomes in table] for table in played])
        bottles = np.array([[outcomes.bottles[:deals] for outcomes in table] for table in played])
        shares = winners / winners.sum(axis=3, keepdims=True)
        own_shares, own_bottles = _by_entrant(shares), _by_entrant(bottles)
        wins = np.zeros((deals, len(self.entrants), len(self.entrants)))
        for table, taken in zip(self._tables, own_shares.sum(axis=1), strict=True):
            wins[np.ix_(range(deals), table, table)] += taken[:, :, None]  # a winner beats each of the others

        results = []
        for index, (entrant, rating) in enumerate(zip(self.entrants, ratings(wins), strict=True)):
            tables, places = np.nonzero(np.array(self._tables) == index)
            its = own_shares[tables, :, :, places].reshape(-1, deals)
            results.append(
                {
                    "agent": entrant.name,
                    "fingerprint": entrant.fingerprint,
                    "games": its.size,
                    "wins": int((its == 1).sum()),
                    "ties": int(((its > 0) & (its < 1)).sum()),
                    **_share(its),
                    "mean_bottles_left": float(own_bottles[tables, :, :, places].mean()),
                    **rating,
                }
            )
        pairs = [
            {"first": table[0], "second": table[1], **_share(taken[..., 0])}
            for table, taken in zip(self._tables, own_shares, strict=True)
            if self.players == 2
        ]
        return {
            "format": FORMAT,
            "complete": deals == len(self.seeds),
            **provenance(self.task),
            "task": self.task.to_dict(),
            "players": self.players,
            "games": len(self._tables) * self.players * deals,
            "deals": describe_deals(self.seeds[:deals], self.task.sets) | {"name": None},
            "results": results,
            "pairs": pairs,
            "seat_shares": shares.mean(axis=(0, 1, 2)).tolist(),
        }


def _by_entrant(by_seat: NDArray[Any]) -> NDArray[Any]:
    """Undo the rotations, so that the last axis is the entrant's place in its table's list."""
    return np.stack([np.roll(by_seat[:, turn], -turn, axis=-1) for turn in range(by_seat.shape[1])], axis=1)


def _share(shares: NDArray[np.float64]) -> dict[str, Any]:
    """From `shares[game, deal]`. The games of one deal are not independent, so the deal is the unit."""
    return {"win_share": float(shares.mean()), "interval": list(share_interval(shares.mean(axis=0)))}
