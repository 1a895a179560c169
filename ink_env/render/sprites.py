"""The pieces of the game. Sprites are cached and shared: never draw on one."""

import functools
import math
import random

from PIL import Image

from ink_env.render import words
from ink_env.render.brush import (
    CARD_COLOURS,
    COLOURS,
    INK,
    PAPER,
    RULE,
    SEAL,
    SHEET,
    Brush,
    Point,
    blend,
    write,
)
from ink_env.render.view import Cell, Tile, Token

CARD_SIZE = 86, 68
_SMALL_CELL = 24  # below this many pixels, a letter in the corner cannot be read
# The right half of an upright bottle one unit tall, from the cork down.
_BOTTLE = (
    (0.17, -0.5),
    (0.17, -0.34),
    (0.11, -0.34),
    (0.11, -0.2),
    (0.29, -0.13),
    (0.37, -0.02),
    (0.37, 0.42),
    (0.3, 0.5),
)


def _paint_bottle(brush: Brush, centre: Point, height: float, body: str, label: str) -> None:
    """A negative height turns the bottle over."""
    x, y = centre
    outline = [*_BOTTLE, *((-across, down) for across, down in reversed(_BOTTLE))]
    brush.shape(((x + across * height, y + down * height) for across, down in outline), body)
    corners = (-0.22, 0.08), (0.22, 0.08), (0.22, 0.32), (-0.22, 0.32)
    brush.shape(((x + across * height, y + down * height) for across, down in corners), label)


def _paint_cross(brush: Brush, centre: Point, reach: float, fill: str) -> None:
    x, y = centre
    for slope in (reach, -reach):
        brush.stroke((x - reach, y - slope), (x + reach, y + slope), 0.55 * reach, fill)


def _paint_cell(brush: Brush, cell: Cell, corner: int, small: bool) -> None:
    row, column = divmod(corner, 2)
    x, y = centre = column + 0.5, row + 0.5
    colour = COLOURS[cell.colour]
    ground = "#4b4954" if cell.mark == "token" else blend(colour, SHEET, 0.55 * cell.bottle)
    # Only the outer corner of a cell is round, so that four of them read as one tile.
    left, top = column + 0.035 - 0.025 * column, row + 0.035 - 0.025 * row
    brush.box((left, top, left + 0.955, top + 0.955), ground, 0.14)
    for across, down in {(0, 0), (0, 1), (1, 0), (1, 1)} - {(column, row)}:
        inner = left + 0.655 * across, top + 0.655 * down
        brush.box((*inner, inner[0] + 0.3, inner[1] + 0.3), ground)
    if cell.mark == "token":
        _paint_cross(brush, centre, 0.17, PAPER)
        return
    if small and not cell.bottle and cell.mark != "objective":
        if cell.mark == "spot":
            brush.disc(centre, 0.37, SHEET)
        brush.letters(centre, cell.colour, 0.6, blend(colour, INK, 0.8))
        return
    if cell.bottle:
        _paint_bottle(brush, centre, 0.56 if cell.mark == "spot" else -0.56, INK, colour)
    elif cell.mark == "spot":
        brush.disc(centre, 0.245, blend(colour, INK, 0.3))
        brush.disc(centre, 0.21, SHEET)
    elif cell.mark == "objective":
        brush.disc(centre, 0.3, INK)
        brush.letters(centre, str(cell.number), 0.46, SHEET)
    outer = x + 0.66 * (column - 0.5), y + 0.64 * (row - 0.5)
    brush.letters(outer, cell.colour, 0.34 if small else 0.25, blend(colour, INK, 0.8))


