import pytest

from tests.helpers import BLANK, next_turn, offered, painted, play, prepared_game


def earned(effect, picture, **options):
    """The position in which the objective at 0,0 has just been completed."""
    return play(painted(picture, bonus=effect, **options), "complete 0,0 wild")


# After the completion, upright bottles stand at 0,1 and 0,2.
TWO_BOTTLES = """
    G4 Go Go G.
    Yo Y5 Y. Bo
    """


@pytest.mark.parametrize(
    "effect",
    [
        "remove_bottle",
        "move_bottles",
        "colour_square",
        "move_tile",
        "reserve_tile",
        "donate_bottle",
        "spot_token",
        "change_number",
        "draw_tile",
        "smudge_opponents",
    ],
)
def test_every_bonus_may_be_declined(effect):
    game = play(earned(effect, TWO_BOTTLES, then=["Ro R. R. R."] * 9), "skip")
    assert (game.player, game.bottles_left[0]) == (1, 21)


class TestRemoveBottle:
    def test_an_upright_bottle_is_discarded_and_its_spot_is_free_again(self):
        game = earned(
            "remove_bottle",
            """
            G4 Go G. G3
            Go Y. Y. Y.
            """,
        )
        assert offered(game, "remove") == {"0,1", "1,0"}
        assert play(game, "remove 0,1").bottles_left[0] == 21
        assert play(game, "complete 0,3 wild").bottles_left[0] == 19

    def test_a_bonus_with_nothing_to_choose_is_not_asked(self):
        game = earned(
            "remove_bottle",
            """
            G4 G. G. G.
            Y. Y. Y. Y.
            """,
        )
        assert game.player == 1


class TestMoveBottles:
    def test_a_lifted_bottle_must_go_to_another_free_spot(self):
        game = earned("move_bottles", TWO_BOTTLES)
        assert set(game.legal_moves()) == {"lift 0,1", "lift 0,2", "convert", "skip"}
        assert set(play(game, "lift 0,1").legal_moves()) == {"drop 1,0", "drop 1,3"}

    def test_two_moves_are_allowed_and_the_second_may_use_the_spot_just_freed(self):
        game = play(earned("move_bottles", TWO_BOTTLES), "lift 0,1", "drop 1,0")
        assert offered(game, "lift") == {"0,2", "1,0"}
        play(game, "lift 0,2", "drop 0,1")
        assert (game.player, game.bottles_left[0]) == (1, 21)

    def test_skip_gives_up_the_second_move(self):
        assert play(earned("move_bottles", TWO_BOTTLES), "convert", "skip").player == 1

    def test_convert_turns_one_palette_bottle_wild_and_lift_needs_a_free_spot(self):
        game = earned(
            "move_bottles",
            """
            G4 Go G. G.
            Y3 Y. Y. R.
            """,
            palette_bottles=1,
            wild_bottles=2,
        )
        assert set(game.legal_moves()) == {"convert", "skip"}
        assert set(play(game, "convert").legal_moves()) == {"complete 1,0 wild", "done"}


class TestColourSquare:
    def test_any_available_cell_may_get_any_colour_even_its_own(self):
        game = earned("colour_square", TWO_BOTTLES)
        cells = ["0,3", "1,0", "1,1", "1,2", "1,3"]
        assert offered(game, "square") == {f"{at} {colour}" for at in cells for colour in "PBGYR"}

    def test_a_spot_becomes_a_plain_cell_of_the_new_colour(self):
        game = earned(
            "colour_square",
            """
            G4 G. G. G.
            Y3 Bo Y. R.
            """,
        )
        assert play(game, "square 1,1 Y", "complete 1,0 wild").bottles_left[0] == 22

    def test_a_square_opens_a_bridge_that_joined_two_colours(self):
        game = earned(
            "colour_square",
            """
            G4 G. Y3 R. R. R.
            G. G. R. B. Y. R.
            """,
            bridges={"0,2": "nw-se"},
        )
        assert offered(play(game, "square 1,3 Y"), "complete") == {"0,2 wild"}

    def test_the_players_share_a_limited_supply(self):
        game = prepared_game(
            players=2,
            start="G4 G. G. G.",
            bonus="colour_square",
            squares_per_colour={"P": 1, "B": 1},
        )
        turn = ["take 1", "place 0,2 0", "complete 0,0 wild"]
        play(game, *turn, "square 0,1 P", *turn)
        assert {square[-1] for square in offered(game, "square")} == {"B"}


