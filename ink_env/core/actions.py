"""The flat action space: a block of actions for each verb of the notation.

A verb's constant is the first action of its block. Its operands follow in mixed radix, the last one
fastest. `ink_env.notation` reads and writes moves from this table alone.
"""

from dataclasses import dataclass
from math import prod

import numpy as np

from ink_env.pieces import COLOUR_COUNT, MAX_CELLS, MAX_RESERVED, MAX_TILES, NUMBER_COUNT, QUILLS

SITES_PER_TILE = 12
OPERAND_SIZES = {
    "cell": MAX_CELLS,
    "pair": 2 * MAX_CELLS,  # a cell, and then the one to its right (0) or below it (1)
    "site": SITES_PER_TILE * MAX_TILES,
    "tile": MAX_TILES,
    "orientation": 8,
    "quill": QUILLS,
    "corner": 4,
    "reserved": MAX_RESERVED,
    "reserve": 2,
    "source": 3,  # a reserve, or the black bottles
    "colour": COLOUR_COUNT,
    "number": NUMBER_COUNT,
}


@dataclass(frozen=True)
class Verb:
    name: str
    operands: tuple[str, ...]
    needs: str  # what the rules ask of the move, for the message that refuses it
    first: int

    @property
    def size(self) -> int:
        return prod(OPERAND_SIZES[operand] for operand in self.operands)


VERBS: list[Verb] = []


def _verb(form: str, needs: str = "") -> int:
    name, *operands = form.split()
    VERBS.append(Verb(name, tuple(operands), needs, sum(verb.size for verb in VERBS)))
    return VERBS[-1].first


TAKE = _verb("take quill", "a tile on a quill past the inkwell, and a painting of under 32 tiles")
CROSS = _verb("cross", "an inkwell that is not on START, and a painting of under 32 tiles")
PLAY = _verb("play reserved", "that many reserved tiles, and a painting of under 32 tiles")
PASS = _verb("pass")
COVER = _verb(
    "cover pair", "two available cells, one in an X token's colour, or both in an XX token's if it can"
)
PLACE = _verb("place site orientation")
COMPLETE = _verb(
    "complete cell source",
    "an available objective whose area has at least as many cells as its number, and a reserve that "
    "is not empty and serves its colour (black only when both reserves are empty)",
)
FILL = _verb("fill cell", "an empty spot of the area being completed")
DONE = _verb("done")
REMOVE = _verb("remove cell", "an upright bottle")
LIFT = _verb("lift cell", "an upright bottle, and an available spot for it")
CONVERT = _verb("convert", "a bottle in the palette reserve")
DROP = _verb("drop cell", "an available spot other than the one the bottle left")
SQUARE = _verb("square cell colour", "an available cell, and a square of that colour in the supply")
PICK = _verb(
    "pick tile", "a tile on the edge that shares no token with another and leaves the rest connected"
)
RESERVE = _verb("reserve quill", "a tile on that quill")
DONATE = _verb("donate quill corner reserve", "an available spot, and a reserve that serves its colour")
SPOT_TOKEN = _verb("spot cell", "an available plain cell")
NUMBER = _verb(
    "number cell number", "an available objective with another number, and that token in the supply"
)
DRAW = _verb("draw")
SMUDGE = _verb("smudge")
SKIP = _verb("skip")

ACTION_COUNT = sum(verb.size for verb in VERBS)
MAX_LEGAL = max(verb.size for verb in VERBS)  # no decision offers more than every placement
VERB_OF = np.repeat([verb.first for verb in VERBS], [verb.size for verb in VERBS]).astype(np.int16)
