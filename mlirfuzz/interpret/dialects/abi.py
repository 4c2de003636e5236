"""The `hal` ops through which a program takes and returns tensors."""

from mlirfuzz.interpret.constants import reinterpret
from mlirfuzz.interpret.errors import CannotInterpret
from mlirfuzz.interpret.ir import Op
from mlirfuzz.interpret.machine import Frame, Rule, identity, ignore, same_rule
from mlirfuzz.interpret.values import BufferView, Value, mixed, require_shape, reshape, shape_of
from mlirfuzz.oracle.bounded import Bounded


def _import(frame: Frame, op: Op, *operands: Value) -> Bounded:
    [view], dims, _, *offset = op.segments(operands)
    if not isinstance(view, BufferView) or any(x != 0 for group in offset for x in group):
        raise CannotInterpret("it reads a raw buffer")
    shape = mixed(op.type.shape, dims)
    if op.attr("target_encoding").shape == op.type.shape:
        require_shape(view.shape, shape)
    return reshape(reinterpret(view.contents, view.type, op.type), shape)


def _export(frame: Frame, op: Op, source: Bounded, *dims: Value) -> BufferView:
    inside, outside = op.operand_types[0], op.attr("source_encoding")
    shape = mixed(outside.shape, dims)
    if inside.shape == outside.shape:
        require_shape(shape_of(source), shape)
    return BufferView(reshape(reinterpret(source, inside, outside), shape), outside)


RULES: dict[str, Rule] = {
    "hal.tensor.import": _import,
    "hal.tensor.export": _export,
    **same_rule(("hal.tensor.alias", "hal.tensor.barrier", "hal.tensor.transients"), identity),
    "hal.buffer_view.dim": lambda frame, op, view: view.shape[op.attr("index")],
    "hal.buffer_view.rank": lambda frame, op, view: len(view.shape),
    # Everything runs in order, so fences have nothing to do, and every wait succeeds.
    **same_rule(("hal.fence.await", "hal.fence.query"), lambda frame, op, *fences: 0),
    **same_rule(("hal.fence.create", "hal.fence.join", "hal.fence.signal"), ignore),
    **same_rule(("hal.devices.get", "hal.device.resolve", "hal.ex.shared_device"), ignore),
    **same_rule(("hal.buffer_view.assert", "hal.element_type", "hal.encoding_type"), ignore),
    "hal.buffer_view.trace": ignore,
}
