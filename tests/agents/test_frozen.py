"""The names with a version play the moves that release 0.3.0 played."""

import json
from pathlib import Path

import pytest

import ink_agents
from ink_agents.registry import AGENTS, LATEST
from ink_agents.report.terminal import benchmark_text
from ink_env import Game

PLAYED = json.loads((Path(__file__).parents[1] / "released/0.3.0/frozen-agents.json").read_text())


@pytest.mark.slow
@pytest.mark.parametrize("name", [name for name in AGENTS if "-v" in name])
def test_a_frozen_agent_plays_as_it_did(name):
    for stored in PLAYED[name]:
        game, agent = Game(**stored["game"]), ink_agents.load(name)
        for move in stored["moves"]:
            assert agent.choose(game) == move
            game.play(move)


def test_results_say_which_version_played():
    agents = {"mine": "value", "zero@0": "zero@0", "value-v3": "value-v3", "heuristic": "heuristic"}
    document = ink_agents.evaluate(agents, level="novel", games=2)
    assert [each["version"] for each in document["agents"]] == ["value-v3", "zero-v1@0", None, None]
    assert "mine is value-v3, zero@0 is zero-v1@0" in " ".join(benchmark_text(document).split())
    assert all(ink_agents.load(name).identity == ink_agents.load(LATEST[name]).identity for name in LATEST)
