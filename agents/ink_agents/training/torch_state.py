"""torch modules and optimisers as plain named arrays, so that a checkpoint needs no pickle."""

import torch

from ink_agents.weights import Tensors, Weights

Part = torch.nn.Module | torch.optim.Optimizer


def pack(**parts: Part) -> Tensors:
    """Copies of the tensors of each part: `pack(network=network, optimiser=optimiser)`.

    An optimiser's settings are left out: they come from the config, and its rate from the progress.
    """
    tensors: Tensors = {}
    for name, part in parts.items():
        if isinstance(part, torch.nn.Module):
            entries = part.state_dict()
        else:
            entries = {
                f"{index}.{key}": torch.as_tensor(value)
                for index, moments in part.state_dict()["state"].items()
                for key, value in moments.items()
                if value is not None
            }
        tensors |= {f"{name}/{key}": value.detach().cpu().numpy().copy() for key, value in entries.items()}
    return tensors


def unpack(tensors: Tensors, **parts: Part) -> None:
    """Load what `pack` made into parts of the same names and shapes. Other tensors are ignored."""
    for name, part in parts.items():
        entries = {
            key.removeprefix(f"{name}/"): torch.tensor(value)
            for key, value in tensors.items()
            if key.startswith(f"{name}/")
        }
        if isinstance(part, torch.nn.Module):
            part.load_state_dict(entries)
        else:
            _load_optimiser(part, entries)


def load_weights_into(network: torch.nn.Module, weights: Weights) -> None:
    shapes = {name: tuple(tensor.shape) for name, tensor in network.state_dict().items()}
    network.load_state_dict({name: torch.tensor(array) for name, array in weights.checked(shapes).items()})


def _load_optimiser(optimiser: torch.optim.Optimizer, entries: dict[str, torch.Tensor]) -> None:
    state: dict[int, dict[str, torch.Tensor]] = {}
    parameters = [parameter for group in optimiser.param_groups for parameter in group["params"]]
    for key, value in entries.items():
        index, _, moment = key.partition(".")
        # torch does not check this, and its fused optimisers trust it.
        if value.shape != (() if moment == "step" else parameters[int(index)].shape):
            raise ValueError(f"the optimiser's {key!r} has the wrong shape, {tuple(value.shape)}")
        state.setdefault(int(index), {})[moment] = value
    optimiser.load_state_dict({"state": state, "param_groups": optimiser.state_dict()["param_groups"]})
