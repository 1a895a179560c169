"""Importing the `module:attribute` that a user names, afresh and apart from all other code."""

import contextlib
import hashlib
import importlib
import importlib.util
import os
import pickle
import re
import sys
import sysconfig
import threading
import traceback
from collections.abc import Callable, Sequence
from functools import cache
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

import cloudpickle

from ink_env import InkError
from ink_env.checks.messages import show, suggest
from ink_env.fingerprints import digest_of, digest_of_file

_REFERENCE = re.compile(r"(?P<module>(.+[/\\])?\w+(\.\w+)*|.+\.py):(?P<attribute>\w+(\.\w+)*)")
_OWN_FOLDERS = tuple(
    str(Path(sys.modules[package].__file__ or "").parent) + os.sep for package in ("ink_agents", "ink_env")
)
# What a user's code may raise. A `sys.exit` in it must not pass for a command that ended well.
USER_ERRORS = (Exception, SystemExit)
SECONDS_TO_WAIT = 60  # for another thread to leave code that has a module of the same name
_swapping = threading.Condition()
_entered: list[tuple["Code", int]] = []  # each with the thread that is in it


def is_reference(name: str) -> bool:
    """Return whether `name` has the form `module:attribute` or `file.py:attribute`."""
    return _REFERENCE.fullmatch(name) is not None


class Code:
    """The modules that one name brings from the user's `folders`.

    Python has one module for each name, and keeps it however its file changes. So these are in `sys.modules`
    only within `with code:`, where they stand in for any others of their names. All threads share
    `sys.modules`, so two codes that have a name in common take turns.
    """

    def __init__(self, folders: Sequence[str] = ()) -> None:
        self.folders = list(dict.fromkeys(folders))
        self.sources: dict[str, str] = {}  # the digest of each file, as it was run
        self._modules: dict[str, ModuleType] = {}
        self._names = _names_in(self.folders)
        self._depth = 0

    def __enter__(self) -> None:
        with _swapping:
            if _entered and not _swapping.wait_for(lambda: not self._clashes(), SECONDS_TO_WAIT):
                raise InkError(
                    f"code that is running on another thread has a module {show(min(self._clashes()))} too, "
                    f"and has kept this one waiting for {SECONDS_TO_WAIT} s; rename one of the two"
                )
            _entered.append((self, threading.get_ident()))
            self._depth += 1
            if self._depth == 1:
                taken = [
                    name
                    for name in self._names
                    if sys.modules.get(name) and not _is_library(sys.modules[name])
                ]
                self._hidden = _taken_out(taken)
                sys.modules.update(self._modules)
                self._path_outside = sys.path.copy()
                sys.path[:0] = self.folders
                sys.meta_path.insert(sys.meta_path.index(PathFinder), self)

    def __exit__(self, *_: object) -> None:
        with _swapping:
            _entered.remove((self, threading.get_ident()))
            _swapping.notify_all()
            self._depth -= 1
            if self._depth == 0:
                self._note_new_folders()
                sys.meta_path.remove(self)
                for folder in self.folders:
                    with contextlib.suppress(ValueError):  # the user's code has removed it
                        sys.path.remove(folder)
                self._modules = {name: sys.modules.pop(name) for name in self._modules if name in sys.modules}
                sys.modules.update(self._hidden)

    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        """The import system's hook. It notes the modules that are found in the user's folders."""
        if path is not None and name.partition(".")[0] not in self._modules:
            return None
        self._note_new_folders()
        spec = PathFinder.find_spec(name, path)
        places = (
            []
            if spec is None
            else [spec.origin]
            if spec.origin
            else list(spec.submodule_search_locations or ())
        )
        if not spec or not places or any(map(_is_library_file, places)) or name in ("ink_env", "ink_agents"):
            return None
        if not any(Path(places[0]).is_relative_to(folder) for folder in self.folders):
            return None
        if isinstance(spec.loader, SourceFileLoader):
            spec.loader = _SourceLoader(name, places[0], self.sources)
        self._modules[name] = ModuleType(name)  # until the block ends
        return spec

    def attribute(self, reference: str, what: str) -> Any:
        """Import and return the object of a `reference`, which is `module:attribute` or `file.py:attribute`.

        Raises an `InkError`, which calls the object a `what`, if the import fails or the attribute is absent.
        """
        module, _, attribute = reference.rpartition(":")
        with self:
            try:
                found: Any = (
                    self._run(Path(module).resolve())
                    if _is_file(module)
                    else importlib.import_module(Path(module).name)
                )
            except USER_ERRORS as error:
                raise InkError(
                    f"{what} {show(reference)}: cannot import {module}: {describe(error)}"
                ) from error
            for part in attribute.split("."):
                if not hasattr(found, part):
                    hint = suggest(part, (name for name in dir(found) if not name.startswith("_")))
                    raise InkError(f"{what} {show(reference)}: there is no attribute {show(part)}{hint}")
                found = getattr(found, part)
        return found

    def by_value(self, thing: Any) -> Any:
        """Something that pickles as `thing`, with its code, since no other process could import that."""
        with self:
            modules = [sys.modules[name] for name in self._modules if name in sys.modules]
            for module in modules:
                cloudpickle.register_pickle_by_value(module)
            try:
                return _Pickled(cloudpickle.dumps(thing))
            finally:
                for module in modules:
                    cloudpickle.unregister_pickle_by_value(module)

    def __reduce__(self) -> tuple[Any, ...]:
        return Code, (self.folders,)

    def _clashes(self) -> set[str]:
        """The names that it shares with code that other threads are in."""
        others = (code for code, thread in _entered if code is not self and thread != threading.get_ident())
        return {
            name
            for code in others
            for name in (self._names | {*self._modules}) & (code._names | {*code._modules})
        }

    def _run(self, path: Path) -> ModuleType:
        name = path.stem
        if not name.isidentifier() or name in sys.modules or name in sys.stdlib_module_names:
            name = "_" + re.sub(r"\W", "_", name) + "_agent"
        spec = importlib.util.spec_from_file_location(
            name, path, loader=_SourceLoader(name, str(path), self.sources)
        )
        assert spec and spec.loader
        sys.modules[name] = self._modules[name] = module = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
        return module

    def _note_new_folders(self) -> None:
        """Those that the user's code has put on `sys.path` are its own too."""
        if sys.path != self.folders + self._path_outside:
            known = {
                *self._path_outside,
                *self.folders,
                *(each for code, _ in _entered for each in code.folders),
            }
            added = [each for each in sys.path if each not in known and not _is_library_file(str(each))]
            for folder in added:
                sys.path[sys.path.index(folder)] = os.path.abspath(folder)
            self.folders[:0] = map(os.path.abspath, added)
            self._names |= _names_in(added)


