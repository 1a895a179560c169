"""Following a real table, without a browser."""

import json
import random

import pytest

from ink_agents.web.real_table.asking import describe_table
from ink_agents.web.real_table.drafts import draft_now
from ink_agents.web.real_table.following import Following
from ink_agents.web.real_table.mending import mend
from ink_env import Game, InkError, load_components
from ink_env.tile_sets import generate
from tests.helpers import SAMPLES, play_randomly, prepared_game
from tests.web.client import Page
from tests.web.table import followed, opening, reveals

WHEEL = [f"tile {tile}" for tile in load_components().tiles[:6]]
OPENING = [*WHEEL, "sumi P"]  # she finds a purple spot
TURN = ["take 1", "place 0,2 0", "done"]


@pytest.fixture(scope="module")
def api(tmp_path_factory):
    return Page(tmp_path_factory.mktemp("data"))


def table(*entries):
    return followed(Game(1)) | {"moves": list(entries)}


def draft_of(game):
    """The set-up of a table that has reached `game`, with all of its history."""
    return draft_now(Following(followed(game)).checked(), None, game.components)


def exported(api, record):
    """The download of a followed game."""
    stored = {"format": 2, "record": record, "cursor": len(record["moves"]), "table": True}
    return json.loads(api.download({"id": api.move_in(stored, key="ink-game:")["id"]})["text"])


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
        ([WHEEL[0], "tile Go Bo P. P3"], "this tile has come already"),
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
    assert mend(table(*wheel, "sumi B"), old, 6)["sumi"]["now"] == {"quill": 1, "corner": None}
    first = mend(table(*wheel, "sumi B none"), old, 6)
    assert (first["index"], first["cause"]) == (7, "the page must first be told which tile came to quill 1")
    second = mend(table(*first["moves"], wheel[0]), old, first["index"])
    assert (second["moves"][6:], second["cause"]) == (["sumi B", wheel[0], "pass", "sumi P", "take 2"], None)


def test_a_corrected_number_drops_a_done_that_is_needless_and_adds_one_that_is_needed():
    later = ["tile R7 R7 R7 R7", "sumi B", "pass", "sumi G"]
    rest = [*OPENING[1:], *TURN[:2]]
    ready, unready = "tile P3 Po P. P.", "tile P7 Po P. P."
    lines = {ready: [ready, *rest, "done", *later], unready: [unready, *rest, *later]}
    for wrong, right in ((ready, unready), (unready, ready)):
        assert Following(table(*lines[wrong])).misfit is None
        mended = mend(table(right), table(*lines[wrong]), 0)
        assert (mended["moves"], mended["cause"]) == (lines[right], None)


def test_a_move_that_no_longer_fits_is_named_in_words_and_is_left_out_with_its_bonus(api):
    later = ["tile R7 R7 R7 R7", "sumi B", "pass", "sumi G"]
    begun = ["tile P4 Po P. P.", *OPENING[1:], *TURN[:2], "complete 0,2 wild"]
    bonus = Following(table(*begun)).checked().ahead.legal_moves()[0]
    old = table(*begun, bonus, *later)
    assert Following(old).misfit is None
    mended = mend(table("tile P7 Po P. P."), old, 0)
    assert mended["line"]["text"].startswith("Complete the purple 4")
    assert mended["cause"] == "the turn now ends before it"
    rest = api.mend(
        {"record": table(*mended["moves"]), "old": old, "index": mended["index"], "leave_out": True}
    )
    assert (rest["moves"], rest["cause"]) == (mended["moves"] + later, None)


