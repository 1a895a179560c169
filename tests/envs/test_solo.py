import copy
import pickle
import warnings

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env, data_equivalence

from ink_env import LEVELS, Batch, Game, IllegalMove, InkError
from ink_env.envs.rewards import REWARDS
from ink_env.envs.solo import SoloEnv
from ink_env.seeds import TRAINING_START
from tests.envs.playing import ILLEGAL, episode, nearly_won, quietly
from tests.helpers import prepared_game

pytestmark = quietly


@pytest.mark.parametrize("reward", REWARDS)
def test_gymnasium_accepts_the_env(reward):
    with warnings.catch_warnings():
        warnings.filterwarnings("error", module="gymnasium", message="(?!an illegal action)")
        check_env(gymnasium.make("ink_env:InkSolo-v0", level="all", reward=reward).unwrapped)


def test_one_seed_gives_one_deal_through_every_interface():
    env = gymnasium.make("ink_env:InkSolo-v0", level="master")
    observation, _ = env.reset(seed=7)
    assert env.unwrapped.game.record() == Game(7, "maestro").record()
    assert np.array_equal(observation, Batch(1, seed=7, level="maestro").observe()[0])


def test_later_deals_follow_from_the_seed_and_lie_in_the_training_range():
    def deals(seed):
        env = SoloEnv()
        env.reset(seed=seed)
        return [env.reset() and env.game.seed for _ in range(20)]

    assert deals(1) == deals(1)
    assert len({*deals(1), *deals(2)}) == 40
    assert min(deals(1)) >= TRAINING_START


def test_an_unseeded_env_never_deals_a_benchmark_game():
    envs = [SoloEnv(), SoloEnv()]
    seeds = {env.reset() and env.game.seed for env in envs}
    assert len(seeds) == 2 and min(seeds) >= TRAINING_START


def test_the_game_behind_the_env_keeps_a_record_that_replays():
    env = SoloEnv()
    steps = episode(env, seed=3)
    game = env.game
    env.step(env.sample())
    env.reset()
    assert len(game.record()["moves"]) == len(steps)
    assert np.array_equal(Game.from_record(game.record()).observe(), steps[-1][0])


def test_masks_agree_with_the_game_in_every_form():
    env = SoloEnv()
    _, info = env.reset(seed=5)
    while not env.game.over:
        assert info["action_mask"].dtype == np.int8 and env.action_masks().dtype == np.bool_
        assert np.array_equal(info["action_mask"], env.action_masks())
        assert np.array_equal(env.legal_actions(), env.game.legal_actions())
        *_, info = env.step(env.action_space.sample(info["action_mask"]))
    assert info["action_mask"].sum() == env.action_masks().sum() == 1


def test_running_out_of_turns_is_termination():
    env = SoloEnv("maestro")
    env.reset(seed=0)
    ends = [env.step(env.game.action_of("pass"))[2:4] for _ in range(10)]
    assert ends == [(False, False)] * 9 + [(True, False)]


@pytest.mark.parametrize(
    ("reward", "paid"),
    [("win", [0, 0, 0, 1]), ("bottles", [0, 0, 0.5, 1.5]), ("shaped", [0, 0, 0.5, 0.5])],
)
def test_what_each_reward_pays_for_a_win(reward, paid):
    game, moves = nearly_won()
    env = SoloEnv(reward=reward, components=game.components)
    env.reset(options={"game": game})
    steps = [env.step(env.game.action_of(move)) for move in moves]
    assert [step[1] for step in steps] == paid
    assert steps[-1][2] and steps[-1][4]["is_success"] and steps[-1][4]["bottles_left"] == 0


def test_the_return_of_a_loss():
    for seed in range(20):
        steps = {reward: episode(SoloEnv(reward=reward), seed) for reward in REWARDS}
        returns = {reward: sum(step[1] for step in steps[reward]) for reward in REWARDS}
        placed = 24 - steps["win"][-1][4]["bottles_left"]
        assert returns == pytest.approx({"win": -1, "shaped": -1, "bottles": placed / 24})


def test_shaping_leaves_the_discounted_return_unchanged():
    game, moves = nearly_won()
    env = SoloEnv(reward="shaped", gamma=0.9, components=game.components)
    env.reset(options={"game": game})
    rewards = [env.step(env.game.action_of(move))[1] for move in moves]
    assert rewards[2] > 0
    assert sum(0.9**time * reward for time, reward in enumerate(rewards)) == pytest.approx(0.9**3)


@pytest.mark.parametrize(("reward", "worst"), [("win", -1), ("bottles", 0), ("shaped", -1)])
@pytest.mark.parametrize("action", [ILLEGAL, -1, 1 << 16, 1 << 80])
def test_an_illegal_action_ends_the_episode_with_the_worst_return(reward, worst, action):
    game, moves = nearly_won()
    env = SoloEnv(reward=reward, components=game.components)
    env.reset(options={"game": game})
    so_far = sum(env.step(env.game.action_of(move))[1] for move in moves[:3])
    record = env.game.record()
    _, last, terminated, truncated, info = env.step(action)
    assert (so_far + last, terminated, truncated, info["illegal"]) == (worst, True, False, True)
    assert info["action_mask"].sum() == 1
    assert env.step(env.game.action_of(moves[3]))[1:3] == (0, True)
    assert env.game.record() == record


