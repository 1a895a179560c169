"""What a study file may say."""

import os
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BaseModel, BeforeValidator, Field, PlainValidator, model_validator

from ink_agents.training.config.files import shipped_folder
from ink_agents.training.config.schema import MAX_INTEGER, MAX_PATH
from ink_env import LEVELS, InkError
from ink_env.checks.messages import show, suggest, suggest_or_list
from ink_env.checks.numbers import version
from ink_env.components import BUILT_IN
from ink_env.ids import env_id
from ink_env.levels import level_name
from ink_env.storage.schemas import Table, between, list_of_length, number_between, small_table

FORMAT = 1
MAX_RUNS = 500
MAX_METHODS = 64  # once lists are swept; every pair is compared
MAX_GAMES = 20_000  # all the deals that are held out
MAX_NAME = 80


def seeds_of(value: object) -> list[int]:
    """A count stands for the seeds from 1, so a larger one keeps the runs that there are."""
    if not isinstance(value, list):
        return list(range(1, number_between(value, 1, MAX_RUNS) + 1))
    list_of_length(value, 1, MAX_RUNS)
    seeds = [number_between(seed, 0, MAX_INTEGER) for seed in value]
    if len(set(seeds)) < len(seeds):
        raise InkError("a seed is given twice")
    return seeds


def _levels(value: object) -> list[str]:
    names: Any = list_of_length([value] if isinstance(value, str) else value, 1, len(LEVELS))
    chosen = LEVELS if names == ["all"] else set(map(level_name, names))
    return [level for level in LEVELS if level in chosen]


def _name(value: object) -> str:
    if not isinstance(value, str) or not 1 <= len(value.strip()) <= MAX_PATH or "\0" in value:
        raise InkError(f"must be one name or path, not {show(value)}")
    return value.strip()


def _efforts(value: object) -> int | list[int]:
    if isinstance(value, list):
        list_of_length(value, 1, MAX_METHODS)
        return [number_between(each, 0, MAX_INTEGER) for each in value]
    return number_between(value, 0, MAX_INTEGER)


def _named_tables(value: object) -> object:
    if not 1 <= len(tables := small_table(value)) <= MAX_METHODS:
        raise InkError(f"a study has from 1 to {MAX_METHODS} methods, not {len(tables)}")
    for name in tables:
        if not (name.strip() and name.isprintable() and len(name) <= MAX_NAME):
            raise InkError(f"a name is 1 to {MAX_NAME} printable characters, and {show(name)} is not")
    return tables


Name = Annotated[str | None, PlainValidator(_name)]
Env = Annotated[str | None, PlainValidator(env_id)]
Overrides = Annotated[dict[str, Any], PlainValidator(small_table)]


class MethodTable(BaseModel):
    config: Name = Field(
        None,
        description="The config that is trained once for each seed: a shipped name, or a file beside the "
        "study file. A method has either this or an `agent`.",
    )
    set: Overrides = Field(
        {},
        description="Values that replace those of the config, such as `{ ppo.epochs = 2 }`. Any key but "
        "`seed` is allowed. A list of values makes a method for each. For a key that takes a list, such as "
        "`levels`, only a list of lists does so.",
    )
    effort: Annotated[int | list[int] | None, PlainValidator(_efforts)] = Field(
        None,
        description="If it is set, the runs play the benchmark with a search of this effort, as `RUN@N` "
        "does. A list makes a method for each effort, and they all share the same runs.",
    )
    agent: Name = Field(
        None,
        description="A fixed agent, which plays as it is and is not trained. It is any name that `ink eval` "
        "takes, with paths and programs seen from the study file's folder.",
    )
    env: Env = Field(
        None,
        description="The id of the environment that this method is benchmarked in. By default it is the "
        "study's `env`.",
    )

    @model_validator(mode="before")
    @classmethod
    def _has_known_keys(cls, table: object) -> object:
        for key in small_table(table):
            if key not in cls.model_fields:
                hint = suggest_or_list(key, cls.model_fields, "keys")
                raise InkError(f"unknown key {show(key)}{hint}; a config's own keys go in `set`")
        return table

    @model_validator(mode="after")
    def _is_of_one_kind(self) -> Self:
        if self.agent and (others := sorted(self.model_fields_set - {"agent", "env"})):
            raise InkError(f"an agent is not trained, so it has no {' or '.join(others)}")
        if not (self.agent or self.config or "algorithm" in self.set):
            raise InkError("a method needs a config to train, or a fixed agent")
        return self


class StudyFile(Table):
    format: Annotated[int, BeforeValidator(version(FORMAT))] = Field(
        FORMAT, description="The version of the study file's format, which is 1."
    )
    seeds: Annotated[list[int], PlainValidator(seeds_of)] = Field(
        [1, 2, 3],
        description=f"The seeds that every method is trained with: a list, or a count of up to {MAX_RUNS} "
        "for the seeds from 1. More seeds narrow the intervals, and one says nothing of their spread.",
    )
    levels: Annotated[list[str], PlainValidator(_levels)] = Field(
        list(LEVELS),
        description="The levels at which the benchmark is played, as a list of names or `all`. They do not "
        "change the levels that a config trains on.",
    )
    games: Annotated[int, between(1, MAX_GAMES)] = Field(
        2000,
        description=f"The number of test deals that each run plays at each level, from 1 to {MAX_GAMES:,}. "
        "More games narrow the part of an interval that comes from the luck of the deals.",
    )
    env: Env = Field(
        None,
        description="The id of the environment that every method is benchmarked in. By default each plays in "
        "the one that it needs, and only methods in the same one are compared.",
    )
    components: Name = Field(
        None,
        description="The components file that the benchmark is played with, by default the standard set. It "
        "does not change the set that a config trains on.",
    )
    set: Overrides = Field(
        {},
        description="Values that replace those of every method's config. A method's own `set` wins.",
    )
    methods: Annotated[dict[str, MethodTable], BeforeValidator(_named_tables)] = Field(
        description=f"A table `[methods.NAME]` for each of up to {MAX_METHODS} methods, with the keys below. "
        "Each method is compared with each later one."
    )


def find_study(name: str) -> Path:
    """A file, or else a shipped study."""
    shipped = {path.stem: path for path in sorted(shipped_folder().glob("studies/*.toml"))}
    word = name.strip().lower()
    if os.path.exists(name) and not os.path.isdir(name):
        if word in shipped:
            raise InkError(
                f"{show(name)} is both a shipped study and a file here; "
                f"write ./{name} for your own, or {BUILT_IN}{word} for the shipped one"
            )
        return Path(name)
    if (word := word.removeprefix(BUILT_IN)) in shipped:
        return shipped[word]
    raise InkError(
        f"{name}: there is no such study file or shipped study{suggest(word, shipped)}; "
        f"the shipped ones are {', '.join(shipped)}"
    )
