"""A benchmark gives the games of the user's own `reset` and `step` loop, for each env, option and wrapper."""

import sys
from itertools import permutations

import gymnasium
import numpy as np
import pytest
import torch
from gymnasium import spaces, wrappers
from sb3_contrib import MaskablePPO, RecurrentPPO
from stable_baselines3 import DQN, PPO
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.vec_env import (
    DummyVecEnv,
    SubprocVecEnv,
    VecCheckNan,
    VecFrameStack,
    VecMonitor,
    VecNormalize,
)

import ink_agents
from ink_agents.opponents import AgainstAgents
from ink_env import InkError
from ink_env.encodings import make_encoding
from ink_env.encodings.base import rows_of
from ink_env.seeds import TEST_START
from ink_env.tile_sets import generate

DRAFT = "InkDraft-v0"
SEEDS = range(TEST_START, TEST_START + 5)


def scattered(observations, masks):
    """A legal action that depends on the whole observation."""
    parts = observations.values() if isinstance(observations, dict) else [observations]
    numbers = sum((97.0 * part).astype(int).reshape(len(masks), -1).sum(axis=1) for part in parts)
    return np.array([np.flatnonzero(mask)[n % mask.sum()] for mask, n in zip(masks, numbers, strict=True)])


def own_loop(env, act):
    """The bottles left and the number of moves in each game. `act` also hears whether a game begins."""
    games = []
    for seed in SEEDS:
        observation, first, over = env.reset(seed=seed)[0], True, False
        while not over:
            action = act(observation, env.get_wrapper_attr("action_masks")(), first)
            observation, _, terminated, truncated, _ = env.step(action)
            first, over = False, terminated or truncated
        games.append((env.unwrapped.game.bottles_left[0], len(env.unwrapped.game.history)))
    return games


def own_vec_loop(model, envs):
    """The same in a VecEnv of one env, as SB3's own evaluation plays."""
    games = []
    for seed in SEEDS:
        envs.seed(seed)
        observation, state, done = envs.reset(), None, np.ones(1, bool)
        [game] = envs.get_attr("game")
        while state is None or not done[0]:
            action, state = model.predict(observation, state or None, done, deterministic=True)
            observation, _, done, _ = envs.step(action)
            state = state or ()
        games.append((game.bottles_left[0], len(game.history)))
    return games


def benchmarked(agent, env=DRAFT, workers=1, **options):
    level = None if "turns" in options else "principiante"
    document = ink_agents.evaluate(agent, env=env, env_options=options, level=level, games=5, workers=workers)
    games = document["results"][0]["per_game"]
    return list(zip(games["bottles_left"], games["steps"], strict=True))


def batched(act):
    return lambda seen, mask, _: act(rows_of(seen, None), mask[None])[0]


def predicting(model):
    return lambda seen, *_: model.predict(seen, deterministic=True)[0]


def trained(envs, kind=PPO):
    settings = {"learning_starts": 8, "buffer_size": 99} if kind is DQN else {"n_steps": 16, "batch_size": 16}
    return kind("MlpLstmPolicy" if kind is RecurrentPPO else "MlpPolicy", envs, seed=0, **settings).learn(32)


def reloaded(model, env=None):
    model.save("model")
    return type(model).load("model", env)


def reversed_actions(env):
    return wrappers.TransformAction(env, lambda action: 7 - action, env.action_space)


def stacked(env):
    return wrappers.FlattenObservation(wrappers.FrameStackObservation(env, 3, padding_type="zero"))


@pytest.mark.parametrize(
    ("env_id", "options"),
    [
        ("InkSolo-v0", {}),
        ("InkSolo-v0", {"turns": 6, "bottles": (1, 2), "strict": True}),
        ("InkSolo-v0", {"components": [generate(1), generate(2).with_bottles(5)], "reward": "win"}),
        ("InkGrid-v0", {"window": 8, "max_episode_steps": 15}),
        ("InkMini-v0", {}),
        (DRAFT, {}),
        (DRAFT, {"partner": "random"}),
        (DRAFT, {"partner": "ppo", "turns": 12, "max_episode_steps": 7}),
    ],
)
def test_every_environment_and_option(env_id, options):
    expected = own_loop(gymnasium.make(env_id, **options), batched(scattered))
    assert benchmarked(scattered, env_id, **options) == expected and len(set(expected)) > 1