def test_an_illegal_action_warns_once_and_names_the_maskable_evaluator():
    env = SoloEnv()
    with pytest.warns(UserWarning, match=r"maskable\.evaluation\.evaluate_policy") as caught:
        for _ in range(3):
            env.reset()
            env.step(ILLEGAL)
    assert len(caught) == 1


def test_strict_raises_and_changes_nothing():
    env = SoloEnv(strict=True)
    env.reset(seed=0)
    with pytest.raises(IllegalMove, match="'skip' is illegal"):
        env.step(ILLEGAL)
    assert env.game.record()["moves"] == [] and not env.step(env.sample())[2]


@pytest.mark.parametrize("action", [1.0, "take 1", None, True, [0], np.zeros(2, int), np.float32(0)])
def test_an_action_that_is_no_whole_number_is_refused(action):
    env = SoloEnv()
    env.reset(seed=0)
    with pytest.raises(InkError, match="whole number"):
        env.step(action)


@pytest.mark.parametrize("kind", [int, np.int64, np.uint8, np.int32, np.array])
def test_any_integer_type_is_an_action(kind):
    env = SoloEnv(strict=True)
    env.reset(seed=0)
    env.step(kind(1))
    assert env.game.record()["moves"] == ["take 2"]


@pytest.mark.parametrize(
    ("level", "names"), [("all", set(LEVELS)), (["novice", "maestro"], {"novel", "maestro"})]
)
def test_a_level_is_drawn_for_each_episode(level, names):
    env = SoloEnv(level)
    assert {env.reset(seed=seed) and env.game.level for seed in range(60)} == names
    assert env.game.record()["deal"] == Game(59).record()["deal"]


def test_a_new_level_applies_from_the_next_episode():
    env = SoloEnv()
    env.reset(seed=0)
    env.set_level("maestro")
    with pytest.raises(InkError):
        env.set_level(["novel", "wizard"])
    assert env.game.level == "principiante"
    env.reset()
    assert env.game.level == "maestro"


def test_a_reset_to_a_game_plays_on_a_copy():
    game = prepared_game(moves=["pass"])
    env = SoloEnv()
    observation, _ = env.reset(options={"game": game})
    env.step(env.sample())
    assert np.array_equal(observation, game.observe())
    assert (len(game.record()["moves"]), len(env.game.record()["moves"])) == (1, 2)


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copied_env_plays_on_alike(clone):
    env = SoloEnv("all")
    env.reset(seed=1)
    env.step(env.sample())
    twin = clone(env)
    for _ in range(10):
        assert data_equivalence(env.step(env.sample()), twin.step(twin.sample()), exact=True)
    assert data_equivalence(env.reset(), twin.reset(), exact=True)


def test_rendering():
    envs = {mode: gymnasium.make("ink_env:InkSolo-v0", render_mode=mode) for mode in ("ansi", "rgb_array")}
    for env in envs.values():
        env.reset(seed=0)
    assert envs["ansi"].render() == str(Game(0))
    assert envs["rgb_array"].render().shape[2] == 3


def test_frames_keep_their_size_so_that_they_make_a_video():
    env = SoloEnv(render_mode="rgb_array")
    env.reset(seed=2)
    first = env.render().shape
    episode(env, seed=2)
    assert env.render().shape == first


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"level": "wizard"}, "unknown level 'wizard'"),
        ({"level": []}, "list of levels"),
        ({"level": 3}, "unknown level 3"),
        ({"reward": "bottle"}, "did you mean 'bottles'"),
        ({"gamma": float("nan")}, "gamma"),
        ({"strict": "no"}, "strict"),
        ({"render_mode": "human"}, "render mode"),
        ({"components": "missing.toml"}, "missing.toml"),
    ],
)
def test_a_bad_option_is_named(options, message):
    with pytest.raises(InkError, match=message):
        SoloEnv(**options)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (lambda: {"seed": -1}, "seed"),
        (lambda: {"options": {"game": "take 1"}}, "must be an ink_env.Game"),
        (lambda: {"options": {"game": Game(0, players=2)}}, "for 2"),
        (lambda: {"options": {"game": nearly_won()[0]}}, "other components"),
        (lambda: {"options": {"game": prepared_game(moves=["pass"] * 14)}}, "is over"),
    ],
)
def test_a_bad_reset_is_named(arguments, message):
    with pytest.raises(InkError, match=message):
        SoloEnv().reset(**arguments())


def test_a_step_before_the_first_reset_is_refused():
    with pytest.raises(gymnasium.error.ResetNeeded):
        SoloEnv().step(0)
