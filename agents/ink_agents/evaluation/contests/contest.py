"""Who plays which games of a contest, and playing them."""

import secrets
import sys
import threading
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from concurrent.futures import FIRST_EXCEPTION, Future, ThreadPoolExecutor, wait
from typing import Any, NamedTuple

from ink_agents.evaluation.contests.entry import Entry
from ink_agents.evaluation.contests.referee import play_game, secret_key
from ink_agents.evaluation.contests.rules import Limits, Score
from ink_agents.evaluation.contests.store import Store, opened
from ink_agents.matches.chunks import progress_bar
from ink_agents.matches.deals import check_games, choose_deals
from ink_agents.matches.workers import MAX_WORKERS
from ink_env import InkError, Task
from ink_env.checks.messages import show, suggest_or_list
from ink_env.checks.numbers import whole_number
from ink_env.storage.files import AnyPath

MAX_ENTRIES = 1000
MAX_AT_TABLES = 100  # there, all of them are running at once
MAX_GAMES = 100_000
_SEED_BITS = 48  # below the seeds of benchmarks, validation and training


class Table(NamedTuple):
    """One game: the seed of its round, the seed of its deal, and an entry for each seat."""

    round: int
    deal: int
    seating: tuple[Entry, ...]


class Contest:
    """A contest of `games` games of `task` for each of the agents that `sources` name, within `limits`.

    It has a round for each of its `seeds`, which begin at `seed`, or at a fresh one if that is None. In a
    solo round, every entry plays the deal of that seed. At tables, every entry plays once from each seat.
    After `run`, `scores[name][seed]` lists an entry's scores in one round, each with the seed of its deal.
    Raises `InkError` if there are too few or too many entries or games.
    """

    def __init__(
        self, sources: Sequence[str], task: Task, games: int, seed: int | None, limits: Limits
    ) -> None:
        most = MAX_ENTRIES if task.players == 1 else MAX_AT_TABLES
        if not task.players <= len(sources) <= most:
            kind = "a solo contest" if task.players == 1 else f"a contest at tables of {task.players}"
            raise InkError(f"{kind} takes {task.players} to {most:,} entries, not {len(sources):,}")
        self.task, self.limits, self._seed_is_given = task, limits, seed is not None
        rounds = -(-check_games(games, MAX_GAMES) // task.players)
        self.seeds = choose_deals(None, secrets.randbits(_SEED_BITS) if seed is None else seed, rounds)
        self._stop, self._writing, self._reused = threading.Event(), threading.Lock(), Counter[str]()
        names = _told_apart(sources)
        self.entries = [Entry(*each, limits, self._stop) for each in zip(sources, names, strict=True)]
        self.scores: dict[str, dict[int, list[tuple[int, Score]]]] = {name: {} for name in names}

    def run(
        self,
        store_path: AnyPath | None = None,
        workers: int = 1,
        progress: bool = False,
        resume: bool = False,
        again: Collection[str] = (),
    ) -> None:
        """Play all the games, `workers` at a time, with a progress bar if `progress` is true.

        Finished games are added to the store at `store_path`, if one is given, and those in it are reused.
        The games of a user's code are reused only with `resume`, and never those of the entries in `again`.
        Raises `InkError` if the store cannot be used or `again` names no entry.
        """
        workers = whole_number(workers, "workers", 1, MAX_WORKERS)
        for name in {*again} - self.scores.keys():
            hint = suggest_or_list(name, self.scores, "entries")
            raise InkError(f"--again: there is no entry {show(name)}{hint}")
        total = len(self.entries) * len(self.seeds)
        with (
            opened(store_path, self.seeds.start, self.task, self.limits) as store,
            progress_bar(total, progress) as bar,
        ):
            if not self._seed_is_given:
                self.seeds = choose_deals(None, store.first_seed, len(self.seeds))
            self._set_aside(store, resume, again)
            threads = ThreadPoolExecutor(workers)  # a referee mostly waits for its entries
            try:
                running = set(self._submit(threads, store, bar))
                while running:  # On Windows, Ctrl-C cannot interrupt a wait that has no time limit.
                    done, running = wait(running, 0.5, FIRST_EXCEPTION)
                    for job in done:
                        job.result()
            finally:
                self._stop.set()
                threads.shutdown(cancel_futures=True)
                for entry in self.entries:
                    entry.close()
        if reused := self._reused.total():
            fresh = [name for name in self.scores if self._reused[name] < len(self.seeds) * self.task.players]
            anew = f"; new games were played by {len(fresh):,} of the entries" * bool(fresh)
            print(
                f"note: {reused // self.task.players:,} games come from {store_path}{anew}", file=sys.stderr
            )

    def _set_aside(self, store: Store, resume: bool, again: Collection[str]) -> None:
        """Only the user can say that an entry's code is what it was."""
        for entry in self.entries:
            if entry.name in again or entry.source in again:
                store.retire(entry)
        unvouched = [entry for entry in self.entries if entry.is_users and not resume and store.retire(entry)]
        if unvouched:
            print(
                f"note: {len(unvouched):,} of the entries are code or programs that may have changed, so "
                "their stored games are played again; if they have not, add --resume next time",
                file=sys.stderr,
            )

    def _submit(self, threads: ThreadPoolExecutor, store: Store, bar: Any) -> list[Future[None]]:
        def play_alone(entry: Entry) -> None:
            for seed in self.seeds:
                self._play(Table(seed, seed, (entry,)), store, bar)
            entry.close(patiently=True)

        def play_after(earlier: list[Future[None]], table: Table) -> None:
            for job in earlier:
                job.result()
            self._play(table, store, bar)

        if self.task.players == 1:
            return [threads.submit(play_alone, entry) for entry in self.entries]
        # An entry plays its games in the order of the list, so the results do not depend on the workers.
        jobs, last = [], dict[Entry, Future[None]]()
        for table in self._tables():
            earlier = [last[each] for each in table.seating if each in last]
            jobs.append(threads.submit(play_after, earlier, table))
            last |= dict.fromkeys(table.seating, jobs[-1])
        return jobs

    def _tables(self) -> Iterator[Table]:
        """In each round the entries stand in a new ring, and each run of neighbours in it is a table.

        Each table has a deal of its own, since an entry that met a deal twice would know its hidden order.
        The deal follows from who sits where, so a late entry changes only the tables that it is at or near.
        """
        players, count = self.task.players, len(self.entries)
        for seed in self.seeds:
            ring = sorted(self.entries, key=lambda entry: secret_key(seed, "ring", entry.name))
            for first in sorted(range(count), key=lambda place: place % players):  # so as to share nobody
                seating = tuple(ring[(first + seat) % count] for seat in range(players))
                deal = secret_key(seed, "deal", *(entry.name for entry in seating)) % (1 << _SEED_BITS)
                yield Table(seed, deal, seating)

    def _play(self, table: Table, store: Store, bar: Any) -> None:
        seed, deal, seating = table
        stored = store.find(deal, seating)
        scores = stored or play_game(seating, self.task, deal)
        with self._writing:
            if not stored:
                store.add(deal, seating, scores)
            for entry, score in zip(seating, scores, strict=True):
                entry.count(score.forfeit)
                self.scores[entry.name].setdefault(seed, []).append((deal, score))
                self._reused[entry.name] += bool(stored)
            bar.update()


def _told_apart(sources: Sequence[str]) -> list[str]:
    names: dict[str, None] = {}
    for source in sources:
        name, number = source, 1
        while name in names:
            name = f"{source} #{(number := number + 1)}"
        names[name] = None
    return list(names)
