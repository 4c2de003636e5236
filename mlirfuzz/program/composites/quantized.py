"""Matmuls on weights that are quantized in blocks, as language models store them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from mlirfuzz.program.build import Builder
from mlirfuzz.program.composite import FLOATS, CompositeOp, Drawing, Variant
from mlirfuzz.program.dtypes import DType
from mlirfuzz.program.scalar import (
    Scalar,
    arith,
    cast,
)
from mlirfuzz.program.terms import (
    Term,
    accumulator_of,
    converted,
    pointwise,
    reduction,
    term,
)


@dataclass(frozen=True)
class BlockQuantizedLinear(CompositeOp):
    """A linear layer on i4, i8 or f8 weights with a scale, and perhaps an offset, for each block.

    The weights are `[outputs, blocks, block size]`, and the scales and offsets `[outputs, blocks]`.
    """

    name = "block_quantized_linear"
    source_types = FLOATS
    weight = 2

    unsigned: bool

    def decompose(self, build: Builder, operands: Sequence[int]) -> Sequence[int]:
        source, weights, *parameters = operands
        dtype, axis = build.dtype(source), len(build.shape(source)) - 1
        wide = accumulator_of(dtype)

        def dequantize(stored: Scalar, scale: Scalar, offset: Scalar | None = None) -> Scalar:
            whole = (
                stored if stored.dtype.is_float else cast(stored, DType.I32, unsigned=self.unsigned)
            )
            number = cast(whole, dtype, unsigned=self.unsigned)
            return arith("mul", arith("sub", number, offset) if offset else number, scale)

        terms = [Term(weights, ("n", axis, axis + 1)), *(Term(x, ("n", axis)) for x in parameters)]
        blocks = term(build, build.split(source, axis, *build.shape(weights)[1:]))
        product = reduction(
            build,
            [blocks, pointwise(build, terms, dequantize)],
            [*range(axis), "n"],
            "add",
            lambda x, y: arith("mul", cast(x, wide), cast(y, wide)),
        )
        return [converted(build, product.node, dtype)]

    def simpler(self, operands: Sequence[int]) -> Iterator[Variant]:
        yield self, operands[:3]

    @classmethod
    def draw_source(cls, sketch: Drawing, dtype: DType) -> int:
        inner = sketch.rng.choice([8, 16, 32, 32, 64, 128]) * sketch.size("spatial", 8)
        rows = [sketch.dim("wide", 32)] if sketch.chance(0.8) else []
        return sketch.operand([*rows, inner], dtype)

    @classmethod
    def draw(cls, sketch: Drawing, source: int) -> Sequence[int]:
        shape, dtype = sketch.shape(source), sketch.dtype(source)
        inner = shape[-1] if shape and isinstance(shape[-1], int) else 1
        sizes = [size for size in (2, 8, 16, 32, 64, 128) if inner % size == 0]
        stored = [x for x in (DType.I4, DType.I4, DType.I8, DType.F8E4M3FN) if sketch.allows(x)]
        if not sizes:
            return ()
        size, storage = sketch.rng.choice(sizes[-3:]), sketch.rng.choice(stored or [DType.I8])
        outputs = sketch.size("wide", min((1 << 20) // sketch.elements(shape), (1 << 15) // inner))
        weights = sketch.input([outputs, inner // size, size], storage)
        count = 1 if storage.is_float else sketch.rng.randint(1, 2)
        parameters = [sketch.input([outputs, inner // size], dtype) for _ in range(count)]
        op = cls(not storage.is_float and sketch.chance(0.5))
        return sketch.composite(op, source, weights, *parameters)
