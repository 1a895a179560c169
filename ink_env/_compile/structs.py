"""Records for kernels, each declared once: as a class for mypy, from which `dtype_of` makes the dtype.

The classes have no instances. A kernel gets a NumPy record, and reads its fields as attributes.
"""

from collections.abc import Iterator
from math import prod
from typing import (
    Annotated,
    Any,
    Protocol,
    SupportsIndex,
    TypeAlias,
    TypeVar,
    get_args,
    get_type_hints,
    overload,
)

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]

Bool = Annotated[bool, "?"]
Int8 = Annotated[int, "i1"]
Int16 = Annotated[int, "i2"]
Int64 = Annotated[int, "i8"]
UInt8 = Annotated[int, "u1"]
UInt32 = Annotated[int, "u4"]
Float64 = Annotated[float, "f8"]


class Struct:
    """A field is one of the numbers above, another Struct, or `Annotated[Array, item, shape]`."""

    def __getitem__(self, field: str) -> Any:
        """Outside compiled code, a record's fields are read by name."""

    def __setitem__(self, field: str, value: Any) -> None: ...


Item = TypeVar("Item", bound=Struct, covariant=True)


class Structs(Protocol[Item]):
    """A one-dimensional array of records."""

    @overload
    def __getitem__(self, index: SupportsIndex, /) -> Item: ...

    @overload
    def __getitem__(self, index: slice, /) -> "Structs[Item]": ...

    def __iter__(self) -> Iterator[Item]: ...

    def __len__(self) -> int: ...


def fields_of(struct: type[Struct]) -> list[Any]:
    """The fields as `np.dtype` takes them, with those of a base class first."""
    fields = []
    for name, hint in get_type_hints(struct, include_extras=True).items():
        item, *shape = get_args(hint)[1:] or [hint]
        fields.append((name, item if isinstance(item, str) else dtype_of(item), *shape))
    return fields


def zeroed(shape: tuple[int, ...], dtype: np.dtype) -> Array:
    """`np.zeros(shape, dtype)`, without NumPy's look at each field of the records."""
    return np.ndarray(shape, dtype, np.zeros(prod(shape) * dtype.itemsize, np.uint8))


def copied(records: Array) -> Array:
    """`records.copy()`, which NumPy would make field by field, ten times more slowly."""
    return np.ndarray(records.shape, records.dtype, bytearray(records.tobytes()))


def taken(records: Array, rows: Array) -> Array:
    """`records[rows]` of a contiguous array, taken as bytes for the same reason."""
    shape = len(rows), *records.shape[1:]
    raw = records.view(np.uint8).reshape(len(records), prod(shape[1:]) * records.itemsize)
    return np.ndarray(shape, records.dtype, raw.take(rows, 0))


def dtype_of(struct: type[Struct]) -> np.dtype:
    """Return the NumPy dtype of records of the class `struct`, laid out as C would."""
    return np.dtype(fields_of(struct), align=True)
