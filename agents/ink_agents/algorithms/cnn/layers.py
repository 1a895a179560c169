"""The layers of `GridNetwork`, and where they find things in an observation. It needs no torch."""

from ink_agents.algorithms.grid.layout import ACTION, COLOURLESS, GLOBAL, HEAD, OTHER_ACTIONS, VECTOR
from ink_env.encodings import GridEncoding
from ink_env.encodings.grid import layout
from ink_env.pieces import COLOUR_COUNT

AREA = len(layout.AREA)
OWN = len(layout.CELL) + AREA  # of an offered cell: the cell and its group, before the painting's areas
NAMING_A_CELL = [
    index
    for index, name in enumerate(GridEncoding.ACTION_PLANES)
    if name.split()[0] not in ("place", "cover", "square")
]
PLACE_PLANES = list(range(ACTION("place 0"), ACTION("place 7") + 1))
CELL_PLANES = [
    *NAMING_A_CELL,
    ACTION("cover right"),
    ACTION("cover down"),
    *range(ACTION("square P"), ACTION("square R") + 1),
]
# The place of each plane of the actions among `CELL_PLANES`.
COLUMNS = [
    CELL_PLANES.index(plane) if plane in CELL_PLANES else 0
    for plane in range(len(GridEncoding.ACTION_PLANES))
]
# The features of the vector which say that a tile is being chosen.
WITH_OFFERS = [VECTOR(name) for name in ("phase.getting", "phase.crossed", "bonus.reserve_tile")]


def layers_of(width: int) -> dict[str, tuple[int, int]]:
    """The inputs and the outputs of each layer, in the order of the module's `state_dict`."""
    half, square = width // 2, (width, width)
    return {
        "context.0": (GLOBAL, width),
        "context.2": square,
        "cell_in": (COLOURLESS.stop - COLOURLESS.start, width),
        "cell_out": square,
        "offer_own": (OWN - COLOUR_COUNT, width),
        "offer_area": (AREA, width),
        "offer_pair": square,
        "offer.0": (3 * width + HEAD, 2 * width),
        "offer.2": (2 * width, width),
        "offer_logits": (width, 2),
        "held.0": (OWN - COLOUR_COUNT, width),
        "held.2": (width, width + 3 * half),
        "touched": (width, width + half),
        "joined": (width, half),
        "place.0": (half, half),
        "place.2": (half, 2),
        "neighbour": square,
        "centre": square,
        "cell_logits": (width, len(NAMING_A_CELL)),
        "cover.0": square,
        "cover.2": (width, 1),
        "square.0": square,
        "square.2": (width, 1),
        "trunk.0": (4 * width + 1, 4 * width),
        "trunk.2": (4 * width, 2 * width),
        "other_logits": (2 * width, OTHER_ACTIONS),
        "value": (2 * width, 1),
    }


def shapes_of(width: int) -> dict[str, tuple[int, ...]]:
    """The tensors of a weights file."""
    shapes: dict[str, tuple[int, ...]] = {}
    for name, (inputs, outputs) in layers_of(width).items():
        shapes |= {f"{name}.weight": (outputs, inputs), f"{name}.bias": (outputs,)}
    return shapes
