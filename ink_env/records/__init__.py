"""A record: a deal and the moves played from it."""

import copy
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from ink_env.checks.messages import show
from ink_env.checks.numbers import as_integer, without_point
from ink_env.components import Components
from ink_env.errors import InkError
from ink_env.storage.json_lines import read_objects as read_records

__all__ = ["Deal", "Record", "Start", "parse_record", "read_records"]

FORMAT = 1
# Only for a solo game with a number of turns that no level has. In format 1, "turns" is a note.
FORMAT_WITH_TURNS = 2
# For a game that starts from a position. That has the level and the components, so those here are notes.
FORMAT_FROM_POSITION = 3
_KEYS_FROM_POSITION = ("format", "players", "level", "position", "order", "moves")
_KEYS = ("format", "players", "level", "deal", "moves", "components")


@dataclass(frozen=True)
class Deal:
    """All the chance in one game."""

    start: tuple[str, ...]  # The starting tile of each player.
    palettes: tuple[str, ...]  # The palette card of each player.
    cards: tuple[int, ...]  # The numbers of the four bonus cards, in ascending order.
    bag: tuple[str, ...]  # The tiles, in the order in which they are drawn.
    x_tokens: str  # The colour letters of the X tokens, in that order.
    xx_tokens: str  # The colour letters of the XX tokens, in that order.

    def to_dict(self) -> dict[str, Any]:
        """A record's `deal`, ready for JSON."""
        return {
            "start": list(self.start),
            "palettes": list(self.palettes),
            "cards": [int(card) for card in self.cards],
            "bag": list(self.bag),
            "x_tokens": self.x_tokens,
            "xx_tokens": self.xx_tokens,
        }


@dataclass(frozen=True)
class Start:
    """What a record has in place of a deal, if its game began from a position.

    The tokens are listed whole, as in a deal. The letters in the places of those already drawn mean nothing.
    """

    position: str  # The first position, as JSON text.
    bag: tuple[str, ...]  # The tiles of its bag, in the order in which they are drawn.
    x_tokens: str  # The colour letters of the X tokens, in that order.
    xx_tokens: str  # The colour letters of the XX tokens, in that order.

    def to_dict(self) -> dict[str, Any]:
        """A record's `position` and `order`, ready for JSON."""
        order = {"bag": list(self.bag), "x_tokens": self.x_tokens, "xx_tokens": self.xx_tokens}
        return {"position": json.loads(self.position), "order": order}


@dataclass(frozen=True)
class Record:
    """One recorded game, as `parse_record` returns it."""

    players: int  # The number of players.
    level: str | None  # The Spanish name of the level, or None for a game that has none.
    deal: Deal | Start  # What the game began from.
    moves: tuple[str, ...]  # The text of each move, in order.
    components: Components  # The set that the game was dealt from.
    # The keys that replay does not need, such as the seed or the agent.
    extras: dict[str, Any] = field(default_factory=dict)
    turns: int | None = None  # The number of turns, if the record gives that in place of a level.

    def to_dict(self) -> dict[str, Any]:
        """The record, ready for JSON."""
        record: dict[str, Any] = {"format": FORMAT, "players": self.players}
        if isinstance(self.deal, Start):
            record |= {"format": FORMAT_FROM_POSITION} | ({"level": self.level} if self.level else {})
            record |= self.deal.to_dict() | {"moves": list(self.moves)}
            return record | copy.deepcopy(_without(self.extras, _KEYS_FROM_POSITION))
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
    """Return the `Record` for `obj`, which is a dict such as `Game.record` gives.

    Raises `InkError` if it is malformed. Only replaying it shows whether its moves are legal.
    """
    from ink_env.records.schema import RecordTable
    from ink_env.storage.schemas import validated

    if not isinstance(obj, Mapping):
        raise InkError(f"a record is a JSON object (a dict), not {show(obj)}")
    if as_integer(without_point(obj.get("format"))) == FORMAT_FROM_POSITION:
        return _from_position(obj)
    record: Any = validated(RecordTable, obj, "record")
    deal, extras = Deal(**vars(record.deal)), _extras(obj, record.turns)
    return Record(record.players, record.level, deal, record.moves, record.components, extras, record.turns)


def _from_position(obj: Mapping[str, Any]) -> Record:
    from ink_env.positions.order import check_order
    from ink_env.positions.reading import read_position
    from ink_env.positions.writing import write_position
    from ink_env.records.schema import PositionRecordTable
    from ink_env.storage.schemas import validated

    record: Any = validated(PositionRecordTable, obj, "record")
    (table,), (seats,), components = read_position(record.position, "record: position")
    check_order(table, **vars(record.order))
    position, extras = write_position(table, seats, components), _without(obj, _KEYS_FROM_POSITION)
    start, level = Start(json.dumps(position), **vars(record.order)), position.get("level")
    return Record(len(seats), level, start, record.moves, components, extras, position.get("turns"))


def _extras(record: Mapping[str, Any], turns: int | None) -> dict[str, Any]:
    return _without(record, _KEYS if turns is None else (*_KEYS, "turns"))


def _without(record: Mapping[str, Any], known: tuple[str, ...]) -> dict[str, Any]:
    return {key: value for key, value in record.items() if key not in known}
