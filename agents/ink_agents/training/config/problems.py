"""pydantic's findings about a config, in the words of our other readers."""

import difflib
from collections.abc import Iterator
from typing import get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from ink_agents.registry import ALGORITHMS
from ink_agents.training.config.schema import Config, Conflict
from ink_env.checks.messages import show, suggest
from ink_env.limits import MAX_TEXT
from ink_env.storage.problems import MAX_LISTED
from ink_env.storage.toml_text import Place

_WANTED = {
    "bool_type": "true or false",
    "int_type": "a whole number",
    "float_type": "a number",
    "string_type": "text",
    "list_type": "a list",
    "model_type": "a table of keys and values",
}


def problems_in(error: ValidationError, model: type[Config], algorithm: object) -> list[tuple[Place, str]]:
    return [_problem(details, model, algorithm) for details in error.errors(include_url=False)[:MAX_LISTED]]


def _problem(details: ErrorDetails, model: type[Config], algorithm: object) -> tuple[Place, str]:
    place, kind, value = details["loc"], details["type"], details["input"]
    cause = details.get("ctx", {}).get("error")
    if isinstance(cause, Conflict):
        return (*place, *cause.place), str(cause)
    if cause is not None:
        return place, str(cause)
    if kind == "extra_forbidden":
        return place, f"unknown key{_hint(place, model, algorithm)}"
    if kind == "missing":
        return place, "missing"
    if kind in ("too_long", "too_short"):
        return place, details["msg"].replace("List should", "must").replace(" after validation", "")
    wanted = f"must be {_WANTED[kind]}" if kind in _WANTED else details["msg"].replace("Input should", "must")
    return place, f"{wanted}, not {show(value)}"


def _hint(place: Place, model: type[Config], algorithm: object) -> str:
    """A close key of the same table, else one of another table, else all the keys of this one."""
    *table, key = (step for step in place if isinstance(step, str))
    unused = set(ALGORITHMS) - {str(algorithm).strip().lower()}
    paths = list(_keys(model))
    siblings = [path[-1] for path in paths if list(path[:-1]) == table]
    if len(unused) < len(ALGORITHMS) or model.own_learner:
        paths = [path for path in paths if path[0] not in unused]
    homes = {path[-1]: path for path in reversed(paths)}
    if key not in homes and (hint := suggest(key, siblings)):
        return hint
    # A slip in the name and in the table too is unlikely, so here the name must be nearly right.
    for close in difflib.get_close_matches(key[:MAX_TEXT].lower(), homes, n=1, cutoff=0.85):
        where = "" if len(homes[close]) > 1 else ", above the tables"
        return f" (did you mean {'.'.join(homes[close])!r}{where}?)"
    return f"; the keys are {', '.join(siblings)}"


def _keys(model: type[BaseModel]) -> Iterator[tuple[str, ...]]:
    for name, field in model.model_fields.items():
        yield (name,)
        for inner in (field.annotation, *get_args(field.annotation)):
            if isinstance(inner, type) and issubclass(inner, BaseModel):
                yield from ((name, *path) for path in _keys(inner))
