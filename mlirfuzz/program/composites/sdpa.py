"""Scaled dot-product attention, as frameworks state it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from mlirfuzz.program.build import Builder
from mlirfuzz.program.composite import (
    FLOATS,
    CompositeOp,
    Drawing,
    Mask,
    Role,
    Variant,
)
from mlirfuzz.program.composites.attention import (
    HIDDEN,
    Attention,
    causal_mask,
    draw_keys,
    draw_query,
    draw_scale,
    is_query,
    masked,
)
from mlirfuzz.program.dtypes import DType
from mlirfuzz.program.scalar import (
    Literal,
    compare,
    select,
)
from mlirfuzz.program.terms import (
    Term,
    pointwise,
    reduction,
)


@dataclass(frozen=True)
class ScaledDotProductAttention(CompositeOp):
    """Attention as PyTorch defines it, on `[batch, heads, length, width]` or without the batch.

    The operands are the query, the key, the value and perhaps a boolean or additive mask, which
    has the last axes of the scores. `group` query heads share each key head. A row that is wholly
    masked gives zeros.
    """

    name = "sdpa"
    source_types = FLOATS - {DType.F64}
    # Most of today's models spend their time here, and it has the most forms to lower.
    weight = 9

    scale: float
    causal: bool
    group: int

    def decompose(self, build: Builder, operands: Sequence[int]) -> Sequence[int]:
        query, key, value, *masks = operands
        rank, dtype = len(build.shape(query)), build.dtype(query)
        heads = rank - 3
        if self.causal:
            masks = [causal_mask(build, build.shape(query)[-2], build.shape(key)[-2])]
        if self.group > 1:
            query = build.split(query, heads, build.shape(key)[heads], self.group)
            if masks and len(build.shape(masks[0])) > 2:
                axis = len(build.shape(masks[0])) - 3
                masks = [build.split(masks[0], axis, build.shape(key)[heads], self.group)]
        *batch, rows, inner = loops = tuple(range(len(build.shape(query))))
        shared, keys, column = batch[: heads + 1], inner + 1, inner + 2
        mask = (*batch, rows, keys)[-len(build.shape(masks[0])) :] if masks else None
        op = Attention(
            loops,
            (*shared, keys, inner),
            (*shared, keys, column),
            (*batch, rows, column),
            dtype,
            mask,
        )
        [result] = build.composite(
            op, query, key, value, build.scalar(self.scale, DType.F32), *masks
        )
        if mask is not None and not self.causal:
            zero = Literal(0, DType.F32)
            peak = reduction(
                build, [Term(masks[0], mask)], mask[:-1], "max", lambda x: masked(zero, x)
            )
            result = pointwise(
                build,
                [Term(result, op.result), peak],
                lambda x, top: select(compare("oeq", top, HIDDEN), Literal(0, dtype), x),
            ).node
        return [build.merge(result, heads) if self.group > 1 else result]

    def simpler(self, operands: Sequence[int]) -> Iterator[Variant]:
        yield replace(self, causal=False), operands[:3]
        yield replace(self, group=1), operands

    def roles(self) -> Mapping[int, Role]:
        return {3: Mask(empty_rows=True)}

    @classmethod
    def draw_source(cls, sketch: Drawing, dtype: DType) -> int:
        return draw_query(sketch, dtype, sketch.rng.choice([1, 2, 2, 2]))

    @classmethod
    def draw(cls, sketch: Drawing, source: int) -> Sequence[int]:
        shape, dtype = sketch.shape(source), sketch.dtype(source)
        if len(shape) not in (3, 4) or not is_query(sketch, source):
            return ()
        *batch, heads, rows, inner = shape
        group = sketch.divisor(heads) if isinstance(heads, int) and sketch.chance(0.4) else 1
        length, width = draw_keys(sketch, source)
        form = sketch.rng.choice(["plain", "causal", "boolean", "additive", "additive"])
        shapes = ([*batch, heads // group, length, size] for size in (inner, width))
        operands = [sketch.operand(each, dtype) for each in shapes]
        if form in ("boolean", "additive"):
            scores = [*batch, heads, rows, length]
            mask_type = DType.I1 if form == "boolean" else dtype
            operands.append(sketch.input(scores if sketch.chance(0.8) else scores[-2:], mask_type))
        op = cls(draw_scale(sketch, source), form == "causal", group)
        return sketch.composite(op, source, *operands)
