"""Rules for the `tensor` dialect."""

from collections.abc import Sequence
from functools import reduce
from math import prod

import numpy as np
from iree.compiler import ir

from mlirfuzz.program import model, scalar
from mlirfuzz.program.affine import Expr
from mlirfuzz.program.dtypes import DType
from mlirfuzz.program.formulas import index
from mlirfuzz.program.model import Shape
from mlirfuzz.program.read.attributes import dims_of, dtype_of, integers, static
from mlirfuzz.program.read.errors import Unreadable
from mlirfuzz.program.read.frame import Meaning, ReadFrame, Rule, as_scalar, result_type, segments
from mlirfuzz.program.read.graph import Graph
from mlirfuzz.program.scalar import Apply, Element, Gather, LoopIndex, Scalar


def declared_shape(frame: ReadFrame, op: ir.Operation, dynamic: Sequence[ir.Value]) -> Shape:
    """The shape of a result whose dynamic dims are the last of the operands `dynamic`."""
    dims = dims_of(op.result.type)
    return frame.sizes(dims, list(dynamic)[len(dynamic) - dims.count(None) :])


def empty(frame: ReadFrame, op: ir.Operation) -> Meaning:
    return frame.graph.empty(declared_shape(frame, op, op.operands), dtype_of(op.result.type))


def splat(frame: ReadFrame, op: ir.Operation) -> Meaning:
    return frame.graph.splat(declared_shape(frame, op, op.operands), frame.node(op.operands[0]))


def cast(frame: ReadFrame, op: ir.Operation) -> Meaning:
    source = frame.node(op.operands[0])
    type_ = result_type(op, frame.graph.shape(source))
    return frame.graph.add(model.Cast(type_, (source,)))


def _dim(frame: ReadFrame, op: ir.Operation) -> Meaning:
    shape, axis = frame.shape(op.operands[0]), frame.size(op.operands[1])
    if not isinstance(axis, int) or not 0 <= axis < len(shape):
        raise Unreadable(f"axis {axis} of a tensor of rank {len(shape)}")
    return frame.graph.dim(shape[axis])


def _extract(frame: ReadFrame, op: ir.Operation) -> Meaning:
    source, *indices = op.operands
    return Gather(frame.node(source), tuple(map(frame.scalar, indices)), dtype_of(source.type))


def _select(conditions: Sequence[Scalar], yes: Scalar, no: Scalar) -> Scalar:
    if not conditions:
        return yes
    every = reduce(lambda a, b: Apply("arith.andi", (a, b), DType.I1), conditions)
    return scalar.select(every, yes, no)


def _with_element(graph: Graph, into: int, indices: Sequence[Scalar], value: Scalar) -> int:
    here = [
        scalar.compare("eq", LoopIndex(axis), position) for axis, position in enumerate(indices)
    ]
    return graph.map(graph.shape(into), [into], _select(here, value, Element(0, value.dtype)))


def _insert(frame: ReadFrame, op: ir.Operation) -> Meaning:
    value, into, *indices = op.operands
    positions = [frame.scalar(position) for position in indices]
    return _with_element(frame.graph, frame.node(into), positions, frame.scalar(value))


def _from_elements(frame: ReadFrame, op: ir.Operation) -> Meaning:
    graph, shape = frame.graph, op.result.type.shape
    tensor = graph.empty(shape, dtype_of(op.result.type))
    items = [
        (tuple(map(index, position)), frame.scalar(value))
        for position, value in zip(np.ndindex(*shape), op.operands, strict=True)
    ]
    for position, value in items:
        tensor = _with_element(graph, tensor, position, value)
    # Importers pass shapes about in such tensors.
    graph.sizes |= {Gather(tensor, at, value.dtype): graph.size(value) for at, value in items}
    return tensor


def _body(frame: ReadFrame, op: ir.Operation) -> Scalar:
    """What the region of a `generate` or a `pad` yields at each position."""
    positions = [LoopIndex(axis) for axis in range(op.result.type.rank)]
    return as_scalar(frame.run(op.regions[0], positions)[0])


def _generate(frame: ReadFrame, op: ir.Operation) -> Meaning:
    return frame.graph.map(declared_shape(frame, op, op.operands), [], _body(frame, op))


def _pad(frame: ReadFrame, op: ir.Operation) -> Meaning:
    [source], low_values, high_values = segments(op)
    low, high = (
        frame.mixed(op, "static_low", low_values),
        frame.mixed(op, "static_high", high_values),
    )
    if any(isinstance(amount, int) and amount < 0 for amount in low + high):
        raise Unreadable("negative padding")
    graph, value = frame.graph, _body(frame, op)
    type_ = result_type(op, map(sum, zip(low, frame.shape(source), high, strict=True)))
    if any(isinstance(step, LoopIndex) for step in scalar.walk(value)):
        operands = frame.node(source), graph.map(type_.shape, [], value)
        return graph.add(model.Insert(type_, operands, low, (1,) * len(low)))
    *_, terminator = op.regions[0].blocks[0]
    operands = frame.node(source), frame.node(terminator.operands[0])
    return graph.add(model.Pad(type_, operands, low, high))


