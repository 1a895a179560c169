"""What the pydantic models of stored tables share. Import it late, since pydantic is slow to import."""

from collections.abc import Callable, Mapping
from typing import Any, TypeVar, get_args

from pydantic import (
    BaseModel,
    BeforeValidator,
    PlainValidator,
    ValidationError,
    ValidationInfo,
    model_validator,
)

from ink_env.checks.containers import is_list
from ink_env.checks.messages import show, suggest_or_list
from ink_env.checks.numbers import whole_number, without_point
from ink_env.errors import InkError
from ink_env.limits import MAX_TEXT
from ink_env.storage.problems import MAX_LISTED, Problem, report
from ink_env.storage.toml_text import Place, lines_of_values

Model = TypeVar("Model", bound=BaseModel)


class Table(BaseModel, extra="forbid"):
    """A table in which an unknown key is a problem."""

    @model_validator(mode="before")
    @classmethod
    def _is_small(cls, table: object) -> object:
        return small_table(table)


def validated(model: type[Model], table: object, source: str, toml: str = "") -> Model:
    """Return `table` as a `model`, or raise one `InkError` that names `source` and lists every problem.

    Given the `toml` text that the table came from, the error also has the line of each problem.
    """
    try:
        return model.model_validate(table, context={})
    except ValidationError as error:
        causes: dict[Place, str] = {}
        for details in error.errors(include_url=False):
            causes.setdefault(*_problem(model, details))  # beside a faulty key, its value is no news
    if causes.get(("format",), "missing") != "missing":
        causes = {("format",): causes["format",]}  # the other fields of another format mean nothing to us
    raise report(list(causes.items()), source, lines_of_values(toml))


def _problem(model: Any, details: Mapping[str, Any]) -> Problem:
    place = tuple(step for step in details["loc"] if step != "[key]")
    if details["type"] == "extra_forbidden":
        for key in (step for step in place[:-1] if isinstance(step, str)):
            annotation = model.model_fields[key].annotation
            model = (get_args(annotation) or [annotation])[0]
        return place, f"unknown key{suggest_or_list(place[-1], model.model_fields, 'keys')}"
    if details["type"] == "missing":
        return place, "missing"
    return place, str(details.get("ctx", {}).get("error", details["msg"]))


def between(low: int, high: int) -> PlainValidator:
    """Return a validator for a whole number from `low` to `high`, both included."""
    return PlainValidator(lambda value: number_between(value, low, high))


def number_between(value: object, low: int, high: int) -> int:
    """Return `value` as a whole number from `low` to `high`, or raise `InkError`. 3.0 counts as 3."""
    return whole_number(without_point(value), "", low, high)


def sized(low: int, high: int) -> BeforeValidator:
    """Return a validator for a list of `low` to `high` items."""
    return BeforeValidator(lambda values: list_of_length(values, low, high))


def list_of_length(values: Any, low: int, high: int) -> object:
    """Return `values` if it is a list of `low` to `high` items, and else raise `InkError`."""
    if not is_list(values):
        raise InkError(f"must be a list, not {show(values)}")
    if not low <= len(values) <= high:
        wanted = f"{low:,}" if low == high else f"{low:,} to {high:,}"
        raise InkError(f"the list's length must be {wanted}, not {len(values):,}")
    return list(values)


def small_table(table: object) -> dict[str, Any]:
    """Return `table` with its keys as text. Raises `InkError` if it is no table, or has over 1,000 keys."""
    if not isinstance(table, Mapping):
        raise InkError(f"must be a table of keys and values, not {show(table)}")
    if len(table) > MAX_LISTED:
        raise InkError(f"has more than {MAX_LISTED:,} keys")
    return {key if isinstance(key, str) else show(key): value for key, value in table.items()}


def once(parse: Callable[[Any], object], across_fields: bool = False) -> PlainValidator:
    """Return a validator that reads a value with `parse`, and refuses one that its field has had before.

    With `across_fields`, which is off by default, all the fields that have this validator count as one.
    """

    def parse_new(value: object, info: ValidationInfo) -> object:
        item, seen = (
            parse(value),
            noted(info).setdefault((parse_new, across_fields or info.field_name), set()),
        )
        if item in seen:
            raise InkError(f"{show(value)} is given twice")
        seen.add(item)
        return item

    return PlainValidator(parse_new)


def noted(info: ValidationInfo) -> Any:
    """Return the dict, in pydantic's `info`, in which the validators of a table leave notes for others."""
    return info.context


def short_text(value: object) -> str:
    """Return `value` if it is text of at most `MAX_TEXT` characters, and else raise `InkError`."""
    if not isinstance(value, str) or len(value) > MAX_TEXT:
        raise InkError(f"must be text of at most {MAX_TEXT} characters, not {show(value)}")
    return value
