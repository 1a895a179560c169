"""Agents against each other. Each deal is played once for every rotation of the seats."""

from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations, product
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from ink_agents.evaluation.document import Document, provenance
from ink_agents.evaluation.ratings import ratings
from ink_agents.evaluation.schema import FORMAT
from ink_agents.evaluation.statistics import share_interval
from ink_agents.matches.chunks import Chunk, Chunker, play_chunk, progress_bar
from ink_agents.matches.deals import check_games, choose_deals, describe_deals
from ink_agents.matches.entrants import Entrant, seat
from ink_agents.matches.outcomes import Outcomes
from ink_agents.matches.seats import AgentFailure
from ink_agents.matches.tasks import task_for
from ink_agents.matches.workers import worker_pool
from ink_agents.matches.workers.pool import Pool
from ink_env import InkError
from ink_env.checks.containers import as_list
from ink_env.checks.messages import show
from ink_env.components import SetChoice
from ink_env.pieces import MAX_PLAYERS

STRETCH = 50
MAX_ENTRANTS = 64
GAMES = 1200


def arena(
    agents: Sequence[Any] | Mapping[str, Any],
    *,
    games: int = GAMES,
    seed: int | None = None,
    round_robin: bool = False,
    components: SetChoice = None,
    workers: int = 1,
    ray: str | bool | None = None,
    gpus: float = 0,
    progress: bool = False,
) -> Document:
    """Seat agents against each other, as `ink arena` does.

    ```
    document = ink_agents.arena(["value", "heuristic"], games=200)
    print(document["results"][0]["win_share"])
    ```

    - `agents` is a list of 2 to 64 agents, or a dict of them by label. Each is a name that `load` takes, or
      an object that `evaluate` takes. A name may be repeated.
    - `games` is the number of games at each table. It is rounded up, so that each deal is played in every
      rotation of the seats.
    - `seed` takes deal `i` from `seed + i`. By default the deals are the test deals.
    - `round_robin` seats each pair at a table for two, and not all at one table. More than four agents
      always play so.
    - `components` is a components file or object, a family of sets, or a list of these. By default it is the
      standard set.
    - `workers` is the number of processes that play.
    - `ray` plays on Ray instead: True for a local instance, or a cluster's address.
    - `gpus` is the share of a GPU that each of Ray's workers asks for.
    - `progress` shows a progress bar on standard error.

    Returns a dict that is ready for JSON. Its `results` have each agent's `win_share`, with its `interval`,
    and its `rating` on the Elo scale. A tie counts as a share of a win.

    Raises `InkError` for a bad argument, or if an agent raises or plays an illegal move.
    """
    tables = Arena(agents, games, seed, components, round_robin)
    with worker_pool(workers, ray, gpus) as pool:
        tables.run(pool, progress)
    return cast(Document, tables.document())


class Arena:
    """All the entrants at one table or, as a `round_robin`, each pair of them at a table for two.

    In rotation `r`, a table's `e`-th entrant has seat `(e + r) % players`.
    """

    def __init__(
        self, agents: Any, games: int, seed: int | None, components: SetChoice, round_robin: bool = False
    ) -> None:
        is_labelled = isinstance(agents, Mapping)
        given = list(agents.values()) if is_labelled else as_list(agents)
        if not 2 <= len(given) <= MAX_ENTRANTS:
            raise InkError(f"an arena takes 2 to {MAX_ENTRANTS} agents, not {len(given)}")
        self.players = 2 if round_robin or len(given) > MAX_PLAYERS else len(given)
        self.seeds = choose_deals(None, seed, -(-check_games(games) // self.players))
        self.entrants = [*map(Entrant, given, map(str, agents))] if is_labelled else seat(given)
        for (one, entrant), (other, _) in combinations(zip(given, self.entrants, strict=True), 2):
            if one is other and not entrant.source and entrant.agent.follows_a_game:
                raise InkError(
                    f"agent {show(entrant.name)} remembers its game; give each seat its own object"
                )
        self.task = task_for([], players=self.players, components=components)
        self._tables = list(combinations(range(len(given)), self.players))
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
                    "version": entrant.agent.version,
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
