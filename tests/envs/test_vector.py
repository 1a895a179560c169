import copy
import pickle

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence
from gymnasium.vector import AutoresetMode

from ink_env import Game, IllegalMove, InkError
from ink_env.envs.rewards import REWARDS
from ink_env.envs.vector import SoloVectorEnv
from ink_env.seeds import TRAINING_START
from tests.envs.playing import ILLEGAL, nearly_won, quietly

pytestmark = quietly


def same(first, second):
    return data_equivalence(first, second, exact=True)


def native_and_sync(count, mode, threads=1, **options):
    name = "ink_env:InkSolo-v0"
    return (
        gymnasium.make_vec(name, count, autoreset_mode=mode, threads=threads, **options),
        gymnasium.make_vec(name, count, "sync", {"autoreset_mode": mode}, **options),
    )


@pytest.mark.parametrize("mode", AutoresetMode)
@pytest.mark.parametrize(("reward", "threads"), list(zip(REWARDS, (1, 2, 3), strict=True)))
def test_the_native_batch_matches_sync_vector_env_step_for_step(mode, reward, threads):
    native, sync = native_and_sync(5, mode, threads, level="all", reward=reward, gamma=0.99)
    assert isinstance(native, SoloVectorEnv) and native.metadata["autoreset_mode"] is mode
    assert (native.observation_space, native.action_space) == (sync.observation_space, sync.action_space)
    assert same(native.reset(seed=11), sync.reset(seed=11))
    endings = forfeits = 0
    for time in range(200):
        actions = native.sample()
        assert actions.tolist() == list(sync.call("sample"))
        if time % 45 == 20:
            actions[time % 4] = -1
        stepped = native.step(actions)
        assert same(stepped, sync.step(actions))
        assert np.array_equal(native.action_masks(), sync.call("action_masks"))
        ended, infos = stepped[2], stepped[4]
        endings += ended.sum()
        forfeits += infos.get("final_info", infos)["illegal"].sum()
        if mode is AutoresetMode.DISABLED and ended.any():
            (seen, infos), (expected, expected_infos) = (
                envs.reset(options={"reset_mask": ended}) for envs in (native, sync)
            )
            assert same(seen, expected) and infos.keys() == expected_infos.keys()
            assert all(same(infos[key][ended], expected_infos[key][ended]) for key in infos)
            assert same(infos["_action_mask"], ended)
    assert endings > 15 and forfeits >= 3
    for seed in (None, [4, None, 4, None, 0]):
        assert same(native.reset(seed=seed), sync.reset(seed=seed))


@pytest.mark.parametrize("mode", [AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP])
def test_a_win_from_a_given_game_matches_sync_vector_env(mode):
    game, moves = nearly_won()
    native, sync = native_and_sync(2, mode, components=game.components)
    assert same(*(envs.reset(seed=0, options={"game": game}) for envs in (native, sync)))
    for move in moves:
        actions = np.full(2, native.batch.action_of(0, move))
        stepped = native.step(actions)
        assert same(stepped, sync.step(actions))
    assert stepped[4].get("final_info", stepped[4])["is_success"].all()


def test_env_i_gets_seed_s_plus_i_or_its_own_game():
    observations, _ = SoloVectorEnv(3).reset(seed=40, options={"game": [None, Game(9, "maestro"), None]})
    assert np.array_equal(
        observations, [Game(40).observe(), Game(9, "maestro").observe(), Game(42).observe()]
    )


def test_unseeded_envs_deal_different_training_games():
    envs = SoloVectorEnv(8)
    assert len(np.unique(np.vstack([envs.reset()[0], SoloVectorEnv(8).reset()[0]]), axis=0)) == 16
    assert min(envs.np_random_seed) >= TRAINING_START


def test_the_action_that_a_next_step_reset_ignores_is_never_illegal():
    envs = SoloVectorEnv(2, "maestro", strict=True)
    envs.reset(seed=0)
    for _ in range(10):
        *_, ended, _, infos = envs.step(np.full(2, envs.batch.action_of(0, "pass")))
    assert ended.all() and infos["action_mask"].sum(axis=1).tolist() == [1, 1]
    _, rewards, ended, _, infos = envs.step([ILLEGAL, -99])
    assert not (rewards.any() or ended.any() or infos["illegal"].any())


