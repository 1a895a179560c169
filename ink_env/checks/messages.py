"""Wording that error messages share."""

import difflib
import reprlib
from collections.abc import Iterable

from ink_env.limits import MAX_TEXT

_LIKENESS = 0.7  # admits one slip in a word of four letters, and not two in a word of five
_SHORT = reprlib.Repr()
_SHORT.maxlevel = 2
_SHORT.maxstring = _SHORT.maxother = 60


def show(value: object) -> str:
    """A user's value, quoted and cut short, with control characters escaped."""
    try:
        return _SHORT.repr(value)
    except ValueError:  # Python refuses to print an integer of thousands of digits
        return "a huge number"


def suggest(word: object, choices: Iterable[str]) -> str:
    """The text " (did you mean 'x'?)" if one of the choices is close to the word, else ""."""
    if not isinstance(word, str):
        return ""
    close = difflib.get_close_matches(word[:MAX_TEXT].strip().lower(), list(choices), 1, _LIKENESS)
    return f" (did you mean {close[0]!r}?)" if close else ""


def suggest_or_list(word: object, choices: Iterable[str], plural: str) -> str:
    """What `suggest` gives or, where nothing is close, the text "; the `plural` are a, b, c"."""
    choices = list(choices)
    return suggest(word, choices) or f"; the {plural} are {', '.join(choices)}"
