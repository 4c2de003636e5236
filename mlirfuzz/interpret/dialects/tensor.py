"""`tensor`, with the packing ops that later releases moved to `linalg`."""

from collections.abc import Sequence
from math import prod

import numpy as np

from mlirfuzz.interpret.constants import reinterpret
from mlirfuzz.interpret.elementwise import Symbol, choose, parts, trace_of, whole
from mlirfuzz.interpret.errors import CannotInterpret, InvalidProgram, Violation
from mlirfuzz.interpret.ir import Op
from mlirfuzz.interpret.machine import Frame, Rule, leave, require_affordable, same_rule
from mlirfuzz.interpret.structured import for_each_index
from mlirfuzz.interpret.types import IrType, parse_type
from mlirfuzz.interpret.values import (
    Shape,
    Value,
    Window,
    broadcast,
    integer,
    integers,
    lift,
    lower,
    mixed,
    require_shape,
    reshape,
    shape_of,
    single,
    window,
)
from mlirfuzz.oracle import movement
from mlirfuzz.oracle.bounded import Bounded, overwritten, together, undefined_where
from mlirfuzz.program.dtypes import Array

_INDEX = parse_type("index")


def slice_window(op: Op, shape: Shape, dynamic: Sequence[Sequence[Value]]) -> tuple[Window, Shape]:
    """The index and the sizes of the part that an op's offsets, sizes and strides select."""
    names = "static_offsets", "static_sizes", "static_strides"
    offsets, sizes, strides = (mixed(op.attr(x), y) for x, y in zip(names, dynamic, strict=True))
    return window(shape, offsets, sizes, strides), sizes


def rank_reduced(part: Bounded, op: Op) -> Bounded:
    """A slice without the unit dims that the op's result type leaves out."""
    sizes = zip(shape_of(part), op.attr("static_sizes"), strict=True)
    return reshape(part, mixed(op.type.shape, [size for size, static in sizes if static < 0]))


def fitted(source: Bounded, sizes: Shape) -> Bounded:
    """A tensor that is to be written to a slice, with the unit dims that it may lack."""
    shape = shape_of(source)
    if [dim for dim in shape if dim != 1] != [size for size in sizes if size != 1]:
        require_shape(shape, sizes)
    return reshape(source, sizes)


def _extract_slice(frame: Frame, op: Op, *operands: Value) -> Bounded:
    [source], *dynamic = op.segments(operands)
    index, _ = slice_window(op, shape_of(source), dynamic)
    return rank_reduced(source.map(lambda array: array[index]), op)


def _insert_slice(frame: Frame, op: Op, *operands: Value) -> Bounded:
    [source], [target], *dynamic = op.segments(operands)
    index, sizes = slice_window(op, shape_of(target), dynamic)
    return overwritten(target, index, fitted(source, sizes))


def require_inside(indices: Sequence[Array | int], shape: Shape) -> None:
    for axis, (index, dim) in enumerate(zip(indices, shape, strict=True)):
        if (outside := np.extract((index < 0) | (index >= dim), index)).size:
            detail = f"the index {outside[0]} along axis {axis} of {list(shape)}"
            raise InvalidProgram(Violation.OUT_OF_BOUNDS, detail)


def element_at(frame: Frame, source: Bounded, indices: Sequence[Value], type_: IrType) -> Value:
    """One element or, for iterations that run together, the element of each."""
    indices = [choose(frame, frame.machine.guard, index, 0, _INDEX) for index in indices]
    if trace := trace_of(indices):
        return whole(
            [Symbol(trace.gather(x, indices, type_.dtype), trace) for x in parts(source, type_)]
        )
    doubt, certain = np.array(False), []
    for index in map(lift, indices):
        doubt = doubt | (index.low != index.high)
        certain.append(np.where(index.low != index.high, 0, index.value))
    require_inside(certain, shape_of(source))
    found = source.map(lambda array: array[tuple(certain)])
    return whole([lower(undefined_where(doubt, part)) for part in parts(found, type_)])


def with_element(target: Bounded, indices: Sequence[Value], element: Value) -> Bounded:
    point = tuple(map(integer, indices))
    require_inside(point, shape_of(target))
    return overwritten(target, point, single(element))


def _dim(frame: Frame, op: Op, source: Value, axis: Value) -> int:
    require_inside([integer(axis)], (len(shape_of(source)),))
    return shape_of(source)[integer(axis)]


def _cast(frame: Frame, op: Op, source: Bounded) -> Bounded:
    if op.type.element:
        require_shape(shape_of(source), op.type.shape)
    return source


def _bitcast(frame: Frame, op: Op, source: Bounded) -> Bounded:
    return reshape(reinterpret(source, op.operand_types[0], op.type), shape_of(source))


def _collapse_shape(frame: Frame, op: Op, source: Bounded) -> Bounded:
    return _cast(frame, op, reshape(source, _collapsed(op, shape_of(source))))


def _collapsed(op: Op, shape: Shape) -> Shape:
    return tuple(prod(shape[axis] for axis in group) for group in op.attr("reassociation"))


def _expand_shape(frame: Frame, op: Op, source: Bounded, *sizes: Value) -> Bounded:
    shape = mixed(op.attr("static_output_shape"), sizes)
    require_shape(shape_of(source), _collapsed(op, shape))
    return _cast(frame, op, reshape(source, shape))


