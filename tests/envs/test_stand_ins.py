"""Our batches beside the `SyncVectorEnv` and `DummyVecEnv` that they stand in for, and stock wrappers."""

import gymnasium
import minari
import numpy as np
import pytest
import torch
from gymnasium.vector import AutoresetMode
from pettingzoo.test import render_test
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.vec_env import DummyVecEnv

import ink_agents
import ink_env
from ink_env.ids import ENVS

pytestmark = pytest.mark.filterwarnings("ignore:an illegal action")
# With the buffers and bookkeeping of one implementation, which no caller reads.
NOT_INTERFACE = {
    "env_fns",
    "copy",
    "observation_mode",
    "actions",
    "keys",
    "buf_obs",
    "buf_dones",
    "buf_rews",
    "buf_infos",
}


def same(ours, theirs):
    if isinstance(theirs, dict):
        return ours.keys() == theirs.keys() and all(same(ours[key], theirs[key]) for key in theirs)
    if isinstance(theirs, list | tuple) or getattr(theirs, "dtype", None) == np.object_:
        return len(ours) == len(theirs) and all(map(same, ours, theirs))
    return np.array_equal(ours, theirs)


def pair_of_vector_envs(env_id="InkSolo-v0", mode=AutoresetMode.NEXT_STEP, **options):
    sync = gymnasium.make_vec(env_id, 3, "sync", {"autoreset_mode": mode}, **options)
    return gymnasium.make_vec(env_id, 3, autoreset_mode=mode, **options), sync


def pair_of_sb3_envs(env_id="InkSolo-v0", **options):
    dummy = DummyVecEnv([lambda: Monitor(gymnasium.make(env_id, **options))] * 3)
    return ink_agents.make_vec_env(3, env=env_id, **options), dummy


def actions_for(ours, step):
    actions = ours.sample()
    actions[step % 3] -= 9000 * (step % 11 == 10)  # now and then, an illegal one
    return actions


@pytest.mark.parametrize("env_id", ENVS)
@pytest.mark.parametrize("mode", AutoresetMode)
@pytest.mark.parametrize("limit", [None, 2])
def test_the_native_batch_steps_as_a_sync_vector_env_does(env_id, mode, limit):
    ours, sync = pair_of_vector_envs(
        env_id, mode, turns=3, reward="shaped", gamma=0.9, max_episode_steps=limit
    )
    assert (ours.observation_space, ours.action_space) == (sync.observation_space, sync.action_space)
    assert same(ours.reset(seed=7), sync.reset(seed=7))
    for step in range(25):
        actions = actions_for(ours, step)
        stepped = ours.step(actions)
        assert same(stepped, sync.step(actions)), step
        if mode is AutoresetMode.DISABLED and (ended := stepped[2] | stepped[3]).any():
            assert same(*(envs.reset(options={"reset_mask": ended})[0] for envs in (ours, sync)))


@pytest.mark.parametrize("env_id", ENVS)
@pytest.mark.parametrize("limit", [None, 2])
def test_the_sb3_batch_steps_as_a_dummy_vec_env_does(env_id, limit):
    ours, dummy = pair = pair_of_sb3_envs(env_id, turns=3, max_episode_steps=limit)
    assert ours.seed(7) == dummy.seed(7) and same(ours.reset(), dummy.reset())
    for step in range(25):
        assert same(ours.reset_infos, dummy.reset_infos)
        actions = actions_for(ours.native, step)
        stepped = [envs.step(actions) for envs in pair]
        for info in (*stepped[0][3], *stepped[1][3]):
            info.get("episode", {}).pop("t", None)
        assert same(*stepped), step


@pytest.mark.parametrize("make_pair", [pair_of_vector_envs, pair_of_sb3_envs])
def test_every_public_name_of_the_original_is_there(make_pair):
    ours, original = make_pair()
    public = {name for name in dir(original) if not name.startswith("_")}
    assert public - set(dir(ours)) <= NOT_INTERFACE


