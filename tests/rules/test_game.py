"""Copies, replays and refused moves."""

import copy
import json
import pickle
import random

import numpy as np
import pytest

from ink_env import Game, IllegalMove, InkError
from tests.helpers import painted, play, play_randomly, prepared_game, prepared_record
from tests.model.scenarios import choose, games

COPIERS = {
    "copy": Game.copy,
    "copy.copy": copy.copy,
    "deepcopy": copy.deepcopy,
    "pickle": lambda game: pickle.loads(pickle.dumps(game)),
    "record": lambda game: Game.from_record(json.loads(json.dumps(game.record()))),
}


def snapshot(game):
    return game.record(), game.observe().tobytes(), game.legal_moves(), game.winners


@pytest.mark.parametrize("copier", COPIERS)
@pytest.mark.parametrize("players", [1, 3])
def test_a_copy_plays_on_like_the_original_and_leaves_it_alone(copier, players):
    game = play_randomly(Game(seed=5, players=players), moves=15)
    before = snapshot(game)
    twin = play_randomly(COPIERS[copier](game), seed=1)
    assert twin.over
    assert snapshot(game) == before
    assert snapshot(play_randomly(game, seed=1)) == snapshot(twin)


@pytest.mark.parametrize("copier", ["copy", "deepcopy", "pickle"])
def test_a_game_can_be_copied_at_every_decision(copier):
    for record, rng in games("five colours"):
        game, twin = Game.from_record(record), Game.from_record(record)
        while not game.over and game.turn < 8:
            move = choose(game.legal_moves(), rng)
            game.play(move)
            twin = play(COPIERS[copier](twin), move)
        assert snapshot(twin) == snapshot(game)


def test_changing_what_a_game_returns_does_not_change_the_game():
    game = Game(seed=1)
    before = snapshot(game)
    game.legal_moves().clear()
    game.record()["deal"]["bag"].clear()
    assert snapshot(game) == before


@pytest.mark.parametrize(
    ("before", "move", "why"),
    [
        ([], "tkae 1", "did you mean 'take'"),
        ([], "take", "write it as"),
        ([], "take 7", "from 1 to 6"),
        ([], "cross", "now chooses among"),
        ([], None, "short text"),
        (["take 3", "place 0,2 0"], "take 2", "inkwell"),
        (["take 1"], "pass", "place"),
        (["take 1"], "place 1,1 0", "overlap"),
        (["take 1"], "place 2,2 0", "share a side"),
        (["take 1"], "place 0,2 8", "from 0 to 7"),
        (["take 1", "place 0,2 0", "cross"], "cover 0,0 1,1", "share a side"),
        (["take 1", "place 0,2 0", "cross"], "cover 0,2 0,3", "colour"),
        (["take 1", "place 0,2 0", "cross"], "cover 9,9 9,10", "no cell at 9,9"),
        (["pass"] * 14, "pass", "the game is over"),
    ],
)
def test_an_illegal_move_says_why_and_changes_nothing(before, move, why):
    game = prepared_game(moves=before)
    position = snapshot(game)
    with pytest.raises(IllegalMove, match=why):
        game.play(move)
    assert snapshot(game) == position


def test_a_refused_completion_names_what_it_needs():
    game = painted(
        """
        G3 G. G. R.
        Y7 Y. Y. R.
        """
    )
    with pytest.raises(IllegalMove, match="area"):
        game.play("complete 1,0 wild")
    with pytest.raises(IllegalMove, match=r"reserve|palette"):
        game.play("complete 0,0 palette")


def test_a_move_from_another_moment_is_accepted_only_if_it_is_listed():
    rng = random.Random(0)
    for record, _ in list(games("rich"))[::8]:
        game, met = Game.from_record(record), {}
        while not game.over and game.turn < 10:
            legal = game.legal_moves()
            for move in rng.sample(legal, min(len(legal), 5)):
                met.setdefault(move.split()[0], []).append(move)
            before = game.observe().tobytes()
            for move in {rng.choice(moves) for moves in met.values()} - set(legal):
                with pytest.raises(IllegalMove):
                    game.play(move)
            assert game.observe().tobytes() == before
            game.play(choose(legal, rng))


def test_a_record_with_an_illegal_move_names_it():
    with pytest.raises(InkError, match=r"move 2 .*place 5,5 0"):
        Game.from_record(prepared_record(moves=["take 1", "place 5,5 0"]))


@pytest.mark.parametrize("players", [1, 3])
def test_the_listed_texts_are_those_of_the_legal_actions(players):
    for seed in range(4):
        game, choose = Game(seed, players=players), random.Random(seed).choice
        while not game.over and game.turn < 15:
            moves = game.legal_moves()
            assert moves == [game.move_of(action) for action in game.legal_actions()]
            game.play(choose(moves))


def test_a_redrawn_game_holds_nothing_of_the_order_that_it_replaced():
    seed = 987_654_321_987
    game = Game(seed)
    for _ in range(12):
        game.play(game.legal_moves()[0])
    other_order = Game.from_record(game.redrawn(1).record())
    assert other_order.record() != game.record()

    def contents(redrawn):
        """All that a search through its attributes could find. The bag's spent picks show drawn tiles."""
        table = np.frombuffer(bytearray(redrawn._origin.table), redrawn._tables.dtype)
        assert table.tobytes() == redrawn._tables.tobytes()
        table["picks"][0, table["bag_count"][0] :] = 0
        rest = {name: value for name, value in vars(redrawn).items() if not name.startswith(("_tab", "lock"))}
        return table.tobytes(), repr(rest | {"_origin": redrawn._origin[:2]})

    assert contents(game.redrawn(2)) == contents(other_order.redrawn(2))
    assert game.redrawn(2).seed is None


def test_a_redrawn_game_that_is_played_on_keeps_a_true_record():
    game = Game(3).redrawn(4)
    while not game.over:
        game.play(game.legal_moves()[0])
    for each in (game, pickle.loads(pickle.dumps(game))):
        assert Game.from_record(each.record()).position() == game.position()
