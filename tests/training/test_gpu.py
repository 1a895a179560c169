"""Learning on a CUDA device. These tests are skipped where there is none."""

import numpy as np
import pytest
import torch

import ink_agents
from ink_agents.training import train
from ink_agents.weights import load_weights
from ink_env import Batch, Game
from ink_env.encodings import GridEncoding

pytestmark = [pytest.mark.slow, pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")]

SMALL = {
    "cnn": {"num_envs": 16},
    "ppo": {"envs": 16},
    "value": {"design": 3, "warm_up_games": 64},
    "zero": {"num_envs": 16},
}


@pytest.mark.parametrize("algorithm", SMALL)
def test_a_run_moves_between_the_gpu_and_the_cpu(algorithm, tmp_path):
    table = {"algorithm": algorithm, "validation": {"games": 2}, algorithm: SMALL[algorithm]}
    steps, before = 0, None
    for device in ("cuda", "cpu", "cuda"):
        overrides = {"device": device, "steps": 2 * steps + 5000}
        steps = train(table, out=tmp_path, overrides=overrides, resume=steps > 0, quiet=True).steps
        tensors = load_weights(tmp_path / "last.safetensors").tensors
        after = np.concatenate([tensor.ravel() for tensor in tensors.values()])
        assert np.isfinite(after).all() and not np.array_equal(before, after)
        before = after
    game = Game(seed=0)
    assert ink_agents.load(tmp_path).choose(game) in game.legal_moves()


@pytest.mark.parametrize("name", ["cnn", "zero"])
def test_a_network_gives_the_same_on_the_gpu(name):
    batch, grid, agent = Batch(32, seed=0), GridEncoding(), ink_agents.load("heuristic")
    on_cpu, on_gpu = ink_agents.load_network(name), ink_agents.load_network(name).cuda()
    for _ in range(20):
        given = grid.observe_sparse(batch), grid.legal_actions(batch)
        for expected, found in zip(on_cpu.predict(*given), on_gpu.predict(*given), strict=True):
            np.testing.assert_allclose(found, expected, atol=2e-3)
        batch.step(agent.decide(batch, np.arange(len(batch))))
