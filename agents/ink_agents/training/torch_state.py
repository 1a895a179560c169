"""torch modules and optimisers as plain named arrays, so that a checkpoint needs no pickle."""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np
import torch

from ink_agents.weights import Tensors, Weights
from ink_env.checks.messages import show
from ink_env.checks.numbers import plain
from ink_env.errors import InkError

Part = torch.nn.Module | torch.optim.Optimizer

# JSON, as bytes, for each entry that is not one array: LBFGS keeps lists, and NumPy has no bfloat16.
_LAYOUT = ".layout"
_DTYPES = {str(dtype): dtype for dtype in vars(torch).values() if isinstance(dtype, torch.dtype)}
_PLAIN = {
    getattr(torch, name)
    for name in ("bool", "uint8", "int8", "int16", "int32", "int64", "float16", "float32", "float64")
}


def pack(**parts: Part) -> Tensors:
    """Return copies of the state of torch modules and optimisers, as NumPy arrays for `Learner.state`.

    Give each of the `parts` a name, as in `pack(network=network, optimiser=optimiser)`. An optimiser's
    settings are left out, since they come from the config, and its learning rate from the progress.

    Raises `InkError` if a state holds anything but tensors, numbers and text.
    """
    tensors: Tensors = {}
    for name, part in parts.items():
        entries = part.state_dict()
        if isinstance(part, torch.optim.Optimizer):
            states = entries["state"].items()
            entries = {f"{index}.{key}": value for index, state in states for key, value in state.items()}
        forms = {key: _packed(value, f"{name}/{key}", tensors) for key, value in entries.items()}
        if layout := {key: form for key, form in forms.items() if form}:
            tensors[f"{name}/{_LAYOUT}"] = np.array(bytearray(json.dumps(layout).encode()), np.uint8)
    return tensors


def unpack(tensors: Tensors, **parts: Part) -> None:
    """Load the `tensors` that `pack` made into `parts` of the same names. Other tensors are ignored.

    Raises torch's own error, or `ValueError`, if a shape does not fit. In `Learner.restore`, the run reports
    that as a checkpoint that does not fit its config.
    """
    for name, part in parts.items():
        own = {key.removeprefix(f"{name}/"): tensors[key] for key in tensors if key.startswith(f"{name}/")}
        layout = json.loads(own.pop(_LAYOUT).tobytes()) if _LAYOUT in own else {}
        entries = {key: _unpacked(form, key, own) for key, form in layout.items()}
        entries |= {key: torch.tensor(array) for key, array in own.items()}
        if isinstance(part, torch.nn.Module):
            part.load_state_dict(entries)
        else:
            _load_optimiser(part, entries)


def load_weights_into(network: torch.nn.Module, weights: Weights) -> None:
    tensors = weights.fitting(network.state_dict())
    network.load_state_dict({name: torch.tensor(array) for name, array in tensors.items()})


def _packed(value: Any, key: str, tensors: Tensors) -> dict[str, Any]:
    """Add the arrays of `value` to `tensors`. Returns its form, which is empty for a plain tensor."""
    if isinstance(value, torch.Tensor) and not value.is_quantized:
        tensor = value.detach().cpu().to_dense().resolve_conj()
        form: dict[str, Any] = {"sparse": value.sparse_dim()} if value.is_sparse else {}
        if tensor.dtype not in _PLAIN:
            form |= {"dtype": str(tensor.dtype), "shape": tensor.shape}
            tensor = _as_numbers(tensor.flatten().contiguous())
        tensors[key] = tensor.numpy().copy()
        return form
    if isinstance(value, list | tuple):
        forms = [_packed(item, f"{key}/{index}", tensors) for index, item in enumerate(value)]
        return {"tuple" if isinstance(value, tuple) else "list": forms}
    if isinstance(value, Mapping):
        return {"dict": _packed(list(value.items()), key, tensors)}
    if not isinstance(plain(value), int | float | str | None):
        raise InkError(f"pack: {key} must be tensors, numbers or text, not {show(value)}")
    return {"value": plain(value)}


def _as_numbers(flat: torch.Tensor) -> torch.Tensor:
    """Floats stay floats where that loses nothing, so that a NaN among the weights is still noticed."""
    if flat.is_complex():
        return torch.view_as_real(flat)
    return flat.float() if flat.dtype == torch.bfloat16 else flat.view(torch.uint8)


def _unpacked(form: dict[str, Any], key: str, arrays: Tensors) -> Any:
    """The inverse of `_packed`. It takes the arrays that it uses out of `arrays`."""
    if "value" in form:
        return form["value"]
    if "dict" in form:
        return dict(_unpacked(form["dict"], key, arrays))
    for name, kind in (("list", list), ("tuple", tuple)):
        if name in form:
            return kind(_unpacked(item, f"{key}/{index}", arrays) for index, item in enumerate(form[name]))
    tensor = torch.tensor(arrays.pop(key))
    if "dtype" in form:
        dtype = _DTYPES[form["dtype"]]
        tensor = (tensor.to(dtype) if dtype == torch.bfloat16 else tensor.view(dtype)).reshape(form["shape"])
    return tensor.to_sparse(form["sparse"]) if "sparse" in form else tensor


def _load_optimiser(optimiser: torch.optim.Optimizer, entries: dict[str, Any]) -> None:
    state: dict[int, dict[str, Any]] = {}
    parameters = [(each, group.get("fused")) for group in optimiser.param_groups for each in group["params"]]
    for key, value in entries.items():
        index, _, moment = key.partition(".")
        parameter, is_fused = parameters[int(index)]
        # torch does not check shapes. Its fused kernels trust them, and its other optimisers raise an error.
        shape = () if moment == "step" else parameter.shape
        if is_fused and isinstance(value, torch.Tensor) and value.shape != shape:
            raise ValueError(f"the optimiser's {key!r} has the wrong shape, {tuple(value.shape)}")
        state.setdefault(int(index), {})[moment] = value
    optimiser.load_state_dict({"state": state, "param_groups": optimiser.state_dict()["param_groups"]})
