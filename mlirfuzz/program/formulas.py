"""Scalar ops that the oracle has no rule for, as formulas over those that it has."""

import math
import re
from collections.abc import Callable, Mapping
from functools import partial

from mlirfuzz.program.dtypes import DType
from mlirfuzz.program.scalar import Apply, Literal, Scalar, arith, cast, compare, select

# In the order of MLIR's enums.
_PREDICATES = {
    "arith.cmpi": "eq ne slt sle sgt sge ult ule ugt uge",
    "arith.cmpf": "false oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno true",
}
_UNIT_FLAGS = {"isExact": "exact", "nonNeg": "nneg"}
_FAST = {"reassoc", "nnan", "ninf", "nsz", "arcp", "contract", "afn"}


def formulas(
    op: str,
    args: tuple[Scalar, ...],
    dtype: DType,
    predicate: int | None = None,
    flags: frozenset[str] = frozenset(),
) -> tuple[Scalar, ...]:
    """The results of an `arith` or `math` op. `dtype` is the type of its first result."""
    if op in _CONVERSIONS:
        return (_CONVERSIONS[op](dtype, *args),)
    if op in _EXPANSIONS:
        results = _EXPANSIONS[op](*args)
        return results if isinstance(results, tuple) else (results,)
    word = "" if predicate is None else _PREDICATES[op].split()[predicate]
    return (Apply(op, args, dtype, word, flags),)


def flags_in(attributes: Mapping[str, object]) -> frozenset[str]:
    """The flags of an `arith` or `math` op, from attributes that print as MLIR prints them."""
    flags = {flag for name, flag in _UNIT_FLAGS.items() if name in attributes}
    for name in "overflowFlags", "fastmath":
        if name in attributes:
            flags.update(re.findall(r"\w+", str(attributes[name]).partition("<")[2]))
    return frozenset((flags | _FAST if "fast" in flags else flags) - {"none", "fast"})


def call(op: str, first: Scalar, *others: Scalar | float) -> Apply:
    """An op whose arguments and result all have one type."""
    rest = (Literal(x, first.dtype) if isinstance(x, int | float) else x for x in others)
    return Apply(op, (first, *rest), first.dtype)


def _magnitude_is(predicate: str, limit: float, x: Scalar) -> Scalar:
    return compare(predicate, call("math.absf", x), Literal(limit, x.dtype))


def _is_normal(x: Scalar) -> Scalar:
    large_enough = _magnitude_is("oge", x.dtype.smallest_normal, x)
    return call("arith.andi", large_enough, _magnitude_is("olt", math.inf, x))


def _flush(x: Scalar) -> Scalar:
    return select(_magnitude_is("olt", x.dtype.smallest_normal, x), call("arith.mulf", x, 0), x)


def _area_function(offset: int, x: Scalar) -> Scalar:
    """`asinh` of a positive number for an offset of 1, and `acosh` for -1."""
    root = call("math.sqrt", call("arith.addf", arith("mul", x, x), offset))
    return call("math.log", arith("add", x, root))


def _asinh(x: Scalar) -> Scalar:
    size = _area_function(1, call("math.absf", x))
    return select(compare("olt", x, Literal(0, x.dtype)), call("arith.negf", size), size)


def _atanh(x: Scalar) -> Scalar:
    one = Literal(1, x.dtype)
    ratio = call("arith.divf", arith("add", one, x), arith("sub", one, x))
    return call("arith.mulf", call("math.log", ratio), 0.5)


