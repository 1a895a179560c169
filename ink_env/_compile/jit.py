"""The `kernel` decorator.

Kernels release the GIL and never allocate, so they run without reference counting.
Scratch space comes from the stack, through `local_array` and `local_record`.
"""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any, TypeVar, cast

from ink_env._compile.cache import KernelCache
from ink_env._compile.numba_internals import event, new_dispatcher

Function = TypeVar("Function", bound=Callable[..., Any])
CACHED_PACKAGES = ("ink_env", "ink_agents")


def kernel(function: Function) -> Function:
    """Compile `function` on first use. Between kernels, every integer argument is an int64."""
    return _compiled(function, inlined=False)


def inlined_kernel(function: Function) -> Function:
    """Compile `function` as `kernel` does, and build it into each caller. Use it for an innermost loop."""
    return _compiled(function, inlined=True)


def _compiled(function: Function, inlined: bool) -> Function:
    is_ours = function.__module__.partition(".")[0] in CACHED_PACKAGES
    return cast(Function, new_dispatcher(function, inlined, KernelCache(function) if is_ours else None))


class _Listener(event.Listener):
    def __init__(self, on_start: Callable[[], None], on_end: Callable[[], None]) -> None:
        self._on_start, self._on_end = on_start, on_end

    def on_start(self, _: object) -> None:
        self._on_start()

    def on_end(self, _: object) -> None:
        self._on_end()


def watch_compiler(on_start: Callable[[], None], on_end: Callable[[], None]) -> AbstractContextManager[Any]:
    """Return a context within which `on_start` and `on_end` are called around each compilation.

    Loading a kernel from the cache counts as one. The calls may nest.
    """
    return event.install_listener("numba:compiler_lock", _Listener(on_start, on_end))