@functools.lru_cache(maxsize=256)
def tile(face: Tile, cell_size: int) -> Image.Image:
    """Nearly every game has tiles that were never drawn before, but few new quarters."""
    image = Image.new("RGBA", (2 * cell_size, 2 * cell_size))
    for corner, cell in enumerate(face.cells):
        quarter = _quarter(cell, corner, face.bridge, cell_size)
        image.paste(quarter, (corner % 2 * cell_size, corner // 2 * cell_size))
    return image


@functools.lru_cache(maxsize=4096)
def _quarter(cell: Cell, corner: int, bridge: str | None, size: int) -> Image.Image:
    brush = Brush(2 * size, 2 * size, size)
    brush.box((0.02, 0.02, 1.98, 1.98), SHEET, 0.16)
    _paint_cell(brush, cell, corner, size < _SMALL_CELL)
    if bridge:
        slope = 0.17 if bridge == "nw-se" else -0.17
        for width, fill in ((0.2, INK), (0.11, SHEET)):
            brush.stroke((0.83, 1 - slope), (1.17, 1 + slope), width, fill)
    left, top = corner % 2 * size, corner // 2 * size
    return brush.finish((left, top, left + size, top + size))


@functools.lru_cache(maxsize=64)
def bottle(height: int, body: str, label: str) -> Image.Image:
    brush = Brush(height, height, height)
    _paint_bottle(brush, (0.5, 0.5), 0.96, body, label)
    return brush.finish()


@functools.lru_cache(maxsize=64)
def chip(text: str, size: int, fill: str, letters: str = INK, radius: float = 0.22) -> Image.Image:
    """A letter or number on a square, or with a radius of 0.5 on a disc."""
    brush = Brush(size, size, size)
    brush.box((0, 0, 1, 1), fill, radius)
    brush.letters((0.5, 0.5), text, 0.62 if len(text) < 2 else 0.5, letters)
    return brush.finish()


@functools.lru_cache(maxsize=16)
def inkwell(text: str, fill: str) -> Image.Image:
    brush = Brush(24, 24, 24)
    brush.box((0.26, 0.02, 0.74, 0.16), fill, 0.05)
    brush.box((0.34, 0.1, 0.66, 0.3), fill)
    brush.box((0.04, 0.25, 0.96, 0.98), fill, 0.24)
    brush.letters((0.5, 0.62), text, 0.52 if len(text) < 2 else 0.4, SHEET)
    return brush.finish()


@functools.lru_cache(maxsize=16)
def token(piece: Token) -> Image.Image:
    brush = Brush(72, 36, 36)
    brush.box((0, 0, 2, 1), COLOURS[piece.colour], 0.18)
    brush.letters((0.32, 0.5), piece.colour, 0.5, INK)
    for x in (1.2,) if piece.kind == "X" else (0.98, 1.56):
        _paint_cross(brush, (x, 0.5), 0.17, INK)
    return brush.finish()


@functools.lru_cache(maxsize=32)
def panel(width: int, height: int, edge: str = RULE, fill: str = SHEET) -> Image.Image:
    brush = Brush(width, height, fineness=2)
    border = 1 if edge == RULE else 2
    brush.box((0, 0, width, height), edge, 10)
    brush.box((border, border, width - border, height - border), fill, 10 - border)
    return brush.finish()


@functools.lru_cache(maxsize=64)
def card(number: int, effect: str, colour: str, lit: bool = False) -> Image.Image:
    ink = CARD_COLOURS[colour]
    image = panel(*CARD_SIZE, ink, ink if lit else SHEET).copy()
    middle = CARD_SIZE[0] // 2
    image.alpha_composite(
        chip(str(number), 22, *((SHEET, ink) if lit else (ink, SHEET)), 0.5), (middle - 11, 7)
    )
    for line, word in enumerate(words.effect_title(effect).split()):
        write(image, (middle, 44 + 15 * line), word, 13, SHEET if lit else INK, align=0.5)
    return image


@functools.cache
def seal() -> Image.Image:
    brush = Brush(38, 38, 38)
    for inset, fill in ((0, SEAL), (0.07, PAPER), (0.1, SEAL)):
        brush.box((inset, inset, 1 - inset, 1 - inset), fill, 0.16 - inset)
    brush.letters((0.5, 0.5), "INK", 0.39, SHEET)
    return brush.finish()


@functools.cache
def ring(radius: int) -> Image.Image:
    """One clockwise sweep of a drying brush, bristle by bristle."""
    size = 2 * radius + 48
    brush = Brush(size, size, fineness=2)
    chance = random.Random(5)
    for bristle in range(-8, 9):
        first, last = 8 + abs(bristle) ** 2 // 12, 352 - int(chance.random() * (8 + 9 * abs(bristle)))
        fill = blend(PAPER, INK, 0.16 + 0.2 * chance.random())
        points = []
        for degree in range(first, last, 3):
            reach = radius + bristle * (1.7 - degree / 400) + 1.5 * math.sin(degree / 37)
            angle = math.radians(degree)
            points.append((size / 2 + reach * math.sin(angle), size / 2 - reach * math.cos(angle)))
        for index in range(1, len(points)):
            brush.stroke(points[index - 1], points[index], 3.2 - 2.4 * index / len(points), fill)
    return brush.finish()
