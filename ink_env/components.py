"""The contents of the box, and the TOML file that lists them."""

import functools
import hashlib
import json
import os
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeAlias

from ink_env._checks.messages import show, suggest
from ink_env._checks.numbers import whole_number
from ink_env._io.fields import Fields, key_text, number_from, once, palette, short_text, version
from ink_env._io.files import AnyPath, parse_toml, read_text
from ink_env._io.toml_text import lines_of_values
from ink_env.errors import InkError
from ink_env.limits import (
    MAX_CARD_NUMBER,
    MAX_CARDS_OF_A_COLOUR,
    MAX_COMPONENT_SETS,
    MAX_STARTING_TILES,
    MAX_TEXT,
)
from ink_env.notation.tiles import canonical_tile
from ink_env.pieces import (
    CARDS,
    COLOURS,
    MAX_BAG,
    MAX_NUMBER,
    MAX_PLAYERS,
    MAX_RESERVE_BOTTLES,
    MAX_SUPPLY,
    MIN_NUMBER,
    X_TOKENS,
    XX_TOKENS,
)

FORMAT = 1
STANDARD = "standard"  # names that set where a file is expected
STANDARD_FILE = Path(__file__).with_name("standard.toml")

NOT_IN_SOLO = (9, 12)  # the solo rules leave out the cards with these numbers
_DEALT_OF_A_COLOUR = CARDS // 2
_COLOUR_PAIRS = 10
_CHECKED = "_checked"  # marks an instance; it is not a field, so `dataclasses.replace` drops it
_CONTROLS = re.compile(
    r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]"
)  # they garble a terminal
_NUMBERS = tuple(str(number) for number in range(MIN_NUMBER, MAX_NUMBER + 1))


@dataclass(frozen=True, repr=False)
class Components:
    """A set of tiles, cards, tokens and bottles. Get one from `load_components`."""

    name: str
    palette_bottles: int
    wild_bottles: int
    palettes: tuple[str, ...]
    x_tokens: str  # a letter for each token
    xx_tokens: str
    squares: tuple[int, ...]  # by colour
    spot_tokens: int
    number_tokens: tuple[int, ...]  # for the numbers 3 to 7
    starting_tiles: tuple[str, ...]
    tiles: tuple[str, ...]
    blue_cards: tuple[tuple[int, str], ...]  # (number, effect), ascending
    red_cards: tuple[tuple[int, str], ...]

    def __repr__(self) -> str:
        return f"<Components {self.name!r}, {len(self.tiles)} tiles, {self.fingerprint}>"

    @functools.cached_property
    def fingerprint(self) -> str:
        """A digest of all but the name and the order of lists. Sets that share it deal the same games."""
        data = {key: sorted(v) if isinstance(v, list) else v for key, v in self.to_dict().items()}
        del data["name"], data["format"]
        return hashlib.sha256(json.dumps(data, sort_keys=True).encode()).hexdigest()[:12]

    @property
    def is_standard(self) -> bool:
        return self.fingerprint == _standard().fingerprint

    @property
    def max_players(self) -> int:
        """How many can play, since each needs a palette card and a starting tile."""
        return min(MAX_PLAYERS, len(self.palettes), len(self.starting_tiles))

    @property
    def bottles(self) -> int:
        """All that one player has to place."""
        return self.palette_bottles + self.wild_bottles

    def with_bottles(self, bottles: int | Sequence[int] | None) -> "Components":
        """The same set with other bottles: a pair (palette, wild), or a number in all. None changes nothing.

        A number fills the wild reserve first, up to this set's own, since those are easier to place.
        """
        if bottles is None:
            return self
        if isinstance(bottles, Sequence) and not isinstance(bottles, str) and len(bottles) == 2:
            palette, wild = (whole_number(each, "a reserve", 0, MAX_RESERVE_BOTTLES) for each in bottles)
        else:
            total = whole_number(bottles, "bottles", 1, self.wild_bottles + MAX_RESERVE_BOTTLES)
            palette, wild = max(total - self.wild_bottles, 0), min(total, self.wild_bottles)
        if (palette, wild) == (self.palette_bottles, self.wild_bottles):
            return self
        return _with_reserves(self, palette, wild)

    def effect_of(self, card: int) -> str:
        """The effect of the bonus card with this number."""
        effects = dict(self.blue_cards + self.red_cards)
        if card not in effects:
            numbers = ", ".join(map(str, sorted(effects)))
            raise InkError(f"there is no bonus card {show(card)}; the cards are {numbers}")
        return effects[card]

    def cards_for(self, players: int) -> tuple[tuple[int, ...], tuple[int, ...]]:
        """The numbers of the blue and of the red cards that may be dealt to so many players."""
        if self.max_players < players <= MAX_PLAYERS:
            raise InkError(
                f"the components {self.name!r} have palette cards and starting tiles "
                f"for {self.max_players}, not for {players} players"
            )
        return _dealable(self.blue_cards, players), _dealable(self.red_cards, players)

    def to_dict(self) -> dict[str, Any]:
        """The table of a components file, ready for JSON or TOML."""
        return {
            "format": FORMAT,
            "name": self.name,
            "palette_bottles": self.palette_bottles,
            "wild_bottles": self.wild_bottles,
            "palettes": list(self.palettes),
            "x_tokens_per_colour": {colour: self.x_tokens.count(colour) for colour in COLOURS},
            "xx_tokens_per_colour": {colour: self.xx_tokens.count(colour) for colour in COLOURS},
            "squares_per_colour": dict(zip(COLOURS, self.squares, strict=True)),
            "spot_tokens": self.spot_tokens,
            "number_tokens": dict(zip(_NUMBERS, self.number_tokens, strict=True)),
            "starting_tiles": list(self.starting_tiles),
            "tiles": list(self.tiles),
            "blue_cards": {str(number): effect for number, effect in self.blue_cards},
            "red_cards": {str(number): effect for number, effect in self.red_cards},
        }


