"""Elementwise ops as frameworks state them."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from mlirfuzz.program.build import Builder
from mlirfuzz.program.composite import CompositeOp, Drawing
from mlirfuzz.program.dtypes import DType
from mlirfuzz.program.scalar import (
    Literal,
    Scalar,
    arith,
    compare,
    function,
    select,
)
from mlirfuzz.program.terms import (
    Term,
    pointwise,
    term,
)


def _constant(stem: str, x: Scalar, value: float) -> Scalar:
    return arith(stem, x, Literal(value, x.dtype))


def _reciprocal(x: Scalar) -> Scalar:
    return function("arith.divf", Literal(1, x.dtype), x)


def _sigmoid(x: Scalar) -> Scalar:
    return _reciprocal(_constant("add", function("math.exp", function("arith.negf", x)), 1))


def _gate(x: Scalar, sign_like: Scalar) -> Scalar:
    return arith("mul", _constant("mul", x, 0.5), _constant("add", sign_like, 1))


def _gelu_tanh(x: Scalar) -> Scalar:
    cubic = arith("add", x, _constant("mul", arith("mul", arith("mul", x, x), x), 0.044715))
    return _gate(x, function("math.tanh", _constant("mul", cubic, math.sqrt(2 / math.pi))))


def _math(name: str) -> Callable[[Scalar], Scalar]:
    return lambda x: function(f"math.{name}", x)


_ON_ANY_TYPE: dict[str, Callable[[Scalar], Scalar]] = {
    "relu": lambda x: _constant("max", x, 0),
    "relu6": lambda x: _constant("min", _constant("max", x, 0), 6),
    "abs": lambda x: function("math.absf" if x.dtype.is_float else "math.absi", x),
    "neg": lambda x: function("arith.negf", x) if x.dtype.is_float else _constant("mul", x, -1),
    "square": lambda x: arith("mul", x, x),
}
_ON_FLOATS: dict[str, Callable[[Scalar], Scalar]] = {
    "sigmoid": _sigmoid,
    "silu": lambda x: arith("mul", x, _sigmoid(x)),
    "gelu": lambda x: _gate(x, function("math.erf", _constant("mul", x, math.sqrt(0.5)))),
    "gelu_tanh": _gelu_tanh,
    "softplus": lambda x: function("math.log1p", function("math.exp", x)),
    **{name: _math(name) for name in ["exp", "expm1", "tanh", "erf", "sin", "cos", "atan"]},
}
_ON_POSITIVE_FLOATS: dict[str, Callable[[Scalar], Scalar]] = {
    "reciprocal": _reciprocal,
    **{name: _math(name) for name in ["log", "log1p", "log2", "sqrt", "rsqrt"]},
}
_ROUNDINGS = {name: _math(name) for name in ["floor", "ceil", "roundeven", "trunc"]}
FUNCTIONS = _ON_ANY_TYPE | _ON_FLOATS | _ON_POSITIVE_FLOATS | _ROUNDINGS

_ON_INTEGERS = {"and": "arith.andi", "or": "arith.ori", "xor": "arith.xori"}
# For floats and for integers.
_PREDICATES = {
    "eq": ("oeq", "eq"),
    "ne": ("une", "ne"),
    **{name: (f"o{name}", f"s{name}") for name in ["lt", "le", "gt", "ge"]},
}


@dataclass(frozen=True)
class Unary(CompositeOp):
    """An activation or a math function: one of `FUNCTIONS`."""

    name = "unary"
    weight = 4

    kind: str

    def decompose(self, build: Builder, operands: Sequence[int]) -> Sequence[int]:
        return [pointwise(build, [term(build, operands[0])], FUNCTIONS[self.kind]).node]

    @classmethod
    def draw(cls, sketch: Drawing, source: int) -> Sequence[int]:
        kinds = list(_ON_ANY_TYPE)
        if sketch.dtype(source).is_float:
            kinds += [*_ON_FLOATS, *_ON_POSITIVE_FLOATS]
            kinds += _ROUNDINGS if sketch.is_exact(source) else ()
        kind = sketch.rng.choice(kinds)
        if kind in _ON_POSITIVE_FLOATS:
            source = _positive(sketch, source)
        elif kind in _ROUNDINGS:
            source = _with_constant(sketch, "mul", source, 0.25)
        return sketch.composite(cls(kind), source)


@dataclass(frozen=True)
class Binary(CompositeOp):
    """Arithmetic on two tensors. The second is broadcast: its axes run `along` those of the first.

    `kind` is add, sub, mul, max or min; div for floats; and, or or xor for integers.
    """

    name = "binary"
    weight = 3

    kind: str
    along: tuple[int, ...]

    def decompose(self, build: Builder, operands: Sequence[int]) -> Sequence[int]:
        terms = term(build, operands[0]), Term(operands[1], self.along)
        return [pointwise(build, terms, self._body).node]

    def _body(self, left: Scalar, right: Scalar) -> Scalar:
        if self.kind == "div" or self.kind in _ON_INTEGERS:
            return function(_ON_INTEGERS.get(self.kind, "arith.divf"), left, right)
        return arith(self.kind, left, right)

    @classmethod
    def draw(cls, sketch: Drawing, source: int) -> Sequence[int]:
        special = ["div"] if sketch.dtype(source).is_float else list(_ON_INTEGERS)
        kind = sketch.rng.choice(["add", "add", "sub", "mul", "mul", "max", "min", *special])
        other, along = _broadcast_operand(sketch, source, sketch.dtype(source))
        if kind == "div":
            other = _positive(sketch, other)
        return sketch.composite(cls(kind, along), source, other)


@dataclass(frozen=True)
class Compare(CompositeOp):
    """A comparison (eq, ne, lt, le, gt or ge) that gives booleans, and broadcasts as `binary`."""

    name = "compare"
    weight = 0.5
    needs_exact_source = True

    kind: str
    along: tuple[int, ...]

    def decompose(self, build: Builder, operands: Sequence[int]) -> Sequence[int]:
        for_floats, for_integers = _PREDICATES[self.kind]
        predicate = for_floats if build.dtype(operands[0]).is_float else for_integers
        terms = term(build, operands[0]), Term(operands[1], self.along)
        return [pointwise(build, terms, lambda x, y: compare(predicate, x, y)).node]

    @classmethod
    def draw(cls, sketch: Drawing, source: int) -> Sequence[int]:
        other, along = _broadcast_operand(sketch, source, sketch.dtype(source))
        return sketch.composite(cls(sketch.rng.choice(list(_PREDICATES)), along), source, other)


@dataclass(frozen=True)
class Where(CompositeOp):
    """Chooses between two tensors by booleans, whose axes run `along` those of the tensors."""

    name = "where"

    along: tuple[int, ...]

    def decompose(self, build: Builder, operands: Sequence[int]) -> Sequence[int]:
        condition, yes, no = Term(operands[0], self.along), *(term(build, x) for x in operands[1:])
        return [pointwise(build, [condition, yes, no], select, yes.loops).node]

    @classmethod
    def draw(cls, sketch: Drawing, source: int) -> Sequence[int]:
        shape, dtype = sketch.shape(source), sketch.dtype(source)
        if sketch.is_exact(source) and sketch.chance(0.4):
            [condition], along = Compare.draw(sketch, source), tuple(range(len(shape)))
        else:
            condition, along = _broadcast_operand(sketch, source, DType.I1)
        other = (
            sketch.operand(shape, dtype) if sketch.chance(0.6) else sketch.fill(shape, -3, dtype)
        )
        return sketch.composite(cls(along), condition, *sketch.rng.sample([source, other], 2))


def _broadcast_operand(sketch: Drawing, source: int, dtype: DType) -> tuple[int, tuple[int, ...]]:
    """A tensor that has some or all of the source's axes, and those axes."""
    shape, whole = sketch.shape(source), sketch.chance(0.4)
    along = tuple(axis for axis in range(len(shape)) if whole or sketch.chance(0.5))
    make = sketch.input if dtype is DType.I1 else sketch.operand
    return make([shape[axis] for axis in along], dtype), along


def _with_constant(sketch: Drawing, kind: str, source: int, value: float) -> int:
    return sketch.composite(Binary(kind, ()), source, sketch.constant(value, sketch.dtype(source)))[
        0
    ]


def _positive(sketch: Drawing, source: int) -> int:
    return _with_constant(sketch, "add", sketch.composite(Unary("abs"), source)[0], 0.25)
