"""Rules for `arith`, `math` and `affine`, on scalars or on whole tensors."""

from functools import reduce

from iree.compiler import ir

from mlirfuzz.program import build, scalar
from mlirfuzz.program.formulas import AFFINE_OPERATORS, flags_in, formulas, index
from mlirfuzz.program.model import Type
from mlirfuzz.program.read.attributes import dtype_of, elements, fold_affine, is_tensor
from mlirfuzz.program.read.errors import Unreadable
from mlirfuzz.program.read.frame import Meaning, ReadFrame, Rule, result_type
from mlirfuzz.program.read.graph import literal
from mlirfuzz.program.scalar import Apply, Element, Scalar


def constant(frame: ReadFrame, op: ir.Operation) -> Meaning:
    return constant_in(frame, op, "value", op.result.type)


def constant_in(frame: ReadFrame, op: ir.Operation, attribute: str, type_: ir.Type) -> Meaning:
    # The type comes first, since the bindings cannot even fetch the values of some types.
    dtype = dtype_of(type_)
    value = op.attributes[attribute]
    values = elements(value, op)
    if not is_tensor(type_):
        return literal(values, dtype)
    return frame.graph.add(build.constant(values, Type(tuple(value.type.shape), dtype)))


def _arithmetic(frame: ReadFrame, op: ir.Operation) -> Meaning:
    if len(op.results) != 1:
        raise Unreadable
    if "roundingmode" in op.attributes and op.attributes["roundingmode"].value:
        raise Unreadable("a rounding mode other than to nearest even")
    tensors = [frame.node(value) for value in op.operands if is_tensor(value.type)]
    args = tuple(
        Element(tensors.index(frame.node(value)), dtype_of(value.type))
        if is_tensor(value.type)
        else frame.scalar(value)
        for value in op.operands
    )
    predicate = op.attributes["predicate"].value if "predicate" in op.attributes else None
    [step] = formulas(op.name, args, dtype_of(op.result.type), predicate, flags_in(op.attributes))
    if not tensors:
        return step
    return frame.graph.map(result_type(op, frame.graph.shape(tensors[0])).shape, tensors, step)


def _combine(operator: str, left: Scalar, right: Scalar) -> Scalar:
    return AFFINE_OPERATORS[operator](left, right)


def _affine(frame: ReadFrame, op: ir.Operation) -> Meaning:
    operands = [frame.scalar(value) for value in op.operands]
    results = fold_affine(op.attributes["map"].value, operands, index, _combine)
    return reduce(lambda a, b: scalar.arith(op.name.removeprefix("affine."), a, b), results)


def _assert(frame: ReadFrame, op: ir.Operation) -> list[Meaning]:
    """Importers assert that dims agree, which tells us what inputs to make."""
    graph, condition = frame.graph, frame.meanings[op.operands[0]]
    if isinstance(condition, int | Unreadable):
        return []
    if graph.size(condition) == 0:
        raise Unreadable(f"at these sizes it fails with {op.attributes['msg']}")
    if isinstance(condition, Apply) and condition.predicate == "eq":
        left, right = map(graph.size, condition.args)
        if left is not None and right is not None:
            graph.asserted_equal.append((left, right))
    return []


RULES: dict[str, Rule] = {
    "arith": _arithmetic,
    "math": _arithmetic,
    "arith.constant": constant,
    "affine.apply": _affine,
    "affine.min": _affine,
    "affine.max": _affine,
    "cf.assert": _assert,
}
