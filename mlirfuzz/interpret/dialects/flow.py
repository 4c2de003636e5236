"""`flow`, `iree_tensor_ext` and `iree_encoding`: dispatches, and the tensor ops between them.

An encoding changes how a tensor is laid out and never what it holds, so it is ignored.
"""

import itertools
from collections.abc import Sequence

from mlirfuzz.interpret.constants import reinterpret
from mlirfuzz.interpret.dialects import tensor
from mlirfuzz.interpret.dialects.arith import constant_value
from mlirfuzz.interpret.errors import CannotInterpret
from mlirfuzz.interpret.ir import Op, Region
from mlirfuzz.interpret.machine import Frame, Rule, identity, ignore, leave
from mlirfuzz.interpret.types import IrType, Kind
from mlirfuzz.interpret.values import (
    Binding,
    Shape,
    Value,
    integer,
    mixed,
    require_shape,
    reshape,
    shape_of,
    window,
)
from mlirfuzz.oracle.bounded import Bounded, overwritten

_WORKGROUP = "flow.dispatch.workgroup"


def _require_dims(value: Value, type_: IrType, dims: Sequence[Value]) -> Shape:
    """These ops restate their operands' dynamic dims, and the compiler believes them."""
    require_shape(shape_of(value), shape := mixed(type_.shape, dims))
    return shape


def _restated(frame: Frame, op: Op, value: Value, *dims: Value) -> Value:
    _require_dims(value, op.operand_types[0], dims)
    return value


def _reshape(frame: Frame, op: Op, *operands: Value) -> Bounded:
    [source], source_dims, result_dims = op.segments(operands)
    _require_dims(source, op.operand_types[0], source_dims)
    elements = reinterpret(source, op.operand_types[0], op.type)
    return reshape(elements, mixed(op.type.shape, result_dims))


def _load(frame: Frame, op: Op, *operands: Value) -> Value:
    [source], _, indices = op.segments(operands)
    return tensor.element_at(frame, source, indices, op.type)


def _store(frame: Frame, op: Op, *operands: Value) -> Bounded:
    [element], [target], _, indices = op.segments(operands)
    return tensor.with_element(target, indices, element)


def _slice(frame: Frame, op: Op, *operands: Value) -> Bounded:
    [source], dims, starts, lengths, result_dims = op.segments(operands)
    shape = _require_dims(source, op.operand_types[0], dims)
    index = window(shape, *(tuple(map(integer, x)) for x in (starts, lengths, [1] * len(shape))))
    return reshape(source.map(lambda array: array[index]), mixed(op.type.shape, result_dims))


def _update(frame: Frame, op: Op, *operands: Value) -> Bounded:
    [target], dims, starts, [update], _ = op.segments(operands)
    shape = _require_dims(target, op.operand_types[0], dims)
    index = window(shape, tuple(map(integer, starts)), shape_of(update), (1,) * len(shape))
    return overwritten(target, index, update)


def _load_part(frame: Frame, op: Op, *operands: Value) -> Bounded:
    [binding], dims, *dynamic = op.segments(operands)
    shape = _require_dims(binding, op.operand_types[0], dims)
    if not op.attr("static_sizes"):
        return reshape(binding.read((slice(None),) * len(shape)), shape)
    return tensor.rank_reduced(binding.read(tensor.slice_window(op, shape, dynamic)[0]), op)


def _store_part(frame: Frame, op: Op, *operands: Value) -> None:
    [value], [binding], dims, *dynamic = op.segments(operands)
    shape = _require_dims(binding, op.operand_types[1], dims)
    index, sizes = (slice(None),) * len(shape), shape
    if op.attr("static_sizes"):
        index, sizes = tensor.slice_window(op, shape, dynamic)
    binding.write(index, tensor.fitted(value, sizes))


def _dispatch_region(frame: Frame, op: Op, *operands: Value) -> list[Value]:
    dims = iter(op.segments(operands)[0])
    results = frame.fork().run(op.regions[0])
    for result, type_ in zip(results, op.result_types, strict=True):
        if type_.kind is Kind.TENSOR:
            require_shape(shape_of(result), mixed(type_.shape, dims))
    return results


