"""Tensor ops, and ops whose region gives each element of a result."""

from collections.abc import Sequence
from math import prod

import numpy as np

from mlirfuzz.interpret.ir import Op
from mlirfuzz.interpret.kernel.access import load, load_whole, store, within
from mlirfuzz.interpret.kernel.dialects.memref import collapsed_shape, expanded_shape
from mlirfuzz.interpret.kernel.lanes import Lanes, Rule, identity, ignore, reads_in_place
from mlirfuzz.interpret.kernel.values import (
    broadcast,
    for_each_lane,
    grid,
    mixed,
    reshaped,
    shape_of,
    sizes,
    spread,
    undefined,
    uniform,
)
from mlirfuzz.interpret.machine import require_affordable
from mlirfuzz.interpret.values import Shape, Value
from mlirfuzz.oracle.bounded import Bounded, exactly, where
from mlirfuzz.program.dtypes import Array

_DIALECTS_OF_PACK = ("linalg", "tensor", "iree_linalg_ext")


class Elements:
    """A lane for each element of a shape in each of some lanes, to run a scalar region in."""

    def __init__(self, outer: Lanes, shape: Sequence[int]) -> None:
        require_affordable((outer.count, *shape, len(outer.ids)))
        self.shape = (outer.count, *shape)
        self.lanes = outer.select(np.arange(outer.count).repeat(prod(shape)))

    def scalars(self, tensor: Bounded) -> Bounded:
        """From a value that broadcasts to the shape, to a number for each lane."""
        if tensor.value.size == 1:
            return tensor.map(np.ravel)
        return tensor.map(lambda array: np.broadcast_to(array, self.shape).ravel())

    def tensor(self, scalars: Bounded) -> Bounded:
        flat = for_each_lane(scalars, self.lanes.count)
        return flat.map(lambda array: array.reshape(self.shape))

    def run(self, op: Op) -> list[Bounded]:
        """What the op's region yields for each element, given the element's indices."""
        indices = [self.scalars(exactly(index)) for index in grid(self.shape[1:])]
        return [self.tensor(result) for result in self.lanes.run(op.regions[0], indices)]


def _empty(lanes: Lanes, op: Op, *dims: Bounded) -> Bounded:
    return undefined(sizes(op.type.shape, dims), op.type.dtype)


def _alloc_tensor(lanes: Lanes, op: Op, *operands: Bounded) -> Bounded:
    dims, copy, _ = op.segments(operands)
    return copy[0] if copy else _empty(lanes, op, *dims)


@reads_in_place
def _extract(lanes: Lanes, op: Op, source: Value, *indices: Bounded) -> Bounded:
    return load(lanes, op, source, [index.value for index in indices], ())


def _insert(lanes: Lanes, op: Op, value: Bounded, target: Bounded, *indices: Bounded) -> Value:
    return store(lanes, op, target, [index.value for index in indices], value)


def _expand_shape(lanes: Lanes, op: Op, source: Bounded, *dims: Bounded) -> Bounded:
    return reshaped(source, expanded_shape(op, dims))


def _collapse_shape(lanes: Lanes, op: Op, source: Bounded) -> Bounded:
    return reshaped(source, collapsed_shape(op, source))


def _pad(lanes: Lanes, op: Op, *operands: Bounded) -> Bounded:
    (source,), lows, highs = op.segments(operands)
    low, high = mixed(op.attr("static_low"), lows), mixed(op.attr("static_high"), highs)
    axes = zip(low, shape_of(source), high, strict=True)
    shape = tuple(uniform(before + size + after) for before, size, after in axes)
    indices = [index - spread(x, len(shape)) for index, x in zip(grid(shape), low, strict=True)]
    inside = within(indices, shape_of(source))
    found = load(lanes, op, source, indices, shape, inside)
    return where(inside, found, _generated(lanes, op, shape))


def _generated(lanes: Lanes, op: Op, shape: Shape) -> Bounded:
    block = op.regions[0].entry
    if any(name in block.arguments for inner in op.walk() for name in inner.operands):
        return Elements(lanes, shape).run(op)[0]
    (value,) = lanes.run(op.regions[0], [None] * len(block.arguments))
    return broadcast(value, shape)


def _generate(lanes: Lanes, op: Op, *dims: Bounded) -> Bounded:
    return _generated(lanes, op, sizes(op.type.shape, dims))


def _unpacked_indices(op: Op, packed: Shape) -> list[Array]:
    """For each element of a packed value, its index on each axis of the plain value."""
    tiled, steps = op.attr("inner_dims_pos"), grid(packed)
    rank = len(packed) - len(tiled)
    order = op.attr("outer_dims_perm", ()) or range(rank)
    indices = [steps[order.index(axis)] for axis in range(rank)]
    for axis, size, step in zip(tiled, packed[rank:], steps[rank:], strict=True):
        indices[axis] = indices[axis] * size + step
    return indices


@reads_in_place
def _pack(lanes: Lanes, op: Op, source: Value, target: Value, *rest: Bounded) -> Value:
    """Among the other operands, the padding is the one that is not an index."""
    shape, dtype = shape_of(target), op.operand_types[1].dtype
    given = (
        x for x, type_ in zip(rest, op.operand_types[2:], strict=True) if type_.text != "index"
    )
    padding = broadcast(next(given, undefined((), dtype)), shape)
    indices = _unpacked_indices(op, shape)
    inside = within(indices, shape_of(source))
    packed = where(inside, load(lanes, op, source, indices, shape, inside), padding)
    return store(lanes, op, target, grid(shape), packed)


def _unpack(lanes: Lanes, op: Op, source: Value, target: Value, *tiles: Bounded) -> Value:
    shape = shape_of(source)
    indices = _unpacked_indices(op, shape)
    inside = within(indices, shape_of(target))
    elements = load(lanes, op, source, grid(shape), shape, inside)
    return store(lanes, op, target, indices, elements, inside)


def _map_store(lanes: Lanes, op: Op, source: Value, target: Value) -> Value:
    if not prod(shape_of(source)):
        return target
    *indices, mask = (x.value for x in Elements(lanes, shape_of(source)).run(op))
    return store(lanes, op, target, indices, load_whole(lanes, op, source), mask != 0)


def _map_load(lanes: Lanes, op: Op, source: Value, target: Value) -> Value:
    shape = shape_of(target)
    if not prod(shape):
        return target
    *places, padding = Elements(lanes, shape).run(op)
    indices: list[Array] = [place.value for place in places]
    inside = within(indices, shape_of(source))
    found = where(inside, load(lanes, op, source, indices, shape, inside), padding)
    return store(lanes, op, target, grid(shape), found)


RULES: dict[str, Rule] = {
    "tensor.empty": _empty,
    "bufferization.alloc_tensor": _alloc_tensor,
    "bufferization.dealloc_tensor": ignore,
    "tensor.cast": reads_in_place(identity),
    "tensor.extract": _extract,
    "tensor.insert": _insert,
    "tensor.expand_shape": _expand_shape,
    "tensor.collapse_shape": _collapse_shape,
    "tensor.pad": _pad,
    **{f"{dialect}.pack": _pack for dialect in _DIALECTS_OF_PACK},
    **{f"{dialect}.unpack": _unpack for dialect in _DIALECTS_OF_PACK},
    "tensor.generate": _generate,
    "iree_linalg_ext.map_store": _map_store,
    "iree_linalg_ext.map_scatter": _map_store,
    "iree_linalg_ext.map_load": _map_load,
    "iree_linalg_ext.map_gather": _map_load,
}