OneSet: TypeAlias = AnyPath | Components | Mapping[str, Any] | None
SetChoice: TypeAlias = OneSet | Sequence[OneSet]


def load_components(source: OneSet = None) -> Components:
    """The components in a TOML file or in its table, or for None or "standard" the standard ones.

    One error lists all of a file's mistakes.
    """
    if source is None or (source == STANDARD and not os.path.isfile(source)):
        return _standard()
    if isinstance(source, Components):
        return _checked(source)
    if isinstance(source, Mapping):
        text, fields, source = "", Fields(source), "components"
    elif not (fields := Fields(parse_toml(text := read_text(source), str(source)))).table:
        raise InkError(f"{source}: the file is empty; `ink components export` writes one to start from")
    components = read_components(fields)
    if fields.mistakes:
        raise fields.report(str(source), lines_of_values(text))
    return components


def load_sets(components: SetChoice, players: int = 1) -> list[Components]:
    """One set, or each of a list. Each must have the pieces for so many players."""
    given: Any = components if isinstance(components, list | tuple) else [components]
    if not 1 <= len(given) <= MAX_COMPONENT_SETS:
        raise InkError(f"a list of components has from 1 to {MAX_COMPONENT_SETS:,} sets, not {len(given):,}")
    sets = [load_components(each) for each in given]
    for each in sets:
        each.cards_for(players)
    return sets


def read_components(fields: Fields) -> Components:
    """The components in a table. They are only of use if no mistake was noted."""
    fields.get("format", version(FORMAT))
    name = fields.get("name", _name) if "name" in fields.table else None
    card_number = once(_card_number)  # across both colours
    components = Components(
        name=name or "custom",
        palette_bottles=fields.count("palette_bottles", 0, MAX_RESERVE_BOTTLES),
        wild_bottles=fields.count("wild_bottles", 0, MAX_RESERVE_BOTTLES),
        palettes=fields.distinct("palettes", palette, 1, _COLOUR_PAIRS),
        x_tokens=_tokens(fields, "x_tokens_per_colour", X_TOKENS),
        xx_tokens=_tokens(fields, "xx_tokens_per_colour", XX_TOKENS),
        squares=_supply(fields, "squares_per_colour", COLOURS),
        spot_tokens=fields.count("spot_tokens", 0, MAX_SUPPLY),
        number_tokens=_supply(fields, "number_tokens", _NUMBERS),
        starting_tiles=fields.items("starting_tiles", canonical_tile, 1, MAX_STARTING_TILES),
        tiles=fields.items("tiles", canonical_tile, 1, MAX_BAG),
        blue_cards=_cards(fields, "blue_cards", card_number),
        red_cards=_cards(fields, "red_cards", card_number),
    )
    no_bottles = components.bottles == 0
    if no_bottles and fields.sound("palette_bottles") and fields.sound("wild_bottles"):
        fields.note("a player needs at least one bottle, palette or wild", "wild_bottles")
    fields.allow_only(components.to_dict())
    vars(components)[_CHECKED] = not fields.mistakes
    return components


