"""Judging by values and tolerances that the user gives."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from mlirfuzz.oracle.compare import wrong_elements
from mlirfuzz.oracle.expected import Expected, finite_size, is_conclusive, scale
from mlirfuzz.program.dtypes import Array, DType

# The widest radius, as a share of an element's scale, in which half the right value is still wrong.
_WIDEST_THAT_JUDGES = 0.45
# `math` functions promise no more bits than this.
_CLOSE_BITS = 15


def loosely(value: Array, dtypes: Iterable[DType]) -> Expected:
    """With no error bound, floats must agree in half the digits of the narrowest of `dtypes`."""
    if not DType.of(value).is_float:
        return Expected(value)
    precision = min(dtype.precision for dtype in (DType.of(value), *dtypes) if dtype.is_float)
    size = finite_size(value)
    radius = (size + size.sum() / max(size.size, 1)) * 2 ** (-precision / 2)
    return _judging(value, radius)


def closely(value: Array) -> Expected:
    """A radius that any estimate of the spread of legal results would allow at the least."""
    dtype = DType.of(value)
    if not dtype.is_float:
        return Expected(value)
    radius = scale(value) * 2.0 ** -min(dtype.precision, _CLOSE_BITS)
    return _expected(value, np.where(np.isfinite(value), radius, 0))


def around_given(given: Expected, ours: Expected, *, same_formula: bool) -> Expected:
    """The user's value, with a radius that allows legal results but always judges.

    The `given` radius serves where our own reference says nothing, and also where the user's value
    need not come from the `same_formula` as ours.
    """
    value, loose, own_radius = given.value, _radius(given), _radius(ours)
    with np.errstate(all="ignore"):
        is_known = np.isfinite(own_radius)
        agrees = is_known & ~wrong_elements(ours, value)
        gap = finite_size(value.astype(np.float64) - ours.value.astype(np.float64))
        # A legal value far to one side of the others would make the radius twice too wide.
        takes_ours = agrees & (gap > scale(value) / 16) & DType.of(value).is_float
        radius = own_radius + np.where(takes_ours, 0, np.minimum(gap, own_radius))
        radius = np.where(is_known, radius if same_formula else np.maximum(radius, loose), loose)
    result = _expected(np.where(takes_ours, ours.value, value), radius)
    if is_conclusive([result]):
        return result
    return _judging(value, radius)


def with_tolerance(result: Expected, atol: float, rtol: float) -> Expected:
    """Allow `atol + rtol * abs(value)`, as `numpy.allclose` does. Undefined elements stay so."""
    radius = np.where(np.isinf(_radius(result)), np.inf, atol + rtol * finite_size(result.value))
    return Expected(result.value, radius if radius.any() else None, is_requested=True)


def _judging(value: Array, radius: Array) -> Expected:
    capped = _expected(value, np.minimum(radius, _WIDEST_THAT_JUDGES * scale(value)))
    return replace(capped, is_requested=True)


def _radius(result: Expected) -> Array:
    return np.zeros(result.value.shape) if result.radius is None else result.radius


def _expected(value: Array, radius: Array) -> Expected:
    return Expected(value, np.asarray(radius) if radius.any() else None)