def test_without_autoreset_an_ended_episode_waits():
    envs = SoloVectorEnv(2, reward="win", autoreset_mode="disabled")
    envs.reset(seed=0)
    first = envs.step([ILLEGAL, 0])
    observations, rewards, ended, *_ = envs.step(envs.sample())
    assert (first[1].tolist(), rewards.tolist(), ended.tolist()) == ([-1, 0], [0, 0], [True, False])
    assert np.array_equal(observations[0], first[0][0])


def test_strict_names_the_env_and_steps_none():
    envs = SoloVectorEnv(3, strict=True)
    before, _ = envs.reset(seed=0)
    with pytest.raises(IllegalMove, match="env 2: 'skip' is illegal"):
        envs.step([0, 0, ILLEGAL])
    assert np.array_equal(envs.batch.observe(), before)


def test_sparse_lists_and_samples_agree_with_the_masks():
    dense, sparse = SoloVectorEnv(16), SoloVectorEnv(16, dense_masks=False)
    dense.reset(seed=0)
    sparse.reset(seed=0)
    for time in range(80):
        chosen = sparse.sample()
        assert sparse.action_masks()[np.arange(16), chosen].all()
        chosen[0] = -1 if time % 7 == 0 else chosen[0]
        stepped, expected = sparse.step(chosen), dense.step(chosen)
        assert same(stepped[:4], expected[:4]) and "action_mask" not in stepped[4]
        actions, offsets = sparse.legal_actions()
        rows, marked = np.nonzero(expected[4]["action_mask"])
        assert np.array_equal(actions, marked) and np.array_equal(np.diff(offsets), np.bincount(rows))


def test_a_new_level_applies_to_episodes_that_begin_later():
    envs = SoloVectorEnv(2, autoreset_mode="same_step")
    envs.reset(seed=0)
    envs.set_level("maestro")
    envs.step([ILLEGAL, 0])
    assert [envs.batch.game(row).level for row in range(2)] == ["maestro", "principiante"]


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda envs: pickle.loads(pickle.dumps(envs))])
def test_a_copied_vector_env_plays_on_alike(clone):
    envs = SoloVectorEnv(4, "all", threads=2)
    envs.reset(seed=1)
    envs.step(envs.sample())
    twin = clone(envs)
    for _ in range(60):
        assert same(envs.step(envs.sample()), twin.step(twin.sample()))


def test_gymnasium_vector_wrappers_work():
    envs = gymnasium.wrappers.vector.RecordEpisodeStatistics(SoloVectorEnv(4, reward="win"))
    envs = gymnasium.wrappers.vector.DictInfoToList(envs)
    envs.reset(seed=0)
    infos = [info for _ in range(60) for info in envs.step(envs.unwrapped.sample())[4]]
    assert {info["episode"]["r"] for info in infos if "episode" in info} == {-1}


def test_each_env_is_rendered():
    envs = SoloVectorEnv(2, render_mode="ansi")
    envs.reset(seed=0)
    assert envs.render() == (str(Game(0)), str(Game(1)))


@pytest.mark.parametrize(
    "options",
    [{"num_envs": 0}, {"num_envs": 1 << 40}, {"threads": 0}, {"autoreset_mode": "never"}, {"dense_masks": 1}],
)
def test_a_bad_option_is_named(options):
    with pytest.raises(InkError, match=next(iter(options)).replace("t_m", "t m")):
        SoloVectorEnv(**options)


@pytest.mark.parametrize(
    "arguments",
    [
        {"seed": [1]},
        {"seed": 1.5},
        {"seed": -1},
        {"options": {"reset_mask": [True, True]}},
        {"options": {"reset_mask": np.array([True, False])}},
        {"options": {"game": [None]}},
    ],
)
def test_a_bad_first_reset_is_refused_and_starts_nothing(arguments):
    envs = SoloVectorEnv(2)
    with pytest.raises(InkError):
        envs.reset(**arguments)
    with pytest.raises(gymnasium.error.ResetNeeded):
        envs.step([0, 0])
