"""How the standard tiles are varied, and the frozen families of such sets.

The standard set is 19 designs, each in five colour shifts. A variation changes the designs and shifts
them again, so it favours no colour.
"""

import random
import re

from ink_env.checks.messages import show, suggest
from ink_env.checks.numbers import whole_number
from ink_env.errors import InkError
from ink_env.pieces import COLOURS, MAX_NUMBER, MIN_NUMBER
from ink_env.storage.files import parse_toml

Design = list[str]  # a tile's words

CHANGED_CELLS = 6  # of the 44 spots or the 17 plain cells in the designs
MAX_SEED = (1 << 63) - 1

# A test pins the sets of each, so other sets get another name. No small seed generates any of them.
_FIRST = 500_000_000_000_000
FAMILIES = {
    "train-tiles-v1": range(_FIRST, _FIRST + 32),
    "validation-tiles-v1": range(_FIRST + 1000, _FIRST + 1004),
    "test-tiles-v1": range(_FIRST + 2000, _FIRST + 2010),
}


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


def varied_file(standard: str, seed: int, variation: str) -> str:
    """The text of the `standard` components file, with the tiles that a seed and a variation give."""
    seed = whole_number(seed, "a seed", 0, MAX_SEED)
    if variation not in VARIATIONS:
        hint = suggest(variation, VARIATIONS)
        raise InkError(f"unknown variation {show(variation)}{hint}; they are {', '.join(VARIATIONS)}")
    designs = [tile.split() for tile in parse_toml(standard, variation)["tiles"][:: len(COLOURS)]]
    change = _CHANGES[variation](designs, random.Random(f"{variation} {seed}"))
    rows = [" ".join(f'"{_shifted(design, steps)}",' for steps in range(len(COLOURS))) for design in designs]
    text = re.sub(r"(?m)^#.*\n", "", standard)
    text = re.sub(r"(?ms)^tiles = \[.*?^\]", "\n  ".join(["tiles = [", *rows]) + "\n]", text)
    command = f"ink components generate --variation {variation} --seed {seed}"
    name = f"{variation}-{seed}" if seed else variation
    return f"# The standard set with {change}.\n# Written by `{command}`.\n" + text.replace(
        'name = "standard"', f'name = "{name}"'
    )


def _shifted(design: Design, steps: int) -> str:
    return " ".join(design).translate(str.maketrans(COLOURS, COLOURS[steps:] + COLOURS[:steps]))
