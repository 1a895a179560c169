"""Vectors of LANES floats that kernels keep in registers.

Each operation works lane by lane, without fused or reordered arithmetic, so the network gives the same
bits at any batch size.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, models, register_model

LANES = 64
_FLOATS = ir.VectorType(ir.FloatType(), LANES)
_ZEROS = ir.Constant(_FLOATS, [0.0] * LANES)


class _VectorType(types.Type):
    def __init__(self) -> None:
        super().__init__(name="InkVector")


VECTOR = _VectorType()


@register_model(_VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _FLOATS)


def _pointer(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, args[0]).data
    return builder.bitcast(builder.gep(data, [args[1]]), _FLOATS.as_pointer())


def _shuffled(builder: Any, vector: Any, lanes: list[int]) -> Any:
    return builder.shuffle_vector(
        vector, vector, ir.Constant(ir.VectorType(ir.IntType(32), len(lanes)), lanes)
    )


def _operation(generate: Callable[..., Any]) -> Callable[..., Any]:
    return lambda context, builder, signature, args: generate(builder, *args)


@intrinsic
def load(typing: Any, array: Any, start: Any) -> Any:
    """The LANES floats of a float32 array from index `start`."""
    return VECTOR(array, types.int64), lambda context, builder, signature, args: builder.load(
        _pointer(context, builder, signature, args), align=4
    )


@intrinsic
def store(typing: Any, array: Any, start: Any, vector: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], _pointer(context, builder, signature, args), align=4)

    return types.void(array, types.int64, VECTOR), generate


@intrinsic
def add(typing: Any, left: Any, right: Any) -> Any:
    return VECTOR(VECTOR, VECTOR), _operation(lambda builder, left, right: builder.fadd(left, right))


@intrinsic
def multiply(typing: Any, left: Any, right: Any) -> Any:
    return VECTOR(VECTOR, VECTOR), _operation(lambda builder, left, right: builder.fmul(left, right))


@intrinsic
def splat(typing: Any, number: Any) -> Any:
    """The number in every lane."""

    def generate(builder: Any, number: Any) -> Any:
        first = builder.insert_element(_ZEROS, number, ir.Constant(ir.IntType(32), 0))
        return _shuffled(builder, first, [0] * LANES)

    return VECTOR(types.float32), _operation(generate)


@intrinsic
def if_greater(typing: Any, left: Any, right: Any, then: Any, otherwise: Any) -> Any:
    """`then` in the lanes where `left > right`, and `otherwise` in the rest."""

    def generate(builder: Any, left: Any, right: Any, then: Any, otherwise: Any) -> Any:
        return builder.select(builder.fcmp_ordered(">", left, right), then, otherwise)

    return VECTOR(VECTOR, VECTOR, VECTOR, VECTOR), _operation(generate)


@intrinsic
def relu(typing: Any, vector: Any) -> Any:
    return VECTOR(VECTOR), _operation(
        lambda builder, vector: builder.select(builder.fcmp_ordered(">", vector, _ZEROS), vector, _ZEROS)
    )


@intrinsic
def nonzero_lanes(typing: Any, vector: Any) -> Any:
    """A bit for each lane that is not 0."""

    def generate(builder: Any, vector: Any) -> Any:
        return builder.bitcast(builder.fcmp_unordered("!=", vector, _ZEROS), ir.IntType(LANES))

    return types.int64(VECTOR), _operation(generate)


@intrinsic
def dot(typing: Any, left: Any, right: Any) -> Any:
    def generate(builder: Any, left: Any, right: Any) -> Any:
        terms, half = builder.fmul(left, right), LANES // 2
        while half:
            low, high = (_shuffled(builder, terms, list(range(start, start + half))) for start in (0, half))
            terms, half = builder.fadd(low, high), half // 2
        return builder.extract_element(terms, ir.Constant(ir.IntType(32), 0))

    return types.float32(VECTOR, VECTOR), _operation(generate)