def test_a_correction_that_would_move_sumis_bottle_asks_where_it_stands(api):
    wheel = ["tile R7 R7 R7 R7", "tile Po P7 G7 G7", *["tile Y7 Y7 Y7 B7"] * 4]
    old = table(*wheel, "sumi P", "pass", "sumi B", "take 2")
    asked = mend(table("tile R7 R7 R7 Po"), old, 0)
    assert asked["sumi"] == {
        "colour": "P",
        "was": {"quill": 2, "corner": 0},
        "now": {"quill": 1, "corner": 3},
    }
    colours = describe_table(Following(table(*asked["moves"])))["question"]["colours"]
    assert [each["entry"] for each in colours[0]["stands"]] == ["sumi P 1 3", "sumi P 2 0", "sumi P none"]

    by_the_rules = mend(table(*asked["moves"], "sumi P 1 3"), old, asked["index"])
    assert by_the_rules["moves"][6:] == old["moves"][6:]
    as_it_stands = table(*mend(table(*asked["moves"], "sumi P 2 0"), old, asked["index"])["moves"])
    position = Following(as_it_stands).checked().position()
    assert (position["hand"], position["wheel"][0]) == ("Po* P7 G7 G7", "R7 R7 R7 Po")
    log = describe_table(Following(as_it_stands))["log"]
    assert [line["text"][-8:] for line in log if "sumi" in line] == ["quill 2.", "quill 3."]
    record = exported(api, as_it_stands)
    assert Game.from_record(record).position() == position
    assert Page().open(record)["record"] == as_it_stands
    with pytest.raises(InkError, match="no free purple cell there"):
        api.position({"record": table(*wheel, "sumi P 1 0"), "table": True})


@pytest.mark.slow
def test_a_game_in_which_sumi_strays_is_followed_and_reviewed_to_its_end(api):
    chance, record = random.Random(2), followed(Game(2, "maestro")) | {"moves": []}
    while not (following := Following(record).checked()).ahead.over:
        question = describe_table(following).get("question")
        if not question:
            entry = chance.choice(following.ahead.legal_moves())
        elif question["kind"] == "tile":
            entry = f"tile {chance.choice(question['tiles'])[0]}"
        else:
            colour = chance.choice(question["colours"])
            entry = chance.choice(colour.get("stands", [colour]))["entry"]
        record["moves"].append(entry)
    shown = describe_table(following)
    assert following.earlier
    assert [line["index"] for line in shown["log"] if "index" in line] == list(range(len(record["moves"])))
    for laid in shown["view"]["seats"][0]["painting"][1:]:
        entry = record["moves"][shown["origins"][f"tile {laid['row']},{laid['column']}"]]
        assert entry.startswith("tile")
    assert [turn["turn"] for turn in api.review({"record": record, "table": True})["turns"]] == [
        *range(1, 11)
    ]


def test_the_bag_counts_each_tile_that_has_come_whether_or_not_the_set_has_it(api):
    request = {"record": table(*["tile Po P7 G7 G7"] * 5, WHEEL[0], "sumi P"), "table": True}
    assert api.position(request)["view"]["bag_count"] == 89
    assert len(api.snapshot(request)["bag"]) == len(api.unseen(request)["bag"]) == 89
    draft = draft_now(Following(request["record"]), None, load_components())
    assert draft["discarded"] == []
    assert len(api.snapshot(api.follow({"draft": draft}))["bag"]) == 89


def test_editing_the_table_shows_the_cards_and_tokens_that_came_and_invents_none(api):
    game = Game(3)
    while game.turn < 6 or "pass" not in game.legal_moves() or game.position()["phase"] != "getting":
        game.play("cross" if "cross" in game.legal_moves() else game.legal_moves()[0])
    deal, drawn = game.record()["deal"], game.position()["tokens_drawn"]
    true = (deal["x_tokens"][1:7], (deal["x_tokens"][0] + deal["xx_tokens"])[:drawn])
    draft = draft_of(game)
    edited = api.follow({"draft": draft})
    for each in (draft, api.draft({"of": "now"} | edited), api.draft({"of": "start"} | edited)):
        assert (each["sumi_cards"], each["tokens"]) == true

    api = Page()  # which does not have that game in its list
    opened = api.open(game.position(), table="true")
    draft = api.draft({"of": "now"} | opened)
    assert (draft["sumi_cards"], draft["tokens"][0]) == (true[0][-1], "?")
    assert sorted(draft["unordered"]) == sorted(deal["x_tokens"][:6])
    assert api.snapshot(api.follow({"draft": draft})) == game.position()


