"""How a result differs from its reference."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mlirfuzz.oracle.expected import Expected
from mlirfuzz.oracle.pattern import describe
from mlirfuzz.program.dtypes import Array


@dataclass(frozen=True)
class Difference:
    """The wrong elements of one result: the first of them, and what they have in common."""

    result: int
    wrong: int
    total: int
    index: tuple[int, ...]
    expected: str
    got: str
    pattern: str = ""

    def __str__(self) -> str:
        where = f"[{', '.join(map(str, self.index))}]" if self.index else ""
        return (
            f"result {self.result}{where}: expected {self.expected}, got {self.got};"
            f" {self.wrong} of {self.total} elements wrong{': ' * bool(self.pattern)}{self.pattern}"
        )


def wrong_elements(expected: Expected, got: Array) -> Array:
    """A mask of the elements outside their radius. Zeros are all equal, as are NaNs."""
    with np.errstate(all="ignore"):
        right = (got == expected.value) | ((got != got) & (expected.value != expected.value))
        if expected.radius is not None:
            error = abs(got.astype(np.float64) - expected.value.astype(np.float64))
            right |= ((error <= expected.radius) & (expected.radius > 0)) | np.isinf(
                expected.radius
            )
    return np.asarray(~right)


def compare(expected: Sequence[Expected], got: Sequence[Array]) -> Difference | None:
    """The first result that is wrong, if any."""
    for number, (reference, array) in enumerate(zip(expected, got, strict=True)):
        value = reference.value
        if array.shape != value.shape:
            shapes = (f"shape {list(x.shape)}" for x in (value, array))
            return Difference(number, value.size, value.size, (), *shapes)
        if (wrong := wrong_elements(reference, array)).any():
            index = tuple(map(int, np.unravel_index(wrong.argmax(), wrong.shape)))
            radius = 0 if reference.radius is None else reference.radius[index]
            wanted = f"{value[index].item()}" + (f" ± {radius:.3g}" if radius else "")
            count, found = int(wrong.sum()), f"{array[index].item()}"
            pattern = describe(wrong, value, array)
            return Difference(number, count, value.size, index, wanted, found, pattern)
    return None


def differs_by_rounding(expected: Sequence[Expected], got: Sequence[Array]) -> bool:
    """For results that are right, whether any of them needed its radius."""
    return any(
        result.radius is not None and wrong_elements(Expected(result.value), array).any()
        for result, array in zip(expected, got, strict=True)
    )
