"""Allocations, views and single elements of memrefs, and the step between tensors and memrefs."""

import re
from collections.abc import Sequence
from dataclasses import replace
from math import prod

import numpy as np

from mlirfuzz.interpret.affine_maps import AffineMap
from mlirfuzz.interpret.attributes import DialectAttribute, parse_attribute
from mlirfuzz.interpret.constants import constant
from mlirfuzz.interpret.errors import CannotInterpret
from mlirfuzz.interpret.ir import Op
from mlirfuzz.interpret.kernel.access import (
    addresses,
    load_at,
    load_whole,
    store,
    store_at,
    store_whole,
)
from mlirfuzz.interpret.kernel.buffers import Buffer, Span, storage_bits
from mlirfuzz.interpret.kernel.lanes import Lanes, Rule, identity, ignore, reads_in_place
from mlirfuzz.interpret.kernel.values import (
    Diverged,
    Memref,
    grid,
    number,
    row_major_strides,
    shape_of,
    sizes,
    spread,
    uniform,
)
from mlirfuzz.interpret.types import IrType, Kind, parse_type
from mlirfuzz.interpret.values import Shape, Value, lift
from mlirfuzz.oracle.bounded import Bounded, exactly
from mlirfuzz.program.dtypes import Array, DType

_ZERO = np.zeros(1, np.int64)
_WORKGROUP_LEVEL = 0
_WORKGROUP_MEMORY = re.compile(r"(?i).*<workgroup>|3")


def view(span: Span, type_: IrType, shape: Shape) -> Memref:
    """The bytes of `span` as a memref, with the static strides of its type or else row-major."""
    element = parse_type(type_.element)
    if element.is_complex:
        raise CannotInterpret("a kernel has complex numbers in memory")
    start, strides = 8 * span.start, list(row_major_strides(shape))
    for axis, stride in enumerate(_layout(type_)[0]):
        strides[axis] = strides[axis] if stride is None else stride
    extent, element_shape = (start, start + 8 * span.length), sizes(element.shape, ())
    base = np.array([start])
    return Memref(
        span.buffer, extent, element.dtype, shape, tuple(strides), base, _ZERO, element_shape
    )


def has_offset(type_: IrType) -> bool:
    """Whether a memref of this type may begin anywhere but at its base."""
    return _layout(type_)[1] != 0


def _layout(type_: IrType) -> tuple[Sequence[int | None], int | None]:
    """The strides and the offset that a type states. A dynamic number is `None`."""
    layout = parse_attribute(type_.attributes[0]) if type_.attributes else None
    if type_.kind is Kind.MEMREF and isinstance(layout, AffineMap):
        return (), None if layout.symbols else layout(*[0] * layout.dims)[0]
    if not (isinstance(layout, DialectAttribute) and layout.name == "strided"):
        return (), 0
    words = re.findall(r"-?\d+|\?", layout.body)
    numbers = [None if word == "?" else int(word) for word in words]
    return numbers[: len(type_.shape)], numbers[-1] if "offset" in layout.body else 0


def in_memory(lanes: Lanes, op: Op, tensor: Bounded, dtype: DType) -> Memref:
    """A private copy of a tensor."""
    shape = shape_of(tensor)
    memref = allocate(lanes, op, IrType("", Kind.MEMREF, shape, dtype), shape)
    store_whole(lanes, op, memref, tensor)
    return memref