def test_a_download_leaves_out_an_unanswered_move_and_opens_where_it_was(api):
    entries = [*OPENING, *TURN, "tile R7 R7 R7 R7", "sumi B", "pass"]
    record = exported(api, table(*entries))
    assert Game.from_record(record).position()["wheel"][0] == "R7 R7 R7 R7"
    assert record["moves"] == TURN
    opened = Page().open(record)
    assert (opened["record"], opened["table"]) == (table(*entries), True)
    with pytest.raises(InkError, match="does not match the moves"):
        api.open(record | {"moves": []})


@pytest.mark.slow
def test_a_box_with_other_tiles_is_followed_to_the_end_with_hints_and_a_review(api):
    game = Game(2, "maestro", components=generate(1))
    request = {"record": followed(Game(2, "maestro")) | {"moves": opening(game)}, "table": True}
    while not game.over:
        lines = api.hint(request)["lines"]
        assert {line["chance"] for line in lines} == {None}
        for step in lines[0]["steps"]:
            request["record"]["moves"] += [step["move"], *reveals(game, step["move"])]
        assert api.snapshot(request)["seats"] == game.position()["seats"]
    assert Game.from_record(exported(api, request["record"])).winners == game.winners
    review = api.review(request)
    assert (review["has_chances"], review["curve"]) == (False, [])


def test_a_record_with_the_note_of_format_1_is_followed_again(api):
    opened = api.open((SAMPLES / "records-real-table-1.jsonl").read_bytes())
    assert api.position(opened)["question"]["kind"] == "sumi"


@pytest.mark.parametrize("seed", range(4))
def test_a_position_survives_the_set_up_dialog_and_is_followed_on(api, seed):
    game = play_randomly(Game(seed), seed, moves=25)
    while "pass" not in game.legal_moves() or game.position()["phase"] != "getting":
        play_randomly(game, seed, moves=1)
    record = api.follow({"draft": json.loads(json.dumps(draft_of(game)))})["record"]
    assert Following(record).position()["seats"] == game.position()["seats"]
    for move in ("pass", "pass"):
        record["moves"] += [move, *reveals(game, move)]
    assert Following(record).checked().position() == game.position()


@pytest.mark.parametrize("under_way", [False, True])
def test_the_bonuses_may_lie_in_an_order_that_our_card_numbers_do_not_give(api, under_way):
    cards = ["draw_tile", "move_tile", "spot_token", "remove_bottle"]
    game = api.follow({"draft": draft_of(Game(1)) | {"cards": cards, "under_way": under_way}})
    assert [card["effect"] for card in api.position(game)["view"]["cards"]] == cards


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"cards": ["move_tile"] * 4}, "the box has only 1 card “Move tile”"),
        ({"sumi_cards": "PPPP"}, "the box has only 3 purple X tokens"),
        ({"wheel": [None] * 6}, "enter the tile at quill 1"),
        (
            {"painting": [["0,0", "Po Po Po Po", None], ["-1,2", "P.* Po Po Po", None]]},
            "^The tile at row 1, column 3 of your painting: a bottle stands on a spot or an objective, not",
        ),
        ({"under_way": False, "painting": [["0,0", "Po* Po Po Po", None]]}, "^nothing lies on the starting"),
        ({"wheel": ["P.* Po Po Po"] * 6}, "^a bottle stands on a spot"),
        (
            {"painting": [["0,0", "Po Po Po Po", None], ["-4,0", "Po Po Po Po", None]]},
            "^Your painting: the tile at row 1, column 1 is not joined",
        ),
        (
            {"painting": [["0,0", "Px Po Po Po", None]]},
            "Your painting: the cells under tokens do not make whole tokens",
        ),
        ({"painting": []}, "enter the tiles of your painting"),
        ({"wild_bottles": 20}, "Wild bottles: the two reserves hold 32"),
        ({"components": "box.toml"}, "a set is the table of a components file"),
    ],
)
def test_a_set_up_that_cannot_be_right_is_refused_with_the_cause(api, changes, cause):
    with pytest.raises(InkError, match=cause):
        api.follow({"draft": draft_of(Game(1)) | changes})