def _reshape(frame: Frame, op: Op, source: Bounded, shape: Bounded) -> Bounded:
    return _cast(frame, op, reshape(source, integers(shape).tolist()))


def _concat(frame: Frame, op: Op, *sources: Bounded) -> Bounded:
    axis, first = op.attr("dim"), shape_of(sources[0])
    for source in sources:
        require_shape(shape_of(source), [*first[:axis], None, *first[axis + 1 :]])
    return _cast(frame, op, together(lambda *arrays: np.concatenate(arrays, axis), *sources))


def _from_elements(frame: Frame, op: Op, *elements: Value) -> Bounded:
    shape = mixed(op.type.shape, ())
    if not elements:
        return frame.machine.undefined(shape, op.type)
    return together(lambda *arrays: np.reshape(arrays, shape), *map(single, elements))


def _generated(frame: Frame, op: Op, shape: Shape) -> Bounded:
    """A tensor whose elements the op's region gives from their indices."""
    if not all(shape):
        return frame.machine.undefined(shape, op.type)
    return for_each_index(frame, op.regions[0], shape)[0]


def _pad(frame: Frame, op: Op, *operands: Value) -> Bounded:
    [source], low, high = op.segments(operands)
    low, high = mixed(op.attr("static_low"), low), mixed(op.attr("static_high"), high)
    inner = shape_of(source)
    shape = tuple(map(sum, zip(low, inner, high, strict=True)))
    index = window(shape, low, inner, (1,) * len(shape))
    return _cast(frame, op, overwritten(_generated(frame, op, shape), index, source))


def empty(frame: Frame, op: Op, *sizes: Value) -> Bounded:
    return frame.machine.undefined(mixed(op.type.shape, sizes), op.type)


def splat(frame: Frame, op: Op, element: Value, *sizes: Value) -> Bounded:
    require_affordable(shape := mixed(op.type.shape, sizes))
    return broadcast(single(element), shape)


def _gather(frame: Frame, op: Op, source: Bounded, indices: Bounded) -> Bounded:
    axes, positions = op.attr("gather_dims"), tuple(np.moveaxis(integers(indices), -1, 0))
    require_inside(positions, tuple(shape_of(source)[axis] for axis in axes))
    found = source.map(lambda array: np.moveaxis(array, axes, range(len(axes)))[positions])
    if len(op.type.shape) == found.value.ndim:
        return found
    return found.map(lambda a: np.expand_dims(a, [positions[0].ndim + axis for axis in axes]))


def _tiling(op: Op, plain: Shape, packed: Shape, tiles: Sequence[Value]) -> tuple[Shape, Shape]:
    """The tiled axes and the order of the outer dims. Raises unless the tiles cover `plain`."""
    axes = op.attr("inner_dims_pos")
    order = op.attr("outer_dims_perm", ()) or tuple(range(len(plain)))
    sizes = mixed(op.attr("static_inner_tiles"), tiles)
    if min(sizes, default=1) < 1:
        raise CannotInterpret(f"its tiles are {list(sizes)}")
    size_along = dict(zip(axes, sizes, strict=True))
    needed = [-(-plain[axis] // size_along.get(axis, 1)) for axis in order]
    # Spare tiles are harmless, and fusion leaves them.
    outer = [
        max(pair) if x in axes else pair[0] for x, *pair in zip(order, needed, packed, strict=False)
    ]
    require_shape(packed, (*outer, *sizes))
    return axes, order


def _pack(frame: Frame, op: Op, *operands: Value) -> Bounded:
    [source], [target], padding, tiles = op.segments(operands)
    shape = shape_of(target)
    tiling = _tiling(op, shape_of(source), shape, tiles)
    value = single(padding[0]) if padding else frame.machine.undefined((), op.operand_types[0])
    if not padding and source.value.size == prod(shape):
        value = value.map(np.zeros_like)
    return together(lambda a, b: movement.pack(a, b, shape, *tiling), source, value)


def _unpack(frame: Frame, op: Op, source: Bounded, target: Bounded, *tiles: Value) -> Bounded:
    tiling = _tiling(op, shape_of(target), shape_of(source), tiles)
    return source.map(lambda array: movement.unpack(array, shape_of(target), *tiling))


RULES: dict[str, Rule] = {
    "tensor.bitcast": _bitcast,
    "tensor.cast": _cast,
    "tensor.collapse_shape": _collapse_shape,
    "tensor.concat": _concat,
    "tensor.dim": _dim,
    "tensor.empty": empty,
    "tensor.expand_shape": _expand_shape,
    "tensor.extract": lambda frame, op, source, *at: element_at(frame, source, at, op.type),
    "tensor.extract_slice": _extract_slice,
    "tensor.from_elements": _from_elements,
    "tensor.gather": _gather,
    "tensor.generate": lambda frame, op, *sizes: _generated(frame, op, mixed(op.type.shape, sizes)),
    "tensor.insert": lambda frame, op, element, target, *at: with_element(target, at, element),
    "tensor.insert_slice": _insert_slice,
    "tensor.pad": _pad,
    "tensor.rank": lambda frame, op, source: len(shape_of(source)),
    "tensor.reshape": _reshape,
    "tensor.splat": splat,
    "tensor.yield": leave,
    **same_rule(("linalg.pack", "tensor.pack"), _pack),
    **same_rule(("linalg.unpack", "tensor.unpack"), _unpack),
}
