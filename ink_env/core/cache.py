"""The disk cache of compiled kernels.

Numba's own cache looks only at the file that defines a function, so it serves stale code after an edit
to a kernel that the function calls. This one is keyed on every project file that the module imports.
It lives in the user's cache folder, and each entry is one file, written atomically, so read-only
installs and processes that compile at the same time both work.
"""

import contextlib
import hashlib
import os
import pickle
import re
import sys
from functools import cache
from pathlib import Path
from typing import Any

import numba
import numpy as np
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.serialize import dumps
from platformdirs import user_cache_path

from ink_env.files import write_atomic

PACKAGES = ("ink_env", "ink_agents")
_IMPORT = re.compile(rf"^from ((?:{'|'.join(PACKAGES)})[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)


def cache_folder() -> Path:
    return Path(os.environ.get("INK_CACHE_DIR") or user_cache_path("ink-env", appauthor=False))


@cache
def _source(module: str) -> str:
    path = getattr(sys.modules.get(module), "__file__", None)
    return Path(path).read_text(encoding="utf-8") if path else ""


@cache
def _imports(module: str) -> list[str]:
    """What a module imports from the project. A name that is no module has no source, and is harmless."""
    return [
        name
        for parent, children in _IMPORT.findall(_source(module))
        for name in (parent, *(f"{parent}.{child}" for child in re.findall(r"\w+", children)))
    ]


@cache
def source_digest(module: str) -> str:
    """A digest of `module` and of all that it imports from the project, directly or not."""
    modules, waiting = set(), [module]
    while waiting:
        name = waiting.pop()
        if name not in modules and name not in (*PACKAGES, __name__) and name in sys.modules:
            modules.add(name)
            waiting += _imports(name)
    return hashlib.sha256("".join(_source(name) for name in sorted(modules)).encode()).hexdigest()


@cache
def _announce_compiling() -> None:
    print(f"ink-env: compiling kernels; they are kept in {cache_folder()} for next time", file=sys.stderr)


class KernelCache(NullCache):
    """Stores the compiled forms of one kernel."""

    def __init__(self, function: Any) -> None:
        self._name = f"{function.__module__}.{function.__name__}"
        # Taken now: by the first call, the files on disk may differ from the code in memory.
        self._sources = source_digest(function.__module__)

    def _path(self, signature: Any, codegen: Any) -> Path:
        settings = (numba.config.BOUNDSCHECK, int(numba.config.OPT), numba.config.DEBUGINFO_DEFAULT)
        versions = (sys.version, numba.__version__, np.__version__, codegen.magic_tuple())
        key = repr((self._sources, str(signature), settings, versions))
        return cache_folder() / f"{self._name}-{hashlib.sha256(key.encode()).hexdigest()[:24]}"

    def load_overload(self, signature: Any, context: Any) -> Any:
        context.refresh()
        try:
            stored = pickle.loads(self._path(signature, context.codegen()).read_bytes())
        except (OSError, EOFError, pickle.UnpicklingError):
            _announce_compiling()
            return None
        return CompileResult._rebuild(context, *stored)

    def save_overload(self, signature: Any, result: Any) -> None:
        if result.library.has_dynamic_globals:
            return
        path = self._path(signature, result.codegen)
        with contextlib.suppress(OSError, ValueError):  # without a writable folder, each process compiles
            path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
            write_atomic(path, dumps(result._reduce()))
