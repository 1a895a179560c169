"""Whatever `pack` saves, `unpack` loads."""

import pytest
import safetensors.numpy
import torch

from ink_agents.training import pack, train, unpack
from ink_agents.weights import load_weights

OPTIMISERS = [getattr(torch.optim, name) for name in dir(torch.optim)]
OPTIMISERS = [kind for kind in OPTIMISERS if isinstance(kind, type) and kind is not torch.optim.Optimizer]
DTYPES = {dtype for dtype in vars(torch).values() if isinstance(dtype, torch.dtype)}


def stored(**parts):
    return safetensors.numpy.load(safetensors.numpy.save(pack(**parts)))


@pytest.mark.parametrize(
    ("kind", "dtype"),
    [(kind, dtype) for kind in OPTIMISERS for dtype in (torch.float32, torch.float64)]
    + [(torch.optim.Adam, dtype) for dtype in (torch.bfloat16, torch.complex64, torch.complex128)],
)
def test_an_optimiser_goes_on_as_if_it_had_not_stopped(kind, dtype):
    def made():
        is_sparse = kind in (torch.optim.SparseAdam, torch.optim.SGD)
        network = torch.nn.Embedding(4, 3, sparse=is_sparse, dtype=dtype)
        options = {torch.optim.SGD: {"momentum": 0.9}, torch.optim.LBFGS: {"max_iter": 2}}.get(kind, {})
        return {"network": network, "optimiser": kind(network.parameters(), lr=0.1, **options)}

    def step(network, optimiser):
        def loss():
            optimiser.zero_grad()
            rows = network(torch.tensor([0, 2])) if network.sparse else network.weight
            (total := rows.abs().pow(3).mean()).backward()
            return total

        optimiser.step(loss)
        return network.weight

    torch.manual_seed(0)
    first, second = made(), made()
    step(**first), step(**first)
    unpack(stored(**first), **second)
    torch.testing.assert_close(step(**second), step(**first))


@pytest.mark.filterwarnings("ignore:ComplexHalf")
@pytest.mark.parametrize(
    "dtype", sorted((each for each in DTYPES if each.is_floating_point or each.is_complex), key=str)
)
def test_a_module_keeps_the_bits_of_every_dtype(dtype):
    modules = [torch.nn.Module(), torch.nn.Module()]
    for module, byte in zip(modules, (1, 0), strict=True):
        module.register_buffer("kept", torch.full((2, 16), byte, dtype=torch.uint8).view(dtype))
    unpack(stored(module=modules[0]), module=modules[1])
    assert (modules[1].kept.view(torch.uint8) == 1).all()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "small"), [("ppo", {"envs": 4}), ("cnn", {"num_envs": 4}), ("value", {"games_per_round": 256})]
)
def test_a_float64_default_changes_no_run_and_is_left_as_it_was(tmp_path, name, small):
    overrides = {"steps": 1, "validation.games": 1, "device": "cpu", name: small}
    try:
        for dtype in (torch.float32, torch.float64):
            torch.set_default_dtype(dtype)
            train(name, out=tmp_path / str(dtype), overrides=overrides, quiet=True)
            assert torch.get_default_dtype() == dtype
    finally:
        torch.set_default_dtype(torch.float32)
    one, two = (load_weights(run).tensors for run in tmp_path.iterdir())
    assert all((one[key] == two[key]).all() for key in one)