@pytest.mark.filterwarnings("ignore:an illegal action")
def test_an_illegal_action_is_an_error_unless_the_options_make_it_a_forfeit():
    def stubborn(observations, masks):
        return np.zeros(len(masks), int)

    with pytest.raises(InkError, match="played an illegal move"):
        benchmarked(stubborn, "InkGrid-v0")
    expected = own_loop(gymnasium.make("InkGrid-v0"), batched(stubborn))
    assert benchmarked(stubborn, "InkGrid-v0", strict=False) == expected


@pytest.mark.parametrize(
    "wrap",
    [
        stacked,
        reversed_actions,
        lambda env: wrappers.FrameStackObservation(env, 2),
        lambda env: wrappers.DelayObservation(env, 1),
        lambda env: wrappers.StickyAction(env, 0.5),
        lambda env: wrappers.TimeAwareObservation(wrappers.TimeLimit(env, 9)),
        lambda env: wrappers.MaxAndSkipObservation(env, 2),
        wrappers.RecordEpisodeStatistics,
    ],
)
def test_any_agent_that_takes_observations_plays_behind_its_wrap(wrap):
    def agent(observations, masks):
        return scattered(observations, masks)

    agent.wrap = wrap
    assert benchmarked(agent) == own_loop(wrap(gymnasium.make(DRAFT)), batched(scattered))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("env", ["InkSolo-v0", "InkGrid-v0", "InkMini-v0"])
def test_a_wrap_is_shown_the_masks_of_every_task(env):
    def agent(observations, masks):
        return scattered(observations, masks)

    agent.wrap = wrappers.FlattenObservation
    level = {"turns": 3}
    assert benchmarked(agent, env, **level) == own_loop(
        agent.wrap(gymnasium.make(env, **level)), batched(scattered)
    )


def test_an_agent_keeps_a_memory_of_each_game():
    def agent(observations, masks, memory):
        total = observations + (0 if memory is None else memory["total"])
        return scattered(total, masks), {"total": total}

    def act(seen, mask, first, total=[None]):  # noqa: B006
        total[0] = seen + (0 if first else total[0])
        return scattered(total[0][None], mask[None])[0]

    expected = own_loop(gymnasium.make(DRAFT, bottles=9), act)
    assert benchmarked(agent, bottles=9) == expected and len({steps for _, steps in expected}) > 2


@pytest.mark.parametrize("role", ["opponents", "partner"])
@pytest.mark.parametrize("is_wrapped", [False, True])
def test_a_memory_or_a_wrap_lasts_a_game_in_any_seat(role, is_wrapped):
    counts = []

    def remembering(observations, masks, memory):
        memory = np.zeros(len(masks), int) if memory is None else memory + 1
        counts.append(int(memory[0]))
        return masks.argmax(axis=1), memory

    def timed(observations, masks):
        counts.append(int(observations["time"][0, 0]))
        return masks.argmax(axis=1)

    timed.wrap = lambda env: wrappers.TimeAwareObservation(wrappers.TimeLimit(env, 999), flatten=False)
    other = timed if is_wrapped else remembering
    env = AgainstAgents(other, seat=1) if role == "opponents" else gymnasium.make(DRAFT, partner=other)
    for seed in (0, 1):
        counts.clear()
        env.reset(seed=seed)
        for _ in range(6):
            env.step(int(env.get_wrapper_attr("action_masks")().argmax()))
        assert len(counts) > 1 and counts == list(range(len(counts)))


@pytest.mark.parametrize(
    ("wrap", "cause"),
    [
        (lambda env: gymnasium.make(DRAFT), "must return the env that it is given"),
        (lambda env: env.unwrapped.set_level("maestro") or env, "changes the deal or the task"),
        (lambda env: 1 / 0, "its wrap raised ZeroDivisionError"),
    ],
)
def test_a_wrap_that_plays_another_game_is_refused(wrap, cause):
    with pytest.raises(InkError, match=cause):
        benchmarked(ink_agents.from_sb3(PPO("MlpPolicy", gymnasium.make(DRAFT)), wrap=wrap))


