"""Following a real table in the browser. A dealt game, held outside the page, stands for the table."""

import json
import re

import pytest

import ink_agents
from ink_agents.cli.main import main
from ink_env import Game, load_components
from tests.helpers import SAMPLES, play
from tests.web.player import everywhere, key
from tests.web.table import Teller, followed, opening, reveals

pytestmark = pytest.mark.slow

FOREIGN = "P7 P7 Bo R. ne-sw"


def played_until(game, turn):
    agent = ink_agents.load("heuristic")
    while game.turn < turn:
        game.play(agent.choose(game))
    return game


def drawn_tiles(player):
    """How many tiles are drawn on the wheel and in the painting."""
    return player.count("#wheel .tile"), player.count("#painting .tile")


def test_a_whole_game_is_followed_and_equals_the_engines_after_every_turn(phone, capsys):
    game, agent, teller = Game(4, "maestro"), ink_agents.load("heuristic"), Teller(phone)
    phone.arrive()
    teller.begin_setup()
    teller.set_cards(game.position())
    phone.choose("laid 0,0")
    teller.tile(game.record()["deal"]["start"][0], "#tile-dialog", turned=False)
    phone.click("Follow this game")
    assert drawn_tiles(phone) == (0, 1)
    teller.tell(opening(game))

    while not game.over:
        assert teller.position() == game.position()
        assert drawn_tiles(phone) == (6, len(game.position()["seats"][0]["painting"]))
        turn, taps = game.turn, 0
        while game.turn == turn and not game.over:
            phone.play(move := agent.choose(game))
            taps += teller.tell(reveals(game, move))
        assert taps <= 10
    assert teller.position()["seats"] == game.position()["seats"]
    assert ("You win" if game.winners else "Sumi wins") in phone.text("#instruction")

    path = phone.download()
    assert json.loads(path.read_text())["moves"] == game.record()["moves"]
    assert main(["replay", str(path), "--brief"]) == 0
    assert f"{'won' if game.winners else 'lost'} in turn {game.turn}" in capsys.readouterr().out


def test_a_game_under_way_is_set_up_by_taps_and_a_wrong_count_is_refused(phone):
    game, teller = played_until(Game(11, "maestro"), 4), Teller(phone)
    position, deal = game.position(), game.record()["deal"]
    [seat] = position["seats"]
    assert position["tokens_drawn"] and "*" in "".join(seat["painting"])
    phone.arrive()
    teller.begin_setup()
    phone.click("A game under way")
    teller.set_cards(position)
    teller.choose(turn=4, sumi_inkwell=position["sumi"]["inkwell"])
    teller.choose(**{name: seat[name] for name in ("inkwell", "palette_bottles", "wild_bottles")})
    phone.choose("wheel 1")
    for tile in position["wheel"]:
        teller.tile(tile.replace("*", ""), "#tile-dialog")
    laid = dict(each.split(": ") for each in seat["painting"])
    for place, tile in laid.items():
        phone.choose(f"laid {place}")
        if not phone.count("#tile-dialog [data-key=any][aria-pressed=true]"):  # some have been changed
            phone.choose("any")
        teller.tile(tile.replace("*", "").replace("x", "."), "#tile-dialog", turned=False)
    phone.reload()
    teller.begin_setup()

    slots = {f"wheel {quill}": tile for quill, tile in enumerate(position["wheel"], 1)}
    slots |= {f"laid {place}": tile for place, tile in laid.items()}
    for tool, sign in (("bottle", "*"), ("token", "x")):
        phone.choose(f"tool {tool}")
        for slot, tile in slots.items():
            phone.choose(*(f"{slot} {corner}" for corner, cell in enumerate(tile.split()) if sign in cell))
    queue = (deal["x_tokens"][0] + deal["xx_tokens"])[: position["tokens_drawn"]]
    phone.choose(*(f"tokens {colour}" for colour in queue))
    phone.choose(*(f"sumi_cards {colour}" for colour in deal["x_tokens"][1:4]))
    phone.click("Follow this game")
    assert phone.text("#setup-dialog .problem") == "by turn 4 Sumi has turned up 4 cards, not 3"
    phone.choose(f"sumi_cards {deal['x_tokens'][4]}")
    phone.click("Follow this game")

    unknown = dict.fromkeys(("bag", "squares"))  # neither the discards nor the supply were entered
    assert teller.position() | unknown == position | unknown
    phone.play("pass")
    teller.tell(reveals(game, "pass"))
    assert teller.position()["wheel"] == game.position()["wheel"]


@everywhere
def test_only_what_can_come_is_offered_and_a_tile_of_another_box_is_accepted(player):
    record, teller = followed(Game(11)), Teller(player)
    teller.take_up(record | {"moves": ["tile P3 P. Bo Go"]})
    assert player.text("#instruction h2") == "Which tile came to quill 2?"
    player.choose("key P3")
    assert player.keys(".offers button") == ["offer P3 Bo Go Y."]
    player.choose("key P7")
    assert "No tile that can still come" in player.text(".keypad .refusal")
    player.choose("erase", "any")

    player.choose("key P3", "key P.", "key Bo", "key Go")
    assert "has come already" in player.text("#error")
    assert len(player.moves()) == 1
    player.choose("offer P3 P. Bo Go")
    player.choose("any", "bridge")
    assert teller.tile(FOREIGN, turned=False) == 5
    others = ["R7 G7 B7 Y7", "R7 Go Bo R. nw-se"]  # the box is now known to be another
    assert [teller.tile(tile, turned=False) for tile in others] == [4, 5]
    assert player.moves()[1:] == ["copy P3 P. Bo Go", *(f"tile {tile}" for tile in (FOREIGN, *others))]
    assert "90 tiles of the set “standard” not yet seen" in player.text("#log")


