"""The few memory and bit operations that Numba lacks. They work only inside compiled code."""

from typing import Any

from llvmlite import ir
from numba import TypingError, types
from numba.extending import intrinsic

from ink_env._compile.numba_internals import cgutils, populate_array

BLOCK_BYTES = 128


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


def _writable(kind: Any) -> Any:
    if isinstance(kind, types.Array) and not kind.mutable:
        raise TypingError("cannot write a read-only array")
    return kind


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

    return types.void(_writable(target), source, types.int64), generate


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

    return types.void(_writable(target)), generate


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

    return types.void(_writable(array), types.int64), generate


@intrinsic
def lowest_bit(typing: Any, bits: Any) -> Any:
    """The position of the lowest set bit."""
    return types.int64(types.int64), lambda context, builder, signature, args: builder.cttz(
        args[0], cgutils.true_bit
    )


@intrinsic
def count_bits(typing: Any, bits: Any) -> Any:
    """The number of set bits."""
    return types.int64(types.int64), lambda context, builder, signature, args: builder.ctpop(args[0])


@intrinsic
def prefetch(typing: Any, array: Any, offset: Any) -> Any:
    """Start to bring the byte at `offset` of an array into the cache. One past its end does no harm."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        address, number = builder.gep(_address(context, builder, array, args[0]), [args[1]]), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [address.type, number, number, number])
        for_reading, second_level, of_data = number(0), number(2), number(1)
        function = builder.module.declare_intrinsic("llvm.prefetch.p0", fnty=kind)
        builder.call(function, [address, for_reading, second_level, of_data])

    return types.void(array, types.int64), generate
