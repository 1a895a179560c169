"""The futures that the champion's variations meet, and how long each stays in the race."""

import numpy as np
import pytest

from ink_agents.algorithms.value.search.params import params_for
from ink_agents.algorithms.value.search.racing import race, sign_variations
from ink_agents.algorithms.value.search.variations import VARIATION, single_moves
from ink_env import Batch, Game
from ink_env.kernels import determinize, redraw
from tests.helpers import play

PARAMS = params_for(6000)[0]


def futures(game, key, count):
    tables = np.repeat(Batch.from_games([game]).tables, count)
    for index, table in enumerate(tables):
        determinize(table, key, index)
    return tables


def shares(colours):
    return np.bincount(colours, minlength=6)[1:] / len(colours)


def after_passes(count):
    return play(Game(seed=3, level="principiante"), *["pass"] * count)


def after_a_crossing():
    game = Game(seed=3, level="principiante")
    while "cross" not in game.legal_moves():
        game.play(game.legal_moves()[0])
    return play(game, "cross")


@pytest.mark.parametrize("game", [after_passes(0), after_passes(12), after_a_crossing()])
def test_a_few_futures_show_sumis_next_colours_in_proportion(game):
    for key in range(20):
        tables = futures(game, key, 34)
        unseen = tables["x_unseen"][0]
        assert shares(tables["x_tokens"][:, game.turn + 1]) == pytest.approx(unseen / unseen.sum(), abs=0.05)


def test_stratified_futures_are_still_uniform_orders_of_the_unseen_tokens():
    game = after_passes(9)
    tables = np.concatenate([futures(game, key, 2) for key in range(2000)])
    hidden, unseen = np.delete(tables["x_tokens"], range(1, game.turn + 1), axis=1), tables["x_unseen"][0]
    assert (np.sort(hidden) == np.repeat(range(1, 6), unseen)).all()
    for colours in hidden.T:
        assert shares(colours) == pytest.approx(unseen / unseen.sum(), abs=0.03)


@pytest.mark.parametrize("game", [after_passes(0), after_passes(13), Game(seed=3, players=3)])
def test_a_future_does_not_depend_on_the_true_order(game):
    tables = np.repeat(Batch.from_games([game]).tables, 2)
    redraw(tables[1], 99)
    assert tables[0] != tables[1]
    for table in tables:
        determinize(table, 5, 1)
    assert tables[0] == tables[1]


def test_placements_of_one_tile_share_a_signature_and_takes_of_others_do_not():
    batch = Batch(1, seed=3)
    for expected in (3, 1):
        variations = single_moves(batch.legal_actions()[0][:3])
        sign_variations(batch.tables[0], batch.seats[0], variations)
        assert len(set(variations["signature"])) == expected
        batch.step(batch.legal_actions()[0][:1])


def widest_deficit_that_stays(game, signature):
    table = Batch.from_games([game]).tables[0]
    for deficit in np.arange(0, 0.5, 0.005):
        variations = np.zeros(2, VARIATION)
        variations["rollouts"], variations["chances"] = 4, [2, 2 - 4 * deficit]
        variations["signature"][1] = signature
        if race(table, variations, 0.0, PARAMS) == 1:
            return deficit
    raise AssertionError("the rival never left the race")


def test_a_rival_stays_longer_if_it_meets_other_tiles_or_the_end_is_near():
    early, late = after_passes(0), after_passes(12)
    kindred, distinct = widest_deficit_that_stays(early, 0), widest_deficit_that_stays(early, 1)
    assert 0 < 2 * kindred < distinct < widest_deficit_that_stays(late, 1)
