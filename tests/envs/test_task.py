"""`Task`, and its options as every environment takes them."""

import copy
import json

import gymnasium
import numpy as np
import pytest
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.vec_env import DummyVecEnv

import ink_agents
import ink_env
from ink_agents.opponents import AgainstAgents, AgainstAgentsVectorEnv
from ink_env import Batch, Episodes, Game, InkError, Task
from ink_env.envs.adapter import ALL_OPTIONS
from ink_env.tile_sets import generate
from tests.envs.test_stand_ins import same

SETS = [generate(1).with_bottles(5), generate(2).with_bottles(9)]
OTHER_VALUES = {
    "level": "maestro",
    "turns": 3,
    "bottles": 5,
    "components": SETS[0],
    "encoding": "grid",
    "window": 8,
    "partner": "greedy",
    "players": 3,
    "opponents": "random",
    "seat": 1,
    "reward": "shaped",
    "gamma": 0.5,
    "max_episode_steps": 3,
    "strict": True,
    "render_mode": "ansi",
    "autoreset_mode": "disabled",
    "dense_masks": False,
    "dense_planes": False,
    "threads": 2,
    "component_sets": SETS,
    "task": None,
}


def test_a_fingerprint_covers_what_changes_episodes_and_nothing_else():
    def paid(amount):
        def reward(step):
            return amount * step.placed

        reward.fingerprint = amount
        return reward

    different = [
        {},
        {"level": "novel"},
        {"turns": 3},
        {"bottles": 4},
        {"components": SETS},
        {"encoding": "grid"},
        {"encoding": "grid", "window": 8},
        {"encoding": "draft"},
        {"encoding": "draft", "partner": "ppo"},
        {"players": 2},
        {"opponents": "random"},
        {"opponents": "random", "seat": 0},
        {"reward": "win"},
        {"reward": paid(1)},
        {"reward": paid(2)},
        {"gamma": 0.5},
        {"max_episode_steps": 9},
    ]
    prints = [Task(**options).fingerprint for options in different]
    assert len(set(prints)) == len(prints) and prints == [
        Task(**options).fingerprint for options in different
    ]
    assert Task(reward=lambda step: 1).fingerprint is None
    assert Task(turns=14, strict=True, render_mode="ansi", components="standard").fingerprint == prints[0]
    assert Task.of("inkmini-v0").to_dict() == json.loads(
        json.dumps(gymnasium.make("InkMini-v0").unwrapped.task.to_dict())
    )


def test_episodes_can_be_stepped_without_an_environment():
    episodes, env = Episodes(Task.of("InkDraft-v0"), 3), gymnasium.make("InkDraft-v0")
    episodes.reset(7)
    assert same(episodes.observe()[1], env.reset(seed=8)[0])
    assert same(episodes.step([0, 2, 4]).observations[1], env.step(2)[0])


@pytest.mark.parametrize("name", ALL_OPTIONS)
@pytest.mark.parametrize("opponents", [None, "greedy"])
@pytest.mark.parametrize("how", ["set_attr", "setattr", "native"])
def test_setting_an_option_works_or_raises(name, opponents, how):
    def played(envs):
        envs.seed(0)
        seen = [envs.reset()]
        for _ in range(8):
            seen += envs.step(envs.native.sample())[:3]
        return [*seen, envs.get_attr(name) if name in ("strict", "render_mode", "gamma") else None]

    envs, value = ink_agents.make_vec_env(2, opponents=opponents), OTHER_VALUES[name]
    try:
        setattr(envs, name, value) if how == "setattr" else (
            envs.native if how == "native" else envs
        ).set_attr(name, [value] * 2 if how == "native" else value)
    except InkError:
        assert name not in ("reward", "gamma", "bottles", "max_episode_steps", "strict")
    else:
        assert same(played(envs), played(ink_agents.make_vec_env(2, **{"opponents": opponents, name: value})))


def test_chosen_tables_get_other_opponents_and_rewards():
    envs = ink_agents.make_vec_env(2, opponents="heuristic", seat=1, seed=0)
    envs.env_method("set_opponents", lambda game: "pass", indices=[0])
    envs.set_attr("reward", lambda step: np.full(len(step.player), 7), indices=[1])
    envs.reset()
    assert envs.batch.seats["tile_count"][:, 0].tolist() == [1, 2]
    assert envs.step(envs.native.sample())[1].tolist() == [0, 7]


@pytest.mark.parametrize(
    "make",
    [
        lambda **options: gymnasium.make_vec("InkGrid-v0", 8, **options),
        lambda **options: AgainstAgentsVectorEnv(8, **options),
    ],
)
def test_a_reward_function_sees_the_components_of_each_game(make):
    envs = make(
        components=SETS, reward=lambda step: np.full(len(step.player), step.before.components.bottles)
    )
    for bottles, expected in ((None, {5, 9}), (4, {4}), (None, {5, 9})):
        envs.set_bottles(bottles)
        envs.reset(seed=0)
        dealt = [envs.batch.components_of(row).bottles for row in range(8)]
        envs.set_bottles(7)  # for later episodes
        assert envs.step(envs.sample())[1].tolist() == dealt and set(dealt) == expected


