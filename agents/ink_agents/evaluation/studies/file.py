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
    config: Name = Field(None, description="a shipped config or a file, to train with each seed")
    set: Overrides = Field(
        {}, description="overrides of that config's keys, other than `seed`. A list sweeps its key"
    )
    effort: Annotated[int | list[int] | None, PlainValidator(_efforts)] = Field(
        None, description="plays the runs with a search of this effort, as RUN@N does. A list sweeps it"
    )
    agent: Name = Field(None, description="a fixed agent, in place of a config")
    env: Env = Field(None, description="this method's task; by default the study's")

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
        FORMAT, description="the version of this format"
    )
    seeds: Annotated[list[int], PlainValidator(seeds_of)] = Field(
        [1, 2, 3], description="a list of seeds, or a number for those from 1"
    )
    levels: Annotated[list[str], PlainValidator(_levels)] = Field(
        list(LEVELS), description="of the benchmark. Each config has its own for training"
    )
    games: Annotated[int, between(1, MAX_GAMES)] = Field(
        2000, description=f"the first so many of the test deals, up to {MAX_GAMES:,}"
    )
    env: Env = Field(None, description="the task of the benchmark; by default each method's own")
    components: Name = Field(None, description="of the benchmark; by default the standard set")
    set: Overrides = Field({}, description="overrides for every method that is trained")
    methods: Annotated[dict[str, MethodTable], BeforeValidator(_named_tables)] = Field(
        description="a table `[methods.NAME]` for each method, with the keys below"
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
