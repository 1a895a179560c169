"""Importing the `module:attribute` that a user names."""

import importlib
import importlib.util
import os
import re
import sys
import traceback
from pathlib import Path
from types import ModuleType
from typing import Any

import cloudpickle

from ink_env import InkError
from ink_env._checks.messages import show, suggest

_REFERENCE = re.compile(r"(?P<module>\w+(\.\w+)*|.+\.py):(?P<attribute>\w+(\.\w+)*)")
_OWN_FOLDERS = tuple(
    str(Path(sys.modules[package].__file__ or "").parent) + os.sep for package in ("ink_agents", "ink_env")
)
# What a user's code may raise. A `sys.exit` in it must not pass for a command that ended well.
USER_ERRORS = (Exception, SystemExit)


def is_reference(name: str) -> bool:
    return _REFERENCE.fullmatch(name) is not None


def import_attribute(reference: str, what: str = "agent") -> Any:
    """The object named by `module:attribute` or `file.py:attribute`. The current directory is importable."""
    found: Any = import_module_of(reference, what)
    for part in reference.rpartition(":")[2].split("."):
        if not hasattr(found, part):
            hint = suggest(part, (name for name in dir(found) if not name.startswith("_")))
            raise InkError(f"{what} {show(reference)}: there is no attribute {show(part)}{hint}")
        found = getattr(found, part)
    return found


def import_module_of(reference: str, what: str = "agent") -> ModuleType:
    module = reference.rpartition(":")[0]
    try:
        if module.endswith(".py") and (os.path.exists(module) or os.sep in module):
            return _import_file(Path(module).resolve())
        make_importable(os.getcwd())
        return importlib.import_module(module)
    except USER_ERRORS as error:
        raise InkError(f"{what} {show(reference)}: cannot import {module}: {describe(error)}") from error


def describe(error: BaseException) -> str:
    """An exception from a user's code in one line, with the place that a traceback would have shown."""
    frames = [
        frame
        for frame in traceback.extract_tb(error.__traceback__)
        if not frame.filename.startswith(("<frozen", importlib.__path__[0], *_OWN_FOLDERS))
    ]
    own = [frame for frame in frames if "site-packages" not in frame.filename] or frames
    place = f" ({own[-1].filename}, line {own[-1].lineno})" if own else ""
    return f"{type(error).__name__}: {error}".removesuffix(": ") + place


def make_importable(folder: str) -> None:
    if folder not in sys.path:
        sys.path.insert(0, folder)
    importlib.invalidate_caches()


def _import_file(path: Path) -> ModuleType:
    # Named after its whole path, since two folders may each hold an agent.py.
    name = "_ink_user_" + re.sub(r"\W", "_", str(path))
    if name not in sys.modules:
        spec = importlib.util.spec_from_file_location(name, path)
        assert spec and spec.loader
        make_importable(str(path.parent))
        sys.modules[name] = importlib.util.module_from_spec(spec)
        try:
            spec.loader.exec_module(sys.modules[name])
        except BaseException:
            del sys.modules[name]
            raise
        cloudpickle.register_pickle_by_value(sys.modules[name])  # no worker could import it by this name
    return sys.modules[name]
