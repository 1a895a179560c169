"""Seeded variations on the standard tiles, to test how far a result carries over to another box.

The standard set is 19 designs, each in five colour shifts. A variation changes the designs and shifts
them again, so it favours no colour. Starting tiles, cards and counts stay as they are.

`VARIATIONS` has their names. `mixed` changes colours, spots, numbers and the places of cells. `sparser` makes
30 spots plain, `richer` makes 30 plain cells spots, and `recoloured` has other colours share a tile.
"""

import random
import re

from ink_env.checks.messages import show, suggest
from ink_env.checks.numbers import whole_number
from ink_env.components import STANDARD_FILE, Components, load_components
from ink_env.errors import InkError
from ink_env.pieces import COLOURS, MAX_NUMBER, MIN_NUMBER
from ink_env.storage.files import parse_toml

__all__ = ["VARIATIONS", "generate"]

Design = list[str]  # a tile's words

CHANGED_CELLS = 6  # of the 44 spots or the 17 plain cells in the designs
MAX_SEED = (1 << 63) - 1


def _swap_marks(designs: list[Design], old: str, new: str, count: int, rng: random.Random) -> None:
    """Change one mark in each of a few designs."""
    fitting = [design for design in designs if any(cell[1] == old for cell in design[:4])]
    for design in rng.sample(fitting, count):
        corner = rng.choice([corner for corner in range(4) if design[corner][1] == old])
        design[corner] = design[corner][0] + new


def _sparser(designs: list[Design], rng: random.Random) -> str:
    _swap_marks(designs, "o", ".", CHANGED_CELLS, rng)
    return f"{CHANGED_CELLS * len(COLOURS)} spots made plain"


def _richer(designs: list[Design], rng: random.Random) -> str:
    _swap_marks(designs, ".", "o", CHANGED_CELLS, rng)
    return f"{CHANGED_CELLS * len(COLOURS)} plain cells made spots"


def _recoloured(designs: list[Design], rng: random.Random) -> str:
    for design in designs:
        colours = dict(zip(COLOURS, rng.sample(COLOURS, len(COLOURS)), strict=True))
        design[:4] = [colours[colour] + mark for colour, mark in map(tuple, design[:4])]
    return "other colours paired on each tile; marks and bridges are unchanged"


def _mixed(designs: list[Design], rng: random.Random) -> str:
    _recoloured(designs, rng)
    _swap_marks(designs, ".", "o", rng.randint(0, CHANGED_CELLS), rng)
    _swap_marks(designs, "o", ".", rng.randint(0, CHANGED_CELLS), rng)
    for design in designs:
        for corner, (colour, mark) in enumerate(map(tuple, design[:4])):
            if mark.isdigit():
                design[corner] = f"{colour}{max(MIN_NUMBER, min(int(mark) + rng.randint(-1, 1), MAX_NUMBER))}"
        if len(design) == 4:  # a bridge needs its cells where they are
            rng.shuffle(design)
    return "other colours, spots, numbers and places of cells"


_CHANGES = {"mixed": _mixed, "sparser": _sparser, "richer": _richer, "recoloured": _recoloured}
VARIATIONS = tuple(_CHANGES)


def generate(seed: int, variation: str = "mixed") -> Components:
    """The standard components with other tiles. A seed and one of VARIATIONS always give the same set."""
    return load_components(parse_toml(file_text(seed, variation), variation))


def file_text(seed: int, variation: str) -> str:
    """That set as a components file."""
    seed = whole_number(seed, "a seed", 0, MAX_SEED)
    if variation not in VARIATIONS:
        hint = suggest(variation, VARIATIONS)
        raise InkError(f"unknown variation {show(variation)}{hint}; they are {', '.join(VARIATIONS)}")
    designs = [tile.split() for tile in load_components().tiles[:: len(COLOURS)]]
    change = _CHANGES[variation](designs, random.Random(f"{variation} {seed}"))
    rows = [" ".join(f'"{_shifted(design, steps)}",' for steps in range(len(COLOURS))) for design in designs]
    text = re.sub(r"(?m)^#.*\n", "", STANDARD_FILE.read_text(encoding="utf-8"))
    text = re.sub(r"(?ms)^tiles = \[.*?^\]", "\n  ".join(["tiles = [", *rows]) + "\n]", text)
    command = f"ink components generate --variation {variation} --seed {seed}"
    name = f"{variation}-{seed}" if seed else variation
    return f"# The standard set with {change}.\n# Written by `{command}`.\n" + text.replace(
        'name = "standard"', f'name = "{name}"'
    )


def _shifted(design: Design, steps: int) -> str:
    return " ".join(design).translate(str.maketrans(COLOURS, COLOURS[steps:] + COLOURS[:steps]))
