"""The rules of float arithmetic and of `math` functions."""

import math

import numpy as np

from mlirfuzz.oracle.arithmetic.rule import (
    Function,
    Rule,
    corners,
    spans_zero,
    uncertain,
    with_error,
)
from mlirfuzz.oracle.bounded import (
    Bounded,
    between,
    exactly,
    rounded,
    undefined_where,
)
from mlirfuzz.program.dtypes import Array, DType
from mlirfuzz.program.scalar import Apply


def _float(function: Function) -> Rule:
    """An operation that IEEE 754 defines exactly."""
    return lambda step, *args: rounded(corners(function, *args), step.dtype)


def _add(step: Apply, left: Bounded, right: Bounded) -> Bounded:
    """MLIR folds an addition into a short contraction, which then starts from the addend."""
    total = rounded(corners(np.add, left, right), step.dtype)
    if total.exact or not (terms := max(left.terms, right.terms)):
        return total
    error = min(terms, _MOST_FOLDED_TERMS) * 2.0**-step.dtype.precision
    size = np.where(uncertain(total), abs(left.value) + abs(right.value), 0)
    return with_error(total, 0, error * size)


def _product(step: Apply, left: Bounded, right: Bounded) -> Bounded:
    product = corners(np.multiply, left, right)
    if step.dtype is not DType.F64:
        return product
    # Here the product is already rounded, which a fused multiply-add would not do.
    short = [arg.value == arg.value.astype(np.float32) for arg in (left, right)]
    return with_error(product, np.where(short[0] & short[1], 0, 2.0**-52))


def _fma(step: Apply, left: Bounded, right: Bounded, addend: Bounded) -> Bounded:
    product = rounded(_product(step, left, right), step.dtype)
    return rounded(corners(np.add, product, addend), step.dtype)


def _divide(step: Apply, left: Bounded, right: Bounded) -> Bounded:
    # GPUs multiply by a reciprocal: Vulkan allows 2.5 ulp. Powers of two divide exactly even so.
    error = np.where(abs(np.frexp(right.value)[0]) == 0.5, 0, 5 * 2.0**-step.dtype.precision)
    quotient = rounded(with_error(corners(np.divide, left, right), error), step.dtype)
    # Dividing by zero shows its sign, which sums and maxima leave open.
    return undefined_where(spans_zero(right), quotient)


def _copy_sign(_: Apply, size: Bounded, sign: Bounded) -> Bounded:
    size = _absolute(size)
    either = spans_zero(sign) | np.isnan(sign.value)
    low = np.where(either | (sign.value < 0), -size.high, size.low)
    high = np.where(either | (sign.value > 0), size.high, -size.low)
    return between(np.copysign(size.value, sign.value), low, high)


def _remainder(step: Apply, left: Bounded, right: Bounded) -> Bounded:
    # Some targets subtract a rounded multiple, which is far off if the quotient is nearly whole.
    quotient = abs(left.value / right.value)
    error = 8 * 2.0**-step.dtype.precision
    close = abs(quotient - np.rint(quotient)) <= quotient * error
    # By a power of two, the quotient and its multiple are exact.
    rounds = (abs(np.frexp(right.value)[0]) != 0.5) | (quotient >= 2.0**step.dtype.precision)
    slack = abs(left.value) * error * rounds
    result = with_error(exactly(np.fmod(left.value, right.value)), 0, slack)
    return undefined_where(
        (close & rounds) | uncertain(left, right) | ~np.isfinite(quotient), result
    )


def _absolute(x: Bounded) -> Bounded:
    if x.exact:
        return exactly(abs(x.value))
    low = np.maximum(np.maximum(x.low, -x.high), 0)
    return between(abs(x.value), low, np.maximum(abs(x.low), abs(x.high)))


def _approximate(function: Function, absolute: float = 0.0, *, periodic: bool = False) -> Rule:
    """A `math` function, which targets expand to polynomials of no promised accuracy."""

    def rule(step: Apply, *args: Bounded) -> Bounded:
        result = corners(function, *args)
        relative = max(_POLYNOMIAL_ERROR, 4 * 2.0**-step.dtype.precision)
        # Between its bounds a sine may peak, by no more than their distance.
        peak = args[0].high - args[0].low + abs(args[0].value) * relative if periodic else 0.0
        floor = absolute * relative + 4 * step.dtype.smallest_normal
        # A step on the way may overflow before the result does, as `exp` does in `cosh`.
        huge = abs(result.value) > step.dtype.limits[1] / 4
        return undefined_where(
            huge, rounded(with_error(result, relative, floor + peak), step.dtype)
        )

    return rule


def _power(step: Apply, base: Bounded, exponent: Bounded) -> Bounded:
    exponent = exponent.map(lambda array: array.astype(np.float64))
    result = _approximate(np.power)(step, base, exponent)
    # Targets take `exp(exponent * log(base))`, which magnifies the logarithm's error.
    growth = abs(exponent.value) * (1 + abs(np.log(abs(base.value) + (base.value == 0))))
    result = with_error(result, growth * max(2.0**-20, 2.0**-step.dtype.precision))
    crosses = spans_zero(base)
    low, high = (
        np.where(crosses, end(x, 0), x)
        for end, x in [(np.minimum, result.low), (np.maximum, result.high)]
    )
    wild = (crosses & (exponent.low <= 0)) | ((base.low < 0) & uncertain(exponent))
    return undefined_where(wild | np.isnan(result.value), between(result.value, low, high))


def _angle(step: Apply, y: Bounded, x: Bounded) -> Bounded:
    on_the_cut = spans_zero(y) & (x.low <= 0)
    return undefined_where(on_the_cut, _approximate(np.arctan2, absolute=1)(step, y, x))


def _tangent(step: Apply, x: Bounded) -> Bounded:
    return _divide(step, RULES["math.sin"](step, x), RULES["math.cos"](step, x))


def _rounding_first(rule: Rule) -> Rule:
    """A function whose expansion begins with arithmetic in the argument's own type."""
    return lambda step, x: rule(step, with_error(x, 4 * 2.0**-step.dtype.precision))


# Generous beside f32's 2**-24, and far below what a wrong operand or index does to a result.
_POLYNOMIAL_ERROR = 2.0**-15
# A longer contraction is a loop, into which no addition is folded.
_MOST_FOLDED_TERMS = 64


def _round_away(array: Array) -> Array:
    whole = np.trunc(array)
    return np.asarray(whole + np.where(abs(array - whole) >= 0.5, np.sign(array), 0))


RULES: dict[str, Rule] = {
    "arith.addf": _add,
    "arith.subf": _float(np.subtract),
    "arith.mulf": lambda step, a, b: rounded(_product(step, a, b), step.dtype),
    "arith.divf": _divide,
    "arith.remf": _remainder,
    "arith.negf": _float(np.negative),
    "arith.maximumf": _float(np.maximum),
    "arith.minimumf": _float(np.minimum),
    "arith.maxnumf": _float(np.fmax),
    "arith.minnumf": _float(np.fmin),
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
