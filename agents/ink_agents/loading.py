"""From a name to an agent."""

import dataclasses
import os
import re
from pathlib import Path
from typing import Any

from ink_agents.adapters.choosing import adapt
from ink_agents.adapters.importing import code_for, files_of, is_reference
from ink_agents.adapters.learners import agent_of, check_network_is_named, import_network, network_of
from ink_agents.adapters.onnx import onnx_agent
from ink_agents.adapters.programs.agent import ProgramAgent
from ink_agents.adapters.programs.protocol import files_named, is_program, words_of
from ink_agents.adapters.text.models import ModelAgent, is_model
from ink_agents.agent import Agent
from ink_agents.registry import AGENTS, ALGORITHMS, LATEST, SEARCHERS, TRAINED, resolved
from ink_agents.weights import BEST, LAST, load_weights, weights_file
from ink_env import InkError, Task
from ink_env.checks.messages import show, suggest
from ink_env.components import BUILT_IN
from ink_env.fingerprints import digest_of_file
from ink_env.seeds import check_seed

_EFFORT_FIRST = re.compile(r"[0-9][0-9_]{0,11}@")
_WITH_EFFORT = re.compile(r"(.+)@([0-9][0-9_]{0,11})")


def load(name: str | os.PathLike[str], seed: int = 0) -> Agent:
    """Return the agent that a name stands for.

    `name` is one of these:

    - A built-in agent, such as `heuristic` or `value`. If a run in the working folder has the same name,
      write `builtin:ppo` for the agent and `./ppo` for the run.
    - A run directory, which plays its best checkpoint, or a weights file, or an ONNX file.
    - Either of the above with `@N`, which sets the effort of its search. `champion@20000` and a run of
      `value` judge that many positions for a decision. `zero@8` and the runs of `zero` and `bc` try 8 first
      actions, and `zero@0` is the policy without a search.
    - `RUN@file.py:Class`, for a run of your own algorithm or network. A run never imports code by itself.
    - `module:attribute` or `file.py:attribute`, for your own agent. A bare `file.py` means `file.py:agent`.
    - `exec:COMMAND`, for a program that answers positions.
    - `llm:MODEL`, for a language model behind the server that `OPENAI_BASE_URL` names.

    `seed` selects the agent's stream of random numbers, and is 0 by default.

    Raises `InkError` if there is no such agent, if its file is damaged, or if your code cannot be imported.

    ```
    agent = ink_agents.load("champion@2000")
    print(agent.choose(ink_env.Game(seed=7)))
    ```
    """
    seed = check_seed(seed)
    if not isinstance(name, str | os.PathLike):
        raise InkError(f"an agent's name is a text or a path, not {show(name)}")
    if is_program(name):
        return ProgramAgent(os.fspath(name), seed)
    if is_model(name):
        return ModelAgent(os.fspath(name), seed)
    run, own_class, effort = _split_code(name)
    if own_class:
        return _trained(Path(run), run if effort is None else f"{run}@{effort}", seed, effort, own_class)
    source, effort = _split_effort(name)
    label = os.fspath(name)
    if built_in := _built_in(source):
        label = built_in if effort is None else f"{built_in}@{effort}"
    if (path := weights_of(name)) and is_exported(path) and effort is None:
        return onnx_agent(path, label, seed)
    if path:
        agent = _trained(path, label, seed, effort, searcher=AGENTS[built_in].searcher if built_in else None)
        if built_in in LATEST:
            agent.version = LATEST[built_in] + label.removeprefix(built_in)
        return agent
    if effort is not None and (built_in or code_of(label)):
        raise _takes_no_effort(label)
    if built_in:
        return resolved(str(AGENTS[built_in].baseline))(seed)
    if reference := code_of(label):
        code, named_files = code_for(reference), files_of(reference)
        agent = adapt(code.attribute(reference, "agent"), label, seed, code)
        agent.named_files = {**agent.named_files, **named_files}
        return agent
    raise InkError(
        f"unknown agent {show(label)}{suggest(source, AGENTS)}; give one of {', '.join(AGENTS)}, "
        "a run directory, a weights file, FILE.py, module:attribute, or exec:COMMAND"
    )


def planner(
    network: Any,
    effort: int = 8,
    *,
    task: Task | None = None,
    name: str = "planner",
    prior_weight: float | None = None,
) -> Agent:
    """Return an agent that searches with a policy and a critic of the grid encoding.

    - `network` is a torch module that keeps the contract of `InkGrid-v0`, a model with `GridPolicy`, or the
      name of `cnn`, `zero` or a run on the grid. For a network in another library, give a
      `planning.Evaluator` or just its function.
    - `effort` is the size of the search, from 0 to 4,096, as in `zero@N`. The default of 8 tries eight first
      actions to the end of the turn, and 0 plays the policy alone.
    - `task` gives the window, and the reward and discount that the critic's values predict. By default they
      are those that a run or a model learned with, or else those of `InkGrid-v0`.
    - `name` labels the agent in results.
    - `prior_weight` is the weight of an action's logit when the search ranks actions by value. By default it
      is 0.3 for a run of `bc`, 0.01 for `zero` and its runs, and 0 for any other network. Give 0.3 for a
      network that began by imitation, whose critic has seen few bad moves and overrates them.

    Raises `InkError` if `network` is none of those, or if a module does not return logits and values.
    """

    from ink_agents.adapters.planner import Planner

    loaded = load(network) if isinstance(network, str | os.PathLike) else network
    return Planner(loaded, effort, task, name, prior_weight)


