"""A policy in an ONNX file. It needs neither torch nor pickle, and imports nothing that the file names."""

import json
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, Literal

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from ink_agents.adapters.base import best_actions
from ink_agents.adapters.policies.agent import ObservingAgent
from ink_agents.registry import AGENTS
from ink_env import InkError, Task
from ink_env.checks.libraries import require
from ink_env.checks.messages import show
from ink_env.components import BUILT_IN
from ink_env.encodings import Encoding, make_encoding
from ink_env.encodings.base import Observations
from ink_env.ids import MINI
from ink_env.storage.files import AnyPath, cause_of
from ink_env.storage.schemas import Table, validated

METADATA_KEY = "ink_env"
OBSERVATION, MASK, LOGITS = "observation", "action_mask", "logits"
MAX_BYTES = 1 << 30
_DTYPES = {"float": np.float32, "double": np.float64, "uint8": np.uint8, "int32": np.int32, "bool": np.bool_}


class About(Table):
    """The file's metadata."""

    format: Literal[1]
    encoding: Literal["flat", "grid", "draft"]
    window: int | None = None
    partner: Literal[tuple(AGENTS)] | None = None  # type: ignore[valid-type]
    masked: bool = True
    trained_on: str | None = None
    task: dict[str, Any] | None = None  # as `Task.to_dict` gives it

    def make_encoding(self) -> Encoding:
        options = {"window": self.window, "partner": self.partner and BUILT_IN + self.partner}
        return make_encoding(
            self.encoding, **{key: each for key, each in options.items() if each is not None}
        )


def inputs_of(observations: Any) -> dict[str, Any]:
    """An observation or its space, by the names of the file's inputs."""
    return dict(observations) if isinstance(observations, dict | spaces.Dict) else {OBSERVATION: observations}


class OnnxPolicy:
    """Plays the legal action with the highest logit."""

    side_files: Sequence[str] = ()  # from which `read` took weights

    def __init__(self, content: bytes, source: str) -> None:
        require("onnx", "onnxruntime")
        import onnxruntime

        self.content, self._source = content, source
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = 1, 4  # its errors are raised anyway
        try:
            self._session = onnxruntime.InferenceSession(content, options, ["CPUExecutionProvider"])
        except Exception as error:  # its errors have no class in common
            raise InkError(f"{source} is not a whole ONNX model that can be run here: {error}") from None
        try:
            table = json.loads(self._session.get_modelmeta().custom_metadata_map[METADATA_KEY])
        except (KeyError, ValueError, RecursionError):
            raise InkError(
                f"{source} does not say what it observes; give it the metadata {METADATA_KEY!r}, "
                'with JSON such as {"format": 1, "encoding": "draft"}'
            ) from None
        self.about = validated(About, table, f"the metadata of {source}")
        self.encoding = self.about.make_encoding()
        self._dtypes = self._checked_inputs()

    @classmethod
    def read(cls, path: AnyPath) -> "OnnxPolicy":
        """The policy in a file, with any weights that it keeps in files beside itself."""
        try:
            _check_size(path, os.path.getsize(path))
            content, side_files = _with_its_weights(Path(path).read_bytes(), path)
        except OSError as error:
            raise InkError(f"cannot read {path}: {cause_of(error)}") from None
        policy = cls(content, os.fspath(path))
        policy.side_files = side_files
        return policy

    def _checked_inputs(self) -> dict[str, Any]:
        known, dtypes = [*inputs_of(self.encoding.observation_space()), MASK], {}
        for each in self._session.get_inputs():
            if each.name not in known:
                raise InkError(f"{self._source}: the inputs are {', '.join(known)}, not {show(each.name)}")
            if (dtype := _DTYPES.get(each.type.removeprefix("tensor(").removesuffix(")"))) is None:
                raise InkError(f"{self._source}: {each.name} must be one of {', '.join(_DTYPES)}")
            if each.shape and isinstance(each.shape[0], int):
                raise InkError(f"{self._source}: the first axis of {each.name} must take any number of games")
            dtypes[each.name] = dtype
        if LOGITS not in [each.name for each in self._session.get_outputs()]:
            raise InkError(f"{self._source} has no output named {LOGITS}")
        return dtypes

    def check_spaces(self, observations: spaces.Space[Any], _: object) -> None:
        shown = inputs_of(observations)
        for each in self._session.get_inputs():
            own, given = each.shape[1:], shown[each.name].shape if each.name in shown else None
            if given and all(isinstance(size, int) for size in own) and tuple(own) != given:
                raise InkError(
                    f"its input {each.name} has the shape {tuple(own)}, and the game gives {given}"
                )

    def logits(self, observations: Observations, masks: NDArray[np.bool_]) -> NDArray[Any]:
        given = inputs_of(observations) | {MASK: masks}
        feed = {name: np.asarray(given[name], dtype) for name, dtype in self._dtypes.items()}
        (logits,) = self._session.run([LOGITS], feed)
        if logits.shape != masks.shape:
            raise InkError(f"{self._source} gave logits of shape {logits.shape}, and not {masks.shape}")
        return logits

    def act(self, observations: Observations, masks: NDArray[np.bool_]) -> NDArray[np.int64]:
        return best_actions(self.logits(observations, masks), masks if self.about.masked else None)

    def __reduce__(self) -> tuple[Any, ...]:
        return OnnxPolicy, (self.content, self._source)


