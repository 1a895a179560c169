"""A user's network in each learner, and as an agent."""

import json
import pickle
from pathlib import Path

import numpy as np
import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode

import ink_agents
from ink_agents.training import load_config, read_metrics
from ink_agents.weights import LAST, load_weights
from ink_env import Batch, Game, InkError
from tests.helpers import SAMPLES
from tests.networks.nets import Dense, Listed
from tests.networks.outputs import outputs_of

SMALL = {
    "cnn": {"num_envs": 8, "num_steps": 4},
    "zero": {"num_envs": 4, "num_steps": 4, "batch_size": 32, "memory": 200},
    "bc": {"num_envs": 1, "actors": 1, "batch_size": 64, "memory": 200},
    "sb3": {"envs": 2, "n_steps": 16, "batch_size": 32},
}


def train(algorithm, network, out="run", resume=False, workers=1, table=None, **keys):
    table = SMALL[algorithm] | ({"network": network} if network else {}) | (table or {})
    keys = {"steps": 32, "levels": ["maestro"], "validation": {"games": 1, "every": 1.0}} | keys
    keys |= {algorithm: table, "device": "cpu"}
    return ink_agents.train(algorithm, out=out, overrides=keys, resume=resume, workers=workers, quiet=True)


def games_of(agent, **options):
    return ink_agents.evaluate(agent, level="maestro", games=2, **options)["results"][0]["per_game"]


@pytest.mark.slow
@pytest.mark.parametrize("algorithm", SMALL)
@pytest.mark.parametrize("name", ["Dense", "Listed"])
def test_each_learner_trains_and_resumes_a_network_that_must_be_named_each_time(algorithm, name):
    network, options = f"net.py:{name}", {"network_options": {"channels": 3}}
    first = train(algorithm, network, table=options)
    before = load_weights(Path("run", LAST)).tensors
    for attempt in (
        lambda: ink_agents.load("run"),
        lambda: ink_agents.train(None, out="run", resume=True),
        lambda: train(algorithm, None, resume=True),
        lambda: train(algorithm, None, out="warm", warm_start="run"),
    ):
        with pytest.raises(InkError, match=f"'net:{name}', and a run never imports code"):
            attempt()
    overrides = {f"{algorithm}.network": network, "steps": 3 * first.steps}
    assert ink_agents.train(None, out="run", resume=True, overrides=overrides, quiet=True).finished

    # The weights are those of the user's own class, under its own names.
    module, after = {"Dense": Dense, "Listed": Listed}[name](3), load_weights(Path("run", LAST)).tensors
    module.load_state_dict(
        {key: torch.tensor(each) for key, each in after.items()}
        if algorithm != "sb3"
        else ink_agents.load_network(f"run/{LAST}@{network}").state_dict()
    )
    assert any(not np.array_equal(before[key], after[key]) for key in before)
    agent = ink_agents.load(f"run/{LAST}@{network}" + "@0" * (algorithm == "zero"))
    assert games_of(agent) == games_of(module, env="InkGrid-v0")
    assert agent.is_users and agent.identity is None
    game = Game(seed=1)
    assert pickle.loads(pickle.dumps(agent)).choose(game) == agent.choose(game)
    assert ink_agents.planner(agent, 2).choose(game) in game.legal_moves()


@pytest.mark.parametrize(
    ("network", "options", "cause"),
    [
        ("Broken", {"how": "few"}, r"logits of shape \(N, actions\), which is \(\d+, 7516\).*\(\d+, 100\)"),
        ("Broken", {"how": "column"}, r"values of shape \(N,\)"),
        ("Broken", {"how": "nan"}, "NaN or infinity, and the logits"),
        ("Broken", {"how": "alone"}, "must return two tensors"),
        ("Broken", {"how": "detached"}, "cannot learn"),
        ("Broken", {"how": "root"}, "as the gradient"),
        ("Broken", {"how": "other"}, r"raised KeyError.*net.py, line.*'planes' of shape"),
        ("Broken", {}, "cannot be built without network_options.*'how'"),
        ("Dense", {"channel": 2}, "cannot be built with.*'channel'"),
        ("Lists.KINDS", {}, "must be a subclass of torch.nn.Module"),
        ("Other", {}, "no attribute 'Other'"),
    ],
)
def test_a_faulty_network_is_refused_before_anything_is_written(network, options, cause):
    with pytest.raises(InkError, match=cause):
        train("cnn", f"net.py:{network}", table={"network_options": options})
    assert not Path("run").exists()


