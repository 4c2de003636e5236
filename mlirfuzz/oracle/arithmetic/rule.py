"""What a rule is, and the parts that rules of every family are made from."""

import itertools
import operator
from collections.abc import Callable
from functools import reduce
from typing import TypeAlias

import numpy as np

from mlirfuzz.oracle.bounded import (
    Bounded,
    between,
    exactly,
    undefined_where,
)
from mlirfuzz.program.dtypes import Array, DType

Function: TypeAlias = Callable[..., Array]
Rule: TypeAlias = Callable[..., Bounded]
"""Takes the `Apply`, then its arguments."""


def unsigned(array: Array, dtype: DType) -> Array:
    return np.asarray(array).astype(np.uint64) & np.uint64(2**dtype.bits - 1)


def signed(array: Array, dtype: DType) -> Array:
    return -array if dtype is DType.I1 else array


def uncertain(*args: Bounded) -> Array:
    return np.asarray(reduce(operator.or_, (arg.low < arg.high for arg in args)))


def corners(function: Function, *args: Bounded) -> Bounded:
    """Apply a function that is monotonic in each argument."""
    value = np.asarray(function(*(arg.value for arg in args)))
    if all(arg.exact for arg in args):
        return exactly(value)
    corners = [function(*ends) for ends in itertools.product(*((x.low, x.high) for x in args))]
    low, high = reduce(np.minimum, corners), reduce(np.maximum, corners)
    return undefined_where(np.isnan(low) & uncertain(*args), between(value, low, high))


def with_error(x: Bounded, relative: float | Array, absolute: float | Array = 0.0) -> Bounded:
    error = np.nan_to_num(np.maximum(abs(x.low), abs(x.high)) * relative + absolute, posinf=0)
    return between(x.value, x.low - error, x.high + error)


def spans_zero(x: Bounded) -> Array:
    return np.asarray((x.low <= 0) & (x.high >= 0))
