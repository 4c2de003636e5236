"""The body of a structured op as elementwise ops on whole tensors."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field

import numpy as np

from mlirfuzz.frontends.dialects import Unspellable
from mlirfuzz.frontends.terms import FrontEndBuilder, Sizes
from mlirfuzz.program.composites.elementwise import FUNCTIONS, Binary, Compare, Unary, Where
from mlirfuzz.program.dtypes import DType
from mlirfuzz.program.scalar import Apply, Element, Literal, LoopIndex, Scalar, walk
from mlirfuzz.program.terms import Term

BINARY_KINDS = {
    f"arith.{op}": kind
    for kind, ops in {
        "add": ["addf", "addi"],
        "sub": ["subf", "subi"],
        "mul": ["mulf", "muli"],
        "div": ["divf"],
        "max": ["maximumf", "maxnumf", "maxsi"],
        "min": ["minimumf", "minnumf", "minsi"],
        "and": ["andi"],
        "or": ["ori"],
        "xor": ["xori"],
    }.items()
    for op in ops
}
_UNARY_KINDS = {
    **{f"math.{kind}": kind for kind in FUNCTIONS},
    "math.absf": "abs",
    "math.absi": "abs",
    "math.round": "roundeven",
    "arith.negf": "neg",
}
CONVERSIONS = {
    f"arith.{op}" for op in ["extf", "truncf", "extsi", "trunci", "sitofp", "fptosi", "index_cast"]
}
_FROM_BOOLEANS = {"arith.extui", "arith.uitofp"}
_PREDICATES = ("eq", "ne", "lt", "le", "gt", "ge")


def tensor_dtype(dtype: DType) -> DType:
    """Front ends have no `index` type."""
    return DType.I32 if dtype is DType.INDEX else dtype


@dataclass
class Formulas:
    """The steps of one op's body. Every result has its loops in the given `order`.

    `operands` has a term for each operand of the op, or `None` where its map is not a plain one.
    """

    build: FrontEndBuilder
    operands: Sequence[Term | None]
    order: Sequence[Hashable]
    sizes: Sizes
    known: dict[Scalar, Term] = field(default_factory=dict)

    def term(self, formula: Scalar) -> Term:
        for step in walk(formula, known=self.known):
            self.known[step] = self._step(step)
        return self.known[formula]

    def binary(self, kind: str, left: Term, right: Term) -> Term:
        if kind not in ("sub", "div") and len(left.loops) < len(right.loops):
            left, right = right, left
        left, along = self._spanning(left, right)
        op = Binary(kind, along)
        if kind == "div" and not self.build.has(op, left.node, right.node):
            return self.binary("mul", left, self._unary("reciprocal", right))
        return Term(self.build.composite(op, left.node, right.node)[0], left.loops)

    def _step(self, step: Scalar) -> Term:
        match step:
            case Element(number) if operand := self.operands[number]:
                return self.build.ordered(operand, self.order)
            case Literal(value, dtype):
                return Term(self.build.constant(value, tensor_dtype(dtype)))
            case LoopIndex(number) if isinstance(size := self.sizes[number], int):
                return Term(self.build.constant(np.arange(size), DType.I32), (number,))
            case Apply():
                return self._apply(step, *(self.known[arg] for arg in step.args))
        raise Unspellable("a gather, a dynamic index or an unusual indexing map")

    def _apply(self, step: Apply, first: Term, *others: Term) -> Term:
        build, source = self.build, step.args[0].dtype
        if step.op in BINARY_KINDS:
            return self.binary(BINARY_KINDS[step.op], first, *others)
        if step.op in _UNARY_KINDS:
            return self._unary(_UNARY_KINDS[step.op], first)
        if step.op == "math.exp2":
            factor = self.term(Literal(math.log(2), source))
            return self._unary("exp", self.binary("mul", first, factor))
        is_conversion = step.op in (_FROM_BOOLEANS if source is DType.I1 else CONVERSIONS)
        if is_conversion and step.dtype is not DType.I1:
            return Term(build.convert(first.node, tensor_dtype(step.dtype)), first.loops)
        if step.predicate[-2:] in _PREDICATES:
            first, along = self._spanning(first, others[0])
            op = Compare(step.predicate[-2:], along)
            return Term(build.composite(op, first.node, others[0].node)[0], first.loops)
        if step.op == "arith.select":
            yes, along = self._spanning(others[0], first, others[1])
            no = build.expanded(others[1], yes.loops, self.sizes)
            return Term(build.composite(Where(along), first.node, yes.node, no.node)[0], yes.loops)
        raise Unspellable(step.op)

    def _unary(self, kind: str, source: Term) -> Term:
        return Term(self.build.composite(Unary(kind), source.node)[0], source.loops)

    def _spanning(self, main: Term, other: Term, *more: Term) -> tuple[Term, tuple[int, ...]]:
        """`main` broadcast over the loops of all the terms, and the axes that `other` has."""
        loops = [x for x in self.order if any(x in each.loops for each in (main, other, *more))]
        return self.build.expanded(main, loops, self.sizes), tuple(map(loops.index, other.loops))
