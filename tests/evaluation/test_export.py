import json
import pickle
import sys
from pathlib import Path

import gymnasium
import numpy as np
import onnx
import pytest
import torch
from onnx import TensorProto, helper, numpy_helper
from sb3_contrib import MaskablePPO, RecurrentPPO
from stable_baselines3 import DQN, PPO
from stable_baselines3.common.vec_env import DummyVecEnv, VecNormalize

import ink_agents
from ink_env import InkError, Task
from tests import processes
from tests.helpers import SAMPLES

DRAFT = "InkDraft-v0"
WITHOUT_TORCH = """
import sys
sys.modules["torch"] = None
from ink_agents.cli.main import main
sys.exit(main("eval mine.onnx --games 4 --level novel --json".split()))
"""


def games_of(agent, **options):
    return ink_agents.evaluate(agent, level="novel", games=6, **options)["results"][0]["per_game"]


def drafting(**options):
    return gymnasium.make(f"ink_env:{DRAFT}", **options)


def linear_weights():
    encoding = Task.of(DRAFT).encoding
    return np.random.default_rng(0).normal(size=(len(encoding.FEATURES), encoding.action_count)).astype("f")


def write_by_hand(about, observation="observation", logits="logits", games="games"):
    """As another library would, from the documented names alone."""
    weights = linear_weights()
    graph = helper.make_graph(
        [helper.make_node("MatMul", [observation, "weights"], [logits])],
        "policy",
        [helper.make_tensor_value_info(observation, TensorProto.FLOAT, [games, len(weights)])],
        [helper.make_tensor_value_info(logits, TensorProto.FLOAT, None)],
        [numpy_helper.from_array(weights, "weights")],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 18)], ir_version=9)
    helper.set_model_props(model, {"ink_env": json.dumps(about)} if about else {})
    onnx.save(model, "mine.onnx")


@pytest.mark.slow
def test_a_model_travels_with_its_normalisation_and_its_partner(ink):
    envs = VecNormalize(DummyVecEnv([lambda: drafting(partner="greedy")]))
    model = PPO("MlpPolicy", envs, n_steps=64, n_epochs=1, seed=0).learn(64)
    ink_agents.export(model, "mine.onnx")
    assert games_of("mine.onnx") == games_of("mine.onnx", workers=2) == games_of(model, env=DRAFT)
    assert ink("eval mine.onnx --games 1 --level novel --json").json["task"]["partner"]["name"] == "greedy"
    assert str(Path(torch.__file__).parent).encode() not in Path("mine.onnx").read_bytes()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("algorithm", "env"), [(MaskablePPO, "InkSolo-v0"), (lambda *a, **k: DQN(*a, buffer_size=1, **k), DRAFT)]
)
def test_other_algorithms_play_as_their_files_do(algorithm, env):
    model = algorithm("MlpPolicy", gymnasium.make(f"ink_env:{env}"), seed=0)
    ink_agents.export(model, "mine.onnx")
    assert games_of("mine.onnx") == games_of(model, env=env)


@pytest.mark.slow
def test_a_torch_module_is_exported_and_left_in_its_mode():
    weights = linear_weights()
    module = torch.nn.Sequential(torch.nn.Dropout(), torch.nn.Linear(*weights.shape, bias=False))
    module[1].weight.data = torch.tensor(weights.T)
    ink_agents.export(module, "mine.onnx", env=DRAFT)
    assert module.training
    assert games_of("mine.onnx") == games_of(lambda seen, _: (seen @ weights).argmax(1), env=DRAFT)


class Habitual(torch.nn.Linear):
    def forward(self, observations):
        logits = super().forward(observations.view(len(observations), -1))
        return torch.distributions.Categorical(logits=logits), logits.sum(dim=1)


@pytest.mark.slow
def test_a_module_may_call_len_and_return_a_distribution():
    torch.manual_seed(0)
    module = Habitual(*linear_weights().shape)
    ink_agents.export(module, "mine.onnx", env=DRAFT)
    assert games_of("mine.onnx") == games_of(module, env=DRAFT)
    with pytest.raises(ValueError, match="logits"):  # Distributions check their arguments again.
        torch.distributions.Categorical(logits=torch.tensor([torch.nan]))


def test_weights_in_a_side_file_are_those_beside_the_model(ink):
    write_by_hand({"format": 1, "encoding": "draft"})
    Path("elsewhere").mkdir()
    onnx.save(onnx.load("mine.onnx"), "elsewhere/mine.onnx", save_as_external_data=True, location="w.data")
    side_file = Path("elsewhere/w.data")
    Path("w.data").write_bytes(bytes(side_file.stat().st_size))
    agent = ink_agents.load("elsewhere/mine.onnx")
    assert games_of(pickle.loads(pickle.dumps(agent))) == games_of("mine.onnx")
    side_file.write_bytes(Path("w.data").read_bytes())
    assert ink_agents.load("elsewhere/mine.onnx").identity != agent.identity
    for damage in (lambda: side_file.write_bytes(b"cut"), side_file.unlink):
        damage()
        assert "keeps its weights in 'w.data'" in ink("eval elsewhere/mine.onnx", status=2).err


