"""No move is made, and no game is lost, by accident."""

import time

import pytest

from ink_env import Game
from tests.web.player import PAUSE, centre, everywhere, key, puzzle, thrown_away

pytestmark = pytest.mark.slow

# A browser numbers the clicks of a double click by the clock, which a busy machine does not keep to.
NUMBERED_CLICK = """(clientX, clientY, detail) => {
  const target = document.elementFromPoint(clientX, clientY);
  const mouse = { bubbles: true, cancelable: true, pointerType: "mouse" };
  for (const kind of ["pointerdown", "mousedown", "click"])
    target.dispatchEvent(new PointerEvent(kind, { ...mouse, clientX, clientY, detail }));
}"""


def click_twice(player, record, selector, number=2):
    """The moves that two clicks on one point make. The second is `number` 2 in a double click, or else 1."""
    player.take_up(record)
    point = centre(player.box(selector))
    player.tab.click(*point)
    player.wait()
    time.sleep(PAUSE)
    player.tab.evaluate(NUMBERED_CLICK, *point, number)
    player.wait()
    return player.moves()[len(record["moves"]) :]


@everywhere
def test_a_double_click_passes_once_and_two_single_clicks_pass_twice(player):
    assert click_twice(player, puzzle(), key("pass")) == ["pass"]
    assert click_twice(player, puzzle(), key("pass"), number=1) == ["pass", "pass"]


def test_a_double_click_on_the_last_button_of_a_turn_does_not_cross(player):
    record = puzzle(bonus="remove_bottle", moves=["take 1", "place 0,2 0", "complete 0,0 palette"])
    player.take_up(record)
    x, _ = centre(player.box(key("skip")))
    assert click_twice(player, record, key("skip")) == ["skip"]
    cross = player.box(key("cross"))
    assert cross["x"] < x < cross["x"] + cross["width"]


@everywhere
def test_holding_enter_passes_once(player):
    player.arrive()
    player.focus(key("pass"))
    for _ in range(12):
        player.tab.key_down("Enter")
        player.wait()
    player.tab.key_up("Enter")
    assert player.moves() == ["pass"]


@everywhere
def test_one_enter_too_many_after_a_move_makes_none_however_late(player):
    player.take_up(puzzle())
    player.press("Tab", "Enter", "Enter", " ", "Enter")
    assert player.moves() == ["take 1"]
    player.press("u")
    player.focus(key("pass"))
    player.press("Enter", "Enter")
    assert player.moves() == ["pass"]


@pytest.mark.parametrize("slowdown", [1, 6])
def test_a_double_click_passes_once_however_long_its_second_half_is_delayed(player, server, slowdown):
    """The second half arrives when the next position has long been there, as the system counted it."""
    player.take_up(puzzle())
    point = centre(player.box(key("pass")))
    with player.tab.slowed(slowdown):
        with server.holding("/api/position") as await_request:
            player.tab.click_late(*point, count=1, began=time.time())
            await_request()
            player.tab.click_late(*point, count=2, began=time.time())
        player.wait()
        time.sleep(PAUSE)
        player.tab.click_late(*point, count=3, began=time.time())
        player.wait()
    assert player.moves() == ["pass"]


def test_a_click_or_a_key_that_began_on_the_old_position_does_nothing_in_the_new(player, server):
    player.take_up(puzzle())
    quill = centre(player.box(key("quill 2")))
    with player.tab.slowed(6):
        with server.holding("/api/position") as await_request:
            player.click("Pass", wait=False)
            await_request()
            began = time.time()
        player.wait()
        time.sleep(PAUSE)
        player.tab.click_late(*quill, count=1, began=began)
        player.press("Tab")
        player.tab.enter_late(began)
        player.wait()
        assert player.moves() == ["pass"]
        player.tab.click_late(*quill, count=1, began=time.time())
        player.wait()
    assert player.moves() == ["pass", "take 2"]


def twice(player, how, selector):
    """A double click or a double Enter, whose second half meets whatever the first has brought."""
    time.sleep(PAUSE)
    point = centre(player.box(selector, scroll=True))
    if how == "Enter":
        player.focus(selector)
    began = time.time()
    for count in (1, 2):
        if how == "Enter":
            player.tab.enter_late(began + 0.1 * count)
        else:
            player.tab.click_late(*point, count=count, began=time.time())
        player.wait()


def test_a_double_enter_on_a_tokens_first_cell_chooses_only_that_cell(player):
    moves = ["take 1", "place 0,2 0", "done", "cross"]
    player.take_up(puzzle(x_tokens="B" + "R" * 14, moves=moves))
    twice(player, "Enter", key("cell 0,2"))
    assert (player.moves(), player.keys("#painting [aria-pressed=true]")) == (moves, ["cell 0,2"])


@pytest.mark.parametrize("how", ["click", "Enter"])
def test_the_second_half_of_a_gesture_neither_plays_nor_deletes_nor_puts_back(player, how):
    player.take_up(thrown_away())
    player.click("Review the game")
    player.choose("mistake 9")
    twice(player, how, key("retry"))
    assert (player.text("#autoplay"), player.text("#step")) == ("Play on", "Move 9 of 10")

    player.play("take 1")
    player.press("u")
    player.play("take 2")
    twice(player, how, "#drop-variation")
    assert [line[-1] for line in player.saved()["lines"]] == ["pass", "take 1"]
    player.click("Games", within="nav")
    twice(player, how, '#kept [data-key^="delete"]')
    assert player.text("#kept button") == "Put back"


def test_a_double_click_does_not_drag_a_slider_that_has_come_under_it(player):
    player.take_up(puzzle(moves=["pass"] * 4))
    slider = centre(player.box("#timeline"))
    player.click("Games", within="nav")
    player.click("Close", within="#games-dialog")
    player.tab.click_late(*slider, count=2, began=time.time())
    player.wait()
    assert player.text("#step") == "Move 4 of 4"


def test_one_enter_too_many_on_undo_makes_no_move(player):
    player.take_up(puzzle(moves=["pass"]))
    player.focus("#undo")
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
