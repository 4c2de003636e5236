"""Integer arithmetic that the scalar and the vector unit share."""

import operator

import numpy as np

from mlirfuzz.amdgpu.isa.operation import Function
from mlirfuzz.amdgpu.values import I32, I64, U32, U64, Value, bits

RELATIONS: dict[str, Function] = {
    "eq": operator.eq,
    "ne": operator.ne,
    "lt": operator.lt,
    "le": operator.le,
    "gt": operator.gt,
    "ge": operator.ge,
}

_NOT_FOUND = np.int32(-1)


def _shift_count(value: Value, count: Value) -> Value:
    count = count & 8 * value.itemsize - 1
    return count if count.dtype is value.dtype else count.astype(value.dtype)


def shift_left(value: Value, count: Value) -> Value:
    return value << _shift_count(value, count)


def shift_right(value: Value, count: Value) -> Value:
    return value >> _shift_count(value, count)


def low_ones(count: Value) -> Value:
    """`count` ones. NumPy shifts everything out when asked to, so all 32 or 64 are possible."""
    one = count.dtype.type(1)
    return (one << count) - one


def extract(value: Value, offset: Value, width: Value) -> Value:
    """A bit field, extended as the type of `value` says."""
    if not (offset.ndim or width.ndim):
        # The usual case, in two shifts. Only the low bits of an offset count.
        size = 8 * value.itemsize
        start, length = int(offset) % size, int(width)
        if 0 < length <= size - start:
            return value << size - start - length >> size - length
    mask = low_ones(width.astype(value.dtype))
    found = shift_right(value, offset) & mask
    if value.dtype.kind == "u":
        return found
    sign = mask ^ mask >> 1
    return (found ^ sign) - sign


def multiply_high(a: Value, b: Value) -> Value:
    wide = U64 if a.dtype.kind == "u" else I64
    return (a.astype(wide) * b.astype(wide) >> 32).astype(a.dtype)


def add_with_carry(a: Value, b: Value, carry: Value = None) -> tuple[Value, Value]:
    partial = a + b
    if carry is None:
        return partial, partial < a
    total = partial + carry
    return total, (partial < a) | (total < partial)


def subtract_with_borrow(a: Value, b: Value, borrow: Value = None) -> tuple[Value, Value]:
    partial = a - b
    if borrow is None:
        return partial, a < b
    return partial - borrow, (a < b) | (partial < borrow)


def by_truth_table(table: int, a: Value, b: Value, c: Value) -> Value:
    """Each bit of the result is bit `4a + 2b + c` of `table`, for those bits of the sources."""
    result = a.dtype.type(0)
    for row in range(8):
        if table >> row & 1:
            result = result | (a if row & 4 else ~a) & (b if row & 2 else ~b) & (
                c if row & 1 else ~c
            )
    return result


def count_ones(value: Value) -> Value:
    return np.bitwise_count(value).astype(U32)


def leading_zeros(value: Value) -> Value:
    width = 8 * value.itemsize
    smeared = value
    for step in range(width.bit_length() - 1):
        smeared = smeared | smeared >> (1 << step)
    return np.where(value == 0, _NOT_FOUND, width - count_ones(smeared).view(I32))


def leading_signs(value: Value) -> Value:
    return leading_zeros(bits(value ^ value >> 8 * value.itemsize - 1))


def trailing_zeros(value: Value) -> Value:
    return np.where(value == 0, _NOT_FOUND, count_ones(~value & value - 1).view(I32))


def reverse_bits(value: Value) -> Value:
    width = 8 * value.itemsize
    for step in range(width.bit_length() - 1):
        distance = 1 << step
        # Alternating runs of `distance` ones and zeros.
        mask = (2**width - 1) // (2**distance + 1)
        value = (value & mask) << distance | value >> distance & mask
    return value
