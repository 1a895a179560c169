from tests.helpers import BLANK, next_turn, offered, painted, play, prepared_game


def test_the_first_turn_offers_six_quills_and_no_crossing():
    assert set(prepared_game().legal_moves()) == {"pass"} | {f"take {q}" for q in range(1, 7)}


def test_an_inkwell_only_goes_forward():
    game = play(prepared_game(players=2), "take 4", "place 0,2 0", "pass")
    assert set(game.legal_moves()) == {"take 5", "take 6", "cross", "pass"}


def test_inkwells_may_share_a_quill():
    game = play(prepared_game(players=2), "take 4", "place 0,2 0")
    assert game.player == 1
    assert "take 4" in game.legal_moves()


def test_crossing_opens_every_quill_and_leaves_only_take_or_pass():
    game = play(prepared_game(players=2), "take 6", "place 0,2 0", "pass")
    assert set(game.legal_moves()) == {"cross", "pass"}
    play(game, "cross", "cover 0,0 0,1")
    assert set(game.legal_moves()) == {"pass"} | {f"take {q}" for q in range(1, 7)}


def test_a_quill_that_the_bag_cannot_refill_stays_empty():
    game = prepared_game([BLANK] * 3, players=2)
    assert offered(game, "take") == {"1", "2", "3"}
    assert offered(play(game, "take 2", "place 0,2 0"), "take") == {"1", "3"}


def test_the_next_tile_of_the_bag_replaces_the_one_taken():
    game = prepared_game([BLANK] * 6 + ["Y3 Y. Y. Y."], players=2)
    play(game, "take 2", "place 0,2 0", "take 2", "place 0,2 0")
    assert offered(game, "complete") == {"0,2 wild"}


def test_empty_quills_are_refilled_from_1_upwards_when_the_turn_ends():
    game = prepared_game(["G. G. G. G."] * 7, players=2, start="P4 P. P. P.", bonus="reserve_tile")
    play(game, "take 5", "place 0,2 0", "complete 0,0 wild")
    assert offered(game, "reserve") == {"1", "2", "3", "4", "6"}
    assert offered(play(game, "reserve 2"), "take") == {"1", "2", "3", "4", "6"}


def test_passing_turns_two_palette_bottles_wild():
    # With no wild bottles, the green objective has to wait for a pass.
    game = painted(
        """
        G3 Go Go R.
        G. Go R. R.
        """,
        palette_bottles=12,
        wild_bottles=0,
    )
    assert game.player == 1
    play(game, "pass", "pass", "pass", "take 2", "place 2,0 0", "complete 0,0 wild", "fill 0,1")
    assert list(game.bottles_left) == [10, 12]
    assert game.player == 1


def test_passing_turns_the_last_palette_bottle_wild():
    game = prepared_game(players=2, start="P3 P. P. P.", palette_bottles=1)
    play(next_turn(play(game, "pass")), "take 1", "place 0,2 0")
    assert offered(game, "complete") == {"0,0 wild"}
    assert list(game.bottles_left) == [13, 13]


def test_a_pass_is_asked_even_when_it_is_the_only_move():
    assert prepared_game([]).legal_moves() == ["pass"]
