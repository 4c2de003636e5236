"""Integer arithmetic on sizes, as expressions over the dynamic extents."""

import operator
from collections.abc import Callable
from typing import Any

from mlirfuzz.program.affine import Expr, ceildiv
from mlirfuzz.program.dtypes import DType
from mlirfuzz.program.scalar import Apply

# In characters. Each product of a size with itself would double the length of its expression.
_LONGEST_EXPRESSION = 400


def _unchanged(size: Expr) -> Expr:
    return size


# Dividing is the same however it rounds negative numbers, since no size is negative.
_DIVISIONS: dict[str, Callable[[Any, Any], Any]] = {
    "divsi": operator.floordiv,
    "divui": operator.floordiv,
    "ceildivui": ceildiv,
    "remsi": operator.mod,
    "remui": operator.mod,
}
_AFFINE: dict[str, Callable[..., Any]] = {
    "addi": operator.add,
    "subi": operator.sub,
    "muli": operator.mul,
    "floordivsi": operator.floordiv,
    "ceildivsi": ceildiv,
    "index_cast": _unchanged,
    "index_castui": _unchanged,
    "extsi": _unchanged,
    "extui": _unchanged,
    "trunci": _unchanged,
    **_DIVISIONS,
}
_ON_NUMBERS: dict[str, Callable[..., int]] = {
    "andi": operator.and_,
    "ori": operator.or_,
    "xori": operator.xor,
    "maxsi": max,
    "maxui": max,
    "minsi": min,
    "minui": min,
    "absi": abs,
}


def fold(step: Apply, args: list[Expr]) -> Expr | None:
    """The result of an integer op, unless it is no affine expression or might wrap."""
    name = step.op.partition(".")[2]
    numbers = [arg for arg in args if isinstance(arg, int)]
    unsigned = name in _DIVISIONS or name.endswith("ui") or step.predicate.startswith("u")
    if unsigned and any(number < 0 for number in numbers):
        return None
    if name == "select":
        return args[1 if args[0] else 2] if isinstance(args[0], int) else None
    if step.args[0].dtype is DType.I1 and name not in ("andi", "ori", "xori", "extui"):
        return None
    if name == "cmpi":
        gap = args[0] - args[1]
        compare = getattr(operator, step.predicate[-2:])
        return int(compare(gap, 0)) if isinstance(gap, int) else None
    if name in _ON_NUMBERS and len(numbers) == len(args):
        return _ON_NUMBERS[name](*numbers)
    if name not in _AFFINE or (("div" in name or "rem" in name) and not _may_divide(args[1])):
        return None
    result: Expr = _AFFINE[name](*args)
    least, greatest = step.dtype.limits
    fits = least <= result <= greatest if isinstance(result, int) else step.dtype.bits >= 32
    return result if fits and len(str(result)) <= _LONGEST_EXPRESSION else None


def _may_divide(divisor: Expr) -> bool:
    return not isinstance(divisor, int) or divisor > 0
