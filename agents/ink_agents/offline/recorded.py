"""The games in a file of records."""

import os
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from ink_env import Game, InkError
from ink_env.checks.numbers import as_integer, without_point
from ink_env.envs.task import FORMAT as TASK_FORMAT
from ink_env.ids import ENVS
from ink_env.records import read_records
from ink_env.seeds import MAX_SEED
from ink_env.storage.files import AnyPath
from ink_env.storage.locks import lock_beside


@dataclass(frozen=True)
class Recorded:
    """A record, and where it stands in its file."""

    record: dict[str, Any]
    place: str

    @property
    def seed(self) -> int | None:
        """The seed that the record says it was dealt from, if that can be one."""
        seed = as_integer(without_point(self.record.get("seed")))
        return seed if seed is not None and 0 <= seed <= MAX_SEED else None

    @property
    def task(self) -> dict[str, Any] | None:
        """The task that the record says it was played in, if its note has that form."""
        task = self.record.get("task")
        if (
            not isinstance(task, dict)
            or task.get("format") != TASK_FORMAT
            or task.get("env") not in list(ENVS)
        ):
            return None
        is_sound = isinstance(partner := task.get("partner", {"name": ""}), dict) and isinstance(
            partner.get("name"), str
        )
        return task if is_sound else None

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
        if empty and os.path.exists(lock_beside(path)):
            print(f"note: the rollout that writes {path} is still running, or was killed", file=sys.stderr)
        empty = False
        yield Recorded(record, f"{path}, line {line}")
    if empty:
        raise InkError(f"{path}: the file has no games")
