import numpy as np
import pytest

from ink_env import Batch, Game, InkError, load_components
from ink_env.core.state import OVER
from ink_env.deals import tile_text
from ink_env.envs.observations import observation_space, unpack
from ink_env.envs.solo import SoloEnv
from ink_env.envs.wrappers import PLANES, grid_planes
from tests.envs.playing import eager_actions
from tests.helpers import BLANK, painted, play, prepared_game


@pytest.mark.parametrize("players", [1, 2, 4])
def test_observations_stay_within_their_space(players):
    batch, rng, phases = Batch(500, players=players), np.random.default_rng(0), set()
    high = observation_space(players).high
    while not batch.over.all():
        batch.step(eager_actions(batch, rng))
        assert (batch.observe() <= high).all()
        phases.update(batch.tables["phase"].tolist())
    assert len(phases) >= OVER


def test_the_space_holds_the_largest_set_of_components():
    game = prepared_game(["R7 R7 R7 R7 nw-se"] * 250, palette_bottles=60, wild_bottles=60, spot_tokens=99)
    assert SoloEnv(components=game.components).observation_space == observation_space()
    while not game.over:
        assert play(game, "pass").observe() in observation_space()


def test_the_observation_shows_which_tiles_have_not_appeared():
    fields = unpack(Game(3, players=2).observe())
    faces = np.vstack([fields["wheel"], fields["bag"][: fields["bag_count"]]]).view(np.uint32)
    assert sorted(map(tile_text, faces[:, 0].tolist())) == sorted(load_components().tiles)


def test_deals_that_differ_only_in_hidden_order_look_alike():
    tiles = load_components().tiles
    first = prepared_game(tiles, x_tokens="PBGYR" * 3, xx_tokens="PBGYR" * 2)
    second = prepared_game(tiles[:7] + tiles[:6:-1], x_tokens="RBYGP" + "RYGBP" * 2, xx_tokens="RYGBP" * 2)
    assert np.array_equal(first.observe(), second.observe())
    assert not np.array_equal(play(first, "pass").observe(), play(second, "pass").observe())


def test_unpacking_keeps_leading_axes_and_copies():
    observations = Batch(6, players=3).observe()
    fields, one = unpack(observations.reshape(2, 3, -1).astype(np.float32)), unpack(observations[4])
    assert fields["cells"].shape == (2, 3, 3, 32, 4) and fields["bottles"].shape == (2, 3, 3, 2)
    assert all(np.array_equal(fields[name][1, 1], one[name]) for name in one)
    assert not any(np.shares_memory(field, observations) for field in one.values())


@pytest.mark.parametrize("spoil", [lambda seen: seen[:-1], lambda seen: seen / 255, lambda seen: 3, str])
def test_unpacking_refuses_what_is_no_observation(spoil):
    with pytest.raises(InkError, match="observations"):
        unpack(spoil(Game(0).observe()))


def test_planes_draw_the_painting_in_the_middle():
    game = painted(
        """
        P3 Po -- --
        P. Bo G5 Y.
        -- -- Ro G.
        """,
        bridges={"1,2": "nw-se"},
    )
    planes = grid_planes(play(game, "complete 0,0 wild").observe(0), size=6)
    assert planes.shape == (2 * len(PLANES), 6, 6)
    cells = {name: (np.argwhere(plane) - 1).tolist() for name, plane in zip(PLANES, planes, strict=False)}
    assert cells["P"] == [[0, 0], [0, 1], [1, 0]]
    assert cells["bottle"] == [[0, 0], [0, 1]]
    assert cells["spot"] == [[0, 1], [1, 1], [2, 2]]
    assert cells["bridge"] == cells["G"] == [[1, 2], [2, 3]]
    assert (cells["5"], cells["ne"], cells["token"]) == ([[1, 2]], [[0, 1], [1, 3]], [])
    assert planes[PLANES.index("tile"), 2].tolist() == [0, 1, 1, 2, 2, 0]


def test_cells_outside_the_window_are_left_out():
    seen = painted(f"{' '.join([BLANK] * 2)}\n" * 2).observe(0)
    assert [grid_planes(seen, size)[PLANES.index("R")].sum() for size in (4, 8, 64)] == [8, 16, 16]
