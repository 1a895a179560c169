"""The layers of the network. It pools cells into colours, and reads the tiles on offer against those.

No weight can tell one colour or one orientation from another, so what is learned in one holds in all.
"""

from typing import NamedTuple

import numpy as np

from ink_agents.algorithms.grid.layout import (
    ACTION_PLANES,
    BESIDE_SITE,
    COLOURLESS,
    GLOBAL,
    HEAD,
    OFFER_CELL,
    OTHER_ACTIONS,
)
from ink_env.encodings import GridEncoding
from ink_env.kernels import ORIENTATIONS
from ink_env.pieces import COLOUR_COUNT

BY_COLOUR = 5  # the groups of features that follow GLOBAL in the vector, each with one for every colour
# Half of the steps to a square that one cell could join to this one: diagonal, or across a gap.
NEARBY = ((-2, 0), (-1, -1), (-1, 1), (0, -2))
# The cell of the tile that each orientation lays against each square of BESIDE_SITE.
LAID = ORIENTATIONS.astype(np.int64).repeat(2, axis=1)
# Planes times these make a whole number, from which an area's features could be read back. Cells of one
# colour that share it are nearly always in one area, unless each is alone.
_DIGITS = {"area.size": 8, "area.spots": 6 * 10, "area.number": 7 * 100, "area.open_sides": 6 * 1000}
LOOKS = np.array([_DIGITS.get(name, 0) for name in GridEncoding.PLANES], np.float32)
WALL_SHARE = 0.25  # the weight of a cell that is not available, where an area has 1
FAR = -30.0  # a logit that a softmax ignores
# The layers that give the outputs. They begin at 0.
HEADS = ("value", "other_logits", "tile_logits", "join_logit", "side_logits", "cell_logits")


class Layer(NamedTuple):
    inputs: int
    outputs: int
    bias: bool = True


def layers_of(width: int, depth: int) -> dict[str, Layer]:
    square, wide = Layer(width, width), 2 * width
    return {
        "context": Layer(GLOBAL, width),
        "for_cells": square,
        "for_colours": square,
        "for_tiles": square,
        "cell_in": Layer(COLOURLESS.stop - COLOURLESS.start, width, False),
        "cell_out": square,
        "pair_in": square,
        "pair_out": square,
        "colour_in": Layer(BY_COLOUR, width, False),
        "colour": square,
        "colour_out": square,
        "offer_in": Layer(OFFER_CELL - COLOUR_COUNT, width, False),
        "offer_out": square,
        "tile_in": Layer(HEAD, width, False),
        "tile": square,
        "tile_logits": Layer(width, 3),  # to take it, to reserve it, and for the critic to heed it
        "trunk": Layer(6 * width, wide),
        "value": Layer(wide, 2),
        "other_logits": Layer(wide, OTHER_ACTIONS),
        "aim": Layer(wide, width),
        "held": square,
        "touched": Layer(width, width, False),
        "closed": Layer(len(BESIDE_SITE) + 1, width, False),  # takes a count, as a one-hot code
        "joined": Layer(width, width // 2),
        "join_logit": Layer(width // 2, 1),
        "side_logits": Layer(width, 2),  # for touching a cell of the painting, and one of the hand
        "centre": square,
        "neighbour": Layer(width, width, False),
        "verb": Layer(ACTION_PLANES, width, False),  # takes a one-hot code
        "named": square,
        "cell_logits": Layer(width, ACTION_PLANES),
        **{f"block{number}_{end}": Layer(wide, wide) for number in range(depth) for end in ("in", "out")},
    }


def shapes_of(width: int, depth: int) -> dict[str, tuple[int, ...]]:
    """The tensors of a weights file."""
    layers = layers_of(width, depth).items()
    weights = {f"{name}.weight": (layer.outputs, layer.inputs) for name, layer in layers}
    return weights | {f"{name}.bias": (layer.outputs,) for name, layer in layers if layer.bias}
