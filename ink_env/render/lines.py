"""Pictures that compare ways to go on from one position."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from PIL import Image, ImageDraw

from ink_env.render import sprites, words
from ink_env.render.brush import FADED, INK, SHEET, write
from ink_env.render.painting import Frame, frame_of
from ink_env.render.view import Seat, view_of

if TYPE_CHECKING:
    from ink_env.game import Game

WIDTH, HEIGHT = 480, 576
_MARGIN, _CAPTION = 14, 50
_LARGEST_CELL = 64


def draw_lines(game: "Game", lines: Sequence[Sequence[str]]) -> list[Image.Image]:
    """The mover's painting after each line of moves, all to one scale, with the cells that changed framed."""
    before, ends = view_of(game).seats[game.player], []
    for line in lines:
        trial = game.copy()
        for move in line:
            trial.play(move)
        ends.append(view_of(trial).seats[game.player])
    frame = frame_of(laid for seat in (before, *ends) for laid in seat.painting)
    return [_draw_change(before, after, frame) for after in ends]


def _draw_change(before: Seat, after: Seat, frame: Frame) -> Image.Image:
    image = Image.new("RGB", (WIDTH, HEIGHT), SHEET)
    columns, rows = frame[2] - frame[0], frame[3] - frame[1]
    size = min(_LARGEST_CELL, (WIDTH - 2 * _MARGIN) // columns, (HEIGHT - _CAPTION - 2 * _MARGIN) // rows)
    left = (WIDTH - size * columns) // 2 - size * frame[0]
    top = (HEIGHT - _CAPTION - size * rows) // 2 - size * frame[1]
    for laid in after.painting:
        sprite = sprites.tile(laid.tile, size)
        image.paste(sprite, (left + size * laid.column, top + size * laid.row), sprite)

    old, new, draw = before.cells(), after.cells(), ImageDraw.Draw(image)
    changed = {cell for cell in old.keys() | new.keys() if old.get(cell) != new.get(cell)}
    for row, column in changed:
        x, y = left + size * column, top + size * row
        sides = {
            (row - 1, column): (x, y, x + size, y),
            (row + 1, column): (x, y + size, x + size, y + size),
            (row, column - 1): (x, y, x, y + size),
            (row, column + 1): (x + size, y, x + size, y + size),
        }
        for beyond, (x0, y0, x1, y1) in sides.items():
            if beyond not in changed:
                draw.rectangle((x0 - 2, y0 - 2, x1 + 2, y1 + 2), INK)
    bottles = words.count_of(after.palette_bottles + after.wild_bottles, "bottle")
    write(image, (WIDTH / 2, HEIGHT - 20), f"{bottles} left", 30, FADED, align=0.5)
    return image
