"""Scans and scatters: ops that fold elements with a combiner of `Element(0)` and `Element(1)`."""

from collections.abc import Sequence
from math import isqrt, prod
from operator import itemgetter

import numpy as np

from mlirfuzz.oracle.bounded import (
    Bounded,
    either,
    overwritten,
    together,
    undefined_where,
    where,
)
from mlirfuzz.oracle.formula import evaluate_formulas, steps_of
from mlirfuzz.oracle.numerics import BOUNDS, Numerics
from mlirfuzz.oracle.structured import ORDER_FREE, NoReference, OutOfBounds
from mlirfuzz.oracle.sums import Summation
from mlirfuzz.program.dtypes import Array
from mlirfuzz.program.scalar import Apply, Element, Scalar

_ANY_ORDER = {*ORDER_FREE, "arith.addi"}
_MOST_TEMPORARY_ELEMENTS = 1 << 22


def scan(
    values: Bounded,
    initial: Bounded | None,
    axis: int,
    combiner: Scalar,
    numerics: Numerics = BOUNDS,
) -> Bounded:
    """The running results of `combiner(so_far, next)`.

    With an `initial` value, which lacks the axis, the scan is exclusive: it starts with that value
    and leaves out the last element.
    """
    if not values.value.size:
        return values
    rows = values.map(lambda array: np.moveaxis(array, axis, -1))
    if initial is not None:
        rows = _joined([initial.map(lambda array: array[..., None]), _part(rows, 0, -1)])
    size = rows.value.shape[-1]
    if _plain_op(combiner) == "arith.addf":
        rows = _running_sums(rows, combiner, numerics)
    elif _plain_op(combiner) in _ANY_ORDER:
        for distance in (1 << level for level in range((size - 1).bit_length())):
            pair = _part(rows, 0, -distance), _part(rows, distance, size)
            rows = _joined([_part(rows, 0, distance), _combine(combiner, *pair, numerics)])
    else:
        columns = [_part(rows, 0, 1)]
        for position in range(1, size):
            column = _part(rows, position, position + 1)
            columns.append(_combine(combiner, columns[-1], column, numerics))
        rows = _joined(columns)
    return rows.map(lambda array: np.moveaxis(array, -1, axis))


def _running_sums(rows: Bounded, combiner: Scalar, numerics: Numerics) -> Bounded:
    """Block by block, each result as a sum of its own, which may be taken in any order."""
    *batch, size = rows.value.shape
    most = max(isqrt(_MOST_TEMPORARY_ELEMENTS // prod(batch)), 1)
    width = min(max(size // 256, 16), most)
    blocks = [_part(rows, 0, 1)]
    for first in range(1, size, width):
        block = _part(rows, first, first + width)
        terms = block.map(lambda a: np.where(np.tri(a.shape[-1], dtype=bool), a[..., None, :], 0))
        start = blocks[-1].map(lambda array: array[..., -1:])
        blocks.append(_sum_along_last(start, terms, combiner, numerics))
    return _joined(blocks)


def scatter(
    original: Bounded,
    updates: Bounded,
    indices: Sequence[Bounded],
    combiner: Scalar,
    numerics: Numerics = BOUNDS,
    *,
    unique: bool,
) -> Bounded:
    """`original`, with `combiner(update, old)` wherever an update lands.

    There is an array of `indices` for each axis of `original`, and each broadcasts to the shape of
    `updates`. Updates of one element may come in any order, and with `unique` they are undefined.
    """
    shape = original.value.shape
    if not updates.value.size:
        return original
    if any((index.low != index.high).any() for index in indices):
        return undefined_where(np.ones(shape, bool), original)
    try:
        flat = np.ravel_multi_index([index.value for index in indices], shape)
    except ValueError:
        raise OutOfBounds(f"a scatter writes outside a tensor of shape {list(shape)}") from None
    targets = np.broadcast_to(flat, updates.value.shape).ravel()
    order = np.argsort(targets, kind="stable")
    places, firsts, counts = np.unique(targets[order], return_index=True, return_counts=True)
    updates, whole = updates.map(lambda array: array.ravel()[order]), original.map(np.ravel)
    new = whole.map(lambda array: array[places])
    # Elements with a like number of updates go together, so that little padding is needed.
    magnitudes = np.frexp(counts - 1)[1]
    for magnitude in np.unique(magnitudes):
        group = magnitudes == magnitude
        rows = _update_rows(updates, firsts[group], counts[group])
        old = new.map(itemgetter(group))
        combined = _fold_updates(old, rows, counts[group], combiner, numerics)
        new = overwritten(new, group, undefined_where((counts[group] > 1) & unique, combined))
    return overwritten(whole, places, new).map(lambda array: array.reshape(shape))


def _update_rows(updates: Bounded, firsts: Array, counts: Array) -> Bounded:
    """A row of updates for each element, padded with zeros."""
    turns = np.arange(counts.max())
    is_real = turns < counts[:, None]
    return updates.map(lambda a: np.where(is_real, a[(firsts[:, None] + turns) * is_real], 0))


def _fold_updates(
    old: Bounded, rows: Bounded, counts: Array, combiner: Scalar, numerics: Numerics
) -> Bounded:
    width = rows.value.shape[-1]
    if width > 1 and _plain_op(combiner) in ("arith.addf", "arith.addi"):
        return _sum_along_last(old, rows, combiner, numerics)
    if width > _MOST_TEMPORARY_ELEMENTS >> 8:
        raise NoReference(f"a scatter updates one element {width} times")
    overwrites = Element(1, combiner.dtype) not in steps_of((combiner,))
    result = old
    for turn in range(width):
        combined = _combine(combiner, _column(rows, turn), result, numerics)
        if overwrites and turn:
            combined = numerics.unspecified(either(combined, result))
        result = where(turn < counts, combined, result)
    if overwrites or _plain_op(combiner) in _ANY_ORDER:
        return result
    return undefined_where(counts > 1, result)


def _sum_along_last(
    start: Bounded, terms: Bounded, combiner: Scalar, numerics: Numerics
) -> Bounded:
    sizes = terms.value.shape
    summation = Summation(sizes, [axis == len(sizes) - 1 for axis in range(len(sizes))], numerics)
    return _column(summation(start.map(lambda array: array[..., None]), [terms], combiner.dtype), 0)


def _plain_op(combiner: Scalar) -> str:
    """The name of the op, if the combiner is just one op on its two elements."""
    elements = {Element(0, combiner.dtype), Element(1, combiner.dtype)}
    return combiner.op if isinstance(combiner, Apply) and set(combiner.args) == elements else ""


def _combine(combiner: Scalar, first: Bounded, second: Bounded, numerics: Numerics) -> Bounded:
    [result] = evaluate_formulas((combiner,), [first, second], numerics)
    return result.map(lambda array: np.broadcast_to(array, first.value.shape))


def _column(rows: Bounded, position: int) -> Bounded:
    return rows.map(lambda array: array[..., position])


def _part(rows: Bounded, start: int, stop: int) -> Bounded:
    return rows.map(lambda array: array[..., start:stop])


def _joined(parts: Sequence[Bounded]) -> Bounded:
    return together(lambda *arrays: np.concatenate(arrays, -1), *parts)
