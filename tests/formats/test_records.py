import json

import pytest

from ink_env import Game, InkError, load_components
from ink_env.limits import MAX_MOVES, MAX_RECORD_CHARACTERS
from ink_env.records import parse_record, read_records
from tests.helpers import BLANK, SAMPLES, prepared_record

RECORD = prepared_record([BLANK] * 3, moves=["take 2", "place 0,2 4"])
LINE = json.dumps(RECORD)


def read(tmp_path, text, encoding="utf-8"):
    """The records before any error, and the error's text."""
    (tmp_path / "games.jsonl").write_bytes(text if isinstance(text, bytes) else text.encode(encoding))
    found = []
    try:
        for item in read_records(tmp_path / "games.jsonl"):
            found.append(item)
    except InkError as error:
        return found, str(error)
    return found, None


def test_the_samples_of_format_1_still_replay_to_their_results():
    records = [record for _, record in read_records(SAMPLES / "records-1.jsonl")]
    assert [record["players"] for record in records] == [1, 1, 3]
    for record in records:
        game = Game.from_record(record)
        assert (game.winners, game.bottles_left) == (record["winners"], record["bottles_left"])
        assert parse_record(record).to_dict() == record


def test_a_loosely_typed_record_is_written_plainly():
    deal = {"start": ["po bo GO y."], "palettes": ["bp"], "x_tokens": "pbgyr pbgyr pbgyr"}
    loose = RECORD | {"level": "Beginner", "deal": RECORD["deal"] | deal, "moves": ["TAKE 2", "place 0, 2 4"]}
    assert Game.from_record(loose).record() == RECORD


def test_whole_numbers_may_have_a_decimal_point():
    assert Game.from_record(json.loads(LINE, parse_int=float)).record() == RECORD


def test_only_other_components_are_carried_and_they_keep_their_fingerprint():
    box = load_components(SAMPLES / "components-1.toml")
    record = json.loads(json.dumps(Game(seed=0, components=box).record()))
    assert Game.from_record(record).components == box
    assert "components" not in Game(seed=0).record()


@pytest.mark.parametrize(
    ("change", "why"),
    [
        ({"format": "1"}, "format: must be the number 1 to 3, not '1'"),
        ({"format": 4, "players": 9}, "^record: format: this release reads format 1 to 3, not 4"),
        ({"players": 5}, "players: must be a whole number from 1 to 4"),
        ({"players": 1.5}, "players: must be a whole number"),
        ({"players": True}, "players: must be a whole number"),
        ({"players": 2}, "level: only a solo game"),
        ({"level": "hard"}, "level: unknown level 'hard'"),
        ({"moves": "take 1"}, "moves: must be a list"),
        ({"moves": ["pass", 3]}, r"moves\[1\]: must be text"),
        ({"moves": ["pass"] * (MAX_MOVES + 1)}, "0 to 10,000, not 10,001"),
        ({"deal": []}, "deal: must be a table"),
        ({"components": "box.toml"}, "components: must be a table"),
        ({"components": {"format": 1}}, "components.tiles: missing"),
        ({"start": []}, "deal.start: the list's length must be 1, not 0"),
        ({"bag": [BLANK] * 251}, "deal.bag: .*0 to 250"),
        ({"bag": [BLANK, "P8 P. P. P."]}, r"deal.bag\[1\]: tile 'P8"),
        ({"cards": [2, 1, 7, 8]}, "ascending"),
        ({"cards": [1, 1, 7, 8]}, "given twice"),
        ({"cards": [1, 2, 7, 13]}, "no bonus card 13"),
        ({"cards": [1, 2, 7, 9]}, "card 9 .* left out of the solo game"),
        ({"x_tokens": "PBGYR"}, "x_tokens: must be 15 of the letters"),
        ({"xx_tokens": "PBGYRPBGYZ"}, "xx_tokens: must be 10 of the letters"),
        ({"bags": []}, "did you mean 'bag'"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_faulty_record_names_the_place_and_the_cause(change, why):
    if next(iter(change)) not in [*RECORD, "components"]:
        change = {"deal": RECORD["deal"] | change}
    with pytest.raises(InkError, match=why):
        parse_record(RECORD | change)


def test_no_palette_card_is_dealt_twice():
    with pytest.raises(InkError, match=r"palettes\[1\]: 'BP' is given twice"):
        parse_record(prepared_record(players=2, palettes=["PB", "BP"]))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le"])
def test_boms_line_ends_and_blank_lines_do_not_matter(tmp_path, encoding):
    text = f"\ufeff\r\n  {LINE} \r\n\r\n\ufeff{LINE}"
    assert read(tmp_path, text, encoding) == ([(2, RECORD), (4, RECORD)], None)


def test_pretty_printed_records_are_read(tmp_path):
    pretty = json.dumps(RECORD | {"note": '}] "['}, indent=2) + "\n"
    found, error = read(tmp_path, pretty * 2)
    assert ([line for line, _ in found], error) == ([1, 1 + pretty.count("\n")], None)
    assert found[0][1] == json.loads(pretty)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le"])
def test_a_file_cut_off_anywhere_yields_its_whole_games_and_names_the_line(tmp_path, encoding):
    whole = f"{LINE}\n{LINE}\n".encode(encoding)
    last = '{"format": 1, "agent": "añ\\u00f1o", "p": [-0.5e-3, true, null], "deal": {}}'.encode(encoding)
    for size in range(1, len(last)):
        found, error = read(tmp_path, whole + last[:size])
        assert len(found) == 2
        assert "games.jsonl, line 3: the record is cut off" in error, last[:size]


@pytest.mark.parametrize(
    ("text", "why"),
    [
        (LINE[:-9] + "\n" + LINE, "cut off"),
        (LINE + LINE, "Extra data at line 2"),
        (LINE.replace('"', "'"), "not valid JSON"),
        (f"[{LINE}]", "one JSON object on each line"),
        ('{"a": 1, "a": 2}', "'a' is given twice"),
        ('{"a": NaN}', "NaN"),
        ('{"a": ' + "9" * 5000 + "}", "too many digits"),
        ('{"a": ' + "[" * 100_000, "nesting"),
        ('{"a": "' + "x" * MAX_RECORD_CHARACTERS, "limited to"),
        ('{"a": "\0"}', "not UTF-8"),
    ],
    ids=lambda value: value[:20] if "\0" not in value else "NUL",
)
def test_a_broken_line_is_named(tmp_path, text, why):
    found, error = read(tmp_path, f"{LINE}\n{text}\n")
    assert found == [(1, RECORD)]
    assert "games.jsonl, line 2: " in error
    assert why in error


def test_a_broken_first_line_is_named_however_long_the_file(tmp_path):
    found, error = read(tmp_path, LINE[:-2] + "\n" + f"{LINE}\n" * 20_000)
    assert (found, "line 1: the record is cut off" in error) == ([], True)