def test_a_wrong_tile_and_a_wrong_set_up_are_corrected_turns_later(player):
    game, teller = played_until(Game(11, "maestro"), 4), Teller(player)
    record = followed(game)
    right = record["moves"][5]
    typos = {"tile Ro Ro Bo B.": "tile Y. Bo Ro Ro", "place 2,-1 0": "place 2,-1 2"}  # entered upside down
    wrong = [typos.get(entry, entry) for entry in record["moves"]]
    teller.take_up(record | {"moves": wrong})
    player.choose("correct 5")
    assert player.box("#correction [role=img]", "yellow cell, blue spot, red spot, red spot")["exposed"]
    teller.tell([right])
    assert (teller.position(), player.text("#notices")) == (game.position(), "")
    assert player.saved()["lines"] == [wrong, record["moves"]]

    player.choose("correct start")
    teller.choose(level="novel")
    player.click("Follow this game")
    assert teller.position() == game.position() | {"level": "novel"}

    player.click("Edit the table")
    teller.choose(inkwell=0)
    player.click("Follow this game")
    [seat] = game.position()["seats"]
    assert teller.position() == game.position() | {"level": "novel", "seats": [seat | {"inkwell": 0}]}


def test_a_tapped_tile_is_corrected_across_reloads_and_sumis_bottle_stays_where_it_stands(phone):
    wheel = ["tile R7 R7 R7 R7", "tile Po P7 G7 G7", *["tile Y7 Y7 Y7 B7"] * 4]
    later, teller = ["sumi P", "take 6"], Teller(phone)
    teller.take_up(followed(Game(11)) | {"moves": wheel + later})
    phone.click_on("#wheel .fixable")
    phone.click("Correct this tile")
    phone.reload()
    assert phone.text("#instruction h2") == "Which tile came to quill 1?"
    phone.choose("any")
    teller.tile("R7 G7 B7 Po", turned=False)
    phone.reload()
    assert re.search(
        "turn 1.*top left cell at quill 2.*bottom right cell at quill 1", phone.text("#correction")
    )
    phone.choose("stand 2 0")
    assert phone.moves() == ["tile R7 G7 B7 Po", *wheel[1:], "sumi P 2 0", "take 6"]
    assert phone.text("#notices") == ""


def test_hints_undo_and_the_review_work_and_the_files_open_again(player, capsys):
    game, teller = play(played_until(Game(11, "maestro"), 3), "pass", "pass"), Teller(player)
    record = followed(game)
    teller.take_up(record)
    player.click("Undo")
    assert player.text("#instruction h2").startswith("Which")
    player.click("Next")
    player.click("Review")
    [first, *_] = player.keys("#mistakes button")
    player.choose(first)
    assert record["moves"][len(player.moves())] == "pass"
    assert player.keys("#actions .played") == ["pass"]

    player.go_to(len(record["moves"]))
    position = player.tab.download(lambda: player.click("Save position"))
    player.click("Hint")
    assert "The advice assumes that the bag holds" in player.text("#hints")
    player.choose("follow")
    assert player.text("#instruction h2").startswith("Which")
    entries, path = player.moves(), player.download()
    assert main(["analyse", str(path), "--effort", "50", "--workers", "1", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["games"][0]["result"] == "unfinished"

    player.forget()
    player.open_file(path)
    assert (player.moves(), player.text("#instruction h2")[:5]) == (entries, "Which")
    for choice, question in (("follow 0", "Which"), ("game 0", "Get a")):
        player.open_file(position)
        player.choose(choice)
        assert teller.position() == game.position()
        player.play("pass")
        assert player.text("#instruction h2").startswith(question)


def test_a_set_that_the_browser_kept_in_format_1_is_there_again(player):
    text = (SAMPLES / "browser-tiles-1.json").read_text()
    player.store(text, "localStorage", "ink-tiles")
    player.click("Play", within="#rules-dialog")
    Teller(player).begin_setup()
    player.click("Type in your tiles")
    path = player.tab.download(lambda: player.click("Save as a file"))
    assert load_components(path).to_dict() == json.loads(text)["set"]


def test_a_set_is_typed_in_saved_loaded_and_followed_with(phone):
    teller, tiles = Teller(phone), [FOREIGN, "Go Go Y5 B."]
    phone.arrive()
    teller.begin_setup()
    phone.click("Type in your tiles")
    for tile in (*tiles, "R. R. R. Ro"):
        teller.tile(tile, "#set-dialog", turned=False)
    phone.choose("typed 2 R. R. R. Ro", "starting_tiles")
    teller.tile("Po Po Bo Bo", "#set-dialog", turned=False)
    path = phone.tab.download(lambda: phone.click("Save as a file"))
    box = load_components(path)
    assert (box.name, list(box.tiles), box.starting_tiles) == ("my box", tiles, ("Po Po Bo Bo",))

    phone.click("Clear")
    path.write_bytes(path.read_text().replace("\n", "\r\n").replace("Go", "go").encode("utf-16"))
    phone.tab.choose_file("#set-file", path)
    phone.until("document.querySelector('#set-tiles button')")
    phone.click("Done")
    assert "the set “my box and 93 standard”" in phone.text("#setup-fields")
    phone.choose("laid 0,0")
    assert teller.tile("Po Po Bo Bo", "#tile-dialog", turned=False) == 2
    phone.click("Follow this game")
    assert all(phone.box(key(name))["exposed"] for name in phone.keys(".keypad button:is(#actions *)"))
    assert teller.tile(FOREIGN) <= 4
    assert phone.moves() == [f"tile {FOREIGN}"]
