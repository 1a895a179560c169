"""The engine and the plain model agree after every move."""

import functools
import json
import random
from collections import Counter

import pytest

from ink_env import Game
from ink_env.components import load_components
from tests.model.scenarios import EFFECTS, SCENARIOS, SOLO_EFFECTS, choose, games
from tests.model.table import TURNS, Table

# fmt: off
SOLO_VERBS = [
    "take", "cross", "play", "pass", "cover", "place", "complete", "fill", "done", "skip",
    "remove", "lift", "drop", "convert", "square", "pick", "reserve", "spot", "number", "draw",
]
ALWAYS = [
    *SOLO_VERBS, *SOLO_EFFECTS, "palette", "wild", "empty bag", "XX fallback", "XX on its colour",
    "token discarded", "supply used up", "bottle arrives on a tile",
]
IN_SOLO = ["solo win", "solo loss", "Sumi stays", "Sumi discards"]
AT_A_TABLE = [
    *EFFECTS, "donate", "smudge", "black", "empty queue", "shared win",
    "end by bottles", "end by no tiles",
]
SOMEWHERE = [
    "32 tiles", "end by 32 tiles", "end by round 40", "won on black", "nothing to draw",
    "no room to draw", "no room to reserve", "token moved with its tile", "tile enclosed",
    "tile pinned by a token", "tile holds the painting together",
]
# fmt: on


def play_both(game, rng, tastes=None):
    """Play a game to its end in the engine and in the model, and return what the model saw."""
    record = game.record()
    model = Table(record, record.get("components") or load_components().to_dict())
    while True:
        engine_says = {
            "moves": sorted(game.legal_moves()),
            "player": None if game.over else game.player,
            "turn": game.turn,
            "bottles": list(game.bottles_left),
            "over": game.over,
            "winners": list(game.winners),
        }
        model_says = {
            "moves": model.legal_moves,
            "player": None if model.over else model.player,
            "turn": model.turn,
            "bottles": [player.bottles for player in model.players],
            "over": model.over,
            "winners": model.winners,
        }
        assert engine_says == model_says, json.dumps(game.record())
        if model.over:
            return model.seen
        move = choose(model.legal_moves, rng, tastes)
        game.play(move)
        model.play(move)


@functools.cache
def play_scenario(name):
    seen = {players: Counter() for players in (1, 2, 3, 4)}
    for record, rng in games(name):
        seen[record["players"]] += play_both(Game.from_record(record), rng, SCENARIOS[name].tastes)
    return seen


@pytest.mark.parametrize("name", SCENARIOS)
@pytest.mark.slow
def test_the_engine_agrees_with_the_model_on_written_deals(name):
    assert any(play_scenario(name).values())


@pytest.mark.parametrize(
    "options",
    [{"level": level} for level in TURNS] + [{"players": players} for players in (2, 3, 4)],
    ids=str,
)
def test_the_engine_agrees_with_the_model_on_standard_deals(options):
    for seed in range(2):
        assert play_both(Game(seed=seed, **options), random.Random(seed))["place"]


@pytest.mark.slow
@pytest.mark.parametrize("players", [1, 2, 3, 4])
def test_the_compared_games_reach_every_move_and_effect(players):
    seen = sum((play_scenario(name)[players] for name in SCENARIOS), Counter())
    wanted = ALWAYS + (IN_SOLO if players == 1 else AT_A_TABLE)
    assert [event for event in wanted if not seen[event]] == []


@pytest.mark.slow
def test_the_compared_games_reach_the_rare_corners():
    seen = {event for name in SCENARIOS for some in play_scenario(name).values() for event in some}
    assert [event for event in SOMEWHERE if event not in seen] == []