def allocate(lanes: Lanes, op: Op, type_: IrType, shape: Shape) -> Memref:
    """Workgroup memory is one allocation for all the threads that reach `op`."""
    launch, template = lanes.launch, view(Span(Buffer(0), 0, 0), type_, shape)
    size = -(-extent_in_elements(template) * template.element_bits // 8)
    if type_.attributes and _WORKGROUP_MEMORY.fullmatch(type_.attributes[-1]):
        if (op, shape) not in launch.allocations:
            launch.allocations[op, shape] = Buffer(size, launch.workgroup_slots, _WORKGROUP_LEVEL)
        buffer = launch.allocations[op, shape]
    else:
        buffer = Buffer(size, int(lanes.owners[-1].max()) + 1, len(lanes.owners) - 1)
    launch.local_buffers.add(buffer)
    return view(Span(buffer, 0, size), type_, shape)


def extent_in_elements(memref: Memref) -> int:
    axes = zip(memref.shape, memref.strides, strict=True)
    return max((size * stride for size, stride in axes), default=1) if all(memref.shape) else 0


def _alloc(lanes: Lanes, op: Op, *dims: Bounded) -> Memref:
    return allocate(lanes, op, op.type, sizes(op.type.shape, dims))


def constant_span(lanes: Lanes, definition: Op, elements: DialectAttribute) -> Span:
    """The bytes of the dense elements that `definition` holds."""
    launch, type_ = lanes.launch, elements.type
    assert type_ is not None
    if definition not in launch.allocations:
        values = lift(constant(launch.machine, elements, type_)).value.ravel()
        bits = storage_bits(type_.dtype)
        buffer = launch.allocations[definition] = Buffer(-(-values.size * bits // 8))
        buffer.write(
            np.arange(values.size) * bits, type_.dtype, values, np.zeros(values.size, bool)
        )
    return Span(launch.allocations[definition], 0, launch.allocations[definition].size)


def _get_global(lanes: Lanes, op: Op) -> Memref:
    shape, definition = sizes(op.type.shape, ()), op.lookup(op.attr("name"))
    if not definition.attr("constant", False):
        return allocate(lanes, definition, op.type, shape)
    return view(constant_span(lanes, definition, definition.attr("initial_value")), op.type, shape)


def _atomic(lanes: Lanes, op: Op, memref: Memref, *indices: Bounded) -> Bounded:
    """Lanes that share an address take turns, and no access here is a race."""
    places = np.broadcast_to(_element_addresses(memref, indices), lanes.count)
    if len(np.unique(places)) < lanes.count:
        order = np.argsort(places, kind="stable")
        turns = np.empty(lanes.count, np.int64)
        turns[order] = np.arange(lanes.count) - np.searchsorted(places[order], places[order])
        raise Diverged(turns)
    with lanes.launch.ignoring_races():
        # Narrow elements are stored by replacing some bits of a word that may still be unwritten.
        old = exactly(load_at(lanes, op, memref, places).value)
        store_at(lanes, op, memref, places, *lanes.run(op.regions[0], [old]))
    return old


def _to_buffer(lanes: Lanes, op: Op, tensor: Bounded) -> Memref:
    return in_memory(lanes, op, tensor, op.type.dtype)


def _element_addresses(memref: Memref, indices: Sequence[Bounded]) -> Array:
    """The address of an element, or of each number in an element that is a vector."""
    shape = memref.element_shape
    first = spread(addresses(memref, [index.value for index in indices], ()), len(shape))
    return np.asarray(first + np.arange(prod(shape)).reshape(shape) * storage_bits(memref.dtype))


def _load(lanes: Lanes, op: Op, memref: Memref, *indices: Bounded) -> Bounded:
    return load_at(lanes, op, memref, _element_addresses(memref, indices))


def _store(lanes: Lanes, op: Op, value: Bounded, memref: Memref, *indices: Bounded) -> None:
    store_at(lanes, op, memref, _element_addresses(memref, indices), value)


@reads_in_place
def _dim(lanes: Lanes, op: Op, source: Value, axis: Bounded) -> Bounded:
    return number(shape_of(source)[uniform(axis)])


def _copy(lanes: Lanes, op: Op, source: Value, target: Memref) -> None:
    """Bufferization leaves copies of a view to itself, which it means as no access at all."""
    is_same_form = type(source) is Memref and source.form == target.form
    if (
        is_same_form
        and (source.base == target.base).all()
        and (source.offset == target.offset).all()
    ):
        return
    store_whole(lanes, op, target, load_whole(lanes, op, source))


def expanded_shape(op: Op, dims: Sequence[Bounded]) -> Shape:
    return sizes(op.attr("static_output_shape"), dims)


def collapsed_shape(op: Op, source: Value) -> Shape:
    return tuple(prod(shape_of(source)[x] for x in group) for group in op.attr("reassociation"))


def _expand_shape(lanes: Lanes, op: Op, source: Memref, *dims: Bounded) -> Memref:
    shape = expanded_shape(op, dims)
    strides = [1] * len(shape)
    for group, stride in zip(op.attr("reassociation"), source.strides, strict=True):
        for axis, step in zip(group, row_major_strides([shape[x] for x in group]), strict=True):
            strides[axis] = step * stride
    return replace(source, shape=shape, strides=tuple(strides))


def _collapse_shape(lanes: Lanes, op: Op, source: Memref) -> Memref:
    """As MLIR lowers it: a group takes the stride of its last axis that is not a unit dim."""
    strides = tuple(
        source.strides[next((x for x in reversed(group) if source.shape[x] != 1), group[-1])]
        for group in op.attr("reassociation")
    )
    return replace(source, shape=collapsed_shape(op, source), strides=strides)


def _transpose(lanes: Lanes, op: Op, source: Memref) -> Memref:
    order = op.attr("permutation")
    return replace(source, shape=tuple(order(*source.shape)), strides=tuple(order(*source.strides)))


def _view(lanes: Lanes, op: Op, source: Memref, shift: Bounded, *dims: Bounded) -> Memref:
    typed = view(Span(source.buffer, 0, 0), op.type, sizes(op.type.shape, dims))
    base = source.base + 8 * (source.offset + shift.value)
    return replace(typed, extent=source.extent, base=base)


def strided_metadata(lanes: Lanes, op: Op, source: Memref) -> list[Value]:
    base = replace(source, shape=(), strides=(), offset=_ZERO)
    return [base, exactly(source.offset), *map(number, (*source.shape, *source.strides))]


def _materialize(lanes: Lanes, op: Op, source: Bounded, target: Value) -> Value:
    return store(lanes, op, target, grid(shape_of(source)), source)


RULES: dict[str, Rule] = {
    "memref.alloc": _alloc,
    "memref.alloca": _alloc,
    "memref.dealloc": ignore,
    "memref.prefetch": ignore,
    "memref.get_global": _get_global,
    "memref.load": _load,
    "memref.store": _store,
    "memref.generic_atomic_rmw": _atomic,
    "memref.dim": _dim,
    "tensor.dim": _dim,
    "memref.copy": _copy,
    "memref.cast": identity,
    "memref.memory_space_cast": identity,
    "memref.assume_alignment": identity,
    "memref.distinct_objects": identity,
    "memref.expand_shape": _expand_shape,
    "memref.collapse_shape": _collapse_shape,
    "memref.transpose": _transpose,
    "memref.view": _view,
    "memref.extract_strided_metadata": strided_metadata,
    "iree_codegen.extract_strided_metadata": strided_metadata,
    "iree_codegen.load_from_buffer": load_whole,
    "iree_codegen.store_to_buffer": _copy,
    "bufferization.to_tensor": load_whole,
    "bufferization.to_buffer": _to_buffer,
    "bufferization.to_memref": _to_buffer,
    "bufferization.materialize_in_destination": _materialize,
}
