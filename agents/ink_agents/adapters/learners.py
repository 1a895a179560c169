"""Users' algorithms: finding the class that a user names, and playing its weights. Needs no extra.

A run or a weights file holds the name of its algorithm, and that name alone never imports anything.
"""

import os
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from typing import Any

from ink_agents.adapters.choosing import adapt
from ink_agents.adapters.importing import (
    USER_ERRORS,
    Bound,
    Code,
    code_for,
    describe,
    files_of,
    is_reference,
)
from ink_agents.agent import Agent
from ink_agents.migrations.weights import env_of_run
from ink_agents.registry import ALGORITHMS
from ink_agents.weights import Weights
from ink_env import InkError, Task
from ink_env.checks.messages import show
from ink_env.ids import SOLO

ENTRY_POINTS = "ink_env.algorithms"


def installed() -> dict[str, EntryPoint]:
    return {entry.name.lower(): entry for entry in entry_points(group=ENTRY_POINTS)}


def entry_point_of(algorithm: str) -> EntryPoint | None:
    """The one that has this name, or that stands for this `module:Class`."""
    return next((entry for name, entry in installed().items() if algorithm in (name, entry.value)), None)


def kind_of(algorithm: str) -> str:
    """The algorithm's name in its weights, which does not depend on where its file lies."""
    module, _, attribute = algorithm.rpartition(":")
    return f"{Path(module).stem}:{attribute}" if module.endswith(".py") else os.path.basename(algorithm)


def beside(algorithm: str, folder: Path) -> str:
    """A `module:Class` in a config of `folder`, as seen from the working directory."""
    module, _, attribute = algorithm.rpartition(":")
    file = folder / (module if module.endswith(".py") else f"{module}.py")
    if os.path.isfile(file):
        return f"{file}:{attribute}"
    if os.path.isdir(folder / module.partition(".")[0]):
        return str(folder / algorithm)
    return algorithm


def import_learner(algorithm: str) -> tuple[Any, Code]:
    """An installed algorithm or a `module:Class`, with its code. Pass only what the user has named."""
    if (entry := entry_point_of(algorithm)) is None:
        return (code := code_for(algorithm)).attribute(algorithm, "algorithm"), code
    try:
        return entry.load(), Code()
    except USER_ERRORS as error:
        raise InkError(f"algorithm {show(algorithm)}: cannot import it: {describe(error)}") from error


class NetworkMaker(Bound):
    """The class of a user's network, which is called among its own modules."""

    def __call__(self, *args: Any, **options: Any) -> Any:
        with self.code:
            return self.function(*args, **options)

    def __reduce__(self) -> tuple[Any, ...]:
        return NetworkMaker, super().__reduce__()[1]


def import_network(reference: str) -> NetworkMaker:
    """The class or function that a `module:Class` names. Pass only what the user has named."""
    code, named_files = code_for(reference), files_of(reference)
    maker = code.attribute(reference, "network")
    if not callable(maker) or (hasattr(maker, "forward") and not isinstance(maker, type)):
        raise InkError(
            f"network {show(reference)}: it must be a subclass of torch.nn.Module, or a function that makes "
            f"a module, and not a {type(maker).__name__} object"
        )
    return NetworkMaker(maker, code, reference, named_files)


def network_of(weights: Weights) -> str | None:
    """The user's `module:Class` that the weights of one of our algorithms belong to, if any."""
    network = weights.settings.get("network") if weights.kind in ALGORITHMS else None
    return network if isinstance(network, str) and is_reference(network) else None


def check_network_is_named(stored: str, named: str | None, place: object, example: str) -> None:
    """Refuse to build a `stored` network, unless it is the `named` one."""
    if named is None:
        raise InkError(
            f"{place}: its network is {show(kind_of(stored))}, and a run never imports code by itself. "
            f"If you trust that code, name it as in {example}"
        )
    if kind_of(named) != kind_of(stored):
        raise InkError(f"{place}: its network is {show(kind_of(stored))}, not {show(kind_of(named))}")


def files_of_learner(algorithm: str) -> dict[str, str | None]:
    """The file that defines it, with its digest."""
    return files_of(entry.value if (entry := entry_point_of(algorithm)) else algorithm)


def check_named(stored: str, named: str | None, place: object, example: str) -> None:
    """Refuse to run the code of a `stored` algorithm, unless it is installed or is the `named` one."""
    if named is None and not entry_point_of(stored):
        raise InkError(
            f"{place}: it was trained by {show(kind_of(stored))}, and a run never imports code by itself. "
            f"If you trust that code, name it as module:Class or file.py:Class, as in {example}"
        )
    if named is not None and kind_of(named) != kind_of(stored):
        raise InkError(f"{place}: it was trained by {show(kind_of(stored))}, not by {show(kind_of(named))}")


def agent_of(weights: Weights, named: str | None, path: Path, name: str, seed: int) -> Agent:
    """The agent that an algorithm makes of its weights, for an algorithm that is not built in."""
    if named is None and not is_reference(weights.kind) and not entry_point_of(weights.kind):
        raise InkError(
            f"{path}: no agent plays with weights of the kind {show(weights.kind)}; "
            "if that algorithm is from a package, install it"
        )
    check_named(weights.kind, named, path, f"{path}@FILE.py:CLASS")
    learner, code = import_learner(named or weights.kind)
    try:
        with code:
            made = learner.load_agent(weights.tensors, weights.settings)
    except USER_ERRORS as error:
        raise InkError(f"{path}: its algorithm could not load the weights: {describe(error)}") from error
    agent = adapt(made, name, seed, code)
    agent.seed, agent.trained_on = seed, weights.fingerprint
    agent.named_files = files_of_learner(named or weights.kind) | {str(weights.path): weights.digest}
    return having_learned_in(weights.env or env_of_run(weights.path) or learner.env, agent)


def having_learned_in(env: str, agent: Agent) -> Agent:
    """The agent, with the task of its learner's `env`. A window or a partner that it declares stands."""
    declared = agent.task.encoding if agent.task else None
    if declared is None:
        agent.task = Task.of(env) if env != SOLO or agent.takes_observations else None
    elif declared.name == Task.of(env).encoding.name:
        agent.task = Task.of(env, encoding=declared)
    return agent
