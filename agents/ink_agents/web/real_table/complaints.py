"""The engine's complaints about a position, in the words of someone who looks at a table."""

import re
from collections.abc import Sequence

from ink_env.positions.pieces import read_square

_FIELD = re.compile(r"(?:seats\[0\]\.)?([a-z_]+)(?:\[(\d+)\]|\.(\w+))?: ")
_LABELS = {
    "painting": "Your painting",
    "wheel": "The wheel",
    "reserved": "Reserved tiles",
    "cards": "Bonuses",
    "deal": "The set-up",
    "sumi": "Sumi",
    "inkwell": "Your quill",
    "x_unseen": "Sumi's cards",
    "xx_unseen": "Tokens drawn",
    "phase": "The game",
}
_REWORDINGS = {
    r"(?:position|record): ": "",
    r"\d+ mistakes\n\s*": "",
    r"tile '[^']*': ": "",
    r", unlike '[^']*'": "",
    r" \(marked \*\)": "",
    r' \("bag": \[\]\)': "",
    r"marked x": "under tokens",
    r"are in the paintings or in hand": "lie in your painting, so enter at least that many",
}


def at_the_table(message: str, places: Sequence[str]) -> str:
    """`message` without field names or coordinates. `places` are those of the tiles of the painting."""
    for pattern, replacement in _REWORDINGS.items():
        message = re.sub(pattern, replacement, message)
    lines = [_labelled(line.strip(), places) for line in message.splitlines()]
    return re.sub(r"-?\d+,-?\d+", lambda found: _counted(found[0], places), "\n".join(lines))


def _labelled(line: str, places: Sequence[str]) -> str:
    if not (found := _FIELD.match(line)):
        return line
    field, index, _ = found.groups()
    label = _LABELS.get(field, field.replace("_", " ").capitalize())
    if index and field == "painting":
        label = f"The tile at {places[int(index)]} of your painting"
    elif index and field in ("wheel", "reserved"):
        label = f"{'The tile at quill' if field == 'wheel' else 'Reserved tile'} {int(index) + 1}"
    return f"{label}: {line[found.end() :]}"


def _counted(place: str, places: Sequence[str]) -> str:
    """A person counts rows and columns of cells from the top left, and from 1."""
    (row, column), corners = read_square(place), [read_square(each) for each in (place, *places)]
    top, left = map(min, zip(*corners, strict=True))
    return f"row {row - top + 1}, column {column - left + 1}"
