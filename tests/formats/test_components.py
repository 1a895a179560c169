import dataclasses
import pickle
import tomllib
from pathlib import Path

import pytest

from ink_env import Game, InkError, load_components
from ink_env.components import STANDARD_FILE
from ink_env.storage.toml_text import lines_of_values
from ink_env.tile_sets import file_text, generate
from tests import processes
from tests.helpers import SAMPLES, play_randomly

ROOT = Path(__file__).parents[2]
TEXT = STANDARD_FILE.read_text(encoding="utf-8")
STANDARD = load_components()


@pytest.fixture
def edited(tmp_path):
    """Load the standard file with some (old, new) texts replaced."""

    def load(*edits, encoding="utf-8"):
        text = TEXT
        for old, new in edits:
            assert old in text
            text = text.replace(old, new)
        (tmp_path / "box.toml").write_bytes(text.encode(encoding))
        return load_components(tmp_path / "box.toml")

    return load


def line_of(text):
    return TEXT[: TEXT.index(text)].count("\n") + 1


def test_the_sample_of_format_1_still_opens():
    box = load_components(SAMPLES / "components-1.toml")
    assert (box.name, box.palette_bottles, box.wild_bottles, len(box.tiles)) == ("sample", 5, 3, 20)
    assert (box.x_tokens, box.squares, box.number_tokens) == ("PPPPPBBBBGGGYYR", (2, 0, 0, 0, 1), (2,) * 5)
    assert box.palettes == ("PB", "PG", "BG")
    assert box.effect_of(40) == "draw_tile"
    assert box.fingerprint == "125cb738078d"


def test_the_standard_fingerprint_is_fixed_since_weights_store_it():
    assert STANDARD.fingerprint == "a408958e3664"


def test_the_standard_file_is_sound_and_needs_no_pydantic():
    assert load_components(STANDARD_FILE) == STANDARD
    step = "import sys, ink_env; ink_env.Game(bottles=4).record(); assert 'pydantic' not in sys.modules"
    assert processes.python(step).returncode == 0


