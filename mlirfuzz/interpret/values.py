"""What SSA values hold at run time.

| Type | Value |
|---|---|
| A tensor or a vector | `Bounded`, which is never changed in place |
| An integer scalar that is known exactly | `int`: sign-extended, and 0 or 1 for `i1` |
| Any other scalar | `Bounded` of rank 0 |
| A dispatch tensor | `Binding` |
| A buffer view | `BufferView` |
| A fence, a device or another handle | `None` |

The arrays of a complex value are complex128, so one `Bounded` holds the bounds of both parts.
A scalar region, such as the body of a `linalg.generic`, runs on all its iterations at once:
each of its scalars is then a `Bounded` with an axis for each loop.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from mlirfuzz.interpret.errors import CannotInterpret, Diverges, InvalidProgram, Violation
from mlirfuzz.interpret.ir import DYNAMIC
from mlirfuzz.interpret.types import IrType
from mlirfuzz.oracle.bounded import Bounded, exactly, together
from mlirfuzz.program.dtypes import Array

Value: TypeAlias = Any
Shape: TypeAlias = tuple[int, ...]
Window: TypeAlias = tuple[slice, ...]


def lift(value: Value) -> Bounded:
    """Any number, vector or tensor as a `Bounded`."""
    if isinstance(value, Bounded):
        return value
    if isinstance(value, int):
        return exactly(np.array(value, np.int64))
    raise CannotInterpret(f"a number or a tensor is needed, not a {type(value).__name__}")


def lower(value: Bounded) -> Value:
    """A scalar in its usual form, which is `int` where that can hold it."""
    if not value.value.ndim and value.value.dtype == np.int64 and value.low == value.high:
        return int(value.value)
    return value


def single(value: Value) -> Bounded:
    """A scalar that goes into a tensor or a global, which iterations cannot do together."""
    if lift(value).value.ndim:
        raise Diverges("it needs a scalar of each iteration by itself")
    return lift(value)


def integers(value: Value) -> Array:
    """The elements of integers that decide what happens next, and so must be certain."""
    bounded = lift(value)
    if not bounded.exact and (bounded.low != bounded.high).any():
        raise CannotInterpret("it depends on a value that is undefined or that rounding may change")
    return bounded.value


def integer(value: Value) -> int:
    """A size, an offset or a condition."""
    if isinstance(value, int):
        return value
    array = integers(value)
    if not array.size or (array != array.flat[0]).any():
        raise Diverges("it depends on a value that differs between iterations")
    return int(array.flat[0])


def mixed(static: Iterable[int | None], dynamic: Iterable[Value]) -> Shape:
    """Static numbers, with the operands in the place of those that are marked as dynamic."""
    operands = iter(dynamic)
    return tuple(integer(next(operands)) if x is None or x == DYNAMIC else x for x in static)


def shape_of(value: Value) -> Shape:
    if isinstance(value, int):
        return ()
    return tuple(value.value.shape if isinstance(value, Bounded) else value.shape)


def broadcast(value: Value, shape: Sequence[int]) -> Bounded:
    return lift(value).map(lambda array: np.broadcast_to(array, shape))


def reshape(value: Bounded, shape: Sequence[int]) -> Bounded:
    if min(shape, default=0) < 0 or value.value.size != np.prod(shape):
        detail = f"{list(value.value.shape)} cannot be reshaped to {list(shape)}"
        raise InvalidProgram(Violation.SHAPE_MISMATCH, detail)
    return value.map(lambda array: array.reshape(shape))


def require_shape(found: Sequence[int], wanted: Sequence[int | None]) -> None:
    """Raise unless the dims agree. `None` agrees with any size."""
    pairs = zip(found, wanted, strict=False)
    if len(found) != len(wanted) or any(dim not in (None, size) for size, dim in pairs):
        dims = ", ".join("?" if dim is None else str(dim) for dim in wanted)
        raise InvalidProgram(Violation.SHAPE_MISMATCH, f"{list(found)} is used as [{dims}]")


def window(shape: Shape, offsets: Shape, sizes: Shape, strides: Shape) -> Window:
    """The index of a strided part of an array, which must lie inside it."""
    slices = []
    for dim, offset, size, stride in zip(shape, offsets, sizes, strides, strict=True):
        last = offset + (size - 1) * stride
        # An empty part touches no element, wherever it begins.
        if size < 0 or (all(sizes) and not (0 <= offset < dim and 0 <= last < dim)):
            detail = f"{list(sizes)} at {list(offsets)} by {list(strides)} in {list(shape)}"
            raise InvalidProgram(Violation.OUT_OF_BOUNDS, detail)
        if not stride and size > 1:
            raise CannotInterpret("a stride is 0")
        if not size:
            slices.append(slice(0, 0))
        elif stride < 0:
            slices.append(slice(offset, last - 1 if last else None, stride))
        else:
            slices.append(slice(offset, last + 1, stride or 1))
    return tuple(slices)


def numpy_type(type_: IrType) -> type:
    """The type of the arrays in a `Bounded` of this MLIR type."""
    return np.complex128 if type_.is_complex else np.float64 if type_.dtype.is_float else np.int64


def from_array(array: Array, type_: IrType) -> Bounded:
    """A value from an array in the element type's own NumPy type, or in its unsigned twin."""
    if array.dtype.kind == "u":
        array = array.astype(type_.dtype.numpy)
    return exactly(np.asarray(array).astype(numpy_type(type_)))


def make_complex(real: Bounded, imaginary: Bounded) -> Bounded:
    def join(first: Array, second: Array) -> Array:
        # Multiplying by `1j` would turn an infinite bound into NaN.
        joined = np.empty(np.broadcast_shapes(first.shape, second.shape), np.complex128)
        joined.real, joined.imag = first, second
        return joined

    return together(join, real, imaginary)


def complex_parts(value: Bounded) -> tuple[Bounded, Bounded]:
    return value.map(np.real), value.map(np.imag)


def interleaved(value: Bounded) -> Bounded:
    """A complex value as a real one with a last axis for its two parts. Others stay as they are."""
    if value.value.dtype != np.complex128:
        return value
    return together(lambda *pair: np.stack(pair, -1), *complex_parts(value))


@dataclass(frozen=True)
class BufferView:
    """A tensor outside the program. `type` gives its element type."""

    contents: Bounded
    type: IrType

    @property
    def shape(self) -> Shape:
        return shape_of(self.contents)


class Binding:
    """A tensor that is written in place, part by part."""

    def __init__(self, contents: Bounded) -> None:
        self._contents = contents
        self._shared = True

    @property
    def shape(self) -> Shape:
        return shape_of(self._contents)

    @property
    def contents(self) -> Bounded:
        self._shared = True
        return self._contents

    def read(self, index: Window) -> Bounded:
        part = self._contents.map(lambda array: array[index])
        return part if self._shared else part.map(np.copy)

    def write(self, index: Any, part: Bounded) -> None:
        old = self._contents
        if old.exact and not part.exact:
            self._contents = Bounded(*(old.value.copy() for _ in range(3)))
        elif self._shared:
            self._contents = old.map(lambda array: array.copy())
        self._shared = False
        self._contents.value[index] = part.value
        if not self._contents.exact:
            self._contents.low[index], self._contents.high[index] = part.low, part.high
