"""No move and no game is lost by accident."""

import json
import time

import pytest

from ink_env import Game
from tests.helpers import SAMPLES
from tests.web.player import PAUSE, centre, everywhere, key, puzzle

pytestmark = pytest.mark.slow


def double_click(player, record, selector):
    """The moves that two clicks make, the second as soon as the first has been answered."""
    for _ in range(8):
        player.take_up(record)
        player.tab.evaluate("() => { times = []; addEventListener('click', (e) => times.push(e.timeStamp)) }")
        point = centre(player.box(selector))
        for _ in range(2):
            player.tab.click(*point)
            player.wait()
        first, second = player.tab.evaluate("() => times")
        if second - first < 480:  # on a busy machine it may not have been a double click
            return player.moves()[len(record["moves"]) :]
    pytest.skip("the machine is too busy to click twice in half a second")


@everywhere
def test_a_double_click_passes_once_and_a_later_click_passes_again(player):
    assert double_click(player, puzzle(), key("pass")) == ["pass"]
    time.sleep(PAUSE)
    player.play("pass")
    assert player.moves() == ["pass", "pass"]


def test_a_double_click_on_the_last_button_of_a_turn_does_not_cross(player):
    record = puzzle(bonus="remove_bottle", moves=["take 1", "place 0,2 0", "complete 0,0 palette"])
    player.take_up(record)
    x, _ = centre(player.box(key("skip")))
    assert double_click(player, record, key("skip")) == ["skip"]
    cross = player.box(key("cross"))
    assert cross["x"] < x < cross["x"] + cross["width"]


@everywhere
def test_holding_enter_passes_once(player):
    player.arrive()
    player.tab.evaluate("(selector) => document.querySelector(selector).focus()", key("pass"))
    for _ in range(12):
        player.tab.key_down("Enter")
        player.wait()
    player.tab.key_up("Enter")
    assert player.moves() == ["pass"]


def test_one_enter_too_many_on_undo_makes_no_move(player):
    player.take_up(puzzle(moves=["pass"]))
    player.tab.evaluate("() => document.querySelector('#undo').focus()")
    player.press("Enter", "Enter")
    assert (player.moves(), player.saved()["record"]["moves"]) == ([], ["pass"])


@everywhere
def test_a_request_that_fails_after_a_reload_leaves_the_saved_game(player, server):
    player.arrive()
    player.play("take 2")
    saved = player.saved()
    server.failing.add("/api/position")
    player.reload()
    assert "503" in player.text("#error")
    assert player.saved() == saved
    server.failing.clear()
    player.click("Try again")
    assert "Place the tile" in player.text("#instruction")


@pytest.mark.parametrize("slow", ["/api/open", "/api/position"])
def test_cancel_during_a_slow_load_keeps_the_game(player, server, slow):
    player.arrive()
    player.play("take 2")
    saved = player.saved()
    player.click("Open", within="nav")
    with server.holding(slow) as await_request:
        player.tab.choose_file("#file", player.write(puzzle()))
        await_request()
        player.click("Cancel", within="#open-dialog", wait=False)
    player.wait()
    assert (player.saved(), player.text("#error-text")) == (saved, "")
    assert "Place the tile" in player.text("#instruction")


def test_a_reload_keeps_the_game_and_every_digit_of_its_seed(player):
    player.arrive()
    seed = 2**63 - 25
    player.deal("novel", seed)
    player.play("pass", "take 3")
    player.reload()
    assert "Place the tile" in player.text("#instruction")
    assert player.record() == Game(seed, "novel").record() | {"moves": ["pass", "take 3"], "seed": seed}


def test_a_game_saved_in_format_1_is_taken_up(player):
    text = (SAMPLES / "browser-game-1.json").read_text()
    player.store(text)
    assert player.text("#step") == "Move 1 of 2"
    assert player.record()["moves"] == json.loads(text)["record"]["moves"]


def test_a_saved_game_that_cannot_be_replayed_is_kept_until_a_move_is_made(player):
    player.take_up(puzzle(moves=["done"]))
    assert "saved game cannot be opened" in player.text("#error")
    assert player.moves() == ["done"]
    player.play("take 3")
    assert player.moves() == ["take 3"]
