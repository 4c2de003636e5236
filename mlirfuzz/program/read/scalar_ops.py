"""Rules for `arith`, `math` and `affine`, on scalars or on whole tensors."""

import math
from collections.abc import Callable
from functools import partial, reduce

from iree.compiler import ir

from mlirfuzz.program import build, scalar
from mlirfuzz.program.dtypes import DType
from mlirfuzz.program.formulas import flags_in
from mlirfuzz.program.model import Type
from mlirfuzz.program.read.attributes import dtype_of, elements, fold_affine, is_tensor
from mlirfuzz.program.read.errors import Unreadable
from mlirfuzz.program.read.frame import Frame, Meaning, Rule, result_type
from mlirfuzz.program.read.graph import literal
from mlirfuzz.program.scalar import Apply, Element, Literal, Scalar

# In the order of MLIR's enums.
_PREDICATES = {
    "arith.cmpi": "eq ne slt sle sgt sge ult ule ugt uge",
    "arith.cmpf": "false oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno true",
}
_AFFINE_OPS = {"+": "addi", "*": "muli", "floordiv": "floordivsi", "ceildiv": "ceildivsi"}


def constant(frame: Frame, op: ir.Operation) -> Meaning:
    return constant_in(frame, op, "value", op.result.type)


def constant_in(frame: Frame, op: ir.Operation, attribute: str, type_: ir.Type) -> Meaning:
    # The type comes first, since the bindings cannot even fetch the values of some types.
    dtype = dtype_of(type_)
    value = op.attributes[attribute]
    values = elements(value, op)
    if not is_tensor(type_):
        return literal(values, dtype)
    return frame.graph.add(build.constant(values, Type(tuple(value.type.shape), dtype)))


def _arithmetic(frame: Frame, op: ir.Operation) -> Meaning:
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
    predicates = _PREDICATES.get(op.name, "").split()
    predicate = predicates[op.attributes["predicate"].value] if predicates else ""
    expand = _EXPANSIONS.get(op.name)
    step = (
        expand(*args)
        if expand
        else Apply(op.name, args, dtype_of(op.result.type), predicate, flags_in(op.attributes))
    )
    if not tensors:
        return step
    return frame.graph.map(result_type(op, frame.graph.shape(tensors[0])).shape, tensors, step)


def _against_infinity(predicate: str, x: Scalar) -> Scalar:
    return scalar.compare(predicate, Apply("math.absf", (x,), x.dtype), Literal(math.inf, x.dtype))


_EXPANSIONS: dict[str, Callable[..., Scalar]] = {
    "math.clampf": lambda x, low, high: scalar.arith("max", scalar.arith("min", x, high), low),
    "math.isfinite": partial(_against_infinity, "olt"),
    "math.isinf": partial(_against_infinity, "oeq"),
    "math.isnan": lambda x: scalar.compare("uno", x, x),
}


def _combine(operator: str, left: Scalar, right: Scalar) -> Scalar:
    if operator == "mod":  # Unlike `arith.remsi`, it is never negative.
        whole = _combine("*", _combine("floordiv", left, right), right)
        return scalar.arith("sub", left, whole)
    return Apply(f"arith.{_AFFINE_OPS[operator]}", (left, right), DType.INDEX)


def _affine(frame: Frame, op: ir.Operation) -> Meaning:
    operands = [frame.scalar(value) for value in op.operands]
    results = fold_affine(op.attributes["map"].value, operands, index, _combine)
    return reduce(lambda a, b: scalar.arith(op.name.removeprefix("affine."), a, b), results)


def index(value: int) -> Scalar:
    return Literal(value, DType.INDEX)


def _assert(frame: Frame, op: ir.Operation) -> list[Meaning]:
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
