"""Tiles, levels and moves as people type them."""

import pytest

from ink_env import Game, InkError
from ink_env.levels import level_name
from ink_env.notation.tiles import format_tile, parse_tile
from ink_env.pieces import BRIDGED, COVERED
from tests.helpers import play


def test_a_tile_is_four_cell_codes_with_a_bridge_on_both_ends():
    assert parse_tile("P4 Bo G. R7 ne-sw") == (0x41, 0x12 | BRIDGED, 0x03 | BRIDGED, 0x75)


def test_case_and_spaces_do_not_matter_in_a_tile():
    assert format_tile(parse_tile(" p4  bO\tRO\u00a0p. NW-SE ")) == "P4 Bo Ro P. nw-se"


def test_a_bottle_is_not_part_of_a_tiles_text():
    assert format_tile(cell | COVERED for cell in parse_tile("P4 Bo Ro Po")) == "P4 Bo Ro Po"


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ("", "needs 4 cells"),
        ("P4 Bo Ro nw-se", "needs 4 cells"),
        ("P4 Bo Ro Po nw-se ne-sw", "at most one bridge"),
        ("P4 Bo Ro Po n-s", "a bridge is nw-se or ne-sw"),
        ("X4 Bo Ro Po", "colour of 'X4'"),
        ("P8 B Ro Po", "mark of 'P8'.*mark of 'B'"),
        ("P0 Bo Ro Po", "not a zero"),
        (["P4"], "short text"),
    ],
)
def test_a_faulty_tile_names_its_fault(text, why):
    with pytest.raises(InkError, match=why):
        parse_tile(text)


@pytest.mark.parametrize("text", ["maestro", " MAESTRO\n", "Master"])
def test_a_level_is_read_in_either_language_and_any_case(text):
    assert level_name(text) == "maestro"


def test_an_unknown_level_gets_a_suggestion_and_the_list():
    with pytest.raises(InkError, match=r"'maestor' \(did you mean 'maestro'\?\).*principiante"):
        level_name("maestor")


def test_a_move_is_read_in_any_case_and_spacing_and_written_plainly():
    game = play(Game(seed=0), " TAKE  1 ", "Place 0, 2\t4\r\n")
    assert game.record()["moves"] == ["take 1", "place 0,2 4"]
