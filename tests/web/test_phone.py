"""Small screens, mostly of 390×720. A test scrolls first, aims once, and then taps where it aimed."""

import pytest

import ink_agents
from ink_env import Game
from tests.helpers import prepared_record
from tests.web.player import centre, everywhere, key, puzzle, thrown_away
from tests.web.table import Teller, followed

EARN_A_BONUS = ["take 1", "place 0,2 0", "complete 0,0 palette"]
IN_VIEW = ("#wheel", "#instruction", "#canvas", "#sumi", "#cards", "#hint")
# The buttons that are cut off or covered at some edge, apart from those of lists that scroll.
OBSTRUCTED = """() => [...document.querySelectorAll("button:not(#log *, #mistakes *, #reading *)")]
  .filter((button) => button.checkVisibility({ visibilityProperty: true }))
  .filter((button) => {
    const { x, y, width, height } = button.getBoundingClientRect();
    return [[0.5, 0.1], [0.5, 0.9], [0.1, 0.5], [0.9, 0.5]].some(
      ([across, down]) => !button.contains(document.elementFromPoint(x + across * width, y + down * height)));
  })
  .map((button) => button.textContent.trim())"""

pytestmark = pytest.mark.slow


def arrive(phone, record):
    phone.take_up(record)
    phone.tab.evaluate("() => scrollTo(300, 300)")


def aim(phone, *names):
    return [centre(phone.box(key(name))) for name in names]


def layout(phone):
    """Where the parts are. Each must be wholly on the screen, with nothing over it."""
    boxes = {part: phone.box(part) for part in IN_VIEW}
    for part, box in boxes.items():
        assert box["exposed"], part
        assert 0 <= box["x"] <= 390 - box["width"], part
        assert 0 <= box["y"] <= 720 - box["height"], part
    return {part: (box["x"], box["y"]) for part, box in boxes.items()}


@everywhere
def test_nothing_moves_when_a_tile_is_taken_tried_and_placed(phone):
    arrive(phone, puzzle())
    before, start = layout(phone), phone.box('[aria-label^="Tile at"]')
    phone.click_at(*aim(phone, "quill 2")[0])
    assert (layout(phone), phone.box('[aria-label^="Tile at"]')) == (before, start)
    [site] = aim(phone, "site 0,2")
    phone.click_at(*site)
    assert (layout(phone), phone.count("#preview .ghost"), phone.moves()) == (before, 1, ["take 2"])
    phone.click_at(*site)
    assert (layout(phone), phone.moves()) == (before, ["take 2", "place 0,2 0"])


def test_a_token_is_laid_on_the_two_cells_that_were_aimed_at(phone):
    record = puzzle(x_tokens="B" + "R" * 14, moves=["take 1", "place 0,2 0", "done", "cross"])
    for move in Game.from_record(record).legal_moves()[:3]:
        arrive(phone, record)
        for point in aim(phone, *(f"cell {place}" for place in move.split()[1:])):
            phone.click_at(*point)
        assert phone.moves()[-1] == move


def test_the_painting_stays_put_while_a_colour_square_is_chosen(phone):
    arrive(phone, puzzle(bonus="colour_square", moves=EARN_A_BONUS))
    before = layout(phone)
    for point in aim(phone, "cell 1,0", "cell 1,3"):
        phone.click_at(*point)
        assert layout(phone) == before
    phone.click_at(*aim(phone, "square 1,3 G")[0])
    assert phone.moves()[-1] == "square 1,3 G"


def test_the_buttons_for_two_objectives_are_all_in_view(phone):
    deal = {"start": "P4 P. P. P.", "x_tokens": "R" * 15}
    arrive(phone, prepared_record(["G. P4 G. Po"] * 30, moves=["take 1", "place 0,-2 0"], **deal))
    layout(phone)
    assert [phone.box(key(name))["exposed"] for name in phone.keys("#actions button")] == [True] * 5
    assert phone.read("#actions", "scrollWidth") == phone.read("#actions", "clientWidth")


@pytest.mark.parametrize(
    ("bonus", "target", "move"),
    [
        ("remove_bottle", "cell 0,1", "remove 0,1"),
        ("move_bottles", "cell 0,1", "lift 0,1"),
        ("move_tile", "tile 0,2", "pick 0,2"),
        ("reserve_tile", "quill 4", "reserve 4"),
        ("spot_token", "cell 1,3", "spot 1,3"),
    ],
)
def test_no_bonus_is_played_by_one_tap(phone, bonus, target, move):
    arrive(phone, puzzle(bonus=bonus, moves=EARN_A_BONUS))
    [point] = aim(phone, target)
    phone.click_at(*point)
    assert phone.moves() == EARN_A_BONUS
    assert phone.box("#actions button", "Confirm")["exposed"]
    phone.click_at(*point)
    assert phone.moves() == [*EARN_A_BONUS, move]


def test_a_late_game_shows_everything_at_once_and_can_be_magnified(phone):
    game, agent = Game(1), ink_agents.load("random")
    while game.turn < 14 or not game.legal_moves()[0].startswith("place"):
        moves = game.legal_moves()
        game.play("done" if "done" in moves else moves[0] if "pass" in moves else agent.choose(game))
    arrive(phone, game.record())
    before = layout(phone)
    assert phone.box(".warning", "Last turn")["exposed"]
    assert phone.tab.evaluate("() => [scrollX, scrollY, document.documentElement.scrollWidth]") == [0, 0, 390]
    phone.click_at(*centre(phone.box("#zoom")))
    assert phone.box("#painting .reach")["width"] >= 32
    assert layout(phone) == before

    phone.click_at(*centre(phone.box("#hint")))
    assert phone.box(key("follow"))["exposed"]
    assert phone.box("#instruction")["exposed"]
    assert (phone.box("#canvas")["x"], phone.box("#canvas")["y"]) == before["#canvas"]


@pytest.mark.parametrize(("width", "height"), [(1366, 650), (844, 390), (375, 553)])
def test_on_a_low_screen_every_control_is_in_sight_and_none_lies_over_another(visit, width, height):
    player = visit(width, height, touch=width < 900)
    player.take_up(thrown_away() | {"level": "experto", "moves": ["pass"] * 11})
    assert player.tab.evaluate(OBSTRUCTED) == []
    player.click("Review the game")
    player.click_on("#mistakes button")
    assert player.box(key("retry"))["exposed"]
    assert player.tab.evaluate(OBSTRUCTED) == []
    Teller(player).take_up(followed(Game(11)) | {"moves": []})
    player.choose("key P3")
    assert player.tab.evaluate(OBSTRUCTED) == []


def test_reserved_tiles_leave_the_count_of_bottles_in_sight(phone):
    record = puzzle(bonus="reserve_tile", moves=[*EARN_A_BONUS, "reserve 4"])
    position = Game.from_record(record).position()
    position["seats"][0]["reserved"] *= 3
    Teller(phone).take_up(Game.from_position(position).record())
    wild, reserved = phone.box("#reserves > :last-child"), phone.box("#reserved")
    assert wild["x"] + wild["width"] <= reserved["x"]
