"""Tiles that are entered in any orientation, and the set that a player types in."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any

from ink_env import Components, InkError, load_components
from ink_env.checks.messages import show
from ink_env.kernels import ORIENTATIONS
from ink_env.notation.tiles import format_tile, parse_tile


@lru_cache(maxsize=4096)
def ways_of(tile: str) -> tuple[str, ...]:
    """How the tile reads in each orientation. What lies on it is left out."""
    codes = parse_tile(tile.replace("*", ""))
    return tuple(format_tile(codes[corner] for corner in order) for order in ORIENTATIONS.tolist())


def find(tile: str, among: Iterable[str]) -> str | None:
    """The first of `among` that is `tile`, turned or flipped."""
    ways = ways_of(tile)
    return next((each for each in among if each in ways), None)


def without(tiles: Iterable[str], taken: Iterable[str]) -> list[str]:
    """`tiles`, less one copy for each of `taken` that is among them in any orientation."""
    left = list(tiles)
    for tile in taken:
        if own := find(tile, left):
            left.remove(own)
    return left


def trimmed(bag: Sequence[str], count: int) -> list[str]:
    """At most `count` tiles of `bag`. Standard tiles go first, since they only stand in for the real ones."""
    excess = len(bag) - count
    if excess <= 0:
        return list(bag)
    standard = set(load_components().tiles)
    stand_ins = [tile for tile in bag if tile in standard]
    return without(bag, _spread(stand_ins if len(stand_ins) >= excess else bag, excess))


def _spread(tiles: Sequence[str], count: int) -> list[str]:
    """`count` of the tiles, evenly spaced, so that no colour or number is favoured."""
    return [tiles[(2 * index + 1) * len(tiles) // (2 * count)] for index in range(count)]


def offers(tiles: Iterable[str]) -> list[list[str]]:
    """For the keypad: the ways in which each tile can lie, beginning with the way that it is written."""
    return [list(dict.fromkeys(ways_of(tile))) for tile in dict.fromkeys(tiles)]


def typed_set(table: object, served: Components) -> Components:
    """A set that is being typed in. Until it has a starting tile, it has those of `served`."""
    if not isinstance(table, dict):
        raise InkError(f"a set is the table of a components file, not {show(table)}")
    if table.get("tiles") == []:
        raise InkError("the set has no tiles for the bag yet")
    return load_components(table | {"starting_tiles": table.get("starting_tiles") or served.starting_tiles})


def topped_up(typed: Components, served: Components) -> Components:
    """Tiles of `served` stand in for those not typed in yet, or the bag would run out before the real one."""
    spare = [tile for tile in served.tiles if not find(tile, typed.tiles)]
    missing = min(len(served.tiles) - len(typed.tiles), len(spare))
    if missing <= 0:
        return typed
    stand_ins = [spare[index * len(spare) // missing] for index in range(missing)]
    changes: dict[str, Any] = {
        "name": f"{typed.name[:80]} and {missing} {served.name[:80]}",
        "tiles": [*typed.tiles, *stand_ins],
    }
    return load_components(typed.to_dict() | changes)


def file_text(components: Components) -> str:
    """The set as the text of a components file."""
    import tomli_w

    return tomli_w.dumps(components.to_dict())
