"""What SSA values hold in a kernel, for many lanes at once.

A lane is a thread, a workgroup or an iteration of a parallel loop. A number, vector or tensor is a
`Bounded` whose first axis has an entry for each lane, or a single entry if all lanes agree. A
kernel is run as a device would run it, so an element is either one number or undefined.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from math import prod
from typing import Any

import numpy as np

from mlirfuzz.interpret.errors import InvalidProgram, Violation
from mlirfuzz.interpret.ir import DYNAMIC
from mlirfuzz.interpret.kernel.buffers import FILLER, Buffer, storage_bits
from mlirfuzz.interpret.machine import require_affordable
from mlirfuzz.interpret.values import Shape, Value
from mlirfuzz.oracle.bounded import (
    Bounded,
    exactly,
    is_undefined,
    nearest,
    together,
    undefined_where,
    widen,
    wrap,
)
from mlirfuzz.program.dtypes import Array, DType

# A tensor with more elements is not copied for each lane until an op needs that.
_COPIED_ELEMENTS = 64


@dataclass(frozen=True, slots=True)
class Memref:
    """A strided view. The arrays have an entry for each lane, or one for all.

    An element is at bit `base + (offset + indices . strides) * element_bits` of its lane's copy of
    the buffer. `extent` has the bits that belong to the allocation or the binding. If there is a
    `guard`, the hardware reads 0 and drops writes outside the bits from `base` to `base + guard`.
    """

    buffer: Buffer
    extent: tuple[int, int]
    dtype: DType
    shape: Shape
    strides: Shape
    base: Array
    offset: Array
    element_shape: Shape = ()
    """The shape of each element, in a memref of vectors."""
    guard: int | None = None

    @property
    def element_bits(self) -> int:
        return storage_bits(self.dtype) * prod(self.element_shape)

    @property
    def form(self) -> tuple[object, ...]:
        """All that lanes must agree on to share one `Memref`."""
        return self.buffer, self.extent, self.dtype, self.shape, self.strides, self.guard


@dataclass(frozen=True, slots=True)
class Rows:
    """Lane `n` has entry `rows[n]` of `source`."""

    source: Any
    rows: Array

    def gathered(self) -> Bounded:
        require_affordable((len(self.rows), *self.source.value.shape[1:]))
        tensor: Bounded = self.source.map(lambda array: array[self.rows])
        return tensor


@dataclass(frozen=True, slots=True)
class Ragged:
    """Lanes whose values differ in shape. Lane `n` has row `rows[n]` of `parts[part[n]]`."""

    parts: Sequence[Value]
    part: Array
    rows: Array


class Diverged(Exception):
    """A rule needs its lanes to agree. It is run again on each set of lanes with equal `keys`."""

    def __init__(self, keys: Array) -> None:
        self.keys = keys


def take(value: Value, rows: Array) -> Value:
    """The value that the given lanes have."""
    match value:
        case Bounded() if len(value.value) > 1:
            if value.value[0].size > _COPIED_ELEMENTS:
                return Rows(value, rows)
            return value.map(lambda array: array[rows])
        case Memref():
            return replace(value, base=_pick(value.base, rows), offset=_pick(value.offset, rows))
        case Rows():
            return Rows(value.source, value.rows[rows])
        case Ragged():
            part = value.part[rows]
            if (part == part[0]).all():
                return take(value.parts[part[0]], value.rows[rows])
            return Ragged(value.parts, part, value.rows[rows])
    return value


def _pick(array: Array, rows: Array) -> Array:
    return array if len(array) == 1 else array[rows]


def merge(count: int, pieces: Sequence[tuple[Array, Value]]) -> Value:
    """One value for `count` lanes, from the values of sets of lanes that cover them all."""
    pieces = [(rows, x.gathered() if type(x) is Rows else x) for rows, x in pieces if len(rows)]
    values: list[Value] = [value for _, value in pieces]
    first, *others = values
    if not others or not isinstance(first, Bounded | Memref | Ragged):
        return first

    def joined(*arrays: Array) -> Array:
        whole = np.empty((count, *arrays[0].shape[1:]), arrays[0].dtype)
        for (rows, _), array in zip(pieces, arrays, strict=True):
            whole[rows] = array
        return whole

    if all(type(x) is Bounded and shape_of(x) == shape_of(first) for x in values):
        return together(joined, *values)
    if all(isinstance(x, Memref) and x.form == values[0].form for x in values):
        base, offset = joined(*(x.base for x in values)), joined(*(x.offset for x in values))
        return replace(values[0], base=base, offset=offset)
    part = joined(*(np.array([number]) for number in range(len(pieces))))
    return Ragged(values, part, joined(*(np.arange(len(rows)) for rows, _ in pieces)))


def shape_of(value: Value) -> Shape:
    """The shape that each lane sees."""
    if type(value) is Rows:
        value = value.source
    return tuple(value.shape if type(value) is Memref else value.value.shape[1:])


def uniform(value: Bounded | Array) -> int:
    """A number that decides a shape, on which the lanes must therefore agree."""
    array = value.value if isinstance(value, Bounded) else value
    if len(array) > 1 and (array != array[0]).any():
        raise Diverged(array)
    return int(array[0])


def number(value: int) -> Bounded:
    """The same integer in every lane."""
    return exactly(np.array([value], np.int64))


def mixed(static: Iterable[int | None], dynamic: Iterable[Bounded]) -> list[Array]:
    """Static numbers, with the operands in place of those that are marked as dynamic."""
    operands = iter(dynamic)
    return [next(operands).value if x in (None, DYNAMIC) else np.array([x]) for x in static]


def sizes(static: Iterable[int | None], dynamic: Iterable[Bounded]) -> Shape:
    operands = iter(dynamic)
    shape = tuple(uniform(next(operands)) if x is None or x == DYNAMIC else x for x in static)
    if min(shape, default=0) < 0:
        raise InvalidProgram(Violation.SHAPE_MISMATCH, f"{list(shape)} has a negative size")
    return shape


def spread(array: Array, rank: int) -> Array:
    """One number a lane, shaped to broadcast against values of the given rank."""
    return array.reshape(-1, *(1,) * rank)


def grid(shape: Sequence[int]) -> list[Array]:
    """The index along each axis, shaped to broadcast against a value of that shape."""
    return [axis[None] for axis in np.indices(shape, sparse=True)]


def reshaped(value: Bounded, shape: Sequence[int]) -> Bounded:
    if min(shape, default=0) < 0 or prod(shape) != prod(shape_of(value)):
        detail = f"{list(shape_of(value))} is used as {list(shape)}"
        raise InvalidProgram(Violation.SHAPE_MISMATCH, detail)
    return value.map(lambda array: array.reshape(len(array), *shape))


def broadcast(value: Bounded, shape: Sequence[int]) -> Bounded:
    """Give each lane's value a shape, to which leading axes may be added."""
    own = shape_of(value)
    if own == tuple(shape):
        return value
    padded = reshaped(value, (1,) * (len(shape) - len(own)) + own)
    return padded.map(lambda array: np.broadcast_to(array, (len(array), *shape)))


