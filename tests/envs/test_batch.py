import copy
import pickle

import numpy as np
import pytest

from ink_env import Batch, Game, IllegalMove, InkError
from ink_env.core.state import SEAT, TABLE
from tests.envs.playing import ILLEGAL, eager_actions


def played(size, steps, players=1):
    batch, rng = Batch(size, players=players), np.random.default_rng(0)
    for _ in range(steps):
        batch.step(eager_actions(batch, rng))
    return batch


def test_a_solo_game_takes_under_2_kb():
    assert TABLE.itemsize + SEAT.itemsize < 2048


@pytest.mark.parametrize("players", [1, 2, 4])
def test_a_game_plays_the_same_alone_and_in_a_batch(players):
    batch, rng = Batch(6, seed=20, players=players, threads=2), np.random.default_rng(0)
    games = [Game(20 + row, players=players) for row in range(6)]
    while not batch.over.all():
        (legal, offsets), masks, actions = (
            batch.legal_actions(),
            batch.action_masks(),
            eager_actions(batch, rng),
        )
        for row, game in enumerate(games):
            assert np.array_equal(legal[offsets[row] : offsets[row + 1]], game.legal_actions())
            assert np.array_equal(masks[row], game.action_mask())
            if not game.over:
                game.play_action(actions[row])
        batch.step(actions)
        assert np.array_equal(batch.observe(), [game.observe() for game in games])
        assert batch.player.tolist() == [game.player for game in games]
    assert [np.flatnonzero(row).tolist() for row in batch.winners] == [game.winners for game in games]
    assert batch.bottles_left.tolist() == [game.bottles_left for game in games]
    assert batch.turn.tolist() == [game.turn for game in games]


@pytest.mark.parametrize(("size", "threads"), [(1, 1), (7, 3), (64, 2)])
def test_a_random_game_depends_on_neither_batch_size_nor_threads(size, threads):
    whole, part = Batch(200), Batch(size, seed=100, threads=threads)
    assert np.array_equal(whole.play_out()[100 : 100 + size], part.play_out())
    assert np.array_equal(whole.observe()[100 : 100 + size], part.observe())


@pytest.mark.parametrize(
    "clone", [Batch.copy, copy.copy, copy.deepcopy, lambda b: pickle.loads(pickle.dumps(b))]
)
def test_a_copy_plays_on_alike_and_apart(clone):
    batch = played(20, 12, players=2)
    twin, before = clone(batch), batch.observe()
    twin.play_out()
    assert np.array_equal(batch.observe(), before)
    while not batch.over.all():
        batch.step(batch.sample())
    assert np.array_equal(batch.observe(), twin.observe())


def test_the_sampler_is_uniform_over_the_legal_actions():
    batch = Batch(1).copy([0] * 7000)
    actions, counts = np.unique(batch.sample(), return_counts=True)
    assert np.array_equal(actions, batch.game(0).legal_actions())
    assert np.abs(counts - 1000).max() < 120  # four standard deviations


@pytest.mark.parametrize("players", [1, 3])
def test_a_redraw_changes_the_future_and_nothing_visible(players):
    batch = played(30, 14, players)
    other = batch.copy()
    other.redraw(5)
    for player in range(players):
        assert np.array_equal(batch.observe(player), other.observe(player))
    assert np.array_equal(batch.action_masks(), other.action_masks())
    same = batch.copy()
    same.redraw(5 + np.arange(30))
    assert same.tables.tobytes() == other.tables.tobytes()
    batch.play_out()
    other.play_out()
    assert (batch.observe() != other.observe()).any(axis=1).all()


@pytest.mark.parametrize("players", [1, 2, 4])
@pytest.mark.slow
def test_observations_hold_all_but_the_hidden_order(players):
    batch, rng = Batch(40, players=players), np.random.default_rng(1)
    for time in range(150):
        rebuilt, redrawn = Batch.from_observations(batch.observe(time % players), time), batch.copy()
        redrawn.redraw(time)
        assert np.array_equal(rebuilt.action_masks(), batch.action_masks())
        actions = eager_actions(batch, rng)
        for each in (batch, rebuilt, redrawn):
            each.step(actions)
        assert np.array_equal(rebuilt.observe(), redrawn.observe())


@pytest.mark.parametrize(
    "spoil",
    [
        lambda seen: seen[0],
        lambda seen: seen[:0],
        lambda seen: seen[:, 1:],
        lambda seen: seen / 255,
        lambda seen: seen.astype(int) + 256,
        lambda seen: seen * np.nan,
        lambda seen: seen.astype(str),
        lambda seen: [seen[0], seen[1, :5]],
        lambda seen: np.random.default_rng(0).integers(256, size=seen.shape),
        np.zeros_like,
    ],
)
def test_garbage_is_not_an_observation(spoil):
    with pytest.raises(InkError):
        Batch.from_observations(spoil(Batch(3).observe()))


