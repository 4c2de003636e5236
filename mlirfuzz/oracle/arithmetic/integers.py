"""The rules of integer arithmetic."""

from collections.abc import Callable

import numpy as np

from mlirfuzz.oracle.arithmetic.rule import Function, Rule, corners, signed, uncertain, unsigned
from mlirfuzz.oracle.bounded import (
    Bounded,
    exactly,
    undefined_where,
    wrap,
)
from mlirfuzz.program.dtypes import Array, DType
from mlirfuzz.program.scalar import Apply


def _integer(function: Function) -> Rule:
    """A wrapping operation that is monotonic in each argument until it wraps."""

    def rule(step: Apply, *args: Bounded) -> Bounded:
        result = corners(function, *args)
        wrapped = result.map(lambda array: wrap(array, step.dtype))
        if all(arg.exact for arg in args):
            return wrapped
        reals = corners(function, *(arg.map(lambda a: a.astype(np.float64)) for arg in args))
        least, greatest = step.dtype.limits
        wraps = (reals.low < least) | (reals.high > greatest)
        return undefined_where(wraps & uncertain(*args), wrapped)

    return rule


def _on_signed(function: Function) -> Rule:
    """As `_integer`, for an operation to which a true i1 is -1."""

    def rule(step: Apply, *args: Bounded) -> Bounded:
        source = step.args[0].dtype
        values = [corners(lambda array: signed(array, source), arg) for arg in args]
        return _integer(function)(step, *values)

    return rule


def _bitwise(function: Function, *, sign: Function = signed, ub: Function | None = None) -> Rule:
    """An operation of which nothing is known unless its arguments are, nor where `ub` holds."""

    def rule(step: Apply, *args: Bounded) -> Bounded:
        source = step.args[0].dtype
        values = [sign(arg.value, source) for arg in args]
        result = exactly(wrap(np.asarray(function(*values)).astype(np.int64), step.dtype))
        return undefined_where(uncertain(*args) | (ub(source, *values) if ub else False), result)

    return rule


def _zero_extend(step: Apply, x: Bounded) -> Bounded:
    if x.low.min() >= 0:
        return _integer(np.positive)(step, x)
    return _bitwise(np.positive, sign=unsigned)(step, x)


def _logical(on_bits: Function, on_truths: Function) -> Rule:
    """`and` or `or`, which keep the bounds of a truth value."""
    bitwise, logical = _bitwise(on_bits), _integer(on_truths)
    return lambda step, *args: (logical if step.dtype is DType.I1 else bitwise)(step, *args)


def _count_bits(count: Callable[[str], int]) -> Rule:
    def rule(step: Apply, x: Bounded) -> Bounded:
        each = np.vectorize(lambda n: count(f"{int(n):0{step.dtype.bits}b}"), otypes=[np.int64])
        return _bitwise(each, sign=unsigned)(step, x)

    return rule


def _bad_divisor(dtype: DType, left: Array, right: Array) -> Array:
    return np.asarray((right == 0) | ((left == -(2 ** (dtype.bits - 1))) & (right == -1)))


def _bad_shift(dtype: DType, _: Array, count: Array) -> Array:
    return np.asarray((count < 0) | (count >= dtype.bits))


def _truncating_divide(left: Array, right: Array) -> Array:
    return np.asarray((left - np.fmod(left, right)) // right)


RULES: dict[str, Rule] = {
    "arith.addi": _integer(np.add),
    "arith.subi": _integer(np.subtract),
    "arith.muli": _integer(np.multiply),
    "arith.maxsi": _on_signed(np.maximum),
    "arith.minsi": _on_signed(np.minimum),
    "arith.trunci": _integer(np.positive),
    "arith.index_cast": _on_signed(np.positive),
    "arith.extsi": _on_signed(np.positive),
    "arith.extui": _zero_extend,
    "arith.index_castui": _zero_extend,
    "arith.maxui": _bitwise(np.maximum, sign=unsigned),
    "arith.minui": _bitwise(np.minimum, sign=unsigned),
    "arith.andi": _logical(np.bitwise_and, np.minimum),
    "arith.ori": _logical(np.bitwise_or, np.maximum),
    "arith.xori": _bitwise(np.bitwise_xor),
    "arith.shli": _bitwise(np.left_shift, ub=_bad_shift),
    "arith.shrsi": _bitwise(np.right_shift, ub=_bad_shift),
    "arith.shrui": _bitwise(np.right_shift, sign=unsigned, ub=_bad_shift),
    "arith.divsi": _bitwise(_truncating_divide, ub=_bad_divisor),
    "arith.divui": _bitwise(np.floor_divide, sign=unsigned, ub=_bad_divisor),
    "arith.floordivsi": _bitwise(np.floor_divide, ub=_bad_divisor),
    "arith.ceildivsi": _bitwise(lambda a, b: -(-a // b), ub=_bad_divisor),
    "arith.ceildivui": _bitwise(lambda a, b: a // b + (a % b > 0), sign=unsigned, ub=_bad_divisor),
    "arith.remsi": _bitwise(np.fmod, ub=_bad_divisor),
    "arith.remui": _bitwise(np.fmod, sign=unsigned, ub=_bad_divisor),
    "math.absi": _bitwise(np.abs),
    "math.ctlz": _count_bits(lambda bits: len(bits) - len(bits.lstrip("0"))),
    "math.cttz": _count_bits(lambda bits: len(bits) - len(bits.rstrip("0"))),
    "math.ctpop": _count_bits(lambda bits: bits.count("1")),
    "math.ipowi": _bitwise(lambda a, b: a ** abs(b), ub=lambda _, a, b: b < 0),
}
