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
from ink_agents.evaluation.contests.rules import Score
from ink_agents.migrations.contests import upgraded_rules
from ink_env import InkError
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
    seed: int
    seats: Annotated[list[_Seat], Field(min_length=1)]


@contextlib.contextmanager
def opened(path: AnyPath | None, first_seed: int) -> Iterator["Store"]:
    """The store, for this process alone. A new one takes `first_seed`, and an old one keeps its own."""
    header = {"format": FORMAT, "kind": KIND, "first_seed": first_seed}
    with (
        opened_ledger(path, "ink contest", header, "contest") if path else contextlib.nullcontext() as ledger
    ):
        yield Store(ledger, first_seed)


class Store:
    """Games by their rules, their seed and who sat where. Without a ledger it keeps nothing."""

    def __init__(self, ledger: Ledger | None, first_seed: int) -> None:
        self._ledger, self._games = ledger, dict[tuple[object, ...], _Line]()
        self.first_seed = check_seed(ledger.header.get("first_seed")) if ledger else first_seed
        for number, given in ledger.lines() if ledger else ():
            if "retired" in given:
                self._forget(given["retired"])
            else:
                line = _checked(given, f"{ledger and ledger.path}, line {number}")
                self._games[upgraded_rules(line.rules), line.seed, *(seat.entry for seat in line.seats)] = (
                    line
                )

    def find(self, rules: str, seed: int, seating: Sequence[Entry]) -> list[Score] | None:
        """The scores of this game, if its entries' named files are what they were."""
        if not (line := self._games.get((rules, seed, *(entry.name for entry in seating)))):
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

    def add(self, rules: str, seed: int, seating: Sequence[Entry], scores: Sequence[Score]) -> None:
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
            self._ledger.append({"rules": rules, "seed": seed, "seats": seats})

    def retire(self, entry: Entry) -> bool:
        """Never reuse the games stored so far of this entry. Returns whether there were any."""
        if had_games := self._forget(entry.name):
            assert self._ledger
            self._ledger.append({"retired": entry.name})
        return had_games

    def _forget(self, name: object) -> bool:
        before = len(self._games)
        self._games = {key: line for key, line in self._games.items() if name not in key[2:]}
        return len(self._games) < before


def _by_name(files: Mapping[str, str | None]) -> set[tuple[str, str | None]]:
    """Without their folders, so that a contest can be moved."""
    return {(os.path.basename(path), digest) for path, digest in files.items()}


def _checked(given: dict[str, Any], place: str) -> _Line:
    line = validated(_Line, given, f"{place} is damaged, and can be deleted")
    for score in (seat.score for seat in line.seats):
        if not (0 <= score.share <= 1 and 0 <= score.bottles_left <= 2 * MAX_RESERVE_BOTTLES):
            raise InkError(f"{place} is damaged, and can be deleted: a number is out of range")
    return line
