"""The grid encoding, held to the text of moves and to pictures of positions."""

import gymnasium
import numpy as np
import pytest

from ink_agents.matches.exploration import Exploration
from ink_agents.matches.loop import play_games
from ink_env import Batch, Game, IllegalMove, InkError, Task
from ink_env.core.cells import ORIENTATIONS
from ink_env.core.painting import rejoin_tiles
from ink_env.core.state import OVER
from ink_env.encodings import Encoding, GridEncoding
from ink_env.encodings.flat import FlatEncoding
from ink_env.encodings.grid.window import MAX_WINDOW
from tests.helpers import BLANK, next_turn, painted, play, prepared_game

GRID = GridEncoding()
SPATIAL = len(GRID.ACTION_PLANES) * 16 * 16


def observed(game, encoding=GRID):
    seen = encoding.observe(Batch.from_games([game]))
    planes = dict(zip(GRID.PLANES, seen["planes"][0], strict=True))
    offers = [dict(zip(GRID.OFFER_FEATURES, row, strict=True)) for row in seen["offers"][0]]
    return (
        planes,
        dict(zip(GRID.OFFERS, offers, strict=True)),
        dict(zip(GRID.VECTOR, seen["vector"][0], strict=True)),
    )


@pytest.fixture(scope="module")
def positions():
    """Positions of every phase, with the move that was played in each."""
    found, outcomes = [], play_games("heuristic", range(40), exploration=Exploration(epsilon=0.25))
    for rows, moves in outcomes.replay(batch := outcomes.starts(Task())):
        found.extend(zip(map(batch.game, rows), moves.tolist(), strict=True))
    return Batch.from_games([game for game, _ in found]), np.array([action for _, action in found])


def test_the_planes_show_each_cell_and_its_area():
    planes, _, vector = observed(next_turn(painted("R. Po P5 G.\nBo Po Y. G.")))
    inner = {name: plane[7:9, 6:10].tolist() for name, plane in planes.items()}
    assert planes["tile"].sum() == np.sum(inner["tile"]) == 8
    assert (
        inner["colour.P"]
        == inner["area.missing_2"]
        == inner["area.objective"]
        == [[0, 1, 1, 0], [0, 1, 0, 0]]
    )
    assert inner["palette"] == [[0, 1, 1, 0], [1, 1, 0, 0]]
    assert inner["nw"] == [[1, 0, 1, 0], [0, 0, 0, 0]]
    assert [planes[f"area.{name}"][7, 7] for name in ("size", "spots", "open_sides")] == pytest.approx(
        [3 / 8, 2 / 6, 3 / 6]
    )
    assert planes["site"].sum() == 16
    assert (vector["phase.getting"], vector["inkwell.1"], vector["palette.B"], vector["palette.G"]) == (
        1,
        1,
        1,
        0,
    )
    assert (vector["opponent1.present"], vector["opponent2.present"]) == (1, 0)
    assert observed(Game(0, "maestro"))[2]["turns_left"] == pytest.approx(9 / 14)


def test_a_tile_on_offer_shows_its_groups_beside_the_areas_of_their_colours():
    game = prepared_game([BLANK, "P4 P. Bo G.", *[BLANK] * 9], start="Po Po Yo R.", players=2)
    tile = observed(game)[1]["quill.2"]
    assert [tile[name] for name in ("present", "crossing", "distance", "0.number")] == pytest.approx(
        [1, 0, 2 / 6, 4 / 7]
    )
    assert [
        tile[name] for name in ("1.group.missing_2", "1.area1.spots", "1.area2.size", "2.area1.size")
    ] == pytest.approx([1, 2 / 6, 0, 0])
    planes, offers, _ = observed(play(game, "take 2"))
    assert (
        not any(offers["quill.2"].values()) and offers["hand"]["2.spot"] == offers["quill.1"]["crossing"] == 1
    )
    assert (planes["hand.1"] == planes["colour.P"]).all() and not planes["hand.2"].any()


def test_a_spatial_action_is_the_plane_and_square_that_its_move_names(positions):
    batch, verbs = positions[0], set()
    masks, corners = GRID.action_masks(batch), GRID.observe(batch)["planes"][:, GRID.PLANES.index("nw")]
    for row in range(0, len(batch), 3):
        game, seat = batch.game(row), batch.seats[row, 0]
        laid = slice(seat["tile_count"])
        rows, columns = corners[row].nonzero()
        top = int(seat["rows"][laid].min()) + int(seat["row_shift"]) - rows.min()
        left = int(seat["columns"][laid].min()) + int(seat["column_shift"]) - columns.min()
        texts = set()
        for action in np.flatnonzero(masks[row]):
            if action >= SPATIAL:
                texts.add(GRID.OTHER_ACTIONS[action - SPATIAL])
                continue
            plane, down, right = np.unravel_index(action, (len(GRID.ACTION_PLANES), 16, 16))
            verb, _, rest = GRID.ACTION_PLANES[plane].partition(" ")
            if verb == "cover":
                rest = f"{top + down + (rest == 'down')},{left + right + (rest == 'right')}"
            texts.add(f"{verb} {top + down},{left + right} {rest}".strip())
            verbs.add(verb)
        assert texts <= set(game.legal_moves())
        assert all(move.startswith("place") for move in set(game.legal_moves()) - texts)
    assert verbs >= {"place", "cover", "complete", "square", "pick", "number", "lift", "remove"}


