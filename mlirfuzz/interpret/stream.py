"""The `stream` dialect: a host program whose tensors are bytes, and whose work is in order.

Timepoints are ignored, since running each op when it is reached is one legal schedule. An encoded
tensor is kept in row-major order, as the kernels keep it until their encodings are materialized.
"""

from collections.abc import Sequence
from itertools import zip_longest
from math import prod

import numpy as np

from mlirfuzz.interpret import dialects
from mlirfuzz.interpret.attributes import DialectAttribute, parse_attribute
from mlirfuzz.interpret.constants import constant
from mlirfuzz.interpret.errors import CannotInterpret, InvalidProgram, Violation
from mlirfuzz.interpret.executables import device_of, dispatch
from mlirfuzz.interpret.ir import Op
from mlirfuzz.interpret.kernel.buffers import Buffer, Span, storage_bits
from mlirfuzz.interpret.machine import (
    Frame,
    Leave,
    Machine,
    Rule,
    identity,
    ignore,
    leave,
    same_rule,
)
from mlirfuzz.interpret.types import Type
from mlirfuzz.interpret.values import (
    BufferView,
    Shape,
    Value,
    broadcast,
    integer,
    lift,
    lower,
    mixed,
    window,
)
from mlirfuzz.oracle.bounded import (
    Bounded,
    exactly,
    is_undefined,
    overwritten,
    undefined_where,
    widen,
)
from mlirfuzz.program.dtypes import Array, DType

# IREE's default alignment of the slices that share an allocation.
_SLICE_ALIGNMENT = 64


def _allocate(size: Value) -> Span:
    return Span(Buffer(integer(size)), 0, integer(size))


def _part(span: Span, offset: Value, length: Value) -> Span:
    start, size = integer(offset), integer(length)
    if min(start, size) < 0 or start + size > span.length:
        detail = f"{size} bytes at {start} in a resource of {span.length}"
        raise InvalidProgram(Violation.OUT_OF_BOUNDS, detail)
    return Span(span.buffer, span.start + start, size)


def _copy(source: Span, target: Span) -> Span:
    size = min(source.length, target.length)
    read, written = (slice(span.start, span.start + size) for span in (source, target))
    target.buffer.data[written] = source.buffer.data[read]
    target.buffer.unset[written] = source.buffer.unset[read]
    return target


def _tied(frame: Frame, span: Span) -> Span:
    """The resource that an op changes, for a result that is tied to `span`."""
    return span if device_of(frame.machine).in_place else _copy(span, _allocate(span.length))


