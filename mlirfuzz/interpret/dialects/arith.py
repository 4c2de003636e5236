"""`arith`, `math`, `index` and `ub`, on scalars, vectors and tensors."""

import operator
from collections.abc import Callable

from mlirfuzz.interpret.constants import constant
from mlirfuzz.interpret.elementwise import choose, compute_all
from mlirfuzz.interpret.errors import CannotInterpret
from mlirfuzz.interpret.ir import Op, once_per_op
from mlirfuzz.interpret.machine import Frame, Rule, same_rule
from mlirfuzz.interpret.types import Kind
from mlirfuzz.interpret.values import (
    Value,
    broadcast,
    integer,
    lift,
    lower,
    mixed,
    require_shape,
    shape_of,
    single,
)
from mlirfuzz.oracle import arithmetic
from mlirfuzz.program import scalar
from mlirfuzz.program.dtypes import DType
from mlirfuzz.program.formulas import DERIVED_OPS, flags_in, formulas
from mlirfuzz.program.scalar import Apply, Element, Scalar

# The weights of a model are decoded at each use, so that they are never all in memory at once.
_LARGEST_KEPT_CONSTANT = 1 << 14

_INDEX_OPS = {
    **{
        f"index.{stem}": f"arith.{stem}i"
        for stem in ("add", "sub", "mul", "shl", "and", "or", "xor")
    },
    **{
        f"index.{stem}{sign}": f"arith.{stem}{sign}i"
        for stem in ("div", "ceildiv", "rem", "max", "min", "shr")
        for sign in "su"
    },
    "index.floordivs": "arith.floordivsi",
    "index.casts": "arith.index_cast",
    "index.castu": "arith.index_castui",
}


@once_per_op
def formulas_of(op: Op) -> tuple[Scalar, ...]:
    """What an elementwise op computes, with `Element(n)` for its operand `n`."""
    if op.attr("roundingmode", 0):
        raise CannotInterpret("it has a rounding mode other than to nearest even")
    args = tuple(Element(number, x.dtype) for number, x in enumerate(op.operand_types))
    if op.name == "index.cmp":
        return (scalar.compare(op.keyword("pred"), *args),)
    name = _INDEX_OPS.get(op.name, op.name)
    return formulas(name, args, op.type.dtype, op.attr("predicate", None), flags_in(op.attributes))


def _elementwise(frame: Frame, op: Op, *operands: Value) -> list[Value]:
    if all(type(x) is int and x >= 0 for x in operands) and (shortcut := _shortcut(op)):
        function, greatest = shortcut
        if (result := function(*operands)) is not None and 0 <= result <= greatest:
            return [int(result)]
    if op.type.kind is Kind.SCALAR:
        return compute_all(frame, formulas_of(op), operands)
    shape = _common_shape(op, operands)
    return [broadcast(x, shape) for x in compute_all(frame, formulas_of(op), operands)]


def _common_shape(op: Op, operands: tuple[Value, ...]) -> tuple[int, ...]:
    pairs = zip(operands, op.operand_types, strict=True)
    first, *others = (shape_of(x) for x, type_ in pairs if type_.kind is not Kind.SCALAR)
    for shape in others:
        require_shape(shape, first)
    return first


def _dividing(function: Callable[[int, int], int]) -> Callable[[int, int], int | None]:
    return lambda a, b: function(a, b) if b else None


# Tiled code runs mostly index arithmetic. While no operand or result is negative or wraps,
# Python's integers give the oracle's answer many times faster.
_ON_NATURALS: dict[str, Callable[..., int | None]] = {
    "addi": operator.add,
    "subi": operator.sub,
    "muli": operator.mul,
    "andi": operator.and_,
    "ori": operator.or_,
    "xori": operator.xor,
    **dict.fromkeys(("maxsi", "maxui"), max),
    **dict.fromkeys(("minsi", "minui"), min),
    **dict.fromkeys(("divsi", "divui", "floordivsi"), _dividing(operator.floordiv)),
    **dict.fromkeys(("ceildivsi", "ceildivui"), _dividing(lambda a, b: -(-a // b))),
    **dict.fromkeys(("remsi", "remui"), _dividing(operator.mod)),
    **dict.fromkeys(("index_cast", "index_castui", "extsi", "extui", "trunci"), operator.pos),
    **{f"cmpi {word}": getattr(operator, word) for word in ("eq", "ne", "lt", "le", "gt", "ge")},
}


@once_per_op
def _shortcut(op: Op) -> tuple[Callable[..., int | None], float] | None:
    """The function for natural numbers, and the greatest result for which it holds."""
    step, *others = formulas_of(op)
    # A true i1 is -1 to a signed op.
    if others or not isinstance(step, Apply) or step.args[0].dtype is DType.I1:
        return None
    if "exact" in step.flags or not all(isinstance(arg, Element) for arg in step.args):
        return None
    function = _ON_NATURALS.get(f"{step.op.removeprefix('arith.')} {step.predicate[-2:]}".strip())
    return (function, step.dtype.limits[1]) if function else None


def _select(frame: Frame, op: Op, condition: Value, yes: Value, no: Value) -> Value:
    if op.operand_types[0].kind is not Kind.SCALAR:
        _common_shape(op, (condition, yes, no))
    elif op.type.kind is not Kind.SCALAR:
        condition = lower(single(condition))
        if op.type.kind is not Kind.TENSOR or shape_of(yes) != shape_of(no):
            condition = integer(condition)
    return choose(frame, condition, yes, no, op.type)


def _poison(frame: Frame, op: Op) -> Value:
    return frame.machine.undefined(mixed(op.type.shape, ()), op.type)


def constant_value(frame: Frame, op: Op) -> Value:
    """The rule of any op whose result is its attribute `value`."""
    if (value := op.memo.get(constant)) is None:
        value = constant(frame.machine, op.attr("value"), op.type)
        if lift(value).exact and lift(value).value.size <= _LARGEST_KEPT_CONSTANT:
            op.memo[constant] = value
    return value


RULES: dict[str, Rule] = {
    **same_rule([*arithmetic.RULES, *DERIVED_OPS, *_INDEX_OPS, "index.cmp"], _elementwise),
    **same_rule(("arith.constant", "index.constant", "index.bool.constant"), constant_value),
    "arith.select": _select,
    "ub.poison": _poison,
}
