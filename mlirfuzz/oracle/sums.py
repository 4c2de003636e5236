"""Sums of products, which a compiler may add up in any order."""

from collections.abc import Callable, Sequence, Set
from dataclasses import replace
from math import prod

import numpy as np

from mlirfuzz.oracle.arithmetic.rule import unsigned
from mlirfuzz.oracle.bounded import (
    Bounded,
    between,
    exactly,
    is_undefined,
    maybe_flushed,
    nearest,
    quantum,
    undefined_where,
    wrap,
)
from mlirfuzz.oracle.implementation import ErrorModel, Implementation
from mlirfuzz.oracle.numerics import BOUNDS, Numerics
from mlirfuzz.oracle.sum_errors import FloatSum, rounding_errors
from mlirfuzz.program.dtypes import Array, DType


class Summation:
    """Sums over the reduction loops of arrays that have an axis for every loop.

    An axis has size 1 where an array does not vary along that loop, and in the results.
    """

    def __init__(
        self, sizes: Sequence[int], reductions: Sequence[bool], numerics: Numerics = BOUNDS
    ) -> None:
        self.reduced = {axis: size for axis, size in enumerate(sizes) if reductions[axis]}
        self.numerics = numerics

    def __call__(
        self, start: Bounded, factors: list[Bounded], dtype: DType, flags: Set[str] = frozenset()
    ) -> Bounded:
        """`start` plus the sum of the products of `factors`, by ops that have these `flags`."""
        if not dtype.is_float:
            return self._wrapping(start, factors, dtype, flags)
        if implementation := self.numerics.implementation:
            result = self._one_result(start, factors, dtype, implementation)
        else:
            result = self._bounds(start, factors, dtype)
        if flags & {"nnan", "ninf"}:
            result = undefined_where(~np.isfinite(result.value), result)
        return replace(result, terms=prod(self.reduced.values()) if len(factors) > 1 else 0)

    def product(self, start: Bounded, terms: Bounded, dtype: DType) -> Bounded:
        """`start` times all the float `terms`, which are likewise taken in any order."""

        def times(function: Callable[[Bounded], Array]) -> Array:
            return np.asarray(
                function(start) * function(terms).prod(tuple(self.reduced), keepdims=True)
            )

        total, reach = times(lambda x: x.value), times(lambda x: abs(x.value) + _radius(x))
        rounding = np.expm1((prod(self.reduced.values()) + 1) * 2.0 ** (1 - dtype.precision))
        radius = reach * (1 + rounding) - abs(total)
        # Some order takes all the large terms first, and some order all the small ones.
        greatest = times(lambda x: np.maximum(abs(x.value) + _radius(x), 1)) * (1 + rounding)
        least = times(lambda x: np.minimum(abs(x.value) + (x.value == 0), 1))
        in_range = (greatest <= dtype.limits[1]) & (least >= 2 * dtype.smallest_normal)
        result = between(nearest(total, dtype), total - radius, total + radius)
        result = undefined_where(~in_range, result)
        if (implementation := self.numerics.implementation) is None:
            return result
        return implementation.choose_end(result)

    def _wrapping(
        self, start: Bounded, factors: list[Bounded], dtype: DType, flags: Set[str]
    ) -> Bounded:
        """An integer sum. With `nsw` or `nuw`, it is poison if it may wrap in some order."""
        total = exactly(wrap(start.value + self._integers([x.value for x in factors]), dtype))
        doubt = start.low != start.high
        for factor in factors:
            if not factor.exact:
                doubt = doubt | (factor.low != factor.high).any(tuple(self.reduced), keepdims=True)
        for flag in flags & {"nsw", "nuw"}:
            values = (
                unsigned(x.value, dtype) if flag == "nuw" else x.value for x in (start, *factors)
            )
            first, *sizes = (abs(x.astype(np.float64)) for x in values)
            doubt = doubt | (first + self._einsum(sizes) >= 2.0 ** (dtype.bits - (flag == "nsw")))
        return undefined_where(doubt, total)

    def _integers(self, factors: list[Array]) -> Array:
        bound = prod(max(int(x.max()), -int(x.min())) for x in factors)
        if self.numerics.blas and bound * prod(self.reduced.values()) < 2**53:
            return self._contract([x.astype(np.float64) for x in factors]).astype(np.int64)
        return self._contract(factors)

    def _bounds(self, start: Bounded, factors: list[Bounded], dtype: DType) -> Bounded:
        """The bounds of a float sum in any order."""
        exactness = self.numerics.exactness
        if exactness.flushes(dtype):
            start, *factors = (maybe_flushed(x, dtype) for x in (start, *factors))
        is_exact_input = all(x.exact for x in (start, *factors))
        values = [x.value for x in factors]
        total = start.value + self._contract(values)
        magnitude = abs(start.value) + self._contract([abs(x) for x in values])
        inherited: Array | float = 0.0
        if not is_exact_input:
            reach = [abs(x.value) + _radius(x) for x in (start, *factors)]
            inherited = np.maximum(reach[0] + self._contract(reach[1:]) - magnitude, 0)
            inherited = inherited + (inherited > 0) * magnitude * 2.0**-50

        is_matrix_product = self._is_matrix_product(values)
        count = prod(self.reduced.values()) + len(factors)
        # IREE's roundings, and our own.
        unit = 2.0 ** (exactness.open_rounding - dtype.precision) + 2.0**-53
        rounding = np.expm1(count * unit) * (magnitude + inherited) + count * dtype.smallest_normal
        exact = (inherited == 0) & _no_order_rounds(start.value, values, magnitude, dtype)
        if is_matrix_product and _truncates(dtype):
            exact = exact & (magnitude == 0)
        radius = inherited + np.where(exact, 0, rounding)
        if is_matrix_product:
            radius = radius + self._matrix_error(start.value, values, inherited)

        # An infinite or NaN term decides the sum whatever the order. An overflow does not.
        decided = ~np.isfinite(magnitude) & is_exact_input
        if decided.any():
            decided &= np.isnan(total) | ~self._overflows_against(total, start.value, values, dtype)
        radius = np.where(decided, 0, radius)
        result = between(nearest(total, dtype), total - radius, total + radius)
        return undefined_where(~(decided | (magnitude + radius <= dtype.limits[1])), result)

    def _one_result(
        self, start: Bounded, factors: list[Bounded], dtype: DType, implementation: Implementation
    ) -> Bounded:
        """A float sum as one implementation computes it."""
        values = [x.value for x in factors]
        total = start.value + self._contract(values)
        squares = start.value**2 + self._contract([_each(np.square, x) for x in values])
        is_matrix_product = self._is_matrix_product(values)
        truncates = self.numerics.exactness.open_rounding or (
            is_matrix_product and _truncates(dtype)
        )
        # No plausible order has a partial sum beyond this.
        may_overflow = ~(abs(total) + 4 * np.sqrt(squares) <= dtype.limits[1])
        # Only an extreme implementation flushes. Narrower sums have too wide a bound to tell.
        flushes = (
            implementation.style is ErrorModel.EXTREME
            and dtype.bits >= 32
            and not all(maybe_flushed(exactly(_compact(x)), dtype).exact for x in values)
        )
        is_representable = np.array_equal(nearest(total, dtype), total)

        undefined = is_undefined(start)
        for factor in factors:
            if not factor.exact:
                undefined = undefined | is_undefined(factor).any(tuple(self.reduced), keepdims=True)
        problem = FloatSum(start.value, values, self.reduced, dtype, total, squares, truncates)
        errors = np.where(np.isfinite(total), rounding_errors(problem, implementation), 0)
        result = nearest(total + errors, dtype)
        if may_overflow.any() or flushes or is_representable:
            # The bounds know which sums are exact, and which may overflow or lose a subnormal.
            bounds = self._bounds(exactly(start.value), [exactly(x) for x in values], dtype)
            result = np.where(bounds.low == bounds.high, bounds.value, result)
            if flushes:
                result = implementation.choose_end(bounds).value
            undefined = undefined | (may_overflow & is_undefined(bounds))
        return undefined_where(undefined, exactly(result))

    def _is_matrix_product(self, factors: list[Array]) -> bool:
        """Whether the device's inexact instructions may compute it.

        That goes by the values, since a compiler may fuse a widening from another op into the sum.
        """
        return len(factors) == 2 and any(
            all(_holds(dtype, factor) for factor in factors)
            for dtype in self.numerics.exactness.inexact_products
        )

    def _matrix_error(self, start: Array, factors: list[Array], inherited: Array | float) -> Array:
        """What a matrix or dot instruction loses before it rounds.

        RDNA3 adds two products at a time to the accumulator, and each of the three may be off by
        2**-24 of the largest, even in a tile's padding. It aligns a subnormal f16 as a normal one.
        """
        sizes = [abs(x) for x in factors]
        if all(_holds(DType.F16, x) for x in factors):
            sizes = [np.where(x > 0, np.maximum(x, DType.F16.smallest_normal), 0) for x in sizes]
        magnitude = abs(start) + self._contract(sizes) + inherited
        return np.asarray((4 * prod(self.reduced.values()) + 128) * 2.0**-24 * magnitude)

    def _overflows_against(
        self, total: Array, start: Array, factors: list[Array], dtype: DType
    ) -> Array:
        """Where the finite terms may add up to the infinity that is opposite to `total`."""
        start, *factors = (np.nan_to_num(x, posinf=0, neginf=0) for x in (start, *factors))
        magnitude = abs(start) + self._einsum([abs(x) for x in factors])
        opposing = (magnitude - np.sign(total) * (start + self._einsum(factors))) / 2
        return np.asarray(opposing > dtype.limits[1])

    def _contract(self, factors: list[Array]) -> Array:
        """NumPy may add before it multiplies, which an infinity does not allow.

        So the terms that are not finite are only counted, and their signs added up.
        """
        if all(np.isfinite(_compact(x)).all() for x in factors):
            return self._einsum(factors)
        finite = [np.where(np.isfinite(x), x, 0) for x in factors]
        ordinary = self._einsum([np.isfinite(x).astype(np.float64) for x in factors])
        others = prod(self.reduced.values()) - ordinary
        signs = self._einsum([np.sign(np.nan_to_num(x)) for x in factors])
        signs = signs - self._einsum([np.sign(x) for x in finite])
        special = np.where(abs(signs) == others, np.copysign(np.inf, signs), np.nan)
        return np.where(others > 0, special, self._einsum(finite))

    def _einsum(self, factors: list[Array]) -> Array:
        shape = np.broadcast_shapes(*(x.shape for x in factors))
        arguments: list[Array | list[int]] = []
        for x in factors:
            arguments += [x.squeeze(), [axis for axis, size in enumerate(x.shape) if size > 1]]
        kept = [axis for axis, size in enumerate(shape) if size > 1 and axis not in self.reduced]
        total = np.einsum(*arguments, kept, optimize=self.numerics.blas and len(factors) > 1)
        repeats = prod(size for axis, size in self.reduced.items() if shape[axis] == 1)
        result_shape = [size if axis in kept else 1 for axis, size in enumerate(shape)]
        return np.asarray(total * repeats).reshape(result_shape)


