from collections import Counter

import numpy as np
import pytest

from ink_env import Batch
from ink_env.core.actions import PICK, PLACE, TAKE, VERB_OF, VERBS
from ink_env.core.painting import add_tile
from ink_env.core.state import COMPLETING
from ink_env.features import FEATURE_NAMES
from ink_env.move_features.candidates import (
    MAX_CANDIDATE_FEATURES,
    candidate_buffer,
    list_candidates,
    list_features,
)
from ink_env.move_features.sparse_features import AREA, topic_of
from tests.helpers import BLANK, painted, play, prepared_game
from tests.ppo.positions import positions


def features_of(game, move):
    """The features of a move that are not 0."""
    batch = Batch.from_games([game])
    row = batch.move_features()[list(batch.legal_actions()[0]).index(game.action_of(move))]
    return {name: value for name, value in zip(FEATURE_NAMES, row, strict=True) if value}


def candidates_of(batch, row):
    """The areas, and each candidate's action and area features."""
    candidates, features = candidate_buffer()[0], np.empty(MAX_CANDIDATE_FEATURES, np.int64)
    list_candidates(batch.tables[row], batch.seats[row], candidates)
    items = []
    for candidate in candidates["items"][: candidates["count"]]:
        listed = features[: list_features(candidates, candidate, features)].tolist()
        items.append(
            (int(candidate["action"]), [feature for feature in listed if topic_of(abs(feature)) == AREA])
        )
    return Counter(candidates["areas"][: candidates["area_count"]].tolist()), items


def changed(areas, features):
    areas = areas.copy()
    for feature in features:
        areas[abs(feature)] += 1 if feature > 0 else -1
    return areas


def test_a_placement_shows_the_areas_that_it_joins():
    game = prepared_game(["P4 G. P. G.", *[BLANK] * 20], players=2, start="R. Po R. Po", bonus="spot_token")
    features = features_of(play(game, "take 1"), "place 0,2 0")
    assert {name: value for name, value in features.items() if not name.startswith("other.")} == {
        "verb.place": 1,
        "inkwell": 1,
        "bottles": 24,
        "ready.spot_token": 1,
        "palette.ready.areas": 1,
        "palette.ready.cells": 4,
        "palette.ready.spots": 2,
        "palette.ready.open_sides": 4,
        "palette.no_objective.areas": -1,
        "palette.no_objective.cells": -2,
        "palette.no_objective.spots": -2,
        "palette.no_objective.open_sides": -4,
    }


def test_a_completion_shows_its_bottles_and_its_bonus():
    game = painted("R. Po P4 G.\nR. Po P. G.", bonus="spot_token")
    features = features_of(game, "complete 0,2 palette")
    assert (features["from_palette"], features["bottles"], features["offers.spot_token"]) == (3, 21, 1)
    assert features["palette.ready.areas"] == -1
    assert features_of(game, "complete 0,2 wild")["from_wild"] == 3


def test_taking_a_tile_shows_the_most_that_its_placements_can_do():
    game = Batch(1, seed=3).game(0)
    take = Batch.from_games([game]).move_features()[1]
    placements = Batch.from_games([play(game, "take 2")]).move_features()
    assert np.array_equal(take[len(VERBS) :], placements.max(axis=0)[len(VERBS) :])


@pytest.mark.parametrize("players", [1, 3])
@pytest.mark.slow
def test_a_candidate_s_features_turn_the_areas_before_it_into_those_after_it(players):
    batch, rng, verbs = positions(24 // players**2, players), np.random.default_rng(1), set()
    for row in range(len(batch)):
        if VERB_OF[batch.copy([row]).legal_actions()[0][0]] in (TAKE, PLACE) and rng.random() > 0.05:
            continue
        areas, items = candidates_of(batch, row)
        index = rng.integers(len(items))
        action, features = items[index]
        after = batch.copy([row])
        after.step([action])
        if VERB_OF[action] in (TAKE, PICK):
            placement = index - [each for each, _ in items].index(action)
            after.step([after.legal_actions()[0][placement]])
        elif sum(each == action for each, _ in items) > 1:
            continue
        after.tables["player"], after.tables["phase"] = batch.player[row], 0
        assert changed(areas, features) == candidates_of(after, 0)[0], batch.move_of(row, action)
        verbs.add(batch.move_of(row, action).split()[0])
    assert verbs >= {"take", "place", "cover", "complete", *(["pick", "square", "lift"] * (players == 1))}


@pytest.mark.parametrize("players", [1, 2])
def test_features_follow_the_legal_actions_and_need_only_the_observation(players):
    batch = positions(3, players, every=2)
    features, (actions, _) = batch.move_features(), batch.legal_actions()
    assert features.shape == (len(actions), len(FEATURE_NAMES))
    assert np.array_equal(
        [VERBS[verb].first for verb in features[:, : len(VERBS)].argmax(1)], VERB_OF[actions]
    )
    observed = Batch.from_observations(batch.observe(), seed=9)
    observed.threads = 2
    assert np.array_equal(observed.move_features(), features)


def test_a_finished_game_has_no_features():
    batch = Batch(2)
    batch.play_out()
    assert batch.move_features().shape == (0, len(FEATURE_NAMES))


def test_the_completion_that_leaves_the_most_areas_fits_its_buffer():
    batch = Batch(1, players=2)
    while batch.seats["tile_count"][0, 0] < 32:  # a row of tiles, by hand: the game would end sooner
        add_tile(batch.seats[0, 0], 0, 64, 64 + 2 * int(batch.seats["tile_count"][0, 0]))
    plain, spot, objective = 0x01, 0x11, 0x31
    batch.seats["cells"][0, 0] = [plain, objective, spot, plain, *[plain, spot, spot, plain] * 31]
    batch.seats["bottles"][0, 0], batch.tables["phase"] = 0, COMPLETING
    _, [(_, features), _] = candidates_of(batch, 0)
    assert len(features) + 1 == MAX_CANDIDATE_FEATURES
