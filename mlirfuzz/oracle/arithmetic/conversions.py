"""The rules of conversions to and from floats, of comparisons and of `select`."""

import operator

import numpy as np

from mlirfuzz.oracle.arithmetic.rule import (
    Function,
    Rule,
    corners,
    signed,
    uncertain,
    unsigned,
    with_error,
)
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
from mlirfuzz.program.scalar import Apply


def _to_float(sign: Function) -> Rule:
    def rule(step: Apply, x: Bounded) -> Bounded:
        real = corners(lambda array: sign(array, step.args[0].dtype).astype(np.float64), x)
        # Past 2**53 that conversion has rounded once already.
        real = with_error(real, np.where(abs(real.value) > 2.0**53, 2.0**-52, 0))
        changes_sign = (x.low < 0) & (x.high >= 0) & (sign is unsigned)
        return undefined_where(changes_sign, rounded(real, step.dtype))

    return rule


def _to_integer(*, is_signed: bool) -> Rule:
    def rule(step: Apply, x: Bounded) -> Bounded:
        whole = x.map(np.trunc)
        least = -(2.0**step.dtype.precision) if is_signed else 0
        fits = (whole.low >= least) & (whole.high < min(least + 2.0**step.dtype.bits, 2.0**63))
        result = whole.map(lambda array: wrap(array.astype(np.int64), step.dtype))
        return undefined_where(~fits | (result.low > result.high), result)

    return rule


def _bitcast(step: Apply, x: Bounded) -> Bounded:
    source = step.args[0].dtype
    bits = x.value.astype(source.numpy).view(step.dtype.numpy)
    result = exactly(bits.astype(np.float64 if step.dtype.is_float else np.int64))
    return undefined_where(uncertain(settle(x, source)) | np.isnan(x.value), result)


def _compare(step: Apply, left: Bounded, right: Bounded) -> Bounded:
    dtype, predicate = step.args[0].dtype, step.predicate
    sign = unsigned if predicate[0] == "u" and not dtype.is_float else signed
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
    either = close & uncertain(left, right)
    if left is right:  # A test for NaN, which no number within finite bounds is.
        either &= is_undefined(left)
    return between(value, np.where(either, 0, value), np.where(either, 1, value))


def _select(_: Apply, condition: Bounded, yes: Bounded, no: Bounded) -> Bounded:
    chosen = together(lambda a, b: np.asarray(np.where(condition.value, a, b)), yes, no)
    if condition.exact:
        return chosen
    either = uncertain(condition)
    low = np.where(either, np.minimum(yes.low, no.low), chosen.low)
    high = np.where(either, np.maximum(yes.high, no.high), chosen.high)
    return undefined_where(either & np.isnan(low), between(chosen.value, low, high))


RULES: dict[str, Rule] = {
    "arith.extf": lambda _, x: x,
    "arith.truncf": lambda step, x: rounded(x, step.dtype, via_f32=False),
    "arith.sitofp": _to_float(signed),
    "arith.uitofp": _to_float(unsigned),
    "arith.fptosi": _to_integer(is_signed=True),
    "arith.fptoui": _to_integer(is_signed=False),
    "arith.bitcast": _bitcast,
    "arith.cmpi": _compare,
    "arith.cmpf": _compare,
    "arith.select": _select,
}
