"""From a computation on the oracle's kernels to what its results must be."""

from collections.abc import Callable, Sequence
from typing import TypeAlias

import numpy as np

from mlirfuzz.oracle import bounded
from mlirfuzz.oracle.bounded import Bounded
from mlirfuzz.oracle.exactness import EXACT, Exactness
from mlirfuzz.oracle.expected import Expected
from mlirfuzz.oracle.numerics import Numerics
from mlirfuzz.program.dtypes import DType

Computation: TypeAlias = Callable[[Numerics], Sequence[Bounded]]
"""Computes results from the same inputs at every call, and hands the `Numerics` to each kernel."""


def judge(
    run: Computation, dtypes: Sequence[DType], exactness: Exactness = EXACT, *, blas: bool = True
) -> list[Expected]:
    """What the results of `run`, which have these `dtypes`, must be on a device."""
    with np.errstate(all="ignore"):
        bounds = run(Numerics(exactness, blas))
        return [expected_within(*pair) for pair in zip(bounds, dtypes, strict=True)]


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
