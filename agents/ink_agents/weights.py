"""The weights format: a safetensors file that says what it is for. Needs no torch and runs no code.

A file has at most 4 GiB. One that is truncated, or holds NaN or infinity, is refused.

| metadata | value |
|---|---|
| `format` | `1` |
| `kind` | the algorithm |
| `env_version` | `InkSolo-v0`. Weights for another version are refused |
| `components` | the fingerprint of the set that it learned on. Playing with another set gives a note |
| `package_version` | of the ink-env that wrote it |
| `settings` | JSON: what the agent needs to rebuild its network |
| `steps`, `env` | in a run's checkpoints: its steps so far, and the id of the environment that it learns in |
| `validation` | in `best.safetensors`, JSON: its score |
| `state` | in `last.safetensors`, JSON: the counts of training. The optimiser is in tensors `state/...` |
"""

import contextlib
import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open

import ink_env
from ink_env.checks.containers import plain_data
from ink_env.checks.messages import show
from ink_env.components import Components, load_components
from ink_env.errors import InkError
from ink_env.fingerprints import digest_of
from ink_env.storage.files import AnyPath, write_atomic

__all__ = ["Weights", "load_weights", "save_weights"]

FORMAT = 1
ENV_VERSION = "InkSolo-v0"
BEST = "best.safetensors"
LAST = "last.safetensors"
MAX_BYTES = 1 << 32
# A run's last checkpoint is a weights file that also holds the state of training, under these names.
STATE_PREFIX = "state/"
STATE_KEY = "state"

Tensors = dict[str, NDArray[Any]]


class NotFinite(InkError):
    """Weights that are about to be saved hold NaN or infinity: training has diverged."""


@dataclass(frozen=True, repr=False, eq=False)
class Weights:
    """What a weights file holds."""

    kind: str  # This is the algorithm, such as "ppo".
    tensors: Tensors  # These are the NumPy arrays, by name.
    settings: dict[str, Any]  # This is whatever the agent needs to rebuild its network.
    fingerprint: str  # This is that of each set of components that it learned on, with spaces between.
    path: Path  # This is the file that was read.
    env: str | None = None  # This is the id of the environment that it learned in, if the file says.
    maker: Any = None  # This is the class of the user's network, once the user has named it.

    @property
    def digest(self) -> str:
        """A digest of the tensors, which the file's metadata does not change."""
        return digest_of(sorted(self.tensors.items()))

    def __repr__(self) -> str:
        return f"<Weights of kind {self.kind!r} from {self.path}>"

    def tensor(self, name: str, shape: tuple[int | None, ...]) -> NDArray[np.float32]:
        """Return a copy in float32 of the tensor `name`, which must have this `shape`. None matches any
        length.

        Raises `InkError` if it is missing, has another shape, or does not fit 32-bit floats.
        """
        if name not in self.tensors:
            raise InkError(f"{self.path}: the tensor {name!r} is missing")
        found = self.tensors[name].shape
        if len(found) != len(shape) or any(n not in (None, m) for n, m in zip(shape, found, strict=True)):
            wanted = ", ".join("any" if n is None else str(n) for n in shape)
            raise InkError(f"{self.path}: the tensor {name!r} has the shape {found}, not ({wanted})")
        tensor = self.tensors[name]
        if tensor.dtype.kind == "c" or (np.abs(tensor.astype(np.float64)) > np.finfo(np.float32).max).any():
            raise InkError(f"{self.path}: the tensor {name!r} does not fit 32-bit floats")
        return np.array(tensor, np.float32, order="C")

    def checked(self, shapes: Mapping[str, tuple[int | None, ...]]) -> dict[str, NDArray[np.float32]]:
        """Return what `tensor` gives for each name and shape in `shapes`, or raise what it raises."""
        return {name: self.tensor(name, shape) for name, shape in shapes.items()}

    def fitting(self, state_dict: Mapping[str, Any]) -> Tensors:
        """Return the tensors for a torch module with this `state_dict`, checked as `tensor` checks them.

        Whole numbers keep their type.
        """
        found: Tensors = self.checked({name: tuple(each.shape) for name, each in state_dict.items()})
        return found | {
            name: self.tensors[name] for name in found if not state_dict[name].is_floating_point()
        }


def save_weights(
    path: AnyPath,
    tensors: Mapping[str, NDArray[Any]],
    kind: str,
    components: AnyPath | Components | None = None,
    settings: Mapping[str, Any] | None = None,
) -> None:
    """Write a weights file at `path`, whole or not at all.

    - `tensors` are the arrays or torch tensors to keep, by name.
    - `kind` is the algorithm that plays them, such as "cnn".
    - `components` is the set that they learned on, or its file. By default it is the standard set.
    - `settings` is whatever the agent needs to rebuild its network, and must be fit for JSON.

    Given the `tensors` and `settings` of a run's `last.safetensors`, it leaves out the state of training.

    Raises `InkError` if a tensor holds NaN, infinity or anything but numbers, or if the file cannot be
    written.
    """
    write_file(path, tensors, describe(kind, components, settings or {}))