def test_a_config_finds_its_network_beside_itself_and_an_edit_stops_a_resume():
    Path("mine").mkdir()
    Path("net.py").rename("mine/net.py")
    Path("mine/a.toml").write_text('algorithm = "cnn"\nsteps = 8\n[cnn]\nnetwork = "net.py:Listed"\n')
    small = {"cnn.num_envs": 4, "cnn.num_steps": 2, "validation.games": 1, "levels": ["maestro"]}
    ink_agents.train("mine/a.toml", out="run", overrides=small, quiet=True)
    assert ink_agents.train(
        "mine/a.toml", out="run", overrides={"steps": 16}, resume=True, quiet=True
    ).finished
    with pytest.raises(InkError, match="its network is 'net:Listed', not 'net:Dense'"):
        ink_agents.load("run@mine/net.py:Dense")
    Path("mine/net.py").write_text(Path("mine/net.py").read_text() + "# edited\n")
    with pytest.raises(InkError, match="the file of its network"):
        ink_agents.train("mine/a.toml", out="run", overrides={"steps": 24}, resume=True)


def test_our_networks_take_their_size_as_options_and_a_users_takes_no_width():
    settings = load_config("cnn", {"cnn.network": "Zero", "cnn.network_options.depth": 2}).settings
    assert (settings.network, settings.depth, settings.network_options) == ("zero", 2, None)
    with pytest.raises(InkError, match="only width and depth"):
        load_config("cnn", {"cnn.network_options.channels": 2})
    with pytest.raises(InkError, match=r"cnn\.width: it has no effect in your own network"):
        train("cnn", "net.py:Dense", table={"width": 8})


@pytest.mark.slow
@pytest.mark.parametrize("network", ["zero", "net.py:Listed"])
def test_every_learner_goes_on_from_bc_with_its_network(network):
    is_ours = network == "zero"
    train("bc", network, "cloned", table={"width": 8} if is_ours else {"network_options": {"channels": 3}})
    cloned = load_weights("cloned").tensors
    for algorithm in ("cnn", "zero", "sb3"):
        slow = {"learning_rate": 1e-9}
        train(algorithm, None if is_ours else network, algorithm, table=slow, warm_start="cloned")
        tensors = {
            key.removeprefix("network."): each for key, each in load_weights(algorithm).tensors.items()
        }
        assert tensors.keys() == cloned.keys()
        assert all(np.allclose(tensors[key], cloned[key], atol=1e-6) for key in cloned)
    names = ["cloned@2"] if is_ours else [f"cloned@2@{network}", f"cloned@{network}@2"]
    assert all(ink_agents.load(name).search.width == 2 for name in names)


@pytest.mark.slow
def test_zero_learns_the_same_with_a_users_network_on_workers():
    for out, workers in (("one", 1), ("two", 2)):
        train("zero", "net.py:Dense", out, workers=workers, steps=64)
    assert load_weights("one").digest == load_weights("two").digest


@pytest.mark.parametrize("form", [Dense, Listed, ink_agents.GridNetwork])
def test_a_module_plays_in_evaluation_mode_and_is_left_as_it_was(form):
    torch.manual_seed(0)
    module = form()
    assert games_of(module, env="InkGrid-v0") == games_of(module) == games_of(ink_agents.planner(module, 0))
    assert all(each.training for each in module.modules())
    assert not any(each.any() for name, each in module.state_dict().items() if "tracked" in name)


@pytest.mark.slow
@pytest.mark.parametrize("network", ["net.py:Dense", "net.py:Listed"])
def test_a_run_plays_the_same_games_from_its_onnx_file(network):
    train("cnn", network)
    ink_agents.export(f"run@{network}", "run.onnx")
    assert games_of("run.onnx") == games_of(f"run@{network}")