def test_a_batch_knows_the_set_of_each_game():
    batch = Batch.from_games([Game(0, components=each) for each in SETS]).copy([1, 0, 1])
    batch.overwrite([2], Batch(1))
    batch.deal([3, 4, 5])
    assert (
        [batch.game(row).components.bottles for row in range(3)]
        == batch.bottles_left[:, 0].tolist()
        == [9, 5, 24]
    )
    assert batch.copy([1]).components == SETS[0]
    with pytest.raises(InkError, match="different components"):
        _ = batch.components


def test_tables_take_the_solo_options():
    options = {"encoding": "grid", "window": 8, "max_episode_steps": 3, "bottles": 6}
    table, env, envs = (
        ink_env.table_env(2, **options),
        AgainstAgents(**options),
        AgainstAgentsVectorEnv(1, **options),
    )
    for each in (table, env, envs):
        each.reset(seed=0)
    assert table.last()[0]["observation"]["planes"].shape[-1] == 8 and table.game.bottles_left == [6, 6]
    for is_last in (False, False, True):
        table.step(table.last()[0]["action_mask"].argmax())
        assert env.step(env.sample())[3] == envs.step(envs.sample())[3][0] == table.last()[3] == is_last
    drafting = ink_env.table_env(2, encoding="draft", partner=lambda game: game.legal_moves()[-1])
    drafting.reset(seed=0)
    drafting.step(0)
    assert drafting.game.record()["moves"][1].endswith(" 7")
    with pytest.raises(InkError, match="only a solo game has a level"):
        ink_env.table_env(2, level="novel")


@pytest.mark.parametrize("asked_first", [False, True])
@pytest.mark.parametrize(
    "make", [lambda: gymnasium.make("InkSolo-v0"), AgainstAgents, lambda: gymnasium.make_vec("InkMini-v0", 2)]
)
def test_the_seed_of_an_unseeded_env_replays_its_games(make, asked_first):
    env, twin = make(), make()
    seed = env.np_random_seed if asked_first else None
    games = [env.reset()[0], env.reset()[0]]
    assert seed in (None, env.np_random_seed)
    assert same([twin.reset(seed=env.np_random_seed)[0], twin.reset()[0]], games)


def test_a_given_generator_decides_the_deals_and_copies_of_an_unseeded_env_differ():
    envs = [copy.deepcopy(env) for env in [gymnasium.make("InkSolo-v0")] * 4]
    for env in envs[:2]:
        env.np_random = np.random.default_rng(5)
    assert len({env.reset()[0].tobytes() for env in envs}) == 3 and envs[0].np_random_seed == -1


@pytest.mark.parametrize("kind", ["alone", "gymnasium", "sb3"])
def test_each_attribute_that_cartpole_gets_from_its_libraries_is_there(kind):
    def first_env(env_id):
        if kind == "gymnasium":
            return gymnasium.make_vec(env_id, 2, None if "Ink" in env_id else "sync").envs[0]
        if kind == "sb3" and "Ink" in env_id:
            return ink_agents.make_vec_env(2, env=env_id).envs[0]
        return Monitor(gymnasium.make(env_id)) if kind == "sb3" else gymnasium.make(env_id)

    ours, theirs = first_env("InkGrid-v0"), first_env("CartPole-v1")
    wanted = {
        *dir(gymnasium.Env),
        *(name for name in dir(theirs) if name.startswith(("get_", "episode_", "total"))),
    }
    assert wanted <= set(dir(ours)) and isinstance(ours, gymnasium.Env)
    assert ours.metadata["render_fps"] and ours.spec.id == "InkGrid-v0"
    assert gymnasium.make(ours.spec).observation_space == ours.observation_space


def test_the_sb3_batch_keeps_the_figures_of_a_monitor_and_steps_one_env():
    def used(envs):
        envs.seed(3)
        envs.reset()
        for _ in range(7):
            envs.step(np.array([1, 2]))
        alone = envs.env_method("step", 3, indices=[1])[0][:4]
        names = ("get_episode_rewards", "get_episode_lengths", "get_total_steps")
        return [
            alone,
            *map(envs.env_method, names),
            len(envs.env_method("get_episode_times")[0]),
            envs.metadata["render_fps"],
        ]

    options = {"turns": 3, "reward": "win"}
    dummy = DummyVecEnv([lambda: Monitor(gymnasium.make("InkDraft-v0", **options))] * 2)
    assert same(used(ink_agents.make_vec_env(2, env="InkDraft-v0", **options)), used(dummy))
