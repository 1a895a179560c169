"""Between the text of components and deals, and the arrays of the core."""

import json
from collections.abc import Iterable
from dataclasses import astuple, replace
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from ink_env import streams
from ink_env._compile.jit import kernel
from ink_env._compile.structs import Array, zeroed
from ink_env.checks.numbers import whole_number
from ink_env.components import Components
from ink_env.core.bonuses import EFFECTS
from ink_env.core.chance import below, mix
from ink_env.core.deal import BOX, begin_game, lay_out
from ink_env.core.painting import add_tile
from ink_env.core.state import CENTRE, SEAT, TABLE, Table
from ink_env.errors import InkError
from ink_env.levels import LEVELS, level_name
from ink_env.notation.tiles import format_tile, parse_tile
from ink_env.pieces import COLOURS, MAX_PLAYERS, MAX_ROUNDS, MAX_SOLO_TURNS
from ink_env.records import Deal, Start

DEFAULT_LEVEL = "principiante"
_LETTER_OF_CODE = bytes(ord(COLOURS[(code - 1) % len(COLOURS)]) for code in range(256))


def check_level(level: str | None, players: int) -> str | None:
    """The level's Spanish name, or None at a table. Checks the number of players too."""
    if whole_number(players, "players", 1, MAX_PLAYERS) == 1:
        return level_name(DEFAULT_LEVEL if level is None else level)
    if level is not None:
        raise InkError(f"only a solo game has a level, and this one has {players} players")
    return None


def check_turns(turns: object, level: object, players: int) -> int:
    """A number of turns that is given in place of a level."""
    if check_level(None, players) is None:
        raise InkError(f"only a solo game has a number of turns, and this one has {players} players")
    if level is not None:
        raise InkError("a level sets the number of turns, so give a level or turns, not both")
    return whole_number(turns, "turns", 1, MAX_SOLO_TURNS)


def last_turn_of(level: str | None, players: int, turns: object = None) -> int:
    if turns is not None:
        return check_turns(turns, level, players)
    name = check_level(level, players)
    return MAX_ROUNDS if name is None else LEVELS[name]


def level_of(table: Table) -> str | None:
    return next((name for name, turns in LEVELS.items() if turns == table["last_turn"]), None)


@lru_cache(maxsize=4096)
def face_of(tile: str) -> int:
    return int.from_bytes(bytes(parse_tile(tile)), "little")


@lru_cache(maxsize=4096)
def tile_text(face: int) -> str:
    return format_tile(face.to_bytes(4, "little"))


def _codes(letters: str) -> list[int]:
    return [COLOURS.index(letter) + 1 for letter in letters]


def _letters(codes: Iterable[int]) -> str:
    return bytes(codes).translate(_LETTER_OF_CODE).decode()


def _counts(letters: str) -> list[int]:
    return [letters.count(colour) for colour in COLOURS]


def _effect_code(components: Components, card: int) -> int:
    return EFFECTS.index(components.effect_of(card)) + 1


@lru_cache(maxsize=64)
def box_for(components: Components, players: int) -> Array:
    """An array of one BOX record. It is shared: do not change it."""
    boxes = np.zeros(1, BOX)
    box = boxes[0]
    for field, count, values in (
        ("bag", "bag_count", sorted(map(face_of, components.tiles))),
        ("starts", "start_count", [face_of(tile) for tile in sorted(components.starting_tiles)]),
        ("palettes", "palette_count", sorted(map(_codes, components.palettes))),
    ):
        box[field][: len(values)] = values
        box[count] = len(values)
    for pile, cards in enumerate(components.cards_for(players)):
        box["cards"][pile, : len(cards)] = [(card, _effect_code(components, card)) for card in cards]
        box["card_counts"][pile] = len(cards)
    box["bottles"] = components.palette_bottles, components.wild_bottles
    box["x_tokens"], box["xx_tokens"] = _counts(components.x_tokens), _counts(components.xx_tokens)
    box["squares"], box["number_tokens"] = components.squares, components.number_tokens
    box["spot_tokens"] = components.spot_tokens
    return boxes


def boxes_for(sets: Iterable[Components], players: int) -> Array:
    """A BOX record for each set."""
    return np.frombuffer(b"".join(box_for(each, players).tobytes() for each in sets), BOX).copy()


