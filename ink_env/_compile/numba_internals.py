"""Every use of Numba's private parts. pyproject.toml caps Numba at the newest version tested with this."""

import contextlib
import pickle
from collections.abc import Callable, Iterable, Iterator
from typing import Any, Protocol

import numba

from ink_env.checks.libraries import expecting_internals, require_attributes

with expecting_internals("numba"):
    from llvmlite.binding import Linkage, parse_bitcode
    from numba.core import cgutils, event
    from numba.core.caching import NullCache
    from numba.core.codegen import JITCodeLibrary
    from numba.core.compiler import Compiler, CompileResult, compile_result
    from numba.core.compiler_lock import global_compiler_lock
    from numba.core.registry import CPUDispatcher
    from numba.core.serialize import dumps
    from numba.core.types.functions import BaseFunction
    from numba.extending import _Intrinsic
    from numba.np.arrayobj import populate_array

    require_attributes(BaseFunction, "get_call_type")
    require_attributes(CompileResult, "_rebuild", "_reduce")
    require_attributes(CPUDispatcher, "get_call_template", "_numba_type_")
    require_attributes(
        JITCodeLibrary, "_optimize_functions", "_optimize_final_module", "_get_module_for_linking"
    )

__all__ = [
    "Store",
    "cgutils",
    "compile_for_callers",
    "event",
    "function_behind",
    "new_dispatcher",
    "populate_array",
]

# A call mentions its kernel's address and never uses it, so the caller can be stored all the same.
_addresses_of_kernels: set[str] = set()


class Store(Protocol):
    """Keeps the compiled forms of one kernel. `variant` names the argument types and the compiler."""

    def in_use(self) -> contextlib.AbstractContextManager[None]:
        """Return the context around a `load` and the compilation that may follow it."""

    def load(self, variant: str) -> bytes | None: ...

    def save(self, variant: str, code: bytes) -> None: ...


def new_dispatcher(function: Callable[..., Any], inlined: bool, store: Store | None) -> Any:
    """A callable that compiles `function` for each new set of argument types.

    One with a `store` is ours, and takes a quicker way through the compiler that does not allow recursion.
    """
    options = {
        "forceinline": inlined,
        "nopython": True,
        "nogil": True,
        "_nrt": False,
        "error_model": "numpy",
        "no_cfunc_wrapper": True,
    }
    if store is None:
        return _Dispatcher(function, targetoptions=options)
    dispatcher = _Dispatcher(function, targetoptions=options, pipeline_class=_EntryCompiler)
    with expecting_internals("numba"):
        require_attributes(dispatcher, "_cache", "_compiler", "_compiling_counter")
    dispatcher._cache, dispatcher.callee = _Cache(store), _Callee(function, options, store)
    _addresses_of_kernels.add(f"{id(dispatcher):x}")
    return dispatcher


def compile_for_callers(kernel: Any, *arguments: Any) -> None:
    """Store what other kernels will link in when they call `kernel` with arguments of these types.

    `kernel` is one of ink-env's own, and is not run. No machine code is made.
    """
    with global_compiler_lock, _remembered_calls():
        kernel.callee.get_call_template(tuple(map(numba.typeof, arguments)), {})


def function_behind(value: object) -> tuple[Callable[..., Any], dict[str, Any] | None] | None:
    """The Python function of a dispatcher with its options, or of an intrinsic with None."""
    if isinstance(value, CPUDispatcher):
        return value.py_func, value.targetoptions
    return (value._defn, None) if isinstance(value, _Intrinsic) else None


class _Dispatcher(CPUDispatcher):
    callee: "_Callee | None" = None  # what compiled code calls in its place

    @property
    def _numba_type_(self) -> Any:
        return numba.types.Dispatcher(self.callee or self)

    def compile(self, signature: Any) -> Any:
        with global_compiler_lock, self.callee.store.in_use() if self.callee else contextlib.nullcontext():
            return super().compile(signature)

    def get_call_template(self, args: Any, kws: Any) -> Any:
        # Otherwise each constant and each integer width that a caller passes compiles another copy.
        return super().get_call_template(tuple(_widened(argument) for argument in args), kws)


