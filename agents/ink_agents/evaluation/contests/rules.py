"""The limits of a contest, and what becomes of an entry's game."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

from pydantic import BaseModel

from ink_env.checks.numbers import real_number, whole_number
from ink_env.storage.schemas import validated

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
# An entry that forfeits so many games in a row sits out BACKOFF games, and after its next forfeit BACKOFF².
# The first number is for forfeits that kept the contest waiting. The others cost it only a new start.
PATIENCE, PATIENCE_WITH_ERRORS, BACKOFF = 5, 20, 4
_DAY = 24 * 60 * 60


@dataclass(frozen=True)
class Limits:
    """What each entry of a contest may use. Raises `InkError` if a value is out of range.

    Args:
        move_seconds: The time for one move. The default is 1.
        load_seconds: The time to start, which includes the first move of a new process. The default is 30.
        memory_mb: The memory for the entry and all that it starts, in megabytes. The default is 2048.
        bank_seconds: The extra time for each game, from which late moves are paid. The default is 3.
    """

    move_seconds: float = 1.0
    load_seconds: float = 30.0
    memory_mb: int = 2048
    bank_seconds: float = 3.0

    def __post_init__(self) -> None:
        real_number(self.move_seconds, "the seconds for a move", 0, _DAY, above=True)
        real_number(self.load_seconds, "the seconds to load", 0, _DAY, above=True)
        whole_number(self.memory_mb, "the megabytes of memory", 1, 1 << 24)
        real_number(self.bank_seconds, "the seconds in the bank", 0, _DAY)


_told: Limits | None = None


def contest_limits() -> Limits | None:
    """The limits of the contest in which this code is an entry, or None outside a contest.

    The result has `move_seconds`, `load_seconds`, `memory_mb` and `bank_seconds`. The last is what was left
    in the bank of the present game when the entry was asked for this move. For example:

    ```
    limits = ink_agents.contest_limits()
    seconds_to_think = 0.8 * limits.move_seconds if limits else 1.0
    ```
    """
    return _told


def take_limits(message: Mapping[str, Any]) -> None:
    """Keep the limits of a referee's `message` for `contest_limits`. Bad ones raise `InkError`."""
    global _told
    given = message.get("limits")
    _told = None if given is None else validated(_Message, message, "a message").limits


class _Message(BaseModel):
    limits: Limits


@dataclass(frozen=True)
class Forfeit:
    """Why an entry lost a game by default, and in which turn."""

    cause: Cause
    message: str
    turn: int
    printed: str = ""  # the last that the entry wrote
    costly: bool = False  # whether finding out kept the contest waiting


@dataclass(frozen=True)
class Score:
    """One entry's part in one game. A forfeit leaves it no share, and all its bottles."""

    share: float  # of the win, which a tie divides
    bottles_left: int
    turns: int
    steps: int
    seconds: float  # that it took over its moves
    forfeit: Forfeit | None = None
