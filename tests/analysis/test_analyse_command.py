"""`ink analyse`, its page, and `ink_agents.analyse`."""

import json
from pathlib import Path

import pytest
from scipy import stats

import ink_agents
from ink_agents.analysis import GameAnalysis, MoveAnalysis
from ink_agents.report import write_analysis
from ink_env import Game, InkError
from tests.helpers import SAMPLES, play
from tests.report.test_report import Page

ANALYSE = "analyse games.jsonl --effort 100"


@pytest.fixture
def games(ink):
    ink("rollout heuristic --level maestro --games 3 --out games.jsonl")
    return [json.loads(line) for line in Path("games.jsonl").read_text().splitlines()]


def test_every_key_of_the_document_is_explained(games):
    document = ink_agents.analyse(games[0], effort=100)
    page = (
        (SAMPLES.parents[1] / "docs/analysis.md").read_text(encoding="utf-8").partition("## The document")[2]
    )
    [row], [game] = document["agents"], document["games"]
    for part in (document, document["judge"], row, row["by_kind"][0], row["by_turn"][0]):
        assert not [key for key in part if f"`{key}`" not in page]
    for part, kind in ((game, GameAnalysis), (document["blunders"][0], MoveAnalysis)):
        assert all(f"`{key}`" in page for key in part.keys() - {*kind.__annotations__, *vars(kind)})


def test_the_json_has_every_move_and_totals_that_add_up(ink, games):
    document = ink(f"{ANALYSE} --json").json
    assert document == ink_agents.analyse("games.jsonl", effort=100)
    assert (document["judge"]["name"], document["complete"]) == ("champion@100", True)
    assert [[move["move"] for move in game["moves"]] for game in document["games"]] == [
        record["moves"] for record in games
    ]
    moves = [move for game in document["games"] for move in game["moves"]]
    (row,) = document["agents"]
    assert (row["agent"], row["level"], row["games"]) == ("heuristic", "maestro", 3)
    for parts in ([row], row["by_kind"], row["by_turn"]):
        assert 3 * sum(part["loss"] for part in parts) == pytest.approx(sum(move["loss"] for move in moves))
    for part in row["by_kind"]:
        losses = [
            sum(move["loss"] for move in game["moves"] if move["kind"] == part["kind"])
            for game in document["games"]
        ]
        reach = stats.t.ppf(0.975, 2) * max(stats.sem(losses), 0.05 / 3)
        ends = [max(part["loss"] - reach, 0), part["loss"] + reach]
        assert part["loss_interval"] == pytest.approx(ends, abs=1e-6)
    worst = document["blunders"][0]
    assert worst["loss"] == pytest.approx(max(move["loss"] for move in moves), abs=0.02)
    assert worst["record"]["moves"] == games[worst["game"]]["moves"][: worst["number"] - 1]
    assert ink("analyze games.jsonl --effort 100 --json --game 2").json["games"] == document["games"][2:]


@pytest.mark.slow
def test_workers_change_nothing(ink, games):
    assert ink(f"{ANALYSE} --json --workers 2").out == ink(f"{ANALYSE} --json").out


def test_one_game_shows_its_turning_points_and_many_their_totals(ink, games):
    worst = ink(f"{ANALYSE} --json --game 1").json["blunders"][0]
    one, many = ink(f"{ANALYSE} --game 1 --report one.html").out, ink(f"{ANALYSE} --report many.html").out
    story = f"played {worst['move']}; better was {'; '.join(worst['line'])}"
    assert "Game 1 (heuristic, Maestro, seed 1)" in one and story in one and "champion@100" in one
    assert "heuristic, Maestro: 3 games" in many and "Drafting" in many and "by turn" in many
    assert story in Page(Path("one.html")).texts
    page = Page(Path("many.html"))
    assert "Mistakes by turn" in page.texts and "Mistakes by kind of decision" in "".join(page.texts)
    sources = [image["src"] for image in page.all("img")]
    assert len(sources) == 3 * 8 + 2 and all(source.startswith("data:") for source in sources)
    assert len(set(sources[:3])) == 3 and not page.all("script")


def test_the_games_before_a_bad_record_are_kept_as_whole_json(ink, games):
    games[1]["moves"][4] = "take 9"
    Path("games.jsonl").write_text("\n".join(map(json.dumps, games)))
    ran = ink(f"{ANALYSE} --json --report out.html", status=2)
    assert "games.jsonl, line 2: move 5" in ran.err
    assert (len(ran.json["games"]), ran.json["complete"]) == (1, False)
    assert not Path("out.html").exists()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--game 3", "counted from 0 to 2"),
        ("--game -1", "whole number from 0"),
        ("--effort 0", "effort must be"),
        ("--judge ppo", "cannot judge"),
        ("--report games.jsonl", "also an input"),
    ],
)
def test_bad_options_are_refused(ink, games, options, message):
    ran = ink(f"analyse games.jsonl {options} --json", status=2)
    assert message in ran.err and not ran.out


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (Game(seed=1, players=2), "only solo games"),
        ([], "no games"),
        ([3], "game 0: a game"),
        (3, "give a file"),
    ],
)
def test_what_is_no_solo_game_is_refused(given, message):
    with pytest.raises(InkError, match=message):
        ink_agents.analyse(given)


@pytest.mark.parametrize("count", [1, 2])
@pytest.mark.parametrize("moves", [[], ["pass"]])
def test_short_games_and_odd_names_make_a_page(ink, count, moves):
    name = "<script>\x1b[2J</script>"
    record = play(Game(seed=1, level="maestro"), *moves).record() | {"agents": [name], "seed": "x"}
    write_analysis(ink_agents.analyse([record] * count, effort=100), "out.html")
    page = Page(Path("out.html"))
    assert not page.all("script") and any(name in text for text in page.texts)
    Path("games.jsonl").write_text(f"{json.dumps(record)}\n" * count)
    assert "\x1b" not in ink(ANALYSE).out


@pytest.mark.parametrize("choice", ["", "--game 0"])
def test_games_without_checked_chances_are_reported_in_turns(ink, choice):
    ink("rollout random --env-option bottles=40 --level maestro --games 2 --out games.jsonl")
    text = ink(f"{ANALYSE} {choice} --report page.html").out
    shown = " ".join(Page(Path("page.html")).texts)
    assert "Chance of winning" not in shown and "Points lost" not in text
    assert "better was" in text and "turns lost." in shown
    assert "%" not in text and "have not been checked" in text and "have not been checked" in shown
    (row,) = ink(f"{ANALYSE} {choice} --json").json["agents"]
    assert row["loss"] is row["luck"] is row["loss_interval"] is None and row["turns_lost"] > 1


def test_a_benchmark_without_checked_chances_counts_mistakes_in_turns(ink):
    line = "eval random --env-option bottles=40 --level maestro --games 2 --mistakes 2 --judge champion@100"
    assert "the turns lost in a game" in ink(f"{line} --report page.html").out
    assert "Points lost" not in Page(Path("page.html")).texts


def test_a_stored_document_of_format_2_gives_its_page():
    write_analysis(json.loads((SAMPLES / "analysis-2.json").read_text()), "page.html")
    assert "Game 0. Turn 1, move 1" in Page(Path("page.html")).texts
