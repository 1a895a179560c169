"""From a study file to its methods, with everything checked that can be before any training."""

import contextlib
import dataclasses
import itertools
import json
import math
import os
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, get_args, get_origin

from ink_agents.adapters.importing import is_reference
from ink_agents.adapters.learners import beside
from ink_agents.adapters.programs.protocol import in_folder, is_program
from ink_agents.evaluation.studies.file import MAX_METHODS, MAX_RUNS, MethodTable, StudyFile, find_study
from ink_agents.evaluation.studies.recipes import Recipe, plan_of
from ink_agents.loading import holds_weights, is_built_in
from ink_agents.matches.entrants import Entrant
from ink_agents.matches.tasks import default_env, task_for
from ink_agents.registry import SEARCHERS
from ink_agents.training.config.files import load_config, paths_beside, shipped_configs
from ink_agents.training.config.overrides import dotted, merged
from ink_agents.training.config.schema import as_path
from ink_agents.training.loop import rehearse
from ink_env import InkError
from ink_env.checks.messages import show
from ink_env.components import BUILT_IN, load_sets
from ink_env.ids import ENVS, SOLO
from ink_env.storage.files import parse_toml, read_text
from ink_env.storage.problems import Problem, report
from ink_env.storage.schemas import validated
from ink_env.storage.toml_text import lines_of_values


@dataclass(frozen=True)
class Method:
    """One row of the results. It has either a recipe or an agent."""

    name: str
    envs: tuple[str, ...]  # the tasks that it is benchmarked in
    recipe: Recipe | None = None
    effort: int | None = None  # of the search that plays its runs
    agent: str | None = None
    table: str = ""  # its name in the file, which a sweep gives to several methods

    def is_among(self, names: Collection[str]) -> bool:
        return self.name in names or self.table in names

    def label(self, seed: int) -> str:
        return f"{self.name}/seed-{seed}"


@dataclass(frozen=True)
class Study:
    file: Path
    text: str
    seeds: list[int]
    levels: list[str]
    games: int
    components: str | None
    methods: list[Method]

    @property
    def envs(self) -> list[str]:
        return list(dict.fromkeys(env for method in self.methods for env in method.envs))


def load_study(
    name: str, changes: Mapping[str, Any], overrides: Mapping[str, Any], is_local: bool = True
) -> Study:
    """`changes` replace top-level keys of the file, and `overrides` come after every method's own.

    Unless it `is_local`, its runs may have devices that this machine lacks.
    """
    file = find_study(name)
    text = read_text(file)
    table = validated(StudyFile, parse_toml(text, str(file)) | dict(changes), str(file), text)
    return _Designer(file, text, table, dotted(overrides), is_local).study()


