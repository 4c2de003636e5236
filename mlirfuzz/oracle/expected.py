"""What a result must be, and whether that says enough to show a fault."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from mlirfuzz.program.dtypes import Array

# A result is inconclusive if a smaller share of its elements than this is judged.
_ENOUGH_JUDGED = 0.5
# A result that is zero throughout has no size of its own to measure a radius against.
_SMALL_BESIDE_ZERO = 0.01
# Elements that differ by no more than this share of their size are right in any order.
_UNIFORM = 1 / 32


@dataclass(frozen=True)
class Expected:
    """One result, and how far from it each element may lie. No radius means exactly.

    A radius that `is_requested`, with the user's tolerances or values, judges however wide it is.
    """

    value: Array
    radius: Array | None = None
    is_requested: bool = False


def judged_share(expected: Sequence[Expected]) -> float:
    """The share of result elements in which a fault could have shown.

    Such an element's radius is less than half its `scale`.
    """
    total = sum(result.value.size for result in expected)
    return sum(int(_judged(result).sum()) for result in expected) / total if total else 1.0


def is_conclusive(expected: Sequence[Expected]) -> bool:
    """Whether results that agree with `expected` have passed, and are not `inconclusive`."""
    return all(
        judged_share([result]) >= _ENOUGH_JUDGED
        and _halving_shows(result)
        and _moving_shows(result)
        for result in expected
    )


def covering(result: Expected, other: Expected) -> Expected:
    """`result` with its radius widened to take in the radius of `other`."""
    if other.radius is None:
        return result
    with np.errstate(all="ignore"):
        gap = finite_size(result.value.astype(np.float64) - other.value.astype(np.float64))
    radius = np.where(other.radius > 0, other.radius + gap, 0)
    return replace(result, radius=np.maximum(radius, 0 if result.radius is None else result.radius))


def finite_size(value: Array) -> Array:
    """Absolute values as f64, with 0 for an infinity or a NaN."""
    return np.asarray(np.nan_to_num(abs(value.astype(np.float64)), posinf=0))


def scale(value: Array) -> Array:
    """What each element's error is measured against: its own size, or the mean size if larger."""
    size = finite_size(value)
    return np.asarray(np.maximum(size, (size / max(size.size, 1)).sum()))


def contrast(value: Array) -> Array:
    """How far each element is from the mean, or how far elements are on average if that is more."""
    finite = np.nan_to_num(value.astype(np.float64), posinf=0, neginf=0)
    return scale(finite - (finite / max(finite.size, 1)).sum())


def _moving_shows(result: Expected) -> bool:
    """Elements that differ by less than their radii could change places unseen."""
    if result.radius is None or result.is_requested:
        return True
    differences = contrast(result.value)
    is_uniform = (differences <= _UNIFORM * scale(result.value)).all()
    return bool(is_uniform or (result.radius < differences).any())


def _judged(result: Expected) -> Array:
    if result.radius is None:
        return np.ones(result.value.shape, bool)
    if result.is_requested:
        return np.asarray(np.isfinite(result.radius))
    sizes = scale(result.value)
    limit = sizes / 2 if sizes.any() else _SMALL_BESIDE_ZERO
    return np.asarray((result.radius == 0) | (result.radius < limit))


def _halving_shows(result: Expected) -> bool:
    """Elements that are certainly zero prove little if all the others may be anything."""
    if result.radius is None or result.is_requested:
        return True
    size = finite_size(result.value)
    return bool((result.radius < size / 2).any() or not size.any())