class TestMoveTile:
    def test_the_other_tiles_must_stay_connected(self):
        game = earned(
            "move_tile",
            """
            G4 G. Y. Y. R. R.
            G. G. Y. Y. R. R.
            """,
        )
        assert offered(game, "pick") == {"0,0", "0,4"}

    @pytest.mark.parametrize(("last", "free"), [("0,-2", False), ("-1,-3", True)])
    def test_a_tile_needs_an_empty_position_along_a_side(self, last, free):
        game = prepared_game(players=2, start="G4 G. G. G.", bonus="move_tile")
        ring = ["-2,-1", "-2,1", "0,2", "2,1", "2,-1", last]  # all round the starting tile
        for quill, corner in enumerate(ring, 1):
            play(next_turn(game), f"take {quill}", f"place {corner} 0")
        assert ("pick 0,0" in play(game, "complete 0,0 wild").legal_moves()) == free

    @pytest.mark.parametrize(
        ("cover", "picks"), [("cover 0,1 0,2", {"2,0"}), ("cover 0,2 0,3", {"0,2", "2,0"})]
    )
    def test_a_token_across_two_tiles_pins_both(self, cover, picks):
        game = painted(
            """
            G. G. P. P.
            G. G. P. P.
            """,
            then=["Y4 Y. Y. Y."] * 9,
            bonus="move_tile",
        )
        play(next_turn(game), "cross", cover, "take 2", "place 2,0 0", "complete 2,0 wild")
        assert offered(game, "pick") == picks

    def test_a_tile_may_go_back_and_the_starting_tile_moves_without_shifting_coordinates(self):
        game = play(earned("move_tile", TWO_BOTTLES), "pick 0,0")
        assert {"0,0 0", "0,4 7", "-2,3 0"} <= offered(game, "place")
        assert len(game.legal_moves()) == 12 * 8

    def test_bottles_move_with_the_tile_and_the_orientation_is_relative_to_how_it_lay(self):
        game = prepared_game(
            ["G. G4 G. Go"] * 9, players=2, start="R. R. R. R.", bonus="move_tile", x_tokens="G" * 15
        )
        play(game, "take 1", "place 0,2 4", "complete 0,2 wild")  # bottles down the left side
        play(game, "pick 0,2", "place 0,2 1", "pass", "cross")  # turned: along the top
        assert offered(game, "cover") == {"1,1 1,2", "1,2 1,3"}


class TestReserveTile:
    def test_a_reserved_tile_is_played_later_oldest_first_and_the_inkwell_stays(self):
        game = earned(
            "reserve_tile",
            """
            G4 G. Y4 Y.
            G. G. Y. Y.
            """,
            then=["B3 B. B. B.", *[BLANK] * 20],
        )
        play(game, "reserve 2", "complete 0,2 wild", "reserve 6", "pass")
        assert offered(game, "play") == {"1", "2"}
        assert "2,0 wild" in offered(play(game, "play 1", "place 2,0 0"), "complete")
        next_turn(game)
        assert offered(game, "play") == {"1"}
        assert offered(game, "take") == {"2", "3", "4", "5", "6"}

    def test_a_reserved_tile_cannot_be_played_after_crossing(self):
        game = play(earned("reserve_tile", TWO_BOTTLES), "reserve 3", "pass", "cross")
        assert {move.split()[0] for move in game.legal_moves()} == {"take", "pass"}


