"""A digest of an object by its value: its data, and the code and globals that it can reach.

Two agents or reward functions with one digest behave alike, as far as Python's memory decides that. A
library's code counts by its name and version, and anybody else's by its bytecode.
"""

import copyreg
import hashlib
import os
import sys
import sysconfig
import threading
from collections.abc import Iterator
from functools import cache, cached_property
from pathlib import Path
from types import BuiltinFunctionType, CellType, CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np

_OUR_PACKAGES = ("ink_env", "ink_agents")
_SCALARS = (type(None), bool, int, float, complex, str, bytes, type(...), range)
_WITHOUT_STATE = (type(threading.Lock()), type(threading.RLock()))
_BOOKKEEPING = {"_abc_impl", "__dict__", "__weakref__", "__module__", "__annotations__", "__slotnames__"}
_BOOKKEEPING |= {"__dataclass_fields__", "__dataclass_params__", "__orig_bases__", "__firstlineno__"}


class Uncertain(Exception):
    """The object holds something whose value cannot be read. The message says what."""


def fingerprint_of(thing: object, *, settings_only: bool = False) -> str:
    """With `settings_only`, it covers code, numbers and texts, and no array, list or inner object."""
    walk = _Walk(settings_only)
    try:
        walk.add(thing)
    except RecursionError:
        raise Uncertain("data that is nested too deeply to read") from None
    return walk.digest.hexdigest()[:16]


def fingerprint_if_certain(thing: object) -> str | None:
    try:
        return fingerprint_of(thing)
    except Uncertain:
        return None


@cache
def is_library_file(path: str) -> bool:
    """Whether a file belongs to Python, to an installed package or to ink-env."""
    ours = (Path(sys.modules[name].__file__ or "").parent for name in _OUR_PACKAGES if name in sys.modules)
    file = Path(path)
    return (
        path.startswith("<frozen")
        or not {"site-packages", "dist-packages"}.isdisjoint(file.parts)
        or any(map(file.is_relative_to, [Path(sysconfig.get_path("stdlib")), *ours]))
    )


def is_library(module: ModuleType | None) -> bool:
    if module is None or module.__name__ in ("__main__", "__mp_main__"):
        return False
    if module.__name__.partition(".")[0] in (*_OUR_PACKAGES, *sys.builtin_module_names):
        return True
    places = [vars(module).get("__file__"), *vars(module).get("__path__", ())]
    if not any(places):  # made in memory, as parts of compiled libraries are
        return "." in module.__name__ and is_library(sys.modules.get(module.__name__.partition(".")[0]))
    return any(isinstance(place, str) and is_library_file(place) for place in places)


