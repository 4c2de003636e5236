"""Values with bounds: every answer that a correct compiler may give lies within them."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from mlirfuzz.program.dtypes import Array, DType


@dataclass(frozen=True)
class Bounded:
    """The result of rounding at every step, between the least and greatest permitted results.

    Floats are held as float64 and integers as sign-extended int64, with i1 as 0 or 1. An undefined
    element has infinite bounds, or for an integer, bounds that span int64. `terms` counts the
    products in each element of a float contraction's result, and is 0 for any other value.
    """

    value: Array
    low: Array
    high: Array
    terms: int = field(default=0, kw_only=True)

    @property
    def exact(self) -> bool:
        return self.low is self.high

    def map(self, function: Callable[[Array], Array]) -> "Bounded":
        """Move elements about, or apply any function that keeps their order."""
        return together(function, self)


def exactly(value: Array) -> Bounded:
    return Bounded(value, value, value)


def between(value: Array, low: Array, high: Array) -> Bounded:
    if np.array_equal(low, high, equal_nan=True):
        return exactly(value)
    return Bounded(*np.broadcast_arrays(value, low, high))


def together(function: Callable[..., Array], *args: Bounded) -> Bounded:
    """Apply a function that rises with every argument, as moving and `maximum` do."""
    value = np.asarray(function(*(arg.value for arg in args)))
    terms = max(arg.terms for arg in args)
    if all(arg.exact for arg in args):
        return Bounded(value, value, value, terms=terms)
    low = np.asarray(function(*(arg.low for arg in args)))
    return Bounded(value, low, np.asarray(function(*(arg.high for arg in args))), terms=terms)


def where(mask: Array, yes: Bounded, no: Bounded) -> Bounded:
    return together(lambda a, b: np.asarray(np.where(mask, a, b)), yes, no)


def overwritten(whole: Bounded, index: Any, part: Bounded) -> Bounded:
    """A copy of `whole` with `part` at a NumPy index."""

    def write(into: Array, source: Array) -> Array:
        copy = into.copy()
        copy[index] = source
        return copy

    return together(write, whole, part)


def either(first: Bounded, second: Bounded) -> Bounded:
    """The first value, with bounds that hold the second too."""
    low, high = np.minimum(first.low, second.low), np.maximum(first.high, second.high)
    only_one_is_nan = np.isnan(first.value) != np.isnan(second.value)
    return undefined_where(only_one_is_nan, between(first.value, low, high))


def widen(array: Array, dtype: DType) -> Array:
    """From the array's own type to the one that the oracle computes in."""
    return np.asarray(array).astype(np.float64 if dtype.is_float else np.int64)


def undefined(shape: tuple[int, ...], dtype: DType) -> Bounded:
    anything = undefined_where(np.array(True), exactly(widen(np.array(0), dtype)))
    return anything.map(lambda array: np.broadcast_to(array, shape))


def undefined_where(mask: Array, x: Bounded) -> Bounded:
    if not mask.any():
        return x
    least, greatest = (-np.inf, np.inf) if x.value.dtype == np.float64 else DType.I64.limits
    low, high = np.where(mask, least, x.low), np.where(mask, greatest, x.high)
    return Bounded(np.broadcast_to(x.value, low.shape), low, high)


def is_undefined(x: Bounded) -> Array:
    least, greatest = (-np.inf, np.inf) if x.value.dtype == np.float64 else DType.I64.limits
    return np.asarray((x.low == least) & (x.high == greatest))


def wrap(array: Array, dtype: DType) -> Array:
    """Keep an integer's low bits."""
    if dtype is DType.I1:
        return np.asarray(array & 1)
    spare = 64 - dtype.bits
    return np.asarray((array << spare) >> spare if spare else array)


def nearest(array: Array, dtype: DType) -> Array:
    array = np.asarray(array)
    if dtype.bits < 32 and dtype is not DType.F16:
        array = _single_off_ties(array)
    return array.astype(dtype.numpy).astype(np.float64)


def _single_off_ties(array: Array) -> Array:
    """Convert to f32 so that rounding that again, as `ml_dtypes` does, gives the nearest value.

    A value that the first rounding puts on what may be a tie is moved back to its own side.
    """
    single = array.astype(np.float32)
    on_tie = ((single.view(np.int32) & 0x7FFF) == 0) & (single != array) & np.isfinite(single)
    if not on_tie.any():
        return single
    side = np.where(array > single, np.float32(np.inf), np.float32(-np.inf))
    return np.where(on_tie, np.nextafter(single, side), single)


def maybe_flushed(x: Bounded, dtype: DType) -> Bounded:
    """Widen the bounds of each subnormal to zero."""
    subnormal = (abs(x.value) < dtype.smallest_normal) & (x.value != 0)
    if not subnormal.any():
        return x
    low = np.where(subnormal, np.minimum(x.low, 0), x.low)
    return Bounded(x.value, low, np.where(subnormal, np.maximum(x.high, 0), x.high))


def rounded(x: Bounded, dtype: DType, *, via_f32: bool = True) -> Bounded:
    """Round the exact result of a float operation.

    A compiler may fuse the operation with the next, flush a subnormal to zero or, with `via_f32`,
    do it in f32. The bounds take in each of those answers. `settle` then applies a result's last
    rounding.
    """
    value = nearest(x.value, dtype)
    subnormal = (np.minimum(abs(x.low), abs(x.high)) < dtype.smallest_normal) & (x.high != 0)
    if x.exact and not subnormal.any() and np.array_equal(value, x.value, equal_nan=True):
        return x
    low, high = x.low, x.high
    for format_ in [dtype, DType.F32] if via_f32 and dtype.bits < 32 else [dtype]:
        lowest = value if x.exact and format_ is dtype else nearest(x.low, format_)
        low = np.minimum(low, lowest)
        high = np.maximum(high, lowest if x.exact else nearest(x.high, format_))
    low = np.where(subnormal, np.minimum(low, 0), low)
    high = np.where(subnormal, np.maximum(high, 0), high)
    # The f8 types without an infinity overflow to NaN on some targets and saturate on others.
    overflows = (np.isnan(low) | np.isnan(high)) & ~(np.isnan(x.low) & np.isnan(x.high))
    return undefined_where(overflows, between(value, low, high))


def rounded_outward(x: Bounded, dtype: DType) -> Bounded:
    """Widen bounds to the floats on either side, for a device that may round in any direction."""
    if x.exact:
        return x

    def neighbour(bound: Array, side: float) -> Array:
        near = nearest(bound, dtype)
        beyond = np.nextafter(near.astype(dtype.numpy), np.array(side, dtype.numpy))
        return np.where(near > bound if side < 0 else near < bound, beyond.astype(np.float64), near)

    least, greatest = dtype.limits
    return Bounded(
        x.value,
        np.fmin(x.low, neighbour(x.low, least)),
        np.fmax(x.high, neighbour(x.high, greatest)),
    )


def settle(x: Bounded, dtype: DType) -> Bounded:
    """The bounds of a value that is stored in `dtype`, and so has certainly been rounded."""
    if x.exact or not dtype.is_float:
        return x
    stored = between(x.value, nearest(x.low, dtype), nearest(x.high, dtype))
    return undefined_where(is_undefined(x), stored)


def quantum(array: Array) -> float:
    """The greatest power of two that divides every finite element."""
    mantissa, exponent = np.frexp(array[np.isfinite(array) & (array != 0)])
    digits = np.ldexp(mantissa, 53).astype(np.int64)
    return float(np.ldexp((digits & -digits).astype(np.float64), exponent - 53).min(initial=np.inf))
