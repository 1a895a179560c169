"""Learning on a CUDA device or on Apple's GPU. These tests are skipped where there is none."""

import os

import numpy as np
import pytest
import torch

import ink_agents
from ink_agents.training import train
from ink_agents.weights import load_weights
from ink_env import Batch, Game
from ink_env.encodings import GridEncoding
from tests.networks import nets

GPU = "cuda" if torch.cuda.is_available() else "mps" if torch.backends.mps.is_available() else None
# A hosted Mac is a virtual machine, whose GPU cannot be relied on.
IS_USABLE = GPU == "cuda" or (GPU == "mps" and not os.environ.get("CI"))
pytestmark = [pytest.mark.slow, pytest.mark.skipif(not IS_USABLE, reason="needs a GPU")]

SMALL = {
    "bc": {"num_envs": 16},
    "cnn": {"num_envs": 16},
    "ppo": {"envs": 16},
    "value": {"design": 3, "warm_up_games": 64},
    "zero": {"num_envs": 16},
}


@pytest.mark.parametrize(
    ("algorithm", "network"), [*((name, None) for name in SMALL), ("cnn", "Dense"), ("zero", "Listed")]
)
def test_a_run_moves_between_the_gpu_and_the_cpu(algorithm, network, tmp_path):
    own = {"network": f"{nets.__file__}:{network}"} if network else {}
    table = {"algorithm": algorithm, "validation": {"games": 2}, algorithm: SMALL[algorithm] | own}
    table |= {"teacher": "heuristic"} if algorithm == "bc" else {}
    steps, before = 0, None
    for device in (GPU, "cpu", GPU):
        overrides = {"device": device, "steps": 2 * steps + 5000}
        steps = train(table, out=tmp_path, overrides=overrides, resume=steps > 0, quiet=True).steps
        tensors = load_weights(tmp_path / "last.safetensors").tensors
        after = np.concatenate([tensor.ravel() for tensor in tensors.values()])
        assert np.isfinite(after).all() and not np.array_equal(before, after)
        before = after
    game = Game(seed=0)
    assert ink_agents.load("@".join([str(tmp_path), *own.values()])).choose(game) in game.legal_moves()


@pytest.mark.parametrize("name", ["cnn", "zero"])
def test_a_network_gives_the_same_on_the_gpu(name):
    batch, grid, agent = Batch(32, seed=0), GridEncoding(), ink_agents.load("heuristic")
    on_cpu, on_gpu = ink_agents.load_network(name), ink_agents.load_network(name).to(GPU)
    for _ in range(20):
        given = grid.observe_sparse(batch), grid.legal_actions(batch)
        for expected, found in zip(on_cpu.predict(*given), on_gpu.predict(*given), strict=True):
            np.testing.assert_allclose(found, expected, atol=2e-3)
        batch.step(agent.decide(batch, np.arange(len(batch))))
