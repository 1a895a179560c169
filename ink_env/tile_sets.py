"""Seeded variations on the standard tiles, to test how far a result carries over to another box.

`VARIATIONS` has the names of the ways to vary them. `mixed` changes colours, spots, numbers and the places of
cells. `sparser` makes 30 spots plain, `richer` makes 30 plain cells spots, and `recoloured` has other colours
share a tile. Starting tiles, cards and counts stay as they are.

`FAMILIES` maps the name of each frozen family of `mixed` sets to its seeds. Give such a name as `components`.
"""

from ink_env.components import STANDARD_FILE, Components, load_components
from ink_env.components.variations import FAMILIES, VARIATIONS, varied_file
from ink_env.storage.files import parse_toml, read_text

__all__ = ["FAMILIES", "VARIATIONS", "generate"]


def generate(seed: int, variation: str = "mixed") -> Components:
    """Return the standard components with other tiles.

    - `seed` is a whole number from 0. The same seed and variation always give the same set.
    - `variation` is one of `VARIATIONS`.

    Raises `InkError` for a seed that is out of range, or an unknown variation.
    """
    return load_components(parse_toml(file_text(seed, variation), variation))


def file_text(seed: int, variation: str) -> str:
    """That set as a components file."""
    return varied_file(read_text(STANDARD_FILE), seed, variation)
