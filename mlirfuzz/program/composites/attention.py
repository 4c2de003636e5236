"""Attention as IREE states it, over any layout of its operands."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

from mlirfuzz.program.affine import Expr, loop, loop_of
from mlirfuzz.program.build import Builder
from mlirfuzz.program.composite import Drawing, NativeOp, ParsedOp
from mlirfuzz.program.dtypes import DType
from mlirfuzz.program.model import IndexingMap
from mlirfuzz.program.read.errors import Unreadable
from mlirfuzz.program.scalar import Element, Literal, Scalar, arith, cast, function, select
from mlirfuzz.program.terms import Term, pointwise, reduction

_WIDE = DType.F32
_LOG2_E = math.log2(math.e)


@dataclass(frozen=True)
class Attention(NativeOp):
    """`iree_linalg_ext.attention`, with a boolean or an additive mask.

    The operands are the query, the key, the value, a scalar scale and perhaps a mask. Each tuple
    gives the loop along each axis of a tensor. A row that is wholly masked is undefined.
    """

    name = "attention"
    mlir_name = "iree_linalg_ext.attention"
    syntaxes = ("properties", "attributes")

    query: tuple[int, ...]
    key: tuple[int, ...]
    value: tuple[int, ...]
    result: tuple[int, ...]
    dtype: DType
    mask: tuple[int, ...] | None = None

    @property
    def maps(self) -> list[IndexingMap]:
        masks = [] if self.mask is None else [self.mask]
        tensors = [self.query, self.key, self.value, (), *masks, self.result]
        return [tuple(map(loop, loops)) for loops in tensors]

    @property
    def loop_count(self) -> int:
        return len({*self.query, *self.key, *self.value})

    def decompose(self, build: Builder, operands: Sequence[int]) -> Sequence[int]:
        """In IREE's steps, with base 2 and sums in f32, so that the bounds cover its rounding."""
        query, key, value = map(Term, operands, [self.query, self.key, self.value])
        narrow = build.dtype(query.node)
        every = [n for n in dict.fromkeys(self.query + self.key) if n in self.result + self.value]
        rows = [n for n in every if n in self.result]

        def scaled(x: Scalar, scale: Scalar) -> Scalar:
            return arith("mul", x, arith("mul", cast(scale, narrow), Literal(_LOG2_E, narrow)))

        def power(score: Scalar, peak: Scalar) -> Scalar:
            return function("math.exp2", cast(arith("sub", score, peak), narrow))

        def mean(mixed: Scalar, total: Scalar) -> Scalar:
            return cast(function("arith.divf", mixed, total), self.dtype)

        query = pointwise(build, [query, Term(operands[3])], scaled)
        scores = reduction(build, [query, key], every, "add", _wide_product)
        if self.mask is not None:
            scores = pointwise(build, [scores, Term(operands[4], self.mask)], _masked)
        peak = reduction(build, [scores], rows, "max", start=_WIDE.limits[0])
        powers = pointwise(build, [scores, peak], power)
        total = reduction(build, [powers], rows, "add", lambda x: cast(x, _WIDE))
        mixed = reduction(build, [powers, value], self.result, "add", _wide_product)
        return [pointwise(build, [mixed, total], mean).node]

    def simpler(self, operands: Sequence[int]) -> Iterator[tuple[Self, Sequence[int]]]:
        if self.mask is not None:
            yield replace(self, mask=None), operands[:4]

    @classmethod
    def draw_source(cls, sketch: Drawing) -> int:
        shape = [sketch.dim("batch", 4), sketch.dim("wide", 64), sketch.size("wide", 64)]
        return sketch.operand(shape, sketch.element_type(floats_only=True))

    @classmethod
    def draw(cls, sketch: Drawing, source: int) -> Sequence[int]:
        shape, dtype = sketch.shape(source), sketch.dtype(source)
        if len(shape) != 3 or not dtype.is_float or dtype.bits not in (16, 32):
            return ()
        sizes: list[Expr] = [*shape, sketch.dim("wide", 64), sketch.size("wide", 64)]
        op = cls((0, 1, 2), (0, 3, 2), (0, 3, 4), (0, 1, 4), dtype)
        others = [sketch.operand([sizes[n] for n in x], dtype) for x in (op.key, op.value)]
        return sketch.composite(op, source, *others, sketch.scalar(0.125, dtype))

    @classmethod
    def read(cls, op: ParsedOp) -> tuple[Self, Sequence[int]]:
        *operands, init = map(op.operand, range(op.operand_count))
        narrow, *others = map(op.build.dtype, operands[:3])
        if narrow.bits not in (16, 32) or others != [narrow, narrow]:
            raise Unreadable("operands of mixed or 8-bit types")
        if op.has("is_causal"):
            raise Unreadable("is_causal")
        if op.body(score := Element(0, _WIDE)) != [score]:
            raise Unreadable("a region that changes the scores")
        query, key, value, _, *mask, result = map(_loops, op.indexing_maps())
        return cls(query, key, value, result, op.build.dtype(init), *mask), operands


def _wide_product(left: Scalar, right: Scalar) -> Scalar:
    return arith("mul", cast(left, _WIDE), cast(right, _WIDE))


def _masked(score: Scalar, mask: Scalar) -> Scalar:
    if mask.dtype.is_float:
        return arith("add", score, arith("mul", cast(mask, _WIDE), Literal(_LOG2_E, _WIDE)))
    return select(cast(mask, DType.I1), score, Literal(-math.inf, _WIDE))


def _loops(indexing: IndexingMap) -> tuple[int, ...]:
    loops = tuple(number for index in indexing if (number := loop_of(index)) is not None)
    if len(loops) != len(indexing):
        raise Unreadable("an indexing map with an expression in it")
    return loops