def test_actions_and_moves_translate_both_ways(positions):
    batch, moves = positions
    actions = GRID.to_actions(batch, moves)
    inside = actions >= 0
    assert inside.mean() > 0.99 and GRID.action_masks(batch)[inside, actions[inside]].all()
    assert (GRID.to_moves(batch, actions)[inside] == moves[inside]).all()
    env = gymnasium.make("InkGrid-v0").unwrapped
    env.reset(seed=0)
    env.step(env.action_of("take 2"))
    assert env.move_of(env.action_of("PLACE 0,2 3")) == "place 0,2 3"


class MaskSampled(GridEncoding):
    _sample = Encoding._sample


@pytest.mark.parametrize("window", [6, 16, MAX_WINDOW])
def test_the_sampler_chooses_as_one_that_reads_the_masks(positions, window):
    batch, encoding = positions[0].copy(), GridEncoding(window)
    batch.tables["phase"][:3] = OVER
    streams = np.arange(len(batch)) << 32
    by_masks, own = streams.copy(), streams.copy()
    assert encoding.sample(batch, own).tolist() == MaskSampled(window).sample(batch, by_masks).tolist()
    assert own.tolist() == by_masks.tolist() == (streams + 1).tolist()


@pytest.mark.parametrize("encoding", [FlatEncoding(), GridEncoding(), MaskSampled()])
@pytest.mark.parametrize(
    "streams", [np.arange(3), np.arange(4, dtype=np.int32), [0, 1, 2, 3], np.broadcast_to(np.int64(0), 4)]
)
def test_the_sampler_refuses_streams_that_it_cannot_move_on(encoding, streams):
    with pytest.raises(InkError, match=r"writable int64 array of shape \(4,\)"):
        encoding.sample(Batch(4, seed=0), streams)


def test_a_move_outside_the_window_is_masked_and_a_game_never_lacks_an_action():
    small = GridEncoding(6)
    game = play(painted("R. R. R. R. R. R.\nR. R. R. R. R. R.", players=1), "take 3")
    with pytest.raises(IllegalMove, match="window of 6 has no action"):
        small.action_of(game, "place 0,6 0")
    picture = "\n".join(["Po Po " + "R. " * 8, "Po P3 " + "R. " * 8])
    game = play(painted(picture, players=1, wild_bottles=2), "complete 1,1 wild")
    [action] = np.flatnonzero(small.action_masks(Batch.from_games([game])))
    assert (small.OTHER_ACTIONS[action - small.action_count], small.move_of(game, action)) == (
        "outside",
        "fill 0,0",
    )


@pytest.mark.slow
def test_the_default_window_hides_under_a_thousandth_of_the_moves_of_value():
    hidden, outcomes = [], play_games("value", range(200))
    for rows, moves in outcomes.replay(batch := outcomes.starts(Task())):
        hidden.extend(GRID.to_actions(batch.copy(rows), moves) < 0)
    assert np.mean(hidden) < 0.001


def transformed(batch, orientation, shift):
    """The same games, with the painting laid in `orientation` and every colour shifted."""
    batch = batch.copy()
    tables, seats = batch.tables, batch.seats[:, 0]
    colour = np.array([0, *np.roll(np.arange(1, 6), -shift), 0, 0], np.uint8)
    for records, names in ((tables, ("hand", "wheel")), (seats, ("reserved", "cells"))):
        for name in names:
            codes = records[name].copy().reshape(len(batch), -1).view(np.uint8)
            records[name] = (
                (codes & 0xF8 | colour[codes & 7]).view(records[name].dtype).reshape(records[name].shape)
            )
    tables["token_colour"], seats["palette"] = colour[tables["token_colour"]], colour[seats["palette"]]
    for name in ("squares", "x_unseen", "xx_unseen"):
        tables[name] = np.roll(tables[name], shift, axis=1)
    seats["cells"] = seats["cells"].reshape(-1, 32, 4)[:, :, ORIENTATIONS[orientation]].reshape(-1, 128)
    rows, columns = seats["rows"] - 64, seats["columns"] - 64
    columns = -columns if orientation >= 4 else columns
    for _ in range(orientation % 4):
        rows, columns = columns, -rows
    seats["rows"], seats["columns"] = rows + 64, columns + 64
    for seat in seats:
        rejoin_tiles(seat)
    return batch


@pytest.mark.parametrize(("orientation", "shift"), [(each, each % 5) for each in range(8)])
def test_a_symmetry_gives_the_observation_and_actions_of_the_changed_game(positions, orientation, shift):
    batch, moves = positions
    occupied = GRID.observe(batch)["planes"][:, 0] > 0
    even = (occupied.any(axis=1).sum(axis=1) % 2 == 0) & (occupied.any(axis=2).sum(axis=1) % 2 == 0)
    chosen = even & ~np.isin(
        batch.tables["phase"], (5, 7)
    )  # the helper does not renumber the cells that these name
    batch, moves = batch.copy(chosen), moves[chosen]
    changed, symmetry = transformed(batch, orientation, shift), GRID.symmetry(orientation, shift)
    for name, expected in GRID.observe(changed).items():
        assert np.array_equal(symmetry.observation(GRID.observe(batch))[name], expected), name
    assert np.array_equal(symmetry.mask(GRID.action_masks(batch)), GRID.action_masks(changed))

    actions = GRID.to_actions(batch, moves)
    laying = (actions >= 0) & np.isin(batch.tables["phase"], (2, 3))
    batch.step(moves, skip=~laying)
    changed.step(GRID.to_moves(changed, symmetry.action(actions)), skip=~laying)
    assert laying.sum() > 50
    assert np.array_equal(transformed(batch, orientation, shift).seats["cells"], changed.seats["cells"])
