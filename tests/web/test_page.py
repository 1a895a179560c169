"""Playing on the page: every kind of move, and what the page says about it."""

import re

import pytest

import ink_agents
from ink_env import Game
from ink_env.core.bonuses import EFFECTS, NEEDS_OPPONENTS
from tests.helpers import prepared_record
from tests.web.player import everywhere, puzzle, records_in

EARN_A_BONUS = ["take 1", "place 0,2 0", "complete 0,0 palette"]
BONUS_MOVES = {
    "remove_bottle": ["remove 0,1"],
    "move_bottles": ["lift 0,1", "drop 0,3", "convert"],
    "colour_square": ["square 1,2 B"],
    "move_tile": ["pick 0,2", "place 2,1 6"],
    "reserve_tile": ["reserve 4", "play 1", "place -2,0 3"],
    "spot_token": ["spot 1,3"],
    "change_number": ["number 0,2 3"],
    "draw_tile": ["draw", "place 1,-2 5"],
}

pytestmark = pytest.mark.slow


def test_a_whole_game_is_played_by_clicks_and_replays_from_its_download(player):
    player.arrive()
    game, agent = Game(11, "maestro"), ink_agents.load("heuristic")
    player.deal("maestro", 11)
    while not game.over:
        move = agent.choose(game)
        game.play(move)
        player.play(move)
    ending, reserves = player.text("#instruction"), player.text("#reserves")
    assert ("You win" if game.winners else "Sumi wins") in ending

    path = player.download()
    [record] = records_in(path)
    assert record == game.record() | {"seed": 11}
    replayed = Game.from_record(record)
    assert (replayed.over, replayed.bottles_left) == (True, game.bottles_left)

    player.forget()
    player.open(record)
    assert "turn 1 of 10" in player.text("h1")
    player.click("Next")
    assert player.text("#step") == f"Move 1 of {len(record['moves'])}"
    player.go_to(len(record["moves"]))
    assert (player.text("#instruction"), player.text("#reserves")) == (ending, reserves)


def test_each_solo_bonus_is_played_by_clicks(player):
    player.arrive()
    assert set(BONUS_MOVES) == set(EFFECTS) - NEEDS_OPPONENTS
    for effect, moves in BONUS_MOVES.items():
        player.open(puzzle(bonus=effect, moves=EARN_A_BONUS))
        player.go_to(3)
        assert f"Bonus: {effect.replace('_', ' ')}" in player.text("#instruction")
        player.play(*moves)
        assert player.moves() == EARN_A_BONUS + moves


def test_a_token_a_short_reserve_and_a_win_are_played_by_clicks(player):
    player.arrive()
    deal = {"start": "P3 Po Po Po", "x_tokens": "B" + "R" * 14, "palette_bottles": 2, "wild_bottles": 0}
    player.open(prepared_record(["B5 Bo G. Y."] * 30, **deal))
    moves = ["take 2", "place 0,2 0", "done", "cross", "cover 0,3 1,3", "take 1", "place 2,0 0"]
    player.play(*moves)
    player.choose("cell 0,0", "cell 1,1")
    assert player.record()["moves"] == [*moves, "complete 0,0 palette", "fill 1,1"]
    assert "You win" in player.text("#instruction")


def test_a_preview_tells_what_a_placement_would_complete(player):
    player.arrive()
    player.open(prepared_record(["B3 G. B. Y."] * 30, start="Y. Bo G. Bo", x_tokens="R" * 15))
    player.play("take 1")
    player.hover("site 0,2")
    player.until("document.querySelector('#preview .ghost')")
    assert player.text("#caption") == "Here you can complete the blue 3 (3 bottles)."
    assert player.count("#preview .gain") == 4
    player.press("f")
    assert player.text("#caption").startswith("Turned or flipped")


def test_sumi_is_shown_and_explained(player):
    player.arrive()
    player.open(prepared_record(["R. R. R. R."] * 2 + ["R. Bo R. R."] * 9, x_tokens="PBG" * 5))
    assert re.search("a spot.*blue.*quill 3", player.text("#sumi"))
    assert player.count(".sumi-mark") == 1
    player.play("pass")
    assert re.search("an objective.*green.*none.*quill 4", player.text("#sumi"))