@pytest.mark.slow
def test_a_study_trains_a_users_network_and_searches_with_it(ink):
    Path("mine").mkdir()
    Path("net.py").rename("mine/net.py")
    Path("mine/study.toml").write_text(
        'seeds = 1\ngames = 2\nlevels = ["maestro"]\n[methods.mine]\nconfig = "bc"\neffort = [0, 2]\n'
        '[methods.mine.set]\nsteps = 10\nteacher = "heuristic"\nvalidation.games = 1\n'
        'bc = { network = "net.py:Listed", num_envs = 1, batch_size = 32, memory = 200 }\n'
    )
    ink("study mine/study.toml --out study")
    document = json.loads(Path("study/results.json").read_text())
    alone, searching = (result["per_game"] for result in document["results"])
    assert document["complete"] and alone != searching
    assert "--resume" in ink("study mine/study.toml --out study", status=2).err


@pytest.mark.slow
def test_tuning_varies_a_networks_options_and_its_best_config_trains_from_anywhere(ink, monkeypatch):
    small = "--set cnn.num_envs=4 --set cnn.num_steps=2 --set validation.games=1 --set levels=maestro"
    command = f"tune cnn --out search --steps 8 {small} --set cnn.network=net.py:Listed"
    ink(f"{command} --trials 1 --vary cnn.network_options.channels=5:6")
    assert "names code" in ink("tune --out search --trials 2", status=2).err
    ink(f"{command} --trials 2 --vary cnn.network_options.channels=5:6 --resume")
    monkeypatch.chdir("search")
    ink("train best.toml --out best")
    assert load_weights("best").tensors["tile.bias"].shape in [(5,), (6,)]


def test_a_run_with_a_curriculum_plays_in_the_arena(ink):
    train("cnn", "net.py:Dense", curriculum=[{"turns": 1, "bottles": 2, "until": 0.5}], steps=64)
    assert read_metrics("run")[0]["games"] >= 8
    assert "run" in ink("arena run@net.py:Dense random --games 2").out


def test_the_sample_of_a_users_weights_gives_what_it_gave():
    network = ink_agents.load_network(f"{SAMPLES / 'own-network-1.safetensors'}@net.py:Listed")
    assert type(network).__name__ == "Listed"
    assert outputs_of(f"{SAMPLES / 'own-network-1.safetensors'}@net.py:Listed") == pytest.approx(
        [0.18835, 0.76579, 0.14, 1.25406], abs=1e-4
    )


@pytest.mark.parametrize(
    ("algorithm", "keys"), [("cnn", {"cnn": SMALL["cnn"]}), ("ppo", {"ppo.envs": 2, "warm_start": "ppo"})]
)
def test_a_learner_copies_no_float64_into_its_tensors_since_apples_gpu_has_none(algorithm, keys):
    class Watch(TorchDispatchMode):
        def __torch_dispatch__(self, function, types, args=(), kwargs=None):
            if function is torch.ops.aten.copy_.default:
                copied.add(args[1].dtype)
            return function(*args, **kwargs or {})

    copied, small = set(), {"steps": 8, "validation.games": 1, "levels": ["maestro"], "device": "cpu"}
    with Watch():
        ink_agents.train(algorithm, out="run", overrides=small | keys, quiet=True)
    assert torch.float32 in copied and torch.float64 not in copied


def test_cnn_learns_at_a_table_against_its_earlier_checkpoints_and_resumes_with_them():
    keys = {"players": 2, "levels": [], "table": {"opponents": 2, "opponent_every": 1, "width": 4}}
    train("cnn", "zero", steps=96, **keys)
    train("cnn", "zero", steps=128, resume=True, **keys)
    state = ink_agents.weights.read_file(Path("run", LAST), with_state=True)[1]
    assert np.array_equal(state["state/opponent1/value.weight"], state["value.weight"])
    assert not np.array_equal(state["state/opponent0/value.weight"], state["value.weight"])
    assert "state/opponent2/value.weight" not in state


@pytest.mark.parametrize("prior_weight", [0.0, 0.01])
@pytest.mark.parametrize("logit", [-np.inf, np.finfo(np.float32).min])
def test_a_search_plays_the_best_value_where_no_action_has_a_chance(logit, prior_weight):
    def judge(observations, legal):
        return np.full(len(legal.actions), logit), observations["planes"][:, 1:3].sum(axis=(1, 2, 3))

    plan = ink_agents.planning.Search(judge, prior_weight=prior_weight).plan(Batch(8), np.arange(8))
    assert np.array_equal(plan.values, np.maximum.reduceat(plan.q, plan.searched.offsets[:-1]))
    assert (plan.values > plan.q[plan.searched.offsets[:-1]]).any()
