"""A seed names a deal for ever: published win rates depend on it. Never regenerate these files."""

import hashlib
import json

import pytest

from ink_env import Game
from ink_env.records import read_records
from tests.helpers import SAMPLES, play

PLAYTHROUGHS = [record for _, record in read_records(SAMPLES / "playthroughs-1.jsonl")]


@pytest.mark.parametrize("golden", PLAYTHROUGHS, ids=lambda record: f"{record['players']}p-{record['seed']}")
def test_a_seed_deals_and_plays_as_it_always_has(golden):
    game = Game(seed=golden["seed"], players=golden["players"], level=golden.get("level"))
    assert game.record()["deal"] == golden["deal"]
    for move, choices in zip(golden["moves"], golden["choices"], strict=True):
        assert len(game.legal_moves()) == choices
        play(game, move)
    assert (game.over, game.winners, game.bottles_left) == (True, golden["winners"], golden["bottles_left"])


def test_the_first_benchmark_deals_are_unchanged():
    deals = json.dumps([Game(seed=seed).record()["deal"] for seed in range(200)], sort_keys=True)
    assert hashlib.sha256(deals.encode()).hexdigest()[:16] == "9701642b9030ba58"
