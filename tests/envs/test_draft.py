"""`InkDraft-v0`."""

import gymnasium
import numpy as np
import pytest

import ink_agents
from ink_agents.draft.encoding import DraftEncoding
from ink_env import Batch, Game
from tests.helpers import BLANK, play, prepared_game


def moves_after(game, *actions, **options):
    env = gymnasium.make("InkDraft-v0", components=game.components, strict=True, **options)
    env.reset(options={"game": game})
    before = len(env.unwrapped.game.record()["moves"])
    for action in actions:
        assert env.step(action)[4]["action_mask"].all()
    return env.unwrapped.game.record()["moves"][before:]


def gets(moves):
    return [move for move in moves if move.split()[0] in ("take", "cross", "play", "pass")]


def test_a_step_is_a_turn_and_a_quill_behind_the_inkwell_crosses_first():
    assert gets(moves_after(prepared_game(), 3, 5, 1)) == ["take 4", "take 6", "cross", "take 2"]


def test_a_reserved_tile_is_played_and_an_empty_place_stands_for_the_nearest_tile():
    game = prepared_game([BLANK, "P4 P. P. P.", *[BLANK] * 40], start="P. P. P. P.", bonus="reserve_tile")
    play(game, "take 2", "place 0,2 0", "complete 0,2 palette", "reserve 3")
    assert gets(moves_after(game, 7, 6, 6)) == ["take 3", "play 1", "take 4"]
    assert gets(moves_after(prepared_game([]), 0)) == ["pass"]


def test_the_partner_plays_the_rest_of_the_turn():
    game, value = Game(seed=4), ink_agents.load("value")
    moves = moves_after(game, 2, partner="value")
    play(game, "take 3")
    for move in moves[1:]:
        assert value.choose(game) == move
        game.play(move)
    assert game.turn == 2


def test_the_observation_says_what_the_best_placement_of_each_tile_gains():
    game = prepared_game(["P3 G. G. G.", "P5 G. G. G.", *[BLANK] * 20], start="Po Po Y. Y.", players=2)
    draft = DraftEncoding()
    seen = dict(zip(draft.FEATURES, 5 * draft.observe(Batch.from_games([game]))[0], strict=True))
    gains = [
        [seen[f"quill.{quill}.{gain}"] for gain in ("ready", "within_1", "within_2")] for quill in (1, 2, 3)
    ]
    assert np.array(gains) == pytest.approx(np.array([[3, 3, 3], [0, 0, 3], [0, 0, 0]]))
