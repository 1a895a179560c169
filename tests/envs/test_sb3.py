import gymnasium
import numpy as np
import pytest
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.evaluation import evaluate_policy
from sb3_contrib.common.maskable.utils import get_action_masks
from stable_baselines3.common.env_checker import check_env
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.vec_env import DummyVecEnv, VecNormalize

import ink_agents
from ink_agents.opponents import AgainstAgents
from ink_env import Game, InkError
from ink_env.envs.solo import SoloEnv
from tests.envs.playing import quietly


@quietly
@pytest.mark.filterwarnings("error:(?!an illegal action)")
def test_sb3_accepts_the_env():
    check_env(gymnasium.make("ink_env:InkSolo-v0"))


@pytest.mark.filterwarnings("error:an illegal action", "ignore:Evaluation environment")
@pytest.mark.parametrize(
    "make",
    [
        lambda: gymnasium.make("ink_env:InkSolo-v0"),
        lambda: ink_agents.make_vec_env(num_envs=2, level="novel"),
        lambda: VecNormalize(ink_agents.make_vec_env(num_envs=2)),
        lambda: AgainstAgents("random"),
    ],
)
def test_stock_maskable_ppo_learns_and_is_evaluated_without_glue(make):
    model = MaskablePPO("MlpPolicy", make(), n_steps=64, n_epochs=1, policy_kwargs={"net_arch": [4]}, seed=0)
    model.learn(64 * model.n_envs)
    _, lengths = evaluate_policy(model, make(), n_eval_episodes=2, return_episode_rewards=True)
    assert len(lengths) == 2 and min(lengths) >= 13


@quietly
def test_the_vec_env_matches_monitored_envs_in_a_dummy_vec_env():
    native = ink_agents.make_vec_env(3, level="all", seed=8)
    dummy = DummyVecEnv([lambda: Monitor(SoloEnv("all"))] * 3)
    dummy.seed(8)
    assert np.array_equal(native.reset(), dummy.reset())
    endings = 0
    for time in range(150):
        assert np.array_equal(get_action_masks(native), get_action_masks(dummy))
        actions = np.array(native.env_method("sample"))
        actions[0] = -1 if time == 70 else actions[0]
        (*arrays, infos), (*expected, expected_infos) = native.step(actions), dummy.step(actions)
        assert all(a.dtype == b.dtype and np.array_equal(a, b) for a, b in zip(arrays, expected, strict=True))
        for row in np.flatnonzero(arrays[2]):
            del infos[row]["episode"]["t"], expected_infos[row]["episode"]["t"]
            np.testing.assert_equal(infos[row], {key: expected_infos[row][key] for key in infos[row]})
            endings += 1
    assert endings > 8


def test_attributes_methods_and_options_reach_the_batch():
    envs = ink_agents.make_vec_env(2, render_mode="rgb_array")
    envs.env_method("set_level", "maestro")
    envs.set_options([{}, {"game": Game(1, "novel")}])
    envs.reset()
    assert [game.level for game in envs.get_attr("game")] == ["maestro", "novel"]
    assert np.array_equal(envs.env_method("legal_actions", indices=1)[0], Game(1).legal_actions())
    assert envs.render().ndim == 3 and not envs.has_attr("nothing")
    with pytest.raises(InkError, match="one batch"):
        envs.set_attr("strict", True, indices=[0])
