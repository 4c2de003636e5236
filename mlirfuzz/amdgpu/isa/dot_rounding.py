"""How the matrix and dot instructions add up their floating-point products.

Each function computes `sum(a * b) + addend` over the last axis of `a` and `b`, and returns the
addend's type. The manuals leave the rounding open. RDNA3's is known from measurements of the
hardware, which AMD reports in ROCm/rocm-systems#12056.
"""

import numpy as np

from mlirfuzz.amdgpu.isa.float_mode import without_subnormals
from mlirfuzz.amdgpu.isa.rounding import toward_zero
from mlirfuzz.amdgpu.values import BF16, F16, F32, F64, Value

# RDNA3 cuts each term off this many bits below the largest sum of two factors' exponents, or this
# many below the leading bit of the largest term, whichever is coarser.
_BITS_BELOW_FACTORS, _BITS_BELOW_TERMS = 24, 26
_EXPONENT_OF_ZERO = -1000
_LEAST_F16_EXPONENT = -14


def rounded_once(a: Value, b: Value, addend: Value) -> Value:
    products = np.multiply(a.astype(F64), b.astype(F64))
    return np.asarray(products.sum(axis=-1) + addend.astype(F64)).astype(addend.dtype)


def as_rdna3_rounds(a: Value, b: Value, addend: Value) -> Value:
    """Adds two products at a time. Even small whole numbers come out slightly wrong."""
    if a.dtype == BF16:
        a, b = without_subnormals(a), without_subnormals(b)
    least = _LEAST_F16_EXPONENT if a.dtype == F16 else _EXPONENT_OF_ZERO
    a, b = a.astype(F64), b.astype(F64)
    products = a * b
    exponents = np.maximum(_exponent(a), least) + np.maximum(_exponent(b), least)
    exponents = np.where(products == 0, _EXPONENT_OF_ZERO, exponents)
    total = addend if addend.dtype == F16 else without_subnormals(addend)
    for first in range(0, products.shape[-1], 2):
        pair = slice(first, first + 2)
        total = _add_pair(products[..., pair], exponents[..., pair].max(axis=-1), total)
    return total


def _exponent(value: Value) -> Value:
    return np.where(value == 0, _EXPONENT_OF_ZERO, np.frexp(value)[1] - 1)


def _add_pair(products: Value, factor_exponent: Value, addend: Value) -> Value:
    """A term whose sign is not the addend's is negated by inverting its bits, which is one off."""
    terms = np.broadcast_arrays(addend.astype(F64), products[..., 0], products[..., 1])
    leading = _exponent(np.abs(terms).max(axis=0))
    unit = np.ldexp(
        1.0, np.maximum(factor_exponent - _BITS_BELOW_FACTORS, leading - _BITS_BELOW_TERMS)
    )
    negative = np.signbit(terms[0])
    units: Value = 0
    for term in terms:
        size = np.floor(np.abs(term) / unit)
        units = units + np.where(np.signbit(term) == negative, size, -size - 1)
    exact = terms[0] + terms[1] + terms[2]
    is_ordinary = np.isfinite(exact) & (leading != _EXPONENT_OF_ZERO)
    total = np.where(is_ordinary, np.where(negative, -units, units) * unit, exact) + 0.0
    if addend.dtype == F16:
        return total.astype(F16)
    single = without_subnormals(total.astype(F32))
    return single if addend.dtype == F32 else toward_zero(single, BF16)
