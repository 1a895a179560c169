"""A record: a deal and the moves played from it."""

import copy
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from ink_env._checks.messages import show
from ink_env._io.fields import Fields, colour_letters, number_from, palette, short_text, version
from ink_env._io.json_lines import read_objects as read_records
from ink_env.components import Components, load_components, read_components
from ink_env.errors import InkError
from ink_env.levels import level_name
from ink_env.limits import MAX_CARD_NUMBER, MAX_MOVES
from ink_env.notation.tiles import canonical_tile
from ink_env.pieces import CARDS, MAX_BAG, MAX_PLAYERS, MAX_SOLO_TURNS, X_TOKENS, XX_TOKENS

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
    if not isinstance(obj, Mapping):
        raise InkError(f"a record is a JSON object (a dict), not {show(obj)}")
    fields = Fields(obj)
    has_turns = fields.get("format", version(FORMAT_WITH_TURNS)) == FORMAT_WITH_TURNS
    if has_turns and "turns" not in obj:
        fields.note("format 2 is for a game with a number of turns, and this record has none", "format")
    if "format" in obj and fields.mistakes:
        raise fields.report("record")  # the other fields of another format mean nothing to us
    players = fields.count("players", 1, MAX_PLAYERS)
    turns = fields.count("turns", 1, MAX_SOLO_TURNS) if has_turns else None
    if has_turns and (players > 1 or obj.get("level") is not None):
        fields.note("only a solo game without a level has a number of turns", "turns")
    level = fields.get("level", level_name) if players == 1 and not has_turns else None
    if players > 1 and obj.get("level") is not None:
        fields.note(f"only a solo game has a level, and this one has {players} players", "level")
    table = fields.within("components") if obj.get("components") is not None else None
    components = read_components(table) if table else load_components()
    table = fields.within("deal")
    known = components if fields.sound("components") else None
    deal = _deal(table, players, known) if table else None
    moves = fields.items("moves", short_text, 0, MAX_MOVES)
    if fields.mistakes or deal is None:
        raise fields.report("record")
    return Record(players, level, deal, moves, components, _extras(obj, turns), turns)


def _extras(record: Mapping[str, Any], turns: int | None) -> dict[str, Any]:
    known = _KEYS if turns is None else (*_KEYS, "turns")
    return {key: value for key, value in record.items() if key not in known}


def _deal(fields: Fields, players: int, components: Components | None) -> Deal:
    """`players` is 0, and `components` None, where they were faulty themselves."""
    seats = (players, players) if players else (1, MAX_PLAYERS)
    deal = Deal(
        start=fields.items("start", canonical_tile, *seats),
        palettes=fields.distinct("palettes", palette, *seats),
        cards=fields.distinct("cards", lambda card: _card(card, players, components), CARDS, CARDS),
        bag=fields.items("bag", canonical_tile, 0, MAX_BAG),
        x_tokens=fields.get("x_tokens", lambda text: colour_letters(text, X_TOKENS)) or "",
        xx_tokens=fields.get("xx_tokens", lambda text: colour_letters(text, XX_TOKENS)) or "",
    )
    if list(deal.cards) != sorted(deal.cards):
        fields.note(f"must be in ascending order, not {show(list(deal.cards))}", "cards")
    fields.allow_only(vars(deal))
    return deal


def _card(value: object, players: int, components: Components | None) -> int:
    card = number_from(1, MAX_CARD_NUMBER)(value)
    if components is not None:
        effect = components.effect_of(card)
        if players == 1 and not any(card in cards for cards in components.cards_for(players)):
            raise InkError(f"card {card} ({effect}) is left out of the solo game")
    return card
