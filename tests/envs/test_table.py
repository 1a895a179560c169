import copy
import pickle

import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env, data_equivalence
from pettingzoo.test import api_test, seed_test

from ink_agents.algorithms.baselines.random import RandomAgent
from ink_agents.opponents import AgainstAgents
from ink_env import Game, IllegalMove, InkError, table_env
from ink_env.envs.observations import unpack
from ink_env.envs.rewards import table_reward
from tests.envs.playing import ILLEGAL, quietly
from tests.helpers import painted, play

pytestmark = quietly


def play_to_the_end(env, choose):
    returns = {}
    for agent in env.agent_iter():
        observation, returns[agent], terminated, _, _ = env.last()
        env.step(None if terminated else choose(np.flatnonzero(observation["action_mask"])))
    return [returns[agent] for agent in env.possible_agents]


def about_to_smudge():
    game = painted("P4 P. P. R.\nP. R. R. R.", players=3, bonus="smudge_opponents", x_tokens="PRBGY" * 3)
    return play(game, "complete 0,0 wild")


@pytest.mark.filterwarnings("ignore:Observation")
@pytest.mark.parametrize("players", [2, 3, 4])
def test_pettingzoo_accepts_the_env(players):
    api_test(table_env(players=players), num_cycles=300)
    seed_test(lambda: table_env(players=players), num_cycles=50)


def test_a_seed_deals_the_same_game_and_each_agent_sees_from_its_own_seat():
    env, game = table_env(3), Game(5, players=3)
    env.reset(seed=5)
    for player, agent in enumerate(env.agents):
        seen = env.observe(agent)
        assert np.array_equal(seen["observation"], game.observe(player))
        assert unpack(seen["observation"])["palette"][0].tolist() == game._seats["palette"][player].tolist()
        assert seen["action_mask"].dtype == np.int8 and seen["action_mask"].any() == (player == 0)


@pytest.mark.parametrize("players", [2, 3, 4])
def test_rewards_sum_to_zero_and_go_to_the_winners(players):
    env, rng = table_env(players), np.random.default_rng(0)
    for seed in range(4):
        env.reset(seed=seed)
        returns = play_to_the_end(env, rng.choice)
        assert sum(returns) == pytest.approx(0)
        assert [player for player in range(players) if returns[player] >= 0] == env.game.winners


@pytest.mark.parametrize(
    ("winners", "paid"),
    [
        (0b1, [1, -1]),
        (0b010, [-1, 2, -1]),
        (0b101, [0.5, -1, 0.5]),
        (0b111, [0, 0, 0]),
        (0b0011, [1, 1, -1, -1]),
    ],
)
def test_the_winners_share_what_the_losers_pay(winners, paid):
    assert [table_reward(winners, len(paid), player) for player in range(len(paid))] == paid


def test_a_tie_among_all_pays_nothing():
    env = table_env(3)
    env.reset(seed=0)
    assert play_to_the_end(env, lambda _: env.game.action_of("pass")) == [0, 0, 0]
    assert env.game.winners == [0, 1, 2]


def test_smudged_opponents_decide_out_of_turn():
    game = about_to_smudge()
    env = table_env(3, components=game.components, strict=True)
    env.reset(options={"game": game})
    env.step(game.action_of("smudge"))
    for agent in ("player_1", "player_2"):
        seen = env.last()[0]
        assert env.agent_selection == agent and unpack(seen["observation"])["mover"] == 0
        action = np.flatnonzero(seen["action_mask"])[0]
        assert env.game.move_of(action).startswith("cover")
        env.step(action)


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_made_mid_game_plays_on_alike_and_apart(clone):
    env, rng = table_env(3), np.random.default_rng(1)
    env.reset(seed=2)
    for _ in range(25):
        env.step(rng.choice(env.game.legal_actions()))
    twin, before = clone(env), env.game.record()
    returns = play_to_the_end(twin, np.random.default_rng(2).choice)
    assert env.game.record() == before
    assert play_to_the_end(env, np.random.default_rng(2).choice) == returns
    assert env.game.record() == twin.game.record()


