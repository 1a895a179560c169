"""The solo environments, by their Gymnasium ids. One seed gives one deal in all of them."""

from typing import Any

from ink_env.checks.messages import show, suggest
from ink_env.errors import InkError

DRAFT, MINI, GRID, SOLO = "InkDraft-v0", "InkMini-v0", "InkGrid-v0", "InkSolo-v0"
TEXT = "InkText-v0"
TABLE = "ink_table_v0"  # PettingZoo knows the game for several players by this id.

# The options of a task that each id stands for. These are the environments of arrays.
ENVS: dict[str, dict[str, Any]] = {
    DRAFT: {"encoding": "draft"},
    MINI: {"encoding": "grid", "bottles": 4},
    GRID: {"encoding": "grid"},
    SOLO: {"encoding": "flat"},
}
TASKS = ENVS | {TEXT: {"encoding": "text"}}


def envs_with(encoding: str) -> list[str]:
    return [env for env, options in ENVS.items() if options["encoding"] == encoding]


def task_id(text: object) -> str:
    """The id that `text` names, in any letter case and with or without "ink_env:"."""
    ids = {name.lower(): name for name in TASKS}
    word = text.strip().lower().removeprefix("ink_env:") if isinstance(text, str) else ""
    if word not in ids:
        hint = suggest(word, ids)
        raise InkError(f"unknown environment {show(text)}{hint}; the environments are {', '.join(TASKS)}")
    return ids[word]


def env_id(text: object) -> str:
    """As `task_id`, for a caller that needs arrays."""
    if (found := task_id(text)) == TEXT:
        raise InkError(f"this needs observations that are arrays, and those of {TEXT} are texts")
    return found
