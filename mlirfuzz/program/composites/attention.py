"""Attention as IREE states it, over any layout of its operands."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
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

    @property
    def score_loops(self) -> tuple[int, ...]:
        kept = self.result + self.value
        return tuple(number for number in dict.fromkeys(self.query + self.key) if number in kept)

    def decompose(self, build: Builder, operands: Sequence[int]) -> Sequence[int]:
        """In IREE's steps, with base 2 and sums in f32, so that the bounds cover its rounding."""
        return [self.weighted_mean(build, self.scores(build, operands), operands)]

    def scores(self, build: Builder, operands: Sequence[int], wide: DType = _WIDE) -> Term:
        """The scaled products of queries and keys, in base 2 and before any mask."""
        query, key, scale = Term(operands[0], self.query), Term(operands[1], self.key), operands[3]
        product = partial(_product, wide)
        if build.dtype(query.node).bits > 8:
            query = pointwise(build, [query, Term(scale)], _scaled)
            return reduction(build, [query, key], self.score_loops, "add", product)
        # An f8 query has too little range to be scaled itself.
        scores = reduction(build, [query, key], self.score_loops, "add", product)
        return pointwise(build, [scores, Term(scale)], _scaled)

    def weighted_sums(
        self, build: Builder, scores: Term, operands: Sequence[int], before: Sequence[Term] = ()
    ) -> list[Term]:
        """The values weighted by the powers of the scores, each row's peak, and its total weight.

        Online attention carries on from the same three results for the keys `before`.
        """
        value, wide = Term(operands[2], self.value), build.dtype(scores.node)
        narrow, rows = build.dtype(value.node), [n for n in scores.loops if n in self.result]
        # Rounding the exponent of an f8 weight would overflow.
        exponent_type = narrow if narrow.is_float and narrow.bits > 8 else wide

        def power(score: Scalar, peak: Scalar) -> Scalar:
            exponent = cast(arith("sub", score, cast(peak, wide)), exponent_type)
            return cast(function("math.exp2", exponent), narrow if narrow.is_float else wide)

        if self.mask is not None:
            scores = pointwise(build, [scores, Term(operands[4], self.mask)], _masked)
        peak = reduction(build, [scores], rows, "max", start=wide.limits[0])
        if before:
            peak = pointwise(build, [before[1], peak], partial(_combined, "max"))
        powers = pointwise(build, [scores, peak], power)
        total = reduction(build, [powers], rows, "add", lambda x: cast(x, wide))
        mixed = reduction(build, [powers, value], self.result, "add", partial(_product, wide))
        if before:
            mixed, total = (
                pointwise(
                    build, [rescaled(build, old, before[1], peak), new], partial(_combined, "add")
                )
                for old, new in [(before[0], mixed), (before[2], total)]
            )
        return [mixed, peak, total]

    def weighted_mean(self, build: Builder, scores: Term, operands: Sequence[int]) -> int:
        def mean(mixed: Scalar, total: Scalar) -> Scalar:
            return cast(function("arith.divf", mixed, total), self.dtype)

        mixed, _, total = self.weighted_sums(build, scores, operands)
        return pointwise(build, [mixed, total], mean).node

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


def rescaled(build: Builder, total: Term, old_peak: Term, peak: Term) -> Term:
    """A sum of powers that were taken against `old_peak`, as if they were taken against `peak`."""

    def body(x: Scalar, old: Scalar, new: Scalar) -> Scalar:
        return _combined("mul", x, function("math.exp2", arith("sub", old, new)))

    return pointwise(build, [total, old_peak, peak], body)


def _combined(stem: str, left: Scalar, right: Scalar) -> Scalar:
    return arith(stem, left, cast(right, left.dtype))


def _scaled(x: Scalar, scale: Scalar) -> Scalar:
    narrowest = min(x.dtype, scale.dtype, key=lambda dtype: dtype.precision)
    return _combined("mul", x, arith("mul", cast(scale, narrowest), Literal(_LOG2_E, narrowest)))


def _product(wide: DType, left: Scalar, right: Scalar) -> Scalar:
    return arith("mul", cast(left, wide), cast(right, wide))


def _masked(score: Scalar, mask: Scalar) -> Scalar:
    wide = score.dtype
    if mask.dtype.is_float:
        return arith("add", score, arith("mul", cast(mask, wide), Literal(_LOG2_E, wide)))
    return select(cast(mask, DType.I1), score, Literal(-math.inf, wide))


def _loops(indexing: IndexingMap) -> tuple[int, ...]:
    loops = tuple(number for index in indexing if (number := loop_of(index)) is not None)
    if len(loops) != len(indexing):
        raise Unreadable("an indexing map with an expression in it")
    return loops
