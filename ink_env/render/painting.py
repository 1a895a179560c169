"""One player's part of the picture: the painting, the reserves and the reserved tiles."""

from collections.abc import Iterable

from ink_env.render import sprites
from ink_env.render.brush import COLOURS, FADED, INK, PLAYER_COLOURS, SHEET, stamp, write
from ink_env.render.canvas import Canvas
from ink_env.render.view import LaidTile, Seat, View

Frame = tuple[int, int, int, int]  # left, top, right, bottom: in cells of a painting, or in pixels

_LARGEST_CELL = 46
_MARGIN = 12


def frame_of(tiles: Iterable[LaidTile]) -> Frame:
    """The smallest frame of cells around `tiles`."""
    corners = [(laid.column, laid.row) for laid in tiles] or [(0, 0)]
    columns, rows = zip(*corners, strict=True)
    return min(columns), min(rows), max(columns) + 2, max(rows) + 2


def draw_seat(image: Canvas, view: View, player: int, box: Frame, frame: Frame | None) -> None:
    """Draw on the seat's panel. `frame` fixes the cells on show, so that an animation holds still."""
    seat = view.seats[player]
    left, top, right, bottom = box
    left, top, right, bottom = left + _MARGIN, top + _MARGIN, right - _MARGIN, bottom - _MARGIN
    if view.sumi:
        bottom -= _draw_bottles(image, seat, (left + 4, top, right - 4, bottom))
    else:
        top += _draw_counts(image, seat, player, (left, top, right, bottom))
    if seat.reserved:
        bottom -= _draw_reserved(image, seat, (left, top, right, bottom))
    _draw_painting(image, seat, (left, top, right, bottom), frame or frame_of(seat.painting))


def _draw_painting(image: Canvas, seat: Seat, box: Frame, frame: Frame) -> None:
    left, top, right, bottom = box
    columns, rows = frame[2] - frame[0], frame[3] - frame[1]
    size = max(1, min(_LARGEST_CELL, (right - left) // columns, (bottom - top) // rows))
    x, y = (left + right - size * columns) // 2, (top + bottom - size * rows) // 2
    for laid in seat.painting:
        sprite = sprites.tile(laid.tile, size)
        image.paste(sprite, (x + size * (laid.column - frame[0]), y + size * (laid.row - frame[1])), sprite)


def _draw_bottles(image: Canvas, seat: Seat, box: Frame) -> int:
    """Both reserves along the bottom, bottle by bottle. Returns the height used."""
    left, _, right, bottom = box
    width = (right - left) // 2
    reserves = (
        (left, "Palette", seat.palette_bottles, [COLOURS[colour] for colour in seat.palette]),
        (left + width + 10, "Wild", seat.wild_bottles, [SHEET]),
    )
    for x, name, count, labels in reserves:
        used = write(image, (x, bottom - 32), name, 14, FADED)
        used += write(image, (x + used + 4, bottom - 32), str(count), 16, bold=True)
        for index, colour in enumerate(seat.palette if name == "Palette" else ""):
            stamp(image, sprites.chip(colour, 16, COLOURS[colour]), (x + used + 20 + 19 * index, bottom - 38))
        pitch = min(20, (width - 14) / max(count, 1))
        for index in range(count):
            sprite = sprites.bottle(22, INK, labels[index % len(labels)])
            stamp(image, sprite, (x + 9 + pitch * index, bottom - 12))
    return 58


def _draw_counts(image: Canvas, seat: Seat, player: int, box: Frame) -> int:
    """The reserves as numbers along the top. Returns the height used."""
    left, top, right, _ = box
    stamp(image, sprites.inkwell(str(player), PLAYER_COLOURS[player]), (left + 11, top + 8))
    for index, colour in enumerate(seat.palette):
        stamp(image, sprites.chip(colour, 16, COLOURS[colour]), (left + 40 + 18 * index, top + 10))
    counts = f"{seat.palette_bottles} palette, {seat.wild_bottles} wild"
    if seat.black_bottles:
        counts = f"{seat.black_bottles} black placed"  # both reserves are empty by then
    write(image, (right, top + 15), counts, 14, align=1)
    return 28


def _draw_reserved(image: Canvas, seat: Seat, box: Frame) -> int:
    """The reserved tiles along the bottom. Returns the height used."""
    left, _, right, bottom = box
    label = write(image, (left + 4, bottom - 8), "Reserved", 12, FADED) + 12
    pitch = min(40, (right - left - label) // len(seat.reserved))
    size = max(2, pitch // 2 - 1)
    for index, tile in enumerate(seat.reserved):
        stamp(image, sprites.tile(tile, size), (left + label + pitch * index + size, bottom - size))
    return max(2 * size, 20) + 6