class _Callee(_Dispatcher):
    """A kernel as other kernels call it: LLVM code to link in, with no wrapper and no machine code.

    Numba would optimise and emit each one alone, and again inside each caller, which doubles the wait.
    """

    def __init__(self, function: Callable[..., Any], options: dict[str, Any], store: Store) -> None:
        options = options | {"no_cpython_wrapper": True}
        super().__init__(function, targetoptions=options, pipeline_class=_CalleeCompiler)
        self.store = store

    def compile(self, args: Any) -> Any:
        with global_compiler_lock, self._compiling_counter, self.store.in_use():
            if args not in self.overloads:
                signature, description, library = self._load(args) or self._build(args)
                key = object()  # in place of the entry point that it does not have
                self.targetctx.insert_user_function(key, description, [library])
                self.overloads[args] = compile_result(
                    entry_point=key, signature=signature, fndesc=description, library=library
                )
            return self.overloads[args].entry_point

    def _build(self, args: Any) -> tuple[Any, Any, Any]:
        result = self._compiler.compile(args, None)
        description, library = result.fndesc, result.library
        if not library.has_dynamic_globals:
            description.typemap = description.calltypes = None  # as Numba does before it pickles one
            code = dumps((result.signature, description, library.parts))
            self.store.save(_variant(("callee", args), library.codegen), code)
        return result.signature, description, library

    def _load(self, args: Any) -> tuple[Any, Any, Any] | None:
        codegen = self.targetctx.codegen()
        if (code := self.store.load(_variant(("callee", args), codegen))) is None:
            return None
        signature, description, parts = pickle.loads(code)
        return signature, description, _CalleeLibrary.of_parts(codegen, parts)


class _EntryLibrary(JITCodeLibrary):
    """Optimised once, whole, with all that it reaches. Numba's own sequence of passes gives slower code."""

    _linking_libraries: list[Any]

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        builder = self._codegen._pass_builder()
        builder.getModulePassManager().run(self._final_module, builder)

    def finalize(self) -> None:
        if parts := _parts_of(self._linking_libraries):
            self._linking_libraries = [_CalleeLibrary.of_parts(self._codegen, parts)]
        super().finalize()


class _CalleeLibrary(_EntryLibrary):
    """Its `parts` are the bitcode of one function each: its own, and all that it reaches.

    Only an entry links them. Numba would link each function again at every level above it.
    """

    parts: list[bytes]
    _dynamic_globals: list[str]

    @classmethod
    def of_parts(cls, codegen: Any, parts: list[bytes]) -> "_CalleeLibrary":
        library = cls(codegen, "parts")
        library.parts, library._finalized = parts, True
        return library

    def finalize(self) -> None:
        self._finalize_dynamic_globals()
        names = self._dynamic_globals  # such as numba.dynamic.globals.7f3a10, and then a count if it recurs
        self._dynamic_globals = [name for name in names if name.split(".")[3] not in _addresses_of_kernels]
        for library in self._linking_libraries:
            self._dynamic_globals += library._dynamic_globals
        self.parts = [_part(self._final_module), *_parts_of(self._linking_libraries)]
        self._finalized = True

    def _get_module_for_linking(self) -> Any:
        self._ensure_finalized()
        return _relabelled(_linked(self.parts), [Linkage.weak_odr], Linkage.linkonce_odr)


def _parts_of(libraries: list[Any]) -> list[bytes]:
    parts: list[bytes] = []
    for library in dict.fromkeys(libraries):
        if not hasattr(library, "parts"):  # one of Numba's own
            library.parts = [_part(library._get_module_for_linking().clone())]
        parts += library.parts
    return list(dict.fromkeys(parts))


def _part(module: Any) -> bytes:
    """A weak function may be defined twice, and the linker keeps it even before its caller is there."""
    return _relabelled(module, [Linkage.external, Linkage.linkonce_odr], Linkage.weak_odr).as_bitcode()


def _relabelled(module: Any, old: Iterable[Any], new: Any) -> Any:
    for function in module.functions:
        if not function.is_declaration and function.linkage in old:
            function.linkage = new
    return module


def _linked(parts: list[bytes]) -> Any:
    """By halves, since each link reads the whole of its target."""
    if len(parts) == 1:
        return parse_bitcode(parts[0])
    module = _linked(parts[: len(parts) // 2])
    module.link_in(_linked(parts[len(parts) // 2 :]))
    return module


class _EntryCompiler(Compiler):
    def compile_extra(self, function: Any) -> Any:
        self.state.library = _EntryLibrary(self.state.targetctx.codegen(), function.__qualname__)
        self.state.library.enable_object_caching()
        with _remembered_calls():
            return super().compile_extra(function)


class _CalleeCompiler(Compiler):
    def compile_extra(self, function: Any) -> Any:
        self.state.library = _CalleeLibrary(self.state.targetctx.codegen(), function.__qualname__)
        self.state.flags.no_compile = True
        return super().compile_extra(function)


@contextlib.contextmanager
def _remembered_calls() -> Iterator[None]:
    """Numba tries every overload of an operator at each use. The compiler's lock is held throughout."""
    resolve, known = BaseFunction.get_call_type, {}

    def get_call_type(function: Any, context: Any, args: Any, kws: Any) -> Any:
        if kws:
            return resolve(function, context, args, kws)
        if (key := (function, tuple(args))) not in known:
            known[key] = resolve(function, context, args, kws)
        return known[key]

    BaseFunction.get_call_type = get_call_type  # type: ignore[method-assign, assignment]
    try:
        yield
    finally:
        BaseFunction.get_call_type = resolve  # type: ignore[method-assign]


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
