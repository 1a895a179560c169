"""The vector environments with lists in place of planes and masks."""

import pickle

import gymnasium
import numpy as np
import pytest

from ink_env import Batch, InkError
from ink_env.encodings import GridEncoding
from ink_env.encodings.base import NO_MOVE, lists_of
from ink_env.envs.masks import VectorMaskInObservation

GRID = "ink_env:InkGrid-v0"


def assert_same(listed, dense):
    planes = np.zeros_like(dense["planes"])
    planes.reshape(*planes.shape[:2], -1)[listed["games"], :, listed["squares"]] = listed["cells"]
    planes[:, GridEncoding.PLANES.index("site")] = listed["sites"]
    assert np.array_equal(planes, dense["planes"])
    assert all(np.array_equal(listed[name], dense[name]) for name in ("offers", "vector"))


@pytest.mark.parametrize("options", [{"autoreset_mode": "same_step"}, {"window": 6, "threads": 2}])
def test_lists_hold_what_the_planes_and_masks_do(options):
    dense = gymnasium.make_vec(GRID, 9, **options)
    listed = gymnasium.make_vec(GRID, 9, dense_planes=False, dense_masks=False, **options)
    kept = [(listed.reset(seed=3)[0], dense.reset(seed=3)[0])]
    for step in range(60):
        listed = pickle.loads(pickle.dumps(listed)) if step == 30 else listed
        actions = dense.sample()
        (seen, *_, infos), (whole, *_, dense_infos) = listed.step(actions), dense.step(actions)
        kept.append((seen, whole))
        assert all(map(np.array_equal, listed.legal_actions(), lists_of(dense_infos["action_mask"])))
        for row in np.flatnonzero(infos.get("_final_obs", [])):
            final = {name: part[None] for name, part in dense_infos["final_obs"][row].items()}
            assert_same(infos["final_obs"][row], final)
    assert seen in listed.observation_space
    for seen, whole in kept:  # no later step has written over them
        assert_same(seen, whole)


@pytest.mark.parametrize("env", ["InkSolo-v0", "InkGrid-v0"])
def test_lists_that_are_longer_than_usual_are_whole(env, monkeypatch):
    monkeypatch.setattr("ink_env.encodings.base._USUAL_ACTIONS", 0)
    envs = gymnasium.make_vec(f"ink_env:{env}", 100)
    envs.reset(seed=0)
    masks = envs.step(np.full(100, envs.action_masks()[0].argmax()))[-1]["action_mask"]
    assert masks.sum() > 5000
    assert all(map(np.array_equal, envs.legal_actions(), lists_of(masks)))


@pytest.mark.parametrize("window", [6, 16])
def test_each_listed_action_has_its_move(window):
    grid, batch = GridEncoding(window), Batch(20, level="principiante")
    while not batch.over.all():
        legal, moves = grid.legal_actions(batch), grid.legal_moves(batch)
        games = batch.copy(legal.games)
        assert np.array_equal(moves, grid.to_moves(games, legal.actions))
        assert np.array_equal(games.are_legal(moves), ~games.over)
        assert np.array_equal(grid.to_actions(games, moves), np.where(games.over, NO_MOVE, legal.actions))
        batch.step(batch.sample())


def test_lists_are_refused_where_they_cannot_work():
    with pytest.raises(InkError, match="only the grid has planes"):
        gymnasium.make_vec("ink_env:InkSolo-v0", 2, dense_planes=False)
    with pytest.raises(InkError, match="dense_planes"):
        gymnasium.make_vec(GRID, 2, dense_planes="no")
    with pytest.raises(InkError, match="dense_planes=True"):
        VectorMaskInObservation(gymnasium.make_vec(GRID, 2, dense_planes=False), "torchrl")
    pytest.importorskip("stable_baselines3")
    from ink_agents import make_vec_env

    with pytest.raises(InkError, match="dense_planes must be True"):
        make_vec_env(2, env="InkGrid-v0", dense_planes=False)
