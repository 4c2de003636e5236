"""Reading a function: its arguments, the calls that it makes, and its results."""

import itertools
from collections.abc import Sequence

from iree.compiler import ir

from mlirfuzz.program import model
from mlirfuzz.program.affine import variable
from mlirfuzz.program.model import Program, Type
from mlirfuzz.program.read import (
    assumptions,
    composite_ops,
    control_ops,
    iree_ops,
    linalg_ops,
    ordering_ops,
    scalar_ops,
    tensor_ops,
)
from mlirfuzz.program.read.attributes import dims_of, dtype_of, is_tensor
from mlirfuzz.program.read.errors import Unreadable
from mlirfuzz.program.read.frame import ReadFrame, Reading, Rule
from mlirfuzz.program.read.graph import Graph
from mlirfuzz.program.read.limits import require_few_ops
from mlirfuzz.program.read.module import CALLS, Symbols, children, has_body, symbol_name


def read_function(function: ir.Operation, shapes: Sequence[tuple[int, ...]] | None) -> Program:
    graph, symbols = Graph(), Symbols(function)
    frame = ReadFrame(graph, Reading(_RULES, symbols, {symbol_name(function)}))
    try:
        require_few_ops(function, symbols)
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
    types, symbols = [], Symbols(function)
    for argument in function.regions[0].blocks[0].arguments:
        type_ = _imported_as(argument, symbols) or argument.type
        shape = tuple(next(extents) if dim is None else dim for dim in dims_of(type_))
        types.append(Type(shape, dtype_of(type_, signed=True), scalar=not is_tensor(type_)))
    return types


def _imported_as(argument: ir.Value, symbols: Symbols) -> ir.Type | None:
    """The tensor that a buffer view holds, which only its import says, perhaps in a callee."""
    pending = [argument] if str(argument.type) == "!hal.buffer_view" else []
    seen = set(pending)
    while pending:
        for use in pending.pop().uses:
            op = use.owner.operation
            if op.name == "hal.tensor.import":
                return op.attributes["target_encoding"].value
            if op.name in CALLS and has_body(callee := symbols.named_by(op, "callee")):
                parameter = callee.regions[0].blocks[0].arguments[use.operand_number]
                if parameter not in seen:
                    seen.add(parameter)
                    pending.append(parameter)
    return None


_RULES: dict[str, Rule] = {
    **scalar_ops.RULES,
    **tensor_ops.RULES,
    **composite_ops.RULES,
    **linalg_ops.RULES,
    **ordering_ops.RULES,
    **control_ops.RULES,
    **iree_ops.RULES,
    **assumptions.RULES,
}
