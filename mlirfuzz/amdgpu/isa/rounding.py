"""Floating-point arithmetic that NumPy lacks, rounded once as the hardware rounds it."""

import numpy as np

from mlirfuzz.amdgpu.values import F32, F64, I64, U64, DType, Value, bits

# The bits of an f64 that an f32 lacks, and what they hold halfway between two f32s.
_BELOW_F32 = (1 << 29) - 1
_HALFWAY = 1 << 28
# Two f64s with none of these bits set have an exact product.
_LOW_HALF = (1 << 27) - 1
_SPLITTER = 2.0**27 + 1
# An addend this many binades from a product can only break a tie, or swallows the product.
_FAR = 200


def fma(a: Value, b: Value, c: Value) -> Value:
    if a.dtype == F64:
        return _fma_64(a, b, c)
    product = np.multiply(a, b, dtype=F64)
    total = product + c
    # Rounding to f64 first does harm only where it makes a tie, which f16s are too short for.
    if a.dtype == F32 and (total.view(U64) & _BELOW_F32 == _HALFWAY).any():
        total = _add_to_odd(product, c.astype(F64))
    return total.astype(a.dtype)


def _fma_64(a: Value, b: Value, c: Value) -> Value:
    """Boldo and Melquiond's emulation, on significands so that nothing overflows."""
    plain = a * b + c
    if not ((bits(a) | bits(b)) & _LOW_HALF).any() and np.isfinite(plain).all():
        return plain
    (x, x_exponent), (y, y_exponent), (z, z_exponent) = np.frexp(a), np.frexp(b), np.frexp(c)
    exponent = x_exponent + y_exponent
    gap = z_exponent - exponent
    product, product_error = _exact_product(x, y)
    total, total_error = _exact_sum(np.ldexp(z, np.clip(gap, -_FAR, _FAR)), product)
    fused = np.ldexp(total + _add_to_odd(total_error, product_error), exponent)
    swallowed = (gap > _FAR) & (c != 0) | ~np.isfinite(c)
    ordinary = np.isfinite(product) & (product != 0)
    return np.where(ordinary, np.where(swallowed, c, fused), plain)


def _exact_sum(a: Value, b: Value) -> tuple[Value, Value]:
    """The rounded sum and its error."""
    total = a + b
    b_part = total - a
    return total, (a - (total - b_part)) + (b - b_part)


def _exact_product(a: Value, b: Value) -> tuple[Value, Value]:
    """The rounded product and its error."""
    a_high, b_high = (_SPLITTER * x - (_SPLITTER * x - x) for x in (a, b))
    a_low, b_low = a - a_high, b - b_high
    product = a * b
    return product, a_high * b_high - product + a_high * b_low + a_low * b_high + a_low * b_low


def _add_to_odd(a: Value, b: Value) -> Value:
    """The sum, rounded to the neighbour whose last bit is set: a later rounding sees no tie."""
    total, error = _exact_sum(a, b)
    inexact_and_even = (np.abs(error) > 0) & (total.view(I64) & 1 == 0)
    return np.where(inexact_and_even, np.nextafter(total, np.copysign(np.inf, error)), total)


def toward_zero(value: Value, dtype: DType) -> Value:
    nearest = value.astype(dtype)
    overshot = np.abs(nearest.astype(value.dtype)) > np.abs(value)
    return (bits(nearest) - overshot).view(dtype)


def to_integer(value: Value, dtype: DType) -> Value:
    """Truncates and saturates. NaN gives 0."""
    limits = np.iinfo(dtype)
    clipped = np.clip(value.astype(F64), limits.min, limits.max)
    return np.where(np.isnan(clipped), 0, clipped).astype(dtype)
