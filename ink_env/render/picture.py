"""The drawing of the table."""

import functools
import io
import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from ink_env.pieces import QUILLS
from ink_env.render import sprites, words
from ink_env.render.brush import FADED, INK, PAPER, PLAYER_COLOURS, RULE, SEAL, SHEET, Point, stamp, write
from ink_env.render.canvas import Canvas
from ink_env.render.painting import Frame, draw_seat
from ink_env.render.view import View, view_of

if TYPE_CHECKING:
    from ink_env.game import Game

WIDTH, HEIGHT = 960, 576  # multiples of 16, which video encoders take without rescaling
_HUB = 202, 262
_RADIUS = 138
_SEATS = 404, 68, WIDTH - 16, HEIGHT - 16
_GAP = 10


def to_image(game: "Game") -> Image.Image:
    """Return a picture of the table in `game`, as an RGB image of 960 by 576 pixels."""
    return Image.fromarray(to_rgb(game))


def to_rgb(game: "Game") -> NDArray[np.uint8]:
    """Return a picture of the table in `game`, as an array of shape (576, 960, 3)."""
    return draw_table(view_of(game))


def to_png(game: "Game") -> bytes:
    """Return a picture of the table in `game`, as the contents of a PNG file."""
    stream = io.BytesIO()
    to_image(game).save(stream, "PNG")
    return stream.getvalue()


def draw_table(view: View, frames: Sequence[Frame] = (), caption: str = "") -> NDArray[np.uint8]:
    """`frames` fixes the part of each painting that is shown. `caption` replaces the line of status."""
    lit = () if view.sumi else view.winners if view.phase == "over" else (view.player,)
    image = Canvas(_backdrop(len(view.seats), lit).copy())
    write(image, (66, 31), words.heading(view), 19, bold=True)
    over = view.phase == "over"
    write(image, (66, 51), caption or words.status(view), 15, SEAL if over else FADED, bold=over)
    _draw_wheel(image, view)
    _draw_inkwells(image, view)
    _draw_hub(image, view)
    if view.sumi:
        _draw_turns(image, view)
        write(image, (_HUB[0], 474), words.sumi_move(view), 12, FADED, align=0.5)
    for index, card in enumerate(view.cards):
        sprite = sprites.card(card.under, card.effect, card.colour, card.effect == view.effect)
        stamp(image, sprite, (_HUB[0] + 96 * (index - 1.5), HEIGHT - 50))
    for player, box in enumerate(_seat_boxes(len(view.seats))):
        draw_seat(image, view, player, box, frames[player] if frames else None)
    return image.pixels


@functools.cache
def _on_wheel(position: int, radius: float, aside: float = 0) -> Point:
    angle = math.tau * position / (QUILLS + 1)
    across, up = math.sin(angle), math.cos(angle)
    return _HUB[0] + radius * across + aside * up, _HUB[1] - radius * up + aside * across


@functools.lru_cache(maxsize=8)
def _backdrop(players: int, lit: tuple[int, ...]) -> NDArray[np.uint8]:
    """The empty wheel and the seats' panels. The `lit` seats have an edge in their own colour."""
    image = _wheel().copy()
    for player, (left, top, right, bottom) in enumerate(_seat_boxes(players)):
        panel = sprites.panel(right - left, bottom - top, PLAYER_COLOURS[player] if player in lit else RULE)
        image.paste(panel, (left, top), panel)
    return np.array(image)


@functools.cache
def _wheel() -> Image.Image:
    image = Image.new("RGB", (WIDTH, HEIGHT), PAPER)
    stamp(image, sprites.seal(), (35, 35))
    stamp(image, sprites.ring(_RADIUS), _HUB)
    x, y = _on_wheel(0, _RADIUS)
    stamp(image, sprites.chip("", 58, INK, radius=0.5), (x, y))
    write(image, (x, y + 5), "START", 13, SHEET, align=0.5, bold=True)
    for quill in range(1, QUILLS + 1):
        stamp(image, sprites.panel(78, 78), _on_wheel(quill, _RADIUS))
    return image


def _draw_wheel(image: Canvas, view: View) -> None:
    for quill, tile in enumerate(view.wheel, 1):
        x, y = _on_wheel(quill, _RADIUS)
        if tile:
            stamp(image, sprites.tile(tile, 35), (x, y))
        write(image, (x, y + 54 if y > _HUB[1] else y - 44), str(quill), 14, align=0.5, bold=True)


def _draw_inkwells(image: Canvas, view: View) -> None:
    inkwells = [
        (seat.inkwell, sprites.inkwell("You" if view.sumi else str(player), PLAYER_COLOURS[player]))
        for player, seat in enumerate(view.seats)
    ]
    if view.sumi:
        inkwells.append((view.sumi.inkwell, sprites.inkwell("S", INK)))
    for position in range(QUILLS + 1):
        here = [sprite for place, sprite in inkwells if place == position]
        pitch = 26 if len(here) < 3 else 19
        for index, sprite in enumerate(here):
            stamp(
                image,
                sprite,
                _on_wheel(position, 76 if position else 90, pitch * (index - (len(here) - 1) / 2)),
            )


def _draw_hub(image: Canvas, view: View) -> None:
    x, y = _HUB
    if view.hand:
        stamp(image, sprites.tile(view.hand, 33), _HUB)
    elif view.token:
        stamp(image, sprites.token(view.token), _HUB)
    else:
        write(image, (x, y + 4), str(view.bag_count), 28, FADED, align=0.5)
        write(image, (x, y + 22), "in the bag", 12, FADED, align=0.5)


def _draw_turns(image: Canvas, view: View) -> None:
    """Sumi's progress: a bottle for each of her turns, dark once it is played."""
    left = WIDTH - 16 - 21 * view.last_turn
    write(image, (left - 8, 44), "Sumi", 14, FADED, align=1)
    for turn in range(view.last_turn):
        sprite = sprites.bottle(24, *((INK, SEAL) if turn < view.turn else (RULE, PAPER)))
        stamp(image, sprite, (left + 21 * turn + 10, 36))


def _seat_boxes(players: int) -> list[Frame]:
    left, top, right, bottom = _SEATS
    columns, rows = (1, players) if players < 3 else (2, 2)
    width, height = (right - left + _GAP) // columns, (bottom - top + _GAP) // rows
    corners = [(left + width * (seat % columns), top + height * (seat // columns)) for seat in range(players)]
    return [(x, y, x + width - _GAP, y + height - _GAP) for x, y in corners]
