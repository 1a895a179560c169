import pytest

from tests.helpers import BLANK, next_turn, offered, painted, play, prepared_game


def sites(game):
    return {placement.split()[0] for placement in offered(game, "place")}


def test_a_tile_goes_beside_another_flush_or_offset_by_one_in_eight_orientations():
    game = play(prepared_game(), "take 1")
    around = {f"{r},{c}" for far in (-2, 2) for near in (-1, 0, 1) for r, c in [(far, near), (near, far)]}
    assert sorted(game.legal_moves()) == sorted(f"place {at} {o}" for at in around for o in range(8))


def test_a_tile_overlaps_nothing_and_a_corner_is_no_contact():
    game = painted(
        """
        G. G. -- --
        G. G. G. G.
        -- -- G. G.
        """
    )
    found = sites(play(next_turn(game), "take 2"))
    assert {"-1,2", "2,0", "3,1", "-1,3"} <= found
    assert not {"0,2", "2,1", "-2,2", "3,4"} & found
    assert len(found) == 16


@pytest.mark.parametrize(
    ("orientation", "reads"),
    list(enumerate(["0123", "2031", "3210", "1302", "1032", "3120", "2301", "0213"])),
)
def test_an_orientation_puts_the_cells_in_the_order_of_the_table(orientation, reads):
    for cell in range(4):
        tile = " ".join("G." if index == cell else "R." for index in range(4))
        game = prepared_game([tile] * 9, players=2, start="Y. Y. Y. Y.", x_tokens="G" * 15)
        play(game, "take 1", f"place 0,2 {orientation}", "pass", "cross")
        green = set.intersection(*(set(pair.split()) for pair in offered(game, "cover")))
        assert green == {["0,2", "0,3", "1,2", "1,3"][reads.index(str(cell))]}


def test_a_bridge_turns_with_its_tile():
    game = prepared_game(["P3 G. G. P. nw-se"] * 9, players=2, start="Y. Y. Y. P.")
    assert offered(play(game, "take 1", "place 0,2 1"), "complete") == {"0,3 palette", "0,3 wild"}


def test_rows_and_columns_may_be_negative():
    game = prepared_game(["G3 G. G. G."] * 9, players=2)
    assert offered(play(game, "take 1", "place -2,-1 0"), "complete") == {"-2,-1 wild"}


def test_a_painting_of_32_tiles_takes_no_more():
    # One turn draws tile after tile, since every tile's 4 is complete at once.
    game = prepared_game(
        ["P4 P. P. P."] * 99, start=BLANK, bonus="draw_tile", x_tokens="Y" * 15, wild_bottles=60
    )
    play(game, "take 1")
    for tile in range(1, 32):
        play(game, f"place 0,{2 * tile} 0", f"complete 0,{2 * tile} wild")
        if tile < 31:
            game.play("draw")
    assert (game.turn, game.legal_moves()) == (2, ["pass"])
