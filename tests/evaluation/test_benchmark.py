import csv
import hashlib
import io
import json
from pathlib import Path

import numpy as np
import pytest

import ink_agents
from ink_agents.evaluation.statistics import wilson
from ink_agents.matches.deals import DEAL_SETS
from ink_agents.report.exports import to_csv, to_latex
from ink_agents.report.terminal import benchmark_text
from ink_env import LEVELS, Batch, Game, InkError
from ink_env.deals import deal_of_seed
from ink_env.seeds import TEST_START, TRAINING_START, VALIDATION_START
from tests.helpers import commands_in, words_of


@pytest.fixture(scope="module")
def document():
    return ink_agents.evaluate(
        ["heuristic", "greedy"], level="beginner", games=60, seed=10, groups={"both": ["heuristic", "greedy"]}
    )


@pytest.mark.parametrize(
    ("name", "games", "digest"),
    [
        ("quick-v1", 200, "655de7868675a6a9"),
        ("test-v1", 2_000, "339307e5b7c09790"),
        ("large-v1", 20_000, "4164e6fd1bcec3dc"),
        ("quick-v2", 200, "8e21a30e481210fb"),
        ("test-v2", 2_000, "da8e1ff2dcd73c91"),
        ("large-v2", 20_000, "32c2004e6424c6ea"),
    ],
)
def test_named_deals_never_change(name, games, digest):
    first = TEST_START if name.endswith("v2") else 0
    assert DEAL_SETS[name] == range(first, first + games)
    components = Batch(1).components
    deals = [deal_of_seed(seed, 1, components).to_dict() for seed in DEAL_SETS[name][:: 1 + games // 2001]]
    assert hashlib.sha256(json.dumps(deals).encode()).hexdigest()[:16] == digest


def test_the_default_is_the_test_deals_at_every_level(ink):
    printed = ink("eval random --json").json
    assert printed["deals"] == {"name": "test-v2", "first_seed": TEST_START, "games": 2000, "held_out": True}
    assert [(row["level"], row["games"]) for row in printed["results"]] == [(name, 2000) for name in LEVELS]


@pytest.mark.parametrize(
    ("words", "held_out"),
    [
        ("--games 3", True),
        ("--deals quick-v2", True),
        ("--deals quick-v1", False),
        ("--games 3 --seed 50000", False),
    ],
)
def test_only_deals_that_no_small_seed_reaches_are_called_held_out(ink, words, held_out):
    assert ink(f"eval random --level novel --json {words}").json["deals"]["held_out"] == held_out


def test_deals_with_other_components_have_no_name(ink, small_box):
    printed = ink("eval random --deals quick-v1 --level novel --json --components", small_box).json
    assert (printed["deals"]["name"], printed["components"]["name"]) == (None, "small")
    assert printed["results"][0]["mean_bottles_left"] <= 16


@pytest.mark.parametrize(
    ("seed", "kind"), [(VALIDATION_START - 1, "validation"), (TRAINING_START, "training")]
)
def test_seeds_that_are_not_held_out_are_warned_of(ink, seed, kind):
    ran = ink(f"eval random --games 2 --level novel --json --seed {seed}")
    assert f"the {kind} range" in ran.err
    assert not ran.json["deals"]["held_out"]


def test_the_figures_follow_from_the_games(document):
    result = document["results"][0]
    games = result["per_game"]
    assert games["seed"] == list(range(10, 70))
    assert 0 < result["wins"] == sum(games["won"]) == result["bottles_left"][0] < 60
    assert result["interval"] == list(wilson(result["wins"], 60))
    deals = [Game(seed).record()["deal"] for seed in games["seed"]]
    for table, key, field in (("by_card", "card", "cards"), ("by_palette", "palette", "palettes")):
        assert {row[key] for row in result[table]} == {each for deal in deals for each in deal[field]}
        for row in result[table]:
            won = [won for won, deal in zip(games["won"], deals, strict=True) if row[key] in deal[field]]
            assert (row["games"], row["wins"]) == (len(won), sum(won))
    assert [row["bottles_left"] for row in result["worst_losses"]] == sorted(games["bottles_left"])[:-6:-1]


def test_differences_are_paired_and_groups_are_pooled(document):
    first, second = (np.array(result["per_game"]["won"]) for result in document["results"])
    (pair,), (group,) = document["paired"], document["groups"]
    assert (pair["only_first"], pair["only_second"]) == ((first > second).sum(), (second > first).sum())
    assert 0 < pair["interval"][0] < pair["difference"] == pytest.approx(first.mean() - second.mean())
    assert group["win_rates"] == [first.mean(), second.mean()]
    assert "both (2 runs)" in benchmark_text(document)


def test_the_documents_command_gives_the_same_figures(ink, document):
    again = ink("", *words_of(document["command"])[1:], "--json").json
    assert (again["paired"], again["groups"]) == (document["paired"], document["groups"])


@pytest.mark.parametrize("agent", ["random", "heuristic", "mine:gamble"])
def test_the_command_of_a_worst_loss_replays_that_very_game(ink, mine, small_box, agent):
    mine("import random\ndef gamble(game): return random.choice(game.legal_moves())")
    (result,) = ink_agents.evaluate(agent, level="maestro", games=8, seed=5, components=small_box)["results"]
    loss = result["worst_losses"][1]
    rollout, replay = (words[1:] for words in commands_in(loss["command"]))
    ink("", *rollout)
    assert f"lost in turn 10; bottles left: {loss['bottles_left']}" in ink("", *replay).out
    assert (
        len(json.loads(Path(replay[1]).read_text())["moves"]) == result["per_game"]["steps"][loss["seed"] - 5]
    )


def test_a_failing_agent_keeps_its_finished_games_and_the_others_finish(ink, mine):
    mine("""
        games = 0
        def agent(game):
            global games
            print("thinking")
            games += not game.record()["moves"]
            return "done" if games == 4 else "pass"
    """)
    ran = ink("eval mine:agent random --games 6 --seed 20 --level novel --json --csv r.csv", status=2)
    assert "agent 'mine:agent', seed 23 (novel), turn 1: played an illegal move" in ran.err
    assert [(row["games"], row["complete"]) for row in ran.json["results"]] == [(3, False), (6, True)]
    assert (ran.json["complete"], ran.json["paired"]) == (False, [])
    assert len(Path("r.csv").read_text().splitlines()) == 3


def test_evaluate_raises_with_what_was_finished():
    with pytest.raises(InkError, match="ZeroDivisionError") as caught:
        ink_agents.evaluate([lambda game: 1 / 0, "random"], games=2, level="novel")
    assert [result["agent"] for result in caught.value.finished["results"]] == ["random"]


def test_each_agent_is_on_the_track_of_what_it_is_given():
    def act(observations, masks):
        return masks.argmax(axis=1)

    def declared(game):
        return "pass"

    declared.track = "features"
    agents = ["random", "heuristic", "champion@20", act, lambda game: "pass", declared]
    tracks = [agent["track"] for agent in ink_agents.evaluate(agents, games=1, level="maestro")["agents"]]
    assert tracks == ["observation", "features", "search", "observation", "search", "features"]


def test_agents_of_one_name_stay_apart():
    agents = [ink_agents.load("random", seed) for seed in range(3)]
    document = ink_agents.evaluate(agents, games=1, level="novel")
    assert [result["agent"] for result in document["results"]] == ["random", "random #2", "random #3"]


def test_names_stay_text_in_every_table():
    name = '=cmd("a,b")\x1b[2J_&\\x'
    document = ink_agents.evaluate({name: "random"}, games=1, level="novel")
    assert next(csv.DictReader(io.StringIO(to_csv(document))))["agent"] == "'" + name
    assert r'=cmd("a,b") {[}2J\_\&\textbackslash{}x & ' in to_latex(document)
    assert "\x1b" not in benchmark_text(document)


def test_every_output_can_be_written_at_once(ink):
    ink("eval heuristic random --games 5 --export all --csv r.csv --latex r.tex --report r.html")
    exported = json.loads(Path("all/results.json").read_text())
    games = list(csv.DictReader(Path("all/per_game.csv").read_text().splitlines()))
    assert len(games) == 2 * 5 * 5
    assert sum(int(game["won"]) for game in games) == sum(row["wins"] for row in exported["results"]) > 0
    assert Path("r.csv").read_bytes() == Path("all/results.csv").read_bytes()
    assert Path("r.tex").read_text() == to_latex(exported)
    assert exported["components"]["fingerprint"] in Path("r.html").read_text()
