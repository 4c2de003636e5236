"""`iree_linalg_ext`: the ops that sort, fold, gather and scatter."""

from collections.abc import Sequence

import numpy as np

from mlirfuzz.interpret.affine_maps import AffineMap
from mlirfuzz.interpret.dialects.linalg import loop_index
from mlirfuzz.interpret.dialects.tensor import element_at
from mlirfuzz.interpret.elementwise import choose, compute, region_formula
from mlirfuzz.interpret.errors import CannotInterpret
from mlirfuzz.interpret.ir import Op
from mlirfuzz.interpret.machine import Frame, Rule, leave, same_rule
from mlirfuzz.interpret.structured import LoopNest, for_each_index, grid, region_body, run_loops
from mlirfuzz.interpret.values import (
    Shape,
    Value,
    broadcast,
    integers,
    lift,
    require_shape,
    shape_of,
)
from mlirfuzz.oracle import accumulate, sorting
from mlirfuzz.oracle.bounded import Bounded, either, exactly, undefined_where, where
from mlirfuzz.program.dtypes import Array, DType
from mlirfuzz.program.scalar import Element, arith, cast


def _sort(frame: Frame, op: Op, *operands: Bounded) -> list[Bounded]:
    """Up to 3.13 the data are the `outs`. Later they are the `ins`, and the `outs` take results."""
    data = operands[: len(op.regions[0].entry.arguments) // 2]
    for operand in operands:
        require_shape(shape_of(operand), shape_of(data[0]))
    comparator, stable = region_formula(frame, op.regions[0]), op.attr("is_stable", False)
    numerics = frame.machine.numerics
    return sorting.sort(data, op.attr("dimension"), comparator, numerics, stable=stable)


def _top_k(frame: Frame, op: Op, *operands: Bounded) -> list[Bounded]:
    is_first_version = op.name == "iree_linalg_ext.topk"
    init_count = 2 if is_first_version else sum(op.attr("operandSegmentSizes")[2:])
    inputs, inits, axis = list(operands[:-init_count]), operands[-init_count:], op.attr("dimension")
    shape = shape_of(inputs[0])
    for operand in operands:
        require_shape(shape_of(operand), (*shape[:axis], None, *shape[axis + 1 :]))
    if len(inputs) < init_count:
        inputs.append(broadcast(exactly(grid(shape)[axis]), shape))
    return sorting.top_k(
        inputs,
        inits,
        axis,
        region_formula(frame, op.regions[0]),
        frame.machine.numerics,
        is_sorted=is_first_version or "is_sorted" in op.attributes,
        # The op promises the first occurrence, and IREE takes the lowest index.
        first_wins=is_first_version and bool((np.diff(inputs[1].value, axis=axis) > 0).all()),
    )


def _arg_compare(frame: Frame, op: Op, *operands: Value) -> list[Bounded]:
    *tensors, base = operands if op.operand_types[-1].text == "index" else (*operands, 0)
    axis, types = op.attr("dimension"), op.operand_types[: len(tensors)]
    every = tuple(range(len(shape_of(tensors[0]))))
    loops = [every] * (len(tensors) - 2) + [every[:axis] + every[axis + 1 :]] * 2
    maps = [AffineMap.of_loops(len(every), each) for each in loops]
    counted = cast(arith("add", Element(0, DType.INDEX), Element(1, DType.INDEX)), types[-1].dtype)

    def body(elements: Sequence[Value], indices: Sequence[Value]) -> list[Value]:
        new, *given, old, old_position = elements
        position = given[0] if given else compute(frame, counted, base, indices[axis])
        [wins] = frame.run(op.regions[0], [new, old])
        return [
            choose(frame, wins, new, old, types[-2]),
            choose(frame, wins, position, old_position, types[-1]),
        ]

    return run_loops(frame, LoopNest(maps, [n == axis for n in every], types, 2), body, tensors)


def _scan(frame: Frame, op: Op, values: Bounded, init: Bounded, start: Bounded) -> list[Bounded]:
    axis, shape = op.attr("dimension"), shape_of(values)
    require_shape(shape_of(init), shape)
    require_shape(shape_of(start), shape[:axis] + shape[axis + 1 :])
    initial, combiner = (
        None if op.attr("inclusive") else start,
        region_formula(frame, op.regions[0]),
    )
    running = accumulate.scan(values, initial, axis, combiner, frame.machine.numerics)
    if not shape[axis]:
        return [running, start]
    last = running.map(lambda array: array.take(-1, axis))
    # IREE's loop leaves the accumulator as it was if there is nothing to combine.
    if shape[axis] == 1:
        last = frame.machine.numerics.unspecified(either(last, start))
    return [running, last]


def _addresses(op: Op, slices: Shape, indices: Bounded, rank: int) -> list[Bounded]:
    """For a gather or a scatter, the index along each axis of the indexed tensor.

    `slices` is the shape of the gathered or scattered tensor: the batch, and then one slice.
    """
    axes, given = op.attr("dimension_map"), shape_of(indices)
    batch_rank = len(slices) - (rank - len(axes))
    if given[:batch_rank] != slices[:batch_rank] and given[1:] == (len(axes),):
        batch_rank = 1  # In older releases a slice may run along the indexed axes too.
    # The last dim may be left out if there is one index for each slice.
    require_shape(given if given[batch_rank:] else (*given, 1), (*slices[:batch_rank], len(axes)))
    within = grid(slices)[batch_rank:]
    offsets: list[Array | int] = [0] * (rank - len(within)) + list(within)
    shape = (*given[:batch_rank], *[1] * len(within), len(axes))
    starts = indices.map(lambda array: np.moveaxis(array.reshape(shape), -1, 0))
    addresses = [exactly(np.asarray(offset)) for offset in offsets]
    for number, axis in enumerate(axes):
        start = exactly(starts.value[number] + offsets[axis])
        addresses[axis] = undefined_where(starts.low[number] != starts.high[number], start)
    return addresses


def _enabled(masks: Sequence[Bounded], shape: Shape) -> Array:
    """Which elements of a batch of slices take part."""
    bits = integers(masks[0]) & 1 if masks else np.array(1)
    return np.broadcast_to(bits.reshape(bits.shape + (1,) * (len(shape) - bits.ndim)) > 0, shape)


def _only(mask: Array, values: Sequence[Bounded]) -> list[Bounded]:
    return [broadcast(value, mask.shape).map(lambda array: array[mask]) for value in values]


def _scatter(frame: Frame, op: Op, updates: Bounded, indices: Bounded, *rest: Bounded) -> Bounded:
    *masks, original = rest
    addresses = _addresses(op, shape_of(updates), indices, original.value.ndim)
    updates, *addresses = _only(_enabled(masks, shape_of(updates)), [updates, *addresses])
    combiner, unique = region_formula(frame, op.regions[0]), op.attr("unique_indices", True)
    numerics = frame.machine.numerics
    return accumulate.scatter(original, updates, addresses, combiner, numerics, unique=unique)


def _gather(frame: Frame, op: Op, source: Bounded, indices: Bounded, *rest: Bounded) -> Bounded:
    *masks, init = rest
    shape, type_ = shape_of(init), op.operand_types[0]
    enabled = _enabled(masks, shape)
    if not enabled.any():
        return init
    addresses = [
        where(enabled, x, lift(0)) for x in _addresses(op, shape, indices, source.value.ndim)
    ]
    found = element_at(frame, source, addresses, type_)
    if op.regions:  # The first releases that had this op combined each element with the init's.
        [found] = frame.run(op.regions[0], [found, init])
    return where(enabled, broadcast(found, shape), init)


def padded_load(source: Bounded, indices: Sequence[Array], padding: Value) -> Bounded:
    """The elements at `indices`, or `padding` where those are out of bounds."""
    inside = np.array(True)
    for index, dim in zip(indices, shape_of(source), strict=True):
        inside = inside & (index >= 0) & (index < dim)
    if not inside.any():
        return broadcast(padding, inside.shape)
    found = source.map(lambda array: array[tuple(index * inside for index in indices)])
    return found if inside.all() else where(inside, found, broadcast(padding, inside.shape))


def _map_load(frame: Frame, op: Op, source: Bounded, init: Bounded) -> Bounded:
    if not init.value.size:
        return init
    *indices, padding = for_each_index(frame, op.regions[0], shape_of(init))
    found = padded_load(source, list(map(integers, indices)), padding)
    return broadcast(found, shape_of(init))


def _map_store(frame: Frame, op: Op, source: Bounded, init: Bounded) -> Bounded:
    if not source.value.size:
        return init
    *indices, mask = for_each_index(frame, op.regions[0], shape_of(source))
    source, *indices = _only(integers(mask) > 0, [source, *indices])
    overwrite = Element(0, op.operand_types[0].dtype)
    return accumulate.scatter(init, source, indices, overwrite, unique=False)


def _custom_op(frame: Frame, op: Op, *operands: Value) -> list[Value]:
    """The region computes one tile, and the whole iteration space is a tile too."""
    for map_ in op.attr("indexing_maps"):
        if any(not text[1:].isdigit() for text in map_.expressions):
            raise CannotInterpret("an indexing map selects part of an operand")
    origin = [0] * len(op.attr("iterator_types"))
    return list(region_body(frame, op.regions[0])(operands, origin))


RULES: dict[str, Rule] = {
    # The map ops were called map_gather and map_scatter at first.
    **same_rule(("iree_linalg_ext.map_load", "iree_linalg_ext.map_gather"), _map_load),
    **same_rule(("iree_linalg_ext.map_store", "iree_linalg_ext.map_scatter"), _map_store),
    **same_rule(("iree_linalg_ext.topk", "iree_linalg_ext.topk_v2"), _top_k),
    "iree_linalg_ext.arg_compare": _arg_compare,
    "iree_linalg_ext.custom_op": _custom_op,
    "iree_linalg_ext.gather": _gather,
    "iree_linalg_ext.index": loop_index,
    "iree_linalg_ext.scan": _scan,
    "iree_linalg_ext.scatter": _scatter,
    "iree_linalg_ext.sort": _sort,
    "iree_linalg_ext.yield": leave,
}
