"""Stream the objects of a JSON Lines file, in bounded memory."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any, NoReturn

from ink_env.checks.messages import show
from ink_env.errors import InkError
from ink_env.limits import MAX_NESTING, MAX_RECORD_CHARACTERS
from ink_env.storage.files import NOT_TEXT, UNREADABLE, AnyPath, open_text

_ALL_BUT_BRACKETS = re.compile(r'(?:"(?:[^"\\]++|\\.)*+"?|[^"\[\]{}]++)++')
_CUT_OFF = "the record is cut off, or lacks a closing quote or bracket"


def read_objects(path: AnyPath, *, growing: bool = False) -> Iterator[tuple[int, dict[str, Any]]]:
    """Yield (line number, object) for each record of the file `path`. A broken one raises `InkError`.

    Blank lines are skipped. If the first record is spread over several lines, any may be.
    With `growing`, which is off by default, a broken last line is taken as unfinished, and left out.
    """
    for line, text, closed in _texts(path):
        try:
            value = _decode(text, line, closed)
        except InkError as error:
            if growing and not text.endswith("\n"):
                return
            raise InkError(f"{path}, line {line}: {error}") from None
        yield line, value


def _texts(path: AnyPath) -> Iterator[tuple[int, str, bool]]:
    """For each record: the line on which it begins, its text, and whether its brackets are closed."""
    lines: list[str] = []
    number = first = size = depth = 0
    one_a_line: bool | None = None
    with open_text(path) as stream:
        while line := stream.readline(MAX_RECORD_CHARACTERS + 1):
            number += 1
            size += len(line)
            if not lines:
                first = number
            if size > MAX_RECORD_CHARACTERS:
                cause = f"a record is limited to {MAX_RECORD_CHARACTERS:,} characters"
                raise InkError(f"{path}, line {first}: {NOT_TEXT if UNREADABLE in line else cause}")
            line = line.lstrip("\ufeff")  # files that were joined have a byte-order mark on later lines
            if not lines and not line.strip():
                size = 0
                continue
            if lines and line.startswith('{"format"'):
                break  # the next record begins, so this one was cut off
            lines.append(line)
            for bracket in _ALL_BUT_BRACKETS.sub("", line):
                depth += 1 if bracket in "[{" else -1
                if depth > MAX_NESTING:
                    raise InkError(f"{path}, line {number}: nesting is limited to {MAX_NESTING} levels")
            if one_a_line is None:
                one_a_line = depth <= 0
            if depth <= 0 or one_a_line:
                yield first, "".join(lines), depth <= 0
                lines, size, depth = [], 0, 0
    if lines:
        yield first, "".join(lines), False


def _decode(text: str, first_line: int, closed: bool) -> dict[str, Any]:
    text = text.rstrip()
    if text == UNREADABLE or (not closed and text.endswith(UNREADABLE)):
        raise InkError(_CUT_OFF)  # in the middle of a character
    if UNREADABLE in text:
        raise InkError(NOT_TEXT)
    try:
        value = json.loads(text, object_pairs_hook=_object, parse_constant=_constant)
    except json.JSONDecodeError as error:
        if not closed and "\n" not in text[error.pos :]:
            raise InkError(_CUT_OFF) from None
        place = f"line {first_line + error.lineno - 1}, column {error.colno}"
        raise InkError(f"not valid JSON: {error.msg.removesuffix(' at')} at {place}") from None
    except InkError:
        raise
    except ValueError:
        raise InkError("a number has too many digits") from None
    if not isinstance(value, dict):
        raise InkError(f"expected one JSON object on each line, not {show(value)}")
    return value


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    value = dict(pairs)
    if len(value) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise InkError(f"the key {show(key)} is given twice")
    return value


def _constant(name: str) -> NoReturn:
    raise InkError(f"not valid JSON: {name} is not a number")
