"""Opening records, stepping through them and downloading them."""

import pytest

from ink_env import Game
from tests.helpers import play, play_randomly
from tests.web.player import everywhere, puzzle

pytestmark = pytest.mark.slow


def lost_game(seed):
    notes = {"seed": seed, "agents": ["idler"], "winners": []}
    return play(Game(seed, "maestro"), *["pass"] * 10).record() | notes


@everywhere
def test_a_file_is_listed_and_filtered_and_another_starts_afresh(player):
    player.arrive()
    moves = ["take 1", "place 0,2 0", "complete 0,0 palette"]
    won = puzzle(moves=moves, palette_bottles=2, wild_bottles=0) | {"agent": "sage"}
    player.open(won, lost_game(70), lost_game(71))
    assert [row.split() for row in player.read("#games button", "innerText")[:2]] == [
        ["0", "–", "sage", "Won", "on", "turn", "1"],
        ["1", "70", "idler", "Lost", "by", "24", "bottles"],
    ]
    player.click_on("#losses")
    assert player.keys("#games button") == ["game 1", "game 2"]
    player.enter("#find", 71)
    assert player.keys("#games button") == ["game 2"]
    player.choose("game 2")
    assert player.text("#subheading").startswith("Seed 71 · idler")

    player.open(lost_game(5))
    assert player.text("#subheading").startswith("Seed 5")


def test_stepping_marks_the_move_and_the_log_says_where_it_was(player):
    player.arrive()
    player.open(puzzle(moves=["take 3", "place 0,2 4"]))
    player.click("Next")
    quill, mark = player.box('#wheel [aria-label^="Quill 3"]'), player.box("#wheel .last")
    assert mark["x"] == pytest.approx(quill["x"], abs=5)
    assert player.count("#preview .ghost") == 1  # where the record goes on to place it
    player.click("Next")
    tile, mark = player.box('[aria-label^="Tile at row 0, column 2"]'), player.box("#painting .last")
    assert (mark["x"], mark["y"]) == pytest.approx((tile["x"], tile["y"]), abs=10)
    assert "Place the tile on the right place 0,2 4" in player.text("#log li:last-child")


def test_a_table_names_its_agents_and_the_view_stays_on_the_move_or_on_a_pinned_seat(player):
    player.arrive()
    end, names = play_randomly(Game(2, players=3)), ["ant", "bee", "cat"]
    record, game = end.record(), Game(2, players=3)
    player.open(record | {"agents": names})
    assert player.read("#seats button", "innerText") == [
        f"Player {n} ({name})" for n, name in enumerate(names)
    ]
    for move in record["moves"][:8]:
        mover = game.player
        game.play(move)
        player.press("n")
        assert player.keys("#seats [aria-current=true]") == [f"seat {mover}"]
        assert player.count("#painting .last .outline") or not move.startswith("place")

    player.choose("seat 1")
    for cursor in (2, len(record["moves"])):
        player.go_to(cursor)
        assert player.text("#seats [aria-current=true] span") == "Player 1 (bee)"
    assert player.count("#opponents .panel") == 2
    assert names[end.winners[0]] in player.text("#instruction")


def test_a_game_with_its_own_numbers_of_bottles_and_turns_is_opened_and_reviewed(player):
    box = Game.from_record(puzzle(palette_bottles=0, wild_bottles=4)).components
    record = play(Game(9, components=box, turns=2), "pass", "pass").record() | {"seed": 9}
    player.arrive()
    player.open(record)
    player.click("Next")
    assert (player.text("h1"), player.text(".warning")) == ("Turn 2 of 2", "Last turn")
    assert player.text("#subheading").startswith("Seed 9")
    player.click("Review")
    assert (player.count("#chart"), player.record()) == (1, record)


def test_a_download_keeps_the_notes_while_they_are_true(player):
    player.arrive()
    record = lost_game(2**63 - 25) | {"comment": {"id": 2**70, "by": "Zoë"}}
    player.open(record)
    player.reload()
    assert player.record() == record
    player.play("take 1")
    assert player.record() == {key: record[key] for key in record.keys() - {"agents", "winners"}} | {
        "moves": ["take 1"]
    }
    player.click("Back to the original game")
    assert player.record() == record


def test_names_and_mistakes_from_a_file_stay_text(player):
    player.arrive()
    name = "<img src=x onerror=alert(1)>"
    record = puzzle(name=name, wild_bottles=5) | {"agents": [name]}
    player.open(record, record)
    assert name in player.text("#games")
    player.choose("game 1")
    assert player.text("#subheading").count(name) == 2
    player.open(puzzle(moves=["<img src=x>"]))
    assert "<img src=x>" in player.text("#open-form .problem")
    assert player.count("img") == 0
