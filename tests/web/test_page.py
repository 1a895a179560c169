"""The page in real Chromium."""

import json
import re

import pytest

import ink_agents
from ink_env import Game
from ink_env.core.bonuses import EFFECTS, NEEDS_OPPONENTS
from tests.helpers import SAMPLES, play_randomly, prepared_record

PHONE = {"viewport": {"width": 360, "height": 700}, "has_touch": True, "is_mobile": True}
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


def puzzle(**options):
    """The purple 4 is ready to complete, and Sumi never finds her colour."""
    return prepared_record(["B5 Bo G. Y."] * 30, start="P4 Po P. P.", x_tokens="R" * 15, **options)


def test_a_whole_game_is_played_by_clicks_with_a_hint_and_replays_from_its_download(player):
    game, agent = Game(11, "maestro"), ink_agents.load("heuristic")
    player.deal("maestro", 11)
    player.click("Hint")
    assert re.search(r"\d%", player.text("#hints li:first-child"))
    player.page.keyboard.press("h")
    assert player.text("#hints") == ""
    player.click("Hint")
    player.click("Play hint 1")
    hinted = player.record()["moves"]
    assert hinted
    for move in hinted:
        game.play(move)
    while not game.over:
        move = agent.choose(game)
        game.play(move)
        player.play(move)
    ending, reserves = player.text("#instruction"), player.text("#reserves")
    assert ("You win" if game.winners else "Sumi wins") in ending

    path = player.download()
    record = json.loads(path.read_text())
    assert record == game.record() | {"seed": 11}
    replayed = Game.from_record(record)
    assert (replayed.over, replayed.bottles_left) == (True, game.bottles_left)

    player.open_file(path)
    assert "turn 1 of 10" in player.text("h1")
    player.click("Next")
    assert player.text("#step") == f"Move 1 of {len(record['moves'])}"
    player.go_to_end()
    assert (player.text("#instruction"), player.text("#reserves")) == (ending, reserves)


def test_each_solo_bonus_is_played_by_clicks(player):
    assert set(BONUS_MOVES) == set(EFFECTS) - NEEDS_OPPONENTS
    for effect, moves in BONUS_MOVES.items():
        player.open(puzzle(bonus=effect))
        player.play(*EARN_A_BONUS)
        assert f"Bonus: {effect.replace('_', ' ')}" in player.text("#instruction")
        player.play(*moves)
        assert player.record()["moves"] == EARN_A_BONUS + moves


def test_a_token_a_short_reserve_and_a_win_are_played_by_clicks(player):
    deal = {"start": "P3 Po Po Po", "x_tokens": "B" + "R" * 14, "palette_bottles": 2, "wild_bottles": 0}
    player.open(prepared_record(["B5 Bo G. Y."] * 30, **deal))
    moves = ["take 2", "place 0,2 0", "done", "cross", "cover 0,3 1,3", "take 1", "place 2,0 0"]
    player.play(*moves)
    player.choose("cell 0,0", "cell 1,1")
    assert player.record()["moves"] == [*moves, "complete 0,0 palette", "fill 1,1"]
    assert "You win" in player.text("#instruction")


def test_a_preview_tells_what_a_placement_would_complete(player):
    player.open(prepared_record(["B3 G. B. Y."] * 30, start="Y. Bo G. Bo", x_tokens="R" * 15))
    player.play("take 1")
    player.target("site 0,2").hover()
    assert player.text("#caption") == "Here you can complete the blue 3 (3 bottles)."
    assert player.page.locator("#preview .gain").count() == 4
    player.page.keyboard.press("f")
    assert player.text("#caption").startswith("Turned or flipped")


def test_sumi_is_shown_and_explained(player):
    player.open(prepared_record(["R. R. R. R."] * 2 + ["R. Bo R. R."] * 9, x_tokens="PBG" * 5))
    assert re.search("a spot.*blue.*quill 3", player.text("#sumi"))
    assert player.page.locator(".sumi-mark").count() == 1
    player.play("pass")
    assert re.search("an objective.*green.*none.*quill 4", player.text("#sumi"))