def load_weights(path: AnyPath, kind: str | None = None, *others: str) -> Weights:
    """Return the `Weights` in the file at `path`, or the best ones of a run directory.

    If `kind` is given, they must be of that algorithm or of one of the `others`.

    Raises `InkError` if the file is missing, damaged, of a newer format or of another kind.
    """
    file = weights_file(path)
    metadata, tensors = read_file(file, with_state=False)
    if kind is not None and metadata["kind"] not in (kind, *others):
        raise InkError(f"{file}: these are weights of kind {show(metadata['kind'])}, not {kind!r}")
    settings = json_table(metadata, "settings", file)
    return Weights(metadata["kind"], tensors, settings, metadata["components"], file, metadata.get("env"))


def weights_file(path: AnyPath) -> Path:
    """`path` itself, or a run's best checkpoint, which before its first validation is the last one."""
    if not os.path.isdir(path):
        return Path(path)
    for name in (BEST, LAST):
        if Path(path, name).exists():
            return Path(path, name)
    raise InkError(f"{path}: this is not a run directory with a checkpoint: it has no {BEST} or {LAST}")


def describe(
    kind: str, components: AnyPath | Components | None, settings: Mapping[str, Any]
) -> dict[str, str]:
    return {
        "format": str(FORMAT),
        "kind": kind,
        "env_version": ENV_VERSION,
        "components": load_components(components).fingerprint,
        "package_version": ink_env.__version__,
        "settings": as_json(dict(settings), "the settings of the weights"),
    }


def as_json(value: object, what: str) -> str:
    """Numbers and arrays of NumPy and torch are written as Python's own, in keys too."""
    try:
        return json.dumps(plain_data(value))
    except (TypeError, ValueError, RecursionError) as error:
        raise InkError(f"{what} must be fit for JSON: {error}") from None


def fingerprints_of(sets: Sequence[Components]) -> str:
    return " ".join(each.fingerprint for each in sets)


def write_file(path: AnyPath, tensors: Mapping[str, NDArray[Any]], metadata: dict[str, str]) -> None:
    dense = {name: _dense(tensor, name, path) for name, tensor in tensors.items()}
    if (name := _not_finite(dense)) is not None:
        raise NotFinite(f"{path}: left as it was, since the tensor {name!r} holds NaN or infinity")
    write_atomic(path, safetensors.numpy.save(dense, metadata))


def _dense(tensor: Any, name: str, path: AnyPath) -> NDArray[Any]:
    """safetensors writes an array's memory as it lies, whatever its strides."""
    with contextlib.suppress(TypeError, ValueError):
        array = np.asarray(tensor.detach().cpu() if hasattr(tensor, "detach") else tensor, order="C")
        if array.dtype.kind in "biufc" and array.itemsize <= 8:
            return array
    raise InkError(f"{path}: the tensor {show(name)} must be an array of plain numbers, not {show(tensor)}")


def read_file(path: Path, with_state: bool) -> tuple[dict[str, str], Tensors]:
    if not os.path.isfile(path):
        raise InkError(f"{path}: there is no such weights file or run directory")
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InkError(f"{path}: the file is too large; the limit for weights is {MAX_BYTES >> 30} GiB")
        with safe_open(path, framework="np") as file:
            metadata = _checked(file.metadata() or {}, path)
            names = [name for name in file.keys() if with_state or not name.startswith(STATE_PREFIX)]  # noqa: SIM118
            tensors = {name: file.get_tensor(name) for name in names}
    except InkError:
        raise
    except OSError as error:
        raise InkError(f"{path}: cannot read it: {error}") from None
    except SafetensorError as error:
        raise InkError(f"{path}: the file is truncated, damaged or not safetensors ({error})") from None
    except (TypeError, ValueError, AttributeError) as error:
        raise InkError(f"{path}: it holds a tensor that NumPy cannot read ({error})") from None
    if (name := _not_finite(tensors)) is not None:
        raise InkError(f"{path}: the tensor {show(name)} holds NaN or infinity")
    return metadata, tensors


def json_table(metadata: Mapping[str, str], key: str, path: Path) -> dict[str, Any]:
    try:
        table = json.loads(metadata[key])
    except (KeyError, ValueError, RecursionError):
        table = None
    if not isinstance(table, dict):
        raise InkError(f"{path}: its metadata has no JSON object under {key!r}")
    return table


def _checked(metadata: dict[str, str], path: Path) -> dict[str, str]:
    if "env_version" in metadata and metadata.get("format") != str(FORMAT):
        found = show(metadata.get("format"))
        raise InkError(f"{path}: this release reads weights of format {FORMAT}, not {found}; upgrade ink-env")
    for key in ("env_version", "kind", "components"):
        if key not in metadata:
            raise InkError(f"{path}: these are not ink-env weights: the metadata has no {key!r}")
    if metadata["env_version"] != ENV_VERSION:
        raise InkError(
            f"{path}: these weights are for the environment version {show(metadata['env_version'])}, "
            f"and this release has {ENV_VERSION!r}; train again, or install the release that made them"
        )
    return metadata


def _not_finite(tensors: Tensors) -> str | None:
    """The name of a faulty weight. The state of training is free to hold infinities."""
    weights = (name for name in tensors if not name.startswith(STATE_PREFIX))
    return next((name for name in weights if not np.isfinite(tensors[name]).all()), None)
