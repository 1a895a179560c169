from ink_env import Game
from ink_env.render import to_text
from tests.helpers import painted, play, play_randomly, prepared_game


def test_the_painting_is_shown_with_the_coordinates_of_the_moves():
    game = prepared_game(["B4 Go Po Bo nw-se"] * 20, start="P3 Po Po Y.", x_tokens="Y" * 15)
    play(game, "take 1", "place -1,-2 1", "complete 0,0 wild")
    painting = """
       -2  -1   0   1
   -1  Po/ B4
    0  Bo/ Go  Pv  P^
    1          P^  Y.
"""
    assert painting in to_text(game)
    assert "12 palette (PB) and 9 wild" in to_text(game)


def test_a_token_is_shown_in_hand_and_then_on_the_painting():
    game = play(prepared_game(x_tokens="Y" * 15), "take 1", "place 0,2 0", "cross")
    assert "an X token of colour Y" in to_text(game)
    assert "    1  ##  ##  R.  R." in to_text(play(game, "cover 1,0 1,1"))


def test_reserved_tiles_are_shown_with_the_move_that_plays_them():
    game = painted("P4 Po P. P.\nR. R. R. R.", bonus="reserve_tile", then=["G7 Go Y. Y."] * 9)
    assert "Reserved\n  play 1\n  G7 Go\n  Y. Y." in to_text(play(game, "complete 0,0 wild", "reserve 3"))


def test_text_is_ascii_and_tells_nothing_of_the_hidden_order():
    for players in (1, 2, 4):
        game = Game(players, players=players)
        while not game.over:
            text = to_text(play_randomly(game, moves=3))
            assert text.isascii()
            assert text == to_text(game.redrawn(9))
        assert "win" in text.splitlines()[0]