def for_each_lane(value: Bounded, count: int) -> Bounded:
    """The value with an entry for each lane, even if they agree."""
    require_affordable((count, *shape_of(value)))
    return value.map(lambda array: np.broadcast_to(array, (count, *array.shape[1:])))


def undefined(shape: Sequence[int], dtype: DType) -> Bounded:
    filler = widen(np.array([FILLER]).astype(dtype.numpy), dtype)
    return broadcast(undefined_where(np.array([True]), exactly(filler)), shape)


def undefined_in(*values: Bounded) -> Array | None:
    """Where any of the values is undefined, or `None` if all are plainly defined."""
    masks = [is_undefined(value) for value in values if not value.exact]
    return reduce(np.logical_or, masks) if masks else None


def marked(array: Array, mask: Array | None) -> Bounded:
    """Numbers that are undefined where `mask` is set."""
    value = exactly(array)
    return value if mask is None else undefined_where(mask, value)


def stored_as(array: Array, dtype: DType) -> Array:
    return nearest(array, dtype) if dtype.is_float else wrap(array.astype(np.int64), dtype)


def same(first: Array, second: Array) -> Array:
    return np.asarray((first == second) | ((first != first) & (second != second)))


def row_major_strides(shape: Sequence[int]) -> Shape:
    return tuple(prod(shape[axis + 1 :]) for axis in range(len(shape)))
