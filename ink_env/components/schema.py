"""What the table of a components file may hold."""

import re
from collections.abc import Mapping, Sequence
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, PlainValidator, ValidationInfo

from ink_env.checks.messages import show, suggest_or_list
from ink_env.checks.numbers import version
from ink_env.components import FORMAT, NUMBERS, dealable
from ink_env.errors import InkError
from ink_env.limits import MAX_CARD_NUMBER, MAX_CARDS_OF_A_COLOUR, MAX_STARTING_TILES
from ink_env.notation.tiles import canonical_tile
from ink_env.pieces import CARDS, COLOURS, MAX_BAG, MAX_RESERVE_BOTTLES, MAX_SUPPLY, X_TOKENS, XX_TOKENS
from ink_env.storage.schemas import Table, between, number_between, once, short_text, sized, small_table

_DEALT_OF_A_COLOUR = CARDS // 2
_COLOUR_PAIRS = 10
# These garble a terminal.
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def colour_letters(value: object, count: int) -> str:
    """`count` colour letters, in capitals and without spaces."""
    letters = "".join(short_text(value).split()).upper()
    if len(letters) != count or not set(letters) <= set(COLOURS):
        raise InkError(f"must be {count} of the letters {COLOURS}, not {show(value)}")
    return letters


def palette(value: object) -> str:
    """A palette card's two colours, in the order PBGYR."""
    letters = colour_letters(value, 2)
    if letters[0] == letters[1]:
        raise InkError(f"a palette card has two different colours, not {show(value)}")
    return "".join(sorted(letters, key=COLOURS.index))


def _name(value: object) -> str:
    name = " ".join(short_text(value).split())
    if _CONTROLS.search(name):
        raise InkError(f"must have no control characters, unlike {show(value)}")
    return name


def _some_bottles(wild: int, info: ValidationInfo) -> int:
    if wild == info.data.get("palette_bottles") == 0:
        raise InkError("a player needs at least one bottle, palette or wild")
    return wild


def _kind(kinds: Sequence[str]) -> PlainValidator:
    def parse(key: str) -> str:
        if (kind := key.strip().upper()) not in list(kinds):
            raise InkError(f"unknown key; the keys are {', '.join(kinds)}")
        return kind

    return once(parse)


def _for_each(kinds: Sequence[str]) -> BeforeValidator:
    """One number stands for the same count of each kind."""

    def spread(value: object) -> dict[str, Any]:
        if isinstance(value, Mapping):
            return small_table(value)
        return dict.fromkeys(kinds, number_between(value, 0, MAX_SUPPLY))

    return BeforeValidator(spread)


def _in_all(total: int) -> AfterValidator:
    def check(counts: dict[str, int]) -> dict[str, int]:
        if sum(counts.values()) != total:
            raise InkError(f"the five colours must add up to {total} tokens, not {sum(counts.values())}")
        return counts

    return AfterValidator(check)


def _card_number(name: str) -> int:
    digits = name.strip()
    if not (digits.isdecimal() and len(digits) < 10 and 1 <= int(digits) <= MAX_CARD_NUMBER):
        hint = "; other keys belong above the card tables" if "_" in name or name.isalpha() else ""
        raise InkError(f"a card's number must be from 1 to {MAX_CARD_NUMBER}{hint}")
    return int(digits)


def _effect(value: object) -> str:
    from ink_env.core.bonuses import EFFECTS

    effect = short_text(value).strip().lower()
    if effect not in EFFECTS:
        raise InkError(f"unknown effect {show(value)}{suggest_or_list(effect, EFFECTS, 'effects')}")
    return effect


def _playable(cards: dict[int, str]) -> dict[int, str]:
    if len(cards) > MAX_CARDS_OF_A_COLOUR:
        raise InkError(f"has {len(cards)} cards; the limit is {MAX_CARDS_OF_A_COLOUR}")
    if len(dealable(cards.items(), players=1)) < _DEALT_OF_A_COLOUR:
        raise InkError(
            f"needs {_DEALT_OF_A_COLOUR} cards that the solo game can use: "
            "not number 9 or 12, and with an effect that needs no opponents"
        )
    return cards


Tile = Annotated[str, PlainValidator(canonical_tile)]
_Reserve = Annotated[int, between(0, MAX_RESERVE_BOTTLES)]
_Count = Annotated[int, between(0, MAX_SUPPLY)]
ByColour = Annotated[dict[Annotated[str, _kind(COLOURS)], _Count], _for_each(COLOURS)]
ByNumber = Annotated[dict[Annotated[str, _kind(NUMBERS)], _Count], _for_each(NUMBERS)]
_Cards = Annotated[
    dict[Annotated[int, once(_card_number, across_fields=True)], Annotated[str, PlainValidator(_effect)]],
    BeforeValidator(small_table),
    AfterValidator(_playable),
]


class ComponentsTable(Table):
    format: Annotated[int, PlainValidator(version(FORMAT))]
    name: Annotated[str, PlainValidator(_name)] = ""
    palette_bottles: _Reserve
    wild_bottles: Annotated[_Reserve, AfterValidator(_some_bottles)]
    palettes: Annotated[tuple[Annotated[str, once(palette)], ...], sized(1, _COLOUR_PAIRS)]
    x_tokens_per_colour: Annotated[ByColour, _in_all(X_TOKENS)]
    xx_tokens_per_colour: Annotated[ByColour, _in_all(XX_TOKENS)]
    squares_per_colour: ByColour
    spot_tokens: _Count
    number_tokens: ByNumber
    starting_tiles: Annotated[tuple[Tile, ...], sized(1, MAX_STARTING_TILES)]
    tiles: Annotated[tuple[Tile, ...], sized(1, MAX_BAG)]
    blue_cards: _Cards
    red_cards: _Cards