def test_a_tile_that_came_after_sumi_had_looked_is_marked_as_new(player):
    player.arrive()
    player.deal("principiante", 576908)
    assert re.search("yellow, found none.*new tile came afterwards", player.text("#sumi"))
    assert "A new tile was then drawn" in player.text("#log")
    assert player.count("#wheel .refill") == 1


@everywhere
def test_two_objectives_alike_are_told_apart_and_one_card_of_two_alike_is_offered(player):
    deal = {"start": "P4 P. P. P.", "x_tokens": "R" * 15, "bonus": "spot_token"}
    player.take_up(prepared_record(["G. P4 G. Po"] * 30, moves=["take 1", "place 0,-2 0"], **deal))
    labels = player.read("#actions button", "textContent")
    assert len(set(labels)) == len(labels) == 5
    assert player.read("#painting .badge", "textContent") == ["A", "B"]
    player.hover("complete 0,-1 wild")
    player.until("document.querySelectorAll('#preview .gain').length === 6")
    player.choose("complete 0,-1 wild")
    assert player.read(".card.offered .number", "textContent") == ["4"]


def test_a_bonus_with_no_legal_use_is_explained(player):
    record = prepared_record(["G. G. G. G."] * 30, start="P4 P. P. P.", bonus="remove_bottle")
    player.take_up(record | {"moves": EARN_A_BONUS[:2]})
    player.play(EARN_A_BONUS[2])
    assert player.text("#caption") == "The bonus “Remove bottle” had no legal use."
    assert "no legal use" in player.text("#log")


def test_a_new_game_offers_the_level_of_the_last_and_a_fresh_seed(player):
    player.arrive()
    player.deal("experto", 12)
    player.click("New game")
    assert player.read("[name=seed]", "value") == [""]
    player.reload()
    player.click("New game")
    assert player.read("[name=level]", "value") == ["experto"]


def test_undone_moves_can_be_redone_until_another_is_played(player):
    player.arrive()
    player.play("pass", "take 1")
    player.click("Undo")
    player.click("Undo")
    player.click("Next")
    assert player.text("#step") == "Move 1 of 2"
    player.click("Undo")
    player.play("take 2")
    assert player.record()["moves"] == ["take 2"]


def test_the_log_leads_back_and_the_end_offers_the_same_deal_and_the_next_level(player):
    game = Game(4, "experto")
    player.take_up(game.record() | {"moves": ["pass"] * 11})
    player.choose("log 3")
    assert (player.text("#step"), player.count("#log li:not(.later)")) == ("Move 2 of 11", 5)
    player.go_to(11)
    lost = player.saved()
    player.click("Same deal")
    assert player.saved()["record"] == game.record()
    player.click("To come")
    assert player.count("#unseen-tiles [role=img]") == len(game.position()["bag"])
    player.take_up(lost["record"])
    player.click("Next level")
    assert player.text("h1") == "Maestro, turn 1 of 10"


def test_an_agent_plays_on_to_the_end(player):
    player.take_up(puzzle(level="maestro", moves=["pass"] * 9))
    assert "Last turn" in player.text("#instruction")
    player.enter("#agent", "heuristic")
    player.click("Play on")
    player.until("document.querySelector('#prompt[data-phase=over]')")
    assert Game.from_record(player.record()).over


@everywhere
def test_a_turn_is_played_by_keyboard_alone(player):
    player.arrive()
    assert player.read(":focus", "id") == ["instruction"]  # the rules have just been closed
    player.take_up(puzzle(bonus="colour_square"))
    player.press("Tab")
    assert player.keys(":focus") == ["quill 1"]
    player.press("ArrowDown", "Enter", "ArrowDown")
    first_site = player.keys(":focus")
    assert player.count("#preview .ghost") == 1
    player.press("Escape")
    assert (player.count("#preview .ghost"), player.keys(":focus")) == (0, first_site)
    player.press("ArrowRight", "r", "f")
    [site] = player.keys(":focus")
    assert [site] != first_site
    player.press("Enter", "Tab", "Enter", "Tab", "Enter", "Enter", "Tab", "Enter")
    *moves, square = player.moves()
    assert moves == ["take 2", f"place {site.split()[1]} 7", "complete 0,0 palette"]
    assert square.startswith("square")
