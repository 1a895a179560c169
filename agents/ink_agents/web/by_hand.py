"""Moves in words that can be followed at a real table, without looking at the page's painting.

Rows and columns of cells are counted from 1, from the top and the left of the painting as it then lies.
"""

from ink_agents.web.choices import cell_name
from ink_env.positions.pieces import Square, read_square, squares_of
from ink_env.render.view import LaidTile, Seat

_CORNERS = ("top left", "top right", "bottom left", "bottom right")
_SIDES = {(0, -1): "right of", (0, 1): "left of", (-1, 0): "below", (1, 0): "above"}
_BRIDGES = {"nw-se": ", and the bridge from the top left", "ne-sw": ", and the bridge from the top right"}


def by_hand(move: str, text: str, seat: Seat, laid: LaidTile | None) -> str:
    """The words for `move` on the painting of `seat`. `text` is its short name, and it lays `laid`."""
    verb, *operands = move.split()
    if laid:
        return _placement(seat, laid)
    if verb == "donate":
        return f"{text}, on its {_CORNERS[int(operands[1])]} cell"
    squares = [read_square(operand) for operand in operands if "," in operand]
    if verb == "pick":
        return f"Pick up the tile whose top left cell is {_cell(seat, squares[0])}"
    if verb == "cover":
        return f"Lay the token on {_cell(seat, squares[0])} and {_cell(seat, squares[1])}"
    return f"{text}, in {_place(seat, squares[0])}" if squares else text


def _placement(seat: Seat, laid: LaidTile) -> str:
    names, cells = [cell_name(cell) for cell in laid.tile.cells], seat.cells()
    way = "{} and {} above {} and {}".format(*names) + _BRIDGES.get(laid.tile.bridge or "", "")
    for corner, (row, column) in zip(_CORNERS, squares_of((laid.row, laid.column)), strict=True):
        for (down, right), side in _SIDES.items():
            if (neighbour := (row + down, column + right)) in cells:
                return f"Hold the tile with {way}. Its {corner} cell goes {side} {_cell(seat, neighbour)}"
    return f"Lay the tile with {way}"  # it is the only one


def _cell(seat: Seat, square: Square) -> str:
    return f"the {cell_name(seat.cells()[square])} in {_place(seat, square)}"


def _place(seat: Seat, square: Square) -> str:
    top, left = map(min, zip(*seat.cells(), strict=True))
    return f"row {square[0] - top + 1}, column {square[1] - left + 1}"
