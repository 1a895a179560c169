"""The limits of a contest, and what becomes of an entry's game."""

from dataclasses import dataclass
from typing import Literal

from ink_env.checks.numbers import real_number, whole_number

Cause = Literal["load", "time", "memory", "exit", "error", "illegal", "skipped"]
CAUSES: dict[Cause, str] = {
    "load": "failed to load",
    "time": "too slow",
    "memory": "out of memory",
    "exit": "exited",
    "error": "raised",
    "illegal": "illegal move",
    "skipped": "not tried",
}
# After so many costly forfeits in a row, an entry sits out BACKOFF games, and after the next BACKOFF².
PATIENCE, BACKOFF = 5, 4
_DAY = 24 * 60 * 60


@dataclass(frozen=True)
class Limits:
    move_seconds: float = 1.0
    load_seconds: float = 30.0
    memory_mb: int = 2048

    def __post_init__(self) -> None:
        real_number(self.move_seconds, "the seconds for a move", 0, _DAY, above=True)
        real_number(self.load_seconds, "the seconds to load", 0, _DAY, above=True)
        whole_number(self.memory_mb, "the megabytes of memory", 1, 1 << 24)


@dataclass(frozen=True)
class Forfeit:
    cause: Cause
    message: str
    turn: int
    printed: str = ""  # the last that the entry wrote
    costly: bool = False  # whether finding out took a wait or a slow start


@dataclass(frozen=True)
class Score:
    """One entry's part in one game. A forfeit leaves it no share, and all its bottles."""

    share: float  # of the win, which a tie divides
    bottles_left: int
    turns: int
    steps: int
    seconds: float  # that it took over its moves
    forfeit: Forfeit | None = None
