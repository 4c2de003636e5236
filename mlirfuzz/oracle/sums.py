"""Sums of products, which a compiler may add up in any order."""

from collections.abc import Callable, Sequence
from math import prod

import numpy as np

from mlirfuzz.oracle.bounded import (
    Bounded,
    between,
    exactly,
    nearest,
    quantum,
    undefined_where,
    wrap,
)
from mlirfuzz.oracle.numerics import BOUNDS, Numerics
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

    def __call__(self, start: Bounded, factors: list[Bounded], dtype: DType) -> Bounded:
        """`start` plus the sum of the products of `factors`."""
        if dtype.is_float:
            return self._floats(start, factors, dtype)
        total = exactly(wrap(start.value + self._integers([x.value for x in factors]), dtype))
        doubt = start.low != start.high
        for factor in factors:
            if not factor.exact:
                doubt = doubt | (factor.low != factor.high).any(tuple(self.reduced), keepdims=True)
        return undefined_where(doubt, total)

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
        return undefined_where(~in_range, result)

    def _integers(self, factors: list[Array]) -> Array:
        bound = prod(max(int(x.max()), -int(x.min())) for x in factors)
        if self.numerics.blas and bound * prod(self.reduced.values()) < 2**53:
            return self._contract([x.astype(np.float64) for x in factors]).astype(np.int64)
        return self._contract(factors)

    def _floats(self, start: Bounded, factors: list[Bounded], dtype: DType) -> Bounded:
        total = start.value + self._contract([x.value for x in factors])
        magnitude = abs(start.value) + self._contract([abs(x.value) for x in factors])
        inherited: Array | float = 0.0
        if not all(x.exact for x in (start, *factors)):
            reach = [abs(x.value) + _radius(x) for x in (start, *factors)]
            inherited = np.maximum(reach[0] + self._contract(reach[1:]) - magnitude, 0)
            inherited = inherited + (inherited > 0) * magnitude * 2.0**-50

        # Every partial sum is a multiple of `step` no larger than `magnitude`. If the type holds
        # all such numbers, no order of summation rounds.
        step = min(quantum(start.value), prod(quantum(x.value) for x in factors))
        exact = (magnitude < step * 2.0**dtype.precision) & (step >= dtype.smallest_normal)
        count = prod(self.reduced.values()) + len(factors)
        unit = 2.0**-dtype.precision + 2.0**-53  # IREE's roundings, and our own.
        rounding = np.expm1(count * unit) * (magnitude + inherited) + count * dtype.smallest_normal
        radius = inherited + np.where(exact & (inherited == 0), 0, rounding)

        # An infinite or NaN term decides the sum whatever the order. An overflow does not.
        decided = ~np.isfinite(magnitude) & all(x.exact for x in (start, *factors))
        radius = np.where(decided, 0, radius)
        result = between(nearest(total, dtype), total - radius, total + radius)
        return undefined_where(~(decided | (magnitude + radius <= dtype.limits[1])), result)

    def _contract(self, factors: list[Array]) -> Array:
        """NumPy may add before it multiplies, which an infinity does not allow.

        So the terms that are not finite are only counted, and their signs added up.
        """
        if all(np.isfinite(x).all() for x in factors):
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


def _radius(x: Bounded) -> Array:
    return np.asarray(np.maximum(x.high - x.value, x.value - x.low))
