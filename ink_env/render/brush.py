"""Inks, and smooth shapes and lettering on top of Pillow, whose own shapes have jagged edges."""

import functools
from collections.abc import Iterable
from typing import Any

from PIL import Image, ImageColor, ImageDraw, ImageFont

from ink_env.render.canvas import Canvas

PAPER = "#f3ecdd"
SHEET = "#fffcf4"
RULE = "#ddd2bb"
INK = "#23222b"
FADED = "#6d665a"
SEAL = "#b93a2b"
COLOURS = {"P": "#a98bd3", "B": "#5fa5d9", "G": "#72b98a", "Y": "#f2c957", "R": "#e87a66"}
CARD_COLOURS = {"blue": "#2f6596", "red": SEAL}
PLAYER_COLOURS = (SEAL, "#2f6596", "#2e7350", "#8a5a14")

Point = tuple[float, float]
Box = tuple[float, float, float, float]


def blend(colour: str, other: str, share: float) -> str:
    """`colour` with this share of `other` mixed in."""
    pairs = zip(ImageColor.getrgb(colour), ImageColor.getrgb(other), strict=True)
    return "#" + "".join(f"{round(own + (added - own) * share):02x}" for own, added in pairs)


@functools.lru_cache(maxsize=256)
def _font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(max(size, 1))  # Pillow's own, so the system needs no fonts


@functools.lru_cache(maxsize=1024)
def _glyphs(text: str, size: int, offset: Point) -> Image.Image:
    """A mask with the middle of the text's baseline at `offset` from its centre. Fonts are slow to draw."""
    font = _font(size)
    across, down = int(font.getlength(text)) // 2 + size // 4 + 2, size + 2
    mask, at = Image.new("L", (2 * across, 2 * down)), (across + offset[0], down + offset[1])
    ImageDraw.Draw(mask).text(at, text, 255, font, "ms", stroke_width=round(size / 45))
    return mask


class Brush:
    """Paints a transparent sprite. Lengths are in units of `unit` pixels."""

    def __init__(self, width: int, height: int, unit: float = 1, fineness: int = 4) -> None:
        self._fineness, self._scale = fineness, unit * fineness
        self._image = Image.new("RGBA", (width * fineness, height * fineness))
        self._draw = ImageDraw.Draw(self._image)

    def box(self, box: Box, fill: str, radius: float = 0) -> None:
        left, top, right, bottom = (round(edge * self._scale) for edge in box)
        corners = left, top, max(left, right - 1), max(top, bottom - 1)
        radius = min(int(radius * self._scale), (min(right - left, bottom - top) - 3) // 2)
        self._draw.rounded_rectangle(corners, max(radius, 0), fill)

    def disc(self, centre: Point, radius: float, fill: str) -> None:
        x, y = centre
        edges = x - radius, y - radius, x + radius, y + radius
        self._draw.ellipse([edge * self._scale for edge in edges], fill)

    def stroke(self, start: Point, end: Point, width: float, fill: str) -> None:
        self._draw.line(self._points((start, end)), fill, max(1, round(width * self._scale)))
        for point in (start, end):
            self.disc(point, width / 2, fill)

    def shape(self, points: Iterable[Point], fill: str) -> None:
        self._draw.polygon(self._points(points), fill)

    def letters(self, centre: Point, text: str, size: float, fill: str) -> None:
        """Bold text, centred on the height of a capital."""
        pixels = round(size * self._scale)
        [(x, y)] = self._points([(centre[0], centre[1] + 0.35 * size)])
        mask = _glyphs(text, pixels, (x % 1, y % 1))
        self._image.paste(fill, (int(x) - mask.width // 2, int(y) - mask.height // 2), mask)

    def finish(self, part: tuple[int, int, int, int] | None = None) -> Image.Image:
        """The sprite, or the `part` of it that a box in pixels gives."""
        box: Any = part and tuple(edge * self._fineness for edge in part)
        return (self._image.crop(box) if box else self._image).reduce(self._fineness)

    def _points(self, points: Iterable[Point]) -> list[Point]:
        return [(x * self._scale, y * self._scale) for x, y in points]


def stamp(image: Image.Image | Canvas, sprite: Image.Image, centre: Point) -> None:
    width, height = sprite.size
    image.paste(sprite, (round(centre[0] - width / 2), round(centre[1] - height / 2)), sprite)


@functools.lru_cache(maxsize=1024)
def _lettering(text: str, size: int, bold: bool) -> Image.Image:
    """A mask for `text`, with the baseline at two thirds of its height."""
    font = _font(3 * size)
    mask = Image.new("L", (int(font.getlength(text)) + 9, 9 * size // 2))
    ImageDraw.Draw(mask).text((3, 3 * size), text, 255, font, "ls", stroke_width=size / (14 if bold else 40))
    return mask.reduce(3)


def write(
    image: Image.Image | Canvas,
    at: Point,
    text: str,
    size: int,
    fill: str = INK,
    *,
    align: float = 0,
    bold: bool = False,
) -> int:
    """Write on the baseline at `at`, and return the width. `align` is 0 for left, 0.5 centre, 1 right."""
    mask = _lettering(text, size, bold)
    image.paste(fill, (round(at[0] - align * mask.width), round(at[1]) - size), mask)
    return mask.width
