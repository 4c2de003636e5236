"""Rules for IREE's own ops: the ABI around a function, globals, barriers and `flow` tensors."""

from iree.compiler import ir

from mlirfuzz.program import model
from mlirfuzz.program.read import tensor_ops
from mlirfuzz.program.read.attributes import dtype_of
from mlirfuzz.program.read.errors import Unreadable
from mlirfuzz.program.read.frame import Meaning, ReadFrame, Rule, as_scalar, known
from mlirfuzz.program.read.scalar_ops import constant, constant_in
from mlirfuzz.program.scalar import Apply, Element


def _same(frame: ReadFrame, op: ir.Operation) -> list[Meaning]:
    """An op whose results are its first operands."""
    return [frame.meanings[op.operands[number]] for number in range(len(op.results))]


def _across_abi(frame: ReadFrame, op: ir.Operation) -> Meaning:
    """An import or an export, which may reinterpret the buffer as another type."""
    imports = op.name == "hal.tensor.import"
    inside = op.result.type if imports else op.operands[0].type
    outside = op.attributes["target_encoding" if imports else "source_encoding"].value
    if dtype_of(inside) is not dtype_of(outside, signed=True) or inside.rank != outside.rank:
        raise Unreadable(f"{outside} taken as {inside}")
    return frame.node(op.operands[0])


def _behind_barrier(frame: ReadFrame, meaning: Meaning) -> Meaning:
    graph, value = frame.graph, known(meaning)
    source = value if isinstance(value, int) else graph.node(value)
    result = frame.meaning(graph.add(model.Barrier(graph.type(source), (source,))))
    if not isinstance(value, int):
        graph.sizes[as_scalar(result)] = graph.size(value)
    return result


def _barrier(frame: ReadFrame, op: ir.Operation) -> list[Meaning]:
    return [_behind_barrier(frame, meaning) for meaning in _same(frame, op)]


def _hidden_constant(frame: ReadFrame, op: ir.Operation) -> Meaning:
    return _behind_barrier(frame, constant(frame, op))


def _global(frame: ReadFrame, op: ir.Operation) -> Meaning:
    variable = frame.reading.symbols.named_by(op, "global")
    if "is_mutable" in variable.attributes or "initial_value" not in variable.attributes:
        raise Unreadable("a global that is not a constant")
    return constant_in(frame, variable, "initial_value", op.result.type)


def _buffer_dim(frame: ReadFrame, op: ir.Operation) -> Meaning:
    return frame.graph.dim(frame.shape(op.operands[0])[op.attributes["index"].value])


def _reshape(frame: ReadFrame, op: ir.Operation) -> Meaning:
    shape = tensor_ops.declared_shape(frame, op, op.operands)
    return frame.graph.reshape_freely(frame.node(op.operands[0]), shape)


def _bitcast(frame: ReadFrame, op: ir.Operation) -> Meaning:
    graph, source = frame.graph, frame.node(op.operands[0])
    before, after = graph.type(source).dtype, dtype_of(op.result.type)
    if before.bits != after.bits:
        raise Unreadable(f"{before} taken as {after}")
    if before is not after:
        body = Apply("arith.bitcast", (Element(0, before),), after)
        source = graph.map(graph.shape(source), [source], body)
    return graph.reshape_freely(source, tensor_ops.declared_shape(frame, op, op.operands))


RULES: dict[str, Rule] = {
    "flow.dispatch.region": lambda frame, op: frame.run(op.regions[0], []),
    "flow.tensor.barrier": _same,
    "flow.tensor.bitcast": _bitcast,
    "flow.tensor.clone": _same,
    "flow.tensor.constant": constant,
    "flow.tensor.dynamic_constant": _hidden_constant,
    "flow.tensor.empty": tensor_ops.empty,
    "flow.tensor.reshape": _reshape,
    "flow.tensor.splat": tensor_ops.splat,
    "flow.tensor.tie_shape": _same,
    "flow.tensor.transfer": _same,
    "hal.buffer_view.dim": _buffer_dim,
    "hal.fence.signal": _same,
    "hal.tensor.alias": _same,
    "hal.tensor.barrier": _same,
    "hal.tensor.export": _across_abi,
    "hal.tensor.import": _across_abi,
    "iree_tensor_ext.bitcast": _bitcast,
    "util.global.load": _global,
    "util.optimization_barrier": _barrier,
    "util.status.check_ok": _same,
    "util.unfoldable_constant": _hidden_constant,
}
