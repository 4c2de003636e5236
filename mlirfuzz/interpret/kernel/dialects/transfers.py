"""The `vector` ops that read and write tensors and memrefs."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mlirfuzz.interpret.errors import CannotInterpret
from mlirfuzz.interpret.ir import Op
from mlirfuzz.interpret.kernel.access import EVERYWHERE, load, store, within
from mlirfuzz.interpret.kernel.dialects.vector import enclosing_mask
from mlirfuzz.interpret.kernel.lanes import Lanes, Rule, reads_in_place
from mlirfuzz.interpret.kernel.values import (
    Memref,
    broadcast,
    grid,
    row_major_strides,
    shape_of,
    spread,
)
from mlirfuzz.interpret.values import Shape, Value
from mlirfuzz.oracle.bounded import Bounded, where
from mlirfuzz.program.dtypes import Array


def picked(value: Bounded, indices: Sequence[Array | int], rank: int) -> Array:
    """Each lane's elements at indices that broadcast to a value of the given rank."""
    return np.asarray(value.value[spread(np.arange(len(value.value)), rank), *indices])


def _transfer(
    lanes: Lanes,
    op: Op,
    source: Value,
    starts: Sequence[Bounded],
    masks: Sequence[Bounded],
    shape: Shape,
) -> tuple[list[Array], Array]:
    """The indices of a transfer's elements, and which elements it transfers."""
    if type(source) is Memref and source.element_shape:
        raise CannotInterpret("it transfers from a memref of vectors")
    indices, steps = [spread(start.value, len(shape)) for start in starts], grid(shape)
    dims = op.attr("permutation_map").loops
    in_bounds = op.attr("in_bounds", [False] * len(shape))
    active = EVERYWHERE
    for dim, step, is_inside in zip(dims, steps, in_bounds, strict=True):
        if dim is not None:
            indices[dim] = indices[dim] + step
            if not is_inside:
                active = active & within([indices[dim]], (shape_of(source)[dim],))
    if mask := (masks[0] if masks else enclosing_mask(lanes, op)):
        # The mask's axes are in the order of the source, and leave out those that are broadcast.
        order = sorted((dim, axis) for axis, dim in enumerate(dims) if dim is not None)
        place = [steps[axis] for _, axis in order] or grid(shape_of(mask))
        active = active & (picked(mask, place, len(shape)) != 0)
    return indices, active


def _read_or(
    lanes: Lanes, op: Op, source: Value, indices: Sequence[Array], active: Array, otherwise: Bounded
) -> Bounded:
    shape = lanes.vector_shape(op.type)
    found = load(lanes, op, source, indices, shape, active)
    return found if active.all() else where(active, found, broadcast(otherwise, shape))


@reads_in_place
def _transfer_read(lanes: Lanes, op: Op, *operands: Value) -> Bounded:
    (source,), starts, (padding,), masks = op.segments(operands)
    indices, active = _transfer(lanes, op, source, starts, masks, lanes.vector_shape(op.type))
    return _read_or(lanes, op, source, indices, active, padding)


def _transfer_write(lanes: Lanes, op: Op, *operands: Value) -> Value:
    (vector,), (target,), starts, masks = op.segments(operands)
    indices, active = _transfer(lanes, op, target, starts, masks, shape_of(vector))
    return store(lanes, op, target, indices, vector, active)


def contiguous(
    memref: Memref, starts: Sequence[Bounded], shape: Shape
) -> tuple[Memref, list[Array]]:
    """The indices of a block whose rows are contiguous in memory, whatever the memref's strides."""
    if memref.element_shape:
        raise CannotInterpret("it accesses a memref of vectors")
    indices = [spread(start.value, len(shape)) for start in starts]
    *outer, row = grid(shape) or [np.zeros(1, np.int64)]
    for axis, step in zip(reversed(range(len(indices) - 1)), reversed(outer), strict=False):
        indices[axis] = indices[axis] + step
    return _with_unit_axis(memref), [*indices, row]


def _with_unit_axis(memref: Memref) -> Memref:
    return replace(memref, strides=(*memref.strides, 1))


def _load(lanes: Lanes, op: Op, memref: Memref, *starts: Bounded) -> Bounded:
    shape = lanes.vector_shape(op.type)
    return load(lanes, op, *contiguous(memref, starts, shape), shape)


