"""The ops that still know the shapes and element types of their resources."""

from collections.abc import Sequence
from math import prod

from mlirfuzz.interpret.errors import CannotInterpret
from mlirfuzz.interpret.ir import Op
from mlirfuzz.interpret.kernel.buffers import Span
from mlirfuzz.interpret.machine import (
    Frame,
    Rule,
)
from mlirfuzz.interpret.stream.executables import device_of
from mlirfuzz.interpret.stream.resources import (
    allocate,
    byte_size,
    fill,
    holding,
    read,
)
from mlirfuzz.interpret.types import IrType
from mlirfuzz.interpret.values import (
    BufferView,
    Shape,
    Value,
    broadcast,
    integer,
    lower,
    mixed,
    window,
)
from mlirfuzz.oracle.bounded import (
    Bounded,
    overwritten,
)


def _encoding(op: Op, name: str, dims: Sequence[Value]) -> tuple[IrType, Shape]:
    type_ = op.attr(name)
    return type_, mixed(type_.shape, dims)


def _import(frame: Frame, op: Op, view: Value, *sizes: Value) -> Span:
    if not isinstance(view, BufferView):
        raise CannotInterpret("it reads a raw buffer")
    span = holding(view.type, view.contents)
    device_of(frame.machine).arguments.append((span, span.contents))
    return span


def _export(frame: Frame, op: Op, source: Span, *sizes: Value) -> BufferView:
    type_, shape = _encoding(op, "source_encoding", sizes)
    return BufferView(read(source, type_, shape), type_)


def _sizeof(frame: Frame, op: Op, *dims: Value) -> int:
    type_, shape = _encoding(op, "encoding", dims)
    return byte_size(type_.dtype, prod(shape))


def _tensor_splat(frame: Frame, op: Op, value: Value, *sizes: Value) -> Span:
    return fill(allocate(sizes[-1]), op.operand_types[0], value)


def _window(shape: Shape, starts: Sequence[Value], lengths: Sequence[Value]) -> tuple[slice, ...]:
    return window(
        shape, tuple(map(integer, starts)), tuple(map(integer, lengths)), (1,) * len(shape)
    )


def _tensor_slice(frame: Frame, op: Op, *operands: Value) -> Span:
    (source,), dims, _, starts, lengths, *_ = op.segments(operands)
    type_, shape = _encoding(op, "source_encoding", dims)
    index = _window(shape, starts, lengths)
    return holding(type_, read(source, type_, shape).map(lambda array: array[index]))


def _overwrite(
    op: Op, target: Span, dims: Sequence[Value], starts: Sequence[Value], part: Bounded
) -> Span:
    type_, shape = _encoding(op, "target_encoding", dims)
    index = _window(shape, starts, part.value.shape)
    return holding(type_, overwritten(read(target, type_, shape), index, part))


def _tensor_fill(frame: Frame, op: Op, *operands: Value) -> Span:
    (target,), dims, _, starts, lengths, (value,) = op.segments(operands)
    return _overwrite(op, target, dims, starts, broadcast(value, tuple(map(integer, lengths))))


def _tensor_update(frame: Frame, op: Op, *operands: Value) -> Span:
    (target,), dims, _, starts, (update,), update_dims, _ = op.segments(operands)
    part = read(update, *_encoding(op, "update_encoding", update_dims))
    return _overwrite(op, target, dims, starts, part)


def _tensor_load(frame: Frame, op: Op, *operands: Value) -> Value:
    (source,), dims, _, indices = op.segments(operands)
    type_, shape = _encoding(op, "source_encoding", dims)
    index = _window(shape, indices, [1] * len(shape))
    return lower(read(source, type_, shape).map(lambda array: array[index].reshape(())))


def _tensor_store(frame: Frame, op: Op, *operands: Value) -> Span:
    (target,), dims, _, indices, (value,) = op.segments(operands)
    return _overwrite(op, target, dims, indices, broadcast(value, [1] * len(indices)))


RULES: dict[str, Rule] = {
    "stream.tensor.import": _import,
    "stream.tensor.export": _export,
    "stream.tensor.sizeof": _sizeof,
    "stream.tensor.splat": _tensor_splat,
    "stream.tensor.slice": _tensor_slice,
    "stream.tensor.fill": _tensor_fill,
    "stream.tensor.update": _tensor_update,
    "stream.tensor.load": _tensor_load,
    "stream.tensor.store": _tensor_store,
}
