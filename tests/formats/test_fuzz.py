"""Whatever a reader is given, it returns something sound or raises a short InkError.

HYPOTHESIS_PROFILE=deep runs many more examples, unseeded.
"""

import contextlib
import copy
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ink_env import Game, IllegalMove, InkError, load_components
from ink_env.notation.tiles import format_tile, parse_tile
from ink_env.records import parse_record, read_records
from ink_env.storage.files import parse_toml, read_text
from tests.helpers import SAMPLES, play_randomly

BOX = (SAMPLES / "components-1.toml").read_bytes()
LINES = (SAMPLES / "records-1.jsonl").read_bytes()
RECORD = json.loads(LINES.splitlines()[-1]) | {"moves": []}  # it carries its components

CELLS = st.builds(str.__add__, st.sampled_from("PBGYRpbß"), st.sampled_from(".oO34567"))
TILES = st.lists(CELLS, min_size=4, max_size=4).map(" ".join)
TILES |= st.builds("{} {}".format, TILES, st.sampled_from(["nw-se", "NE-SW", "P.", ""]))
NUMBERS = st.integers(-2, 260) | st.sampled_from([2**31, 2**64, 1000, 999])
VALUES = st.recursive(
    st.none() | st.booleans() | NUMBERS | st.floats() | st.text(max_size=8) | TILES,
    lambda inner: (
        st.lists(inner, max_size=4) | st.dictionaries(st.text("PB37x", max_size=2), inner, max_size=3)
    ),
    max_leaves=5,
)
WORDS = st.sampled_from(["wild", "black", "P", "", "²", "٣", ",", "1,", "9" * 30 + ",0"]) | NUMBERS.map(str)
WORDS |= st.builds("{},{}".format, st.integers(-4, 4), st.integers(-4, 4))
VERBS = st.sampled_from(["take", "place", "cover", "complete", "play", "square", "donate", "pick", "pass"])
MOVES = st.builds(lambda verb, words: " ".join([verb, *words]), VERBS, st.lists(WORDS, max_size=3))
SYNTAX = [
    b"[",
    b"]",
    b"[[a]]\n",
    b"{",
    b"}",
    b'"',
    b"'",
    b'"""',
    b",",
    b".",
    b"=",
    b"\n",
    b"\\",
    b"#",
    b"9",
    b"",
]


@st.composite
def damaged(draw, data):
    """`data` with a few short stretches replaced."""
    for _ in range(draw(st.integers(1, 3))):
        start = draw(st.randoms(use_true_random=False)).randrange(len(data))
        patch = draw(st.sampled_from(SYNTAX) | st.binary(max_size=3))
        data = data[:start] + patch + data[start + draw(st.integers(0, 3)) :]
    return data


@st.composite
def altered(draw, value):
    """`value` with one part, at any depth, replaced or dropped."""
    if not isinstance(value, dict | list) or not value or draw(st.integers(0, 7)) == 7:
        return draw(VALUES)
    value = copy.copy(value)
    key = draw(st.sampled_from(list(value) if isinstance(value, dict) else range(len(value))))
    if draw(st.integers(0, 7)) == 7:
        del value[key]
    else:
        value[key] = draw(altered(value[key]))
    return value


@contextlib.contextmanager
def refused_politely(naming=""):
    try:
        yield
    except InkError as error:
        assert naming in str(error)
        assert all(len(line) < 600 and line.isprintable() for line in str(error).split("\n"))


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("fuzz") / "input"


@given(TILES | st.text() | VALUES)
def test_a_tile_is_refused_or_survives_writing(text):
    with refused_politely("tile"):
        face = parse_tile(text)
        assert format_tile(face).lower().split() == text.lower().split()


@given(st.integers(0, 30), MOVES | st.text() | VALUES)
def test_a_move_is_refused_without_a_trace_or_was_listed(moves_before, move):
    game = play_randomly(Game(seed=moves_before, players=2), moves=moves_before)
    legal, before = game.legal_moves(), game.observe().tobytes()
    try:
        game.play(move)
    except IllegalMove:
        assert game.observe().tobytes() == before
    else:
        assert game.record()["moves"][-1] in legal


@given(altered(RECORD))
def test_an_altered_record_is_refused_or_plays_to_its_end(record):
    with refused_politely():
        game = play_randomly(Game.from_record(record))
        assert game.over
        assert parse_record(game.record()).deal == parse_record(record).deal


@given(data=damaged(BOX) | st.binary(max_size=40))
def test_a_damaged_components_file_is_refused_or_plays(path, data):
    path.write_bytes(data)
    with refused_politely(str(path)):
        assert isinstance(parse_toml(read_text(path), str(path)), dict)
        assert play_randomly(Game(seed=0, components=load_components(path))).over


@given(data=damaged(LINES) | st.binary(max_size=40))
def test_a_damaged_records_file_is_refused_or_replays(path, data):
    path.write_bytes(data)
    with refused_politely(f"{path}, line "):
        for _, record in read_records(path):
            with refused_politely():
                assert len(Game.from_record(record).record()["moves"]) == len(record["moves"])
