"""The five levels of the solo game."""

from ink_env.checks.messages import show, suggest
from ink_env.errors import InkError

# The turns that the player and Sumi each get.
LEVELS: dict[str, int] = {
    "principiante": 14,
    "novel": 13,
    "experimentado": 12,
    "experto": 11,
    "maestro": 10,
}
ALIASES: dict[str, str] = dict(
    zip(("beginner", "novice", "experienced", "expert", "master"), LEVELS, strict=True)
)


def level_name(text: object) -> str:
    """The Spanish name of a level given in Spanish or English, in any letter case."""
    word = text.strip().lower() if isinstance(text, str) else ""
    name = ALIASES.get(word, word)
    if name not in LEVELS:
        levels = ", ".join(f"{spanish} ({english})" for english, spanish in ALIASES.items())
        hint = suggest(text, [*LEVELS, *ALIASES])
        raise InkError(f"unknown level {show(text)}{hint}; the levels are {levels}")
    return name
