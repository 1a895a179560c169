"""The solo environments, by their Gymnasium ids. One seed gives one deal in all of them."""

from typing import Any

from ink_env.checks.messages import show, suggest
from ink_env.errors import InkError

DRAFT, MINI, GRID, SOLO = "InkDraft-v0", "InkMini-v0", "InkGrid-v0", "InkSolo-v0"

# The options of a task that each id stands for.
ENVS: dict[str, dict[str, Any]] = {
    DRAFT: {"encoding": "draft"},
    MINI: {"encoding": "grid", "bottles": 4},
    GRID: {"encoding": "grid"},
    SOLO: {"encoding": "flat"},
}


def envs_with(encoding: str) -> list[str]:
    return [env for env, options in ENVS.items() if options["encoding"] == encoding]


def env_id(text: object) -> str:
    """The id that `text` names, in any letter case and with or without "ink_env:"."""
    ids = {name.lower(): name for name in ENVS}
    word = text.strip().lower().removeprefix("ink_env:") if isinstance(text, str) else ""
    if word not in ids:
        hint = suggest(word, ids)
        raise InkError(f"unknown environment {show(text)}{hint}; the environments are {', '.join(ENVS)}")
    return ids[word]
