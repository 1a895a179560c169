import numpy as np
import pytest
import torch
from sb3_contrib import MaskablePPO

import ink_agents
from ink_agents.players.ppo import PpoAgent
from ink_agents.training import load_config, read_metrics, train
from ink_agents.training.clock import Clock
from ink_agents.training.learner import Context, TrainingSeeds
from ink_agents.training.ppo import PpoLearner
from ink_agents.training.ppo_draws import draw_decisions
from ink_agents.training.ppo_model import Choice, OptionBuffer
from ink_agents.weights import load_weights
from ink_env import Batch
from ink_env.components import load_components
from tests.ppo.positions import positions

CPU = torch.device("cpu")
TINY = {"ppo.envs": 32, "validation.games": 2, "validation.every": 1.0, "threads": 1, "device": "cpu"}


def new_learner(name="ppo", seed=0, **overrides):
    torch.manual_seed(seed)
    rng = np.random.default_rng(seed)
    context = Context("cpu", 1, load_components(), None, 1, TrainingSeeds(seed), rng, Clock())
    return PpoLearner(load_config(name, TINY | overrides), context)


@pytest.fixture
def policy():
    policy = new_learner().model.policy
    torch.nn.init.normal_(policy.actor.output, std=0.5)
    return policy


def test_the_update_is_that_of_maskable_ppo():
    assert type(new_learner().model).train is MaskablePPO.train


def test_torch_and_the_kernel_give_the_same_logits(policy):
    batch = positions(2)
    _, decisions = draw_decisions(policy.actor.scorer(), batch, np.arange(len(batch)), 8, CPU)
    gaps = (policy.actor(decisions) - decisions.log_chances).detach()
    assert decisions.log_chances.std() > 0.5
    for game in range(len(batch)):  # a softmax ignores a shift
        assert np.ptp(gaps[decisions.games == game].numpy()) < 1e-3


def test_actions_are_drawn_as_often_as_the_policy_says(policy):
    scorer, batch = policy.actor.scorer(), Batch(1, seed=4)
    chances = np.exp(PpoAgent(scorer).preferences(batch, np.arange(1)))
    actions, _ = draw_decisions(scorer, batch.copy([0] * 3000), np.arange(3000), 4, CPU)
    assert chances.max() < 0.9
    assert [np.mean(actions == each) for each in batch.legal_actions()[0]] == pytest.approx(chances, abs=0.03)


def test_the_draws_estimate_how_far_an_action_s_probability_has_moved(policy):
    batch = Batch(1, seed=4)
    before = PpoAgent(policy.actor.scorer()).preferences(batch, np.arange(1))
    _, decisions = draw_decisions(policy.actor.scorer(), batch, np.arange(1), 4096, CPU)
    action = torch.tensor([int(batch.legal_actions()[0][before.argmax()])])
    old = policy.evaluate_actions(decisions, action)[1].item()
    policy.actor.output.data *= 0.7
    exact = (PpoAgent(policy.actor.scorer()).preferences(batch, np.arange(1)) - before)[before.argmax()]
    assert abs(exact) > 0.05
    assert policy.evaluate_actions(decisions, action)[1].item() - old == pytest.approx(exact, abs=0.01)


def test_a_return_stops_at_the_end_of_its_game_and_luck_counts_in_part():
    buffer = OptionBuffer(gae_lambda=0.5, luck_weight=0.25, rng=None)
    choices = [
        Choice(None, None, None, np.array([v]), np.array([q])) for v, q in [(1, 2.0), (3, 5.0), (7, 7.0)]
    ]
    buffer.fill(choices, np.array([[1], [9], [0]]), np.array([[False], [True], [False]]), np.array([8]))
    assert buffer.returns.ravel().tolist() == [1 + 3 + 0.5 * (9 - 5), 9, 8]
    assert buffer.advantages.ravel().tolist() == [1 + 0.25 * 4, 2 + 0.25 * 4, 0.25]


def test_a_short_run_places_far_more_bottles_than_it_began_with(tmp_path):
    train("ppo", out=tmp_path, overrides=TINY | {"steps": 50_000, "ppo.envs": 128}, quiet=True)
    rows = read_metrics(tmp_path)
    left = [row["train/bottles_left"] for row in rows if "train/bottles_left" in row]
    assert np.mean(left[-10:]) < np.mean(left[:5]) - 5
    assert {"time/environment", "time/inference", "time/learning"} <= rows[-1].keys()
    assert isinstance(ink_agents.load(str(tmp_path)), PpoAgent)


def test_a_budget_of_steps_gives_the_same_weights_on_any_number_of_threads(tmp_path):
    for threads in (1, 2):
        train(
            "ppo",
            out=tmp_path / str(threads),
            overrides=TINY | {"steps": 1000, "threads": threads},
            quiet=True,
        )
    one, two = (load_weights(tmp_path / name).tensors for name in "12")
    assert one["output"].any()
    assert all(np.array_equal(one[name], two[name]) for name in one)


@pytest.mark.parametrize("players", [2, 4])
def test_in_self_play_the_learner_decides_only_for_its_own_seat(players):
    learner = new_learner("selfplay", players=players, **{"ppo.envs": 8, "ppo.rollout_steps": 40})
    for _ in range(3):
        learner.advance(0.0, [])
        assert learner.model.env.batch.player.tolist() == [row % players for row in range(8)]
    assert learner.games > 0


def test_self_play_keeps_its_latest_checkpoints_and_resumes_with_them():
    settings = {"ppo.opponents": 2, "ppo.opponent_every": 1}
    learner, outputs = new_learner("selfplay", **settings), []
    for _ in range(3):
        learner.advance(0.0, [])
        outputs.append(learner.weights()[0]["output"])
    resumed = new_learner("selfplay", seed=1, **settings)
    resumed.restore(learner.state())
    (tensors, counts), (restored, restored_counts) = learner.state(), resumed.state()
    assert counts == restored_counts == {"updates": 3, "opponents": 2}
    assert np.array_equal([restored["opponent0/output"], restored["opponent1/output"]], outputs[1:])
    assert all(np.array_equal(tensors[name], restored[name]) for name in tensors)
    resumed.advance(0.5, [])