@pytest.mark.parametrize("kind", [PPO, DQN])
def test_an_ordinary_model_needs_no_argument_loaded_or_not(kind):
    model = trained(gymnasium.make(DRAFT), kind)
    expected = own_loop(gymnasium.make(DRAFT), predicting(model))
    for each in (model, reloaded(model), reloaded(model, gymnasium.make(DRAFT))):
        assert benchmarked(ink_agents.from_sb3(each)) == expected


def test_a_recurrent_model_remembers():
    model = trained(make_vec_env(DRAFT, env_kwargs={"bottles": 9}), RecurrentPPO)
    torch.manual_seed(0)
    for parameter in model.policy.parameters():  # large enough for the memory to decide some moves
        parameter.data.normal_(0, 0.5)
    expected = own_vec_loop(model, model.get_env())
    assert expected != own_loop(gymnasium.make(DRAFT, bottles=9), predicting(model))
    assert benchmarked(ink_agents.from_sb3(reloaded(model)), bottles=9) == expected


@pytest.mark.parametrize("wrap", [reversed_actions, stacked, lambda env: reversed_actions(stacked(env))])
def test_a_model_plays_behind_the_wrappers_of_its_environment(wrap):
    model = trained(make_vec_env(DRAFT, wrapper_class=wrap, monitor_dir="logs"))
    expected = own_loop(wrap(gymnasium.make(DRAFT)), predicting(model))
    assert benchmarked(ink_agents.from_sb3(model)) == expected
    assert benchmarked(ink_agents.from_sb3(reloaded(model), wrap=wrap)) == expected


def test_normalised_observations_are_frozen_or_asked_for():
    env = wrappers.NormalizeObservation(gymnasium.make(DRAFT))
    model = trained(env)
    count, found = env.obs_rms.count, benchmarked(ink_agents.from_sb3(model))
    assert env.update_running_mean and env.obs_rms.count == count
    env.update_running_mean = False
    assert found == own_loop(env, predicting(model))
    with pytest.raises(InkError, match=r"cannot know what the model takes.*pass wrap="):
        ink_agents.from_sb3(reloaded(model))


@pytest.mark.parametrize("kind", [PPO, DQN])
def test_the_wrappers_of_a_vec_env_are_repeated_or_asked_for(kind):
    envs = VecNormalize(VecFrameStack(make_vec_env(DRAFT), 3))
    model = trained(envs, kind)
    envs.training = False
    expected = own_vec_loop(model, envs)
    assert benchmarked(ink_agents.from_sb3(model)) == expected
    assert benchmarked(ink_agents.from_sb3(model, wrap=stacked)) == expected
    assert benchmarked(ink_agents.from_sb3(reloaded(model), wrap=stacked, preprocess=envs)) == expected
    with pytest.raises(InkError, match=r"behind VecNormalize.*preprocess="):
        benchmarked(ink_agents.from_sb3(reloaded(model), wrap=stacked))


@pytest.mark.parametrize(
    "order", [*permutations([VecMonitor, VecNormalize, lambda envs: VecFrameStack(envs, 2)])]
)
def test_every_order_of_the_stock_wrappers_gives_the_models_own_games(order):
    envs = DummyVecEnv([lambda: gymnasium.make(DRAFT)])
    for wrapper in (*order, VecCheckNan):
        envs = wrapper(envs)
    model = trained(envs)
    model.get_vec_normalize_env().training = False
    assert benchmarked(ink_agents.from_sb3(model)) == own_vec_loop(model, envs)


def test_another_wrapper_of_a_vec_env_is_refused_with_what_to_pass():
    class Mine(VecNormalize):
        pass

    with pytest.raises(InkError, match=r"behind Mine.*preprocess="):
        ink_agents.from_sb3(trained(Mine(make_vec_env(DRAFT))))


