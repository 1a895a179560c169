"""The network as a tool: chances, the values of actions, and their calibration."""

import hashlib
import json
import shutil
from itertools import pairwise

import numpy as np
import pytest

import ink_agents
from ink_agents.algorithms.value.network.calibration import (
    IDENTITY,
    LINKS,
    Calibration,
    Fit,
    write_calibration,
)
from ink_agents.algorithms.value.network.traits import scope_of, traits_of
from ink_agents.loading import weights_of
from ink_env import Batch, Game, IllegalMove, InkError
from ink_env.kernels import make_move
from tests.helpers import SAMPLES, play


def positions(games, level="maestro", seed=0, players=1):
    """The batch at each step of `value`'s play, with the actions that it chose."""
    agent, batch = ink_agents.load("value"), Batch(games, seed=seed, level=level, players=players)
    while not batch.over.all():
        actions = agent.decide(batch, np.zeros(games, np.int64))
        yield batch, actions
        batch.step(actions)


@pytest.mark.slow
def test_chances_come_true_for_value():
    agent, stated = ink_agents.load("value"), []
    for batch, _ in positions(500, seed=50_000):
        stated.append(np.where(batch.over, np.nan, agent.chances(batch)))
    won = np.broadcast_to(batch.winners[:, 0], np.shape(stated))
    for low, high in pairwise([0, 0.25, 0.5, 1]):
        within = (np.array(stated) >= low) & (np.array(stated) <= high)
        assert won[within].mean() == pytest.approx(np.array(stated)[within].mean(), abs=0.06)
    assert agent.chances(batch).tolist() == batch.winners[:, 0].tolist()


def test_each_agent_states_its_own_opening_chance():
    batch = Batch(300, level="maestro")
    assert ink_agents.load("value").chances(batch).mean() == pytest.approx(0.59, abs=0.03)
    assert ink_agents.load("champion").chances(batch).mean() == pytest.approx(0.79, abs=0.04)


@pytest.mark.parametrize("players", [1, 3])
def test_an_action_is_worth_its_afterstate_whatever_is_hidden(players):
    agent = ink_agents.load("value")
    for batch, actions in positions(2, "maestro" if players == 1 else None, players=players):
        (legal, offsets), values = batch.legal_actions(), agent.action_values(batch)
        going = ~batch.over
        chosen = legal == np.repeat(actions, np.diff(offsets))
        assert values[chosen].tolist() == agent.chances(batch, actions)[going].tolist()
        other = batch.copy()
        other.redraw(1)
        assert agent.action_values(other).tolist() == values.tolist()
        assert agent.chances(other).tolist() == agent.chances(batch).tolist()


def test_afterstates_that_a_kernel_made_have_their_chance():
    agent, phases = ink_agents.load("value"), set()
    for batch, actions in positions(4):
        after = batch.copy()
        for row in np.flatnonzero(~batch.over):
            make_move(after.tables[row], after.seats[row], actions[row])
        waiting = after.tables["phase"] > 8
        phases.update(after.tables["phase"][waiting].tolist())
        assert agent.chances(after)[waiting].tolist() == agent.chances(batch, actions)[waiting].tolist()
    assert {9, 11} <= phases


def test_an_illegal_action_has_no_chance():
    with pytest.raises(IllegalMove, match="row 0"):
        ink_agents.load("value").chances(Batch(1), [10**6])


@pytest.mark.parametrize("name", ["heuristic", "value"])
def test_every_placement_has_a_score_of_its_own_and_a_tile_scores_as_its_best(name):
    agent, keys, shortfalls = ink_agents.load(name), np.zeros(1, np.int64), []
    for seed in range(3, 13):
        game = Game(seed=seed)
        while game.turn < 6 or not game.legal_moves()[0].startswith("take"):
            game.play(agent.choose(game))
        tiles = agent.preferences(Batch.from_games([game]), keys)
        scores = agent.preferences(Batch.from_games([play(game.copy(), game.legal_moves()[0])]), keys)
        assert len(scores) > 150
        assert np.mean(scores == scores.min()) < 0.1
        shortfalls.append(scores.max() - tiles[0])
    # The network judges a tile by a shortlist of its placements, which can miss the very best.
    assert np.median(shortfalls) == pytest.approx(0, abs=1e-4)
    assert -1e-4 < min(shortfalls) <= max(shortfalls) < (0.2 if name == "value" else 1e-4)


@pytest.fixture
def weights(tmp_path):
    return shutil.copy(weights_of("value-v1"), tmp_path / "mine.safetensors")


def test_links_count_only_beside_the_network_that_they_were_fitted_to(weights):
    batch, plain = Batch(5, level="maestro"), ink_agents.load(weights)
    assert set(ink_agents.load("value").calibration.links) == set(LINKS)
    assert plain.calibration.links == set()
    bolder = Calibration((Fit(scope_of([traits_of(batch, 0)]), {"value": (1.0, 0.0, 1.0, *IDENTITY[3:])}),))
    write_calibration(weights, plain.network, bolder)
    odds = [
        chances / (1 - chances) for chances in (plain.chances(batch), ink_agents.load(weights).chances(batch))
    ]
    assert odds[1] == pytest.approx(np.e * odds[0])
    write_calibration(weights, plain.network + 1, bolder)
    assert ink_agents.load(weights).calibration.links == set()


@pytest.mark.parametrize("sample", ["calibration-1.json", "calibration-2.json"])
def test_stored_links_still_give_their_chances_in_the_standard_game(weights, sample):
    batch, plain = Batch(5, level="maestro"), ink_agents.load(weights)
    raw = plain.chances(batch)
    shutil.copy(SAMPLES / sample, weights.with_suffix(".calibration.json"))
    agent, logits, time = ink_agents.load(weights), np.log(raw / (1 - raw)), np.sqrt(0.9)
    a, b, c, d, e = json.loads((SAMPLES / "calibration-1.json").read_text())["value"]
    odds = np.exp((a + b * time) * logits + c + d * time + e * time**2)
    assert agent.calibration.links == set(LINKS)
    assert agent.chances(batch) == pytest.approx(odds / (1 + odds))
    assert agent.is_calibrated(batch).all() and not agent.is_calibrated(Batch(1, turns=3)).any()


@pytest.mark.parametrize(
    ("stored", "message"),
    [
        ("{", "not a JSON object"),
        (json.dumps({"format": 3, "network": ""}), "upgrade"),
        (json.dumps({"format": 2, "network": "", "fits": [{"scope": {}, "links": {"value": [1]}}]}), "value"),
        (json.dumps({"format": 1, "network": "", "value": [1, 0, float("nan"), 0, 0]}), r"value\[2\]"),
    ],
)
def test_broken_links_are_named_and_do_not_stop_play(weights, stored, message):
    weights.with_suffix(".calibration.json").write_text(stored)
    agent = ink_agents.load(weights)
    assert agent.choose(Game(seed=1)).startswith("take")
    with pytest.raises(InkError, match=f"mine.calibration.json.*{message}"):
        agent.chances(Batch(1))


def test_the_released_networks_keep_their_names():
    assert hashlib.sha256(weights_of("value-v2").read_bytes()).hexdigest().startswith("333e91b4c208e5b3")
    assert hashlib.sha256(weights_of("value-v1").read_bytes()).hexdigest().startswith("79775f6b7e791790")
    assert set(ink_agents.load("value-v1").calibration.links) == {"value"}
