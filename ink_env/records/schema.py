"""What a record may hold. A check that depends on a faulty field is left out."""

from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, PlainValidator, ValidationInfo

from ink_env.checks.messages import show
from ink_env.checks.numbers import version
from ink_env.components import components_of, load_components
from ink_env.components.schema import ComponentsTable, Tile, colour_letters, palette
from ink_env.errors import InkError
from ink_env.levels import level_name
from ink_env.limits import MAX_CARD_NUMBER, MAX_MOVES
from ink_env.pieces import CARDS, MAX_BAG, MAX_PLAYERS, MAX_SOLO_TURNS, X_TOKENS, XX_TOKENS
from ink_env.records import FORMAT_FROM_POSITION, FORMAT_WITH_TURNS
from ink_env.storage.schemas import (
    Table,
    between,
    list_of_length,
    noted,
    number_between,
    once,
    short_text,
    sized,
    small_table,
)


def _turns(value: object, info: ValidationInfo) -> int | None:
    if info.data.get("format") != FORMAT_WITH_TURNS:
        return None
    if value is None:
        raise InkError("format 2 is for a game with a number of turns, and this record has none")
    if info.data.get("players", 1) > 1:
        raise InkError("only a solo game without a level has a number of turns")
    return number_between(value, 1, MAX_SOLO_TURNS)


def _level(value: object, info: ValidationInfo) -> str | None:
    players, has_turns = info.data.get("players", 0), info.data.get("format") == FORMAT_WITH_TURNS
    if players == 1 and not has_turns:
        if value is None:
            raise InkError("missing")
        return level_name(value)
    if value is not None and players > 1:
        raise InkError(f"only a solo game has a level, and this one has {players} players")
    if value is not None and has_turns:
        raise InkError("only a solo game without a level has a number of turns")
    return None


def _deal(table: object, info: ValidationInfo) -> object:
    """A model sees only its own fields, so the deal is told of the record's."""
    noted(info).update(info.data)
    return table


def _one_a_seat(values: object, info: ValidationInfo) -> object:
    players = noted(info).get("players")
    return list_of_length(values, players or 1, players or MAX_PLAYERS)


def _in_the_box(card: int, info: ValidationInfo) -> int:
    if components := noted(info).get("components"):
        effect = components.effect_of(card)
        if noted(info).get("players") == 1 and not any(card in cards for cards in components.cards_for(1)):
            raise InkError(f"card {card} ({effect}) is left out of the solo game")
    return card


def _ascending(cards: tuple[int, ...]) -> tuple[int, ...]:
    if list(cards) != sorted(cards):
        raise InkError(f"must be in ascending order, not {show(list(cards))}")
    return cards


_Card = Annotated[
    int, once(lambda card: number_between(card, 1, MAX_CARD_NUMBER)), AfterValidator(_in_the_box)
]


_Bag = Annotated[tuple[Tile, ...], sized(0, MAX_BAG)]
_XTokens = Annotated[str, PlainValidator(lambda text: colour_letters(text, X_TOKENS))]
_XXTokens = Annotated[str, PlainValidator(lambda text: colour_letters(text, XX_TOKENS))]
_Moves = Annotated[tuple[Annotated[str, PlainValidator(short_text)], ...], sized(0, MAX_MOVES)]


class DealTable(Table):
    start: Annotated[tuple[Tile, ...], BeforeValidator(_one_a_seat)]
    palettes: Annotated[tuple[Annotated[str, once(palette)], ...], BeforeValidator(_one_a_seat)]
    cards: Annotated[tuple[_Card, ...], sized(CARDS, CARDS), AfterValidator(_ascending)]
    bag: _Bag
    x_tokens: _XTokens
    xx_tokens: _XXTokens


class RecordTable(BaseModel):
    format: Annotated[int, PlainValidator(version(FORMAT_FROM_POSITION))]
    players: Annotated[int, between(1, MAX_PLAYERS)]
    turns: Annotated[int | None, PlainValidator(_turns)] = Field(None, validate_default=True)
    level: Annotated[str | None, PlainValidator(_level)] = Field(None, validate_default=True)
    components: Annotated[  # once it is checked, it is a `Components`
        ComponentsTable | None,
        AfterValidator(lambda table: load_components() if table is None else components_of(vars(table))),
    ] = Field(None, validate_default=True)
    deal: Annotated[DealTable, BeforeValidator(_deal)]
    moves: _Moves


class OrderTable(Table):
    bag: _Bag
    x_tokens: _XTokens
    xx_tokens: _XXTokens


class PositionRecordTable(BaseModel):
    position: Annotated[Any, PlainValidator(small_table)]
    order: OrderTable
    moves: _Moves
