from tests.helpers import BLANK, next_turn, offered, painted, play, prepared_game

TURN = ["take 1", "place 0,2 0"]


def short_race(start, **options):
    """A game in which each player has two bottles, both wild."""
    return prepared_game(players=len(start), start=start, palette_bottles=0, wild_bottles=2, **options)


def test_players_move_in_order_and_the_turn_counts_rounds():
    game = prepared_game(players=3)
    order = [(game.player, game.turn, game.play("pass"))[:2] for _ in range(4)]
    assert order == [(0, 1), (1, 1), (2, 1), (0, 2)]


def test_the_round_is_finished_after_a_player_runs_out_and_the_fewest_bottles_win():
    game = short_race([BLANK, "G3 Go G. G.", "G3 G. G. G."])
    play(game, "pass", *TURN, "complete 0,0 wild")
    assert (game.over, list(game.winners), game.player) == (False, [], 2)
    play(game, *TURN, "complete 0,0 wild")
    assert (game.over, list(game.winners), list(game.bottles_left)) == (True, [1], [2, 0, 1])


def test_a_remaining_tie_is_shared():
    game = short_race(["G3 Go G. G."] * 2)
    assert list(play(game, *[*TURN, "complete 0,0 wild"] * 2).winners) == [0, 1]


def test_black_bottles_break_a_tie_and_count_even_if_removed():
    game = short_race(["G3 Go G. G."] * 2, bag=["Y4 Y. Y. Y.", "Y4 Yo Y. Y.", BLANK], bonus="remove_bottle")
    play(game, "take 1", "place 0,2 0", "complete 0,0 wild", "complete 0,2 black", "skip")
    play(game, "take 2", "place 0,2 0", "complete 0,0 wild", "complete 0,2 black")
    assert offered(game, "remove") == {"0,1", "0,3"}
    assert list(play(game, "remove 0,3").winners) == [1]


def test_black_bottles_need_both_reserves_empty():
    game = painted(
        """
        G3 Go G. R.
        Y3 Y. Y. R.
        """,
        palette_bottles=1,
        wild_bottles=2,
    )
    assert play(game, "complete 0,0 wild").player == 1


def test_black_bottles_never_finish_a_completion_begun_from_a_reserve():
    game = short_race(["G4 Go Go Go"] * 2, bonus="remove_bottle")
    play(game, *TURN, "complete 0,0 wild", "fill 1,1")
    assert offered(game, "remove") == {"1,1"}


def test_donating_the_last_bottle_ends_the_game_with_the_round():
    game = short_race(["G4 G. G. G."] * 2, bag=["Ro R. R. R."] * 9, bonus="donate_bottle")
    play(game, *TURN, "complete 0,0 wild", "donate 2 0 wild", "pass")
    assert list(game.winners) == [0]


def test_the_game_ends_with_the_round_that_leaves_no_tile():
    game = play(prepared_game([BLANK], players=2), *TURN)
    assert not game.over
    assert list(play(game, "pass").winners) == [0, 1]


def test_a_reserved_tile_keeps_the_game_going():
    game = prepared_game([BLANK] * 2, players=2, start="G4 G. G. G.", bonus="reserve_tile")
    play(game, *TURN, "complete 0,0 wild", "reserve 2", "pass", "play 1", "place 0,4 0")
    assert list(play(game, "pass").winners) == [0]


def test_the_game_ends_with_the_round_in_which_a_painting_has_32_tiles():
    game = prepared_game(players=2, start=BLANK, x_tokens="Y" * 15, xx_tokens="Y" * 10)
    for tile in range(1, 32):
        play(next_turn(game), *["cross"] * (tile > 1), "take 1", f"place 0,{2 * tile} 0")
    assert not game.over
    assert play(game, "pass").over


def test_the_game_ends_with_round_40():
    game = play(prepared_game(players=2), *["pass"] * 79)
    assert (game.turn, game.over) == (40, False)
    assert list(play(game, "pass").winners) == [0, 1]
