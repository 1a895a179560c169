"""A run's checkpoints. Each is one weights file, replaced in one step, so a crash never leaves half."""

import contextlib
import copy
import dataclasses
import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from ink_agents import runs, weights
from ink_agents.adapters.learners import kind_of
from ink_agents.training.learner import Learner
from ink_agents.weights import BEST, LAST, STATE_KEY, STATE_PREFIX
from ink_env.errors import InkError

Contents = tuple[weights.Tensors, dict[str, str]]  # the tensors and the metadata of a weights file


@dataclass
class Position:
    """How far the loop has come."""

    steps: int = 0
    games: int = 0
    seconds: float = 0.0
    time_split: dict[str, float] = field(default_factory=dict)
    time_overlap: float = 0.0  # of the parts of that split
    stage: int = 0  # of the curriculum
    log_bytes: int = 0  # the part of the log that led to this point
    checkpoints: int = 0  # saved after an update

    def progress(self, steps: int | None, minutes: float | None) -> float:
        """The share of a budget that is spent."""
        return min(self.steps / (steps or 1) if minutes is None else self.seconds / (60 * minutes), 1.0)


@dataclass(frozen=True)
class Score:
    """A validation's result."""

    win_rate: float
    bottles_left: float

    def beats(self, other: "Score | None") -> bool:
        # Bottles tell checkpoints apart before the first win. A tie goes to the newer one.
        return other is None or (self.win_rate, -self.bottles_left) >= (other.win_rate, -other.bottles_left)


def save_last(directory: Path, learner: Learner, position: Position) -> None:
    tensors, metadata = _weights_of(learner)
    state_tensors, state = learner.state()
    tensors = tensors | {STATE_PREFIX + name: tensor for name, tensor in state_tensors.items()}
    metadata[STATE_KEY] = weights.as_json(
        {"position": dataclasses.asdict(position), "learner": state}, f"{type(learner).__name__}.state"
    )
    weights.write_file(directory / LAST, tensors, metadata)


def as_best(learner: Learner, score: Score) -> Contents:
    """The best checkpoint, as a copy that can wait to be saved while the learner goes on."""
    tensors, metadata = _weights_of(learner)
    return {name: _copy_of(tensor) for name, tensor in tensors.items()}, metadata | {
        "validation": json.dumps(dataclasses.asdict(score))
    }


def save_best(directory: Path, contents: Contents) -> None:
    weights.write_file(directory / BEST, *contents)


def keep(directory: Path, learner: Learner) -> None:
    """A copy of the weights that no later checkpoint replaces."""
    with contextlib.suppress(OSError):  # Writing the file then fails too, with a clearer error.
        (directory / runs.KEPT).mkdir(exist_ok=True)
    weights.write_file(
        directory / runs.KEPT / f"step-{learner.steps:012d}.safetensors", *_weights_of(learner)
    )


def restore_last(directory: Path, learner: Learner) -> Position:
    """Put the learner where the last checkpoint left it. A run killed before its first starts afresh."""
    path = directory / LAST
    if not path.exists():
        if (directory / BEST).exists():
            raise InkError(f"{path}: the checkpoint is missing, so the run cannot be resumed")
        return Position()
    metadata, tensors = weights.read_file(path, with_state=True)
    state = weights.json_table(metadata, STATE_KEY, path)
    if metadata["kind"] != kind_of(learner.config.algorithm):
        raise InkError(f"{path}: the checkpoint is not of the algorithm {learner.config.algorithm!r}")
    if metadata["components"] != weights.fingerprints_of(learner.context.sets):
        raise InkError(f"{path}: the checkpoint learned on other components than the run now has")
    own = {
        name.removeprefix(STATE_PREFIX): tensor
        for name, tensor in tensors.items()
        if name.startswith(STATE_PREFIX)
    }
    try:
        position = TypeAdapter(Position).validate_python(state["position"])
        learner.restore((own, state["learner"]))
    except (KeyError, IndexError, TypeError, ValueError, RuntimeError) as error:
        raise InkError(f"{path}: the checkpoint does not fit the run's config: {error}") from None
    learner.steps, learner.games = position.steps, position.games
    return position


def position_of(directory: Path) -> Position:
    """That of the last checkpoint, if there is one. Both checkpoints must be sound."""
    if not (path := directory / LAST).exists():
        return Position()
    best_score(directory)
    state = weights.json_table(weights.read_file(path, with_state=False)[0], STATE_KEY, path)
    try:
        return TypeAdapter(Position).validate_python(state.get("position"))
    except ValueError:
        raise InkError(f"{path}: its counts of training are damaged") from None


def best_score(directory: Path) -> Score | None:
    """Kept in the best file itself, so that the two agree wherever a crash falls."""
    path = directory / BEST
    if not path.exists():
        return None
    try:
        metadata, _ = weights.read_file(path, with_state=False)
        return TypeAdapter(Score).validate_python(weights.json_table(metadata, "validation", path))
    except ValueError as error:
        cause = error if isinstance(error, InkError) else f"{path}: its validation score is damaged"
        raise InkError(f"{cause}. Delete it to resume from the last checkpoint") from None


def _copy_of(tensor: Any) -> Any:
    """A learner may hand over torch's tensors as well as arrays."""
    return copy.deepcopy(tensor.detach() if hasattr(tensor, "detach") else tensor)


def _weights_of(learner: Learner) -> Contents:
    tensors, settings = learner.weights()
    metadata = weights.describe(kind_of(learner.config.algorithm), learner.context.components, settings)
    return tensors, metadata | {
        "steps": str(learner.steps),
        "env": learner.env,
        "components": weights.fingerprints_of(learner.context.sets),
    }