def _no_order_rounds(start: Array, factors: list[Array], magnitude: Array, dtype: DType) -> Array:
    """Every partial sum is a multiple of one step, and no larger than `magnitude`.

    If the type holds all such numbers, no order of summation rounds.
    """
    if not (nearest(magnitude, dtype) == magnitude).any():
        return np.array(False)
    step = min(quantum(start), prod(quantum(_compact(x)) for x in factors))
    return np.asarray((magnitude < step * 2.0**dtype.precision) & (step >= dtype.smallest_normal))


def _truncates(accumulator: DType) -> bool:
    """Whether inexact matrix instructions round toward zero. RDNA3 rounds only f16 to nearest."""
    return accumulator is DType.BF16


def _holds(dtype: DType, array: Array) -> bool:
    # Most arrays of a wider type fail at their first elements.
    parts = array.flat[:16], _compact(array)
    return all(np.array_equal(nearest(x, dtype), x, equal_nan=True) for x in parts)


def _compact(array: Array) -> Array:
    """The array with each axis along which it only repeats itself cut to size 1."""
    return array[tuple(slice(None) if stride else slice(1) for stride in array.strides)]


def _each(function: Callable[[Array], Array], array: Array) -> Array:
    return np.broadcast_to(function(_compact(array)), array.shape)


def _radius(x: Bounded) -> Array:
    return np.asarray(np.maximum(x.high - x.value, x.value - x.low))
