"""Following a real table, without a browser."""

import json

import pytest

from ink_agents.web.api import Api
from ink_agents.web.real_table.asking import describe_table
from ink_agents.web.real_table.following import Following
from ink_agents.web.real_table.mending import mend
from ink_env import Game, InkError, load_components
from ink_env.tile_sets import generate
from tests.helpers import SAMPLES, play_randomly, prepared_game
from tests.web.table import followed, opening, reveals

WHEEL = [f"tile {tile}" for tile in load_components().tiles[:6]]
OPENING = [*WHEEL, "sumi P"]  # she finds a purple spot
TURN = ["take 1", "place 0,2 0", "done"]


@pytest.fixture(scope="module")
def api():
    return Api(None, [], warm_up=False)


def table(*entries):
    return followed(Game(1)) | {"moves": list(entries)}


def draft_of(api, game):
    return api.draft({"of": "now", "record": game.record()})


@pytest.mark.parametrize(("bonus", "tiles"), [("draw_tile", 95), ("reserve_tile", 95), ("reserve_tile", 14)])
def test_the_position_is_the_engines_after_every_move_even_when_the_bag_runs_out(bonus, tiles):
    bag = ["P4 Po P. P.", "P4 P. Bo P.", "B4 P. Po P."] * 32
    dealt = prepared_game(bag[:tiles], bonus=bonus, start="P. P. P. P.", tiles=bag[:tiles])
    game = dealt.copy()
    record, moves = followed(game), play_randomly(dealt, 1).record()["moves"]
    assert any(move.startswith(bonus.split("_")[0]) for move in moves)
    for move in moves[:-1]:
        record["moves"] += [move, *reveals(game, move)]
        assert Following(record).checked().position() == game.position()


@pytest.mark.slow
def test_nothing_is_shown_that_was_not_entered():
    """Two sets whose unseen tiles differ give the same view, log and question, but for the tiles on offer."""
    game = play_randomly(Game(5, "maestro"))
    record = followed(game)
    drawn = [entry[5:] for entry in record["moves"] if entry.startswith("tile")]
    records = [
        record | {"deal": record["deal"] | {"bag": drawn + [rest] * 9}}
        for rest in ("P3 Po Bo Go", "Y7 Ro Ro Ro")
    ]
    for count in range(len(record["moves"]) + 1):
        entries = record["moves"][:count]
        one, other = (describe_table(Following(each | {"moves": entries}).checked()) for each in records)
        for described in (one, other):
            described.get("question", {}).pop("tiles", None)
        assert one == other
        assert sum(map(bool, one["view"]["wheel"])) <= sum(entry.startswith("tile") for entry in entries)
        assert [line["index"] for line in one["log"] if "index" in line] == list(range(count))


@pytest.mark.parametrize(
    ("entries", "cause"),
    [
        ([*WHEEL[:2], "pass"], "must first be told which tile came to quill 3"),
        ([*WHEEL, "token P"], "must first be told which colour Sumi turned up"),
        ([*OPENING, "sumi B"], "nothing is turned up at this point"),
        ([*OPENING, "done"], "done"),
        ([WHEEL[0], "tile Go Bo P. P3"], "the tile Go Bo P. P3 has come already"),
        (["tile P3 P. Bo"], "needs 4 cells"),
        ([*OPENING, *["pass", "sumi P"] * 3], "every purple X token has been turned up already"),
    ],
)
def test_an_entry_that_cannot_be_right_is_refused_with_the_cause(api, entries, cause):
    assert api.position({"record": table(*entries[:-1]), "table": True})["view"]
    with pytest.raises(InkError, match=cause):
        api.position({"record": table(*entries), "table": True})


def test_a_colour_that_cannot_come_is_not_offered():
    question = describe_table(Following(table(*OPENING, *["pass", "sumi P"] * 2, "pass")))["question"]
    assert [each["colour"] for each in question["colours"]] == list("BGYR")


def test_a_corrected_move_keeps_the_later_entries_and_drops_those_that_went_with_it():
    later = ["sumi B", "pass", "sumi G"]
    old = table(*OPENING, *TURN, "tile R7 R7 R7 R7", *later)
    mended = mend(table(*OPENING, "pass"), old, len(OPENING))
    assert (mended["moves"], mended["cause"]) == ([*OPENING, "pass", *later], None)