class TestDonateBottle:
    def test_a_bottle_goes_on_a_free_spot_of_the_wheel_and_palette_needs_the_colour(self):
        game = earned("donate_bottle", TWO_BOTTLES, then=["P. Po Ro R4"])
        assert offered(game, "donate") == {"2 1 palette", "2 1 wild", "2 2 wild"}
        assert play(game, "donate 2 2 wild").bottles_left[0] == 20

    def test_a_donated_bottle_counts_as_the_takers_own(self):
        game = prepared_game(
            [BLANK, "G. Ro R. R."],
            players=2,
            start=["G4 G. G. G.", "G5 G. G. G."],
            bonus=["donate_bottle", "remove_bottle", "remove_bottle", "remove_bottle"],
        )
        play(game, "take 1", "place 0,2 0", "complete 0,0 wild", "donate 2 1 wild")
        play(game, "take 2", "place 0,2 0", "complete 0,0 wild")
        assert offered(game, "remove") == {"0,3"}


class TestSpotToken:
    PICTURE = """
        G4 Go Go G.
        Y3 Y. Y. Bo
        """

    def test_an_available_plain_cell_becomes_a_spot(self):
        game = earned("spot_token", self.PICTURE)
        assert offered(game, "spot") == {"0,3", "1,1", "1,2"}
        assert play(game, "spot 1,1", "complete 1,0 wild").bottles_left[0] == 24 - 3 - 2

    def test_it_is_not_offered_without_a_token(self):
        assert not offered(earned("spot_token", self.PICTURE, spot_tokens=0), "spot")


class TestChangeNumber:
    PICTURE = """
        G4 G. G. G.
        Y7 Y. Y. Y.
        """

    def test_an_objective_gets_another_number_of_the_supply(self):
        game = earned("change_number", self.PICTURE, number_tokens={"3": 1, "5": 1, "7": 1})
        assert offered(game, "number") == {"1,0 3", "1,0 5"}

    def test_the_new_number_decides_the_size_and_the_bonus(self):
        effects = ["draw_tile", "spot_token", "change_number", "spot_token"]
        game = earned(
            effects,
            """
            G6 G. G. G. G. G.
            Y7 Y. Y. Y. R. R.
            """,
        )
        assert "draw" in play(game, "number 1,0 4", "complete 1,0 wild").legal_moves()


class TestDrawTile:
    def test_the_next_tile_of_the_bag_is_placed_at_once(self):
        game = earned("draw_tile", TWO_BOTTLES, then=[*[BLANK] * 5, "B3 B. B. B."])
        assert "skip" not in play(game, "draw").legal_moves()
        assert offered(play(game, "place 2,0 0"), "complete") == {"2,0 palette", "2,0 wild"}

    def test_it_is_not_offered_from_an_empty_bag(self):
        assert earned("draw_tile", TWO_BOTTLES, then=[BLANK] * 5).player == 1


class TestSmudgeOpponents:
    def test_each_opponent_answers_in_turn_from_the_next_player_with_the_next_token(self):
        game = prepared_game(
            players=3,
            start=["P. B. Y. Y.", "G4 G. G. G.", "P. B. Y. Y."],
            bonus="smudge_opponents",
            x_tokens="PBGYR" * 3,
        )
        play(game, "pass", "take 1", "place 0,2 0", "complete 0,0 wild", "smudge")
        assert (game.player, set(game.legal_moves())) == (2, {"cover 0,0 0,1", "cover 0,0 1,0"})
        game.play("cover 0,0 0,1")
        assert (game.player, set(game.legal_moves())) == (0, {"cover 0,0 0,1", "cover 0,1 1,1"})
        game.play("cover 0,0 0,1")
        assert (game.player, game.turn) == (2, 1)

    def test_it_is_offered_only_while_the_queue_has_a_token(self):
        game = prepared_game(
            ["G4 G. G. G."] * 60,
            players=4,
            start=BLANK,
            bonus="smudge_opponents",
            x_tokens="Y" * 15,
            xx_tokens="Y" * 10,
        )
        smudges = 0
        for turn in range(12):
            corner = f"0,{2 + 2 * (turn // 4)}"
            play(game, f"take {1 + turn // 4}", f"place {corner} 0", f"complete {corner} wild")
            if "smudge" in game.legal_moves():
                smudges += 1
                game.play("smudge")
        assert smudges == 8  # 22 tokens, three at a time
