"""The games in a file of records."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from ink_env import Game, InkError
from ink_env._io.files import AnyPath
from ink_env.records import read_records


@dataclass(frozen=True)
class Recorded:
    """A record, and where it stands in its file."""

    record: dict[str, Any]
    place: str

    def end(self) -> Game:
        """The game after its last move. This checks the record."""
        try:
            return Game.from_record(self.record)
        except InkError as error:
            raise type(error)(f"{self.place}: {error}") from None

    def start(self) -> Game:
        """The game before its first move, of a record that `end` has checked."""
        return Game.from_record(self.record | {"moves": []})


def read_games(path: AnyPath) -> Iterator[Recorded]:
    """Each record in turn. A broken line raises only once those before it have been yielded."""
    empty = True
    for line, record in read_records(path):
        empty = False
        yield Recorded(record, f"{path}, line {line}")
    if empty:
        raise InkError(f"{path}: the file has no games")
