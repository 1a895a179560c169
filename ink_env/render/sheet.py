"""A sheet of everything in a components file, to compare with the box."""

import textwrap
import unicodedata
from collections.abc import Sequence

from PIL import Image

from ink_env.components import Components, load_components
from ink_env.notation.tiles import parse_tile
from ink_env.pieces import COLOURS, MIN_NUMBER
from ink_env.render import brush, sprites
from ink_env.render.brush import FADED, PAPER, stamp, write
from ink_env.render.view import tile_of
from ink_env.storage.files import AnyPath

_WIDTH = 1120
_MARGIN = 30
_COLUMNS = 10
_PITCH = (_WIDTH - 2 * _MARGIN) // _COLUMNS
_TITLE_HEIGHT = 44


def components_sheet(components: AnyPath | Components | None = None) -> Image.Image:
    """Return a picture of a set: every tile, numbered in the order of its file, and the cards and supplies.

    `components` is a components file or a `Components`. The default is the standard set.
    """
    box = load_components(components)
    cards = [
        sprites.card(number, effect, colour)
        for colour, deck in (("blue", box.blue_cards), ("red", box.red_cards))
        for number, effect in deck
    ]
    parts = [
        _heading(box),
        _grid("Starting tiles", [_tile(number, text) for number, text in enumerate(box.starting_tiles, 1)]),
        _grid("Tiles", [_tile(number, text) for number, text in enumerate(box.tiles, 1)]),
        _grid("Bonus cards", cards),
        _grid("Palette cards", [_palette(palette) for palette in box.palettes]),
        _supplies(box),
    ]
    sheet = Image.new("RGB", (_WIDTH, sum(part.height for part in parts)))
    top = 0
    for part in parts:
        sheet.paste(part, (0, top))
        top += part.height
    return sheet


def _heading(box: Components) -> Image.Image:
    image = Image.new("RGB", (_WIDTH, 72), PAPER)
    stamp(image, sprites.seal(), (_MARGIN + 19, 44))
    # The font has little beyond ASCII: drop accents, and mark what else is missing.
    letters = (
        letter for letter in unicodedata.normalize("NFKD", box.name) if not unicodedata.combining(letter)
    )
    name = "".join(letters).encode("ascii", "replace").decode()
    write(image, (_MARGIN + 50, 41), name if len(name) <= 50 else name[:47] + "...", 20, bold=True)
    write(image, (_MARGIN + 50, 61), f"Fingerprint {box.fingerprint}", 14, FADED)
    return image


def _tile(number: int, text: str) -> Image.Image:
    image = Image.new("RGBA", (_PITCH, 112), PAPER)
    image.alpha_composite(sprites.tile(tile_of(bytes(parse_tile(text))), 40), (_PITCH // 2 - 40, 0))
    for line, part in enumerate(textwrap.wrap(f"{number}: {text}", 17, break_on_hyphens=False)):
        write(image, (_PITCH / 2, 94 + 13 * line), part, 11, FADED, align=0.5)
    return image


def _palette(palette: str) -> Image.Image:
    image = sprites.panel(86, 48).copy()
    for index, colour in enumerate(palette):
        image.alpha_composite(sprites.chip(colour, 32, brush.COLOURS[colour]), (9 + 36 * index, 8))
    return image


def _section(title: str, height: int) -> Image.Image:
    image = Image.new("RGB", (_WIDTH, _TITLE_HEIGHT + height), PAPER)
    write(image, (_MARGIN, 30), title, 16, bold=True)
    return image


def _grid(title: str, pieces: Sequence[Image.Image]) -> Image.Image:
    pitch = pieces[0].height + 8
    image = _section(f"{title} ({len(pieces)})", pitch * -(-len(pieces) // _COLUMNS))
    for index, piece in enumerate(pieces):
        row, column = divmod(index, _COLUMNS)
        stamp(image, piece, (_MARGIN + _PITCH * (column + 0.5), _TITLE_HEIGHT + pitch * (row + 0.5)))
    return image


def _supplies(box: Components) -> Image.Image:
    def by_colour(counts: Sequence[int]) -> str:
        return ",  ".join(f"{count} {colour}" for colour, count in zip(COLOURS, counts, strict=True))

    numbers = enumerate(box.number_tokens, MIN_NUMBER)
    rows = {
        "Bottles a player": f"{box.palette_bottles} palette,  {box.wild_bottles} wild",
        "X tokens": by_colour([box.x_tokens.count(colour) for colour in COLOURS]),
        "XX tokens": by_colour([box.xx_tokens.count(colour) for colour in COLOURS]),
        "Squares": by_colour(box.squares),
        "Spot tokens": str(box.spot_tokens),
        "Number tokens": ",  ".join(f"{count} showing {number}" for number, count in numbers),
    }
    image = _section("Supplies", 22 * len(rows) + _MARGIN)
    for line, (name, counts) in enumerate(rows.items()):
        write(image, (_MARGIN + 10, _TITLE_HEIGHT + 14 + 22 * line), name, 14, FADED)
        write(image, (_MARGIN + 140, _TITLE_HEIGHT + 14 + 22 * line), counts, 14)
    return image