def _store(lanes: Lanes, op: Op, vector: Bounded, memref: Memref, *starts: Bounded) -> None:
    store(lanes, op, *contiguous(memref, starts, shape_of(vector)), vector)


def _masked_load(lanes: Lanes, op: Op, memref: Memref, *operands: Bounded) -> Bounded:
    *starts, mask, otherwise = operands
    source, indices = contiguous(memref, starts, shape_of(mask))
    return _read_or(lanes, op, source, indices, mask.value != 0, otherwise)


def _masked_store(lanes: Lanes, op: Op, memref: Memref, *operands: Bounded) -> None:
    *starts, mask, vector = operands
    store(lanes, op, *contiguous(memref, starts, shape_of(vector)), vector, mask.value != 0)


def _scattered(
    source: Value, starts: Sequence[Bounded], offsets: Bounded
) -> tuple[Value, list[Array]]:
    """The offsets count elements from the start, and run on past the end of a row."""
    indices = [spread(start.value, len(shape_of(offsets))) for start in starts]
    if type(source) is Memref and source.strides == row_major_strides(source.shape):
        return _with_unit_axis(source), [*indices, offsets.value]
    carry = offsets.value
    for axis in reversed(range(1, len(indices))):
        carry, indices[axis] = np.divmod(indices[axis] + carry, max(shape_of(source)[axis], 1))
    return source, [index + carry for index in indices[:1]] + indices[1:]


@reads_in_place
def _gather(lanes: Lanes, op: Op, source: Value, *operands: Bounded) -> Bounded:
    *starts, offsets, mask, otherwise = operands
    active = (mask.value & (enclosing_mask(lanes, op) or mask).value) != 0
    return _read_or(lanes, op, *_scattered(source, starts, offsets), active, otherwise)


def _scatter(lanes: Lanes, op: Op, target: Value, *operands: Bounded) -> Value:
    *starts, offsets, mask, vector = operands
    return store(lanes, op, *_scattered(target, starts, offsets), vector, mask.value != 0)


def _indexed(
    lanes: Lanes,
    op: Op,
    starts: Sequence[Bounded],
    vectors: Sequence[Bounded],
    masks: Sequence[Bounded],
    shape: Shape,
) -> tuple[list[Array], Array]:
    """The indices of a `transfer_gather` or `transfer_scatter`, and which elements it transfers."""
    source_map, *maps = op.attr("indexing_maps")
    if source_map.symbols != len(vectors) or len(maps) != len(vectors) + len(masks):
        raise CannotInterpret("its maps are those of an older release")
    steps, rank = grid(shape), len(shape)
    found = [
        picked(value, map_(*steps, *[0] * len(vectors)), rank)
        for value, map_ in zip((*vectors, *masks), maps, strict=True)
    ]
    active = found.pop() != 0 if masks else EVERYWHERE
    if mask := enclosing_mask(lanes, op):
        active = active & (mask.value != 0)
    places = zip(starts, source_map(*steps, *found), strict=True)
    return [spread(start.value, rank) + place for start, place in places], active


@reads_in_place
def _transfer_gather(lanes: Lanes, op: Op, *operands: Value) -> Bounded:
    (source,), starts, vectors, (padding,), masks = op.segments(operands)
    indices, active = _indexed(lanes, op, starts, vectors, masks, lanes.vector_shape(op.type))
    return _read_or(lanes, op, source, indices, active, padding)


def _transfer_scatter(lanes: Lanes, op: Op, *operands: Value) -> Value:
    (target,), (vector,), starts, vectors, masks = op.segments(operands)
    indices, active = _indexed(lanes, op, starts, vectors, masks, shape_of(vector))
    return store(lanes, op, target, indices, vector, active)


RULES: dict[str, Rule] = {
    "vector.transfer_read": _transfer_read,
    "vector.transfer_write": _transfer_write,
    "vector.load": _load,
    "vector.store": _store,
    "vector.maskedload": _masked_load,
    "vector.maskedstore": _masked_store,
    "vector.gather": _gather,
    "vector.scatter": _scatter,
    "iree_vector_ext.transfer_gather": _transfer_gather,
    "iree_vector_ext.transfer_scatter": _transfer_scatter,
}
