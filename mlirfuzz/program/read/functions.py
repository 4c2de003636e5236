"""Reading a function: its arguments, the calls that it makes, and its results."""

import itertools
from collections.abc import Sequence

from iree.compiler import ir

from mlirfuzz.program import model
from mlirfuzz.program.affine import variable
from mlirfuzz.program.model import Program, Type
from mlirfuzz.program.read import iree_ops, linalg_ops, scalar_ops, softmax, tensor_ops
from mlirfuzz.program.read.attributes import dims_of, dtype_of, is_tensor
from mlirfuzz.program.read.errors import Unreadable
from mlirfuzz.program.read.frame import Frame, Meaning, Rule
from mlirfuzz.program.read.graph import Graph
from mlirfuzz.program.read.module import children, referenced, symbol_name

_CALLS = ("func.call", "util.call")


def read_function(function: ir.Operation, shapes: Sequence[tuple[int, ...]] | None) -> Program:
    graph = Graph()
    frame = Frame(graph, _RULES, [symbol_name(function)])
    try:
        types = argument_types(function)
        if shapes is not None:
            types = [Type(x, t.dtype, t.scalar) for t, x in zip(types, shapes, strict=True)]
        arguments = [frame.meaning(graph.add(model.Input(type_, ()))) for type_ in types]
        frame.run(function.regions[0], arguments)
        results = [frame.node(value) for value in children(function)[-1].operands]
        if not results:
            raise Unreadable("it returns nothing")
    except Unreadable as error:
        raise error.at(function.name) from None
    return graph.program(results)


def argument_types(function: ir.Operation) -> list[Type]:
    """What a caller passes, with an extent of its own for each dynamic dim."""
    extents = (variable(f"s{number}") for number in itertools.count())
    types = []
    for argument in function.regions[0].blocks[0].arguments:
        type_ = _imported_as(argument) or argument.type
        shape = tuple(next(extents) if dim is None else dim for dim in dims_of(type_))
        types.append(Type(shape, dtype_of(type_, signed=True), scalar=not is_tensor(type_)))
    return types


def _imported_as(value: ir.Value) -> ir.Type | None:
    """The tensor that a buffer view holds, which only its import says."""
    for use in value.uses if str(value.type) == "!hal.buffer_view" else ():
        op = use.owner.operation
        if op.name == "hal.tensor.import":
            return op.attributes["target_encoding"].value
        if op.name in _CALLS and children(callee := referenced(op, "callee")):
            parameter = callee.regions[0].blocks[0].arguments[use.operand_number]
            if type_ := _imported_as(parameter):
                return type_
    return None


def _call(frame: Frame, op: ir.Operation) -> list[Meaning]:
    callee = referenced(op, "callee")
    name = symbol_name(callee)
    if name in frame.calls or not children(callee):
        raise Unreadable(f"@{name} is {'recursive' if children(callee) else 'defined elsewhere'}")
    arguments = [frame.meanings[value] for value in op.operands]
    return Frame(frame.graph, frame.rules, [*frame.calls, name]).run(callee.regions[0], arguments)


_RULES: dict[str, Rule] = {
    **scalar_ops.RULES,
    **tensor_ops.RULES,
    **linalg_ops.RULES,
    **softmax.RULES,
    **iree_ops.RULES,
    **dict.fromkeys(_CALLS, _call),
}
