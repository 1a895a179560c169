"""From a name to an agent."""

import os
import re
from pathlib import Path
from typing import Any

from ink_agents.importing import import_attribute, is_reference
from ink_agents.players.adapters import adapt
from ink_agents.players.base import Agent
from ink_env import InkError
from ink_env.messages import show, suggest
from ink_env.seeds import check_seed

TRAINED = Path(__file__).with_name("trained")
SHIPPED_WEIGHTS = {
    "ppo": "ppo.safetensors",
    "value": "value.safetensors",
    "champion": "value.safetensors",
}
BUILT_IN = ("random", "greedy", "heuristic", *SHIPPED_WEIGHTS)

_WITH_EFFORT = re.compile(r"(.+)@([0-9][0-9_]{0,11})")


def load(name: str | os.PathLike[str], seed: int = 0) -> Agent:
    """A built-in agent, a run directory, a weights file, or a user's `module:attribute`.

    `champion@20000` sets the effort of the search, in positions a decision. `RUN@20000` searches with
    the network of a value run. A built-in name wins over a folder of that name: write `./ppo` for that.
    """
    seed = check_seed(seed)
    if not isinstance(name, str | os.PathLike):
        raise InkError(f"an agent's name is a text or a path, not {show(name)}")
    source, effort = _split_effort(name)
    label = os.fspath(name)
    if built_in := _built_in(source):
        label = built_in if effort is None else f"{built_in}@{effort}"
    if path := weights_of(name):
        return _trained(path, seed, label, effort, searches=built_in == "champion" or effort is not None)
    if effort is not None and (built_in or is_reference(label)):
        raise InkError(f"{show(label)}: only champion and value runs take an effort")
    if built_in:
        return _untrained(built_in, seed)
    if is_reference(label):
        return adapt(import_attribute(label), label, seed)
    raise InkError(
        f"unknown agent {show(label)}{suggest(source, BUILT_IN)}; give one of {', '.join(BUILT_IN)}, "
        "a run directory, a weights file, or module:attribute"
    )


def as_agent(agent: Any) -> Agent:
    """An agent from its name, or from an object such as `module:attribute` may name."""
    return load(agent) if isinstance(agent, str | os.PathLike) else adapt(agent)


def weights_of(name: str | os.PathLike[str]) -> Path | None:
    """The run directory or weights file that `name` stands for, if any."""
    source, _ = _split_effort(name)
    if built_in := _built_in(source):
        return TRAINED / SHIPPED_WEIGHTS[built_in] if built_in in SHIPPED_WEIGHTS else None
    return Path(source) if os.path.exists(source) else None


def _built_in(source: str | os.PathLike[str]) -> str | None:
    word = source.strip().lower() if isinstance(source, str) else None
    return word if word in BUILT_IN else None


def _split_effort(name: str | os.PathLike[str]) -> tuple[str | os.PathLike[str], int | None]:
    match = _WITH_EFFORT.fullmatch(os.fspath(name))
    if not match or os.path.exists(name):
        return name, None
    return match[1], int(match[2].replace("_", ""))


def _untrained(name: str, seed: int) -> Agent:
    if name == "random":
        from ink_agents.players.random import RandomAgent

        return RandomAgent(seed)
    from ink_agents.players.heuristic import GreedyAgent, HeuristicAgent

    return GreedyAgent(seed) if name == "greedy" else HeuristicAgent(seed)


def _trained(path: Path, seed: int, name: str, effort: int | None, searches: bool) -> Agent:
    from ink_agents.weights import load_weights

    kind = load_weights(path).kind
    if kind == "value" and searches:
        from ink_agents.players.champion import ChampionAgent

        return ChampionAgent(path, seed, name, effort)
    if kind == "value":
        from ink_agents.players.value import ValueAgent

        return ValueAgent(path, seed, name)
    if kind != "ppo":
        raise InkError(f"{path}: no agent plays with weights of the kind {show(kind)}")
    if searches:
        raise InkError(f"{show(name)}: only champion and value runs take an effort")
    from ink_agents.players.ppo import PpoAgent

    return PpoAgent(path, seed, name)
