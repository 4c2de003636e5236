"""What a result must be, and whether that says enough to show a fault."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mlirfuzz.program.dtypes import Array

# A result is inconclusive if a smaller share of its elements than this is judged.
_ENOUGH_JUDGED = 0.5


@dataclass(frozen=True)
class Expected:
    """One result, and how far from it each element may lie. No radius means exactly."""

    value: Array
    radius: Array | None = None


def judged_share(expected: Sequence[Expected]) -> float:
    """The share of result elements in which a fault could have shown."""
    total = sum(result.value.size for result in expected)
    return sum(int(_judged(result).sum()) for result in expected) / total if total else 1.0


def is_conclusive(expected: Sequence[Expected]) -> bool:
    """Whether results that agree with `expected` have passed, and are not `inconclusive`."""
    return all(
        judged_share([result]) >= _ENOUGH_JUDGED and _halving_shows(result) for result in expected
    )


def scale(value: Array) -> Array:
    """What each element's error is measured against: its own size, or the mean size if larger."""
    size = np.nan_to_num(abs(value.astype(np.float64)), posinf=0)
    return np.asarray(np.maximum(size, (size / max(size.size, 1)).sum()))


def _judged(result: Expected) -> Array:
    if result.radius is None:
        return np.ones(result.value.shape, bool)
    sizes = scale(result.value)
    # A result that is zero throughout has no size of its own, so it is measured against 1.
    return np.asarray((result.radius == 0) | (result.radius < (sizes / 2 if sizes.any() else 0.01)))


def _halving_shows(result: Expected) -> bool:
    """Elements that are certainly zero prove little if all the others may be anything."""
    if result.radius is None:
        return True
    size = np.nan_to_num(abs(result.value.astype(np.float64)), posinf=0)
    return bool((result.radius < size / 2).any() or not size.any())
