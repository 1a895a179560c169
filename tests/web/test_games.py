"""No game is lost unasked: the list of games, and the variations of each."""

import json

import pytest

from ink_env import Game
from tests.helpers import SAMPLES
from tests.web.player import Player, puzzle, records_in

pytestmark = pytest.mark.slow

SWITCH_OFF = """for (const store of ["localStorage", "sessionStorage"])
  Object.defineProperty(window, store, { get() { throw new DOMException("", "SecurityError"); } });"""


def listed(player):
    player.click("Games", within="nav")
    return player.read("#kept b", "textContent")


def lines_in(path):
    return [json.loads(line)["moves"] for line in path.read_text().splitlines()]


def test_an_older_tab_neither_replaces_the_newer_game_nor_loses_its_own(player):
    player.arrive()
    player.play("pass")
    with player.tab.sibling() as tab:
        second = Player(tab, player.server, player.folder)
        second.reload()
        second.play("pass", "pass")
    player.reload()
    assert player.moves() == ["pass"]
    with player.tab.sibling() as tab:
        third = Player(tab, player.server, player.folder)
        third.reload()
        assert third.moves() == ["pass"] * 3
        third.play("take 2")
    player.play("take 1")
    assert player.saved()["lines"] == [["pass", "pass", "pass", "take 2"], ["pass", "take 1"]]


def test_a_replaced_game_is_listed_and_is_taken_up_downloaded_or_deleted(visit):
    player = visit(390, 720, touch=True)
    player.take_up(puzzle(moves=["pass", "take 1"]))
    player.deal("novel", 5)
    player.open(puzzle(level="maestro", moves=["pass"] * 10))
    assert listed(player) == [
        "Maestro · turn 10 · Lost by 24 bottles",
        "Novel · turn 1 · In progress",
        "Principiante · turn 2 · In progress",
    ]
    year = player.tab.evaluate("() => new Date().getFullYear()")
    assert all(str(year) in facts for facts in player.read("#kept small", "textContent"))
    path = player.tab.download(lambda: player.click("Download", within="#kept li:nth-child(2)"))
    assert records_in(path) == [Game(5, "novel").record() | {"seed": 5}]
    player.click("Take up", within="#kept li:nth-child(3)")
    assert (player.moves(), player.text("#instruction h2")) == (["pass", "take 1"], "Place the tile")

    listed(player)
    for row in (1, 2):
        player.click("Delete", within=f"#kept li:nth-child({row})")
    player.click("Put back", within="#kept li:nth-child(2)")
    player.click("Close", within="#games-dialog")
    assert player.text("h1").startswith("Maestro")
    player.reload()
    assert [row.split()[0] for row in listed(player)] == ["Maestro", "Novel"]


def test_another_move_or_an_agent_leaves_the_later_moves_as_a_variation(player):
    first = ["pass"] * 10
    player.take_up(puzzle(level="maestro", moves=first), cursor=0)
    player.play("take 2")
    player.enter("#variation", 0)
    assert player.moves() == first
    player.click("Undo")
    player.enter("#agent", "heuristic")
    player.click("Play on")
    player.until("document.querySelector('#prompt[data-phase=over]')")
    player.reload()
    assert player.saved()["lines"] == [first, ["take 2"], player.moves()]
    assert player.read("#variation option", "text")[1] == "2. Turn 1: Take the tile at quill 2 (1 move)"

    player.enter("#variation", 1)
    player.click_on("#drop-variation")
    player.reload()
    assert [line[0] for line in player.saved()["lines"]] == ["pass", "pass"]
    player.click("Put back")
    assert (player.moves(), len(player.saved()["lines"])) == (["take 2"], 3)


def test_the_games_of_earlier_releases_move_into_the_list_whole(player):
    texts = [(SAMPLES / name).read_text() for name in ("browser-game-1.json", "browser-game-1-notes.json")]
    plain, noted = map(json.loads, texts)
    player.store(texts[0])
    assert player.text("#step") == "Move 1 of 2"
    player.tab.evaluate("(text) => localStorage.setItem('ink-game', text)", texts[1])
    for _ in range(2):
        player.reload()
    assert player.record() == plain["record"]
    assert len(listed(player)) == 2
    path = player.tab.download(lambda: player.click("Download", within="#kept li:first-child"))
    assert lines_in(path) == [noted["original"], noted["record"]["moves"]]
    assert json.loads(path.read_text().splitlines()[0])["agents"] == ["idler"]


def test_a_game_saved_in_format_2_is_taken_up(player):
    text = (SAMPLES / "browser-game-2.json").read_text()
    player.store(text, "localStorage", "ink-game:sample")
    assert player.text("#subheading").startswith("Real table")
    assert (player.text("#instruction h2"), player.count("#variation option")) == ("Place the tile", 2)


@pytest.mark.parametrize(
    "text",
    [
        '{"format": 1, "rec',
        '{"format": 9}',
        json.dumps({"format": 1, "record": puzzle(moves=["done"]), "cursor": 1}),
    ],
    ids=["cut off", "newer", "illegal"],
)
def test_a_saved_game_that_cannot_be_opened_is_kept_and_offered_for_download(player, text):
    player.store(text, "localStorage")
    assert "saved game cannot be opened" in player.text("#error")
    player.play("take 3")
    player.reload()
    assert listed(player)[1].startswith("Cannot be opened")
    saved = player.tab.download(lambda: player.click("Download", within="#kept li:nth-child(2)")).read_text()
    assert saved == text or json.loads(saved)["record"] == json.loads(text)["record"]


def test_a_browser_without_storage_plays_and_finds_its_game_again(player):
    player.reload()
    with player.tab.sibling() as tab:
        tab.page.add_init_script(SWITCH_OFF)
        other = Player(tab, player.server, player.folder)
        other.reload()
        other.play("pass")
        other.reload()
        assert (other.text("#step"), other.text("#error-text")) == ("Move 1 of 1", "")