def test_beside_a_file_named_standard_the_bare_name_is_refused(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert load_components("standard") == STANDARD
    Path("standard").write_text(file_text(0, "richer"), encoding="utf-8")
    with pytest.raises(InkError, match=r"\./standard .* builtin:standard"):
        load_components("standard")
    names = [load_components(each).name for each in ("./standard", Path("standard"), "builtin:standard")]
    assert names == ["richer", "richer", "standard"]


def test_a_file_saved_on_windows_and_typed_loosely_reads_the_same(edited):
    loose = [("P3 P. Bo Go", " p3  P. BO gO"), ('"PB"', '"b p"'), ("draw_tile", " Draw_Tile")]
    assert edited(*loose, ("\n", " \r\n\r\n"), encoding="utf-16") == STANDARD


def test_the_name_and_the_order_of_tiles_change_neither_fingerprint_nor_deal():
    reordered = dataclasses.replace(
        STANDARD,
        name="mine",
        tiles=STANDARD.tiles[::-1],
        starting_tiles=STANDARD.starting_tiles[::-1],
        palettes=STANDARD.palettes[::-1],
    )
    assert reordered.fingerprint == STANDARD.fingerprint
    assert Game(seed=1, components=reordered).record() == Game(seed=1).record()


@pytest.mark.parametrize(
    "edit", [("P3 P. Bo Go", "P3 Po Bo Go"), ("spot_tokens = 14", "spot_tokens = 13"), ("\n11 =", "\n13 =")]
)
def test_any_change_to_the_game_changes_the_fingerprint(edited, edit):
    assert edited(edit).fingerprint != STANDARD.fingerprint


def test_a_name_may_be_in_any_script(edited):
    name = "caja de Iñaki \U0001f469\u200d\U0001f3a8"
    assert edited(('"standard"', f'"{name}"')).name == name


def test_components_can_be_pickled_and_hashed():
    assert {pickle.loads(pickle.dumps(STANDARD)), STANDARD} == {STANDARD}


def test_every_mistake_is_listed_with_its_line(edited):
    edits = [
        ("wild_bottles = 12", "wild_bottles = true"),
        ('"GR"', '"BP"'),
        ("\nx_tokens_per_colour = 3", "\nx_tokens_per_colour = 4"),
        ("7 = 3 }", "8 = 3 }"),
        ("B4 Bo Go G.", "B4 Bo Go"),
        ("R7 Ro Go B.", "R9 Ro Go B."),
        ("draw_tile", "draw_tiles"),
    ]
    with pytest.raises(InkError) as caught:
        edited(*edits)
    heading, *mistakes = str(caught.value).splitlines()
    assert heading.endswith("box.toml: 7 mistakes")
    assert [int(mistake.split()[1][:-1]) for mistake in mistakes] == [
        line_of(old.strip()) for old, _ in edits
    ]


@pytest.mark.parametrize(
    ("edit", "why"),
    [
        ((TEXT, "# nothing"), "the file is empty"),
        (("format = 1", "format = 2"), "reads format 1, not 2; upgrade"),
        (("spot_tokens = 14", ""), "spot_tokens: missing"),
        (("spot_tokens", "spot_token"), "did you mean 'spot_tokens'"),
        (("squares_per_colour", "squares_per_color"), "did you mean 'squares_per_colour'"),
        (("wild_bottles = 12", "wild_bottles = 61"), "from 0 to 60"),
        (("wild_bottles = 12", "wild_bottles = 0x" + "f" * 9000), "a huge number"),
        (("_bottles = 12", "_bottles = 0"), "at least one bottle"),
        (('"PB"', '"PP"'), "two different colours"),
        (("xx_tokens_per_colour = 2", "xx_tokens_per_colour = {P = 9}"), "add up to 10 tokens, not 9"),
        (("squares_per_colour = 4", "squares_per_colour = {P = 1, p = 2}"), "given twice"),
        (('"P3 P. Bo Go",', '"P3 P. Bo Go",' * 200), "1 to 250, not 294"),
        (("\n11 =", "\n1 ="), "red_cards.1: '1' is given twice"),
        (("\n11 =", "".join(f'\n{n} = "draw_tile"' for n in range(20, 300)) + "\n11 ="), "the limit is 250"),
        (("\n11 =", "\n1000 ="), "from 1 to 999"),
        (('\n11 = "draw_tile"', "\nspot_tokens = 3"), "belong above the card tables"),
        (('7 = "colour_square"\n8 = "spot_token"\n9 = "donate_bottle"\n10', "9"), "solo game can use"),
        (('name = "standard"', r'name = "a\u001b[2J"'), "control characters"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_mistake_names_its_cause(edited, edit, why):
    with pytest.raises(InkError, match=why):
        edited(edit)


def test_every_value_of_a_toml_text_has_its_line():
    text = '''a = """x\n[y]"""\nb = [ # ]\n  [1, 2.5],\n  {c = 1, "d".e = []},\n]\n[t.u]\n7 = ","\n'''
    assert tomllib.loads(text)["t"] == {"u": {"7": ","}}
    assert lines_of_values(text) == {
        ("a",): 1,
        ("b",): 3,
        **dict.fromkeys([("b", 0), ("b", 0, 0), ("b", 0, 1)], 4),
        **dict.fromkeys([("b", 1), ("b", 1, "c"), ("b", 1, "d", "e")], 5),
        ("t",): 7,
        ("t", "u"): 7,
        ("t", "u", "7"): 8,
    }


def test_the_tables_of_an_array_are_told_apart():
    lines = lines_of_values("[[stage]]\nx = 1\n[[stage]]\nx = 2\n[stage.more]\ny = 3\n")
    places = [("stage",), ("stage", 0, "x"), ("stage", 1), ("stage", 1, "x"), ("stage", 1, "more", "y")]
    assert [lines[place] for place in places] == [1, 2, 3, 4, 6]


def test_solo_leaves_out_9_and_12_and_whatever_needs_opponents(edited):
    box = edited(('9 = "donate_bottle"', '9 = "draw_tile"\n20 = "donate_bottle"'))
    assert box.cards_for(1)[1] == (7, 8, 10, 11)
    assert box.cards_for(2)[1] == (7, 8, 9, 10, 11, 12, 20)


def test_a_set_seats_no_more_players_than_it_has_palette_cards():
    assert Game(seed=0, players=3, components=SAMPLES / "components-1.toml").bottles_left == [8] * 3
    with pytest.raises(InkError, match="palette cards"):
        Game(seed=0, players=4, components=SAMPLES / "components-1.toml")


@pytest.mark.parametrize(
    "change",
    [
        {"wild_bottles": 200},
        {"tiles": ("P9",)},
        {"squares": (1,) * 6},
        {"x_tokens": "P" * 15 + "Z"},
        {"tiles": 3},
    ],
    ids=str,
)
def test_a_set_changed_in_python_is_checked_too(change):
    with pytest.raises(InkError, match="components"):
        Game(components=dataclasses.replace(STANDARD, **change))


def test_a_set_changed_in_python_may_hold_lists():
    box = load_components(dataclasses.replace(STANDARD, tiles=["p3 p. bo go"]))
    assert box.tiles == ("P3 P. Bo Go",)


def test_the_largest_valid_set_plays():
    box = dataclasses.replace(
        STANDARD,
        palette_bottles=60,
        wild_bottles=60,
        spot_tokens=99,
        tiles=(STANDARD.tiles * 3)[:250],
        starting_tiles=STANDARD.starting_tiles * 50,
        blue_cards=tuple((number, "draw_tile") for number in range(1, 251)),
        red_cards=((998, "spot_token"), (999, "move_tile")),
    )
    game = play_randomly(Game(seed=0, players=4, components=box))
    assert Game.from_record(game.record()).winners == game.winners != []


@pytest.mark.parametrize(("name", "more_spots"), [("sparser", -30), ("richer", 30), ("recoloured", 0)])
def test_the_shipped_sets_are_what_the_generator_writes(name, more_spots):
    path = ROOT / "configs" / "components" / f"{name}.toml"
    assert file_text(0, name) == path.read_text(encoding="utf-8") != file_text(1, name)
    assert "".join(load_components(path).tiles).count("o") - "".join(STANDARD.tiles).count("o") == more_spots
    assert play_randomly(Game(seed=0, components=path)).record()["components"]["name"] == name


def test_generated_sets_are_sound_differ_by_seed_and_favour_no_colour():
    sets = [generate(seed) for seed in range(40)]
    assert len({each.fingerprint for each in sets}) == 40
    assert [load_components(dataclasses.replace(each)) for each in sets] == sets
    assert all(len({"".join(each.tiles).count(f"{colour}o") for colour in "PBGYR"}) == 1 for each in sets)
    assert (sets[7].name, sets[7].fingerprint) == ("mixed-7", "26f8acfabad9")
    with pytest.raises(InkError, match="did you mean 'richer'"):
        generate(0, "richr")
