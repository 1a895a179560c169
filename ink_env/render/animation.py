"""A record as an animated GIF."""

from collections.abc import Mapping
from typing import Any

from PIL import Image

from ink_env.render import words
from ink_env.render.painting import frame_of
from ink_env.render.picture import HEIGHT, WIDTH, draw_table
from ink_env.render.view import View, view_of
from ink_env.storage.files import AnyPath, atomic_writer

_MOVE_MILLISECONDS = 600
_END_MILLISECONDS = 4000
_PALETTE_SAMPLES = 4


def write_gif(record: Mapping[str, Any], path: AnyPath) -> None:
    """Write an animation to the file `path`, with a frame for the deal and for each move of `record`.

    Raises `InkError` if the record is malformed, and `IllegalMove` at its first illegal move.
    """
    views, captions = _replay(record)
    frames = [
        frame_of(laid for view in views for laid in view.seats[player].painting)
        for player in range(len(views[0].seats))
    ]
    # With one palette and no dithering, what does not move costs nothing after the first frame.
    samples = Image.new("RGB", (WIDTH, HEIGHT * _PALETTE_SAMPLES))
    for index in range(_PALETTE_SAMPLES):
        view = views[(len(views) - 1) * index // (_PALETTE_SAMPLES - 1)]
        samples.paste(Image.fromarray(draw_table(view, frames)), (0, HEIGHT * index))
    palette = samples.quantize(255, Image.Quantize.MEDIANCUT)
    images = (
        Image.fromarray(draw_table(view, frames, caption)).quantize(palette=palette, dither=Image.Dither.NONE)
        for view, caption in zip(views, captions, strict=True)
    )
    durations = [_MOVE_MILLISECONDS] * (len(views) - 1) + [_END_MILLISECONDS]
    with atomic_writer(path) as stream:
        next(images).save(stream, "GIF", save_all=True, append_images=images, duration=durations, loop=0)


def _replay(record: Mapping[str, Any]) -> tuple[list[View], list[str]]:
    from ink_env.game import Game

    moves = Game.from_record(record).record()["moves"]
    game = Game.from_record({**record, "moves": []})
    views, captions = [view_of(game)], [""]
    for move in moves:
        game.play(move)
        views.append(view_of(game))
        captions.append("" if game.over else f'After "{move}". {words.status(views[-1])}')
    return views, captions
