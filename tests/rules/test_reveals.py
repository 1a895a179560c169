"""The listed outcomes of a move are those that redrawing gives, as often as it gives them."""

from collections import Counter

import numpy as np
import pytest

from ink_env import Batch, Game, IllegalMove, InkError
from ink_env.reveals import outcomes
from tests.helpers import BLANK, painted, play, prepared_game

FEW_TILES = ["Po P. P. P.", "Bo B3 B. B.", BLANK, BLANK] * 4


def sumi_next():
    return play(prepared_game(FEW_TILES), "take 1"), "place 0,2 0"


def second_crossing():
    game = play(prepared_game(FEW_TILES * 2, x_tokens="RBGYP" * 3), "take 1", "place 0,2 0", "cross")
    while "take 2" not in game.legal_moves():
        game.play(game.legal_moves()[0])
    play(game, "take 2", "place 2,0 0")
    while "cross" not in game.legal_moves():
        game.play(game.legal_moves()[-1])
    return game, "cross"


def bonus(effect, move, players):
    game = painted("P4 P. Y. Y.\nP. P. Y. Y.", then=FEW_TILES, bonus=effect, players=players)
    return play(game, "complete 0,0 wild"), move


CASES = {
    "nothing": lambda: (Game(seed=1), "take 1"),
    "refill and Sumi": sumi_next,
    "X token": lambda: (play(Game(seed=1), "take 1", "place 0,2 0"), "cross"),
    "XX token": second_crossing,
    "tile": lambda: bonus("draw_tile", "draw", 2),
    "tokens at a table": lambda: bonus("smudge_opponents", "smudge", 4),
}


@pytest.mark.parametrize("case", CASES)
def test_outcomes_have_the_probabilities_of_redrawing(case):
    game, move = CASES[case]()
    batch, samples = Batch.from_games([game]), 6000
    listed = outcomes(batch, [game.action_of(move)])
    expected = Counter()
    for seen, probability in zip(listed.games.observe(), listed.probabilities, strict=True):
        expected[seen.tobytes()] += probability
    assert expected.total() == pytest.approx(1)
    assert (len(expected) == 1) == (case == "nothing")

    redrawn = batch.copy([0] * samples)
    redrawn.redraw(7)
    redrawn.step([game.action_of(move)] * samples)
    counts = Counter(seen.tobytes() for seen in redrawn.observe())
    assert set(counts) <= set(expected)
    for seen, probability in expected.items():
        assert abs(counts[seen] - samples * probability) < 5 * np.sqrt(samples * probability) + 1


def test_each_game_of_a_batch_gets_its_own_outcomes_and_none_tells_the_hidden_order():
    batch = Batch(3, seed=4)
    moves = [batch.action_of(0, move) for move in ("take 1", "pass", "take 2")]
    before, listed = batch.tables.tobytes(), outcomes(batch, moves)
    assert batch.tables.tobytes() == before
    assert np.add.reduceat(listed.probabilities, listed.offsets[:-1]) == pytest.approx([1, 1, 1])
    assert np.diff(listed.offsets)[[0, 2]].tolist() == [1, 1]
    batch.redraw(9)
    assert outcomes(batch, moves).games.tables.tobytes() == listed.games.tables.tobytes()


def test_illegal_moves_and_too_many_outcomes_are_refused():
    game, move = sumi_next()
    with pytest.raises(InkError, match="over 5 outcomes"):
        outcomes(Batch.from_games([game]), [game.action_of(move)], limit=5)
    with pytest.raises(IllegalMove):
        outcomes(Batch.from_games([game]), [game.action_of("cross")])
