"""What `tomllib` does not tell: how deep a text nests, and on which line each value stands."""

import re
import tomllib
from collections.abc import Iterator

from ink_env.errors import InkError
from ink_env.limits import MAX_NESTING

Place = tuple[str | int, ...]  # the keys and list indices that lead to a value

# Closing quotes are optional, so that broken text is still scanned in one pass.
_TOKEN = re.compile(
    r"""
      \#[^\n]*
    | \"{3} (?:[^"\\] | \\. | "(?!""))*+ "{0,5}
    | '{3} (?:[^'] | '(?!''))*+ '{0,5}
    | " (?:[^"\\\n] | \\.)*+ "?
    | ' [^'\n]*+ '?
    | [\[\]{}=,.\n]
    | [^\[\]{}=,.\#"'\s]+
    """,
    re.VERBOSE | re.DOTALL,
)


def check_nesting(text: str, source: str) -> None:
    """Raise an `InkError` that names `source` if `text` is nested too deeply.

    Deep brackets overflow the stack of `tomllib`, and long dotted keys stall it.
    """
    depth = dots = 0
    for line, token in _tokens(text):
        depth = max(0, depth + (token in "[{") - (token in "]}"))
        dots = 0 if token in "=,\n" else dots + (token == ".")
        if depth > MAX_NESTING or dots >= MAX_NESTING:
            raise InkError(f"{source}, line {line}: nesting is limited to {MAX_NESTING} levels")


def explain(error: tomllib.TOMLDecodeError, text: str) -> str:
    """Return the parser's `error` about `text`, with the likely cause where its own words would not help."""
    complaint = str(error)
    place = re.search(r"\(at line (\d+), column \d+\)$", complaint)
    line = text.split("\n")[int(place[1]) - 1] if place else ""
    hint = ""
    if re.search("[\u201c\u201d\u2018\u2019]", line):
        hint = '; write straight quotes ("), not curly ones'
    elif re.search(r"[^\S \t]", line):
        hint = "; the line has a special space, such as a no-break space"
    elif complaint.startswith("Unclosed array"):
        hint = "; is a comma or a ] missing before it?"
    elif complaint.startswith("Cannot overwrite"):
        hint = "; the key is given twice"
    if len(complaint) > 200:
        complaint = f"{complaint[:100]}...{complaint[-60:]}"
    return f"not valid TOML: {complaint}{hint}"


def lines_of_values(text: str) -> dict[Place, int]:
    """Return the line on which each table and value of the valid TOML `text` begins."""
    lines: dict[Place, int] = {}
    table: Place = ()
    enclosing: list[tuple[str, Place]] = []  # each open bracket, with its table or its array's current item
    awaited: Place | None = None  # the value that the next token begins
    words: list[str] = []
    header_brackets = 0  # two in the header of an array of tables
    latest: dict[Place, int] = {}  # for each array of tables, the index of its last one so far
    for line, token in _tokens(text):
        if token == "\n":
            if header_brackets:
                table = _open_table(words, header_brackets == 2, latest)
                for length in range(len(table)):
                    lines.setdefault(table[: length + 1], line)
            words, header_brackets = [], 0
        elif token in "]}":
            del enclosing[-1:]
            awaited = None
        elif awaited is not None:
            lines[awaited] = line
            if token in "[{":
                enclosing.append((token, (*awaited, 0) if token == "[" else awaited))
            awaited = enclosing[-1][1] if token == "[" else None
            words = []
        elif token == "[":
            header_brackets += 1
        elif token == "=":
            awaited = (*(enclosing[-1][1] if enclosing else table), *words)
        elif token == ",":
            bracket, item = enclosing[-1]
            if bracket == "[":
                awaited = (*item[:-1], int(item[-1]) + 1)
                enclosing[-1] = bracket, awaited
            words = []
        elif token != ".":
            words.append(token.strip("\"'"))
    return lines


def _open_table(header: list[str], appends: bool, latest: dict[Place, int]) -> Place:
    place: Place = ()
    for depth, word in enumerate(header, 1):
        place = (*place, word)
        if appends and depth == len(header):
            latest[place] = latest.get(place, -1) + 1
        if place in latest:
            place = (*place, latest[place])
    return place


def _tokens(text: str) -> Iterator[tuple[int, str]]:
    line = 1
    for match in _TOKEN.finditer(text + "\n"):
        token = match[0]
        if not token.startswith("#"):
            yield line, token
        line += token.count("\n")