@pytest.mark.slow
def test_cnn_plays_the_same_games_from_its_file(ink):
    ink_agents.export("cnn", "cnn.onnx", env="InkGrid-v0", env_options={"window": 18})
    assert ink_agents.load("cnn.onnx").task.window == 18
    assert games_of("cnn.onnx") == games_of(
        ink_agents.planner("cnn", 0, task=Task.of("InkGrid-v0", window=18))
    )
    ink("arena cnn.onnx greedy --games 2")


@pytest.mark.slow
def test_the_policy_of_zero_plays_the_same_games_from_its_file():
    ink_agents.export("zero@0", "zero.onnx")
    assert games_of("zero.onnx") == games_of("zero@0")
    with pytest.raises(InkError, match="add @0"):
        ink_agents.export("zero", "zero.onnx")


@pytest.mark.slow
def test_a_file_from_another_library_plays_without_torch():
    write_by_hand({"format": 1, "encoding": "draft"})
    ran = processes.run([sys.executable, "-c", WITHOUT_TORCH])
    weights = linear_weights()
    own = ink_agents.evaluate(lambda seen, _: (seen @ weights).argmax(1), level="novel", games=4, env=DRAFT)
    assert json.loads(ran.stdout)["results"][0]["bottles_left"] == own["results"][0]["bottles_left"]


@pytest.mark.parametrize(
    ("about", "names", "cause"),
    [
        (None, {}, "does not say what it observes"),
        ({"format": 2, "encoding": "draft"}, {}, "format"),
        ({"format": 1, "encoding": "draft", "partner": "os:abort"}, {}, "partner"),
        ({"format": 1, "encoding": "flat"}, {}, "has the shape"),
        ({"format": 1, "encoding": "draft"}, {"observation": "x"}, "the inputs are observation, action_mask"),
        ({"format": 1, "encoding": "draft"}, {"logits": "y"}, "no output named logits"),
        ({"format": 1, "encoding": "draft"}, {"games": 1}, "any number of games"),
    ],
)
def test_a_faulty_file_is_refused_with_the_cause(ink, about, names, cause):
    write_by_hand(about, **names)
    assert cause in ink("eval mine.onnx --games 1 --level novel", status=2).err


def test_the_sample_of_format_1_plays_as_it_did():
    weights = linear_weights()
    own = games_of(lambda seen, _: (seen @ weights).argmax(1), env=DRAFT)
    assert games_of(SAMPLES / "policy-1.onnx") == own


def test_a_file_that_is_no_model_is_refused(ink):
    Path("mine.onnx").write_text("version https://git-lfs")
    assert "is not a whole ONNX model" in ink("eval mine.onnx", status=2).err


class Contrary(torch.nn.Linear):
    def act(self, observations, masks):
        return self(torch.tensor(observations)).argmin(dim=1)


class OneByOne(torch.nn.Linear):
    def forward(self, observations):
        return torch.stack([self.weight @ row for row in observations])


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: "champion", "not a network from observations to logits"),
        (lambda: ink_agents.from_sb3(PPO("MlpPolicy", drafting()), deterministic=False), "samples"),
        (lambda: ink_agents.from_sb3(PPO("MlpPolicy", drafting()), preprocess=abs), "is a function"),
        (lambda: PPO("MlpPolicy", gymnasium.wrappers.NormalizeObservation(drafting())), "Gymnasium wrappers"),
        (lambda: RecurrentPPO("MlpLstmPolicy", drafting()), "remembers"),
        (lambda: PPO("MlpPolicy", drafting(partner=lambda game: game.legal_moves()[0])), "not built in"),
        (lambda: torch.nn.Linear(3, 3), "does not fit InkDraft-v0"),
        (lambda: "cnn", "it takes .*, and InkDraft-v0 has"),
        pytest.param(lambda: OneByOne(*linear_weights().shape), "fixes the number", marks=pytest.mark.slow),
        pytest.param(lambda: Contrary(*linear_weights().shape), "highest logit", marks=pytest.mark.slow),
    ],
)
def test_what_would_play_otherwise_is_not_written(make, cause):
    Path("mine.onnx").write_text("before")
    with pytest.raises(InkError, match=cause):
        ink_agents.export(make(), "mine.onnx", env=DRAFT)
    assert Path("mine.onnx").read_text() == "before"