def dispatched_function(op: Op) -> tuple[Op, Op]:
    """The export that a `flow.dispatch` names, and the function that holds its body."""
    export = op.lookup(op.attr("entry_points")[0])
    if export.name != "flow.executable.export" or export.parent is None:
        raise CannotInterpret(f"it runs a {export.name}")
    for module in export.parent.children():
        if module.name == "builtin.module":
            return export, module.lookup(export.attr("function_ref"))
    raise CannotInterpret("its executable is defined elsewhere")


def _dispatch(frame: Frame, op: Op, *operands: Value) -> list[Value]:
    export, function = dispatched_function(op)
    return _launch(frame, op, operands, function, export.regions[0])


def _launch(
    frame: Frame, op: Op, operands: Sequence[Value], function: Op, count: Region
) -> list[Value]:
    """A result that is tied to an argument shares its binding. The others follow the arguments."""
    workload, values, _, result_dims = op.segments(operands)
    types = op.segments(op.operand_types)[1]
    arguments = [
        Binding(value) if type_.kind is Kind.TENSOR else value
        for value, type_ in zip(values, types, strict=True)
    ]
    dims, results = iter(result_dims), []
    for type_, tied in itertools.zip_longest(op.result_types, op.attr("tied_operands", ())):
        shape = mixed(type_.shape, dims)
        if tied is None or tied < 0:
            arguments.append(Binding(frame.machine.undefined(shape, type_)))
            tied = -1
        elif types[tied].dtype is not type_.dtype:
            raise CannotInterpret("a result is tied to an argument of another element type")
        results.append((arguments[tied], shape))

    counts = [1, 1, 1]
    if count.blocks and any(inner.name.startswith(_WORKGROUP) for inner in function.walk()):
        counts = [integer(x) for x in frame.fork().run(count, workload)]
    for position in itertools.product(*map(range, counts)):
        frame.machine.state[_WORKGROUP] = {"id": position, "count": counts, "size": (1, 1, 1)}
        frame.machine.call(function, arguments)
    return [reshape(binding.contents, shape) for binding, shape in results]


def _workgroup(frame: Frame, op: Op) -> Value:
    return frame.machine.state[_WORKGROUP][op.name.rpartition(".")[2]][op.attr("dimension")]


# These were in `flow` until 3.4.
_MOVED: dict[str, Rule] = {
    "dispatch.tensor.load": _load_part,
    "dispatch.tensor.store": _store_part,
    "dispatch.workload.ordinal": identity,
    # The compiler is free to choose the number of workgroups.
    "dispatch.workgroup_count_from_slice": lambda frame, op, *workload: [1, 1, 1],
    "dispatch.workgroup_count_from_dag_root": lambda frame, op, *workload: [1, 1, 1],
}

RULES: dict[str, Rule] = {
    **{
        f"{dialect}.{x}": rule
        for dialect in ("flow", "iree_tensor_ext")
        for x, rule in _MOVED.items()
    },
    "flow.dispatch": _dispatch,
    "flow.dispatch.region": _dispatch_region,
    "flow.dispatch.workgroups": lambda frame, op, *xs: _launch(frame, op, xs, op, op.regions[1]),
    "flow.dispatch.tie_shape": _restated,
    **{f"{_WORKGROUP}.{name}": _workgroup for name in ("id", "count", "size")},
    "flow.return": leave,
    "flow.tensor.alloca": tensor.empty,
    "flow.tensor.barrier": _restated,
    "flow.tensor.bitcast": _reshape,
    "flow.tensor.clone": _restated,
    "flow.tensor.constant": constant_value,
    "flow.tensor.dynamic_constant": constant_value,
    "flow.tensor.empty": tensor.empty,
    "flow.tensor.encode": identity,
    "flow.tensor.load": _load,
    "flow.tensor.reshape": _reshape,
    "flow.tensor.slice": _slice,
    "flow.tensor.splat": tensor.splat,
    "flow.tensor.store": _store,
    "flow.tensor.tie_shape": _restated,
    "flow.tensor.trace": ignore,
    "flow.tensor.transfer": _restated,
    "flow.tensor.update": _update,
    "iree_tensor_ext.bitcast": _reshape,
    "iree_tensor_ext.compute_barrier.start": _restated,
    "iree_tensor_ext.compute_barrier.end": _restated,
    "iree_tensor_ext.dispatch.workgroup_count_split_reduction_modifier": identity,
    "iree_encoding.set_encoding": identity,
    "iree_encoding.unset_encoding": identity,
}
