"""The names with a version play the moves that they played when they were frozen."""

import json
from pathlib import Path

import pytest

import ink_agents
from ink_agents.loading import weights_of
from ink_agents.migrations.store import earlier_keys
from ink_agents.registry import AGENTS, LATEST
from ink_agents.report.terminal import benchmark_text
from ink_env import Game

PLAYED = {
    name: games
    for file in Path(__file__).parents[1].glob("released/*/frozen-agents.json")
    for name, games in json.loads(file.read_text()).items()
}


@pytest.mark.slow
@pytest.mark.parametrize("name", sorted({*PLAYED, *(name for name in AGENTS if "-v" in name)}))
def test_a_frozen_agent_plays_as_it_did(name):
    for stored in PLAYED[name]:
        game, agent = Game(**stored["game"]), ink_agents.load(name)
        for move in stored["moves"]:
            assert agent.choose(game) == move
            game.play(move)


def test_no_game_of_an_earlier_release_counts_for_a_search_of_two_turns():
    weights = weights_of("zero-v1")
    frozen, shallow, deep = (
        ink_agents.load(name) for name in ("zero-v1@32", f"{weights}@31", f"{weights}@32")
    )
    assert [agent.search.turns for agent in (frozen, shallow, deep)] == [1, 1, 2]
    assert earlier_keys(frozen, weights, True) and earlier_keys(shallow, weights, True)
    assert earlier_keys(deep, weights, True) == earlier_keys(ink_agents.planner("cnn", 32), None, True) == []


def test_results_say_which_version_played():
    agents = {"mine": "value", "zero@0": "zero@0", "value-v3": "value-v3", "heuristic": "heuristic"}
    document = ink_agents.evaluate(agents, level="novel", games=2)
    assert [each["version"] for each in document["agents"]] == ["value-v3", "zero-v2@0", None, None]
    assert "mine is value-v3, zero@0 is zero-v2@0" in " ".join(benchmark_text(document).split())
    assert all(ink_agents.load(name).identity == ink_agents.load(LATEST[name]).identity for name in LATEST)
