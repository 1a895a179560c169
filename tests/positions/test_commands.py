"""The commands that take a position, or the record of a game that starts from one."""

import json
from pathlib import Path

import pytest

from ink_agents.report.phrases import percent
from ink_env import Game
from tests.helpers import SAMPLES, play_randomly

POSITION, RECORD = str(SAMPLES / "position-1.json"), str(SAMPLES / "records-3.jsonl")
ADVISE = "advise --agent champion@100"


def test_the_advice_is_legal_lines_best_first_however_the_file_was_saved(ink):
    text = Path(POSITION).read_text()
    Path("typed.json").write_bytes(text.replace("\n", "\r\n\r\n").encode("utf-16"))
    lines = ink(f"{ADVISE} --json", POSITION).json["lines"]
    assert lines == ink(f"{ADVISE} --json typed.json").json["lines"]
    chances = [line["chance"] for line in lines]
    assert len(lines) > 1 and chances == sorted(chances, reverse=True)
    for line in lines:
        game = Game.from_position(json.loads(text))
        for move in line["moves"]:
            game.play(move)
    assert f"1. {'; '.join(lines[0]['moves'])}  ({percent(chances[0])} to win)" in ink(ADVISE, POSITION).out


def test_an_estimated_chance_is_not_rounded_to_a_certainty(ink):
    Path("easy.json").write_text(json.dumps(Game(7, "principiante").position()))
    shown = ink(ADVISE, "easy.json").out
    assert "(>99% to win)" in shown and "100%" not in shown
    chances = 0, 0.004, 0.01, 0.42, 0.996, 1, None
    assert [*map(percent, chances)] == ["0%", "<1%", "1%", "42%", ">99%", "100%", "–"]
    assert [percent(chance, 1) for chance in (0.0004, 0.996, 0.9996)] == ["<0.1%", "99.6%", ">99.9%"]


def test_a_table_and_a_record_get_advice_too(ink):
    game = play_randomly(Game(1, players=3), moves=12)
    Path("record.json").write_text(json.dumps(game.record()))
    (line,) = ink(f"{ADVISE} --json --lines 1 record.json").json["lines"]
    assert line["moves"][0] in game.legal_moves() and line["chance"] is None


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "must hold one position, and it has none"),
        ("{}\n{}", "it has more"),
        (
            Path(POSITION).read_text().replace('"turn": 6', '"turn": 14'),
            "p.json: turn: this game has only 13",
        ),
        (Path(RECORD).read_text(), "the game is over"),
    ],
    ids=["empty", "two", "faulty", "over"],
)
def test_a_file_without_a_position_to_play_is_refused(ink, text, message):
    Path("p.json").write_text(text)
    assert message in ink("advise p.json", status=2).err


def test_a_game_from_a_position_is_replayed_and_analysed(ink):
    moves = json.loads(Path(RECORD).read_text())["moves"]
    assert f"> Turn 6: {moves[0]}" in ink("replay --brief", RECORD).out
    (game,) = ink("analyse --effort 50 --json --report r.html", RECORD).json["games"]
    assert [move["move"] for move in game["moves"]] == moves and game["moves"][0]["turn"] == 6


def test_a_game_that_starts_from_its_end_is_not_analysed(ink):
    Path("over.jsonl").write_text(json.dumps(Game.from_position(play_randomly(Game(0)).position()).record()))
    assert "no move to analyse" in ink("analyse over.jsonl", status=2).err
