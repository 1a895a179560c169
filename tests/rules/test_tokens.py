import pytest

from tests.helpers import next_turn, offered, painted, play, prepared_game

GREENS = ["G. G. G. G."] * 60


def crossed(picture, **options):
    return play(next_turn(painted(picture, **options)), "cross")


def crossings_that_cover(game, crossings):
    """Let player 0 lay a row of tiles, crossing each turn. Tell which crossings asked for a cover."""
    asked = []
    play(game, "take 6", "place 0,2 0")
    for tile in range(2, crossings + 2):
        play(next_turn(game), "cross")
        covers = sorted(offered(game, "cover"))
        asked.append(bool(covers))
        if covers:
            game.play(f"cover {covers[0]}")
        play(game, "take 6", f"place 0,{2 * tile} 0")
    return asked


def test_an_x_token_needs_one_cell_of_its_colour():
    game = crossed(
        """
        G. P. G. G.
        G. G. G. G.
        """
    )
    assert set(game.legal_moves()) == {"cover 0,0 0,1", "cover 0,1 0,2", "cover 0,1 1,1"}


def test_a_token_with_no_legal_pair_is_discarded():
    game = crossed(
        """
        G. G. G. G.
        G. G. G. G.
        """
    )
    assert "take 1" in game.legal_moves()


def test_a_token_is_asked_even_where_only_one_pair_fits():
    game = painted(
        """
        P. G3 Go Go
        G. Y. Y. Y.
        """
    )
    play(next_turn(play(game, "complete 0,1 wild")), "cross")
    assert game.legal_moves() == ["cover 0,0 1,0"]


def test_a_token_is_a_wall_and_nothing_goes_on_it():
    game = crossed(
        """
        P3 P. Po P.
        G. G. G. G.
        """,
        x_tokens="P" * 15,
    )
    play(game, "cover 0,1 1,1", "take 1", "place 2,0 0")
    assert game.player == 1  # the 3 has an area of one cell
    play(game, "pass", "cross")
    assert offered(game, "cover") == {"0,0 1,0", "0,2 0,3", "0,2 1,2", "0,3 1,3"}


@pytest.mark.parametrize(
    ("start", "covers"),
    [
        ("P. P. Y. Y.", {"0,0 0,1"}),
        ("P. Y. Y. P.", {"0,0 0,1", "0,0 1,0", "0,1 1,1", "1,0 1,1", "1,1 1,2"}),
    ],
    ids=["both cells where it can", "else one"],
)
def test_an_xx_token_lies_on_its_colour(start, covers):
    game = prepared_game(start=start, x_tokens="G" * 15, xx_tokens="P" * 10)
    play(game, "take 1", "place 0,2 0", "cross", "take 1", "place 0,4 0", "cross")
    assert offered(game, "cover") == covers


@pytest.mark.parametrize(("players", "x_tokens"), [(1, 1), (2, 6), (3, 9), (4, 12)])
def test_the_xx_tokens_follow_one_x_token_in_solo_and_three_a_player_at_a_table(players, x_tokens):
    game = prepared_game(players=players, x_tokens="R" * 15, xx_tokens="G" * 10, bag=GREENS)
    assert crossings_that_cover(game, x_tokens + 2) == [False] * x_tokens + [True] * 2


def test_an_empty_queue_costs_nothing():
    game = prepared_game(players=2, x_tokens="G" * 15, xx_tokens="G" * 10, bag=GREENS)
    assert crossings_that_cover(game, 18) == [True] * 16 + [False] * 2
