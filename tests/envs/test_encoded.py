"""What `InkDraft-v0`, `InkMini-v0` and `InkGrid-v0` have in common."""

import copy
import pickle
import warnings

import gymnasium
import numpy as np
import pettingzoo
import pytest
from gymnasium.utils.env_checker import check_env, data_equivalence
from pettingzoo.test import api_test
from stable_baselines3.common import env_checker as sb3_checker

import ink_env
from ink_env import Batch, Game, IllegalMove, InkError
from ink_env.encodings import make_encoding
from ink_env.envs.wrappers import MaskInObservation, VectorMaskInObservation
from ink_env.records import read_records
from tests.helpers import SAMPLES, play_randomly

IDS = ["InkDraft-v0", "InkMini-v0", "InkGrid-v0"]
each_id = pytest.mark.parametrize("env_id", IDS)
pytestmark = pytest.mark.filterwarnings("ignore:an illegal action")


def play_out(env, seed=0, **options):
    rewards, over = [], False
    env.reset(seed=seed, **options)
    while not over:
        _, reward, over, _, info = env.step(env.unwrapped.sample())
        rewards.append(reward)
    return sum(rewards), info


@each_id
def test_both_checkers_pass(env_id):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # they take planes for an image, and play illegal actions
        check_env(gymnasium.make(env_id).unwrapped, skip_render_check=True)
        sb3_checker.check_env(gymnasium.make(env_id).unwrapped)


@each_id
def test_an_episode_has_the_deal_of_its_seed_and_a_record_and_is_paid_for_its_bottles(env_id):
    env = gymnasium.make(env_id, strict=True)
    total, info = play_out(env, seed=5)
    game = env.unwrapped.game
    assert game.record()["deal"] == Game(5).record()["deal"]
    assert Game.from_record(game.record()).bottles_left == [info["bottles_left"]]
    bottles = 4 if env_id == "InkMini-v0" else 24
    assert total == pytest.approx(1 - info["bottles_left"] / bottles + info["is_success"])


@each_id
def test_an_episode_starts_from_a_game_in_the_middle_of_a_turn(env_id):
    game = Game(seed=2)
    game.play("take 3")
    env = gymnasium.make(env_id, strict=True)
    play_out(env, options={"game": game})
    assert env.unwrapped.game.record()["moves"][0] == "take 3"
    assert Game.from_record(env.unwrapped.game.record()).over and not game.over


@each_id
@pytest.mark.parametrize("action", [-1, 10**6])
def test_an_action_outside_the_mask_forfeits_or_raises(env_id, action):
    lenient, strict = (gymnasium.make(env_id, strict=flag, reward="win") for flag in (False, True))
    lenient.reset(seed=0), strict.reset(seed=0)
    _, reward, terminated, _, info = lenient.step(action)
    assert (reward, terminated, info["illegal"], info["action_mask"].any()) == (-1, True, True, True)
    with pytest.raises(IllegalMove):
        strict.step(action)
    assert strict.unwrapped.game.record()["moves"] == []


@each_id
def test_a_copy_or_a_pickle_plays_on_alike(env_id):
    for env in (gymnasium.make(env_id), gymnasium.make_vec(env_id, 2)):
        env.reset(seed=1)
        env.step(env.unwrapped.sample())
        twins = [copy.deepcopy(env), pickle.loads(pickle.dumps(env)), env]
        steps = [twin.step(twin.unwrapped.sample()) for twin in twins]
        assert data_equivalence(steps[0], steps[2], exact=True) and data_equivalence(
            steps[1], steps[2], exact=True
        )


@pytest.mark.parametrize("name", ["grid", "draft"])
@pytest.mark.parametrize("players", [1, 3])
def test_an_observation_is_in_its_space_and_never_tells_the_hidden_order(name, players):
    encoding, batch = make_encoding(name), Batch(12, players=players)
    space = gymnasium.vector.utils.batch_space(encoding.observation_space(players), len(batch))
    while not batch.over.all():
        other = batch.copy()
        other.redraw(1)
        assert space.contains(encoding.observe(batch))
        assert data_equivalence(encoding.observe(batch), encoding.observe(other), exact=True)
        batch.step(batch.sample())


@pytest.mark.parametrize("name", ["grid", "draft"])
def test_a_table_plays_in_any_encoding(name):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        api_test(ink_env.table_env(2, encoding=name, strict=True), num_cycles=60)


