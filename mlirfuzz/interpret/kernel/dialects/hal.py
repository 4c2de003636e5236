"""How a kernel meets its launch: bindings, constants and the position of its workgroup."""

from dataclasses import replace

import numpy as np

from mlirfuzz.interpret.errors import CannotInterpret
from mlirfuzz.interpret.ir import Op
from mlirfuzz.interpret.kernel.buffers import Span
from mlirfuzz.interpret.kernel.dialects.memref import has_offset, view
from mlirfuzz.interpret.kernel.lanes import Id, Lanes, Rule, identity, ignore
from mlirfuzz.interpret.kernel.values import Memref, number, sizes
from mlirfuzz.interpret.values import Shape, Value, lift
from mlirfuzz.oracle.bounded import Bounded, exactly
from mlirfuzz.program.dtypes import Array

WORKGROUP_OPS = (
    "hal.interface.workgroup.id",
    "hal.interface.workgroup.count",
    "gpu.block_id",
    "gpu.grid_dim",
)
"""A kernel with none of these still loops over its workgroups, or has a single workgroup."""


def axis_of(op: Op) -> int:
    """The dimension that an op asks about, which is a number or a letter."""
    word = op.keyword("dimension")
    return int(word) if word.isdigit() else "xyz".index(word)


def coordinate(linear: Array, counts: Shape, axis: int) -> Bounded:
    """A position along an axis, from a position in which x is fastest."""
    return exactly(np.unravel_index(linear, counts[::-1])[::-1][axis])


def workgroup_size(lanes: Lanes) -> Shape:
    if lanes.launch.geometry.workgroup_size is None:
        raise CannotInterpret("the size of a workgroup is unknown")
    return lanes.launch.geometry.workgroup_size


def _workgroups(lanes: Lanes) -> Shape:
    assert lanes.launch.geometry.workgroups is not None, "a launch checks this"
    return lanes.launch.geometry.workgroups


def _typed(op: Op, binding: Span, byte_offset: Array, dims: list[Bounded]) -> Memref:
    memref = view(binding, op.type, sizes(op.type.shape, dims))
    if has_offset(op.type):
        return replace(memref, offset=8 * byte_offset // memref.element_bits)
    return replace(memref, base=memref.base + 8 * byte_offset)


def _interface_subspan(lanes: Lanes, op: Op, *operands: Bounded) -> Memref:
    offset, dims = op.segments(operands)
    byte_offset = (offset[0] if offset else number(0)).value
    return _typed(op, lanes.launch.bindings[op.attr("binding")], byte_offset, list(dims))


def _stream_subspan(lanes: Lanes, op: Op, binding: Span, offset: Bounded, *dims: Bounded) -> Memref:
    return _typed(op, binding, offset.value, list(dims))


def _constant(lanes: Lanes, op: Op) -> Value:
    ordinal = op.attr("ordinal" if "ordinal" in op.attributes else "index")
    return lift(lanes.launch.constants[ordinal]).map(lambda array: array[None])


def _workgroup_id(lanes: Lanes, op: Op) -> Bounded:
    return coordinate(lanes.ids[Id.GRID], _workgroups(lanes), axis_of(op))


def _workgroup_count(lanes: Lanes, op: Op) -> Bounded:
    return number(_workgroups(lanes)[axis_of(op)])


def _workgroup_size(lanes: Lanes, op: Op) -> Bounded:
    return number(workgroup_size(lanes)[axis_of(op)])


RULES: dict[str, Rule] = {
    "hal.interface.binding.subspan": _interface_subspan,
    "stream.binding.subspan": _stream_subspan,
    "hal.interface.constant.load": _constant,
    "hal.interface.workgroup.id": _workgroup_id,
    "gpu.block_id": _workgroup_id,
    "hal.interface.workgroup.count": _workgroup_count,
    "gpu.grid_dim": _workgroup_count,
    "hal.interface.workgroup.size": _workgroup_size,
    "gpu.block_dim": _workgroup_size,
    "iree_tensor_ext.dispatch.workload.ordinal": identity,
    "flow.dispatch.workload.ordinal": identity,
    "flow.dispatch.tie_shape": identity,
    "util.assume.int": identity,
    "util.optimization_barrier": identity,
    "iree_codegen.index_hint": identity,
    "iree_codegen.fusion_barrier": identity,
    # A swizzle moves every access to a buffer alike, so what is read is what was written.
    "iree_codegen.swizzle_hint": identity,
    "iree_codegen.workgroup_count_hint": ignore,
    "iree_vector_ext.to_layout": identity,
}
