"""Sorting and top-k with any comparator.

A comparator is a formula that says whether one element goes before another. `Element(2 * n)` and
`Element(2 * n + 1)` stand for the two elements of operand `n`. Where elements tie in a sort that
is not stable, or where rounding may change their order, each of their positions may hold any
of them.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from mlirfuzz.oracle.bounded import Bounded, between, exactly, together, undefined_where, where
from mlirfuzz.oracle.formula import evaluate_formulas, steps_of
from mlirfuzz.oracle.numerics import BOUNDS, Numerics
from mlirfuzz.program.dtypes import Array, DType
from mlirfuzz.program.formulas import call
from mlirfuzz.program.scalar import Element, Scalar, compare, rewrite


def sort(
    operands: Sequence[Bounded],
    axis: int,
    comparator: Scalar,
    numerics: Numerics = BOUNDS,
    *,
    stable: bool = False,
) -> list[Bounded]:
    """The operands, which have one shape, with their elements moved together along `axis`."""
    if operands[0].value.shape[axis] < 2 or not operands[0].value.size:
        return list(operands)
    rows = [x.map(lambda array: np.moveaxis(array, axis, -1)) for x in operands]
    if stable and _is_strict(comparator, rows):
        comparator, shape = _then_by_index(comparator, len(rows)), rows[0].value.shape
        rows.append(exactly(np.broadcast_to(np.arange(shape[-1]), shape)))
    results = numerics.across_jump(lambda args, _: _sort_rows(args, comparator, numerics), rows)
    return [x.map(lambda array: np.moveaxis(array, -1, axis)) for x in results[: len(operands)]]


def top_k(
    inputs: Sequence[Bounded],
    inits: Sequence[Bounded],
    axis: int,
    comparator: Scalar,
    numerics: Numerics = BOUNDS,
    *,
    is_sorted: bool = True,
    first_wins: bool = False,
) -> list[Bounded]:
    """The elements that go first among the inputs and the inits, as many as the inits hold.

    Each sequence has the values and perhaps their indices. The comparator sees only values.
    `first_wins` says that the indices rise along the axis and that the lowest wins a tie.
    """
    count = inits[0].value.shape[axis]
    if not inits[0].value.size:
        return list(inits)
    starts = [x.map(lambda array: np.moveaxis(array, axis, -1)) for x in inits]
    candidates = [
        together(lambda a, b: np.concatenate([a, np.moveaxis(b, axis, -1)], -1), *pair)
        for pair in zip(starts, inputs, strict=True)
    ]
    first_wins = first_wins and _is_strict(comparator, inputs[:1])
    ordering = _then_by_index(comparator, 1) if first_wins else comparator
    best = [_part(x, slice(count)) for x in sort(candidates, -1, ordering, numerics)]
    if first_wins:
        pairs = [best[0].map(lambda a: a[..., None])], [starts[0].map(lambda a: a[..., None, :])]
        best[1] = undefined_where(np.asarray(_may_tie(comparator, *pairs).any(-1)), best[1])
    # Each input is inserted into the inits, which gives a sorted result only if they were sorted.
    earlier, later = [_part(starts[0], slice(-1))], [_part(starts[0], slice(1, None))]
    if not is_sorted or _is_misordered(comparator, earlier, later).any():
        best = [numerics.unspecified(_any_of_group(x, np.zeros(x.value.shape, bool))) for x in best]
    return [x.map(lambda array: np.moveaxis(array, -1, axis)) for x in best]


def _is_strict(comparator: Scalar, operands: Sequence[Bounded]) -> bool:
    """Whether it is like <. With a comparator like <=, no promise about ties can be relied on."""
    values = [exactly(x.value) for x in operands]
    return not _goes_before(comparator, values, values).value.any()


def _then_by_index(comparator: Scalar, number: int) -> Scalar:
    """The comparator, with ties settled by the integers of operand `number`."""

    def swap(step: Scalar) -> Scalar:
        return Element(step.operand ^ 1, step.dtype) if isinstance(step, Element) else step

    no_worse = call("arith.xori", rewrite(comparator, swap), 1)
    is_earlier = compare("slt", Element(2 * number, DType.I64), Element(2 * number + 1, DType.I64))
    return call("arith.ori", comparator, call("arith.andi", no_worse, is_earlier))


def _part(x: Bounded, index: slice | Array) -> Bounded:
    return x.map(lambda array: array[..., index])


def _goes_before(comparator: Scalar, left: Sequence[Bounded], right: Sequence[Bounded]) -> Bounded:
    # Copies, since the oracle takes a value that is compared with itself for a test for NaN.
    pairs = zip(left, right, strict=True)
    elements = [Bounded(x.value, x.low, x.high) for pair in pairs for x in pair]
    shape = np.broadcast_shapes(left[0].value.shape, right[0].value.shape)
    return evaluate_formulas((comparator,), elements)[0].map(lambda a: np.broadcast_to(a, shape))


def _is_misordered(comparator: Scalar, left: Sequence[Bounded], right: Sequence[Bounded]) -> Array:
    """Whether `right` certainly goes strictly before `left`."""
    forward, backward = _goes_before(comparator, left, right), _goes_before(comparator, right, left)
    return np.asarray((forward.high == 0) & (backward.low == 1))


def _may_tie(comparator: Scalar, left: Sequence[Bounded], right: Sequence[Bounded]) -> Array:
    return ~_is_misordered(comparator, left, right) & ~_is_misordered(comparator, right, left)


def _sort_rows(rows: list[Bounded], comparator: Scalar, numerics: Numerics) -> list[Bounded]:
    order = _order([x.value for x in rows], comparator)
    rows = [x.map(lambda array: np.take_along_axis(array, order, -1)) for x in rows]
    earlier = [_part(_reach(x, 1), slice(-1)) for x in rows]
    later = [_part(_reach(x, -1), slice(1, None)) for x in rows]
    joined = ~_is_misordered(comparator, later, earlier)
    # A NaN ties with everything, and a comparator that is not an ordering may give any result.
    keys = {step.operand // 2 for step in steps_of((comparator,)) if isinstance(step, Element)}
    disorder = _is_misordered(comparator, earlier, later).any(-1, keepdims=True)
    for number in keys:
        disorder = disorder | np.isnan(rows[number].value).any(-1, keepdims=True)
    joined |= disorder & joined.any(-1, keepdims=True)
    if not joined.any():
        return rows
    starts = np.concatenate([np.ones_like(joined[..., :1]), ~joined], -1)
    rows = [_any_of_group(x, starts) for x in rows]
    # A lone float key varies only by rounding, wherever its elements end up.
    is_smooth = keys == {0} and rows[0].value.dtype == np.float64 and not disorder.any()
    is_alone = starts & np.roll(starts, -1, -1)
    return [
        x if is_smooth and not number else where(is_alone, x, numerics.unspecified(x))
        for number, x in enumerate(rows)
    ]


def _order(rows: Sequence[Array], comparator: Scalar) -> Array:
    """The position from which each element comes, with ties in their first order."""
    order = np.broadcast_to(np.arange(rows[0].shape[-1]), rows[0].shape).copy()
    for lower, upper in _sorting_network(order.shape[-1]):
        first, second = order[..., lower], order[..., upper]
        left, right = (
            [exactly(np.take_along_axis(x, at, -1)) for x in rows] for at in (first, second)
        )
        forward = _goes_before(comparator, left, right).value
        backward = _goes_before(comparator, right, left).value
        swap = np.where(forward == backward, first > second, backward)
        order[..., lower] = np.where(swap, second, first)
        order[..., upper] = np.where(swap, first, second)
    return order


def _sorting_network(size: int) -> Iterator[tuple[Array, Array]]:
    """The pairs of positions that each stage of Batcher's odd-even merge sort compares."""
    positions = np.arange(size)
    for level in range((size - 1).bit_length()):
        run = 1 << level
        for distance in (run >> shift for shift in range(level + 1)):
            lower = positions[distance % run : size - distance]
            lower = lower[(lower - distance % run) // distance % 2 == 0]
            lower = lower[lower // (2 * run) == (lower + distance) // (2 * run)]
            yield lower, lower + distance


def _reach(x: Bounded, direction: int) -> Bounded:
    """Each element, with bounds that also hold all those before it, or after it for -1."""
    if x.exact:
        return x
    low = np.minimum.accumulate(x.low[..., ::direction], -1)[..., ::direction]
    high = np.maximum.accumulate(x.high[..., ::direction], -1)[..., ::direction]
    return Bounded(x.value, low, high)


def _any_of_group(x: Bounded, starts: Array) -> Bounded:
    """Bounds that hold every element of a group. A group begins with each row and at `starts`."""
    starts = (starts | (np.arange(starts.shape[-1]) == 0)).ravel()
    firsts, group = np.flatnonzero(starts), np.cumsum(starts).reshape(x.value.shape) - 1
    low = np.minimum.reduceat(x.low.ravel(), firsts)[group]
    high = np.maximum.reduceat(x.high.ravel(), firsts)[group]
    has_number = np.logical_or.reduceat(~np.isnan(x.value).ravel(), firsts)[group]
    return undefined_where(np.isnan(low) & has_number, between(x.value, low, high))