@pytest.mark.parametrize("players", [1, 3])
def test_a_changed_observation_is_refused_or_plays_to_an_end(players):
    rng = np.random.default_rng(0)
    seen = np.vstack([played(20, steps, players).observe() for steps in (0, 9, 20, 31)])
    telling = np.flatnonzero(seen.any(axis=0) | (np.arange(seen.shape[1]) < 64))
    accepted = []
    for _ in range(3000):
        changed = seen[rng.integers(len(seen))].copy()
        changed[rng.choice(telling[: rng.choice([64, len(telling)])], 2)] = rng.integers(
            rng.choice([9, 256]), size=2
        )
        try:
            Batch.from_observations([changed])
        except InkError:
            continue
        accepted.append(changed)
        assert str(Batch.from_observations([changed]).game(0))
    assert 100 < len(accepted) < 2900
    batch = Batch.from_observations(accepted)
    for _ in range(2000):
        if batch.over.all():
            break
        batch.step(batch.sample())
    assert batch.over.all() and batch.bottles_left.min() >= 0


def test_rows_are_copied_overwritten_and_dealt_again():
    batch, fresh = played(4, 5), Batch(2, seed=50, level=["novel", "maestro"])
    before = batch.observe()
    assert np.array_equal(batch.copy([3, 3, 0]).observe(), before[[3, 3, 0]])
    assert np.array_equal(batch.copy(np.arange(4) > 1).observe(), before[2:])
    batch.overwrite([0, 1], batch, [1, 0])
    batch.overwrite([2], fresh, [1])
    assert np.array_equal(batch.observe(), [before[1], before[0], Game(51, "maestro").observe(), before[3]])
    batch.deal([8], rows=[2])
    batch.deal([9], rows=[0], level="novel")
    expected = [Game(9, "novel").observe(), before[0], Game(8, "maestro").observe(), before[3]]
    assert np.array_equal(batch.observe(), expected)


def test_a_copy_of_no_rows_is_an_empty_batch():
    empty = Batch(3).copy(np.zeros(3, bool))
    empty.step(empty.sample())
    assert len(empty) == len(empty.observe()) == len(empty.legal_actions()[0]) == 0


def test_games_go_in_and_out_as_copies():
    game = Game(4)
    batch = Batch.from_games([game, game])
    batch.step([batch.action_of(0, "take 3"), batch.action_of(1, "pass")])
    taken = batch.game(0)
    assert [batch.move_of(0, action) for action in taken.legal_actions()] == taken.legal_moves()
    taken.play(taken.legal_moves()[0])
    assert game.record()["moves"] == []
    game.play("take 3")
    assert np.array_equal(batch.observe()[0], game.observe())


def test_one_illegal_action_stops_the_whole_step():
    batch = Batch(3)
    before = batch.observe()
    with pytest.raises(IllegalMove, match="row 1: 'skip' is illegal"):
        batch.step([0, ILLEGAL, 0])
    assert np.array_equal(batch.observe(), before)


def test_a_finished_game_ignores_its_action():
    batch = Batch(2)
    batch.play_out()
    before = batch.observe()
    batch.step([-5, 1 << 40])
    assert np.array_equal(batch.observe(), before) and batch.action_masks().sum() == 2


@pytest.mark.parametrize(
    "call",
    [
        lambda batch: Batch(0),
        lambda batch: Batch(1 << 40),
        lambda batch: Batch(2, seed=(1 << 63) - 1),
        lambda batch: Batch(2, level=["novel"]),
        lambda batch: Batch(2, level="novel", players=2),
        lambda batch: Batch(2, threads=0),
        lambda batch: Batch.from_games([]),
        lambda batch: Batch.from_games(["take 1"]),
        lambda batch: Batch.from_games([Game(0), Game(0, players=2)]),
        lambda batch: batch.copy([3]),
        lambda batch: batch.copy([-1]),
        lambda batch: batch.copy([0.5]),
        lambda batch: batch.copy([[0], [0, 1]]),
        lambda batch: batch.copy([True, False]),
        lambda batch: batch.game(3),
        lambda batch: batch.deal([1, 2]),
        lambda batch: batch.deal([1, 2, -3]),
        lambda batch: batch.observe(1),
        lambda batch: batch.redraw(-1),
        lambda batch: batch.redraw([[1], [2, 3]]),
        lambda batch: batch.overwrite([0], batch),
        lambda batch: batch.overwrite([0], Game(0)),
        lambda batch: batch.overwrite([0], Batch(1, players=2)),
    ],
)
def test_a_bad_argument_is_refused_and_changes_nothing(call):
    batch = Batch(3)
    with pytest.raises(InkError):
        call(batch)
    assert batch.tables.tobytes() == Batch(3).tables.tobytes()
