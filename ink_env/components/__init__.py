"""The contents of the box, and the TOML file that lists them."""

import functools
import hashlib
import json
import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

from ink_env.checks.containers import as_list, is_list
from ink_env.checks.messages import show
from ink_env.checks.numbers import whole_number
from ink_env.components.variations import FAMILIES, varied_file
from ink_env.errors import InkError
from ink_env.limits import MAX_COMPONENT_SETS, MAX_TEXT
from ink_env.pieces import COLOURS, MAX_NUMBER, MAX_PLAYERS, MAX_RESERVE_BOTTLES, MIN_NUMBER
from ink_env.storage.files import AnyPath, parse_toml, read_text

FORMAT = 1
BUILT_IN = "builtin:"  # before a name, it says that no file or run of that name is meant
STANDARD = "standard"  # names that set where a file is expected
BUILT_IN_SETS = (STANDARD, *FAMILIES)
STANDARD_FILE = Path(__file__).parents[1] / "standard.toml"

NOT_IN_SOLO = (9, 12)  # the solo rules leave out the cards with these numbers
_CHECKED = "_checked"  # marks an instance; it is not a field, so `dataclasses.replace` drops it
NUMBERS = tuple(str(number) for number in range(MIN_NUMBER, MAX_NUMBER + 1))


@dataclass(frozen=True, repr=False)
class Components:
    """A set of tiles, cards, tokens and bottles. Get one from `load_components`."""

    name: str  # The name under which results show the set.
    palette_bottles: int  # The number of palette bottles that each player starts with.
    wild_bottles: int  # The number of wild bottles that each player starts with.
    palettes: tuple[str, ...]  # The palette cards, each as the letters of its two colours.
    x_tokens: str  # The letter of each X token's colour.
    xx_tokens: str  # The letter of each XX token's colour.
    squares: tuple[int, ...]  # The supply of squares in each of the colours P, B, G, Y and R.
    spot_tokens: int  # The supply of spot tokens.
    number_tokens: tuple[int, ...]  # The supply of tokens for each of the numbers 3 to 7.
    starting_tiles: tuple[str, ...]  # The tiles with which a painting can begin, as text.
    tiles: tuple[str, ...]  # The tiles of the bag, as text.
    # The number and the effect of each blue card, in ascending order.
    blue_cards: tuple[tuple[int, str], ...]
    red_cards: tuple[tuple[int, str], ...]  # The number and the effect of each red card, in ascending order.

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
        """Whether it deals the same games as the standard set."""
        return self.fingerprint == _standard().fingerprint

    @property
    def max_players(self) -> int:
        """How many can play, since each needs a palette card and a starting tile."""
        return min(MAX_PLAYERS, len(self.palettes), len(self.starting_tiles))

    @property
    def bottles(self) -> int:
        """The number of bottles that one player has to place."""
        return self.palette_bottles + self.wild_bottles

    def with_bottles(self, bottles: int | Sequence[int] | None) -> "Components":
        """Return the same set with another number of bottles for each player.

        `bottles` is a pair (palette, wild), or a number in all, or None to change nothing. A number fills the
        wild reserve first, up to this set's own, since wild bottles are easier to place.
        """
        if bottles is None:
            return self
        if len(reserves := as_list(bottles)) == 2:
            palette, wild = (whole_number(each, "a reserve", 0, MAX_RESERVE_BOTTLES) for each in reserves)
        else:
            total = whole_number(bottles, "bottles", 1, self.wild_bottles + MAX_RESERVE_BOTTLES)
            palette, wild = max(total - self.wild_bottles, 0), min(total, self.wild_bottles)
        if (palette, wild) == (self.palette_bottles, self.wild_bottles):
            return self
        return _with_reserves(self, palette, wild)

    def effect_of(self, card: int) -> str:
        """Return the effect of the bonus card numbered `card`. Raises `InkError` if there is no such card."""
        effects = dict(self.blue_cards + self.red_cards)
        if card not in effects:
            numbers = ", ".join(map(str, sorted(effects)))
            raise InkError(f"there is no bonus card {show(card)}; the cards are {numbers}")
        return effects[card]

    def cards_for(self, players: int) -> tuple[tuple[int, ...], tuple[int, ...]]:
        """Return the numbers of the blue and of the red cards that may be dealt to so many `players`.

        Raises `InkError` if the set has too few palette cards or starting tiles for them.
        """
        if self.max_players < players <= MAX_PLAYERS:
            raise InkError(
                f"the components {self.name!r} have palette cards and starting tiles "
                f"for {self.max_players}, not for {players} players"
            )
        return dealable(self.blue_cards, players), dealable(self.red_cards, players)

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
            "number_tokens": dict(zip(NUMBERS, self.number_tokens, strict=True)),
            "starting_tiles": list(self.starting_tiles),
            "tiles": list(self.tiles),
            "blue_cards": {str(number): effect for number, effect in self.blue_cards},
            "red_cards": {str(number): effect for number, effect in self.red_cards},
        }


OneSet: TypeAlias = AnyPath | Components | Mapping[str, Any] | None
SetChoice: TypeAlias = OneSet | Sequence[OneSet]


def load_components(source: OneSet = None) -> Components:
    """Return one set of components.

    `source` is the path of a TOML file, the table of such a file, or a `Components` to check. None and
    "standard" mean the standard set.

    Raises `InkError`, which lists all of the set's problems, if it cannot be read or is not sound.
    """
    if (name := _built_in(source)) in FAMILIES or is_list(source):
        raise InkError(f"{show(source)} is several sets of components, and only one can be used here")
    if source is None or name:
        return _standard()
    if isinstance(source, Components):
        return _checked(source)
    if isinstance(source, Mapping):
        return _validated(source, "components")
    if not (table := parse_toml(text := read_text(source), str(source))):
        raise InkError(f"{source}: the file is empty; `ink components export` writes one to start from")
    return _validated(table, str(source), text)


