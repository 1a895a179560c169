"""What each field of a position may hold."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Annotated, Any

from pydantic import Field, PlainValidator

from ink_env.checks.messages import show, suggest_or_list
from ink_env.checks.numbers import version
from ink_env.components import Components, load_components
from ink_env.components.schema import ByColour, ByNumber, colour_letters, palette
from ink_env.core.bonuses import EFFECTS
from ink_env.errors import InkError
from ink_env.levels import level_name
from ink_env.limits import MAX_CARD_NUMBER
from ink_env.pieces import (
    CARDS,
    COLOURS,
    COVERED,
    MAX_BAG,
    MAX_CELLS,
    MAX_PLAYERS,
    MAX_RESERVE_BOTTLES,
    MAX_RESERVED,
    MAX_ROUNDS,
    MAX_SOLO_TURNS,
    MAX_SUPPLY,
    MAX_TILES,
    QUILLS,
    TOKEN,
    X_TOKENS,
    XX_TOKENS,
)
from ink_env.positions import FORMAT, PHASES, RESERVES
from ink_env.positions.pieces import Square, mark_of, read_square, read_tile, squares_of
from ink_env.storage.schemas import Table, between, number_between, short_text, sized, small_table


def _one_of(words: Sequence[str], plural: str) -> Callable[[object], str]:
    def parse(value: object) -> str:
        if (word := short_text(value).strip().lower()) not in words:
            raise InkError(f"{show(value)} is unknown{suggest_or_list(word, words, plural)}")
        return word

    return parse


_effect = _one_of(EFFECTS, "effects")


def _card(value: object) -> tuple[int | None, str | None]:
    """Its number and its effect, of which one is enough."""
    if not isinstance(value, str):
        return number_between(value, 1, MAX_CARD_NUMBER), None
    first, _, rest = " ".join(short_text(value).split()).partition(" ")
    if not first.isdecimal():
        return None, _effect(value)
    return number_between(int(first), 1, MAX_CARD_NUMBER), _effect(rest) if rest else None


def _token(value: object) -> tuple[int, str]:
    """Its crosses and its colour."""
    letters = "".join(short_text(value).split()).upper()
    if letters[:-1] not in ("X", "XX") or letters[-1] not in COLOURS:
        raise InkError(f"a token is X or XX and a colour of {COLOURS}, as in 'XX P', not {show(value)}")
    return len(letters) - 1, letters[-1]


def _letters(value: object) -> str:
    letters = "".join(short_text(value).split()).upper()
    if not set(letters) <= set(COLOURS):
        raise InkError(f"must be a letter of {COLOURS} for each token, not {show(value)}")
    return letters


def _laid(value: object) -> tuple[Square, bytes]:
    corner, colon, tile = short_text(value).partition(":")
    if not colon:
        raise InkError(f"write the top-left cell and the tile, as in '0,2: P4 Bo Ro P.', not {show(value)}")
    return read_square(corner), read_tile(tile)


def _unlaid(value: object) -> bytes:
    if TOKEN in map(mark_of, codes := read_tile(value)):
        raise InkError(f"only a tile of a painting can have a token on it, unlike {show(value)}")
    return codes


def _undrawn(value: object) -> bytes:
    if any(code & COVERED for code in read_tile(value)):
        raise InkError(f"nothing lies on a tile in the bag, unlike {show(value)}")
    return read_tile(value)


def _components(table: object) -> Components:
    """Only ever the table itself. A position must not name a file to be read."""
    try:
        return load_components(None if table is None else small_table(table))
    except InkError as error:
        raise InkError(str(error).removeprefix("components: ")) from None


_Square = Annotated[Square, PlainValidator(read_square)]
_Unlaid = Annotated[bytes, PlainValidator(_unlaid)]
_Player = Annotated[int, between(0, MAX_PLAYERS - 1)]
_Letters = Annotated[str, PlainValidator(_letters)]


class SumiTable(Table):
    inkwell: Annotated[int, between(1, QUILLS)]
    colour: Annotated[str, PlainValidator(lambda value: colour_letters(value, 1))] | None = None
    marked: Annotated[int, between(0, 3)] | None = None


class SeatTable(Table):
    palette: Annotated[str, PlainValidator(palette)]
    palette_bottles: Annotated[int, between(0, MAX_RESERVE_BOTTLES)]
    wild_bottles: Annotated[int, between(0, 2 * MAX_RESERVE_BOTTLES)]
    black_bottles: Annotated[int, between(0, 255)] = 0
    inkwell: Annotated[int, between(0, QUILLS)]
    painting: Annotated[tuple[Annotated[Any, PlainValidator(_laid)], ...], sized(1, MAX_TILES)]
    pinned: Annotated[tuple[_Square, ...], sized(0, MAX_TILES)] | None = None
    reserved: Annotated[tuple[_Unlaid, ...], sized(0, MAX_RESERVED)] = ()

    @cached_property
    def cells(self) -> dict[Square, int]:
        """The code of each cell, in the order in which the engine numbers them."""
        return {
            square: code
            for corner, codes in self.painting
            for square, code in zip(squares_of(corner), codes, strict=True)
        }


class PositionTable(Table):
    """A field that is None was left out."""

    format: Annotated[int, PlainValidator(version(FORMAT))]
    level: Annotated[str, PlainValidator(level_name)] | None = None
    turns: Annotated[int, between(1, MAX_SOLO_TURNS)] | None = None
    turn: Annotated[int, between(1, MAX_ROUNDS)]
    player: _Player = 0
    mover: _Player | None = None
    phase: Annotated[str, PlainValidator(_one_of(PHASES, "phases"))] = PHASES[0]
    hand: Annotated[bytes, PlainValidator(read_tile)] | None = None
    token: Annotated[tuple[int, str], PlainValidator(_token)] | None = None
    bonus: Annotated[str, PlainValidator(_effect)] | None = None
    bottles_moved: Annotated[int, between(0, 1)] = 0
    lifted: _Square | None = None
    paying: Annotated[str, PlainValidator(_one_of(RESERVES, "reserves"))] | None = None
    unfilled: Annotated[tuple[_Square, ...], sized(0, MAX_CELLS)] | None = None
    winners: Annotated[tuple[_Player, ...], sized(0, MAX_PLAYERS)] | None = None
    cards: Annotated[tuple[Annotated[Any, PlainValidator(_card)], ...], sized(CARDS, CARDS)]
    wheel: Annotated[tuple[_Unlaid | None, ...], sized(QUILLS, QUILLS)]
    sumi: SumiTable | None = None
    seats: Annotated[tuple[SeatTable, ...], sized(1, MAX_PLAYERS)]
    tokens_drawn: Annotated[int, between(0, X_TOKENS + XX_TOKENS)] | None = None
    x_unseen: _Letters | None = None
    xx_unseen: _Letters | None = None
    squares: ByColour | None = None
    number_tokens: ByNumber | None = None
    spot_tokens: Annotated[int, between(0, MAX_SUPPLY)] | None = None
    bag: Annotated[tuple[Annotated[bytes, PlainValidator(_undrawn)], ...], sized(0, MAX_BAG)] | None = None
    components: Annotated[Any, PlainValidator(_components)] = Field(None, validate_default=True)
