"""Agents against each other. Each deal is played once for every rotation of the seats."""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from ink_agents.evaluation.document import FORMAT, Document, provenance
from ink_agents.evaluation.protocol import describe_deals
from ink_agents.evaluation.statistics import share_interval
from ink_agents.play.chunks import Cutter, play_chunk, progress_bar
from ink_agents.play.entrants import Entrant
from ink_agents.play.failures import AgentFailure
from ink_agents.play.loop import Outcomes
from ink_agents.play.pool import Pool
from ink_env import Components


class Arena:
    """In rotation `r`, entrant `e` has seat `(e + r) % players`."""

    def __init__(self, entrants: Sequence[Entrant], seeds: range, components: Components) -> None:
        components.cards_for(len(entrants))
        self.entrants, self.seeds, self.components = list(entrants), seeds, components
        self._played: list[list[Outcomes]] = [[] for _ in entrants]  # by rotation

    def run(self, pool: Pool, progress: bool = False) -> None:
        """Play the rotations of each chunk of deals together, so that an unfinished arena is still fair."""
        players = len(self.entrants)
        cutter = Cutter(self.entrants, self.components, pool)
        chunks = chain.from_iterable(
            (chunk.rotated(rotation) for rotation in range(players)) for chunk in cutter.cut(self.seeds, None)
        )
        with progress_bar(len(self.seeds) * players, progress) as bar:
            for number, played in enumerate(pool.map(play_chunk, chunks)):
                if played.failure:
                    raise AgentFailure(played.failure)
                self._played[number % players].append(played.outcomes)
                cutter.learn_from(played.outcomes)
                bar.update(len(played.outcomes))

    def document(self) -> Document | None:
        """The figures for the deals that were played in every rotation, if there are any."""
        if not self._played[-1]:
            return None
        rotations = [Outcomes.join(parts[: len(self._played[-1])]) for parts in self._played]
        players, deals = len(rotations), len(rotations[0])
        winners = np.array([outcomes.winners for outcomes in rotations])  # (rotation, deal, seat)
        bottles = np.array([outcomes.bottles for outcomes in rotations])
        shares = winners / winners.sum(axis=2, keepdims=True)
        results = []
        for index, entrant in enumerate(self.entrants):
            its = np.arange(players), slice(None), (index + np.arange(players)) % players
            outright = int((shares[its] == 1).sum())
            results.append(
                {
                    "agent": entrant.name,
                    "fingerprint": entrant.fingerprint,
                    "games": players * deals,
                    "wins": outright,
                    "ties": int(winners[its].sum()) - outright,
                    "win_share": float(shares[its].mean()),
                    # The games of one deal are not independent, so the deal is the unit.
                    "interval": list(share_interval(shares[its].mean(axis=0))),
                    "mean_bottles_left": float(bottles[its].mean()),
                }
            )
        return {
            "format": FORMAT,
            "complete": deals == len(self.seeds),
            **provenance(self.components),
            "players": players,
            "games": players * deals,
            "deals": describe_deals(self.seeds[:deals], self.components) | {"name": None},
            "results": results,
            "seat_shares": shares.mean(axis=(0, 1)).tolist(),
        }
