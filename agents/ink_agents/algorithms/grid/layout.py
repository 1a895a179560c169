"""Where the grid networks find things in an observation."""

from ink_env.encodings import GridEncoding
from ink_env.encodings.grid import layout

PLANE, ACTION = GridEncoding.PLANES.index, GridEncoding.ACTION_PLANES.index
OTHER, VECTOR = GridEncoding.OTHER_ACTIONS.index, GridEncoding.VECTOR.index
ACTION_PLANES, OTHER_ACTIONS = len(GridEncoding.ACTION_PLANES), len(GridEncoding.OTHER_ACTIONS)

COLOURS = slice(PLANE("colour.P"), PLANE("available"))
COLOURLESS = slice(PLANE("available"), PLANE("hand.0"))
GLOBAL = VECTOR("palette.P")  # the features of the vector before this one name no colour
HEAD, OFFER_CELL = len(layout.OFFER_HEAD), len(layout.OFFER_CELL)

# From a site's top-left square to the two squares beside each of its corners, and from a cell to its four.
BESIDE_SITE = ((0, -1), (-1, 0), (0, 2), (-1, 1), (1, -1), (2, 0), (1, 2), (2, 1))
BESIDE_CELL = ((0, 1), (1, 0), (0, -1), (-1, 0))
MARGIN = 2  # the furthest step
