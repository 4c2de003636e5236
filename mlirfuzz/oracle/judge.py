"""From a computation on the oracle's kernels to what its results must be.

Worst-case bounds prove a mismatch, but after a few layers they are wider than the values. There
the spread of legal implementations takes their place.
"""

from collections.abc import Callable, Sequence
from typing import TypeAlias

import numpy as np

from mlirfuzz.oracle import bounded
from mlirfuzz.oracle.bounded import Bounded
from mlirfuzz.oracle.exactness import EXACT, Exactness
from mlirfuzz.oracle.expected import Expected, scale
from mlirfuzz.oracle.numerics import Numerics
from mlirfuzz.oracle.spread import Spread, implementations
from mlirfuzz.oracle.structured import NoReference
from mlirfuzz.program.dtypes import Array, DType

Computation: TypeAlias = Callable[[Numerics], Sequence[Bounded]]
"""Computes results from the same inputs at every call, and hands the `Numerics` to each kernel."""

# A proven bound within this share of an element's size needs no estimate.
_SHARP = 1 / 512
# A result with no greater share of wide bounds than this keeps them.
_FEW = 0.05


def judge(
    run: Computation, dtypes: Sequence[DType], exactness: Exactness = EXACT, *, blas: bool = True
) -> list[Expected]:
    """What the results of `run`, which have these `dtypes`, must be on a device.

    Without `blas` it gives a second opinion on the values, and so keeps the proven bounds.
    """
    with np.errstate(all="ignore"):
        proven = run(Numerics(exactness, blas))
        expected = [expected_within(*pair) for pair in zip(proven, dtypes, strict=True)]
        wide = [_too_wide(*pair) for pair in zip(expected, dtypes, strict=True)]
        if not blas or not any(map(_is_many, wide)):
            return expected
        spreads = [Spread(x.value, dtype) for x, dtype in zip(proven, dtypes, strict=True)]
        for number in _sample(run, exactness, spreads, wide):
            narrowed = _narrowed(
                proven[number], spreads[number].bounds(), wide[number], dtypes[number]
            )
            expected[number] = expected_within(narrowed, dtypes[number])
    return expected


def _sample(
    run: Computation, exactness: Exactness, spreads: list[Spread], wide: list[Array]
) -> list[int]:
    """Add each implementation's results to `spreads`. Returns the results that this helps with."""
    wanted = [number for number, mask in enumerate(wide) if _is_many(mask)]
    for implementation in implementations(exactness):
        try:
            results = run(Numerics(exactness, implementation=implementation))
        except NoReference:  # A flipped comparison may lead to an index that is out of bounds.
            return []
        for number in wanted:
            spreads[number].add(implementation.style, results[number])
        # More samples are no help with what the program leaves undefined.
        wanted = [
            number for number in wanted if _is_many(wide[number] & ~spreads[number].undefined)
        ]
        if not wanted:
            break
    return wanted


def expected_within(result: Bounded, dtype: DType) -> Expected:
    """The value and the radius that cover the bounds of a result stored in `dtype`."""
    result = bounded.settle(result, dtype)
    value = np.array(result.value.astype(dtype.numpy), order="C")
    if result.exact:
        return Expected(value)
    centre, low, high = (x.astype(np.float64) for x in (result.value, result.low, result.high))
    radius = np.where(low < high, np.maximum(high - centre, centre - low), 0)
    radius = np.where(np.isnan(radius), np.inf, radius)
    radius = np.where(bounded.is_undefined(result), np.inf, radius)
    return Expected(value, radius if radius.any() else None)


def _too_wide(result: Expected, dtype: DType) -> Array:
    """The elements whose proven bounds are wider than an estimate would be."""
    if result.radius is None:
        return np.array(False)
    sharp = max(_SHARP, 16 * 2.0**-dtype.precision) if dtype.is_float else _SHARP
    return np.asarray(
        ~np.isnan(result.value) & (result.radius > min(sharp, 1 / 4) * scale(result.value))
    )


def _is_many(mask: Array) -> bool:
    return bool(mask.sum() > _FEW * mask.size)


def _narrowed(proven: Bounded, estimated: Bounded, wide: Array, dtype: DType) -> Bounded:
    """The proven bounds, cut down to the estimated bounds at the `wide` elements."""
    low = np.where(wide, np.fmax(proven.low, estimated.low), proven.low)
    high = np.where(wide, np.fmin(proven.high, estimated.high), proven.high)
    value = proven.value
    if dtype.is_float:
        # A radius is the same on both sides, so a value far off the middle would waste one side.
        middle = (estimated.low + estimated.high) / 2
        is_lopsided = wide & (abs(middle - value) > (estimated.high - estimated.low) / 8)
        is_lopsided &= abs(middle - value) > abs(value) / 32
        value = np.where(is_lopsided, bounded.nearest((low + high) / 2, dtype), value)
    return Bounded(value, low, high)