def test_a_reload_keeps_the_game_and_every_digit_of_its_seed(player):
    seed = 2**63 - 25
    player.deal("novel", seed)
    player.play("pass", "take 3")
    player.page.reload()
    player.wait()
    assert "Place the tile" in player.text("#instruction")
    assert player.record() == Game(seed, "novel").record() | {"moves": ["pass", "take 3"], "seed": seed}
    player.open_file(player.download())
    assert str(seed) in player.text("#subheading")


def test_a_game_saved_in_format_1_is_taken_up(player):
    saved = (SAMPLES / "browser-game-1.json").read_text()
    player.page.evaluate("text => sessionStorage.setItem('ink-game', text)", saved)
    player.page.reload()
    player.wait()
    assert player.text("#step") == "Move 1 of 2"


def test_a_saved_game_that_cannot_be_replayed_gives_way_to_a_new_one(player):
    broken = {"format": 1, "record": puzzle(moves=["done"]), "cursor": 1, "seed": None}
    player.page.evaluate("text => sessionStorage.setItem('ink-game', text)", json.dumps(broken))
    player.page.reload()
    player.wait()
    assert "saved game cannot be opened" in player.text("#error")
    assert "Get a tile" in player.text("#instruction")
    assert "status of 400" in player.problems.pop()


def test_undone_moves_can_be_redone_until_another_is_played(player):
    player.play("pass", "take 1")
    player.click("Undo")
    player.click("Undo")
    player.click("Next")
    assert player.text("#step") == "Move 1 of 2"
    player.click("Undo")
    player.play("take 2")
    assert player.record()["moves"] == ["take 2"]


def test_an_agent_plays_on_to_the_end(player):
    player.open(puzzle(level="maestro", moves=["pass"] * 9))
    player.go_to_end()
    player.page.select_option("#agent", "heuristic")
    player.click("Play on")
    player.page.wait_for_selector('#prompt[data-phase="over"]')
    assert Game.from_record(player.record()).over


def test_a_turn_is_played_by_keyboard_alone(player):
    def press(*keys):
        for key in keys:
            player.page.keyboard.press(key)
            player.wait()

    def focused():
        return player.page.evaluate("document.activeElement.dataset.key")

    player.open(puzzle(bonus="colour_square"))
    for _ in range(10):
        if focused() != "quill 1":
            press("Tab")
    press("ArrowDown", "Enter")
    first_site = focused()
    press("ArrowRight", "r", "f")
    site = focused()
    assert site != first_site
    press("Enter", "Enter", "Enter", "Enter")
    *moves, square = player.record()["moves"]
    assert moves == ["take 2", f"place {site.split()[1]} 7", "complete 0,0 palette"]
    assert square.startswith("square")


def test_a_phone_needs_no_sideways_scrolling_and_previews_before_it_places(visit):
    player = visit(**PHONE)
    player.open(puzzle())
    for key in ("quill 1", "site 0,2"):
        player.target(key).tap()
        player.wait()
        assert player.page.evaluate("document.documentElement.scrollWidth") <= 360
    assert player.page.locator("#preview .ghost").count() == 1
    assert player.text("#step") == "Move 1 of 1"
    player.target("site 0,2").tap()
    player.wait()
    assert player.record()["moves"] == ["take 1", "place 0,2 0"]


def test_a_record_of_a_table_can_be_stepped_through(player):
    game = play_randomly(Game(2, players=3))
    player.open(game.record())
    player.go_to_end()
    assert player.page.locator("#opponents .panel").count() == 2
    assert str(game.winners[0]) in player.text("#instruction")


def test_names_and_mistakes_from_a_file_stay_text(player):
    name = "<img src=x onerror=alert(1)>"
    player.open(puzzle(name=name, wild_bottles=5))
    assert name in player.text("#subheading")
    player.open(puzzle(moves=["<img src=x>"]))
    assert "<img src=x>" in player.text("#open-form .problem")
    assert player.page.locator("img").count() == 0
    assert "status of 400" in player.problems.pop()
