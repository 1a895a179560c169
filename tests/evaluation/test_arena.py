import numpy as np
import pytest

from ink_agents.play.loop import play_games


def test_each_agent_plays_each_deal_from_each_seat(ink):
    printed = ink("arena heuristic greedy random --games 29 --seed 4 --json").json
    seatings = ["heuristic greedy random", "random heuristic greedy", "greedy random heuristic"]
    shares, bottles = dict.fromkeys(seatings[0].split(), 0), dict.fromkeys(seatings[0].split(), 0)
    for seating in map(str.split, seatings):
        outcomes = play_games(seating, range(4, 14), players=3)
        for seat, name in enumerate(seating):
            shares[name] += np.mean(outcomes.winners[:, seat] / outcomes.winners.sum(axis=1)) / 3
            bottles[name] += outcomes.bottles[:, seat].mean() / 3
    assert printed["games"] == 30
    assert {row["agent"]: row["win_share"] for row in printed["results"]} == pytest.approx(shares)
    assert {row["agent"]: row["mean_bottles_left"] for row in printed["results"]} == pytest.approx(bottles)
    assert printed["results"][0]["interval"][0] > 1 / 3


def test_an_agent_against_itself_takes_exactly_half(ink):
    printed = ink("arena heuristic heuristic --games 20 --json").json
    assert [row["win_share"] for row in printed["results"]] == [0.5, 0.5]


def test_a_tie_is_shared(ink, mine):
    mine("def agent(game): return 'pass'")
    (row, _) = ink("arena mine:agent mine:agent --games 2 --json").json["results"]
    assert (row["wins"], row["ties"], row["win_share"]) == (0, 2, 0.5)


def test_a_failure_keeps_the_deals_that_were_played_from_every_seat(ink, mine):
    mine("""
        class Agent:
            games = 0
            def begin_game(self, key):
                self.games += 1
            def choose(self, game):
                return "pass" if self.games < 4 else "fly"
    """)
    ran = ink("arena mine:Agent heuristic --games 4", status=2)
    assert ran.out.startswith("2 games")
    assert "seed 1 (2 players)" in ran.err


def test_an_arena_takes_other_components(ink, small_box):
    printed = ink("arena random random --games 4 --json --components", small_box).json
    assert printed["results"][0]["mean_bottles_left"] <= 16
