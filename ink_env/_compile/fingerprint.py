"""A digest of everything that goes into a kernel's machine code.

Numba builds a kernel's callees and the values of its globals into it. So the digest follows the names that
the bytecode uses to their values, which holds however they were imported and wherever their files lie.
"""

import hashlib
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

import numpy as np

from ink_env._compile import numba_internals

_PLAIN = (type(None), bool, int, float, str, bytes, np.generic, np.dtype)
_digests: dict[Callable[..., Any], str] = {}


def fingerprint(function: Callable[..., Any]) -> str:
    """Take it when the kernel is first compiled, since that is when Numba reads the globals."""
    if function not in _digests:
        _digests[function] = function.__qualname__  # stands for it in a call to itself
        digest = hashlib.sha256(_file_digest(numba_internals.__file__).encode())
        for part in _parts_of_function(function):
            digest.update(part.encode() + b"\0")
        _digests[function] = digest.hexdigest()
    return _digests[function]


def _parts_of_function(function: Callable[..., Any]) -> Iterator[str]:
    codes = list(_with_nested(function.__code__))
    names = sorted({name for code in codes for name in code.co_names})
    for code in codes:
        yield repr((code.co_code, code.co_argcount, code.co_names))
        for constant in code.co_consts:
            if isinstance(constant, frozenset):  # its order differs between processes
                yield repr(sorted(map(repr, constant)))
            else:
                yield "" if isinstance(constant, CodeType) else repr(constant)
    enclosed = tuple(cell.cell_contents for cell in function.__closure__ or ())
    yield from _parts_of_value((enclosed, function.__defaults__), names, ())
    yield from _parts_of_namespace(function.__globals__, names, ())


def _parts_of_namespace(
    namespace: dict[str, Any], names: list[str], within: tuple[ModuleType, ...]
) -> Iterator[str]:
    for name in names:
        if name in namespace:
            yield name
            yield from _parts_of_value(namespace[name], names, within)


def _parts_of_value(value: Any, names: list[str], within: tuple[ModuleType, ...]) -> Iterator[str]:
    """`names` are those that may be read from a module, and `within` the modules that led here."""
    if behind := numba_internals.function_behind(value):
        function, options = behind
        yield fingerprint(function) + repr(options) if options else _intrinsic_digest(function)
    elif isinstance(value, _PLAIN):
        yield repr(value)
    elif isinstance(value, np.ndarray):
        yield repr((value.dtype, value.shape, value.strides, hashlib.sha256(value.tobytes()).hexdigest()))
    elif isinstance(value, tuple):
        yield repr((len(value), getattr(value, "_fields", None)))
        for item in value:
            yield from _parts_of_value(item, names, within)
    elif isinstance(value, ModuleType):
        yield value.__name__
        # What NumPy has loaded differs between processes, and its version is a part of every entry's name.
        if value not in within and value.__name__.partition(".")[0] != "numpy":
            yield from _parts_of_namespace(vars(value), names, (*within, value))
    else:
        yield repr((getattr(value, "__qualname__", type(value)), getattr(value, "_fields", None)))


@cache
def _intrinsic_digest(function: Callable[..., Any]) -> str:
    """An intrinsic is ordinary Python that writes LLVM, so its whole file and that file's numbers count."""
    numbers = {name: value for name, value in function.__globals__.items() if isinstance(value, int | float)}
    return repr((function.__name__, _file_digest(function.__code__.co_filename), numbers))


def _with_nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _with_nested(constant)


@cache
def _file_digest(path: str) -> str:
    return hashlib.sha256(Path(path).read_bytes()).hexdigest()
