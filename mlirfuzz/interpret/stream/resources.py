"""Resources, which are ranges of bytes, and the tensors that they hold."""

from math import prod

import numpy as np

from mlirfuzz.interpret.attributes import DialectAttribute, parse_attribute
from mlirfuzz.interpret.constants import constant
from mlirfuzz.interpret.errors import CannotInterpret, InvalidProgram, Violation
from mlirfuzz.interpret.kernel.buffers import Buffer, Span, storage_bits
from mlirfuzz.interpret.machine import (
    Frame,
    Machine,
    Rule,
    same_rule,
)
from mlirfuzz.interpret.stream.executables import device_of
from mlirfuzz.interpret.types import IrType
from mlirfuzz.interpret.values import (
    Shape,
    Value,
    broadcast,
    integer,
    lift,
)
from mlirfuzz.oracle.bounded import (
    Bounded,
    exactly,
    is_undefined,
    undefined_where,
    widen,
)
from mlirfuzz.program.dtypes import Array, DType


def allocate(size: Value) -> Span:
    return Span(Buffer(integer(size)), 0, integer(size))


def subrange(span: Span, offset: Value, length: Value) -> Span:
    start, size = integer(offset), integer(length)
    if min(start, size) < 0 or start + size > span.length:
        detail = f"{size} bytes at {start} in a resource of {span.length}"
        raise InvalidProgram(Violation.OUT_OF_BOUNDS, detail)
    return Span(span.buffer, span.start + start, size)


def copy_bytes(source: Span, target: Span) -> Span:
    size = min(source.length, target.length)
    read, written = (slice(span.start, span.start + size) for span in (source, target))
    target.buffer.data[written] = source.buffer.data[read]
    target.buffer.unset[written] = source.buffer.unset[read]
    return target


def tied(frame: Frame, span: Span) -> Span:
    """The resource that an op changes, for a result that is tied to `span`."""
    return span if device_of(frame.machine).in_place else copy_bytes(span, allocate(span.length))


def byte_size(dtype: DType, count: int) -> int:
    return -(-count * storage_bits(dtype) // 8)


def _addresses(span: Span, type_: IrType, count: int) -> Array:
    if type_.is_complex:
        raise CannotInterpret("a resource holds complex numbers")
    subrange(span, 0, byte_size(type_.dtype, count))
    return np.asarray(8 * span.start + np.arange(count) * storage_bits(type_.dtype))


def read(span: Span, type_: IrType, shape: Shape) -> Bounded:
    raw, unset = span.buffer.read(_addresses(span, type_, prod(shape)), type_.dtype)
    return undefined_where(unset, exactly(widen(raw, type_.dtype))).map(lambda x: x.reshape(shape))


def write(span: Span, type_: IrType, value: Value) -> Span:
    flat = lift(value).map(np.ravel)
    addresses = _addresses(span, type_, flat.value.size)
    span.buffer.write(addresses, type_.dtype, flat.value, is_undefined(flat))
    return span


def holding(type_: IrType, value: Value) -> Span:
    return write(allocate(byte_size(type_.dtype, lift(value).value.size)), type_, value)


def fill(span: Span, type_: IrType, value: Value) -> Span:
    return write(span, type_, broadcast(value, (8 * span.length // storage_bits(type_.dtype),)))


def _holding_bytes(data: Array) -> Span:
    span = allocate(data.size)
    span.buffer.data[: data.size], span.buffer.unset[: data.size] = data, 0
    return span


def parameter_bytes(machine: Machine, scope: str, key: str) -> Span:
    if machine.parameters is None:
        raise CannotInterpret(f"the parameter {key} was not given")
    return _holding_bytes(machine.parameters(scope, key))


def constant_bytes(machine: Machine, attribute: DialectAttribute | str) -> Span:
    if isinstance(attribute, str):
        return _holding_bytes(np.frombuffer(attribute.encode(), np.uint8))
    if attribute.name != "util.composite":
        if attribute.type is None:
            raise CannotInterpret(f"the bytes of #{attribute.name} are unknown")
        return holding(attribute.type, constant(machine, attribute, attribute.type))
    size, _, parts = attribute.body.partition("xi8, ")
    whole, offset = allocate(int(size)), 0
    for part in parse_attribute(parts.replace(", ]", "]").replace("[ ", "[", 1)):
        span = constant_bytes(machine, part)
        copy_bytes(span, subrange(whole, offset, span.length))
        offset += span.length
    return whole


def stream_rules(names: str, rule: Rule) -> dict[str, Rule]:
    return same_rule([f"stream.{name}" for name in names.split()], rule)
