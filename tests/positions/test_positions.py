"""A position holds all that can be seen and nothing else, and a faulty one is refused."""

import copy
import json
import pickle
import random

import numpy as np
import pytest

from ink_env import Batch, Game, InkError
from ink_env.positions import PHASES
from tests.helpers import SAMPLES, play_randomly, prepared_game

EAGER = ("complete", "fill", "lift", "pick", "smudge", "donate", "draw", "reserve")
SAMPLE = json.loads((SAMPLES / "position-1.json").read_text())
TYPED = {
    "format": 1,
    "level": "Beginner",
    "turn": 3,
    "cards": ["move_tile", "change_number", 8, "11 draw_tile"],
    "wheel": ["P3 P. Bo* Go", "b3 b. go yo", "G3* G. Yo Ro", "Y3 Y. Ro Po", "R3 R. Po Bo", "P4 Po Bo B."],
    "sumi": {"inkwell": 3},
    "seats": [
        {
            "palette": "PB",
            "palette_bottles": 12,
            "wild_bottles": 12,
            "inkwell": 2,
            "painting": ["0,0: Po Bx Go Y.", "0, 2 : Bx B4 G. Go"],
        }
    ],
}


def decisions(game, seed):
    """Each position of a game that takes its bonuses, and the last."""
    rng = random.Random(seed)
    while not game.over:
        yield game
        moves = [
            move for move in game.legal_moves() if move not in ("pass", "skip", "done")
        ] or game.legal_moves()
        game.play(rng.choice([move for move in moves if move.startswith(EAGER)] or moves))
    yield game


def varied_games():
    yield from (Game(seed, players=1 + seed % 4) for seed in range(6))
    yield Game(6, turns=5, bottles=3)
    rich = {
        "bag": ["P3 Po Po Po", "P4 Po P. Po nw-se", "P5 P6 Po Bo"] * 15,
        "wild_bottles": 5,
        "palette_bottles": 6,
    }
    for players, effects in (
        (1, ["move_bottles", "move_tile", "remove_bottle", "draw_tile"]),
        (3, ["smudge_opponents", "move_bottles", "donate_bottle", "reserve_tile"]),
        (2, ["move_tile", "colour_square", "spot_token", "change_number"]),
    ):
        yield prepared_game(players=players, bonus=effects, **rich)


@pytest.fixture(scope="module")
def positions():
    return [each.copy() for seed, game in enumerate(varied_games()) for each in decisions(game, seed)]


def test_every_position_comes_back_with_its_observation_and_moves(positions):
    assert {game.position()["phase"] for game in positions} == set(PHASES)
    assert any("mover" in game.position() for game in positions)
    for game in positions:
        position = json.loads(json.dumps(game.position(), sort_keys=True))
        again = Game.from_position(position)
        assert np.array_equal(again.observe(), game.observe())
        assert again.legal_moves() == game.legal_moves()
        assert again.position() == position


def test_a_position_tells_nothing_of_the_hidden_order(positions):
    for game in positions[::20]:
        assert json.dumps(game.redrawn(1).position()) == json.dumps(game.position())


def test_the_hidden_order_is_new_unless_a_seed_is_given():
    orders = [Game.from_position(SAMPLE, seed).record()["order"] for seed in (None, None, 5, 5)]
    assert orders[0] != orders[1] and orders[2] == orders[3]


def test_a_game_from_a_position_is_recorded_and_replayed(positions):
    for seed, start in enumerate(positions[::40]):
        game = play_randomly(Game.from_position(start.position(), seed), seed, moves=8).redrawn(seed + 1)
        game = play_randomly(pickle.loads(pickle.dumps(game)), seed, moves=15)
        record = json.loads(json.dumps(game.record()))
        again = Game.from_record(record)
        assert record["position"] == start.position() and again.record() == record
        assert play_randomly(again).position() == play_randomly(game).position()


def test_the_samples_still_open():
    assert Game.from_position(SAMPLE).position() == SAMPLE
    record = json.loads((SAMPLES / "records-3.jsonl").read_text())
    game = Game.from_record(record)
    assert game.over and game.record() == record


@pytest.mark.parametrize("field", ["bag", "x_tokens", "xx_tokens"])
def test_an_order_of_other_pieces_is_refused(field):
    record = Game.from_position(SAMPLE, 0).record()
    order = record["order"]
    order[field] = order["bag"][1:] if field == "bag" else "P" * len(order[field])
    with pytest.raises(InkError, match=rf"order\.{field}: those still to be drawn"):
        Game.from_record(record)


def test_what_a_person_would_not_know_may_be_left_out():
    game = Game.from_position(TYPED)
    whole = game.position()
    assert len(whole["bag"]) == 95 - 6 - 1  # the starting tile is none of them
    assert "P3 P. Bo Go" not in whole["bag"] and "B4 Bo Go G." not in whole["bag"]
    assert (whole["tokens_drawn"], len(whole["x_unseen"]), len(whole["xx_unseen"])) == (1, 11, 10)
    assert whole["cards"] == ["4 move_tile", "6 change_number", "8 spot_token", "11 draw_tile"]
    assert whole["seats"][0]["pinned"] == ["0,0", "0,2"]
    assert game.legal_moves() == ["take 3", "take 4", "take 5", "take 6", "cross", "pass"]
    assert play_randomly(game).over


