"""Where a result's wrong elements lie and what they hold, which often points at the cause."""

from collections.abc import Iterator

import numpy as np

from mlirfuzz.program.dtypes import Array, DType

# What IREE's debug allocator fills a new buffer with.
_POISON_BYTE = 0xCD
# Fewer wrong elements than this fall into any pattern by chance.
_ENOUGH = 3


def describe(wrong: Array, expected: Array, got: Array) -> str:
    """A phrase for each thing that the wrong elements have in common, or nothing."""
    with np.errstate(all="ignore"):
        return ", ".join([*_places(wrong), *_values(wrong, expected, got)])


def _places(wrong: Array) -> Iterator[str]:
    count = int(wrong.sum())
    if count == wrong.size:
        return
    flat = np.flatnonzero(wrong)
    if (
        count >= _ENOUGH
        and (period := _period(flat, wrong.size))
        and period not in wrong.shape[-1:]
    ):
        yield f"only {_every(period, flat[0])} in memory order"
        return
    for axis, size in enumerate(wrong.shape):
        hit = np.flatnonzero(np.moveaxis(wrong, axis, 0).reshape(size, -1).any(axis=1))
        first, last = int(hit[0]), int(hit[-1])
        # That few elements miss most indices of an axis says nothing, unless they fill those hit.
        if len(hit) == size or (
            count < _ENOUGH * len(hit) and count < len(hit) * wrong.size // size
        ):
            continue
        if len(hit) == 1:
            where = "the last index" if last == size - 1 else f"index {first}"
        elif last - first + 1 == len(hit):
            where = (
                f"the last {len(hit)} indices" if last == size - 1 else f"indices {first} to {last}"
            )
        elif period := _period(hit, size):
            where = _every(period, first)
        else:
            continue
        yield f"only {where} of dim {axis}"


def _period(indices: Array, size: int) -> int | None:
    """The step between indices, if it is even and they go on from end to end."""
    step = int(np.gcd.reduce(np.diff(indices)))
    return step if step > 1 and len(indices) >= 0.75 * size / step else None


def _every(period: int, start: int) -> str:
    suffix = (
        "th" if period % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}.get(period % 10, "th")
    )
    return f"every {period}{suffix} from {start % period}"


def _values(wrong: Array, expected: Array, got: Array) -> Iterator[str]:
    right, found = expected[wrong].astype(np.float64), got[wrong].astype(np.float64)
    if (
        np.frombuffer(got[wrong].tobytes(), np.uint8) == _POISON_BYTE
    ).all() and got.itemsize * found.size > 1:
        yield "never written (they hold the allocator's poison)"
    elif not found.any():
        yield "all zero"
    elif np.isnan(found).all():
        yield "all NaN"
    elif found.size > 1 and np.array_equal(np.sort(right), np.sort(found)):
        yield "a permutation of the right values"
    elif found.size < _ENOUGH:
        return
    elif (found == found[0]).all():
        yield f"all {found[0]:g}"
    elif not np.isfinite(right).all():
        return
    elif (found - right == found[0] - right[0]).all():
        yield f"all off by {found[0] - right[0]:g}"
    elif right.all() and (found / right == found[0] / right[0]).all():
        yield f"all {found[0] / right[0]:g} times the right value"
    elif DType.of(got).is_float and (abs(found - right) <= abs(right).max() / 64).all():
        yield "all close to the right values, as if precision were lost"
