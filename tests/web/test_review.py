"""The review of a game."""

import pytest

from ink_agents.analysis import Judge
from ink_agents.web.review import describe_review
from ink_env import Game
from tests.web.player import centre, everywhere, key, thrown_away

pytestmark = pytest.mark.slow


@everywhere
def test_a_mistake_is_shown_beside_the_better_move_and_tried_again(player):
    record = thrown_away()
    player.take_up(record | {"moves": record["moves"][:-1]})
    player.click("Review")  # of a part of the game, which is not the one to come back to
    player.play("pass")
    player.click("Review the game")
    assert player.count("#chart") == 0 and "not been checked" in player.text("#review")
    assert player.keys("#mistakes button")[0] == "mistake 9"

    player.click_on(key("mistake 9"))
    assert player.text("#step") == "Move 9 of 10"
    better, played = player.read(".line", "textContent")
    assert (better[:10], played[:15]) == ("WinsBetter", "LosesPlayedPass")
    assert player.count(".advised .outline") and player.count(".ghost.hinted") == 1
    assert player.keys("#actions .played") == ["pass"]

    player.click("Try again")
    assert player.count(".ghost.hinted") == 0
    player.play("take 1", "place 2,0 0", "complete 0,0 wild")
    assert "You win" in player.text("#instruction")
    player.click("Back to the original game")
    assert player.saved()["record"] == record
    player.enter("#variation", 1)
    assert "You win" in player.text("#instruction")
    player.click_on(key("mistake 9"))
    assert (player.saved()["record"], len(player.saved()["lines"])) == (record, 2)


def test_a_mistake_on_the_chart_has_the_chance_of_the_hint(player):
    game = Game(1, "maestro")
    player.take_up(game.record())
    player.click("Hint")
    hinted = player.read(".line", "textContent")[0][:3]
    player.play("pass")
    player.click("Review")
    assert player.count("#chart .mistake") == player.count("#mistakes button") == 1
    player.click_on("#chart .mistake > :last-child")
    assert player.read(".line", "textContent")[0].startswith(f"{hinted}Better")


def test_a_phone_shows_the_chart_and_then_the_two_lines(phone):
    phone.take_up(thrown_away())
    phone.tab.evaluate("() => scrollTo(0, 300)")
    phone.click_at(*centre(phone.box("#review-button")))
    canvas = phone.box("#canvas")
    phone.click_at(*centre(phone.box(key("mistake 9"))))
    assert all(phone.box(key(name))["exposed"] for name in ("line 0", "line 1", "follow", "retry"))
    assert phone.box("#canvas") == canvas


def test_the_chart_has_the_chances_the_mistakes_and_the_luck_of_the_analysis():
    game, judge = Game(3, "maestro"), Judge(effort=300)
    while game.turn < 7:
        game.play("pass" if game.turn == 2 else judge.agent.choose(game))
    analysis = judge.analyse(game)
    review = describe_review([(game.record(), analysis)], has_chances=True)
    assert [chance for _, chance in review["curve"][::2]] == [
        *(move.chance for move in analysis.moves),
        analysis.final_chance,
    ]
    assert review["draws"] and review["mistakes"]
    for draw in review["draws"]:
        assert draw["luck"] == analysis.moves[draw["index"]].luck
        (_, before), (_, after) = review["curve"][2 * draw["index"] + 1 :][:2]
        assert (after > before) == (draw["luck"] > 0)
    for mistake, move in zip(review["mistakes"], analysis.mistakes(), strict=True):
        assert [line["steps"][0]["move"] for line in mistake["lines"]] == [move.best, move.move]
