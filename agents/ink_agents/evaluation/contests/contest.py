"""Who plays which games of a contest, and playing them."""

import secrets
import sys
import threading
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, as_completed
from dataclasses import astuple
from typing import Any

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

Table = tuple[int, tuple[Entry, ...]]  # a seed, and an entry for each seat


class Contest:
    """Each entry plays every deal once from each seat. Without a `seed`, the deals are fresh.

    `scores[name][seed]` lists an entry's scores on one deal.
    """

    def __init__(
        self, sources: Sequence[str], task: Task, games: int, seed: int | None, limits: Limits
    ) -> None:
        most = MAX_ENTRIES if task.players == 1 else MAX_AT_TABLES
        if not task.players <= len(sources) <= most:
            kind = "a solo contest" if task.players == 1 else f"a contest at tables of {task.players}"
            raise InkError(f"{kind} takes {task.players} to {most:,} entries, not {len(sources):,}")
        self.task, self.limits, self._seed_is_given = task, limits, seed is not None
        deals = -(-check_games(games, MAX_GAMES) // task.players)
        self.seeds = choose_deals(None, secrets.randbits(48) if seed is None else seed, deals)
        self._stop, self._writing, self._reused = threading.Event(), threading.Lock(), Counter[str]()
        names = _told_apart(sources)
        self.entries = [Entry(*each, limits, self._stop) for each in zip(sources, names, strict=True)]
        self.scores: dict[str, dict[int, list[Score]]] = {name: {} for name in names}
        self._rules = " ".join(map(str, (task.fingerprint, *astuple(limits))))

    def run(
        self,
        store_path: AnyPath | None = None,
        workers: int = 1,
        progress: bool = False,
        resume: bool = False,
        again: Collection[str] = (),
    ) -> None:
        """Play `workers` games at a time. The referees are threads, since they mostly wait for entries."""
        workers = whole_number(workers, "workers", 1, MAX_WORKERS)
        for name in {*again} - self.scores.keys():
            hint = suggest_or_list(name, self.scores, "entries")
            raise InkError(f"--again: there is no entry {show(name)}{hint}")
        total = len(self.entries) * len(self.seeds)
        with opened(store_path, self.seeds.start) as store, progress_bar(total, progress) as bar:
            if not self._seed_is_given:
                self.seeds = choose_deals(None, store.first_seed, len(self.seeds))
            self._set_aside(store, resume, again)
            threads = ThreadPoolExecutor(workers)
            try:
                for job in as_completed(self._submit(threads, store, bar)):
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
                self._play((seed, (entry,)), store, bar)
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
            jobs.append(threads.submit(play_after, [last[each] for each in table[1] if each in last], table))
            last |= dict.fromkeys(table[1], jobs[-1])
        return jobs

    def _tables(self) -> Iterator[Table]:
        """For each deal the entries stand in a new ring, and each run of neighbours in it is a table."""
        players, count = self.task.players, len(self.entries)
        for seed in self.seeds:
            ring = sorted(self.entries, key=lambda entry: secret_key(seed, "ring", entry.name))
            for first in sorted(range(count), key=lambda place: place % players):  # so as to share nobody
                yield seed, tuple(ring[(first + seat) % count] for seat in range(players))

    def _play(self, table: Table, store: Store, bar: Any) -> None:
        seed, seating = table
        stored = store.find(self._rules, seed, seating)
        scores = stored or play_game(seating, self.task, seed)
        with self._writing:
            if not stored:
                store.add(self._rules, seed, seating, scores)
            for entry, score in zip(seating, scores, strict=True):
                entry.count(score.forfeit)
                self.scores[entry.name].setdefault(seed, []).append(score)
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