def _check_size(path: AnyPath, size: int) -> None:
    if size > MAX_BYTES:
        raise InkError(f"{path} is larger than {MAX_BYTES >> 20:,} MB, with its weights")


def _with_its_weights(content: bytes, path: AnyPath) -> tuple[bytes, list[str]]:
    """The model with the weights of its side files inside it, and those files.

    ONNX Runtime would look for them in the working folder, and neither a digest nor a worker would get them.
    """
    if b"location" not in content:  # the key under which a tensor names its file
        return content, []
    require("onnx", "onnx")
    import onnx
    from google.protobuf.message import DecodeError

    try:
        model = onnx.load_model_from_string(content)
    except DecodeError as error:
        raise InkError(f"{path} is not a whole ONNX model that can be run here: {error}") from None
    folder, size, files = Path(path).absolute().parent, len(content), []
    for tensor in [each for each in _tensors_in(model) if each.data_location == each.EXTERNAL]:
        keys = {entry.key: entry.value for entry in tensor.external_data}
        name = keys.get("location", "")
        try:
            size += max(int(keys.get("length", 0)), 0) or os.path.getsize(folder / name)
            if size <= MAX_BYTES:  # It refuses a file that is not within the folder.
                onnx.external_data_helper.load_external_data_for_tensor(tensor, str(folder))
        except (OSError, ValueError, onnx.checker.ValidationError) as error:
            raise InkError(
                f"{path} keeps its weights in {show(name)}, which must be a whole, plain file in the "
                f"model's own folder ({error})"
            ) from None
        _check_size(path, size)
        tensor.data_location = tensor.DEFAULT
        del tensor.external_data[:]
        files.append(str(folder / name))
    return model.SerializeToString() if files else content, list(dict.fromkeys(files))


def _tensors_in(message: Any) -> Iterator[Any]:
    """Every tensor, whether it is a weight, a constant, or a part of a branch or a function."""
    if message.DESCRIPTOR.name == "TensorProto":
        yield message
        return
    for field, value in message.ListFields():
        if field.message_type:
            for part in [value] if hasattr(value, "ListFields") else value:
                yield from _tensors_in(part)


def onnx_agent(path: AnyPath, name: str, seed: int) -> ObservingAgent:
    policy = OnnxPolicy.read(path)
    about, task = policy.about, Task(encoding=policy.encoding)
    if about.encoding == "grid" and (about.task or {}).get("env") == MINI:
        task = Task.of(MINI, encoding=policy.encoding)
    partner = task.partner and task.partner.identity
    agent = ObservingAgent(policy, name, seed, task, content=(policy.content, partner))
    agent.trained_on, agent.source_files = about.trained_on, policy.side_files
    return agent