def test_a_loaded_model_is_refused_without_its_vec_normalize_unless_that_left_observations_alone():
    model = trained(VecNormalize(ink_agents.make_vec_env(1, env=DRAFT)))
    for env in (None, gymnasium.make(DRAFT)):
        with pytest.raises(InkError, match=r"behind VecNormalize.*preprocess="):
            ink_agents.from_sb3(reloaded(model, env))
    model = reloaded(trained(VecNormalize(ink_agents.make_vec_env(1, env=DRAFT), norm_obs=False)))
    assert benchmarked(ink_agents.from_sb3(model)) == own_loop(gymnasium.make(DRAFT), predicting(model))


@pytest.mark.slow
def test_wrappers_in_other_processes_are_asked_for_and_a_wrapped_model_goes_to_workers():
    def subprocess_env(wrap):
        method = "fork" if sys.platform == "linux" else "spawn"  # A fork is much quicker, where it is safe.
        return SubprocVecEnv([lambda: wrap(gymnasium.make(f"ink_env:{DRAFT}"))], method)

    plain, wrapped = (
        PPO("MlpPolicy", subprocess_env(wrap), seed=0) for wrap in (lambda env: env, reversed_actions)
    )
    try:
        assert benchmarked(ink_agents.from_sb3(plain)) == own_loop(gymnasium.make(DRAFT), predicting(plain))
        with pytest.raises(InkError, match=r"behind TransformAction in another process.*pass wrap="):
            ink_agents.from_sb3(wrapped)
        agent = ink_agents.from_sb3(wrapped, wrap=reversed_actions)
        expected = own_loop(reversed_actions(gymnasium.make(DRAFT)), predicting(wrapped))
        assert benchmarked(agent) == benchmarked(agent, workers=2) == expected
    finally:
        plain.env.close(), wrapped.env.close()


@pytest.mark.parametrize("order", ["first", "last"])
def test_the_grid_policy_learns_and_plays_behind_a_frame_stack(order):
    envs = VecFrameStack(ink_agents.make_vec_env(2, env="InkMini-v0", window=8), 2, order)
    model = MaskablePPO(ink_agents.GridPolicy, envs, n_steps=8, batch_size=16, n_epochs=1, seed=0).learn(16)
    one = VecFrameStack(DummyVecEnv([lambda: gymnasium.make("InkMini-v0", window=8)]), 2, order)
    expected = []
    for seed in SEEDS:
        one.seed(seed)
        seen, [game] = one.reset(), one.get_attr("game")
        while not game.over:
            masks = np.array(one.env_method("action_masks"))
            seen = one.step(model.predict(seen, action_masks=masks, deterministic=True)[0])[0]
        expected.append((game.bottles_left[0], len(game.history)))
    assert benchmarked(ink_agents.from_sb3(model), "InkMini-v0") == expected


def test_a_model_with_other_actions_plays_through_its_wrap():
    def continuous(env):
        return wrappers.TransformAction(env, lambda action: action.argmax(), spaces.Box(-1, 1, (8,)))

    model = reloaded(PPO("MlpPolicy", continuous(gymnasium.make(DRAFT)), seed=0))
    expected = own_loop(continuous(gymnasium.make(DRAFT)), predicting(model))
    assert benchmarked(ink_agents.from_sb3(model, wrap=continuous)) == expected
    with pytest.raises(InkError, match="pass wrap="):
        ink_agents.from_sb3(model)


def test_agents_with_different_partners_are_not_compared():
    def mine(observations, masks):
        return scattered(observations, masks)

    mine.encoding = make_encoding("draft", partner="greedy")
    assert benchmarked(mine) == benchmarked(scattered, partner="greedy") != benchmarked(scattered)
    with pytest.raises(InkError, match=r"different partners \(greedy and heuristic\)"):
        ink_agents.evaluate([mine, "random"], env=DRAFT, games=1)
    both = ink_agents.evaluate([mine, "random"], env=DRAFT, env_options={"partner": "ppo"}, games=1)
    assert both["task"]["partner"]["name"] == "ppo" and both["paired"]
