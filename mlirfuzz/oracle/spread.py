"""Bounds estimated from how much legal implementations differ, for where proven bounds are blind.

Implementations of one style differ by noise, and styles differ by bias. So the bounds take in the
mean of each style, with a margin of several standard deviations of the noise.
"""

from collections import defaultdict
from collections.abc import Iterator
from math import log, sqrt

import numpy as np

from mlirfuzz.oracle.bounded import Bounded, is_undefined, nearest, undefined_where
from mlirfuzz.oracle.exactness import EXACT, Exactness
from mlirfuzz.oracle.expected import finite_size
from mlirfuzz.oracle.implementation import ErrorModel, Implementation, JumpLog
from mlirfuzz.program.dtypes import Array, DType

_SAMPLES = {
    ErrorModel.NOISY: 5,
    ErrorModel.NARROW: 5,
    ErrorModel.TRUNCATING: 5,
    ErrorModel.EXTREME: 4,
}
# In standard deviations. The greatest of many errors is larger, and so then is the margin.
_LEAST_MARGIN = 6
# Elements share their estimates of the noise in groups of at least this many.
_GROUP_SIZE = 8
_SIZE_CLASSES = 16
# No result is trusted to more bits than this, since `math` functions promise fewer.
_MOST_BITS = 17


def implementations(exactness: Exactness) -> Iterator[Implementation]:
    """Those to sample, in the order in which they must run."""
    jumps = JumpLog()
    for style, count in _SAMPLES.items():
        if style is not ErrorModel.TRUNCATING or exactness != EXACT:
            yield from (Implementation(style, number, jumps) for number in range(count))


class Spread:
    """Collects the values of one result in several implementations, as differences from `value`."""

    def __init__(self, value: Array, dtype: DType) -> None:
        self.value = value
        self.dtype = dtype
        self.undefined = np.zeros(value.shape, bool)
        self._sums: dict[ErrorModel, Array | float] = defaultdict(float)
        self._squares: dict[ErrorModel, Array | float] = defaultdict(float)
        self._least, self._greatest = np.zeros(value.shape), np.zeros(value.shape)

    def add(self, style: ErrorModel, sample: Bounded) -> None:
        if sample.value.shape != self.value.shape:
            self.undefined[...] = True
            return
        stored = nearest(sample.value, self.dtype) if self.dtype.is_float else sample.value
        agrees = (stored == self.value) | (np.isnan(stored) & np.isnan(self.value))
        is_special = agrees & ~np.isfinite(self.value)
        difference = np.where(is_special, 0.0, sample.value - self.value)
        self.undefined |= is_undefined(sample) | ~np.isfinite(difference)
        difference[self.undefined] = 0
        self._least = np.minimum(self._least, difference)
        self._greatest = np.maximum(self._greatest, difference)
        if style is not ErrorModel.EXTREME:
            self._sums[style] = self._sums[style] + difference
            self._squares[style] = self._squares[style] + difference**2

    def bounds(self) -> Bounded:
        means = {style: total / _SAMPLES[style] for style, total in self._sums.items()}
        variance = np.zeros(self.value.shape)
        for style, mean in means.items():
            count = _SAMPLES[style]
            variance = np.maximum(variance, (self._squares[style] - count * mean**2) / (count - 1))
        noise = self._pooled(np.asarray(np.sqrt(variance)))
        low, high = self._least - noise, self._greatest + noise
        margin = max(_LEAST_MARGIN, 2.5 + sqrt(2 * log(noise.size)))
        for mean in means.values():
            low = np.minimum(low, mean - margin * noise)
            high = np.maximum(high, mean + margin * noise)
        if self.dtype.is_float:
            bounds = Bounded(self.value, self.value + low, self.value + high)
        else:
            ends = (self.value + np.trunc(end).astype(np.int64) for end in (low, high))
            bounds = Bounded(self.value, *ends)
        return undefined_where(self.undefined, bounds)

    def _pooled(self, noise: Array) -> Array:
        """A few samples may understate an element's noise, so raise it to that of similar elements.

        Those are the elements along each axis through it, and the elements of about its size.
        """
        size = finite_size(self.value)
        pooled = np.maximum(noise, _median_by_size(noise, size))
        for axis, length in enumerate(noise.shape):
            if length >= _GROUP_SIZE:
                pooled = np.maximum(pooled, np.median(noise, axis, keepdims=True))
        if noise.size < 2 * _GROUP_SIZE:
            pooled = pooled * 1.5
        if not self.dtype.is_float:
            return np.asarray(pooled)
        # An element that every sample clamped to zero may come out of the clamp in another.
        typical = _median_of_nonzero(size)
        pooled = np.maximum(pooled, min(_median_of_nonzero(noise), typical / 16))
        last_rounding = (size + typical) * 2.0 ** -(min(self.dtype.precision, _MOST_BITS) + 2)
        return np.asarray(np.maximum(pooled, last_rounding))


def _median_by_size(noise: Array, size: Array) -> Array:
    medians = np.zeros(noise.size)
    classes = int(np.clip(noise.size // _GROUP_SIZE, 1, _SIZE_CLASSES))
    for members in np.array_split(np.argsort(size, axis=None), classes):
        medians[members] = np.median(noise.flat[members])
    return medians.reshape(noise.shape)


def _median_of_nonzero(array: Array) -> float:
    return float(np.median(array[array != 0])) if array.any() else 0.0
