"""The solo environments, by their Gymnasium ids. One seed gives one deal in all of them."""

from typing import NamedTuple

from ink_env._checks.messages import show, suggest
from ink_env.errors import InkError

SOLO = "InkSolo-v0"


class Task(NamedTuple):
    encoding: str
    bottles: int | None = None  # to place, in a task that is smaller than the real game


TASKS = {
    "InkDraft-v0": Task("draft"),
    "InkMini-v0": Task("grid", bottles=4),
    "InkGrid-v0": Task("grid"),
    SOLO: Task("flat"),
}


def is_reduced(env: str) -> bool:
    """Whether the learner does less than play the real game, so that its results must stand apart."""
    return TASKS[env].bottles is not None or TASKS[env].encoding == "draft"


def task_id(text: object) -> str:
    """The id that `text` names, in any letter case and with or without "ink_env:"."""
    ids = {name.lower(): name for name in TASKS}
    word = text.strip().lower().removeprefix("ink_env:") if isinstance(text, str) else ""
    if word not in ids:
        hint = suggest(word, ids)
        raise InkError(f"unknown environment {show(text)}{hint}; the environments are {', '.join(TASKS)}")
    return ids[word]
