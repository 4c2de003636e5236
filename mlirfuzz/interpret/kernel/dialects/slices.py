"""Strided parts of tensors, memrefs and bindings, which all have offsets, sizes and strides."""

from collections.abc import Sequence
from dataclasses import replace

from mlirfuzz.interpret.ir import Op, once_per_op
from mlirfuzz.interpret.kernel.access import load, store
from mlirfuzz.interpret.kernel.lanes import Lanes, Rule, reads_in_place
from mlirfuzz.interpret.kernel.values import Memref, grid, mixed, reshaped, sizes, spread, uniform
from mlirfuzz.interpret.values import Shape, Value
from mlirfuzz.oracle.bounded import Bounded
from mlirfuzz.program.dtypes import Array


def window(op: Op, operands: Sequence[Value]) -> tuple[list[Array], Shape, list[Array]]:
    """The offsets, sizes and strides, whose dynamic entries are the last of `operands`."""
    *_, offsets, extents, strides = op.attr("operandSegmentSizes")
    dynamic = iter(operands[len(operands) - offsets - extents - strides :])
    return (
        mixed(op.attr("static_offsets"), dynamic),
        sizes(op.attr("static_sizes"), dynamic),
        mixed(op.attr("static_strides"), dynamic),
    )


def slice_indices(op: Op, operands: Sequence[Value]) -> tuple[list[Array], Shape]:
    """The index of each element of a slice on each axis, and the slice's shape at full rank."""
    offsets, shape, strides = window(op, operands)
    axes = zip(offsets, grid(shape), strides, strict=True)
    return [spread(x, len(shape)) + n * spread(step, len(shape)) for x, n, step in axes], shape


@once_per_op
def _kept_axes(op: Op) -> list[int]:
    """The axes of a slice that its result has. Any others have size 1."""
    wanted, kept = op.type.shape, list[int]()
    for axis, size in enumerate(op.attr("static_sizes")):
        left = wanted[len(kept) :]
        if left and (size != 1 or left[0] == 1):
            kept.append(axis)
    return kept


@reads_in_place
def _extract(lanes: Lanes, op: Op, source: Value, *operands: Value) -> Bounded:
    indices, shape = slice_indices(op, operands)
    return reshaped(load(lanes, op, source, indices, shape), [shape[x] for x in _kept_axes(op)])


def _insert(lanes: Lanes, op: Op, part: Bounded, target: Value, *operands: Value) -> Value:
    indices, shape = slice_indices(op, operands)
    return store(lanes, op, target, indices, reshaped(part, shape))


def _subview(lanes: Lanes, op: Op, source: Memref, *operands: Value) -> Memref:
    offsets, shape, steps = window(op, operands)
    offset = sum((x * y for x, y in zip(offsets, source.strides, strict=True)), source.offset)
    kept = _kept_axes(op)
    strides = tuple(source.strides[axis] * uniform(steps[axis]) for axis in kept)
    return replace(source, shape=tuple(shape[x] for x in kept), strides=strides, offset=offset)


def _reinterpret_cast(lanes: Lanes, op: Op, source: Memref, *operands: Value) -> Memref:
    (offset,), shape, strides = window(op, operands)
    return replace(source, shape=shape, strides=tuple(map(uniform, strides)), offset=offset)


RULES: dict[str, Rule] = {
    "tensor.extract_slice": _extract,
    "tensor.insert_slice": _insert,
    "memref.subview": _subview,
    "memref.reinterpret_cast": _reinterpret_cast,
    **{f"{dialect}.dispatch.tensor.load": _extract for dialect in ("iree_tensor_ext", "flow")},
    **{f"{dialect}.dispatch.tensor.store": _insert for dialect in ("iree_tensor_ext", "flow")},
}
