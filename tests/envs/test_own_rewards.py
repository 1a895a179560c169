"""A reward function of the user's own, and several sets of components, on every environment."""

import gymnasium
import numpy as np
import pytest
import torch

import ink_agents
import ink_env
from ink_agents.opponents import AgainstAgents
from ink_env import Game, InkError
from ink_env.tile_sets import generate

IDS = ["InkSolo-v0", "InkGrid-v0", "InkMini-v0", "InkDraft-v0"]
SETS = ["standard", generate(1), generate(2).with_bottles((3, 3))]


def bottles_again(step):
    """The built-in reward `bottles`, for legal play."""
    return step.placed / step.before.components.bottles + step.won


def rewards_of(envs, steps=120):
    envs.reset(seed=3)
    return [envs.step(np.array(envs.unwrapped.call("sample")))[1] for _ in range(steps)]


@pytest.mark.parametrize("env_id", IDS)
@pytest.mark.parametrize("mode", ["sync", "next_step", "same_step"])
def test_a_function_can_pay_what_a_built_in_reward_does(env_id, mode):
    how = {"vectorization_mode": mode} if mode == "sync" else {"autoreset_mode": mode}
    own, built_in = (
        rewards_of(gymnasium.make_vec(env_id, 6, reward=reward, bottles=3, **how))
        for reward in (bottles_again, "bottles")
    )
    assert np.array(own) == pytest.approx(np.array(built_in)) and np.max(own) > 1


@pytest.mark.filterwarnings("ignore:an illegal action")
@pytest.mark.parametrize("env_id", ["InkSolo-v0", "InkGrid-v0"])
def test_a_function_hears_of_a_forfeit_and_of_no_step_that_was_not_taken(env_id):
    seen = []

    def reward(step):
        seen.append((step.ended.tolist(), step.illegal.tolist()))
        return torch.tensor(-7.0 * step.illegal, requires_grad=True)

    envs = gymnasium.make_vec(env_id, 2, reward=reward)
    envs.reset(seed=0)
    assert envs.step([envs.sample()[0], -1])[1].tolist() == [0, -7]
    assert envs.step(envs.sample())[1].tolist() == [0, 0]
    assert seen == [([False, True], [False, True]), ([False], [False])]


@pytest.mark.parametrize("paid", [1.0, None, [np.nan], ["a"], [[0.0]], [0.0, 0.0]])
@pytest.mark.parametrize("at_a_table", [False, True])
def test_a_function_that_pays_nonsense_is_named(paid, at_a_table):
    def generous(step):
        return paid

    env = AgainstAgents(reward=generous) if at_a_table else gymnasium.make("InkSolo-v0", reward=generous)
    mask = env.reset(seed=0)[1]["action_mask"]
    with pytest.raises(InkError, match=r"'generous' must return a finite number .* \(1,\)"):
        env.step(mask.argmax())


def totals_at_a_table(**options):
    env, agent = ink_env.table_env(3, **options), ink_agents.load("heuristic")
    env.reset(seed=4)
    totals = dict.fromkeys(env.agents, 0.0)
    for name in env.agent_iter():
        _, reward, terminated, _, _ = env.last()
        totals[name] += reward
        env.step(None if terminated else env.game.action_of(agent.choose(env.game)))
    return list(totals.values()), env.game


def test_pettingzoo_pays_each_reward_once_to_each_seat():
    result, game = totals_at_a_table()
    placed = [24 - left for left in game.bottles_left]
    shares = [(seat in game.winners) / len(game.winners) for seat in range(3)]
    assert totals_at_a_table(reward="shaped")[0] == pytest.approx(result)
    assert totals_at_a_table(reward="bottles")[0] == pytest.approx(np.divide(placed, 24) + shares)
    assert totals_at_a_table(reward=lambda step: step.placed)[0] == placed


@pytest.mark.parametrize("env_id", ["InkSolo-v0", "InkDraft-v0"])
def test_each_episode_draws_a_set_by_its_seed_alike_in_every_environment(env_id):
    env, envs = gymnasium.make(env_id, components=SETS), gymnasium.make_vec(env_id, 60, components=SETS)
    table, names = ink_env.table_env(2, components=SETS), []
    envs.reset(seed=0)
    for seed, row in enumerate(envs.envs):
        env.reset(seed=seed)
        table.reset(seed=seed)
        game = env.unwrapped.game
        assert game.components == row.game.components == table.game.components
        assert (game.observe() == row.game.observe()).all()
        assert (Game.from_record(game.record()).observe() == game.observe()).all()
        names.append(game.components.name)
    assert len(set(names)) == 3 and min(map(names.count, names)) > 10


def test_later_episodes_draw_again_and_pay_by_their_own_bottles():
    envs = gymnasium.make_vec("InkDraft-v0", 8, components=SETS, autoreset_mode="same_step")
    envs.reset(seed=0)
    totals, sizes = np.zeros(8), set()
    for _ in range(60):
        bottles = np.array([env.game.components.bottles for env in envs.envs])
        _, rewards, ended, _, infos = envs.step(envs.sample())
        totals += rewards
        if ended.any():
            final = infos["final_info"]
            assert totals[ended] == pytest.approx(
                (1 - final["bottles_left"] / bottles + final["is_success"])[ended]
            )
            totals[ended] = 0
        sizes.add(bottles[0])
    assert sizes == {6, 24}


def test_a_given_game_may_be_of_any_of_the_sets_and_of_no_other():
    envs = gymnasium.make_vec("InkSolo-v0", 2, components=SETS)
    envs.reset(options={"game": Game(0, components=SETS[1])})
    assert [env.game.components for env in envs.envs] == [SETS[1]] * 2
    with pytest.raises(InkError, match="other components"):
        envs.reset(options={"game": Game(0, components=generate(9))})
    with pytest.raises(InkError, match="from 1 to 1,000 sets, not 0"):
        gymnasium.make("InkSolo-v0", components=[])
