"""Every use of Numba's private parts. pyproject.toml caps Numba at the newest version tested with this."""

import pickle
from collections.abc import Callable
from typing import Any, Protocol

import numba

from ink_env._checks.libraries import expecting_internals, require_attributes

with expecting_internals("numba"):
    from numba.core import cgutils, event
    from numba.core.caching import NullCache
    from numba.core.compiler import CompileResult
    from numba.core.registry import CPUDispatcher
    from numba.core.serialize import dumps
    from numba.extending import _Intrinsic
    from numba.np.arrayobj import populate_array

    require_attributes(CompileResult, "_rebuild", "_reduce")
    require_attributes(CPUDispatcher, "get_call_template")

__all__ = ["Store", "cgutils", "event", "function_behind", "new_dispatcher", "populate_array"]


class Store(Protocol):
    """Keeps the compiled forms of one kernel. `variant` names the argument types and the compiler."""

    def load(self, variant: str) -> bytes | None: ...

    def save(self, variant: str, code: bytes) -> None: ...


def new_dispatcher(function: Callable[..., Any], inlined: bool, store: Store | None) -> Any:
    """A callable that compiles `function` for each new set of argument types."""
    options = {
        "forceinline": inlined,
        "nopython": True,
        "nogil": True,
        "_nrt": False,
        "error_model": "numpy",
        "no_cfunc_wrapper": True,
    }
    dispatcher = _Dispatcher(function, targetoptions=options)
    if store is not None:
        with expecting_internals("numba"):
            require_attributes(dispatcher, "_cache")
        dispatcher._cache = _Cache(store)
    return dispatcher


def function_behind(value: object) -> tuple[Callable[..., Any], dict[str, Any] | None] | None:
    """The Python function of a dispatcher with its options, or of an intrinsic with None."""
    if isinstance(value, CPUDispatcher):
        return value.py_func, value.targetoptions
    return (value._defn, None) if isinstance(value, _Intrinsic) else None


class _Dispatcher(CPUDispatcher):
    def get_call_template(self, args: Any, kws: Any) -> Any:
        # Otherwise each constant and each integer width that a caller passes compiles another copy.
        return super().get_call_template(tuple(_widened(argument) for argument in args), kws)


def _widened(argument: Any) -> Any:
    return numba.int64 if isinstance(argument, numba.types.Integer) else numba.types.unliteral(argument)


class _Cache(NullCache):
    def __init__(self, store: Store) -> None:
        self._store = store

    def load_overload(self, signature: Any, context: Any) -> Any:
        context.refresh()
        code = self._store.load(_variant(signature, context.codegen()))
        return None if code is None else CompileResult._rebuild(context, *pickle.loads(code))

    def save_overload(self, signature: Any, result: Any) -> None:
        if not result.library.has_dynamic_globals:
            self._store.save(_variant(signature, result.codegen), dumps(result._reduce()))


def _variant(signature: Any, codegen: Any) -> str:
    settings = (numba.config.BOUNDSCHECK, int(numba.config.OPT), numba.config.DEBUGINFO_DEFAULT)
    return repr((str(signature), settings, numba.__version__, codegen.magic_tuple()))
