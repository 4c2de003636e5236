"""Integer expressions, as MLIR's affine maps have them.

They serve as indices over loops (`d0`, `d1`, ...) and as sizes over a program's dynamic extents
(`s0`, `s1`, ...). They mix with `int` under Python's operators, so one formula serves static and
dynamic shapes, and they are kept in a normal form, so equal sums compare equal.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias


@dataclass(frozen=True)
class Nonlinear:
    """A product, quotient or remainder that a sum cannot absorb."""

    op: str
    left: Expr
    right: Expr

    def __str__(self) -> str:
        left, right = (f"({x})" if " " in str(x) else x for x in (self.left, self.right))
        return f"({left} {self.op} {right})"


@dataclass(frozen=True)
class Affine:
    """A constant plus at least one term, each a variable or `Nonlinear` with its coefficient."""

    terms: tuple[tuple[str | Nonlinear, int], ...]
    constant: int = 0

    def __add__(self, other: Expr) -> Expr:
        if isinstance(other, int):
            return Affine(self.terms, self.constant + other)
        merged = dict(self.terms)
        for atom, coefficient in other.terms:
            merged[atom] = merged.get(atom, 0) + coefficient
        terms = sorted((term for term in merged.items() if term[1]), key=lambda t: str(t[0]))
        constant = self.constant + other.constant
        return Affine(tuple(terms), constant) if terms else constant

    def __mul__(self, other: Expr) -> Expr:
        if isinstance(other, Affine):
            return _nonlinear("*", *sorted((self, other), key=str))
        terms = tuple((atom, coefficient * other) for atom, coefficient in self.terms)
        return Affine(terms, self.constant * other) if other else 0

    __radd__ = __add__
    __rmul__ = __mul__

    def __neg__(self) -> Expr:
        return self * -1

    def __sub__(self, other: Expr) -> Expr:
        return self + -other

    def __rsub__(self, other: int) -> Expr:
        return -self + other

    def __floordiv__(self, other: Expr) -> Expr:
        if isinstance(other, Affine):
            return _nonlinear("floordiv", self, other)
        # MLIR moves multiples of the divisor out of a quotient too, so the two normal forms agree.
        whole = tuple((atom, c // other) for atom, c in self.terms if c % other == 0)
        rest = tuple((atom, c) for atom, c in self.terms if c % other)
        outside = Affine(whole, self.constant // other) if whole else self.constant // other
        if not rest:
            return outside
        return outside + _nonlinear("floordiv", Affine(rest, self.constant % other), other)

    def __rfloordiv__(self, other: int) -> Expr:
        return _nonlinear("floordiv", other, self)

    def __mod__(self, other: Expr) -> Expr:
        return _nonlinear("mod", self, other)

    def __rmod__(self, other: int) -> Expr:
        return _nonlinear("mod", other, self)

    def __str__(self) -> str:
        parts = [str(atom) if c == 1 else f"{atom} * {c}" for atom, c in self.terms]
        text = " + ".join(parts)
        sign = "+" if self.constant > 0 else "-"
        return f"{text} {sign} {abs(self.constant)}" if self.constant else text


Expr: TypeAlias = int | Affine

_OPERATORS: dict[str, Callable[[Any, Any], Any]] = {
    "*": operator.mul,
    "floordiv": operator.floordiv,
    "mod": operator.mod,
}


def _nonlinear(op: str, left: Expr, right: Expr) -> Affine:
    return Affine(((Nonlinear(op, left, right), 1),))


def variable(name: str) -> Affine:
    return Affine(((name, 1),))


def loop(number: int) -> Affine:
    return variable(f"d{number}")


def ceildiv(dividend: Expr, divisor: Expr) -> Expr:
    return (dividend + divisor - 1) // divisor


def name_of(expr: Expr) -> str | None:
    """The variable that `expr` is, if it is nothing more."""
    match expr:
        case Affine(((str(name), 1),), 0):
            return name
    return None


def loop_of(expr: Expr) -> int | None:
    """The number of the loop that `expr` is, if it is nothing more."""
    name = name_of(expr)
    return None if name is None else int(name[1:])


def variables(expr: Expr) -> set[str]:
    found: set[str] = set()
    for atom, _ in () if isinstance(expr, int) else expr.terms:
        found |= {atom} if isinstance(atom, str) else variables(atom.left) | variables(atom.right)
    return found


def first_loop(index: Expr) -> int:
    """The outermost loop that an index depends on, or -1 if it is a constant."""
    return min((int(name[1:]) for name in variables(index)), default=-1)


def is_linear(expr: Expr) -> bool:
    return isinstance(expr, int) or all(isinstance(atom, str) for atom, _ in expr.terms)


def coefficient(expr: Expr, name: str) -> int:
    return 0 if isinstance(expr, int) else dict(expr.terms).get(name, 0)


def substitute(expr: Expr, values: Mapping[str, Any]) -> Any:
    """Replace variables by integers, index arrays or expressions. Those not given stay."""
    if isinstance(expr, int):
        return expr
    total: Any = expr.constant
    for atom, factor in expr.terms:
        if isinstance(atom, str):
            value = values[atom] if atom in values else variable(atom)
        else:
            operands = substitute(atom.left, values), substitute(atom.right, values)
            value = _OPERATORS[atom.op](*operands)
        total = total + value * factor
    return total
