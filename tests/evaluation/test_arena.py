import numpy as np
import pytest

import ink_agents
from ink_agents.evaluation import ratings
from ink_agents.matches.loop import play_games
from ink_env import InkError
from ink_env.seeds import TEST_START


def test_each_agent_plays_each_deal_from_each_seat(ink):
    printed = ink("arena heuristic greedy random --games 29 --seed 4 --json").json
    seatings = ["heuristic greedy random", "random heuristic greedy", "greedy random heuristic"]
    shares, bottles = dict.fromkeys(seatings[0].split(), 0), dict.fromkeys(seatings[0].split(), 0)
    for seating in map(str.split, seatings):
        outcomes = play_games(seating, range(4, 14))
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
    assert f"seed {TEST_START + 1} (2 players)" in ran.err


def test_an_arena_takes_other_components(ink, small_box):
    printed = ink("arena random random --games 4 --json --components", small_box).json
    assert printed["results"][0]["mean_bottles_left"] <= 16


def test_a_round_robin_plays_each_pair_as_an_arena_of_two_would(ink):
    names = ["random", "heuristic", "greedy", "heuristic", "random"]
    printed = ink("arena --games 120 --json", *names).json
    assert (printed["players"], printed["games"], len(printed["pairs"])) == (2, 1200, 10)
    alone = ink("arena heuristic greedy --games 120 --json").json["results"][0]
    [pair] = [pair for pair in printed["pairs"] if (pair["first"], pair["second"]) == (1, 2)]
    assert (pair["win_share"], pair["interval"]) == (alone["win_share"], alone["interval"])
    random, heuristic, greedy, twin, _ = printed["results"]
    assert random["rating_interval"][1] < greedy["rating"] < heuristic["rating_interval"][0]
    assert twin["rating"] == pytest.approx(heuristic["rating"], abs=1)
    text = ink("arena random heuristic greedy --round-robin --games 4").out
    assert "Rating" in text and "2 heuristic  100.0%" in text


def test_rating_intervals_cover_the_true_ratings(monkeypatch):
    monkeypatch.setattr(ratings, "RESAMPLES", 100)
    true, rng, covered = np.array([-150.0, 20, 130]), np.random.default_rng(0), []
    chances = 1 / (1 + 10 ** ((true - true[:, None]) / 400))
    for _ in range(40):
        won = np.triu(rng.random((60, 3, 3)) < chances, 1)
        wins = 2.0 * (won + np.tril(~won.transpose(0, 2, 1), -1))  # the deal decides both of its games
        intervals = np.array([row["rating_interval"] for row in ratings.ratings(wins)])
        covered += list((intervals[:, 0] < true) & (true < intervals[:, 1]))
        assert (np.diff(intervals) < 200).all()
    assert np.mean(covered) > 0.87


def test_an_agent_that_never_wins_has_a_finite_rating_and_an_interval():
    winner, loser = ratings.ratings(np.tile([[0.0, 2], [0, 0]], (10, 1, 1)))
    assert winner["rating"] == pytest.approx(200 * np.log10(41), abs=1) and loser["rating"] < 0
    assert 100 < winner["rating_interval"][0] < winner["rating"] < winner["rating_interval"][1] < 2000


def test_the_arena_in_python_takes_objects_and_gives_the_commands_figures(ink):
    agents = {"a": ink_agents.load("heuristic"), "b": "greedy"}
    document, printed = ink_agents.arena(agents, games=9), ink("arena heuristic greedy --games 9 --json").json
    assert [each["agent"] for each in document["results"]] == ["a", "b"]
    assert document["pairs"] == printed["pairs"] and document["games"] == 10

    def first(game):
        return game.legal_moves()[0]

    assert ink_agents.arena([first, first], games=2)["results"][0]["games"] == 2


def test_an_object_with_a_memory_takes_one_seat():
    class Remembers:
        def begin_game(self, key): ...

        def choose(self, game):
            return game.legal_moves()[0]

    with pytest.raises(InkError, match="its own object"):
        ink_agents.arena([Remembers()] * 2, games=2)
    assert ink_agents.arena([Remembers(), Remembers()], games=2)["complete"]
