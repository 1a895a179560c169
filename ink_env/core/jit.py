"""The `kernel` decorator, and the few memory operations that Numba lacks.

Kernels release the GIL and never allocate, so they run without reference counting.
Scratch space comes from the stack, through `local_array` and `local_record`.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.registry import CPUDispatcher
from numba.extending import intrinsic
from numba.np.arrayobj import populate_array

from ink_env.core.cache import PACKAGES, KernelCache

Function = TypeVar("Function", bound=Callable[..., Any])
BLOCK_BYTES = 128


def _widened(argument: Any) -> Any:
    return types.int64 if isinstance(argument, types.Integer) else types.unliteral(argument)


class _Kernel(CPUDispatcher):
    def get_call_template(self, args: Any, kws: Any) -> Any:
        # Otherwise each constant and each integer width that a caller passes compiles another copy.
        return super().get_call_template(tuple(_widened(argument) for argument in args), kws)


def kernel(function: Function) -> Function:
    """Compile `function` on first use. Between kernels, every integer argument is an int64."""
    return _dispatcher(function, inlined=False)


def inlined_kernel(function: Function) -> Function:
    """A kernel for an innermost loop: it is built into each caller, however long LLVM finds it."""
    return _dispatcher(function, inlined=True)


def _dispatcher(function: Function, inlined: bool) -> Function:
    options = {
        "forceinline": inlined,
        "nopython": True,
        "nogil": True,
        "_nrt": False,
        "error_model": "numpy",
        "no_cfunc_wrapper": True,
    }
    compiled = _Kernel(function, targetoptions=options)
    if function.__module__.partition(".")[0] in PACKAGES:
        compiled._cache = KernelCache(function)
    return cast(Function, compiled)


def _reserve(context: Any, builder: Any, item: Any, count: int) -> Any:
    with builder.goto_entry_block():
        memory = builder.alloca(context.get_data_type(item), size=count)
    memory.align = 64
    return memory


def _item_type(dtype: Any) -> Any:
    return dtype.instance_type if isinstance(dtype, types.NumberClass) else dtype.dtype


@intrinsic(prefer_literal=True)
def local_array(typing: Any, length: Any, dtype: Any) -> Any:
    """An uninitialised array of constant `length` that lives until the calling kernel returns."""
    if not isinstance(length, types.IntegerLiteral):
        return None
    item = _item_type(dtype)
    array_type = types.Array(item, 1, "C")

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        array = context.make_array(array_type)(context, builder)
        size = context.get_constant(types.intp, context.get_abi_sizeof(context.get_data_type(item)))
        shape = [context.get_constant(types.intp, length.literal_value)]
        data = _reserve(context, builder, item, length.literal_value)
        populate_array(array, data=data, shape=shape, strides=[size], itemsize=size, meminfo=None)
        return array._getvalue()

    return array_type(length, dtype), generate


@intrinsic
def local_record(typing: Any, dtype: Any) -> Any:
    """An uninitialised record that lives until the calling kernel returns."""
    record = _item_type(dtype)
    return record(dtype), lambda context, builder, signature, args: _reserve(context, builder, record, 1)


def _address(context: Any, builder: Any, kind: Any, value: Any) -> Any:
    pointer = (
        value if isinstance(kind, types.Record) else context.make_array(kind)(context, builder, value).data
    )
    return builder.bitcast(pointer, cgutils.voidptr_t)


@intrinsic
def copy_bytes(typing: Any, target: Any, source: Any, count: Any) -> Any:
    """Copy the first `count` bytes between records or contiguous arrays, which may overlap."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        to, origin = (_address(context, builder, signature.args[i], args[i]) for i in (0, 1))
        cgutils.raw_memmove(builder, to, origin, args[2], 1)

    return types.void(target, source, types.int64), generate


@intrinsic
def copy_record(typing: Any, target: Any, source: Any) -> Any:
    """Overwrite one record with another. Numba's own assignment copies byte by byte."""
    if target != source:
        return None

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        cgutils.raw_memmove(builder, args[0], args[1], context.get_constant(types.int64, target.size), 1)

    return types.void(target, source), generate


@intrinsic
def clear(typing: Any, target: Any) -> Any:
    """Set a record, or a contiguous array, to zeros."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        if isinstance(target, types.Record):
            size = context.get_constant(types.int64, target.size)
        else:
            array = context.make_array(target)(context, builder, args[0])
            size = builder.mul(array.nitems, array.itemsize)
        cgutils.memset(builder, _address(context, builder, target, args[0]), size, 0)

    return types.void(target), generate


@intrinsic
def clear_block(typing: Any, array: Any, start: Any) -> Any:
    """Zero BLOCK_BYTES of a contiguous byte array. A block that is zero already is only read."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        words = BLOCK_BYTES // 8
        zeros = ir.Constant(ir.VectorType(ir.IntType(64), words), [0] * words)
        address = builder.gep(_address(context, builder, array, args[0]), [args[1]])
        block = builder.bitcast(address, zeros.type.as_pointer())
        used = builder.bitcast(
            builder.icmp_unsigned("!=", builder.load(block, align=1), zeros), ir.IntType(words)
        )
        with builder.if_then(cgutils.is_true(builder, used), likely=False):
            builder.store(zeros, block, align=1)

    return types.void(array, types.int64), generate


@intrinsic
def lowest_bit(typing: Any, bits: Any) -> Any:
    """The position of the lowest set bit."""
    return types.int64(types.int64), lambda context, builder, signature, args: builder.cttz(
        args[0], cgutils.true_bit
    )


@intrinsic
def count_bits(typing: Any, bits: Any) -> Any:
    return types.int64(types.int64), lambda context, builder, signature, args: builder.ctpop(args[0])