def load_sets(components: SetChoice, players: int = 1) -> list[Components]:
    """One set or family, or each of a list. Each set must have the pieces for so many players."""
    given = as_list(components)
    if len(given) <= MAX_COMPONENT_SETS:
        given = [each for source in given for each in _members(source)]
    if not 1 <= len(given) <= MAX_COMPONENT_SETS:
        raise InkError(f"a list of components has from 1 to {MAX_COMPONENT_SETS:,} sets, not {len(given):,}")
    sets = [load_components(each) for each in given]
    for each in sets:
        each.cards_for(players)
    return sets


def names_of(sets: Sequence[Components], taken: Iterable[str] = ()) -> list[str]:
    """Each set's own name, with its place in the list if the name is not its alone, or is `taken`."""
    names = [each.name.replace("/", "-") for each in sets]
    uses = Counter([*names, *taken, ""])
    return [
        name if uses[name] == 1 and "#" not in name else f"{name or 'set'} #{place}"
        for place, name in enumerate(names, 1)
    ]


def name_of_all(sets: Sequence[Components]) -> str:
    """The name of the family that the sets are, or else their own names."""
    family = sets[0].name.rpartition(".")[0]
    is_family = family in FAMILIES and tuple(sets) == _family(family)
    return family if is_family else ", ".join(each.name for each in sets)


def _built_in(source: object) -> str | None:
    if not isinstance(source, str):
        return None
    if source in BUILT_IN_SETS and os.path.isfile(source):
        raise InkError(
            f"{source!r} is both the built-in set and a file here; "
            f"write ./{source} for your own, or {BUILT_IN}{source} for the built-in one"
        )
    return name if (name := source.removeprefix(BUILT_IN)) in BUILT_IN_SETS else None


def _members(source: OneSet) -> Sequence[OneSet]:
    return _family(name) if (name := _built_in(source)) in FAMILIES else [source]


@functools.cache
def _family(name: str) -> tuple[Components, ...]:
    files = (varied_file(read_text(STANDARD_FILE), seed, "mixed") for seed in FAMILIES[name])
    return tuple(
        _validated(parse_toml(text, name) | {"name": f"{name}.{place}"}, name)
        for place, text in enumerate(files, 1)
    )


def components_of(table: Mapping[str, Any]) -> Components:
    """The components in a table that is known to be sound."""

    def counts(key: str, kinds: Sequence[str]) -> tuple[int, ...]:
        given = table[key]
        return tuple(given.get(kind, 0) if isinstance(given, dict) else given for kind in kinds)

    def tokens(key: str) -> str:
        return "".join(colour * count for colour, count in zip(COLOURS, counts(key, COLOURS), strict=True))

    def cards(key: str) -> tuple[tuple[int, str], ...]:
        return tuple(sorted((int(number), effect) for number, effect in table[key].items()))

    components = Components(
        name=table["name"] or "custom",
        palette_bottles=table["palette_bottles"],
        wild_bottles=table["wild_bottles"],
        palettes=tuple(table["palettes"]),
        x_tokens=tokens("x_tokens_per_colour"),
        xx_tokens=tokens("xx_tokens_per_colour"),
        squares=counts("squares_per_colour", COLOURS),
        spot_tokens=table["spot_tokens"],
        number_tokens=counts("number_tokens", NUMBERS),
        starting_tiles=tuple(table["starting_tiles"]),
        tiles=tuple(table["tiles"]),
        blue_cards=cards("blue_cards"),
        red_cards=cards("red_cards"),
    )
    vars(components)[_CHECKED] = True
    return components


def dealable(cards: Iterable[tuple[int, str]], players: int) -> tuple[int, ...]:
    """The numbers of those cards that so many players can use."""
    from ink_env.core.bonuses import NEEDS_OPPONENTS

    return tuple(
        number
        for number, effect in cards
        if players > 1 or (number not in NOT_IN_SOLO and effect not in NEEDS_OPPONENTS)
    )


def _validated(table: Mapping[str, Any], source: str, toml: str = "") -> Components:
    from ink_env.components.schema import ComponentsTable
    from ink_env.storage.schemas import validated

    return components_of(vars(validated(ComponentsTable, table, source, toml)))


@functools.cache
def _standard() -> Components:
    """A test checks this file, so that the first step need not import pydantic."""
    return components_of(parse_toml(read_text(STANDARD_FILE), STANDARD))


@functools.lru_cache(maxsize=MAX_COMPONENT_SETS)  # a curriculum asks again at each update
def _with_reserves(components: Components, palette: int, wild: int) -> Components:
    if palette == wild == 0:
        raise InkError("a player needs at least one bottle, palette or wild")
    table = _checked(components).to_dict()
    name = f"{table['name'][: MAX_TEXT - 40].rstrip()} with {palette} + {wild} bottles"
    return components_of(table | {"name": name, "palette_bottles": palette, "wild_bottles": wild})


def _checked(components: Components) -> Components:
    """A set made with `dataclasses.replace` must not reach the kernels unchecked."""
    if vars(components).get(_CHECKED):
        return components
    try:
        table = components.to_dict()
    except (AttributeError, TypeError, ValueError) as error:
        raise InkError(f"components: a field has the wrong type or length ({error})") from None
    for key in ("x_tokens", "xx_tokens"):
        if not set(getattr(components, key)) <= set(COLOURS):
            raise InkError(f"components: {key}: must hold only the letters {COLOURS}")
    return _validated(table, "components")
