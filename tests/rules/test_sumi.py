import pytest

from ink_env import Game
from tests.helpers import BLANK, offered, play, prepared_game


def against_sumi(wheel, deck, **options):
    """A solo game after Sumi's first turn. The starting tile lets `bottles_on` look at a quill."""
    return prepared_game(
        [*wheel, *[BLANK] * 30],
        start="Y4 Y. Y. Y.",
        x_tokens=("Y" + deck).ljust(15, "Y"),
        **{"bonus": "colour_square"} | options,
    )


def bottles_on(game, quill):
    """The covered cells of a quill's tile: those that would not be offered a square."""
    trial = play(game.copy(), f"take {quill}", "place 0,2 0", "complete 0,0 wild")
    free = {square.split()[0] for square in offered(trial, "square")}
    return [cell for cell, at in enumerate(["0,2", "0,3", "1,2", "1,3"]) if at not in free]


def bottles(game):
    return {quill: cells for quill in range(1, 7) if (cells := bottles_on(game, quill))}


def test_sumi_moves_first_to_the_first_spot_of_her_colour():
    game = against_sumi(["Bo P4 P. Go", "P. Po Bo Po", "Po Po Po Po"], "P")
    assert bottles(game) == {2: [1]}


def test_she_wants_spots_on_odd_turns_and_objectives_on_even_ones():
    game = against_sumi(["P4 Po P. P."] * 6, "PPP")
    assert bottles(play(game, "pass", "pass")) == {1: [1], 2: [0], 3: [1]}


def test_she_looks_clockwise_past_start():
    game = against_sumi([BLANK, "B4 B. B. B.", BLANK, "Po B4 B. B."], "PB")
    assert bottles(play(game, "pass")) == {2: [0], 4: [0]}


def test_her_own_quill_comes_last():
    game = against_sumi([BLANK, BLANK, "Po B4 B. B."], "PB")
    assert bottles(play(game, "pass")) == {3: [0, 1]}


def test_she_passes_over_a_cell_that_has_a_bottle():
    game = against_sumi(["Po Po B4 B."], "PBP")
    assert bottles(play(game, "pass", "pass")) == {1: [0, 1, 2]}


def test_without_a_match_she_discards_the_next_quills_tile():
    game = prepared_game([BLANK] * 6)
    assert offered(game, "take") == set("23456")
    assert offered(play(game, "pass"), "take") == set("3456")


def test_a_discarded_tile_is_replaced_before_the_player_moves():
    game = prepared_game([*[BLANK] * 6, "G3 G. G. G."])
    assert offered(play(game, "take 1", "place 0,2 0"), "complete") == {"0,2 wild"}


def test_she_steps_onto_an_empty_quill_and_discards_nothing():
    game = prepared_game([BLANK] * 6, moves=["take 2", "place 0,2 0"])
    assert offered(game, "take") == set("3456")
    assert offered(play(game, "pass"), "take") == set("456")


def test_her_upright_bottle_can_be_removed_and_her_inverted_one_cannot():
    game = against_sumi(["Po B4 B. B."], "PB", bonus="remove_bottle")
    play(game, "pass", "pass")  # on her third turn she discards quill 2
    play(game, "take 1", "place 0,2 0", "complete 0,0 wild")
    assert offered(game, "remove") == {"0,2"}


@pytest.mark.parametrize(
    ("level", "alias", "turns"),
    [
        ("principiante", "beginner", 14),
        ("novel", "novice", 13),
        ("experimentado", "experienced", 12),
        ("experto", "expert", 11),
        ("maestro", "master", 10),
    ],
)
def test_the_player_loses_when_the_levels_last_turn_ends(level, alias, turns):
    game = play(Game(seed=1, level=alias), *["pass"] * (turns - 1))
    assert (game.turn, game.over, game.record()["level"]) == (turns, False, level)
    game.play("pass")
    assert (game.over, list(game.winners), game.legal_moves()) == (True, [], [])


def test_the_player_wins_the_moment_both_reserves_are_empty_even_on_the_last_turn():
    game = prepared_game(
        level="maestro", start="G4 Go G. G.", palette_bottles=0, wild_bottles=2, bonus="draw_tile"
    )
    play(game, *["pass"] * 9, "take 1", "place 0,2 0", "complete 0,0 wild")
    assert (game.over, list(game.winners), game.legal_moves()) == (True, [0], [])


def test_spots_are_asked_even_when_the_win_is_certain():
    game = prepared_game(start="G3 Go Go G.", palette_bottles=0, wild_bottles=2)
    play(game, "take 1", "place 0,2 0", "complete 0,0 wild")
    assert not game.over
    assert list(play(game, "fill 1,0").winners) == [0]