@kernel
def drawn_set(seed: int, count: int) -> int:
    """Which of `count` sets the game of `seed` is dealt from."""
    return below(mix(seed, streams.COMPONENTS), count)


def new_state(games: int, players: int) -> tuple[Array, Array]:
    return zeroed((games,), TABLE), zeroed((games, players), SEAT)


def hidden_order(table: Table) -> tuple[tuple[str, ...], str, str]:
    """The tiles still in the bag, in the order they will come, and all the X and XX tokens."""
    count = int(table["bag_count"])
    faces, picks = table["bag"][:count].tolist(), table["picks"][:count][::-1].tolist()
    bag = tuple(map(tile_text, map(faces.pop, picks)))
    return bag, _letters(table["x_tokens"].tolist()), _letters(table["xx_tokens"].tolist())


@kernel
def _lay_out_first(tables: Array, seats: Array, boxes: Array, seed: int) -> None:
    lay_out(tables[0], seats[0], boxes[0], MAX_ROUNDS, seed)


def deal_of_seed(seed: int, players: int, components: Components) -> Deal:
    tables, seats = new_state(1, players)
    _lay_out_first(tables, seats, box_for(components, players), seed)
    faces = seats["cells"][0, :, :4].tolist()
    start = tuple(tile_text(int.from_bytes(face, "little")) for face in faces)
    palettes = tuple(map(_letters, seats["palette"][0].tolist()))
    return Deal(start, palettes, tuple(tables["cards"][0].tolist()), *hidden_order(tables[0]))


class Redrawn(NamedTuple):
    """The deal of a redrawn game. Few are ever asked for a record, so it is put into words only then.

    It holds nothing of the order that was replaced.
    """

    setting: Deal | Start  # without a bag or tokens
    drawn: tuple[str, ...]  # the tiles that had left the bag
    table: bytes  # just after the redraw

    def deal(self) -> Deal | Start:
        unseen, x_tokens, xx_tokens = hidden_order(np.frombuffer(self.table, TABLE)[0])
        return replace(self.setting, bag=self.drawn + unseen, x_tokens=x_tokens, xx_tokens=xx_tokens)

    def __reduce__(self) -> tuple[Any, ...]:
        deal = self.deal()
        return type(deal), astuple(deal)


def _order_bag(table: Table, bag: tuple[str, ...]) -> None:
    faces = [face_of(tile) for tile in bag]
    remaining = sorted(faces)
    table["bag_count"] = len(faces)
    table["bag"][: len(faces)] = remaining
    for face in faces:
        table["picks"][len(remaining) - 1] = remaining.index(face)
        remaining.remove(face)


def _state_of_start(start: Start) -> tuple[Array, Array]:
    from ink_env.positions.reading import read_position

    tables, seats, _ = read_position(json.loads(start.position))
    tables[0]["x_tokens"], tables[0]["xx_tokens"] = _codes(start.x_tokens), _codes(start.xx_tokens)
    _order_bag(tables[0], start.bag)
    return tables, seats


def state_of_deal(deal: Deal | Start, last_turn: int, components: Components) -> tuple[Array, Array]:
    """A batch of one game at its first decision. The deal has been through `parse_record`."""
    if isinstance(deal, Start):
        return _state_of_start(deal)
    tables, seats = new_state(1, len(deal.start))
    table = tables[0]
    table["player_count"], table["last_turn"] = len(deal.start), last_turn
    table["cards"], table["effects"] = deal.cards, [_effect_code(components, card) for card in deal.cards]
    table["x_tokens"], table["x_unseen"] = _codes(deal.x_tokens), _counts(deal.x_tokens)
    table["xx_tokens"], table["xx_unseen"] = _codes(deal.xx_tokens), _counts(deal.xx_tokens)
    table["squares"], table["number_tokens"] = components.squares, components.number_tokens
    table["spot_tokens"] = components.spot_tokens
    _order_bag(table, deal.bag)

    for seat, start, palette in zip(seats[0], deal.start, deal.palettes, strict=True):
        seat["palette"] = _codes(palette)
        seat["bottles"] = components.palette_bottles, components.wild_bottles
        seat["row_shift"] = seat["column_shift"] = -CENTRE
        add_tile(seat, face_of(start), CENTRE, CENTRE)
    begin_game(table)
    return tables, seats