def test_a_corrected_placement_does_not_silently_drop_the_completion_that_it_spoils():
    old = table(*OPENING, *TURN[:2])
    completion = Following(old).game().legal_moves()[0]
    old["moves"] += [completion, "tile R7 R7 R7 R7", "sumi B"]
    mended = mend(table(*OPENING, "take 1", "place 2,0 0"), old, len(OPENING) + 1)
    assert (old["moves"][mended["index"]], bool(mended["cause"])) == (completion, True)


def test_a_correction_stops_where_the_table_would_have_revealed_more_and_goes_on_from_there():
    wheel = ["tile P3 Po P. P."] * 6
    old = table(*wheel, "sumi P", "pass", "sumi P", "take 2")
    first = mend(table(*wheel, "sumi B"), old, 6)
    assert (first["index"], first["cause"]) == (7, "the page must first be told which tile came to quill 1")
    second = mend(table(*first["moves"], wheel[0]), old, first["index"])
    assert (second["moves"][6:], second["cause"]) == (["sumi B", wheel[0], "pass", "sumi P", "take 2"], None)


def test_a_download_leaves_out_an_unanswered_move_and_opens_where_it_was(api):
    entries = [*OPENING, *TURN, "tile R7 R7 R7 R7", "sumi B", "pass"]
    record = api.export({"record": table(*entries)})
    assert Game.from_record(record).position()["wheel"][0] == "R7 R7 R7 R7"
    assert record["moves"] == TURN
    opened = api.open(json.dumps(record).encode(), {})
    assert (opened["record"]["moves"], opened["table"], opened["notes"]) == (entries, True, {})
    with pytest.raises(InkError, match="does not match the moves"):
        api.open(json.dumps(record | {"moves": []}).encode(), {})


@pytest.mark.slow
def test_a_box_with_other_tiles_is_followed_to_the_end_with_hints_and_a_review(api):
    game = Game(2, "maestro", components=generate(1))
    request = {"record": followed(Game(2, "maestro")) | {"moves": opening(game)}, "table": True}
    while not game.over:
        for step in api.hint(request)["lines"][0]["steps"]:
            request["record"]["moves"] += [step["move"], *reveals(game, step["move"])]
        assert api.snapshot(request)["seats"] == game.position()["seats"]
    assert Game.from_record(api.export(request)).winners == game.winners
    assert api.review(request)["curve"][-1] == (len(request["record"]["moves"]), len(game.winners))


def test_a_record_with_the_note_of_format_1_is_followed_again(api):
    opened = api.open((SAMPLES / "records-real-table-1.jsonl").read_bytes(), {})
    assert api.position(opened)["question"]["kind"] == "sumi"


@pytest.mark.parametrize("seed", range(4))
def test_a_position_survives_the_set_up_dialog_and_is_followed_on(api, seed):
    game = play_randomly(Game(seed), seed, moves=25)
    while "pass" not in game.legal_moves() or game.position()["phase"] != "getting":
        play_randomly(game, seed, moves=1)
    record = api.follow({"draft": json.loads(json.dumps(draft_of(api, game)))})["record"]
    assert Following(record).position()["seats"] == game.position()["seats"]
    for move in ("pass", "pass"):
        record["moves"] += [move, *reveals(game, move)]
    assert Following(record).checked().position() == game.position()


@pytest.mark.parametrize("under_way", [False, True])
def test_the_bonuses_may_lie_in_an_order_that_our_card_numbers_do_not_give(api, under_way):
    cards = ["draw_tile", "move_tile", "spot_token", "remove_bottle"]
    game = api.follow({"draft": draft_of(api, Game(1)) | {"cards": cards, "under_way": under_way}})
    assert [card["effect"] for card in api.position(game)["view"]["cards"]] == cards


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"cards": ["move_tile"] * 4}, "the box has only 1 card “Move tile”"),
        ({"sumi_cards": "PPPP"}, "the box has only 3 purple X tokens"),
        ({"wheel": [None] * 6}, "enter the tile at quill 1"),
        ({"painting": [["0,0", "P.* Po Po Po", None]]}, "not on a plain cell"),
        (
            {"painting": [["0,0", "Px Po Po Po", None]]},
            "Painting: the cells under tokens do not make whole tokens",
        ),
        ({"painting": []}, "enter the tiles of your painting"),
        ({"wild_bottles": 20}, "Wild bottles: the two reserves hold 32"),
        ({"components": "box.toml"}, "a set is the table of a components file"),
    ],
)
def test_a_set_up_that_cannot_be_right_is_refused_with_the_cause(api, changes, cause):
    with pytest.raises(InkError, match=cause):
        api.follow({"draft": draft_of(api, Game(1)) | changes})
