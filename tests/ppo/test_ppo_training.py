import numpy as np
import pytest
import torch

import ink_agents
from ink_agents.algorithms.ppo.agent import PpoAgent
from ink_agents.algorithms.ppo.learner import PpoLearner
from ink_agents.algorithms.ppo.model import Choice, rollout_of
from ink_agents.algorithms.ppo.samples import sample_decisions
from ink_agents.training import load_config, read_metrics, train
from ink_agents.training.clock import Clock
from ink_agents.training.learner import Context, TrainingSeeds
from ink_agents.weights import load_weights
from ink_env import Batch
from ink_env.components import load_components
from tests.ppo.positions import positions

CPU = torch.device("cpu")
TINY = {"ppo.envs": 32, "validation.games": 2, "validation.every": 1.0, "threads": 1, "device": "cpu"}


def new_learner(name="ppo", seed=0, **overrides):
    torch.manual_seed(seed)
    rng = np.random.default_rng(seed)
    context = Context("cpu", 1, [load_components()], None, None, 1, TrainingSeeds(seed), rng, Clock())
    return PpoLearner(load_config(name, TINY | overrides), context)


@pytest.fixture
def policy():
    policy = new_learner().model.policy
    torch.nn.init.normal_(policy.actor.output, std=0.5)
    return policy


def test_an_update_makes_the_actions_with_an_advantage_likelier_and_the_others_less_so():
    model = new_learner(**{"ppo.entropy": 0.0, "ppo.epochs": 4}).model
    model.env.reset()
    rollout, _ = model.collect()
    first = rollout.choices[0]
    rollout.advantages[:] = 0
    rollout.advantages[0] = first.actions == 0  # `take 1`, against the other quills
    model.update(rollout, 0.0)
    moved = model.policy.evaluate_actions(first.decisions, first.actions)[1] - first.log_probabilities
    assert moved[first.actions == 0].mean() > 0.01 and moved[first.actions != 0].mean() < 0


def test_torch_and_the_kernel_give_the_same_logits(policy):
    batch = positions(2)
    _, decisions = sample_decisions(policy.actor.scorer(), batch, np.arange(len(batch)), 8, CPU)
    gaps = (policy.actor(decisions) - decisions.log_chances).detach()
    assert decisions.log_chances.std() > 0.5
    for game in range(len(batch)):  # a softmax ignores a shift
        assert np.ptp(gaps[decisions.games == game].numpy()) < 1e-3


def test_actions_are_drawn_as_often_as_the_policy_says(policy):
    scorer, batch = policy.actor.scorer(), Batch(1, seed=4)
    chances = np.exp(PpoAgent(scorer).preferences(batch, np.arange(1)))
    actions, _ = sample_decisions(scorer, batch.copy([0] * 3000), np.arange(3000), 4, CPU)
    assert chances.max() < 0.9
    assert [np.mean(actions == each) for each in batch.legal_actions()[0]] == pytest.approx(chances, abs=0.03)


@pytest.mark.parametrize(
    ("count", "bias", "noise"), [(8, 0.05, 1 / 2), (64, 0.01, 1 / 8)], ids=["default", "most"]
)
def test_the_samples_estimate_how_far_an_action_s_probability_has_moved(policy, count, bias, noise):
    assert load_config("ppo", {"ppo.draws": count}).ppo.draws == count
    batch, keys = Batch(1, seed=4), np.arange(2000)
    before = PpoAgent(policy.actor.scorer()).preferences(batch, keys[:1])
    played, decisions = sample_decisions(policy.actor.scorer(), batch.copy(0 * keys), keys, count, CPU)
    actions = torch.from_numpy(played)
    old = policy.evaluate_actions(decisions, actions)[1]
    policy.actor.output.data *= 0.7
    exact = (PpoAgent(policy.actor.scorer()).preferences(batch, keys[:1]) - before)[before.argmax()]
    likeliest = actions == batch.legal_actions()[0][before.argmax()]
    estimates = (policy.evaluate_actions(decisions, actions)[1] - old)[likeliest].detach()
    assert abs(exact) > 0.05
    assert estimates.mean().item() == pytest.approx(exact, abs=bias)
    assert estimates.std().item() < noise * abs(exact)


def test_a_return_stops_at_the_end_of_its_game_and_luck_counts_in_part():
    settings = load_config("ppo", {"ppo.gae_lambda": 0.5, "ppo.luck_weight": 0.25}).ppo
    values = torch.tensor([[1, 2.0], [3, 5], [7, 7], [8, 0]])[:, :, None]
    choices = [Choice(None, None, None, *pair) for pair in values]
    rollout = rollout_of(choices, torch.tensor([[1.0], [9], [0]]), torch.tensor([[0.0], [1], [0]]), settings)
    assert rollout.returns.ravel().tolist() == [1 + 3 + 0.5 * (9 - 5), 9, 8]
    assert rollout.advantages.ravel().tolist() == [1 + 0.25 * 4, 2 + 0.25 * 4, 0.25]


@pytest.mark.slow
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
    assert learner.games > 0
    tables, seen = learner.model.env, set()
    for _ in range(100):
        _, _, dones, infos = tables.step(tables.batch.sample())
        seats = np.array([info["seat"] for info in infos])
        assert (dones | (tables.batch.player == seats)).all()
        seen.update(seats.tolist())
    assert seen == set(range(players))


def test_in_self_play_each_turn_has_its_cost():
    tables = new_learner("selfplay", **{"ppo.envs": 2, "ppo.turn_cost": 0.25}).model.env
    tables.league.members = [ink_agents.load("greedy")]
    tables.reset()
    assert tables.step(np.full(2, tables.batch.action_of(0, "pass")))[1].tolist() == [-0.25, -0.25]
    assert tables.step(np.full(2, tables.batch.action_of(0, "take 3")))[1].tolist() == [0, 0]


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
