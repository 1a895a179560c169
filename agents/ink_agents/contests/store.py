"""A contest's finished games on disk, so that it can be resumed, extended or entered late.

JSON Lines, only ever added to: a header with the first seed, then a line for each game.
"""

import contextlib
import os
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Annotated, Any

from pydantic import BaseModel, Field

from ink_agents.contests.entry import Entry
from ink_agents.contests.rules import Score
from ink_agents.matches.inputs import digests_of
from ink_env import InkError
from ink_env._io.files import AnyPath
from ink_env._io.ledger import Ledger
from ink_env._io.locks import Lock, lock_beside, locked
from ink_env._io.schemas import validated
from ink_env.pieces import MAX_RESERVE_BOTTLES
from ink_env.seeds import check_seed

FORMAT = 1
KIND = "ink contest store"


class _Seat(BaseModel):
    entry: str
    track: str
    inputs: dict[str, str | None]
    score: Score


class _Line(BaseModel):
    rules: str
    seed: int
    seats: Annotated[list[_Seat], Field(min_length=1)]


@contextlib.contextmanager
def opened(path: AnyPath | None, first_seed: int) -> Iterator["Store"]:
    """The store, for this process alone. A new one takes `first_seed`, and an old one keeps its own."""
    if path is not None and os.path.exists(path) and not os.path.isfile(path):
        raise InkError(f"{path}: a store is a file, and this is not one")
    busy = f"{path}: another contest is using this store"
    with locked(lock_beside(path), busy) if path else contextlib.nullcontext() as lock:
        yield Store(path, first_seed, lock)


class Store:
    """Games by their rules, their seed and who sat where. Without a path it keeps nothing."""

    def __init__(self, path: AnyPath | None, first_seed: int, lock: Lock | None = None) -> None:
        self._games: dict[tuple[object, ...], _Line] = {}
        header = {"format": FORMAT, "kind": KIND, "first_seed": first_seed}
        self._ledger = None if path is None else Ledger(path, "ink contest", header, lock)
        self.first_seed = check_seed(self._ledger.header.get("first_seed")) if self._ledger else first_seed
        if self._ledger:
            self._read(self._ledger)

    def find(self, rules: str, seed: int, seating: Sequence[Entry]) -> list[Score] | None:
        """The scores of this game, if it would be played alike now."""
        if not (line := self._games.get((rules, seed, *(entry.name for entry in seating)))):
            return None
        for entry, seat in zip(seating, line.seats, strict=True):
            cause = seat.score.forfeit and seat.score.forfeit.cause
            # What kept it from loading, such as a missing library, may be mended in no file of its own.
            if cause == "load" or (cause == "skipped" and not entry.sits_out):
                return None
            if not entry.named <= seat.inputs.keys():  # from another folder, its name means other files
                return None
        for entry, seat in zip(seating, line.seats, strict=True):
            entry.track = seat.track
        return [seat.score for seat in line.seats]

    def add(self, rules: str, seed: int, seating: Sequence[Entry], scores: Sequence[Score]) -> None:
        if self._ledger:
            seats = [
                {"entry": entry.name, "track": entry.track, "inputs": entry.inputs, "score": asdict(score)}
                for entry, score in zip(seating, scores, strict=True)
            ]
            self._ledger.append({"rules": rules, "seed": seed, "seats": seats})

    def _read(self, ledger: Ledger) -> None:
        lines = [_checked(line, f"{ledger.path}, line {number}") for number, line in ledger.lines()]
        now = digests_of({file for line in lines for seat in line.seats for file in seat.inputs})
        for line in lines:
            if all(now.get(file) == digest for seat in line.seats for file, digest in seat.inputs.items()):
                self._games[line.rules, line.seed, *(seat.entry for seat in line.seats)] = line


def _checked(given: dict[str, Any], place: str) -> _Line:
    line = validated(_Line, given, f"{place} is damaged, and can be deleted")
    for score in (seat.score for seat in line.seats):
        if not (0 <= score.share <= 1 and 0 <= score.bottles_left <= 2 * MAX_RESERVE_BOTTLES):
            raise InkError(f"{place} is damaged, and can be deleted: a number is out of range")
    return line