def code_for(reference: str) -> Code:
    """Return the `Code` in which a `reference` can be imported, without importing anything yet.

    A module is looked for in its folder, or the current one, and then on `sys.path`.
    """
    module = reference.rpartition(":")[0]
    importlib.invalidate_caches()
    if _is_file(module):
        return Code([str(Path(module).resolve().parent)])
    top, here = Path(module).name.partition(".")[0], str(Path(module).parent.resolve())
    spec = None if top == "__main__" else PathFinder.find_spec(top, [here, *sys.path])
    if spec is None or spec.origin is None or _is_library_file(spec.origin):
        return Code([here] * (top != "__main__"))
    return Code([here, str(Path(spec.origin).parents[spec.submodule_search_locations is not None])])


def files_of(reference: str) -> dict[str, str | None]:
    """Return the file of the module that a `reference` names, with its digest. It imports nothing."""
    module = reference.rpartition(":")[0]
    if _is_file(module):
        return {str(Path(module).resolve()): digest_of_file(module)}
    importlib.invalidate_caches()
    spec, folders = None, [str(Path(module).parent.resolve()), *sys.path]
    for part in Path(module).name.split("."):
        spec = None if part == "__main__" else PathFinder.find_spec(part, folders)
        folders = list((spec and spec.submodule_search_locations) or ())
    return {spec.origin: digest_of_file(spec.origin)} if spec and spec.origin else {}