def load_network(name: str | os.PathLike[str]) -> Any:
    """Return a copy of a trained network of the grid, as a torch module in float32 and in training mode.

    `name` is `cnn`, `zero`, or a run or weights file of `cnn`, `zero`, `bc` or `sb3` with `GridPolicy`. For
    `RUN@file.py:Class`, the result is an instance of your own class.

    Raises `InkError` if that agent cannot be loaded, or has no network of the grid.
    """
    if hasattr(agent := load(name), "module"):
        return agent.module()
    if (network := getattr(agent, "grid_network", None)) is None:
        raise InkError(f"{show(agent.name)} has no grid network; name cnn, zero or a run on the grid")
    return getattr(network, "module", network).train()


def as_agent(agent: Any) -> Agent:
    """An agent from its name, or from an object such as `module:attribute` may name."""
    return load(agent) if isinstance(agent, str | os.PathLike) else adapt(agent)


def is_built_in(name: str) -> bool:
    """Whether `name` is what a built-in agent calls itself."""
    return (match[1] if (match := _WITH_EFFORT.fullmatch(name)) else name) in AGENTS


def weights_of(name: str | os.PathLike[str]) -> Path | None:
    """The run directory or weights file that `name` stands for, if any."""
    if is_program(name) or is_model(name) or _is_script(_split_effort(name)[0]):
        return None
    run, code, _ = _split_code(name)
    if code:
        return Path(run)
    source, _ = _split_effort(name)
    if built_in := _built_in(source):
        return TRAINED / file if (file := AGENTS[built_in].weights) else None
    return Path(source) if os.path.exists(source) else None


def code_of(name: str | os.PathLike[str]) -> str | None:
    """The user's `module:attribute` that loading `name` imports, if any."""
    if is_program(name) or is_model(name):
        return None
    if _is_script(name):
        return f"{os.fspath(name)}:agent"
    text, code, _ = _split_code(name)
    names_code = (
        is_reference(text) and not text.startswith(BUILT_IN) and not os.path.exists(_split_effort(text)[0])
    )
    return code or (text if names_code else None)


def runs_users_code(name: str) -> bool:
    """Whether loading `name` would run a user's code or program. It runs neither to find out."""
    if is_program(name) or is_model(name) or code_of(name):
        return True
    weights = weights_of(name)
    return bool(weights and not is_exported(weights) and load_weights(weights).kind not in ALGORITHMS)


def files_named_by(name: str) -> dict[str, str | None]:
    """The files that a name mentions, each with its digest. It runs none of them."""
    if is_program(name):
        return files_named(words_of(name))
    files = files_of(reference) if (reference := code_of(name)) else {}
    if weights := weights_of(name):
        file = weights_file(weights)
        files[os.path.abspath(file)] = digest_of_file(file)
    return files


def _is_script(name: str | os.PathLike[str]) -> bool:
    return os.fspath(name).endswith(".py") and not os.path.isdir(name)


def _split_code(name: str | os.PathLike[str]) -> tuple[str, str | None, int | None]:
    """The parts of `RUN@module:Class`, which may have an effort after either. Both may hold an @ too."""
    text = os.fspath(name)
    for at in (match.start() for match in re.finditer("@", text) if not os.path.exists(text)):
        (run, before), (code, after) = _split_effort(text[:at]), _split_effort(text[at + 1 :])
        names_code = is_reference(str(code)) and not _EFFORT_FIRST.match(str(code))
        if os.path.exists(run) and names_code and None in (before, after):
            return str(run), str(code), after if before is None else before
    return text, None, None


def is_exported(path: Path) -> bool:
    return path.suffix.lower() == ".onnx" and not path.is_dir()


def holds_weights(path: str | os.PathLike[str]) -> bool:
    """Whether it could be loaded as an agent: a file, or a run with a checkpoint."""
    return any(os.path.isfile(each) for each in (path, Path(path, BEST), Path(path, LAST)))


def _built_in(source: str | os.PathLike[str]) -> str | None:
    word = source.strip().lower() if isinstance(source, str) else ""
    if word in AGENTS and holds_weights(source):
        raise InkError(
            f"{show(source)} is both a built-in agent and a run or file here; "
            f"write ./{source} for your own, or {BUILT_IN}{word} for the built-in one"
        )
    return name if (name := word.removeprefix(BUILT_IN)) in AGENTS else None


def _split_effort(name: str | os.PathLike[str]) -> tuple[str | os.PathLike[str], int | None]:
    match = _WITH_EFFORT.fullmatch(os.fspath(name))
    if not match or os.path.exists(name):
        return name, None
    return match[1], int(match[2].replace("_", ""))


def _trained(
    path: Path, name: str, seed: int, effort: int | None, code: str | None = None, searcher: str | None = None
) -> Agent:
    """`code` is the user's algorithm or network, if they have named one. `searcher` is a built-in agent's."""
    weights = load_weights(path)
    if effort is not None and weights.kind not in SEARCHERS:
        raise _takes_no_effort(name)
    if network := network_of(weights):
        check_network_is_named(network, code, path, f"{path}@FILE.py:CLASS")
        weights = dataclasses.replace(weights, maker=import_network(str(code)))
    elif code or weights.kind not in ALGORITHMS:
        return agent_of(weights, code, path, name, seed)
    if effort is not None or searcher:
        agent = resolved(searcher or SEARCHERS[weights.kind])(weights, seed, name, effort)
    else:
        agent = resolved(ALGORITHMS[weights.kind].agent)(weights, seed, name)
    if maker := weights.maker:
        agent.named_files = maker.named_files | {str(weights.path): weights.digest}
        agent.source_files = maker.source_files
    return agent


def _takes_no_effort(name: str) -> InkError:
    return InkError(
        f"{show(name)}: only champion, zero and runs of value, zero and bc take an effort; "
        "ink_agents.planner searches with a run of cnn"
    )