def test_calls_and_attributes_reach_each_env_of_the_native_batch():
    def used(envs):
        envs.call("set_level", "maestro")
        envs.set_attr("mine", [1, 2, 3])
        envs.reset(seed=4)
        names = ("action_masks", "legal_actions", "sample", "render", "mine", "strict", "action_space")
        found = [envs.call(name) for name in names] + [
            envs.call("move_of", 2),
            envs.np_random_seed,
            envs.render(),
        ]
        return [
            *found,
            [game.level for game in envs.get_attr("game")],
            [each.random() for each in envs.np_random],
        ]

    assert same(*map(used, pair_of_vector_envs(render_mode="ansi")))


def test_calls_and_attributes_reach_chosen_envs_of_the_sb3_batch():
    def used(envs):
        envs.env_method("set_level", "maestro", indices=[1])
        envs.env_method("set_bottles", 6, indices=2)
        envs.env_method("set_wrapper_attr", "mine", 5)
        envs.set_attr("mine", 6, indices=0)
        envs.seed(4)
        envs.reset()
        games = [(game.level, game.bottles_left) for game in envs.get_attr("game")]
        found = [
            envs.env_method("get_wrapper_attr", name) for name in ("mine", "render_mode", "action_space")
        ]
        found += [
            envs.env_method(name, indices=[2, 0]) for name in ("action_masks", "sample", "legal_actions")
        ]
        found += [envs.env_method("reset", seed=9, indices=1), envs.env_method("sample")]
        return [
            str(games),
            *found,
            envs.has_attr("game"),
            envs.has_attr("nothing"),
            envs.env_is_wrapped(Monitor),
        ]

    assert same(*map(used, pair_of_sb3_envs()))


@pytest.mark.parametrize("env_id", ["InkSolo-v0", "InkDraft-v0"])
def test_minari_collects_with_its_own_seeds_and_options(env_id, tmp_path, monkeypatch):
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path))
    env = minari.DataCollector(gymnasium.make(env_id))
    for options in [None] * 12 + [{"minari_autoseed": False}]:
        env.reset(options=options)
        assert env.unwrapped.game.turn == 1
    env.close()


def test_a_seed_of_64_bits_repeats_and_is_no_benchmark_deal():
    env, envs = gymnasium.make("InkSolo-v0"), gymnasium.make_vec("InkSolo-v0", 2)
    assert same(env.reset(seed=2**64 - 1)[0], envs.reset(seed=2**64 - 2)[0][1])
    assert env.unwrapped.game.seed >= ink_env.seeds.TRAINING_START
    ink_env.table_env().reset(seed=2**64 - 1)


def test_a_misspelt_option_of_reset_is_pointed_out():
    with pytest.warns(UserWarning, match="did you mean 'game'"):
        gymnasium.make("InkSolo-v0").reset(options={"gaem": None})


@pytest.mark.parametrize("number", [np.int32, np.array, torch.tensor])
def test_whatever_is_an_integer_to_numpy_or_torch_is_one_here(number):
    env = ink_env.envs.solo.SoloEnv(turns=number(3), bottles=number(5), gamma=number(1))
    env.reset(seed=number(1))
    env.step(number(4))
    assert env.game.record()["moves"] == ["take 5"]
    batch = ink_env.Batch(number(2), seed=number(1), players=number(2), threads=number(2))
    game = ink_env.Game(number(2), players=number(2))
    assert same(batch.observe(number(1))[1], game.observe(number(1))) and batch.game(number(0)).players == 2
    gymnasium.make_vec("InkSolo-v0", number(2)).reset(seed=number(3))


def test_a_table_renders_for_people_has_a_state_and_can_be_cut_short(capsys):
    render_test(ink_env.table_env)
    assert "Player 0" in capsys.readouterr().out.replace("player", "Player")
    env = ink_env.table_env(3)
    env.reset(seed=0)
    assert env.state_space.contains(env.state())
    env.truncations = dict.fromkeys(env.agents, True)
    for _ in env.agent_iter(10):
        env.step(None)
    assert env.agents == []
