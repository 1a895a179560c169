import dataclasses
import io

import numpy as np
import pytest
from PIL import Image, ImageColor

from ink_env import Game, InkError, load_components
from ink_env.notation.tiles import parse_tile
from ink_env.render import components_sheet, sprites, to_image, to_png, to_rgb, write_gif
from ink_env.render.brush import COLOURS
from ink_env.render.picture import draw_table
from ink_env.render.view import LaidTile, tile_of, view_of
from tests.helpers import play_randomly


def tile(text):
    return tile_of(bytes(parse_tile(text)))


@pytest.mark.parametrize("players", [1, 2, 3, 4])
@pytest.mark.slow
def test_every_position_gives_a_new_picture_of_one_size_that_hides_the_hidden_order(players):
    game = Game(players, players=players)
    before = to_rgb(game)
    while not game.over:
        picture = to_rgb(play_randomly(game, moves=2 * players))
        assert (picture.shape, picture.dtype) == ((576, 960, 3), np.uint8)
        assert np.array_equal(picture, to_rgb(game.redrawn(1)))
        assert not np.array_equal(picture, before)
        before = picture


@pytest.mark.parametrize("players", [1, 4])
@pytest.mark.parametrize(("down", "right"), [(0, 2), (2, 0), (-2, -1)])
def test_the_longest_painting_stays_whole_and_inside_its_panel(players, down, right):
    view = view_of(Game(0, players=players))

    def picture(last_tile):
        faces = [tile("R5 Ro R. R.")] * 31 + [tile(last_tile)]
        painting = tuple(LaidTile(down * index, right * index, face) for index, face in enumerate(faces))
        seat = dataclasses.replace(view.seats[0], painting=painting, reserved=(faces[0],) * 24)
        return np.array(draw_table(dataclasses.replace(view, seats=(seat, *view.seats[1:]))))

    green, blue, usual = picture("G. G. G. G."), picture("B. B. B. B."), np.array(draw_table(view))
    assert not np.array_equal(green, blue)
    outside = np.ones((576, 960), bool)
    outside[68:560, 404:944] = False
    assert np.array_equal(green[outside], usual[outside])


@pytest.mark.parametrize("size", [12, 40])
def test_colours_can_be_told_apart_by_their_letters_alone(size):
    shapes = set()
    for colour, fill in COLOURS.items():
        grey = np.array(sprites.tile(tile(f"{colour}. " * 4), size).convert("L"))[2 : size - 2, 2 : size - 2]
        shapes.add((grey < ImageColor.getcolor(fill, "L") - 30).tobytes())
    assert len(shapes) == len(COLOURS)


def test_a_caller_may_change_a_picture_without_spoiling_the_next():
    game = Game(1)
    expected = to_rgb(game).copy()
    to_image(game).paste("black", (0, 0, 960, 576))
    to_rgb(game)[:] = 0
    assert np.array_equal(np.array(Image.open(io.BytesIO(to_png(game)))), expected)
    assert game._repr_png_() == to_png(game)


@pytest.mark.parametrize("moves", [0, 9])
def test_a_gif_has_a_frame_for_each_move_and_ends_on_the_last_position(tmp_path, moves):
    game = play_randomly(Game(2), moves=moves)
    write_gif(game.record(), tmp_path / "game.gif")
    with Image.open(tmp_path / "game.gif") as gif:
        assert gif.n_frames == moves + 1
        gif.seek(moves)
        difference = np.abs(np.array(gif.convert("RGB"), int) - to_rgb(game))
    assert (difference[64:] > 48).mean() < 0.001  # the caption above differs


def test_a_bad_record_leaves_an_existing_gif_alone(tmp_path):
    (path := tmp_path / "game.gif").write_text("old")
    with pytest.raises(InkError, match="move 2"):
        write_gif(Game(1).record() | {"moves": ["pass", "done"]}, path)
    assert path.read_text() == "old"


def test_the_sheet_shows_the_last_tile_of_the_largest_set_under_any_name():
    box = dataclasses.replace(load_components(), name="Caja de Begoña 墨" * 5, tiles=("P4 Bo Ro Po",) * 250)
    other = dataclasses.replace(box, tiles=(*box.tiles[:-1], "P4 Bo Ro Po nw-se"))
    first, second = np.array(components_sheet(box)), np.array(components_sheet(other))
    assert len(first) > components_sheet().height
    assert not np.array_equal(first[len(first) // 2 :], second[len(first) // 2 :])
