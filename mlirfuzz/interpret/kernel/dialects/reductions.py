"""Contractions and reductions of vectors.

Their order is open, so floats are combined in f64 and rounded once, which is one legal result.
"""

from collections.abc import Sequence

import numpy as np

from mlirfuzz.interpret.affine_maps import AffineMap
from mlirfuzz.interpret.errors import CannotInterpret
from mlirfuzz.interpret.ir import Op
from mlirfuzz.interpret.kernel.dialects.vector import enclosing_mask
from mlirfuzz.interpret.kernel.lanes import Lanes, Rule
from mlirfuzz.interpret.kernel.values import marked, reshaped, shape_of, stored_as, undefined_in
from mlirfuzz.interpret.machine import require_affordable
from mlirfuzz.oracle.arithmetic.rule import unsigned
from mlirfuzz.oracle.bounded import Bounded, where
from mlirfuzz.program.dtypes import Array, DType

_LARGEST = np.iinfo(np.int64).max
# The function of each `#vector.kind`, and the value that it leaves unchanged.
_KINDS: dict[str, tuple[np.ufunc, float]] = {
    "add": (np.add, 0),
    "mul": (np.multiply, 1),
    "minsi": (np.minimum, _LARGEST),
    "maxsi": (np.maximum, -_LARGEST - 1),
    "minui": (np.minimum, 2**64 - 1),
    "maxui": (np.maximum, 0),
    "minnumf": (np.fmin, np.nan),
    "maxnumf": (np.fmax, np.nan),
    "minimumf": (np.minimum, np.inf),
    "maximumf": (np.maximum, -np.inf),
    "and": (np.bitwise_and, -1),
    "or": (np.bitwise_or, 0),
    "xor": (np.bitwise_xor, 0),
}


def reduced(
    kind: str,
    dtype: DType,
    terms: Bounded,
    axes: Sequence[int],
    initial: Bounded | None = None,
    mask: Array | None = None,
) -> Bounded:
    """Combine the terms along axes of their array, leaving out those that are not in `mask`."""
    if kind not in _KINDS:
        raise CannotInterpret(f"the reduction {kind} is unknown")
    function, neutral = _KINDS[kind]

    def numbers(value: Bounded) -> Array:
        return unsigned(value.value, dtype) if kind.endswith("ui") else value.value

    array, unset = numbers(terms), undefined_in(terms)
    if mask is not None:
        array = np.where(mask, array, array.dtype.type(neutral))
        unset = None if unset is None else unset & mask
    total = function.reduce(array, axis=tuple(axes), initial=neutral)
    unset = None if unset is None else np.asarray(unset.any(axis=tuple(axes)))
    if initial is not None:
        total = function(total, numbers(initial))
        if (more := undefined_in(initial)) is not None:
            unset = more if unset is None else unset | more
    result = stored_as(total, dtype)
    return marked(result, None if unset is None else np.broadcast_to(unset, _both(result, unset)))


def _both(first: Array, second: Array) -> tuple[int, ...]:
    return np.broadcast_shapes(first.shape, second.shape)


def product(left: Bounded, right: Bounded) -> Bounded:
    """Products that are not yet rounded. An integer 0 times anything is 0."""
    require_affordable(_both(left.value, right.value))
    unset = undefined_in(left, right)
    if unset is not None and left.value.dtype == np.int64:
        unset = unset & (left.value != 0) & (right.value != 0)
    return marked(left.value * right.value, unset)


def along_loops(value: Bounded, loops: Sequence[int], order: Sequence[int]) -> Bounded:
    """Give a value, whose axes are `loops`, an axis for each loop in `order`."""
    axes = [0, *(loops.index(loop) + 1 for loop in order if loop in loops)]
    shape = [shape_of(value)[loops.index(loop)] if loop in loops else 1 for loop in order]
    return reshaped(value.map(lambda array: array.transpose(axes)), shape)


def loops_of(map_: AffineMap) -> list[int]:
    if None in map_.loops:
        raise CannotInterpret("one of its maps is not a permutation")
    return [loop for loop in map_.loops if loop is not None]


def contracted(
    kind: str,
    dtype: DType,
    operands: Sequence[Bounded],
    loops: Sequence[Sequence[int]],
    mask: Bounded | None = None,
) -> Bounded:
    """Two factors and an accumulator, with the loop that each of their axes follows."""
    left, right, accumulator = operands
    kept = list(loops[2])
    order = kept + sorted({*loops[0], *loops[1]} - {*kept})
    terms = product(along_loops(left, loops[0], order), along_loops(right, loops[1], order))
    active = None if mask is None else along_loops(mask, range(len(order)), order).value != 0
    return reduced(kind, dtype, terms, range(len(kept) + 1, len(order) + 1), accumulator, active)


def _kind(op: Op) -> str:
    return op.keyword("kind", "add")


def _active(lanes: Lanes, op: Op) -> Array | None:
    mask = enclosing_mask(lanes, op)
    return None if mask is None else np.asarray(mask.value != 0)


def _contract(lanes: Lanes, op: Op, *operands: Bounded) -> Bounded:
    loops = [loops_of(map_) for map_ in op.attr("indexing_maps")]
    return contracted(_kind(op), op.type.dtype, operands, loops, enclosing_mask(lanes, op))


def _outer_product(lanes: Lanes, op: Op, left: Bounded, right: Bounded, *rest: Bounded) -> Bounded:
    columns = shape_of(right)
    terms = product(
        reshaped(left, shape_of(left) + (1,) * len(columns)), reshaped(right, (1, *columns))
    )
    result = reduced(_kind(op), op.type.dtype, terms, (), rest[0] if rest else None)
    active = _active(lanes, op)
    return where(active, result, rest[0]) if rest and active is not None else result


def _reduction(lanes: Lanes, op: Op, vector: Bounded, initial: Bounded | None = None) -> Bounded:
    axes = range(1, len(shape_of(vector)) + 1)
    return reduced(_kind(op), op.type.dtype, vector, axes, initial, _active(lanes, op))


def _multi_reduction(lanes: Lanes, op: Op, vector: Bounded, initial: Bounded) -> Bounded:
    axes = [axis + 1 for axis in op.attr("reduction_dims")]
    return reduced(_kind(op), op.type.dtype, vector, axes, initial, _active(lanes, op))


def _fma(lanes: Lanes, op: Op, left: Bounded, right: Bounded, addend: Bounded) -> Bounded:
    return reduced("add", op.type.dtype, product(left, right), (), addend)


RULES: dict[str, Rule] = {
    "vector.contract": _contract,
    "vector.outerproduct": _outer_product,
    "vector.reduction": _reduction,
    "vector.multi_reduction": _multi_reduction,
    "vector.fma": _fma,
}
