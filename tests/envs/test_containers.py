"""Hydra, NumPy and pandas have lists and tables of their own, which mean what Python's do."""

from collections import UserDict, UserList, deque

import gymnasium
import numpy as np
import pytest

import ink_agents
from ink_agents.training import load_config
from ink_env import Batch, Game, InkError, Task, load_components

KINDS = pytest.mark.parametrize("kind", [UserList, deque, np.array])
LEVELS = ["novel", "maestro"]


def foreign(value, kind):
    if isinstance(value, dict):
        return UserDict({key: foreign(each, kind) for key, each in value.items()})
    if not isinstance(value, list):
        return value
    is_nested = any(isinstance(each, dict | list) for each in value)
    return UserList(foreign(each, kind) for each in value) if is_nested else kind(value)


@KINDS
def test_the_options_of_environments(kind):
    for options in (
        {"level": LEVELS, "bottles": [3, 4], "components": ["standard", "validation-tiles-v1"]},
        {"opponents": ["random", "greedy"]},
    ):
        assert Task(**foreign(options, kind)).to_dict() == Task(**options).to_dict()
    assert Batch(2, level=kind(LEVELS)).tables.tobytes() == Batch(2, level=LEVELS).tables.tobytes()
    envs = gymnasium.make_vec("InkSolo-v0", 2)
    envs.set_attr("level", kind(LEVELS))
    seen = envs.reset(seed=kind([5, 9]))[0]
    assert seen.tolist() == [
        Game(seed=seed, level=level).observe().tolist() for seed, level in zip((5, 9), LEVELS, strict=True)
    ]


@KINDS
def test_components_and_positions(kind):
    assert load_components(foreign(load_components().to_dict(), kind)).is_standard
    position = Game(seed=3).position()
    assert Game.from_position(foreign(position, kind)).position() == position


@KINDS
def test_benchmarks(kind):
    given = {"level": LEVELS, "groups": {"both": ["random", "greedy"]}, "env_options": {"bottles": [3, 4]}}
    documents = [
        ink_agents.evaluate(form(["heuristic"]), games=3, **foreign(given, form)) for form in (list, kind)
    ]
    for key in ("command", "groups", "paired"):
        assert documents[0][key] == documents[1][key]
    assert ink_agents.arena(kind(["random", "greedy"]), games=2)["games"] == 2


@KINDS
def test_configs(kind):
    table = {"algorithm": "sb3", "steps": 10, "levels": LEVELS, "validation": {"levels": LEVELS[:1]}}
    table |= {"curriculum": [{"levels": LEVELS, "until": 0.5}], "components": ["standard"]}
    assert load_config(foreign(table, kind)) == load_config(table)
    assert load_config("sb3", foreign(table, kind)) == load_config("sb3", table)


def test_an_endless_list_is_refused_without_being_read():
    with pytest.raises(InkError, match="levels"):
        load_config("ppo", {"levels": range(10**15)})
    with pytest.raises(InkError, match="sets"):
        Task(components=range(10**15))
