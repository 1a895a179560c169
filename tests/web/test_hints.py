"""A hint plays what it shows. The lines here are fixed, so that a stronger champion changes nothing."""

import json
import re
import threading

import pytest

import ink_agents
from ink_agents.algorithms.value.champion import Advice, ChampionAgent
from ink_agents.web.app import create_app
from ink_env import Game
from tests.web.player import CASES, everywhere, key, puzzle
from tests.web.server import serving

MOVES_A_TILE = ("cover 0,2 0,3", "take 4", "place 4,1 3", "complete 2,1 wild", "pick -2,-2", "place 1,3 3")
SHARED = (
    *("take 3", "place 0,4 2", "complete 1,5 wild", "lift 1,2", "drop -3,0", "lift 2,1", "drop -1,-2"),
    *("complete -4,-1 palette", "lift 1,4", "drop 0,5", "lift -4,1", "drop 0,2"),
)
LONG = [("cover -3,1 -2,1", *SHARED), ("cover 1,0 2,0", *SHARED)]

pytestmark = pytest.mark.slow


@pytest.fixture
def hinted(player, monkeypatch):
    """Takes up a record, and asks for a hint that has these lines."""

    def hinted(record, *lines):
        monkeypatch.setattr(ChampionAgent, "advise", lambda *_: [Advice(moves, 0.5) for moves in lines])
        player.take_up(record)
        player.click("Hint")

    return hinted


def case(name):
    return json.loads((CASES / f"{name}.jsonl").read_text())


def test_the_champions_lines_come_in_order_and_the_first_is_played(player):
    record = case("hint-is-long")
    player.take_up(record)
    player.click("Hint")
    chances = [int(text.strip("<>").partition("%")[0]) for text in player.read(".line b", "textContent")]
    assert len(chances) > 1
    assert chances == sorted(chances, reverse=True)
    player.press("h")
    assert player.text("#hints") == ""
    player.press("h")
    promised = int(player.text(key("follow")).split()[1])
    player.choose("follow")
    assert len(player.moves()) == len(record["moves"]) + promised


@everywhere
def test_a_click_anywhere_on_the_green_tile_lays_it_as_it_is_shown(player, hinted):
    hinted(puzzle(moves=["take 1"]), ("place 0,2 5", "complete 0,0 wild"))
    tile = player.box(".ghost.hinted")
    player.click_at(tile["x"] + 0.12 * tile["width"], tile["y"] + 0.12 * tile["height"])  # near another dot
    assert player.moves() == ["take 1", "place 0,2 5"]
    assert player.keys("#actions .hinted") == ["complete 0,0 wild"]


def test_a_line_stays_as_it_is_followed_and_goes_when_the_tile_is_turned(player, hinted):
    hinted(puzzle(), ("take 2", "place 2,0 6", "done"))
    assert player.text("#caption") == "Step 3: End the turn."
    player.choose("quill 2")
    player.press("r")
    assert player.count(".ghost.hinted") == 0
    player.choose("line 0", "place")
    assert player.moves() == ["take 2", "place 2,0 6"]


def test_every_step_of_a_line_is_marked_and_a_tile_that_moves_has_an_arrow(player, hinted):
    record = case("hint-moves-a-tile")
    hinted(record, MOVES_A_TILE)
    assert sorted(player.read(".mark .badge", "textContent")) == list("123456")
    assert (player.count(".ghost.hinted"), player.count(".mark .arrow")) == (2, 1)
    player.click_on(".ghost.hinted")
    assert player.moves() == [*record["moves"], *MOVES_A_TILE[:3]]
    player.choose("follow")
    assert player.moves() == [*record["moves"], *MOVES_A_TILE]


def test_long_lines_have_short_summaries_and_are_stepped_through_without_being_played(player, hinted):
    record = case("hint-is-long")
    player.take_up(record)
    canvas = player.box("#canvas")
    hinted(record, *LONG)
    first, second = player.read(".line span", "innerText")
    assert first != second
    assert max(len(first.split()), len(second.split())) < 30
    assert player.box("#canvas") == canvas

    player.choose("line 1", "later", "later", "later", "later")
    assert player.text("#instruction").startswith("Step 4 of 13\n\nComplete the yellow 5")
    assert "Wild 4" in player.text("#reserves")
    assert (player.moves(), player.keys("svg [data-key]")) == (record["moves"], [])
    player.choose("earlier", "follow")
    assert player.moves() == [*record["moves"], *LONG[1][:3]]


def test_lines_that_are_all_but_won_tell_how_much_sooner_and_where_the_tile_goes(player):
    game, agent = Game(5), ink_agents.load("value")
    while game.turn < 5:
        game.play(agent.choose(game))
    player.take_up(game.record())
    player.click("Hint")
    lines = player.read(".line", "textContent")
    assert [line[:4] for line in lines] == [">99%"] * 3
    assert "Wins soonest" in lines[0]
    assert all(re.search(r"Wins about \d\.\d turns later", line) for line in lines[1:])
    player.choose("line 1")
    assert re.search(r"Hold the tile with .* in row \d, column \d", player.text(".directions"))


def test_the_page_can_be_played_while_hints_are_compiled_and_shows_when_they_are_ready(visit, monkeypatch):
    compiled = threading.Event()
    monkeypatch.setattr(ChampionAgent, "advise", lambda *_: compiled.wait(300) and [Advice(("pass",), 0.5)])
    with serving(create_app(warm_up=True)) as server:
        player = visit(server=server)
        player.arrive()
        assert player.box("#readiness", "being compiled")["exposed"]
        player.play("pass")
        player.click("Hint", wait=False)
        assert "once the search is compiled" in player.text("#hints")
        compiled.set()
        player.wait()
        assert (player.moves(), player.read("#readiness", "hidden")) == (["pass"], [True])
        assert "Pass" in player.text(".line")
        player.click("Review")
        assert player.count("#chart") == 1
