"""A contest's finished games on disk, so that it can be resumed, extended or entered late.

JSON Lines, only ever added to: a header with the first seed, then a line for each game. A line with `retired`
sets aside all the earlier games of one entry.
"""

import contextlib
import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from typing import Annotated, Any

from pydantic import BaseModel, Field

from ink_agents.evaluation.contests.entry import Entry
from ink_agents.evaluation.contests.rules import Limits, Score
from ink_agents.migrations.contests import holds_today, upgraded_rules
from ink_env import InkError, Task
from ink_env.pieces import MAX_RESERVE_BOTTLES
from ink_env.seeds import check_seed
from ink_env.storage.files import AnyPath
from ink_env.storage.ledger import Ledger, opened_ledger
from ink_env.storage.schemas import validated

FORMAT = 2
KIND = "ink contest store"


class _Seat(BaseModel):
    entry: str
    track: str
    inputs: dict[str, str | None]  # the digest of each file that the entry's name mentions
    score: Score


class _Line(BaseModel):
    rules: str
    bank_seconds: float | None = None  # format 1 has none
    seed: int
    seats: Annotated[list[_Seat], Field(min_length=1)]


@contextlib.contextmanager
def opened(path: AnyPath | None, first_seed: int, task: Task, limits: Limits) -> Iterator["Store"]:
    """The store at `path`, for this process alone, with its games of this `task` and these `limits`.

    A new one takes `first_seed`, and an old one keeps its own. Raises `InkError` if it is in use or damaged.
    """
    header = {"format": FORMAT, "kind": KIND, "first_seed": first_seed}
    with (
        opened_ledger(path, "ink contest", header, "contest") if path else contextlib.nullcontext() as ledger
    ):
        yield Store(ledger, first_seed, task, limits)


class Store:
    """Games by their seed and who sat where. Without a ledger it keeps nothing."""

    def __init__(self, ledger: Ledger | None, first_seed: int, task: Task, limits: Limits) -> None:
        self._ledger, self._games = ledger, dict[tuple[object, ...], _Line]()
        self._rules = f"{task.fingerprint} {limits.move_seconds} {limits.load_seconds} {limits.memory_mb}"
        self._bank_seconds = limits.bank_seconds
        self._names: set[object] = set()  # of the entries that have games here, under any rules
        self.first_seed = check_seed(ledger.header.get("first_seed")) if ledger else first_seed
        for number, given in ledger.lines() if ledger else ():
            if "retired" in given:
                self._forget(given["retired"])
                continue
            line = _checked(given, f"{ledger and ledger.path}, line {number}")
            names = [seat.entry for seat in line.seats]
            self._names.update(names)
            if self._has_our_rules(line):
                self._games[line.seed, *names] = line

    def find(self, seed: int, seating: Sequence[Entry]) -> list[Score] | None:
        """The scores of this game, if its entries' named files are what they were."""
        if not (line := self._games.get((seed, *(entry.name for entry in seating)))):
            return None
        for entry, seat in zip(seating, line.seats, strict=True):
            cause = seat.score.forfeit and seat.score.forfeit.cause
            # What kept it from loading, such as a missing library, may be mended in no file of its own.
            if cause == "load" or (cause == "skipped" and not entry.sits_out):
                return None
            if not _by_name(entry.named_files) <= _by_name(seat.inputs):
                return None
        for entry, seat in zip(seating, line.seats, strict=True):
            entry.track = seat.track
        return [seat.score for seat in line.seats]

    def add(self, seed: int, seating: Sequence[Entry], scores: Sequence[Score]) -> None:
        """Keep the `scores` of the game of this `seed` and `seating`."""
        if self._ledger:
            seats = [
                {
                    "entry": entry.name,
                    "track": entry.track,
                    "inputs": entry.named_files,
                    "score": asdict(score),
                }
                for entry, score in zip(seating, scores, strict=True)
            ]
            rules = {"rules": self._rules, "bank_seconds": self._bank_seconds}
            self._ledger.append(rules | {"seed": seed, "seats": seats})

    def retire(self, entry: Entry) -> bool:
        """Never reuse the games stored so far of this entry. Returns whether there were any."""
        if had_games := self._forget(entry.name):
            assert self._ledger
            self._ledger.append({"retired": entry.name})
        return had_games

    def _has_our_rules(self, line: _Line) -> bool:
        if line.bank_seconds is None:
            causes = [seat.score.forfeit.cause for seat in line.seats if seat.score.forfeit]
            return upgraded_rules(line.rules) == self._rules and holds_today(causes)
        return (line.rules, line.bank_seconds) == (self._rules, self._bank_seconds)

    def _forget(self, name: object) -> bool:
        had_games = isinstance(name, str) and name in self._names
        if had_games:
            self._names.remove(name)
            self._games = {key: line for key, line in self._games.items() if name not in key[1:]}
        return had_games


def _by_name(files: Mapping[str, str | None]) -> set[tuple[str, str | None]]:
    """Without their folders, so that a contest can be moved."""
    return {(os.path.basename(path), digest) for path, digest in files.items()}


def _checked(given: dict[str, Any], place: str) -> _Line:
    line = validated(_Line, given, f"{place} is damaged, and can be deleted")
    for score in (seat.score for seat in line.seats):
        if not (0 <= score.share <= 1 and 0 <= score.bottles_left <= 2 * MAX_RESERVE_BOTTLES):
            raise InkError(f"{place} is damaged, and can be deleted: a number is out of range")
    return line