@functools.cache
def _standard() -> Components:
    return load_components(STANDARD_FILE)


@functools.lru_cache(maxsize=MAX_COMPONENT_SETS)  # a curriculum asks again at each update
def _with_reserves(components: Components, palette: int, wild: int) -> Components:
    name = f"{components.name[: MAX_TEXT - 40]} with {palette} + {wild} bottles"
    return _checked(replace(components, name=name, palette_bottles=palette, wild_bottles=wild))


def _checked(components: Components) -> Components:
    """A set made with `dataclasses.replace` must not reach the kernels unchecked."""
    if vars(components).get(_CHECKED):
        return components
    try:
        fields = Fields(components.to_dict())
    except (AttributeError, TypeError, ValueError) as error:
        raise InkError(f"components: a field has the wrong type or length ({error})") from None
    checked = read_components(fields)
    for key in ("x_tokens", "xx_tokens"):
        if not set(getattr(components, key)) <= set(COLOURS):
            fields.note(f"must hold only the letters {COLOURS}", key)
    if fields.mistakes:
        raise fields.report("components")
    return checked


def _dealable(cards: Sequence[tuple[int, str]], players: int) -> tuple[int, ...]:
    from ink_env.core.bonuses import NEEDS_OPPONENTS

    return tuple(
        number
        for number, effect in cards
        if players > 1 or (number not in NOT_IN_SOLO and effect not in NEEDS_OPPONENTS)
    )


def _name(value: object) -> str:
    name = " ".join(short_text(value).split())
    if _CONTROLS.search(name):
        raise InkError(f"must have no control characters, unlike {show(value)}")
    return name


def _supply(fields: Fields, key: str, kinds: Sequence[str]) -> tuple[int, ...]:
    """A count for each kind, from one number for all or from a table, where absent means 0."""
    if not isinstance(fields.table.get(key), Mapping):
        return (fields.count(key, 0, MAX_SUPPLY),) * len(kinds)
    table = Fields(fields.table[key], (*fields.place, key), fields.mistakes)
    counts = dict.fromkeys(kinds, 0)

    @once
    def kind_of(name: str) -> str:
        if name.strip().upper() not in counts:
            raise InkError(f"unknown key; the keys are {', '.join(kinds)}")
        return name.strip().upper()

    for name in table.keys():  # noqa: SIM118
        kind = table.attempt(kind_of, key_text(name), key_text(name))
        count = table.attempt(number_from(0, MAX_SUPPLY), table.table[name], key_text(name))
        if kind and count:
            counts[kind] = count
    return tuple(counts.values())


def _tokens(fields: Fields, key: str, total: int) -> str:
    counts = _supply(fields, key, COLOURS)
    if fields.sound(key) and sum(counts) != total:
        fields.note(f"the five colours must add up to {total} tokens, not {sum(counts)}", key)
    return "".join(colour * count for colour, count in zip(COLOURS, counts, strict=True))


def _cards(fields: Fields, key: str, card_number: Callable[[str], int]) -> tuple[tuple[int, str], ...]:
    table = fields.within(key)
    if table is None:
        return ()
    cards = []
    for name in table.keys():  # noqa: SIM118
        number = table.attempt(card_number, key_text(name), key_text(name))
        effect = table.attempt(_effect, table.table[name], key_text(name)) if number else None
        if number and effect:
            cards.append((number, effect))
    if len(cards) > MAX_CARDS_OF_A_COLOUR:
        table.note(f"has {len(cards)} cards; the limit is {MAX_CARDS_OF_A_COLOUR}")
    if fields.sound(key) and len(_dealable(cards, players=1)) < _DEALT_OF_A_COLOUR:
        table.note(
            f"needs {_DEALT_OF_A_COLOUR} cards that the solo game can use: "
            "not number 9 or 12, and with an effect that needs no opponents"
        )
    return tuple(sorted(cards))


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
        hint = suggest(effect, EFFECTS) or f"; the effects are {', '.join(EFFECTS)}"
        raise InkError(f"unknown effect {show(value)}{hint}")
    return effect
