"""The built-in agents and algorithms, by name. Each is imported on first use, with its kernels.

An algorithm is a folder in `algorithms/` that has a `learner.py`. For the folder `zero`, that file defines
`ZeroLearner`, `settings.py` defines `ZeroSettings`, and `agent.py` defines `ZeroAgent`.
"""

from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, NamedTuple

TRAINED = Path(__file__).with_name("trained")
_FOLDER = "ink_agents.algorithms"


def resolved(place: str) -> Any:
    """The class that a `module:Class` of this file names."""
    return resolve_name(place)


class Algorithm(NamedTuple):
    """Where its classes are, each as `module:Class`."""

    learner: str
    settings: str  # for the table of a config that has the algorithm's name
    agent: str  # made as `Class(weights, seed, name)`


def _algorithm(name: str) -> Algorithm:
    stem = name.capitalize()
    return Algorithm(*(f"{_FOLDER}.{name}.{part}:{stem}{part.capitalize()}" for part in Algorithm._fields))


_NAMES = sorted(path.parent.name for path in Path(__file__).parent.glob("algorithms/*/learner.py"))
ALGORITHMS = {name: _algorithm(name) for name in _NAMES}
# The agents that search with an algorithm's weights. Each is made as `Class(weights, seed, name, effort)`.
SEARCHERS = {
    "value": f"{_FOLDER}.value.champion:ChampionAgent",
    "zero": ALGORITHMS["zero"].agent,
    "bc": ALGORITHMS["bc"].agent,
}


@dataclass(frozen=True)
class BuiltIn:
    """An agent that ships: a baseline, or the weights of one of the algorithms."""

    baseline: str | None = None  # made as `Class(seed)`
    weights: str | None = None  # a file in `trained/`
    searcher: str | None = None  # the class that it searches with, even when its name gives no effort


# From the weakest to the strongest. A name with a version plays the same moves in every release.
AGENTS = {
    "random": BuiltIn(f"{_FOLDER}.baselines.random:RandomAgent"),
    "greedy": BuiltIn(f"{_FOLDER}.baselines.heuristic:GreedyAgent"),
    "heuristic": BuiltIn(f"{_FOLDER}.baselines.heuristic:HeuristicAgent"),
    "cnn": BuiltIn(weights="cnn.safetensors"),
    "ppo": BuiltIn(weights="ppo.safetensors"),
    "zero-v1": BuiltIn(weights="zero-v1.safetensors", searcher=f"{_FOLDER}.zero.agent:FirstZeroAgent"),
    "zero-v2": BuiltIn(weights="zero.safetensors", searcher=SEARCHERS["zero"]),
    "value-v1": BuiltIn(weights="value-v1.safetensors"),  # the `value` of release 0.1.0
    "value-v2": BuiltIn(weights="value-v2.safetensors"),  # and that of 0.2.0
    "value-v3": BuiltIn(weights="champion.safetensors"),
    "champion-v3": BuiltIn(weights="champion.safetensors", searcher=SEARCHERS["value"]),
}
# These names move on to the strongest version.
LATEST = {"zero": "zero-v2", "value": "value-v3", "champion": "champion-v3"}
AGENTS |= {name: AGENTS[version] for name, version in LATEST.items()}