def _dropped(sizes: Sequence[int | None], part: ir.Type) -> tuple[int, ...]:
    """The axes of size 1 that the type of a slice leaves out."""
    remaining, dropped = dims_of(part), []
    for axis, size in enumerate(sizes):
        if remaining and (remaining[0] == size or size != 1):
            del remaining[0]
        else:
            dropped.append(axis)
    return tuple(dropped)


def _strided(frame: ReadFrame, op: ir.Operation) -> Meaning:
    graph = frame.graph
    *tensors, offset_values, size_values, stride_values = segments(op)
    operands = tuple(frame.node(value) for [value] in tensors)
    slices = len(operands) == 1
    sizes = frame.mixed(op, "static_sizes", size_values)
    part = op.result.type if slices else op.operands[0].type
    dropped = _dropped([static(size) for size in integers(op, "static_sizes")], part)
    steps = frame.mixed(op, "static_strides", stride_values)
    strides = tuple(step for step in steps if isinstance(step, int) and step > 0)
    if strides != steps:
        raise Unreadable("a stride that is not a positive constant")
    kept = [axis for axis in range(len(sizes)) if axis not in dropped]
    type_ = result_type(op, [sizes[x] for x in kept] if slices else graph.shape(operands[1]))
    if all(graph.size(frame.scalar(value)) is not None for value in offset_values):
        offsets = frame.mixed(op, "static_offsets", offset_values)
        kind = model.Slice if slices else model.Insert
        return graph.add(kind(type_, operands, offsets, strides, dropped))

    # Offsets that come from data, as a cache's position does, take a gather.
    values = iter(offset_values)
    starts = [
        frame.scalar(next(values)) if static(entry) is None else index(entry)
        for entry in integers(op, "static_offsets")
    ]
    if slices:
        for loop, axis in enumerate(kept):
            step = scalar.arith("mul", LoopIndex(loop), index(strides[axis]))
            starts[axis] = scalar.arith("add", starts[axis], step)
        return graph.map(type_.shape, [], Gather(operands[0], tuple(starts), type_.dtype))
    positions = [
        _position(graph, *each)
        for each in zip(range(len(sizes)), starts, sizes, strides, strict=True)
    ]
    source = Gather(operands[0], tuple(positions[axis][0] for axis in kept), type_.dtype)
    body = _select([inside for _, inside in positions], source, Element(0, type_.dtype))
    return graph.map(type_.shape, operands[1:], body)


def _position(
    graph: Graph, axis: int, start: Scalar, size: Expr, step: int
) -> tuple[Scalar, Scalar]:
    """The nearest position in an inserted part, and whether the loop is just there."""
    distance = scalar.arith("sub", LoopIndex(axis), start)
    position = Apply("arith.floordivsi", (distance, index(step)), DType.INDEX)
    last = scalar.arith("sub", graph.dim(size), index(1))
    nearest = scalar.arith("min", scalar.arith("max", position, index(0)), last)
    return nearest, scalar.compare("eq", scalar.arith("mul", nearest, index(step)), distance)


def _concat(frame: ReadFrame, op: ir.Operation) -> Meaning:
    axis, shapes = op.attributes["dim"].value, [frame.shape(value) for value in op.operands]
    shape = list(shapes[0])
    shape[axis] = sum(part[axis] for part in shapes)
    operands = tuple(map(frame.node, op.operands))
    return frame.graph.add(model.Concat(result_type(op, shape), operands, axis))


def _regroup(frame: ReadFrame, op: ir.Operation) -> Meaning:
    source, *dynamic = op.operands
    groups = tuple(tuple(axis.value for axis in group) for group in op.attributes["reassociation"])
    if op.name == "tensor.expand_shape":
        shape = frame.mixed(op, "static_output_shape", dynamic)
    else:
        shape = tuple(prod(frame.shape(source)[axis] for axis in group) for group in groups)
    if len(shape) == len(frame.shape(source)):
        return cast(frame, op)
    return frame.graph.add(model.Reshape(result_type(op, shape), (frame.node(source),), groups))


def _reshape(frame: ReadFrame, op: ir.Operation) -> Meaning:
    source, sizes = op.operands
    shape = []
    for axis, dim in enumerate(dims_of(op.result.type)):
        entry = Gather(frame.node(sizes), (index(axis),), dtype_of(sizes.type))
        shape.append(frame.size(entry) if dim is None else dim)
    return frame.graph.reshape_freely(frame.node(source), result_type(op, shape).shape)


RULES: dict[str, Rule] = {
    "tensor.cast": cast,
    "tensor.collapse_shape": _regroup,
    "tensor.concat": _concat,
    "tensor.dim": _dim,
    "tensor.empty": empty,
    "tensor.expand_shape": _regroup,
    "tensor.extract": _extract,
    "tensor.extract_slice": _strided,
    "tensor.from_elements": _from_elements,
    "tensor.generate": _generate,
    "tensor.insert": _insert,
    "tensor.insert_slice": _strided,
    "tensor.pad": _pad,
    "tensor.reshape": _reshape,
    "tensor.splat": splat,
}