class _Walk:
    """An object may name the parts of it that matter, with a method `_identity_`."""

    def __init__(self, settings_only: bool) -> None:
        self.digest, self._settings_only = hashlib.sha256(), settings_only
        self._seen: dict[int, tuple[int, object]] = {}  # which keeps each alive, and so its id its own

    def add(self, value: Any) -> None:
        if type(value) in _SCALARS:
            self._write(hex(value) if type(value) is int else repr(value))
        elif type(value) is tuple:
            self._write(f"({len(value)}")
            for item in value:
                self.add(item)
        elif id(value) in self._seen:
            self._write(f"seen {self._seen[id(value)][0]}")
        else:
            is_data = bool(self._seen) and not isinstance(value, type | CodeType | ModuleType)
            self._seen[id(value)] = len(self._seen), value
            if not (self._settings_only and is_data and not isinstance(value, FunctionType)):
                self.add(self._parts(value))

    def _write(self, text: str) -> None:
        self.digest.update(text.encode(errors="backslashreplace") + b"\0")

    def _parts(self, value: Any) -> tuple[Any, ...]:
        kind = type(value)
        if kind is list:
            return "list", *value
        if kind is dict:
            return "dict", *value.items()
        if kind in (set, frozenset):
            return "set", *sorted(map(fingerprint_of, value))
        if isinstance(value, np.ndarray | np.generic) and not value.dtype.hasobject:
            return str(value.dtype), value.shape, hashlib.sha256(value.tobytes()).digest()
        if (torch := sys.modules.get("torch")) and isinstance(value, torch.Tensor):
            dense = value.detach().cpu().to_dense().reshape(-1).contiguous()
            return str(value.dtype), tuple(value.shape), dense.view(torch.uint8).numpy()
        if isinstance(value, type | ModuleType | FunctionType | CodeType):
            return self._parts_of_code(value)
        if isinstance(value, MethodType):
            return value.__func__, value.__self__
        if isinstance(value, staticmethod | classmethod):
            return (value.__func__,)
        if isinstance(value, property | cached_property):
            return (value.fget if isinstance(value, property) else value.func,)
        if kind in _WITHOUT_STATE or value is sys.stdout or value is sys.stderr:
            return ("no state",)
        if hasattr(kind, "_identity_"):
            return kind, value._identity_()
        if self._settings_only:
            return kind, *getattr(value, "__dict__", {}).items()
        return self._parts_of_object(value)

    def _parts_of_code(self, value: type | ModuleType | FunctionType | CodeType) -> tuple[Any, ...]:
        if isinstance(value, CodeType):
            return value.co_code, value.co_consts, value.co_names, value.co_varnames, value.co_argcount
        if isinstance(value, ModuleType):
            if is_library(value):
                return _version_of(value.__name__), value.__name__
            return tuple(item for item in vars(value).items() if not item[0].startswith("__"))
        if isinstance(value, type):
            if is_library(sys.modules.get(value.__module__)):
                return _version_of(value.__module__), value.__qualname__
            return value.__bases__, *(item for item in vars(value).items() if item[0] not in _BOOKKEEPING)
        enclosed = tuple(cell.cell_contents for cell in value.__closure__ or () if cell != CellType())
        if is_library_file(value.__code__.co_filename):  # a decorator's function encloses the user's
            return _version_of(value.__module__ or ""), value.__code__.co_qualname, enclosed
        settings = value.__defaults__, *(value.__kwdefaults__ or {}).items(), *vars(value).items()
        return value.__code__, enclosed, settings, tuple(_named_by(value.__code__, value.__globals__))

    def _parts_of_object(self, value: Any) -> tuple[Any, ...]:
        """What pickle would keep of it."""
        kind = type(value)
        for name in ("py_func", "__wrapped__"):  # compiled, or cached
            if isinstance(inner := getattr(value, "__dict__", {}).get(name), FunctionType):
                return kind, inner
        try:
            reducer = copyreg.dispatch_table.get(kind)
            reduced = reducer(value) if reducer else value.__reduce_ex__(4)
        except Exception:
            raise Uncertain(f"an object of type {kind.__qualname__}, whose state cannot be read") from None
        if isinstance(reduced, str):
            if not isinstance(value, BuiltinFunctionType) and not is_library(
                sys.modules.get(kind.__module__)
            ):
                raise Uncertain(f"{reduced}, whose state cannot be read")
            return kind, reduced
        return kind, *(list(part) if isinstance(part, Iterator) else part for part in reduced)


def _named_by(code: CodeType, namespace: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    """The globals, the user's modules and the environment variables that the code may read."""
    for name in code.co_names:
        if name in namespace:
            yield name, namespace[name]
        elif name in sys.modules and not is_library(sys.modules[name]):  # imported inside the function
            yield name, sys.modules[name]
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _named_by(constant, namespace)
        elif isinstance(constant, str) and not {"environ", "getenv"}.isdisjoint(code.co_names):
            yield constant, os.environ.get(constant)


def _version_of(module: str) -> str:
    package = module.partition(".")[0]
    if package in _OUR_PACKAGES:  # their classes say themselves when they behave otherwise
        return "ink-env"
    return f"{package} {getattr(sys.modules.get(package), '__version__', '')}"
