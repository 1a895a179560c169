"""Find a config, apply overrides to it, and check it."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import ValidationError

from ink_agents.adapters.learners import beside
from ink_agents.loading import holds_weights, is_built_in
from ink_agents.migrations.config import upgraded_config
from ink_agents.training.config.overrides import dotted, overridden
from ink_agents.training.config.own import (
    check_code_is_named,
    names_code,
    parts_of_teacher,
    with_algorithm,
)
from ink_agents.training.config.problems import problems_in
from ink_agents.training.config.schema import STARTS, Config, as_path, paths_of
from ink_env.checks.containers import plain_data
from ink_env.checks.messages import show, suggest
from ink_env.components import BUILT_IN, BUILT_IN_SETS
from ink_env.errors import InkError
from ink_env.storage.files import AnyPath, parse_toml, read_text
from ink_env.storage.problems import report
from ink_env.storage.toml_text import Place, lines_of_values

ConfigSource = AnyPath | Mapping[str, Any] | Config

_PACKAGE = Path(__file__).parents[2]


class Written(NamedTuple):
    """A config as it was given, unchecked."""

    table: dict[str, Any]
    file: Path | None = None
    text: str = ""


def load_config(source: ConfigSource | Written, overrides: Mapping[str, Any] | None = None) -> Config:
    """Read and check a config, and return it as a `Config`.

    - `source` is a TOML file, the name of a shipped config, a dict or a `Config`.
    - `overrides` replaces values by dotted key, as in `{"minutes": 5, "validation.games": 100}`. A nested
      table means the same as its dotted keys. By default there are none.

    Raises one `InkError` that lists all the problems, each with its line if it is in a file.
    """
    written = source if isinstance(source, Written) else read_config(source)
    file, overrides = written.file, dotted(overrides or {})
    places = [tuple(key.split(".")) for key in overrides]
    table = overridden(written.table, overrides)
    model, table = with_algorithm(table, written.table.get("algorithm"), "algorithm" in overrides, file)
    try:
        config = model.model_validate(table, context={"is_warm": bool(table.get("warm_start"))})
    except ValidationError as error:
        problems = problems_in(error, model, table.get("algorithm"))
        if in_overrides := [problem for problem in problems if _overlaps(problem[0], places)]:
            raise report(in_overrides, "override") from None
        raise report(problems, str(file or "config"), lines_of_values(written.text)) from None
    if file:
        check_code_is_named(config, overrides, file)
        config = _beside_its_file(config, file, places)
    # A run's own config must find the records from its own folder.
    return _with_settings(config, records=os.path.abspath(config.records)) if config.records else config


def _with_settings(config: Config, **changes: Any) -> Config:
    return config.model_copy(update={config.settings_key: config.settings.model_copy(update=changes)})


def _beside_its_file(config: Config, file: Path, given: list[tuple[str, ...]]) -> Config:
    """The config with the paths that its file gives, as seen from the working directory."""
    written = {key: getattr(config, key) for key in ("components", "reward", *STARTS)}
    written["validation.components"] = config.validation.components
    network, records = f"{config.settings_key}.network", "bc.records"
    written |= {network: config.own_network, records: config.records}
    found = written | paths_beside(
        {key: value for key, value in written.items() if not _overlaps(tuple(key.split(".")), given)}, file
    )
    config = config.with_sets(paths_of(found["components"]), paths_of(found["validation.components"]))
    in_table = {"network": found[network], "records": found[records]}
    if changes := {key: name for key, name in in_table.items() if name}:
        config = _with_settings(config, **changes)
    return config.model_copy(update={key: found[key] for key in ("reward", *STARTS) if found[key]})


def paths_beside(settings: Mapping[str, Any], file: Path) -> dict[str, Any]:
    """Dotted `settings` that were written in `file`, with their paths as seen from the working directory."""
    # The shipped configs name the user's runs, which do not lie beside them.
    folder = Path() if file.resolve() in map(Path.resolve, shipped_configs().values()) else file.parent

    def located(name: str, is_a_name: bool, is_a_path: bool) -> str:
        if is_a_name and is_a_path:
            raise InkError(
                f"{file}: {show(name)} is both a built-in name and a run or file in {folder.absolute()}; "
                f"write ./{name} for your own, or {BUILT_IN}{name} for the built-in one"
            )
        return name if is_a_name or name.startswith(BUILT_IN) else as_path(folder / name)

    def found(key: str, name: Any) -> Any:
        if isinstance(name, list):
            return [found(key, each) for each in name]
        if not (name and isinstance(name, str)):
            return name
        if key in ("components", "validation.components"):
            return located(name, name in BUILT_IN_SETS, os.path.isfile(folder / name))
        if key == "bc.records":
            return as_path(folder / name)
        if key == "teacher" and names_code(key, name):
            run, code, effort = parts_of_teacher(name.strip())
            return (run and as_path(folder / run)) + beside(code, folder) + effort
        if key in STARTS:
            is_a_name = is_built_in(name.strip().lower())
            path = located(name, is_a_name, holds_weights(folder / name))
            return unambiguous(path) if is_a_name else path
        return beside(name.strip(), file.parent) if names_code(key, name) else name

    return {key: found(key, value) for key, value in settings.items()}


def unambiguous(weights: str) -> str:
    """The name of a built-in agent, a run or a weights file, so that it means the same in any folder."""
    name = weights.strip().lower().removeprefix(BUILT_IN)
    if is_built_in(name):
        return BUILT_IN + name
    # The user names code again each time, from whatever folder.
    return weights if names_code("teacher", weights) else os.path.abspath(weights)


def shipped_folder() -> Path:
    """A wheel has the configs inside the package; a checkout has them at its top."""
    return folder if (folder := _PACKAGE / "configs").is_dir() else _PACKAGE.parents[1] / "configs"


def shipped_configs() -> dict[str, Path]:
    """Those to start from, and then the recipes of the shipped weights."""
    patterns = "*.toml", "recipes/*.toml"
    return {path.stem: path for pattern in patterns for path in sorted(shipped_folder().glob(pattern))}


def read_config(source: ConfigSource) -> Written:
    if isinstance(source, Config):
        # Only what was named, since a default gives way to a warm start's shape.
        return Written(source.model_dump(exclude_unset=True, exclude_none=True))
    if isinstance(source, Mapping):
        return Written(plain_data(source))
    path = Path(_find(source))
    text = read_text(path)
    return Written(upgraded_config(parse_toml(text, str(path)), str(path)), path, text)


def _find(source: AnyPath) -> AnyPath:
    if not isinstance(source, str | os.PathLike):
        raise InkError(f"a config is a file, a shipped name or a table, not {show(source)}")
    shipped, name = shipped_configs(), as_path(source).strip().lower()
    # A folder is no config, so a run of that name hides nothing.
    if os.path.exists(source) and not os.path.isdir(source):
        if name in shipped:
            raise InkError(
                f"{show(source)} is both a shipped config and a file here; "
                f"write ./{source} for your own, or {BUILT_IN}{name} for the shipped one"
            )
        return source
    if (name := name.removeprefix(BUILT_IN)) in shipped:
        return shipped[name]
    if os.path.isdir(source):
        raise InkError(f"{source}: this is a folder; a run's config is its config.toml")
    raise InkError(
        f"{source}: there is no such config file or shipped config{suggest(name, shipped)}; "
        f"the shipped ones are {', '.join(shipped)}"
    )


def _overlaps(place: Place, others: list[tuple[str, ...]]) -> bool:
    return any(place[: len(other)] == other[: len(place)] for other in others)
