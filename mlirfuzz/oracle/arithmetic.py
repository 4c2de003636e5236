"""What each `arith` and `math` op computes, with the bounds of its result."""

import itertools
import math
import operator
from collections.abc import Callable
from functools import reduce
from typing import TypeAlias

import numpy as np

from mlirfuzz.oracle.bounded import (
    Bounded,
    between,
    exactly,
    is_undefined,
    rounded,
    settle,
    together,
    undefined_where,
    wrap,
)
from mlirfuzz.program.dtypes import Array, DType
from mlirfuzz.program.scalar import Apply

Function: TypeAlias = Callable[..., Array]
Rule: TypeAlias = Callable[..., Bounded]
"""Takes the `Apply`, then its arguments."""


def apply(step: Apply, args: list[Bounded]) -> Bounded:
    result = RULES[step.op](step, *args)
    if step.op == "arith.select" or all(arg.exact for arg in args):
        return result
    return undefined_where(reduce(operator.or_, map(is_undefined, args)), result)


def unsigned(array: Array, dtype: DType) -> Array:
    return np.asarray(array).astype(np.uint64) & np.uint64(2**dtype.bits - 1)


def _signed(array: Array, dtype: DType) -> Array:
    return -array if dtype is DType.I1 else array


def _uncertain(*args: Bounded) -> Array:
    return np.asarray(reduce(operator.or_, (arg.low < arg.high for arg in args)))


def _corners(function: Function, *args: Bounded) -> Bounded:
    """Apply a function that is monotonic in each argument."""
    value = np.asarray(function(*(arg.value for arg in args)))
    if all(arg.exact for arg in args):
        return exactly(value)
    corners = [function(*ends) for ends in itertools.product(*((x.low, x.high) for x in args))]
    low, high = reduce(np.minimum, corners), reduce(np.maximum, corners)
    return undefined_where(np.isnan(low) & _uncertain(*args), between(value, low, high))


def _spread(x: Bounded, relative: float | Array, absolute: float | Array = 0.0) -> Bounded:
    error = np.nan_to_num(np.maximum(abs(x.low), abs(x.high)) * relative + absolute, posinf=0)
    return between(x.value, x.low - error, x.high + error)


# Floats


def _float(function: Function) -> Rule:
    """An operation that IEEE 754 defines exactly."""
    return lambda step, *args: rounded(_corners(function, *args), step.dtype)


def _product(step: Apply, left: Bounded, right: Bounded) -> Bounded:
    product = _corners(np.multiply, left, right)
    if step.dtype is not DType.F64:
        return product
    # Here the product is already rounded, which a fused multiply-add would not do.
    short = [arg.value == arg.value.astype(np.float32) for arg in (left, right)]
    return _spread(product, np.where(short[0] & short[1], 0, 2.0**-52))


def _fma(step: Apply, left: Bounded, right: Bounded, addend: Bounded) -> Bounded:
    product = rounded(_product(step, left, right), step.dtype)
    return rounded(_corners(np.add, product, addend), step.dtype)


def _divide(step: Apply, left: Bounded, right: Bounded) -> Bounded:
    # GPUs multiply by a reciprocal: Vulkan allows 2.5 ulp. Powers of two divide exactly even so.
    error = np.where(abs(np.frexp(right.value)[0]) == 0.5, 0, 5 * 2.0**-step.dtype.precision)
    quotient = rounded(_spread(_corners(np.divide, left, right), error), step.dtype)
    # Dividing by zero shows its sign, which sums and maxima leave open.
    return undefined_where(_spans_zero(right), quotient)


def _spans_zero(x: Bounded) -> Array:
    return np.asarray((x.low <= 0) & (x.high >= 0))


def _copy_sign(_: Apply, size: Bounded, sign: Bounded) -> Bounded:
    size = _absolute(size)
    either = _spans_zero(sign) | np.isnan(sign.value)
    low = np.where(either | (sign.value < 0), -size.high, size.low)
    high = np.where(either | (sign.value > 0), size.high, -size.low)
    return between(np.copysign(size.value, sign.value), low, high)


