"""Stable-Baselines3's algorithms in `ink train`."""

import numpy as np
import pytest
import torch

import ink_agents
from ink_agents.algorithms.sb3 import learner
from ink_agents.algorithms.sb3.agent import MODELS
from ink_agents.training import read_metrics, train
from ink_agents.training.devices import torch_threads
from ink_agents.training.learner import TrainingSeeds
from ink_agents.weights import LAST, load_weights, save_weights
from ink_env import InkError

pytestmark = pytest.mark.slow
QUICK = {"validation.games": 2, "validation.every": 0.5, "sb3.envs": 4}


@pytest.mark.parametrize(("model", "arguments"), [("PPO", {"n_steps": 16}), ("A2C", {}), ("DQN", {})])
def test_a_run_learns_exactly_what_one_call_of_the_stock_algorithm_does(
    tmp_path, monkeypatch, model, arguments
):
    monkeypatch.setattr(learner, "STEPS_AT_LEAST", 32)
    settings = {"sb3.model": model.lower()} | {f"sb3.{key}": value for key, value in arguments.items()}
    train("sb3", out=tmp_path, overrides=QUICK | settings | {"steps": 640}, quiet=True)
    assert len(read_metrics(tmp_path)) > 5

    random = np.random.default_rng([0, 0])
    random.integers(1 << 62)  # the loop's seed for torch
    envs = ink_agents.make_vec_env(4, env="InkDraft-v0", gamma=0.99)
    with torch_threads(1):
        stock = MODELS[model](
            "MlpPolicy", envs, seed=int(random.integers(1 << 32)), device="cpu", **arguments
        )
        envs.seed(int(TrainingSeeds(0).take(1)[0]))
        stock.learn(640)
    ours = load_weights(tmp_path / LAST).tensors
    assert all(
        torch.equal(torch.tensor(ours[name]), each) for name, each in stock.policy.state_dict().items()
    )

    agents = {"run": tmp_path / LAST, "stock": ink_agents.from_sb3(stock)}
    one, other = ink_agents.evaluate(agents, env="InkDraft-v0", level="novel", games=10)["results"]
    assert one["per_game"] == other["per_game"]


@pytest.mark.parametrize(
    ("model", "env"), [("MaskablePPO", "InkMini-v0"), ("MaskablePPO", "InkSolo-v0"), ("A2C", "InkSolo-v0")]
)
def test_a_run_on_a_task_with_masks_resumes_and_plays_legally(tmp_path, capsys, model, env):
    settings = {"sb3.model": model, "sb3.env": env, "sb3.n_steps": 16, "steps": 64}
    settings |= {"sb3.n_epochs": 1} if "PPO" in model else {}
    train("sb3", out=tmp_path, overrides=QUICK | settings, quiet=True)
    assert train(None, out=tmp_path, overrides={"steps": 128}, resume=True, quiet=True).steps == 128
    assert ink_agents.evaluate(tmp_path, env=env, level="novel", games=3)["complete"]
    assert "other components" not in capsys.readouterr().err


def test_weights_that_name_no_known_policy_are_refused(tmp_path):
    settings = {"model": "os:system", "env": "InkDraft-v0"}
    save_weights(tmp_path / "bad.safetensors", {}, "sb3", settings=settings)
    with pytest.raises(InkError, match="knows no policy"):
        ink_agents.load(tmp_path / "bad.safetensors")
