"""A record: a deal and the moves played from it."""

import copy
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from ink_env._checks.messages import show
from ink_env._io.json_lines import read_objects as read_records
from ink_env.components import Components
from ink_env.errors import InkError

__all__ = ["Deal", "Record", "parse_record", "read_records"]

FORMAT = 1
# Only for a solo game with a number of turns that no level has. In format 1, "turns" is a note.
FORMAT_WITH_TURNS = 2
_KEYS = ("format", "players", "level", "deal", "moves", "components")


@dataclass(frozen=True)
class Deal:
    """All the chance in one game."""

    start: tuple[str, ...]
    palettes: tuple[str, ...]
    cards: tuple[int, ...]
    bag: tuple[str, ...]
    x_tokens: str
    xx_tokens: str

    def to_dict(self) -> dict[str, Any]:
        return {
            "start": list(self.start),
            "palettes": list(self.palettes),
            "cards": [int(card) for card in self.cards],
            "bag": list(self.bag),
            "x_tokens": self.x_tokens,
            "xx_tokens": self.xx_tokens,
        }


@dataclass(frozen=True)
class Record:
    """One game. `extras` holds the keys that replay does not need, such as the seed or the agent."""

    players: int
    level: str | None
    deal: Deal
    moves: tuple[str, ...]
    components: Components
    extras: dict[str, Any] = field(default_factory=dict)
    turns: int | None = None  # in place of a level

    def to_dict(self) -> dict[str, Any]:
        """The record, ready for JSON."""
        record: dict[str, Any] = {"format": FORMAT, "players": self.players}
        if self.turns is not None:
            record |= {"format": FORMAT_WITH_TURNS, "turns": self.turns}
        elif self.level is not None:
            record["level"] = self.level
        record["deal"] = self.deal.to_dict()
        record["moves"] = list(self.moves)
        if not self.components.is_standard:
            record["components"] = self.components.to_dict()
        return record | copy.deepcopy(_extras(self.extras, self.turns))


def parse_record(obj: object) -> Record:
    """Check everything in a record but whether its moves are legal."""
    from ink_env._io.schemas import validated
    from ink_env.records.schema import RecordTable

    if not isinstance(obj, Mapping):
        raise InkError(f"a record is a JSON object (a dict), not {show(obj)}")
    record: Any = validated(RecordTable, obj, "record")
    deal, extras = Deal(**vars(record.deal)), _extras(obj, record.turns)
    return Record(record.players, record.level, deal, record.moves, record.components, extras, record.turns)


def _extras(record: Mapping[str, Any], turns: int | None) -> dict[str, Any]:
    known = _KEYS if turns is None else (*_KEYS, "turns")
    return {key: value for key, value in record.items() if key not in known}