def _remainder(step: Apply, left: Bounded, right: Bounded) -> Bounded:
    # Some targets subtract a rounded multiple, which is far off if the quotient is nearly whole.
    quotient = abs(left.value / right.value)
    error = 8 * 2.0**-step.dtype.precision
    close = abs(quotient - np.rint(quotient)) <= quotient * error
    result = _spread(exactly(np.fmod(left.value, right.value)), 0, abs(left.value) * error)
    return undefined_where(close | _uncertain(left, right) | ~np.isfinite(quotient), result)


def _absolute(x: Bounded) -> Bounded:
    if x.exact:
        return exactly(abs(x.value))
    low = np.maximum(np.maximum(x.low, -x.high), 0)
    return between(abs(x.value), low, np.maximum(abs(x.low), abs(x.high)))


def _approximate(function: Function, absolute: float = 0.0, *, periodic: bool = False) -> Rule:
    """A `math` function, which targets expand to polynomials of no promised accuracy."""

    def rule(step: Apply, *args: Bounded) -> Bounded:
        result = _corners(function, *args)
        relative = max(_POLYNOMIAL_ERROR, 4 * 2.0**-step.dtype.precision)
        # Between its bounds a sine may peak, by no more than their distance.
        peak = args[0].high - args[0].low + abs(args[0].value) * relative if periodic else 0.0
        floor = absolute * relative + 4 * step.dtype.smallest_normal
        # A step on the way may overflow before the result does, as `exp` does in `cosh`.
        huge = abs(result.value) > step.dtype.limits[1] / 4
        return undefined_where(huge, rounded(_spread(result, relative, floor + peak), step.dtype))

    return rule


def _power(step: Apply, base: Bounded, exponent: Bounded) -> Bounded:
    exponent = exponent.map(lambda array: array.astype(np.float64))
    result = _approximate(np.power)(step, base, exponent)
    # Targets take `exp(exponent * log(base))`, which magnifies the logarithm's error.
    growth = abs(exponent.value) * (1 + abs(np.log(abs(base.value) + (base.value == 0))))
    result = _spread(result, growth * max(2.0**-20, 2.0**-step.dtype.precision))
    crosses = _spans_zero(base)
    low, high = (
        np.where(crosses, end(x, 0), x)
        for end, x in [(np.minimum, result.low), (np.maximum, result.high)]
    )
    wild = (crosses & (exponent.low <= 0)) | ((base.low < 0) & _uncertain(exponent))
    return undefined_where(wild | np.isnan(result.value), between(result.value, low, high))


def _angle(step: Apply, y: Bounded, x: Bounded) -> Bounded:
    on_the_cut = _spans_zero(y) & (x.low <= 0)
    return undefined_where(on_the_cut, _approximate(np.arctan2, absolute=1)(step, y, x))


def _tangent(step: Apply, x: Bounded) -> Bounded:
    return _divide(step, RULES["math.sin"](step, x), RULES["math.cos"](step, x))


def _rounding_first(rule: Rule) -> Rule:
    """A function whose expansion begins with arithmetic in the argument's own type."""
    return lambda step, x: rule(step, _spread(x, 4 * 2.0**-step.dtype.precision))


# Generous beside f32's 2**-24, and far below what a wrong operand or index does to a result.
_POLYNOMIAL_ERROR = 2.0**-15


# Integers


def _integer(function: Function) -> Rule:
    """A wrapping operation that is monotonic in each argument until it wraps."""

    def rule(step: Apply, *args: Bounded) -> Bounded:
        result = _corners(function, *args)
        wrapped = result.map(lambda array: wrap(array, step.dtype))
        if all(arg.exact for arg in args):
            return wrapped
        reals = _corners(function, *(arg.map(lambda a: a.astype(np.float64)) for arg in args))
        least, greatest = step.dtype.limits
        wraps = (reals.low < least) | (reals.high > greatest)
        return undefined_where(wraps & _uncertain(*args), wrapped)

    return rule