def _size(dtype: DType, count: int) -> int:
    return -(-count * storage_bits(dtype) // 8)


def _addresses(span: Span, type_: Type, count: int) -> Array:
    if type_.is_complex:
        raise CannotInterpret("a resource holds complex numbers")
    _part(span, 0, _size(type_.dtype, count))
    return np.asarray(8 * span.start + np.arange(count) * storage_bits(type_.dtype))


def _read(span: Span, type_: Type, shape: Shape) -> Bounded:
    raw, unset = span.buffer.read(_addresses(span, type_, prod(shape)), type_.dtype)
    return undefined_where(unset, exactly(widen(raw, type_.dtype))).map(lambda x: x.reshape(shape))


def _write(span: Span, type_: Type, value: Value) -> Span:
    flat = lift(value).map(np.ravel)
    addresses = _addresses(span, type_, flat.value.size)
    span.buffer.write(addresses, type_.dtype, flat.value, is_undefined(flat))
    return span


def _holding(type_: Type, value: Value) -> Span:
    return _write(_allocate(_size(type_.dtype, lift(value).value.size)), type_, value)


def _fill(span: Span, type_: Type, value: Value) -> Span:
    return _write(span, type_, broadcast(value, (8 * span.length // storage_bits(type_.dtype),)))


def _constant_bytes(machine: Machine, attribute: DialectAttribute) -> Span:
    if attribute.name != "util.composite":
        if attribute.type is None:
            raise CannotInterpret(f"the bytes of #{attribute.name} are unknown")
        return _holding(attribute.type, constant(machine, attribute, attribute.type))
    size, _, parts = attribute.body.partition("xi8, ")
    whole, offset = _allocate(int(size)), 0
    for part in parse_attribute(parts.replace(", ]", "]")):
        span = _constant_bytes(machine, part)
        _copy(span, _part(whole, offset, span.length))
        offset += span.length
    return whole


# Tensors


def _encoding(op: Op, name: str, dims: Sequence[Value]) -> tuple[Type, Shape]:
    type_ = op.attr(name)
    return type_, mixed(type_.shape, dims)


def _import(frame: Frame, op: Op, view: Value, *sizes: Value) -> Span:
    if not isinstance(view, BufferView):
        raise CannotInterpret("it reads a raw buffer")
    return _holding(view.type, view.contents)


def _export(frame: Frame, op: Op, source: Span, *sizes: Value) -> BufferView:
    type_, shape = _encoding(op, "source_encoding", sizes)
    return BufferView(_read(source, type_, shape), type_)


def _sizeof(frame: Frame, op: Op, *dims: Value) -> int:
    type_, shape = _encoding(op, "encoding", dims)
    return _size(type_.dtype, prod(shape))


def _tensor_splat(frame: Frame, op: Op, value: Value, *sizes: Value) -> Span:
    return _fill(_allocate(sizes[-1]), op.operand_types[0], value)


def _window(shape: Shape, starts: Sequence[Value], lengths: Sequence[Value]) -> tuple[slice, ...]:
    return window(
        shape, tuple(map(integer, starts)), tuple(map(integer, lengths)), (1,) * len(shape)
    )


def _tensor_slice(frame: Frame, op: Op, *operands: Value) -> Span:
    (source,), dims, _, starts, lengths, *_ = op.segments(operands)
    type_, shape = _encoding(op, "source_encoding", dims)
    index = _window(shape, starts, lengths)
    return _holding(type_, _read(source, type_, shape).map(lambda array: array[index]))


def _overwrite(
    op: Op, target: Span, dims: Sequence[Value], starts: Sequence[Value], part: Bounded
) -> Span:
    type_, shape = _encoding(op, "target_encoding", dims)
    index = _window(shape, starts, part.value.shape)
    return _holding(type_, overwritten(_read(target, type_, shape), index, part))


def _tensor_fill(frame: Frame, op: Op, *operands: Value) -> Span:
    (target,), dims, _, starts, lengths, (value,) = op.segments(operands)
    return _overwrite(op, target, dims, starts, broadcast(value, tuple(map(integer, lengths))))


def _tensor_update(frame: Frame, op: Op, *operands: Value) -> Span:
    (target,), dims, _, starts, (update,), update_dims, _ = op.segments(operands)
    part = _read(update, *_encoding(op, "update_encoding", update_dims))
    return _overwrite(op, target, dims, starts, part)


def _tensor_load(frame: Frame, op: Op, *operands: Value) -> Value:
    (source,), dims, _, indices = op.segments(operands)
    type_, shape = _encoding(op, "source_encoding", dims)
    index = _window(shape, indices, [1] * len(shape))
    return lower(_read(source, type_, shape).map(lambda array: array[index].reshape(())))


def _tensor_store(frame: Frame, op: Op, *operands: Value) -> Span:
    (target,), dims, _, indices, (value,) = op.segments(operands)
    return _overwrite(op, target, dims, indices, broadcast(value, [1] * len(indices)))


# Ops that give new resources


def _clone(frame: Frame, op: Op, source: Span, *sizes: Value) -> Span:
    return _copy(source, _allocate(sizes[-1]))


def _constant(frame: Frame, op: Op, *operands: Value) -> Span:
    return _constant_bytes(frame.machine, op.attr("value"))


def _splat(frame: Frame, op: Op, *operands: Value) -> Span:
    return _fill(_allocate(operands[-1]), op.operand_types[-2], operands[-2])


def _slice(frame: Frame, op: Op, source: Span, _size: Value, start: Value, *ends: Value) -> Span:
    return _copy(_part(source, start, ends[-1]), _allocate(ends[-1]))


def _async_fill(frame: Frame, op: Op, target: Span, *operands: Value) -> Span:
    _, start, _, length, value = operands
    result = _tied(frame, target)
    _fill(_part(result, start, length), op.operand_types[-1], value)
    return result


def _async_update(frame: Frame, op: Op, target: Span, *operands: Value) -> Span:
    _, start, _, update, length = operands
    result = _tied(frame, target)
    _copy(update, _part(result, start, length))
    return result


def _async_copy(frame: Frame, op: Op, target: Span, *operands: Value) -> Span:
    _, start, _, source, _, source_start, _, length = operands
    result = _tied(frame, target)
    _copy(_part(source, source_start, length), _part(result, start, length))
    return result


def _load(frame: Frame, op: Op, source: Span, size: Value, offset: Value) -> Value:
    return lower(_read(_part(source, offset, integer(size) - integer(offset)), op.type, ()))


def _store(frame: Frame, op: Op, target: Span, size: Value, offset: Value, value: Value) -> Span:
    result = _tied(frame, target) if op.results else target
    _write(_part(result, offset, integer(size) - integer(offset)), op.operand_types[-1], value)
    return result


def _dispatch(frame: Frame, op: Op, *operands: Value) -> list[Value]:
    """A result that is tied to an operand shares its binding. The others follow the operands."""
    workload, given, *groups = op.segments(operands)
    is_async = op.name == "stream.async.dispatch"
    arguments, results = list(given), list[Value]()
    for size, tied in zip_longest(groups[-1 if is_async else 2], op.attr("tied_operands", ())):
        if tied is None or tied < 0:
            arguments.append(_allocate(size))
            results.append(arguments[-1])
        else:
            arguments[tied] = _tied(frame, arguments[tied])
            results.append(arguments[tied])
    bindings = [x for x in arguments if isinstance(x, Span)]
    if is_async:
        bindings[: len(groups[1])] = map(_part, bindings, groups[1], groups[3])
    dispatch(
        frame.machine, op, workload, bindings, [x for x in arguments if not isinstance(x, Span)]
    )
    return results


def _execute(frame: Frame, op: Op, *operands: Value) -> list[Value]:
    """Run a region on the resources that it captures. A last result may be a timepoint."""
    region = op.regions[0]
    results = frame.run(region, operands[: len(region.entry.arguments)]) if region.blocks else []
    return [*results, None][: len(op.results)]


def _yield(frame: Frame, op: Op, *operands: Value) -> Leave:
    """The resources are followed by their sizes."""
    return Leave(operands[: len(operands) // 2])


# Allocations and commands


def _alloc(frame: Frame, op: Op, size: Value, *timepoint: Value) -> list[Value]:
    return [_allocate(size), None][: len(op.results)]


def _pack(frame: Frame, op: Op, *operands: Value) -> list[Value]:
    """No two slices share bytes, which is right whatever their lifetimes."""
    base, sizes = op.segments(operands)
    aligned = [-(-integer(size) // _SLICE_ALIGNMENT) * _SLICE_ALIGNMENT for size in sizes]
    *offsets, total = np.cumsum([sum(map(integer, base)), *aligned]).tolist()
    return [total, *offsets]


def _constants(frame: Frame, op: Op, *sizes: Value) -> list[Value]:
    return [*(_constant_bytes(frame.machine, value) for value in op.attr("values")), None]


def _command_fill(frame: Frame, op: Op, target: Span, *operands: Value) -> None:
    _, offset, length, value = operands
    _fill(_part(target, offset, length), op.operand_types[-1], value)


def _command_copy(frame: Frame, op: Op, source: Span, *operands: Value) -> None:
    _, source_offset, target, _, offset, length = operands
    _copy(_part(source, source_offset, length), _part(target, offset, length))


def _command_dispatch(frame: Frame, op: Op, *operands: Value) -> None:
    workload, constants, resources, _, offsets, lengths = op.segments(operands)
    dispatch(frame.machine, op, workload, list(map(_part, resources, offsets, lengths)), constants)


def _subview(
    frame: Frame, op: Op, source: Span, _size: Value, offset: Value, length: Value
) -> Span:
    return _part(source, offset, length)


def _file_read(frame: Frame, op: Op, file: Span, *operands: Value) -> list[Value]:
    file_offset, target, _, offset, length, *_ = operands
    _copy(_part(file, file_offset, length), _part(target, offset, length))
    return [None]


def _with_timepoint(frame: Frame, op: Op, resource: Span, *operands: Value) -> list[Value]:
    return [resource, None]


def _stream(names: str, rule: Rule) -> dict[str, Rule]:
    return same_rule([f"stream.{name}" for name in names.split()], rule)


RULES: dict[str, Rule] = {
    **dialects.RULES,
    "stream.tensor.import": _import,
    "stream.tensor.export": _export,
    "stream.tensor.sizeof": _sizeof,
    "stream.tensor.splat": _tensor_splat,
    "stream.tensor.slice": _tensor_slice,
    "stream.tensor.fill": _tensor_fill,
    "stream.tensor.update": _tensor_update,
    "stream.tensor.load": _tensor_load,
    "stream.tensor.store": _tensor_store,
    **_stream("tensor.empty async.alloca", lambda frame, op, *sizes: _allocate(sizes[-1])),
    **_stream("tensor.clone tensor.encode async.clone async.transfer", _clone),
    **_stream("tensor.constant async.constant", _constant),
    **_stream("tensor.dispatch async.dispatch", _dispatch),
    "stream.async.splat": _splat,
    "stream.async.slice": _slice,
    "stream.async.fill": _async_fill,
    "stream.async.update": _async_update,
    "stream.async.copy": _async_copy,
    **_stream("async.load resource.load", _load),
    **_stream("async.store resource.store", _store),
    **_stream("async.cast async.barrier timepoint.await", identity),
    **_stream("async.execute async.concurrent cmd.execute cmd.serial cmd.concurrent", _execute),
    "stream.yield": _yield,
    **_stream("resource.alloc resource.alloca", _alloc),
    "stream.resource.size": lambda frame, op, span: span.length,
    "stream.resource.pack": _pack,
    "stream.resource.constants": _constants,
    "stream.resource.try_map": lambda frame, op, *range_: [1, _part(*range_)],
    **_stream("resource.subview file.constant", _subview),
    "stream.file.read": _file_read,
    "stream.cmd.fill": _command_fill,
    "stream.cmd.copy": _command_copy,
    "stream.cmd.dispatch": _command_dispatch,
    **_stream("timepoint.barrier resource.transients", _with_timepoint),
    **_stream("timepoint.immediate timepoint.join timepoint.import timepoint.export", ignore),
    **_stream("timepoint.chain_external resource.dealloca resource.retain tensor.trace", ignore),
    **_stream("cmd.flush cmd.invalidate cmd.discard", ignore),
    "util.buffer.constant": _constant,
    "util.buffer.size": lambda frame, op, span: span.length,
    "hal.return": leave,
}
"""All the rules of whole programs, and those of the stream dialect."""