@pytest.mark.parametrize("env_id", [*IDS, "InkSolo-v0"])
def test_a_game_with_other_bottles_and_turns_records_and_replays(env_id):
    env = gymnasium.make(env_id, bottles=(1, 9), turns=3)
    info = play_out(env)[1]
    record = env.unwrapped.game.record()
    replay = Game.from_record(record)
    assert (record["format"], record["turns"], "level" in record) == (2, 3, False)
    assert (replay.over, replay.turn, replay.bottles_left) == (True, 3, [info["bottles_left"]])
    assert replay.record() == record
    assert "Turn 3 of 3" in str(replay) and "3 turns" in repr(replay) and replay._repr_png_()


def test_a_curriculum_changes_only_the_episodes_that_begin_later():
    envs = gymnasium.make_vec("InkGrid-v0", 2, bottles=2, turns=1, autoreset_mode="same_step")
    envs.reset(seed=0)
    envs.set_bottles(18)
    envs.set_turns(5)
    assert envs.batch.bottles_left.ravel().tolist() == [2, 2]
    envs.step([envs.envs[0].action_of("pass")] * 2)
    assert envs.batch.seats["bottles"][:, 0].tolist() == [[6, 12]] * 2
    assert envs.batch.game(0).last_turn == 5


def test_a_record_of_format_2_replays():
    [(_, record)] = read_records(SAMPLES / "records-2.jsonl")
    game = Game.from_record(record)
    assert (game.over, game.last_turn, game.bottles_left) == (True, 4, record["bottles_left"])


def test_turns_in_a_record_of_format_1_stay_a_note():
    record = play_randomly(Game(3, "novel")).record()
    assert Game.from_record(record | {"turns": 2}).record() == record
    assert Game(3, turns=13).record()["level"] == "novel"


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"turns": 15}, "turns must be a whole number from 1 to 14"),
        ({"turns": 5, "level": "novel"}, "not both"),
        ({"bottles": 0}, "bottles must be"),
        ({"bottles": (0, 0)}, "at least one bottle"),
        ({"window": 3}, "window must be"),
        ({"partner": "value"}, "unknown option 'partner' for the grid encoding"),
    ],
)
def test_a_bad_option_is_named(options, cause):
    with pytest.raises(InkError, match=cause):
        gymnasium.make("InkGrid-v0", **options)


@pytest.mark.parametrize(
    ("library", "env_id", "keys", "dtype"),
    [
        ("rllib", "InkMini-v0", ["action_mask", "observations"], np.float32),
        ("torchrl", "InkMini-v0", ["action_mask", "offers", "planes", "vector"], np.bool_),
        ("torchrl", "InkSolo-v0", ["action_mask", "observation"], np.bool_),
        ("tianshou", "InkDraft-v0", ["mask", "obs"], np.bool_),
    ],
)
def test_the_mask_is_where_a_library_looks_for_it(library, env_id, keys, dtype):
    env = MaskInObservation(gymnasium.make(env_id, turns=2), library)
    envs = VectorMaskInObservation(
        gymnasium.make_vec(env_id, 1, turns=2, autoreset_mode="same_step"), library
    )
    seen, over = env.reset(seed=0)[0], False
    batched = envs.reset(seed=0)[0]
    while not over:
        assert sorted(seen) == keys and seen[keys[0]].dtype == dtype
        assert env.observation_space.contains(seen) and envs.observation_space.contains(batched)
        assert (seen[keys[0]] == env.unwrapped.action_masks()).all() and (
            batched[keys[0]] == seen[keys[0]]
        ).all()
        action = env.unwrapped.sample()
        seen, _, over, _, _ = env.step(action)
        batched, _, _, _, infos = envs.step([action])
    assert data_equivalence(infos["final_obs"][0], seen, exact=True)


def test_pettingzoo_makes_the_table():
    env = pettingzoo.make("aec", "ink_table_v0", players=3, encoding="grid", max_cycles=2)
    env.reset(seed=1)
    for _ in range(6):
        assert not any(env.truncations.values())
        env.step(env.last()[0]["action_mask"].argmax())
    assert env.truncations == dict.fromkeys(["player_0", "player_1", "player_2"], True)
    assert len(pettingzoo.make("aec", "ink_table").possible_agents) == 2