class _Designer:
    """Goes on past a problem, so that one error lists them all."""

    def __init__(
        self, file: Path, text: str, table: StudyFile, overrides: dict[str, Any], is_local: bool
    ) -> None:
        self.file, self.text, self.table, self.overrides = file, text, table, overrides
        self.is_local = is_local
        self.problems: list[Problem] = []

    def study(self) -> Study:
        table, components = self.table, None
        with self.at("components"):
            components = paths_beside({"components": table.components}, self.file)["components"]
            load_sets(components, 1)
        self.stop_at_problems()
        found: dict[str, list[Method]] = {name: [] for name in table.methods}
        for name, entry in table.methods.items():
            if not entry.agent:
                with self.at("methods", name):
                    found[name] = self.trained(name, entry)
                self.check_size([method for each in found.values() for method in each])
        trained_in = dict.fromkeys(env for each in found.values() for method in each for env in method.envs)
        for name, entry in table.methods.items():
            if entry.agent:
                named = entry.env or table.env
                with self.at("methods", name, "agent"):
                    found[name] = [self.fixed(name, entry.agent, (named,) if named else (*trained_in,))]
        methods = [method for each in found.values() for method in each]
        self.check_size(methods)
        names = Counter(each.name for each in methods)
        names.update(label for each in set(names) for label in map(Method(each, ()).label, table.seeds))
        for name in dict.fromkeys(each.name for each in methods if names[each.name] > 1):
            self.problems.append((("methods",), f"{show(name)} would name two rows of the results"))
        self.stop_at_problems()
        return Study(self.file, self.text, table.seeds, table.levels, table.games, components, methods)

    def fixed(self, name: str, agent: str, envs: tuple[str, ...]) -> Method:
        """A baseline plays every task of the study, unless it is given one."""
        agent = self.agent_named(agent)
        player = Entrant(agent).agent
        envs = envs or (default_env([player]),)
        for env in envs:
            task_for([player], env)
        return Method(name, envs, agent=agent)

    def trained(self, name: str, entry: MethodTable) -> list[Method]:
        """A method for each combination of the values that are swept."""
        config = entry.config and self.config_named(entry.config)
        given = merged(merged(dotted(self.table.set), dotted(entry.set)), self.overrides)
        if "seed" in given:
            raise InkError("seed: the study's `seeds` set it")
        lists = {key: value for key, value in given.items() if isinstance(value, list)}
        if lists:
            plain = {key: value for key, value in given.items() if key not in lists}
            first = {"algorithm": lists["algorithm"][0]} if lists.get("algorithm") else {}
            model = type(load_config(config or {}, self.located(plain | first)))
            lists = {key: values for key, values in lists.items() if _is_swept(model, key, values)}
        efforts = entry.effort if isinstance(entry.effort, list) else [entry.effort]
        count = len(efforts) * math.prod(map(len, lists.values()))
        if not 1 <= count <= MAX_METHODS:
            raise InkError(
                f"sweeping {', '.join(lists)} gives {count:,} methods; a study has from 1 to {MAX_METHODS}"
            )
        methods = []
        for values in itertools.product(*lists.values()):
            swept = dict(zip(lists, values, strict=True))
            method = self.method(name, entry, config, self.located(given | swept), efforts)
            for effort in efforts:
                marks = swept | ({"effort": effort} if isinstance(entry.effort, list) else {})
                methods.append(
                    dataclasses.replace(method, name=_swept_name(name, marks), effort=effort, table=name)
                )
        return methods

    def method(
        self, name: str, entry: MethodTable, config: str | None, overrides: dict[str, Any], efforts: Any
    ) -> Method:
        plan = plan_of(config, overrides)
        needed = rehearse(plan, checks_device=self.is_local)
        env = entry.env or self.table.env or needed or SOLO
        if needed and ENVS[needed]["encoding"] != ENVS[env]["encoding"]:
            raise InkError(f"env: it learns the observations of {needed}, so it cannot play in {env}")
        if efforts != [None] and plan.config.algorithm not in SEARCHERS:
            raise InkError(f"effort: only the runs of {', '.join(SEARCHERS)} take one")
        return Method(name, (env,), Recipe.of(config, overrides, plan, self.file.parent.absolute()))

    def agent_named(self, name: str) -> str:
        """As seen from the working directory."""
        folder, (run, at, learner) = self.file.parent, name.partition("@")
        if is_program(name):
            return in_folder(name, folder)
        if name.startswith(BUILT_IN):
            return name
        if is_built_in(name.lower()):
            if holds_weights(folder / run):
                raise InkError(
                    f"{show(run)} is both a built-in agent and a run or file beside the study; "
                    f"write ./{run} for your own, or {BUILT_IN}{run.lower()} for the built-in one"
                )
            return BUILT_IN + name.lower()
        if holds_weights(folder / name) or holds_weights(folder / run):
            return (
                as_path(folder / run) + at + (beside(learner, folder) if is_reference(learner) else learner)
            )
        return beside(name, folder) if is_reference(name) else _if_anywhere(folder, name)

    def config_named(self, name: str) -> str:
        path, word = self.file.parent / name, name.lower().removeprefix(BUILT_IN)
        if word not in shipped_configs():
            return _if_anywhere(self.file.parent, name)
        if os.path.isfile(path):
            raise InkError(
                f"config: {show(name)} is both a shipped config and a file beside the study; "
                f"write ./{name} for your own, or {BUILT_IN}{word} for the shipped one"
            )
        return BUILT_IN + word

    def located(self, overrides: dict[str, Any]) -> dict[str, Any]:
        """A path in the file is seen from the file's folder, and one on the command line is not."""
        written = {key: value for key, value in overrides.items() if key not in self.overrides}
        return overrides | paths_beside(written, self.file)

    def check_size(self, methods: list[Method]) -> None:
        runs = len({each.recipe.digest for each in methods if each.recipe}) * len(self.table.seeds)
        if len(methods) > MAX_METHODS or runs > MAX_RUNS:
            cause = (
                f"a study has at most {MAX_METHODS} methods and {MAX_RUNS} runs; split it, or use fewer seeds"
            )
            self.problems.append((("methods",), cause))
            self.stop_at_problems()

    @contextlib.contextmanager
    def at(self, *place: str) -> Iterator[None]:
        try:
            yield
        except InkError as error:
            self.problems.append((place, str(error).removeprefix("override: ").replace("\n", "\n  ")))

    def stop_at_problems(self) -> None:
        if self.problems:
            raise report(self.problems, str(self.file), lines_of_values(self.text))


def _if_anywhere(folder: Path, name: str) -> str:
    """A path in `folder`. A name that is nowhere stays bare, for the error that suggests a built-in one."""
    return as_path(folder / name) if os.path.exists(folder / name) or os.path.exists(name) else name


def _is_swept(model: Any, key: str, values: list[Any]) -> bool:
    """A key such as `levels` takes a list itself, so only a list of lists sweeps it."""
    for part in key.split("."):
        field = getattr(model, "model_fields", {}).get(part)
        model = field and field.annotation
    takes_lists = any((get_origin(kind) or kind) is list for kind in (model, *get_args(model)))
    return not takes_lists or (bool(values) and all(isinstance(value, list) for value in values))


def _swept_name(name: str, values: Mapping[str, Any]) -> str:
    """Such as "ppo epochs=2". A key keeps its table only where two would read the same."""
    ends = Counter(key.rpartition(".")[2] for key in values)
    marks = [
        f"{end if ends[end := key.rpartition('.')[2]] == 1 else key}="
        + (value if isinstance(value, str) and value.isprintable() else json.dumps(value, default=str))
        for key, value in values.items()
    ]
    return " ".join([name, *marks])
