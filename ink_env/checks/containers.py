"""Lists and tables as users' libraries hand them in, such as those of Hydra, NumPy and pandas."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeGuard

from ink_env.checks.numbers import plain
from ink_env.limits import MAX_FILE_BYTES, MAX_NESTING


def is_list(value: object) -> TypeGuard[Sequence[Any]]:
    """Whether `value` is any sequence or array. Text is one value."""
    if isinstance(value, str | bytes | bytearray | type):
        return False
    return isinstance(value, Sequence) or (hasattr(value, "__len__") and getattr(value, "ndim", 0) > 0)


def as_list(value: Any) -> Any:
    """`value` if it is any sequence or array, and else a list of just that one."""
    return value if is_list(value) else [value]


def plain_data(value: Any, depth: int = MAX_NESTING) -> Any:
    """`value` in Python's own dicts, lists and numbers.

    What is longer or deeper than a file could hold is left as it is, for the caller's checks to refuse.
    """
    if depth and isinstance(value, Mapping):
        return {plain(key): plain_data(each, depth - 1) for key, each in value.items()}
    if depth and is_list(value) and len(value) <= MAX_FILE_BYTES:
        return [plain_data(each, depth - 1) for each in value]
    return str(value) if isinstance(value, str) and type(value).__module__ == "numpy" else plain(value)
