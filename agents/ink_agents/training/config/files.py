"""Find a config, apply overrides to it, and check it."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from ink_agents.players.importing import is_reference
from ink_agents.players.own_learners import beside
from ink_agents.training.config.mistakes import mistakes_in
from ink_agents.training.config.own import check_reward_is_named, with_algorithm
from ink_agents.training.config.schema import Config, paths_of
from ink_env._checks.messages import show, suggest
from ink_env._io.fields import Fields
from ink_env._io.files import AnyPath, parse_toml, read_text
from ink_env._io.toml_text import Place, lines_of_values
from ink_env.components import STANDARD
from ink_env.errors import InkError
from ink_env.limits import MAX_NESTING

ConfigSource = AnyPath | Mapping[str, Any] | Config

_PACKAGE = Path(__file__).parents[2]
_OTHER_BUDGET = {"minutes": "steps", "steps": "minutes"}


def load_config(source: ConfigSource, overrides: Mapping[str, Any] | None = None) -> Config:
    """The config in a file, a shipped name, a table or a `Config`. One error lists all its mistakes.

    `overrides` replace values by dotted key, as in `{"minutes": 5, "validation.games": 100}`.
    """
    table, name, text = _read(source)
    written, places = table.get("algorithm"), []
    for key, value in (overrides or {}).items():
        places.append(_place_of(key))
        table = _overridden(table, places[-1], os.fspath(value) if isinstance(value, Path) else value)
    model, table = with_algorithm(table, written, ("algorithm",) in places, Path(name) if text else None)
    try:
        config = model.model_validate(table)
    except ValidationError as error:
        mistakes = mistakes_in(error, model, table.get("algorithm"))
        if overridden := [mistake for mistake in mistakes if _overlaps(mistake[0], places)]:
            raise Fields(table, mistakes=overridden).report("override") from None
        raise Fields(table, mistakes=mistakes).report(name, lines_of_values(text)) from None
    if text and ("reward",) not in places:
        check_reward_is_named(config.reward, Path(name))
    return _beside_its_file(config, Path(name), places) if text else config


def _beside_its_file(config: Config, file: Path, overridden: list[tuple[str, ...]]) -> Config:
    """The config with the paths that its file gives, as seen from the working directory."""

    def found(place: tuple[str, ...], sets: str | list[str] | None) -> list[str]:
        is_given = _overlaps(place, overridden)
        return [path if is_given or path == STANDARD else str(file.parent / path) for path in paths_of(sets)]

    config = config.with_sets(
        found(("components",), config.components),
        found(("validation", "components"), config.validation.components),
    )
    changes = {}
    source = config.warm_start  # a path, or else it names an agent
    if source and ("warm_start",) not in overridden and os.path.exists(file.parent / source):
        changes["warm_start"] = str(file.parent / source)
    if is_reference(config.reward or "") and ("reward",) not in overridden:
        changes["reward"] = beside(config.reward or "", file.parent)
    return config.model_copy(update=changes)


def shipped_configs() -> dict[str, Path]:
    """By name. A wheel has them inside the package; a checkout has them at its top."""
    folder = _PACKAGE / "configs"
    if not folder.is_dir():
        folder = _PACKAGE.parents[1] / "configs"
    return {path.stem: path for path in sorted(folder.glob("*.toml"))}


def predecessor_of(source: ConfigSource) -> Path | None:
    """The config that a shipped name stood for in release 0.1.0, if that was another."""
    if not isinstance(source, str | os.PathLike):
        return None
    shipped = shipped_configs()
    found = Path(_find(source)).resolve()
    return shipped.get(f"{found.stem}-v1") if found in map(Path.resolve, shipped.values()) else None


def _read(source: ConfigSource) -> tuple[dict[str, Any], str, str]:
    """The table, its name in errors, and its text if it came from a file."""
    if isinstance(source, Config):
        return source.to_dict(), "config", ""
    if isinstance(source, Mapping):
        return dict(source), "config", ""
    path = _find(source)
    text = read_text(path)
    return parse_toml(text, str(path)), str(path), text


def _find(source: AnyPath) -> AnyPath:
    if not isinstance(source, str | os.PathLike):
        raise InkError(f"a config is a file, a shipped name or a table, not {show(source)}")
    if os.path.exists(source) and not os.path.isdir(source):
        return source
    shipped = shipped_configs()
    name = str(source).strip().lower()
    if name in shipped:  # even beside a run directory of the same name
        return shipped[name]
    if os.path.isdir(source):
        raise InkError(f"{source}: this is a folder; a run's config is its config.toml")
    raise InkError(
        f"{source}: there is no such config file or shipped config{suggest(name, shipped)}; "
        f"the shipped ones are {', '.join(shipped)}"
    )


def _place_of(key: object) -> tuple[str, ...]:
    place = tuple(part.strip() for part in key.split(".")) if isinstance(key, str) else ("",)
    if not all(place) or len(place) > MAX_NESTING:
        raise InkError(f"override: {show(key)} is not a key such as seed or validation.games")
    return place


def _overridden(table: dict[str, Any], place: tuple[str, ...], value: object) -> dict[str, Any]:
    """A copy with `value` at `place`, and without what that value rules out."""
    table = _with_value(table, place, value)
    if place[0] in _OTHER_BUDGET and value is not None:
        table.pop(_OTHER_BUDGET[place[0]], None)
    if place == ("players",) and value != 1:
        table |= {"levels": [], "curriculum": []}
        table = _with_value(table, ("validation", "levels"), [])
    return table


def _with_value(table: object, place: tuple[str, ...], value: object) -> dict[str, Any]:
    entries = dict(table) if isinstance(table, Mapping) else {}
    key, rest = place[0], place[1:]
    return entries | {key: _with_value(entries.get(key), rest, value) if rest else value}


def _overlaps(place: Place, others: list[tuple[str, ...]]) -> bool:
    return any(place[: len(other)] == other[: len(place)] for other in others)
