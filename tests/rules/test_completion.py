import pytest

from tests.helpers import next_turn, offered, painted, play


def completable(game):
    return {completion.split()[0] for completion in offered(game, "complete")}


def test_an_area_must_have_as_many_cells_as_the_number():
    game = painted(
        """
        G4 G. Go G.
        Y5 Y. Yo Y.
        """
    )
    assert set(game.legal_moves()) == {"complete 0,0 wild", "done"}


def test_cells_that_meet_at_a_corner_are_not_joined():
    game = painted(
        """
        G3 G. Y. Y.
        Y. Y. G. G.
        """
    )
    assert game.player == 1


def test_a_bridge_joins_opposite_corners():
    game = painted(
        """
        G3 Y. R. R.
        Y. G. G. R.
        """,
        bridges={"0,0": "nw-se"},
    )
    assert completable(game) == {"0,0"}


def test_a_bridge_between_two_colours_joins_nothing():
    game = painted(
        """
        G3 Y. R. R.
        Y. B. B. R.
        """,
        bridges={"0,0": "nw-se"},
    )
    assert game.player == 1


def test_a_bottle_on_one_end_closes_a_bridge():
    game = painted(
        """
        G3 G. Go Y. Y. Y.
        Y. Y. Y. G. G3 Y.
        """,
        bridges={"0,2": "nw-se"},
    )
    assert completable(game) == {"0,0", "1,4"}
    assert play(game, "complete 0,0 wild").player == 1


def test_a_bottle_splits_an_area():
    game = painted(
        """
        G3 G. Go G. G. G3
        Y. Y. Y. Y. Y. Y.
        """
    )
    assert completable(play(game.copy(), "complete 0,0 wild")) == {"0,5"}  # three cells remain
    assert play(game, "complete 0,5 wild").player == 1  # two remain


def test_a_completion_fills_the_objective_and_every_spot_of_its_area():
    game = painted(
        """
        G3 Go Go Yo
        Go G. Yo Go
        """
    )
    assert list(play(game, "complete 0,0 wild").bottles_left) == [24 - 4, 24]


def test_the_spots_are_those_of_the_area_before_the_objective_split_it():
    game = painted(
        """
        Go G3 Go Y.
        Y. Y. Y. Y.
        """
    )
    assert game.bottles_left[0] - play(game.copy(), "complete 0,1 wild").bottles_left[0] == 3


def test_another_objective_in_the_area_gets_no_bottle():
    game = painted(
        """
        G3 G. G. G3
        Y. Y. Y. Y.
        """
    )
    play(game, "complete 0,0 wild")
    assert (game.bottles_left[0], completable(game)) == (23, {"0,3"})
    assert play(game, "complete 0,3 wild").bottles_left[0] == 22


def test_a_declined_objective_can_be_completed_after_any_later_tile():
    game = painted(
        """
        G3 G. G. Y.
        Y. Y. Y. Y.
        """
    )
    play(game, "done", "pass", "take 2", "place 0,4 0")
    assert completable(game) == {"0,0"}


def test_a_pass_completes_nothing():
    game = painted(
        """
        G3 G. G. Y.
        Y. Y. Y. Y.
        """
    )
    assert play(game, "done", "pass", "pass").player == 1


@pytest.mark.parametrize(
    ("bottles", "completions"),
    [
        ({}, {"0,0 palette", "0,0 wild", "1,0 wild"}),
        ({"wild_bottles": 0}, {"0,0 palette"}),
        ({"palette_bottles": 0}, {"0,0 wild", "1,0 wild"}),
    ],
)
def test_a_reserve_must_have_a_bottle_and_palette_bottles_need_their_colour(bottles, completions):
    game = painted(
        """
        B3 B. B. Y.
        G3 G. G. Y.
        """,
        palettes=["PB", "GY"],
        **bottles,
    )
    assert offered(game, "complete") == completions


FOUR_SPOTS = """
    P3 Po Po Y.
    Po Po Y. Y.
    """


def test_a_short_reserve_is_spent_spot_by_spot_and_never_mixed_with_the_other():
    game = play(painted(FOUR_SPOTS, palette_bottles=3), "complete 0,0 palette")
    assert set(game.legal_moves()) == {"fill 0,1", "fill 0,2", "fill 1,0", "fill 1,1"}
    assert set(play(game, "fill 0,1").legal_moves()) == {"fill 0,2", "fill 1,0", "fill 1,1"}
    play(game, "fill 1,1")
    assert (game.player, game.bottles_left[0]) == (1, 12)


@pytest.mark.parametrize("bottles", [1, 5])
def test_no_spot_is_asked_when_the_reserve_covers_none_or_all(bottles):
    game = play(painted(FOUR_SPOTS, palette_bottles=bottles), "complete 0,0 palette")
    assert (game.player, game.bottles_left[0]) == (1, 12)


@pytest.mark.parametrize(("number", "verb"), [(4, "remove"), (5, "square"), (6, "spot"), (7, "draw")])
def test_the_card_under_the_number_is_offered(number, verb):
    game = painted(
        f"""
        G{number} Go G. G.
        G. G. G. G.
        """,
        cards=[1, 3, 8, 11],
    )
    play(game, "complete 0,0 wild")
    assert {move.split()[0] for move in game.legal_moves()} == {verb, "skip"}


def test_a_3_has_no_bonus():
    game = play(painted(FOUR_SPOTS, bonus="colour_square"), "complete 0,0 wild")
    assert game.player == 1


def test_completing_goes_on_after_a_bonus():
    game = painted(
        """
        G4 G. G. G.
        Y3 Y. Y. R.
        """,
        bonus="draw_tile",
    )
    play(game, "complete 0,0 wild", "skip")
    assert set(game.legal_moves()) == {"complete 1,0 wild", "done"}
    assert next_turn(game).turn == 2
