"""Write three variations on the standard tiles, to test how far results carry over to another box.

The standard set is 19 designs, each in five colour shifts. A variation changes the designs and shifts
them again, so it favours no colour. Starting tiles, cards and counts stay as they are.
"""

import argparse
import random
import re
from pathlib import Path

from ink_env._io.files import write_atomic
from ink_env.components import STANDARD_FILE, load_components
from ink_env.pieces import COLOURS

Design = list[str]  # a tile's words

SHIPPED = Path(__file__).resolve().parents[1] / "configs" / "components"
CHANGED_CELLS = 6  # of the 44 spots or the 17 plain cells in the designs


def swap_marks(designs: list[Design], old: str, new: str, rng: random.Random) -> None:
    """Change one mark in each of a few designs."""
    fitting = [design for design in designs if any(cell[1] == old for cell in design[:4])]
    for design in rng.sample(fitting, CHANGED_CELLS):
        corner = rng.choice([corner for corner in range(4) if design[corner][1] == old])
        design[corner] = design[corner][0] + new


def sparser(designs: list[Design], rng: random.Random) -> str:
    swap_marks(designs, "o", ".", rng)
    return f"{CHANGED_CELLS * len(COLOURS)} spots made plain"


def richer(designs: list[Design], rng: random.Random) -> str:
    swap_marks(designs, ".", "o", rng)
    return f"{CHANGED_CELLS * len(COLOURS)} plain cells made spots"


def recoloured(designs: list[Design], rng: random.Random) -> str:
    for design in designs:
        colours = dict(zip(COLOURS, rng.sample(COLOURS, len(COLOURS)), strict=True))
        design[:4] = [colours[colour] + mark for colour, mark in map(tuple, design[:4])]
    return "other colours paired on each tile; marks and bridges are unchanged"


VARIATIONS = {"sparser": sparser, "richer": richer, "recoloured": recoloured}


def shifted(design: Design, steps: int) -> str:
    return " ".join(design).translate(str.maketrans(COLOURS, COLOURS[steps:] + COLOURS[:steps]))


def tile_set(name: str, seed: int) -> str:
    """The text of a components file."""
    designs = [tile.split() for tile in load_components().tiles[:: len(COLOURS)]]
    change = VARIATIONS[name](designs, random.Random(f"{name} {seed}"))
    rows = [" ".join(f'"{shifted(design, steps)}",' for steps in range(len(COLOURS))) for design in designs]
    text = re.sub(r"(?m)^#.*\n", "", STANDARD_FILE.read_text(encoding="utf-8"))
    text = re.sub(r"(?ms)^tiles = \[.*?^\]", "\n  ".join(["tiles = [", *rows]) + "\n]", text)
    header = f"# The standard set with {change}.\n# Written by scripts/make_tile_sets.py --seed {seed}.\n"
    return header + text.replace('name = "standard"', f'name = "{name}"')


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0, help="the shipped sets come from seed 0")
    parser.add_argument("--out", type=Path, default=SHIPPED, help="the folder to write to")
    arguments = parser.parse_args()
    arguments.out.mkdir(parents=True, exist_ok=True)
    for name in VARIATIONS:
        path = arguments.out / f"{name}.toml"
        write_atomic(path, tile_set(name, arguments.seed))
        print(path, load_components(path).fingerprint)


if __name__ == "__main__":
    main()
