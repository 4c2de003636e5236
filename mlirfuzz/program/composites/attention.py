"""Attention as IREE states it, over any layout of its operands."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Self

from mlirfuzz.program.affine import Expr, loop, loop_of
from mlirfuzz.program.build import Builder, identity_map
from mlirfuzz.program.composite import (
    FLOATS,
    Drawing,
    Mask,
    NativeOp,
    ParsedOp,
    Role,
    Variant,
)
from mlirfuzz.program.composites.indexing import Take
from mlirfuzz.program.dtypes import DType
from mlirfuzz.program.model import IndexingMap
from mlirfuzz.program.read.errors import Unreadable
from mlirfuzz.program.scalar import (
    Apply,
    Element,
    Literal,
    LoopIndex,
    Scalar,
    arith,
    cast,
    compare,
    function,
    rewrite,
    select,
    walk,
)
from mlirfuzz.program.terms import (
    Term,
    pointwise,
    reduction,
)

_WIDE = DType.F32
_LOG2_E = math.log2(math.e)
_SCORE = Element(0, _WIDE)
HIDDEN = Literal(-math.inf, _WIDE)
_MOST_SCORES = 1 << 14


@dataclass(frozen=True)
class Attention(NativeOp):
    """`iree_linalg_ext.attention`, with a boolean or an additive mask.

    The operands are the query, the key, the value, a scalar scale and perhaps a mask. Each tuple
    gives the loop along each axis of a tensor. `visible` is a condition on the loop indices, by
    which the op's region hides scores. A row that is wholly hidden is undefined.
    """

    name = "attention"
    source_types = FLOATS - {DType.F64}
    mlir_name = "iree_linalg_ext.attention"
    weight = 5
    syntaxes = ("properties", "attributes")

    query: tuple[int, ...]
    key: tuple[int, ...]
    value: tuple[int, ...]
    result: tuple[int, ...]
    dtype: DType
    mask: tuple[int, ...] | None = None
    visible: Scalar | None = field(default=None, kw_only=True)

    @property
    def region(self) -> Scalar:
        return _SCORE if self.visible is None else select(self.visible, _SCORE, HIDDEN)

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
        scores = self.scores(build, operands)
        if self.visible is not None:
            region = _in_order(self.region, self.score_loops)
            scores = pointwise(build, [scores], lambda _: region)
        return [self.weighted_mean(build, scores, operands)]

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
            scores = pointwise(build, [scores, Term(operands[4], self.mask)], masked)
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
        def average(mixed: Scalar, total: Scalar) -> Scalar:
            return cast(function("arith.divf", mixed, total), self.dtype)

        mixed, _, total = self.weighted_sums(build, scores, operands)
        return pointwise(build, [mixed, total], average).node

    def simpler(self, operands: Sequence[int]) -> Iterator[Variant]:
        yield replace(self, mask=None), operands[:4]
        yield replace(self, visible=None), operands

    def roles(self) -> Mapping[int, Role]:
        return {} if self.mask is None else {4: Mask(empty_rows=False)}

    @classmethod
    def draw_source(cls, sketch: Drawing, dtype: DType) -> int:
        return draw_query(sketch, dtype, sketch.rng.choice([0, 1, 1, 1, 2, 2, 3]))

    @classmethod
    def draw(cls, sketch: Drawing, source: int) -> Sequence[int]:
        if not is_query(sketch, source):
            return ()
        rng, dtype = sketch.rng, sketch.dtype(source)
        *batch, rows, inner = query = tuple(range(len(sketch.shape(source))))
        sizes = list(sketch.shape(source))
        # Grouped heads share their keys and values.
        shared = batch[:-1] if len(batch) > 1 and sketch.chance(0.4) else batch
        length, width = draw_keys(sketch, source)
        is_paged = sketch.chance(0.15)
        sizes += [sketch.dim("batch", 4), sketch.size("spatial", 16)] if is_paged else [length]
        keys, column = list(range(inner + 1, len(sizes))), len(sizes)
        sizes.append(width)
        key = (*shared, *keys, inner)
        value = (
            (*shared, column, *keys)
            if sketch.chance(0.2) and not is_paged
            else (*shared, *keys, column)
        )
        heads_last = len(batch) == 2 and sketch.chance(0.2)
        result = (batch[0], rows, batch[1], column) if heads_last else (*batch, rows, column)
        op = cls(query, key, value, result, _WIDE if sketch.chance(0.2) else dtype)

        operands = [source]
        if is_paged:
            count, page = sketch.size("spatial", 12), [sizes[keys[1]]]
            table = sketch.input([sizes[n] for n in (*shared, keys[0])], DType.I32)
            caches = [sketch.input([count, *page, sizes[n]], dtype) for n in (inner, column)]
            operands += [sketch.composite(Take(0), cache, table)[0] for cache in caches]
        else:
            operands += [sketch.operand([sizes[n] for n in loops], dtype) for loops in (key, value)]
        operands.append(sketch.scalar(draw_scale(sketch, source), rng.choice([dtype, _WIDE])))
        op, masks = op.with_random_mask(sketch, sizes, rows)
        # Front ends number the loops of the result first or, with a region, those of the scores.
        if op.visible is not None and sketch.chance(0.85):
            op = op.renumbered([*batch, rows, *keys, inner, column])
        elif sketch.chance(0.5):
            op = op.renumbered([*batch, rows, column, inner, *keys])
        return sketch.composite(op, *operands, *masks)

    def with_random_mask(
        self, sketch: Drawing, sizes: Sequence[Expr], rows: int
    ) -> tuple[Self, list[int]]:
        """The op with scores hidden in one of several ways, and its mask operand if it has one.

        `sizes` are those of the loops. The batch loops come before `rows`.
        """
        rng, batch, keys = sketch.rng, self.score_loops[:rows], self.score_loops[rows + 1 :]
        match rng.choice(["plain", "plain", "boolean", "additive", "causal", "region"]):
            case "boolean" | "additive" as form:
                outer = rng.choice([batch, batch, batch[:1], ()])
                mask = (*outer, rows, *keys) if sketch.chance(0.8) else (*outer, *keys)
                dtype = DType.I1 if form == "boolean" else self.dtype
                return replace(self, mask=mask), [sketch.input([sizes[n] for n in mask], dtype)]
            case "causal" if len(keys) == 1:
                return replace(self, mask=(rows, *keys)), [
                    causal_mask(sketch, sizes[rows], sizes[keys[0]])
                ]
            case "region":
                ahead = arith(
                    "add", LoopIndex(rows), Literal(rng.choice([0, 0, 1, 5]), DType.INDEX)
                )
                return replace(self, visible=compare("ule", LoopIndex(keys[-1]), ahead)), []
        return self, []

    def renumbered(self, order: Sequence[int]) -> Self:
        """The same op with its loops in another order."""

        def each(loops: tuple[int, ...]) -> tuple[int, ...]:
            return tuple(map(order.index, loops))

        query, key, value, result = map(each, (self.query, self.key, self.value, self.result))
        visible = self.visible and _in_order(self.visible, order)
        return type(self)(
            query, key, value, result, self.dtype, self.mask and each(self.mask), visible=visible
        )

    @classmethod
    def read(cls, op: ParsedOp) -> tuple[Self, Sequence[int]]:
        *operands, init = map(op.operand, range(op.operand_count))
        narrow, *others = map(op.build.dtype, operands[:3])
        if narrow.bits not in (16, 32) or others != [narrow, narrow]:
            raise Unreadable("operands of mixed or 8-bit types")
        if op.has("is_causal"):
            raise Unreadable("is_causal")
        query, key, value, _, *masks, result = map(_loops, op.indexing_maps())
        found = cls(query, key, value, result, op.build.dtype(init), masks[0] if masks else None)
        # IREE hands the region scores that are scaled for base 2, so only hiding is well defined.
        [region] = op.body(_SCORE)
        if isinstance(region, Apply) and region.args[1:] == (_SCORE, HIDDEN):
            steps = list(walk(region.args[0]))
            loops = {step.loop for step in steps if isinstance(step, LoopIndex)}
            if _SCORE not in steps and loops <= {*found.score_loops}:
                found = replace(found, visible=region.args[0])
        if region != found.region:
            raise Unreadable("a region that changes the scores")
        return found, operands


def draw_query(sketch: Drawing, dtype: DType, batch_rank: int) -> int:
    # Matrix units take f16 in whole tiles, and a decoding step has one row.
    aligned = sketch.chance(0.4)
    inner = sketch.rng.choice([16, 32, 64, 128]) if aligned else sketch.size("wide", 80)
    shape = [sketch.rng.choice([1, 16, 32, 64]) if aligned else sketch.dim("wide", 70), inner]
    for _ in range(batch_rank):
        shape.insert(0, sketch.dim("batch", min(256 // sketch.elements(shape[:-1]), 8)))
    return sketch.operand(shape, dtype)


def is_query(sketch: Drawing, query: int) -> bool:
    shape = sketch.shape(query)
    return (
        2 <= len(shape) <= 5
        and sketch.elements(shape[:-1]) <= 1024
        and sketch.elements(shape[-1:]) <= 256
    )


def draw_keys(sketch: Drawing, query: int) -> tuple[Expr, Expr]:
    """The number of keys, and the width of a value."""
    *outer, rows, inner = sketch.shape(query)
    most = _MOST_SCORES // sketch.elements([*outer, rows])
    width = inner if sketch.chance(0.7) else sketch.size("wide", 64)
    most = min(most, 4 * _MOST_SCORES // sketch.elements([*outer, inner]))
    if sketch.chance(0.3) and sketch.elements([rows]) <= most:
        return rows, width
    if isinstance(inner, int) and inner % 16 == 0 and most >= 16 and sketch.chance(0.6):
        return 16 * sketch.size("wide", min(most // 16, 16)), width
    return sketch.dim("deep", min(most, 600)), width


def draw_scale(sketch: Drawing, query: int) -> float:
    return sketch.rng.choice([sketch.elements(sketch.shape(query)[-1:]) ** -0.5, 0.125, 0.25, 0.5])


def causal_mask(build: Builder, rows: Expr, keys: Expr) -> int:
    body = compare("ule", LoopIndex(1), LoopIndex(0))
    init = build.empty([rows, keys], DType.I1)
    return build.structured("generic", [init], [identity_map(2)], [False, False], body)


def rescaled(build: Builder, total: Term, old_peak: Term, peak: Term) -> Term:
    """A sum of powers that were taken against `old_peak`, as if they were taken against `peak`."""

    def body(x: Scalar, old: Scalar, new: Scalar) -> Scalar:
        return _combined("mul", x, function("math.exp2", arith("sub", old, new)))

    return pointwise(build, [total, old_peak, peak], body)


def _combined(stem: str, left: Scalar, right: Scalar) -> Scalar:
    return arith(stem, left, cast(right, left.dtype))


def _scaled(x: Scalar, scale: Scalar) -> Scalar:
    narrowest = min(x.dtype, scale.dtype, key=lambda dtype: dtype.precision)
    # As a conversion, the bounds hold the constant both rounded and not.
    factor = (
        cast(Literal(_LOG2_E, _WIDE), narrowest)
        if narrowest.bits < 32
        else Literal(_LOG2_E, narrowest)
    )
    return _combined("mul", x, arith("mul", cast(scale, narrowest), factor))


def _product(wide: DType, left: Scalar, right: Scalar) -> Scalar:
    return arith("mul", cast(left, wide), cast(right, wide))


def masked(score: Scalar, mask: Scalar) -> Scalar:
    wide = score.dtype
    if mask.dtype.is_float:
        return arith("add", score, arith("mul", cast(mask, wide), Literal(_LOG2_E, wide)))
    return select(cast(mask, DType.I1), score, Literal(-math.inf, wide))


def _in_order(formula: Scalar, order: Sequence[int]) -> Scalar:
    """The formula with its loops numbered by their position in `order`."""
    return rewrite(
        formula, lambda x: LoopIndex(order.index(x.loop)) if isinstance(x, LoopIndex) else x
    )


def _loops(indexing: IndexingMap) -> tuple[int, ...]:
    loops = tuple(number for index in indexing if (number := loop_of(index)) is not None)
    if len(loops) != len(indexing):
        raise Unreadable("an indexing map with an expression in it")
    return loops
