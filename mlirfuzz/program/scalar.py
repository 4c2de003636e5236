"""The body of a structured op: what one iteration computes, as a tree of scalar operations."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import TypeAlias

from mlirfuzz.program.dtypes import DType


@dataclass(frozen=True)
class Element:
    """The element of an operand that its indexing map selects."""

    operand: int
    dtype: DType


@dataclass(frozen=True)
class Literal:
    value: float
    dtype: DType


@dataclass(frozen=True)
class LoopIndex:
    """`linalg.index`."""

    loop: int
    dtype: DType = DType.INDEX


@dataclass(frozen=True)
class Gather:
    """`tensor.extract` from a captured operand, at the indices `args`."""

    operand: int
    args: tuple[Scalar, ...]
    dtype: DType


@dataclass(frozen=True)
class Apply:
    """An `arith` or `math` op, under its full name. Only comparisons have a predicate."""

    op: str
    args: tuple[Scalar, ...]
    dtype: DType
    predicate: str = ""


Scalar: TypeAlias = Element | Literal | LoopIndex | Gather | Apply


def arith(stem: str, left: Scalar, right: Scalar) -> Apply:
    """`add`, `sub`, `mul`, `max`, `min`, `maxu` or `minu`, as linalg's named ops spell it."""
    for_floats, for_integers = _BINARY[stem]
    op = for_floats if left.dtype.is_float else for_integers
    return Apply(f"arith.{op}", (left, right), left.dtype)


_BINARY = {
    "add": ("addf", "addi"),
    "sub": ("subf", "subi"),
    "mul": ("mulf", "muli"),
    "max": ("maximumf", "maxsi"),
    "min": ("minimumf", "minsi"),
    "maxu": ("maximumf", "maxui"),
    "minu": ("minimumf", "minui"),
}


def compare(predicate: str, left: Scalar, right: Scalar) -> Apply:
    op = "arith.cmpf" if left.dtype.is_float else "arith.cmpi"
    return Apply(op, (left, right), DType.I1, predicate)


def select(condition: Scalar, yes: Scalar, no: Scalar) -> Apply:
    return Apply("arith.select", (condition, yes, no), yes.dtype)


def cast(value: Scalar, to: DType, *, unsigned: bool = False) -> Scalar:
    """Convert as linalg's named ops do."""
    source, sign = value.dtype, "u" if unsigned else "s"
    if source is to:
        return value
    if source.is_float and to.is_float:
        if source.bits == to.bits:  # No one op converts between, say, f16 and bf16.
            return cast(cast(value, DType.F32), to)
        op = "extf" if source.bits < to.bits else "truncf"
    elif source.is_float:
        op = f"fpto{sign}i"
    elif source is DType.INDEX and to.is_float:
        return cast(cast(value, DType.I32), to)
    elif to.is_float:
        op = f"{sign}itofp"
    elif DType.INDEX in (source, to):
        op = "index_castui" if unsigned else "index_cast"
    else:
        op = f"ext{sign}i" if source.bits < to.bits else "trunci"
    return Apply(f"arith.{op}", (value,), to)


def walk(*roots: Scalar) -> Iterator[Scalar]:
    """Every distinct subexpression, arguments before their uses."""
    seen: set[Scalar] = set()

    def visit(scalar: Scalar) -> Iterator[Scalar]:
        if scalar not in seen:
            seen.add(scalar)
            for arg in scalar.args if isinstance(scalar, Apply | Gather) else ():
                yield from visit(arg)
            yield scalar

    for root in roots:
        yield from visit(root)


def rewrite(scalar: Scalar, change: Callable[[Scalar], Scalar]) -> Scalar:
    """Apply `change` to every subexpression, arguments first."""
    if isinstance(scalar, Apply | Gather):
        scalar = replace(scalar, args=tuple(rewrite(arg, change) for arg in scalar.args))
    return change(scalar)
