"""The problems in a table, each with its place, and the one error that lists them."""

from collections.abc import Mapping, Sequence

from ink_env.checks.messages import show
from ink_env.errors import InkError
from ink_env.storage.toml_text import Place

Problem = tuple[Place, str]
MAX_LISTED = 1000  # more than a components file has fields


def report(problems: Sequence[Problem], source: str, lines: Mapping[Place, int] | None = None) -> InkError:
    """Return one error that lists the `problems` of the table named `source`.

    `lines` has the line of each place. If it is given, the problems are listed in the order of the file.
    """
    found = [(_line(place, lines or {}), _path(place), why) for place, why in problems]
    found.sort(key=lambda problem: problem[0])
    told = [f"line {n}, {path}: {why}" if n else f"{path}: {why}" for n, path, why in found]
    if len(told) == 1:
        return InkError(f"{source}: {told[0]}")
    shown = told if len(told) <= MAX_LISTED else [*told[:MAX_LISTED], "..."]
    return InkError("\n  ".join([f"{source}: {len(told):,} mistakes", *shown]))


def _line(place: Place, lines: Mapping[Place, int]) -> int:
    """The line of a value, or else of the nearest thing that holds it; 0 if there is none."""
    return next((lines[place[:n]] for n in range(len(place), 0, -1) if place[:n] in lines), 0)


def _path(place: Place) -> str:
    path = ""
    for step in place:
        if isinstance(step, int):
            path += f"[{step}]"
        else:
            path += f".{step if step.isprintable() and 0 < len(step) < 40 else show(step)}"
    return path.removeprefix(".") or "top level"
