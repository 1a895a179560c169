"""The traits of a solo game: the few numbers by which a link knows the games that it was checked on."""

from collections import Counter
from collections.abc import Iterable, Mapping
from functools import lru_cache

import numpy as np

from ink_env import Batch, Components
from ink_env.limits import MAX_COMPONENT_SETS

Traits = Mapping[str, float]
Scope = Mapping[str, tuple[float, float]]  # the least and the most of each trait

DIGITS = 3
MOST_DRAWN_A_TURN = 5  # on average, with one turn's grace
_SIDES = ((0, 1), (0, 2), (1, 3), (2, 3))
_BRIDGES = {"nw-se": ((0, 3),), "ne-sw": ((1, 2),)}


def traits_of(batch: Batch, row: int) -> Traits:
    return traits_of_set(batch.components_of(row), int(batch.tables["last_turn"][row]))


@lru_cache(maxsize=MAX_COMPONENT_SETS)
def traits_of_set(components: Components, turns: int) -> Traits:
    tiles = [tile.split() for tile in components.tiles]
    cells = [cell for tile in tiles for cell in tile[:4]]
    numbers = [int(mark) for _, mark in map(tuple, cells) if mark.isdigit()]
    cards = Counter(components.effect_of(card) for pile in components.cards_for(1) for card in pile)
    traits = {
        "turns": turns,
        "palette bottles": components.palette_bottles,
        "wild bottles": components.wild_bottles,
        "tiles": len(tiles),
        "spots a tile": sum(cell[1] == "o" for cell in cells) / len(tiles),
        "objectives a tile": len(numbers) / len(tiles),
        "mean objective": sum(numbers) / max(len(numbers), 1),
        "joins a tile": sum(map(_joins, tiles)) / len(tiles),
        "share of the commonest colour": max(Counter(cell[0] for cell in cells).values()) / len(cells),
        "squares": sum(components.squares),
        "spot tokens": components.spot_tokens,
        "number tokens": sum(components.number_tokens),
    } | {f"{effect} cards": count for effect, count in cards.items()}
    return {name: round(value, DIGITS) for name, value in traits.items()}


def _joins(tile: list[str]) -> int:
    """How many pairs of its cells touch, or are bridged, and have one colour."""
    return sum(tile[one][0] == tile[other][0] for one, other in _SIDES + _BRIDGES.get(tile[-1], ()))


def scope_of(games: Iterable[Traits]) -> Scope:
    """The least scope that holds them all."""
    listed = list(games)
    names = dict.fromkeys(name for traits in listed for name in traits)
    values = {name: [traits.get(name, 0) for traits in listed] for name in names}
    return {name: (min(each), max(each)) for name, each in values.items()}


def is_within(traits: Traits, scope: Scope) -> bool:
    return traits.keys() <= scope.keys() and all(
        least <= traits.get(name, 0) <= most for name, (least, most) in scope.items()
    )


def has_own_bag(batch: Batch, row: int) -> bool:
    """Whether the bag is what play leaves of the game's set. A typed position may hold any other."""
    components = batch.components_of(row)
    full, bag = Counter(bag_of(Batch(1, components=components), 0).tolist()), bag_of(batch, row)
    dealt, foreign = len(components.tiles) - full.total(), Counter(bag.tolist()) - full
    return foreign.total() <= dealt and len(bag) >= full.total() - MOST_DRAWN_A_TURN * int(batch.turn[row])


def bag_of(batch: Batch, row: int) -> np.ndarray:
    """The codes of the tiles in the bag, sorted, so that they show nothing of its order."""
    table = batch.tables[row]
    return np.asarray(table["bag"][: table["bag_count"]])
