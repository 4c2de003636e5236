"""The values of constant attributes, and the bytes of tensors."""

import binascii
import re
from math import gcd, prod
from typing import Any

import numpy as np

from mlirfuzz.interpret.attributes import DialectAttribute, parse_attribute
from mlirfuzz.interpret.errors import CannotInterpret
from mlirfuzz.interpret.ir import Module
from mlirfuzz.interpret.machine import Machine, require_affordable
from mlirfuzz.interpret.types import IrType, Kind
from mlirfuzz.interpret.values import (
    Value,
    broadcast,
    complex_parts,
    from_array,
    interleaved,
    lower,
    make_complex,
    mixed,
)
from mlirfuzz.oracle.bounded import (
    Bounded,
    exactly,
    nearest,
    settle,
    undefined_where,
    wrap,
)
from mlirfuzz.program.dtypes import Array, DType, pack_bits, unpack_bits

# A constant has no bounds to store, so it may be larger than a result. Embedding tables are.
_MOST_WEIGHTS = 1 << 27
# A resource begins with its alignment.
_RESOURCE_HEADER_BYTES = 4


def constant(machine: Machine, attribute: Any, type_: IrType) -> Value:
    """The value of a number, of dense elements, or of a named parameter."""
    if not isinstance(attribute, DialectAttribute):
        if isinstance(attribute, tuple):
            return make_complex(*(exactly(_numbers([x], type_.dtype)[0]) for x in attribute))
        return lower(exactly(_numbers([attribute], type_.dtype).reshape(())))
    type_ = attribute.type or type_
    if attribute.name == "util.uninitialized":
        return machine.undefined(mixed(type_.shape, ()), type_)
    elements = _elements(machine, attribute, type_)
    shape = mixed(type_.shape, ())
    if elements.value.size == 1:
        value = broadcast(elements.map(lambda array: array.reshape(())), shape)
        return lower(value) if type_.kind is Kind.SCALAR else value
    if elements.value.size < prod(shape):
        raise CannotInterpret(f"there are only {elements.value.size} elements for {type_}")
    return elements.map(lambda array: array[: prod(shape)].reshape(shape))


def _elements(machine: Machine, attribute: DialectAttribute, type_: IrType) -> Bounded:
    """All the elements, flat, or a single element that stands for them all."""
    module, name, body = machine.module, attribute.name, attribute.body
    if name == "dense" and not body.startswith('"'):
        return _literals(body, type_)
    require_affordable(mixed(type_.shape, ()), _MOST_WEIGHTS)
    if name == "dense":
        data = _hex_bytes(module, body)
        # Older releases print booleans as bits. Every other narrow element has a byte to itself.
        packed = type_.dtype is DType.I1 and data.size < prod(mixed(type_.shape, ()))
        return from_bytes(data, type_, packed=packed)
    if name == "dense_resource":
        if body.strip('"') not in module.resources:
            raise CannotInterpret(f"the resource {body} is not in the file")
        data = _hex_bytes(module, module.resources[body.strip('"')])[_RESOURCE_HEADER_BYTES:]
        return from_bytes(data, type_, packed=data.size < prod(mixed(type_.shape, ())))
    if name.endswith("parameter.named"):
        *scope, key = re.findall(r'"([^"]*)"', body.partition(", {")[0])
        return parameter(machine, "".join(scope), key, type_)
    raise CannotInterpret(f"the values of #{name} are unknown")


def parameter(machine: Machine, scope: str, key: str, type_: IrType, offset: int = 0) -> Bounded:
    """The elements of a named parameter from a byte offset on, flat."""
    if machine.parameters is None:
        raise CannotInterpret(f"the parameter {key} was not given")
    data = machine.parameters(scope, key)[offset:]
    return from_bytes(data, type_, packed=_stored_bits(type_) < 8)


def _hex_bytes(module: Module, string: str) -> Array:
    text = string[1:-1]
    return np.frombuffer(binascii.unhexlify(module.blobs.get(text) or text[2:]), np.uint8)


def _literals(body: str, type_: IrType) -> Bounded:
    words = re.findall(r"[^][(),\s]+", body)
    suffix = f" : {type_.dtype}"
    parse = parse_attribute.__wrapped__
    values = _numbers([parse(x + suffix if "x" in x else x) for x in words], type_.dtype)
    if type_.is_complex:
        return make_complex(exactly(values[::2]), exactly(values[1::2]))
    return exactly(values)


def _numbers(numbers: list[Any], dtype: DType) -> Array:
    if dtype.is_float:
        return nearest(np.array(numbers, np.float64), dtype)
    return wrap(np.array([x % 2**64 for x in numbers], np.uint64).view(np.int64), dtype)


def from_bytes(data: Array, type_: IrType, *, packed: bool) -> Bounded:
    """Elements from their bytes, flat. Narrow elements are `packed` from the low bits up."""
    dtype = type_.dtype
    if packed and dtype.bits < 8:
        data = unpack_bits(data, dtype.bits)
    elif dtype.bits < 8:
        data = data & np.uint8(2**dtype.bits - 1)
    array = data[: data.size - data.size % dtype.numpy.itemsize].view(dtype.numpy)
    if type_.is_complex:
        return exactly(array.astype(np.float64).view(np.complex128))
    return from_array(array, type_)


def reinterpret(value: Bounded, source: IrType, target: IrType) -> Bounded:
    """The same bits as elements of another type, flat. Narrow elements are packed."""
    if (source.dtype, source.is_complex) == (target.dtype, target.is_complex):
        return value.map(np.ravel)
    stored = settle(interleaved(value).map(np.ravel), source.dtype)
    data: Array = stored.value.astype(source.dtype.numpy).view(np.uint8)
    doubt = (stored.low != stored.high) | np.isnan(stored.value)
    if (bits := _stored_bits(source)) < 8:
        data = pack_bits(data, bits)
    result = from_bytes(data, target, packed=_stored_bits(target) < 8)
    if not doubt.any():
        return result
    width = _stored_bits(target) * (1 + target.is_complex)
    unit = gcd(bits, width)
    units = np.resize(doubt.repeat(bits // unit), (result.value.size, width // unit))
    doubt = np.asarray(units.any(1))
    if target.is_complex:
        return make_complex(*(undefined_where(doubt, x) for x in complex_parts(result)))
    return undefined_where(doubt, result)


def _stored_bits(type_: IrType) -> int:
    is_packed = any("packed_storage" in attribute for attribute in type_.attributes)
    return 8 if type_.dtype is DType.I1 and not is_packed else type_.dtype.bits
