"""Overrides: values that replace those of a config, by dotted key."""

from collections.abc import Mapping
from typing import Any

from ink_agents.training.config.schema import OTHER_BUDGET, as_path
from ink_env.checks.containers import plain_data
from ink_env.checks.messages import show
from ink_env.checks.numbers import as_integer
from ink_env.errors import InkError
from ink_env.limits import MAX_NESTING


def dotted(table: Mapping[Any, Any], above: tuple[str, ...] = ()) -> dict[str, Any]:
    """`{"value": {"reuse": 2}}` as `{"value.reuse": 2}`."""
    flat: dict[str, Any] = {}
    for key, value in table.items():
        place = above + (tuple(part.strip() for part in key.split(".")) if isinstance(key, str) else ("",))
        if not all(place) or len(place) > MAX_NESTING:
            raise InkError(f"override: {show(key)} is not a key such as seed or validation.games")
        if isinstance(value, Mapping) and value:
            flat |= dotted(value, place)
        else:
            value = plain_data(value)
            flat[".".join(place)] = [*map(as_path, value)] if isinstance(value, list) else as_path(value)
    return flat


def merged(earlier: Mapping[str, Any], later: Mapping[str, Any]) -> dict[str, Any]:
    """Dotted overrides, where a later budget also replaces one of the other kind."""
    replaced = {*later, *(other for key, other in OTHER_BUDGET.items() if later.get(key) is not None)}
    return {key: value for key, value in earlier.items() if key not in replaced} | dict(later)


def overridden(table: dict[str, Any], overrides: Mapping[str, Any]) -> dict[str, Any]:
    """A copy with the dotted `overrides`, and without what they rule out of the table's own values."""
    table = merged(table, {key: overrides[key] for key in OTHER_BUDGET if key in overrides})
    if as_integer(overrides.get("players", 1)) != 1:
        table = _with_value(table | {"levels": [], "curriculum": []}, ["validation", "levels"], [])
    if overrides.get("bc.records"):
        table = {key: value for key, value in table.items() if key != "teacher"}
    for key, value in overrides.items():
        table = _with_value(table, key.split("."), value)
    return table


def _with_value(table: object, place: list[str], value: object) -> Any:
    if not place and not isinstance(value, Mapping):
        return value
    entries = dict(table) if isinstance(table, Mapping) else {}
    return entries | {place[0]: _with_value(entries.get(place[0]), place[1:], value)} if place else entries
