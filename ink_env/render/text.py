"""A game as plain text."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from ink_env.render import words
from ink_env.render.view import Cell, Seat, Tile, View, view_of

if TYPE_CHECKING:
    from ink_env.game import Game

_TILE_WIDTH = 11
_TILES_IN_A_ROW = 6
_BRIDGES = {None: " ", "nw-se": "\\", "ne-sw": "/"}
_KEY = "Key: . plain, o spot, 3-7 objective, ^ upright bottle, v inverted bottle, # token, \\ / bridge"


def to_text(game: "Game") -> str:
    """Return `game` drawn in ASCII, as `print(game)` shows it. Rows and columns are numbered as in moves."""
    view = view_of(game)
    lines = [f"{words.heading(view)}. {words.status(view)}."]
    if view.sumi:
        lines.append(words.sumi_move(view))
    lines += ["", f"Wheel ({view.bag_count} in the bag)", *_wheel(view)]
    lines.append("Bonuses: " + ", ".join(f"{card.under} {card.effect}" for card in view.cards))
    if view.hand:
        lines += ["", "In hand", *_tiles([view.hand])]
    if view.token:
        lines += ["", f"In hand: an {view.token.kind} token of colour {view.token.colour}"]
    for player, seat in enumerate(view.seats):
        lines += ["", *_seat(seat, "Player" if view.sumi else f"Player {player}")]
    return "\n".join(line.rstrip() for line in [*lines, "", _KEY])


def _cell(cell: Cell) -> str:
    if cell.mark == "token":
        return "##"
    if cell.bottle:
        return cell.colour + ("^" if cell.mark == "spot" else "v")
    return cell.colour + {"plain": ".", "spot": "o"}.get(cell.mark, str(cell.number))


def _row(texts: Sequence[str]) -> str:
    return "  " + "".join(text.ljust(_TILE_WIDTH) for text in texts)


def tile_lines(tiles: Sequence[Tile | None], headings: Sequence[str]) -> list[str]:
    """Tiles side by side, each under its heading."""
    return [_row(headings), *_tiles(tiles)]


def _tiles(tiles: Sequence[Tile | None]) -> list[str]:
    return [
        _row(
            [_BRIDGES[t.bridge].join(map(_cell, t.cells[first : first + 2])) if t else "-- --" for t in tiles]
        )
        for first in (0, 2)
    ]


def _wheel(view: View) -> list[str]:
    inkwells = [("you" if view.sumi else str(player), seat.inkwell) for player, seat in enumerate(view.seats)]
    if view.sumi:
        inkwells.append(("Sumi", view.sumi.inkwell))
    places = ", ".join(
        f"{name if view.sumi else f'player {name}'} on {place or 'START'}" for name, place in inkwells
    )
    quills = [f"quill {quill}" for quill in range(1, len(view.wheel) + 1)]
    return [_row(quills), *_tiles(view.wheel), f"Inkwells: {places}"]


def _seat(seat: Seat, name: str) -> list[str]:
    title = (
        f"{name}: {seat.palette_bottles} palette ({seat.palette}) and {seat.wild_bottles} wild bottles left"
    )
    lines = [
        title + (f", {seat.black_bottles} black placed" if seat.black_bottles else ""),
        *painting_lines(seat),
    ]
    if seat.reserved:
        lines.append("Reserved")
    for first in range(0, len(seat.reserved), _TILES_IN_A_ROW):
        tiles = seat.reserved[first : first + _TILES_IN_A_ROW]
        lines += [_row([f"play {first + index + 1}" for index in range(len(tiles))]), *_tiles(tiles)]
    return lines


def painting_lines(seat: Seat) -> list[str]:
    cells = seat.cells()
    if not cells:  # its only tile is being moved
        return []
    after = {
        (laid.row + down, laid.column): _BRIDGES[laid.tile.bridge]
        for laid in seat.painting
        for down in (0, 1)
    }
    rows, columns = (range(min(axis), max(axis) + 1) for axis in zip(*cells, strict=True))
    lines = [" " * 6 + "".join(f"{column:>3} " for column in columns)]
    for row in rows:
        texts = (
            f" {_cell(cells[row, column])}{after.get((row, column), ' ')}"
            if (row, column) in cells
            else "    "
            for column in columns
        )
        lines.append(f"{row:>5} " + "".join(texts))
    return lines
