"""Checks on the numbers and arrays that users hand in. Nothing reaches a kernel without one."""

import contextlib
import math
import numbers
import operator
import sys
from collections.abc import Callable
from decimal import Decimal
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ink_env.checks.messages import show
from ink_env.errors import InkError


def plain(value: Any) -> Any:
    """Python's own number or list for one of NumPy, torch or the like. Anything else is left as it is."""
    if hasattr(value, "ndim") and hasattr(value, "tolist") and not isinstance(value, type):
        value = value.tolist()
    if type(value) in (bool, int, float):
        return value
    if isinstance(value, numbers.Integral):
        return int(value)
    if isinstance(value, numbers.Real | Decimal):
        with contextlib.suppress(OverflowError, ValueError):
            return float(value)
    return value


def as_integer(value: Any) -> int | None:
    """`value`, if it is an integer to Python, NumPy or torch. True and False are not."""
    if getattr(value, "ndim", None) == 0:
        value = value.item()
    try:
        return None if isinstance(value, bool) else operator.index(value)
    except TypeError:
        return None


def real_number(
    value: object, what: str, low: float, high: float = math.inf, *, above: bool = False
) -> float:
    """`value`, if it is a finite number from `low`, or `above` it, to `high`. True and False are not."""
    number = plain(value)
    sound = type(number) in (int, float) and abs(number) <= sys.float_info.max
    if not sound or not low <= number <= high or (above and number == low):
        if high == math.inf:
            wanted = f"above {low:g}" if above else f"of at least {low:g}"
        else:
            wanted = f"above {low:g} and at most {high:g}" if above else f"from {low:g} to {high:g}"
        raise InkError(f"{what} must be a number {wanted}, not {show(value)}")
    return float(number)


def whole_number(value: object, what: str, low: int, high: int) -> int:
    """`value`, if it is an integer from `low` to `high`. `what` names it in the error."""
    number = as_integer(value)
    if number is None or not low <= number <= high:
        raise InkError(f"{what} must be a whole number from {low} to {high}, not {show(value)}".lstrip())
    return number


def as_array(values: ArrayLike, what: str) -> np.ndarray:
    if hasattr(values, "detach"):  # a tensor, perhaps on another device
        values = values.detach().cpu()
    try:
        return np.asarray(values)
    except (ValueError, TypeError) as error:
        raise InkError(f"{what} must be an array of whole numbers: {error}") from None


def whole_numbers(values: ArrayLike, count: int | None, what: str) -> NDArray[np.int64]:
    """`count` integers (any number if None), as the writable, contiguous int64 that kernels take."""
    array = as_array(values, what)
    if array.dtype.kind not in "iu" and array.size:
        raise InkError(f"{what} must be whole numbers, not {array.dtype}")
    if array.ndim != 1 or (count is not None and len(array) != count):
        raise InkError(f"{what} must have shape ({'n' if count is None else count},), not {array.shape}")
    return array.astype(np.int64, order="C")


def numbers_below(values: ArrayLike, count: int | None, bound: int, what: str) -> NDArray[np.int64]:
    """Like `whole_numbers`, and each in [0, bound)."""
    array = whole_numbers(values, count, what)
    if array.size and array.view(np.uint64).max() >= bound:
        index = int(np.argmax(array.view(np.uint64) >= bound))
        raise InkError(
            f"{what} must be from 0 to {bound - 1}, and entry {index} is {np.asarray(values)[index]}"
        )
    return array


def without_point(value: object) -> object:
    """Data frames write 3 as 3.0. A float of 2**53 or more may have lost digits, so it stays one."""
    value = plain(value)
    return int(value) if isinstance(value, float) and value.is_integer() and abs(value) < 2**53 else value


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