class Bound:
    """A user's reward `function`, which runs among the modules of its `code`.

    `reference` is the name that found it, and `named_files` is `files_of` that name. Both may be left out.
    """

    def __init__(
        self,
        function: Callable[..., Any],
        code: Code,
        reference: str = "",
        named_files: dict[str, str | None] | None = None,
    ) -> None:
        self.function, self.code, self.reference, self.named_files = (
            function,
            code,
            reference,
            named_files or {},
        )
        self.__name__ = getattr(function, "__name__", type(function).__name__)

    @property
    def fingerprint(self) -> str | None:
        """A digest of the function's own `fingerprint` and of its file, or None if it declares none."""
        declared = getattr(self.function, "fingerprint", None)
        return None if declared is None else digest_of((str(declared), [*self.named_files.values()]))

    @property
    def source_files(self) -> list[str]:
        """The user's files that have been imported so far."""
        return list(self.code.sources)

    def __call__(self, *args: Any) -> Any:
        with self.code:
            return self.function(*args)

    def __reduce__(self) -> tuple[Any, ...]:
        return Bound, (self.code.by_value(self.function), self.code, self.reference, self.named_files)


def import_reward(reward: Any, beside: Code | None = None) -> Any:
    """Return the function that `reward` names as `module:function`. Anything else is returned as it is.

    It shares the modules of the code `beside` it if it lies in the same folders, as with a learner's reward.
    By default it has modules of its own. Raises `InkError` if it cannot be imported or is not a function.
    """
    if not isinstance(reward, str) or not is_reference(reward):
        return reward
    code, named_files = code_for(reward), files_of(reward)
    if beside and {*code.folders} <= {*beside.folders}:
        code = beside
    if not callable(function := code.attribute(reward, "reward")):
        raise InkError(f"reward {show(reward)}: it must be a function of an ink_env.Transition")
    return Bound(function, code, reward, named_files)


def describe(error: BaseException) -> str:
    """Return the `error` of a user's code as one line, with the place that a traceback would have shown."""
    frames = [
        frame
        for frame in traceback.extract_tb(error.__traceback__)
        if not frame.filename.startswith(("<frozen", importlib.__path__[0], *_OWN_FOLDERS))
    ]
    own = [frame for frame in frames if "site-packages" not in frame.filename] or frames
    place = f" ({own[-1].filename}, line {own[-1].lineno})" if own else ""
    return f"{type(error).__name__}: {error}".removesuffix(": ") + place


class _SourceLoader(SourceFileLoader):
    """Never reads cached bytecode, which misses an edit that keeps a file's size within one second."""

    def __init__(self, name: str, path: str, sources: dict[str, str]) -> None:
        super().__init__(name, path)
        self._sources = sources

    def get_code(self, fullname: str) -> CodeType:
        source = self.get_data(self.path)
        self._sources[self.path] = hashlib.sha256(source).hexdigest()[:16]
        return self.source_to_code(source, self.path)


class _Pickled:
    def __init__(self, pickled: bytes) -> None:
        self._pickled = pickled

    def __reduce__(self) -> tuple[Any, ...]:
        return pickle.loads, (self._pickled,)


@cache
def _is_library_file(path: str) -> bool:
    """Whether a file belongs to Python, to an installed package or to ink-env."""
    file = Path(path)
    return not {"site-packages", "dist-packages"}.isdisjoint(file.parts) or any(
        map(file.is_relative_to, [sysconfig.get_path("stdlib"), *_OWN_FOLDERS])
    )


def _is_library(module: ModuleType) -> bool:
    places = [vars(module).get("__file__"), *vars(module).get("__path__", ())]
    is_installed = any(isinstance(place, str) and _is_library_file(place) for place in places)
    return is_installed or module.__name__ in sys.builtin_module_names


def _is_file(module: str) -> bool:
    return module.endswith(".py") and (os.path.exists(module) or bool(os.path.dirname(module)))


def _names_in(folders: Sequence[str]) -> set[str]:
    """Those that an import could find there."""
    names = set()
    for folder in folders:
        with contextlib.suppress(OSError), os.scandir(folder) as entries:
            names |= {
                each.name.removesuffix(".py")
                for each in entries
                if each.name.endswith(".py") or each.is_dir()
            }
    return names - {"__main__"}


def _taken_out(packages: Sequence[str]) -> dict[str, ModuleType]:
    names = [name for name in list(sys.modules) if name.partition(".")[0] in packages] if packages else []
    return {name: sys.modules.pop(name) for name in names}