def test_an_illegal_action_loses_the_game_to_all_the_others():
    env = table_env(3)
    env.reset(seed=0)
    with pytest.warns(UserWarning, match="illegal"):
        env.step(ILLEGAL)
    assert [info["illegal"] for info in env.infos.values()] == [True, False, False]
    assert [env.observe(agent)["action_mask"].sum() for agent in env.agents] == [1, 1, 1]
    assert play_to_the_end(env, None) == [-1, 0.5, 0.5]


def test_a_strict_table_raises():
    env = table_env(strict=True)
    env.reset(seed=0)
    with pytest.raises(IllegalMove):
        env.step(ILLEGAL)
    assert not any(env.terminations.values())


@pytest.mark.parametrize("players", [1, 5, 2.0, "3"])
def test_a_table_seats_two_to_four(players):
    with pytest.raises(InkError, match="players"):
        table_env(players)


def learner_steps(env, seed):
    rng = np.random.default_rng(seed)
    env.reset(seed=seed)
    steps = []
    while not (steps and steps[-1][2]):
        assert env.game.player == env.seat
        steps.append(env.step(rng.choice(np.flatnonzero(env.action_masks()))))
    return steps


def test_gymnasium_accepts_a_learner_against_agents():
    check_env(AgainstAgents(["random", "greedy"]), skip_render_check=True)


def test_a_random_learner_loses_to_the_heuristic_from_every_seat():
    env, seats = AgainstAgents(["heuristic", "heuristic"]), set()
    for seed in range(12):
        steps = learner_steps(env, seed)
        assert [step[1] for step in steps] == [0] * (len(steps) - 1) + [-1]
        assert {int(unpack(step[0])["observer"]) for step in steps} == {env.seat}
        assert env.step(0)[1:3] == (0, True)
        seats.add(env.seat)
    assert seats == {0, 1, 2}


def test_an_episode_against_agents_depends_on_its_seed_alone():
    used = AgainstAgents("random")
    learner_steps(used, 1)
    assert data_equivalence(learner_steps(used, 2), learner_steps(AgainstAgents("random"), 2), exact=True)


def test_opponents_sit_after_the_learner_in_order_and_see_a_redrawn_bag():
    class Spy(RandomAgent):
        def decide(self, batch, keys):
            seats.setdefault(self.seed, set()).add(int(batch.player[0]))
            assert not np.array_equal(batch.tables["picks"][0], env.game._table["picks"])
            return super().decide(batch, keys)

    seats, env = {}, AgainstAgents([Spy(10), Spy(20)], seat=1)
    learner_steps(env, 0)
    assert seats == {10: {2}, 20: {0}}


def test_a_function_can_take_a_seat_and_is_held_to_the_rules():
    env = AgainstAgents(lambda game: "pass", seat=1)
    env.reset(seed=0)
    assert env.game.record()["moves"] == ["pass"]
    env.set_opponents(lambda game: "skip")
    with pytest.raises(InkError, match="illegal action"):
        env.reset(seed=0)


def test_the_learner_answers_a_smudge_out_of_turn():
    game = play(about_to_smudge(), "smudge")
    env = AgainstAgents(["random", "random"], seat=2, components=game.components)
    observation, info = env.reset(seed=0, options={"game": game})
    assert unpack(observation)["mover"] == 0
    assert env.game.move_of(info["action_mask"].argmax()).startswith("cover")


@pytest.mark.parametrize(
    ("opponents", "seat", "message"),
    [
        ([], None, "opponents"),
        (["random"] * 4, None, "opponents"),
        (3, None, "neither choose"),
        ("random", 2, "seat"),
    ],
)
def test_a_bad_seating_is_named(opponents, seat, message):
    with pytest.raises(InkError, match=message):
        AgainstAgents(opponents, seat=seat)