def _bitwise(function: Function, *, sign: Function = _signed, ub: Function | None = None) -> Rule:
    """An operation of which nothing is known unless its arguments are, nor where `ub` holds."""

    def rule(step: Apply, *args: Bounded) -> Bounded:
        source = step.args[0].dtype
        values = [sign(arg.value, source) for arg in args]
        result = exactly(wrap(np.asarray(function(*values)).astype(np.int64), step.dtype))
        return undefined_where(_uncertain(*args) | (ub(source, *values) if ub else False), result)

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
    return np.asarray((right == 0) | ((left == dtype.limits[0]) & (right == -1)))


def _bad_shift(dtype: DType, _: Array, count: Array) -> Array:
    return np.asarray((count < 0) | (count >= dtype.bits))


def _truncating_divide(left: Array, right: Array) -> Array:
    return np.asarray((left - np.fmod(left, right)) // right)


# Conversions and comparisons


def _to_float(sign: Function) -> Rule:
    def rule(step: Apply, x: Bounded) -> Bounded:
        real = _corners(lambda array: sign(array, step.args[0].dtype).astype(np.float64), x)
        # Past 2**53 that conversion has rounded once already.
        real = _spread(real, np.where(abs(real.value) > 2.0**53, 2.0**-52, 0))
        changes_sign = (x.low < 0) & (x.high >= 0) & (sign is unsigned)
        return undefined_where(changes_sign, rounded(real, step.dtype))

    return rule


def _to_integer(*, signed: bool) -> Rule:
    def rule(step: Apply, x: Bounded) -> Bounded:
        whole = x.map(np.trunc)
        least = -(2.0**step.dtype.precision) if signed else 0
        fits = (whole.low >= least) & (whole.high < min(least + 2.0**step.dtype.bits, 2.0**63))
        result = whole.map(lambda array: wrap(array.astype(np.int64), step.dtype))
        return undefined_where(~fits | (result.low > result.high), result)

    return rule


def _bitcast(step: Apply, x: Bounded) -> Bounded:
    source = step.args[0].dtype
    bits = x.value.astype(source.numpy).view(step.dtype.numpy)
    result = exactly(bits.astype(np.float64 if step.dtype.is_float else np.int64))
    return undefined_where(_uncertain(settle(x, source)) | np.isnan(x.value), result)


def _compare(step: Apply, left: Bounded, right: Bounded) -> Bounded:
    dtype, predicate = step.args[0].dtype, step.predicate
    sign = unsigned if predicate[0] == "u" and not dtype.is_float else _signed
    a, b = sign(left.value, dtype), sign(right.value, dtype)
    if dtype.is_float:
        ordered = ~(np.isnan(a) | np.isnan(b))
        whole = {"true": True, "false": False, "ord": ordered, "uno": ~ordered}.get(predicate)
        if whole is None:
            whole = np.where(ordered, getattr(operator, predicate[1:])(a, b), predicate[0] == "u")
    else:
        whole = getattr(operator, predicate[-2:])(a, b)
    value = np.asarray(whole).astype(np.int64)
    close = ((left.low <= right.high) & (right.low <= left.high)) | (sign is unsigned)
    either = close & _uncertain(left, right)
    if left is right:  # A test for NaN, which no number within finite bounds is.
        either &= is_undefined(left)
    return between(value, np.where(either, 0, value), np.where(either, 1, value))


def _select(_: Apply, condition: Bounded, yes: Bounded, no: Bounded) -> Bounded:
    chosen = together(lambda a, b: np.asarray(np.where(condition.value, a, b)), yes, no)
    if condition.exact:
        return chosen
    either = _uncertain(condition)
    low = np.where(either, np.minimum(yes.low, no.low), chosen.low)
    high = np.where(either, np.maximum(yes.high, no.high), chosen.high)
    return undefined_where(either & np.isnan(low), between(chosen.value, low, high))


def _round_away(array: Array) -> Array:
    whole = np.trunc(array)
    return np.asarray(whole + np.where(abs(array - whole) >= 0.5, np.sign(array), 0))


RULES: dict[str, Rule] = {
    "arith.addf": _float(np.add),
    "arith.subf": _float(np.subtract),
    "arith.mulf": lambda step, a, b: rounded(_product(step, a, b), step.dtype),
    "arith.divf": _divide,
    "arith.remf": _remainder,
    "arith.negf": _float(np.negative),
    "arith.maximumf": _float(np.maximum),
    "arith.minimumf": _float(np.minimum),
    "arith.maxnumf": _float(np.fmax),
    "arith.minnumf": _float(np.fmin),
    "arith.extf": lambda _, x: x,
    "arith.truncf": lambda step, x: rounded(x, step.dtype),
    "arith.addi": _integer(np.add),
    "arith.subi": _integer(np.subtract),
    "arith.muli": _integer(np.multiply),
    "arith.maxsi": _integer(np.maximum),
    "arith.minsi": _integer(np.minimum),
    "arith.trunci": _integer(np.positive),
    "arith.index_cast": _integer(np.positive),
    "arith.extsi": lambda step, x: _corners(lambda a: _signed(a, step.args[0].dtype), x),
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
    "arith.sitofp": _to_float(_signed),
    "arith.uitofp": _to_float(unsigned),
    "arith.fptosi": _to_integer(signed=True),
    "arith.fptoui": _to_integer(signed=False),
    "arith.bitcast": _bitcast,
    "arith.cmpi": _compare,
    "arith.cmpf": _compare,
    "arith.select": _select,
    "math.absi": _bitwise(np.abs),
    "math.ctlz": _count_bits(lambda bits: len(bits) - len(bits.lstrip("0"))),
    "math.cttz": _count_bits(lambda bits: len(bits) - len(bits.rstrip("0"))),
    "math.ctpop": _count_bits(lambda bits: bits.count("1")),
    "math.ipowi": _bitwise(lambda a, b: a ** abs(b), ub=lambda _, a, b: b < 0),
    "math.copysign": _copy_sign,
    "math.absf": lambda _, x: _absolute(x),
    "math.fma": _fma,
    "math.floor": _float(np.floor),
    "math.ceil": _float(np.ceil),
    "math.trunc": _float(np.trunc),
    "math.round": _float(_round_away),
    "math.roundeven": _float(np.rint),
    "math.sqrt": _approximate(np.sqrt),
    "math.rsqrt": _approximate(lambda a: 1 / np.sqrt(a)),
    "math.exp": _approximate(np.exp),
    "math.exp2": _rounding_first(_approximate(np.exp2)),
    "math.expm1": _approximate(np.expm1, absolute=1),
    "math.log": _approximate(np.log, absolute=1),
    "math.log2": _approximate(np.log2, absolute=1),
    "math.log1p": _approximate(np.log1p, absolute=1),
    "math.log10": _approximate(np.log10, absolute=1),
    "math.cbrt": _approximate(np.cbrt),
    "math.powf": _power,
    "math.fpowi": _power,
    "math.sinh": _approximate(np.sinh, absolute=1),
    "math.cosh": lambda step, x: _approximate(np.cosh)(step, _absolute(x)),
    "math.asin": _rounding_first(_approximate(np.arcsin, absolute=1)),
    "math.acos": _rounding_first(_approximate(np.arccos, absolute=1)),
    "math.tan": _tangent,
    "math.atan2": _angle,
    "math.erfc": _approximate(np.vectorize(math.erfc, otypes=[float]), absolute=1),
    "math.tanh": _approximate(np.tanh, absolute=1),
    "math.atan": _approximate(np.arctan, absolute=1),
    "math.erf": _approximate(np.vectorize(math.erf, otypes=[float]), absolute=1),
    "math.sin": _approximate(np.sin, absolute=1, periodic=True),
    "math.cos": _approximate(np.cos, absolute=1, periodic=True),
}