@pytest.mark.parametrize("left_out", [["tokens_drawn"], ["tokens_drawn", "x_unseen", "xx_unseen"]])
def test_the_tokens_drawn_are_derived_or_asked_for_and_never_guessed(positions, left_out):
    derived = asked = 0
    for game in positions[::3]:
        whole = game.position()
        try:
            read = Game.from_position({key: whole[key] for key in whole if key not in left_out})
        except InkError as error:
            assert "tokens_drawn: missing; it could be from" in str(error)
            asked += 1
        else:
            assert read.position()["tokens_drawn"] == whole["tokens_drawn"]
            derived += 1
    assert derived and bool(asked) == ("x_unseen" in left_out)


def test_a_game_rebuilt_from_an_observation_has_a_position():
    game = Batch.from_observations([play_randomly(Game(3), moves=20).observe()]).game(0)
    assert np.array_equal(Game.from_position(game.position()).observe(), game.observe())


def changed(seat=None, **fields):
    return TYPED | {"seats": [TYPED["seats"][0] | (seat or {})]} | fields


@pytest.mark.parametrize(
    ("position", "message"),
    [
        ([], "a position is a JSON object"),
        (Game(0).record(), "a record and not a position"),
        (changed(format=2), "format: this release reads format 1, not 2; upgrade"),
        (changed(turn=15), "turn: this game has only 14 turns"),
        (changed(level=None), "level: a solo game has a level"),
        (changed(sumi=None), "sumi: missing"),
        (changed(sumi={"inkwel": 3}), r"sumi.inkwel: unknown key \(did you mean 'inkwell'"),
        (changed({"inkwel": 3}), r"seats\[0\].inkwel: unknown key \(did you mean 'inkwell'"),
        (changed(player=1), "player: the players are numbered from 0 to 0"),
        (changed(phase="placing"), "hand: missing"),
        (changed(hand="Po Po Po Po"), "hand: it belongs to the phase 'placing'"),
        (changed(phase="completing"), "phase: there is nothing to choose"),
        (changed(phase="crossed"), r"seats\[0\].inkwell: after crossing"),
        (changed(phase="bonus", bonus="remove_bottle"), "bonus: no card on the table"),
        (changed(phase="over", winners=[0]), "winners: by the bottles"),
        (changed({"inkwell": 0}, phase="covering", token="X P"), "token: the queue has 1 X"),
        (changed(cards=[1, 2, 7, 9]), r"cards\[3\]: this game has no such card"),
        (changed(cards=[2, 1, 7, 8]), "cards: .* ascending"),
        (changed(wheel=[None] * 6), r"wheel\[0\]: a turn begins with a tile on each quill"),
        (changed(wheel=["Px Px Po Po"] * 6), r"wheel\[0\]: only a tile of a painting"),
        (changed(bag=["Po* Po Po Po"]), r"bag\[0\]: nothing lies on a tile in the bag"),
        (changed(bag=["Po Po Po Po"] * 251), "bag: the list's length must be 0 to 250"),
        (changed(x_unseen="PB"), "x_unseen: 11 are unseen"),
        (changed(turn=5), "tokens_drawn: missing; it could be from 1 to 3"),
        (changed(tokens_drawn=0), "tokens_drawn: 1 are in the paintings"),
        (changed(squares={"p": 5}), "squares.P: the box has only 4"),
        (changed({"painting": ["0,0: P.* Bo Go Y."]}), r"painting\[0\]: .* not on a plain cell"),
        (changed({"painting": ["0,0: Po Bo Go Y.", "1,1: Po Bo Go Y."]}), "at 0,0 and 1,1 overlap"),
        (changed({"painting": ["0,0: Po Bo Go Y.", "2,2: Po Bo Go Y."]}), "at 2,2 is not joined"),
        (changed({"painting": ["0,0: Px Bo Go Yx"]}), "do not make whole tokens"),
        (changed({"painting": [f"0,{2 * n}: Po Bo Go Y." for n in range(33)]}), "length must be 1 to 32"),
        (changed({"pinned": []}), "pinned: the tile at 0,0 shares a token"),
        (changed({"wild_bottles": 13}), "wild_bottles: the two reserves hold 25"),
        (changed({"wild_bottles": 9}), "painting: it has 0 bottles .* and 3 have left"),
        (changed({"black_bottles": 1}), "black_bottles: only a player at a table"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_position_that_cannot_arise_is_refused_with_its_field(position, message):
    with pytest.raises(InkError, match=message):
        Game.from_position(position)


def places_in(value):
    for key in value if isinstance(value, dict) else range(len(value)):
        yield value, key
        if key not in ("bag", "components") and isinstance(value[key], dict | list):
            yield from places_in(value[key])


def test_a_damaged_position_is_refused_or_else_is_sound(positions):
    rng, accepted = random.Random(0), 0
    odd = [None, True, -1, 0, 1, 2, 6, 14, 99, 2**70, 0.5, "", "0,0", "XX P", "Px Px Px Px", [], {}, *PHASES]
    for _ in range(1500):
        position, other = rng.choice(positions).position(), rng.choice(positions).position()
        holder, key = rng.choice(list(places_in(position)))
        alike = [part[name] for part, name in places_in(other) if name == key]
        if rng.random() < 0.2:
            del holder[key]
        else:
            holder[key] = copy.deepcopy(rng.choice(rng.choice([odd, alike or odd])))
        try:
            game = Game.from_position(position, 0)
        except InkError:
            continue
        accepted += 1
        Batch.from_observations([game.observe()]).play_out()  # which has the engine's own check of a state
        assert Game.from_record(game.record()).position() == game.position()
    assert 100 < accepted < 1200
