"""Check the fields of a components table or a record, and gather every mistake with its place."""

from collections.abc import Callable, Collection, Mapping
from typing import Any, TypeVar

from ink_env._checks.messages import show, suggest_or_list
from ink_env._checks.numbers import as_integer, plain, whole_number
from ink_env._io.toml_text import Place
from ink_env.errors import InkError
from ink_env.limits import MAX_TEXT
from ink_env.pieces import COLOURS

T = TypeVar("T")

MAX_LISTED = 1000  # more than a components file has fields


class Fields:
    """A table being read. A faulty field adds to `mistakes` and reads as None or as empty."""

    def __init__(
        self,
        table: Mapping[Any, Any],
        place: Place = (),
        mistakes: list[tuple[Place, str]] | None = None,
    ) -> None:
        self.table = table
        self.place = place
        self.mistakes = [] if mistakes is None else mistakes

    def note(self, cause: str, *place: str | int) -> None:
        self.mistakes.append(((*self.place, *place), cause))

    def sound(self, key: str) -> bool:
        """Whether no mistake has been found under `key`, so that it can be checked further."""
        within = (*self.place, key)
        return all(place[: len(within)] != within for place, _ in self.mistakes)

    def attempt(self, parse: Callable[[Any], T], value: object, *place: str | int) -> T | None:
        try:
            return parse(value)
        except InkError as error:
            self.note(str(error), *place)
            return None

    def get(self, key: str, parse: Callable[[Any], T]) -> T | None:
        if key not in self.table:
            self.note("missing", key)
            return None
        return self.attempt(parse, self.table[key], key)

    def count(self, key: str, low: int, high: int) -> int:
        return self.get(key, number_from(low, high)) or 0

    def items(self, key: str, parse: Callable[[Any], T], low: int, high: int) -> tuple[T, ...]:
        """The sound items of a list that must have `low` to `high` of them."""
        values = self.get(key, _list)
        if values is None:
            return ()
        if not low <= len(values) <= high:
            wanted = f"{low:,}" if low == high else f"{low:,} to {high:,}"
            self.note(f"the list's length must be {wanted}, not {len(values):,}", key)
        if len(values) > max(high, MAX_LISTED):
            return ()
        parsed = [self.attempt(parse, value, key, index) for index, value in enumerate(values)]
        return tuple(item for item in parsed if item is not None)

    def distinct(self, key: str, parse: Callable[[Any], T], low: int, high: int) -> tuple[T, ...]:
        """Like `items`, for a list in which nothing may repeat."""
        return self.items(key, once(parse), low, high)

    def within(self, key: str) -> "Fields | None":
        table = self.get(key, _table)
        return None if table is None else Fields(table, (*self.place, key), self.mistakes)

    def keys(self) -> list[Any]:
        """The table's keys, cut short where there are absurdly many."""
        if len(self.table) > MAX_LISTED:
            self.note(f"has more than {MAX_LISTED:,} keys")
        return list(self.table)[:MAX_LISTED]

    def allow_only(self, known: Collection[str]) -> None:
        for key in self.keys():
            if key not in known:
                self.note(f"unknown key{suggest_or_list(key, known, 'keys')}", key_text(key))

    def report(self, source: str, lines: Mapping[Place, int] | None = None) -> InkError:
        """One error that lists the mistakes, in the order of the file if `lines` is given."""
        found = [(_line(place, lines or {}), _path(place), why) for place, why in self.mistakes]
        found.sort(key=lambda mistake: mistake[0])
        told = [f"line {n}, {path}: {why}" if n else f"{path}: {why}" for n, path, why in found]
        if len(told) == 1:
            return InkError(f"{source}: {told[0]}")
        shown = told if len(told) <= MAX_LISTED else [*told[:MAX_LISTED], "..."]
        return InkError("\n  ".join([f"{source}: {len(told):,} mistakes", *shown]))


def number_from(low: int, high: int) -> Callable[[object], int]:
    return lambda value: whole_number(without_point(value), "", low, high)


def version(newest: int) -> Callable[[object], int]:
    """Accepts the formats from 1 to `newest`."""

    def parse(value: object) -> int:
        number = as_integer(without_point(value))
        readable = "1" if newest == 1 else f"1 to {newest}"
        if number is None:
            raise InkError(f"must be the number {readable}, not {show(value)}")
        if not 1 <= number <= newest:
            hint = "; upgrade ink-env" if number > newest else ""
            raise InkError(f"this release reads format {readable}, not {show(value)}{hint}")
        return number

    return parse


def once(parse: Callable[[Any], T]) -> Callable[[Any], T]:
    """`parse`, made to refuse a value that it has seen before."""
    seen: set[T] = set()

    def parse_new(value: object) -> T:
        item = parse(value)
        if item in seen:
            raise InkError(f"{show(value)} is given twice")
        seen.add(item)
        return item

    return parse_new


def short_text(value: object) -> str:
    if not isinstance(value, str) or len(value) > MAX_TEXT:
        raise InkError(f"must be text of at most {MAX_TEXT} characters, not {show(value)}")
    return value


def colour_letters(value: object, count: int) -> str:
    """`count` colour letters, in capitals and without spaces."""
    letters = "".join(short_text(value).split()).upper()
    if len(letters) != count or not set(letters) <= set(COLOURS):
        raise InkError(f"must be {count} of the letters {COLOURS}, not {show(value)}")
    return letters


def palette(value: object) -> str:
    """A palette card's two colours, in the order PBGYR."""
    letters = colour_letters(value, 2)
    if letters[0] == letters[1]:
        raise InkError(f"a palette card has two different colours, not {show(value)}")
    return "".join(sorted(letters, key=COLOURS.index))


def key_text(key: object) -> str:
    return key if isinstance(key, str) else show(key)


def without_point(value: object) -> object:
    """Data frames write 3 as 3.0. A float of 2**53 or more may have lost digits, so it stays one."""
    value = plain(value)
    return int(value) if isinstance(value, float) and value.is_integer() and abs(value) < 2**53 else value


def _list(value: object) -> list[Any] | tuple[Any, ...]:
    if not isinstance(value, list | tuple):
        raise InkError(f"must be a list, not {show(value)}")
    return value


def _table(value: object) -> Mapping[Any, Any]:
    if not isinstance(value, Mapping):
        raise InkError(f"must be a table of keys and values, not {show(value)}")
    return value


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