def _multiply_extended(a: Scalar, b: Scalar, *, unsigned: bool) -> tuple[Scalar, Scalar]:
    """The low and the high half of a product."""
    if a.dtype.bits <= 32:
        whole = arith("mul", *(cast(x, DType.I64, unsigned=unsigned) for x in (a, b)))
        return arith("mul", a, b), cast(call("arith.shrui", whole, a.dtype.bits), a.dtype)

    def halves(x: Scalar) -> tuple[Scalar, Scalar]:
        return call("arith.andi", x, 2**32 - 1), call("arith.shrui", x, 32)

    (a_low, a_high), (b_low, b_high) = halves(a), halves(b)
    first = halves(arith("add", arith("mul", a_high, b_low), halves(arith("mul", a_low, b_low))[1]))
    second = halves(arith("add", arith("mul", a_low, b_high), first[0]))
    high = arith("add", arith("add", arith("mul", a_high, b_high), first[1]), second[1])
    if not unsigned:
        for x, other in (a, b), (b, a):
            high = arith("sub", high, call("arith.andi", call("arith.shrsi", x, 63), other))
    return arith("mul", a, b), high


def _add_extended(a: Scalar, b: Scalar) -> tuple[Scalar, Scalar]:
    return arith("add", a, b), compare("ult", arith("add", a, b), a)


_EXPANSIONS: dict[str, Callable[..., Scalar | tuple[Scalar, ...]]] = {
    "arith.addui_extended": _add_extended,
    "arith.subui_extended": lambda a, b: (arith("sub", a, b), compare("ult", a, b)),
    "arith.mulsi_extended": partial(_multiply_extended, unsigned=False),
    "arith.mului_extended": partial(_multiply_extended, unsigned=True),
    "arith.maximumnumf": partial(call, "arith.maxnumf"),
    "arith.minimumnumf": partial(call, "arith.minnumf"),
    "arith.flush_denormals": _flush,
    "math.acosh": partial(_area_function, -1),
    "math.asinh": _asinh,
    "math.atanh": _atanh,
    "math.clampf": lambda x, low, high: arith("max", arith("min", x, high), low),
    "math.isfinite": partial(_magnitude_is, "olt", math.inf),
    "math.isinf": partial(_magnitude_is, "oeq", math.inf),
    "math.isnan": lambda x: compare("uno", x, x),
    "math.isnormal": _is_normal,
    "math.sincos": lambda x: (call("math.sin", x), call("math.cos", x)),
}


def _power_of_two(scale: Scalar, dtype: DType) -> Scalar:
    """The scale of a block of microscaled floats, of which only the exponent counts."""
    if scale.dtype is DType.F8E8M0FNU:
        return cast(scale, dtype)
    exponent = call(
        "arith.andi", Apply("arith.bitcast", (cast(scale, DType.F32),), DType.I32), 0x7F800000
    )
    return cast(Apply("arith.bitcast", (exponent,), DType.F32), dtype)


_CONVERSIONS: dict[str, Callable[..., Scalar]] = {
    "arith.convertf": lambda dtype, x: cast(x, dtype),
    "arith.scaling_extf": lambda dtype, x, scale: arith(
        "mul", cast(x, dtype), _power_of_two(scale, dtype)
    ),
    "arith.scaling_truncf": lambda dtype, x, scale: cast(
        call("arith.divf", x, _power_of_two(scale, x.dtype)), dtype
    ),
}

DERIVED_OPS = frozenset(_EXPANSIONS | _CONVERSIONS)


def index(value: Scalar | int) -> Scalar:
    return Literal(value, DType.INDEX) if isinstance(value, int) else value


def _on_indices(op: str) -> Callable[[Scalar | int, Scalar | int], Scalar]:
    return lambda left, right: call(op, index(left), index(right))


def _modulo(left: Scalar | int, right: Scalar | int) -> Scalar:
    """Unlike `arith.remsi`, it is never negative."""
    quotient = call("arith.floordivsi", index(left), index(right))
    return arith("sub", index(left), arith("mul", quotient, index(right)))


AFFINE_OPERATORS = {
    "+": _on_indices("arith.addi"),
    "-": _on_indices("arith.subi"),
    "*": _on_indices("arith.muli"),
    "floordiv": _on_indices("arith.floordivsi"),
    "ceildiv": _on_indices("arith.ceildivsi"),
    "mod": _modulo,
}
"""The operators of affine maps, on scalars."""
