"""Matmuls on weights that are quantized in blocks, as language models store them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from mlirfuzz.program.build import Builder
from mlirfuzz.program.composite import (
    FLOATS,
    Between,
    CompositeOp,
    Drawing,
    Role,
    SpelledOp,
    Variant,
)
from mlirfuzz.program.dtypes import DType
from mlirfuzz.program.scalar import (
    Gather,
    Literal,
    Scalar,
    arith,
    cast,
    function,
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


@dataclass(frozen=True)
class ScaledMatmul(SpelledOp):
    """An MXFP4 matmul: pairs of f4 numbers in bytes, with a power of two for each block of 32.

    The operands are bytes: two matrices `[rows, blocks, 16]`, and their exponents `[rows, blocks]`.
    """

    name = "mxfp4_matmul"
    weight = 0.7
    source_types = frozenset({DType.I8})

    def decompose(self, build: Builder, operands: Sequence[int]) -> Sequence[int]:
        """By tables, since a target may take these types here and yet not convert to them."""

        def number(byte: Scalar, exponent: Scalar, shift: Scalar) -> Scalar:
            bits = function(
                "arith.andi", function("arith.shrui", byte, shift), Literal(15, DType.I8)
            )
            # The tables follow the three inputs and the init.
            small, scale = (
                Gather(operand, (cast(code, DType.INDEX, unsigned=True),), DType.F32)
                for operand, code in [(4, bits), (5, exponent)]
            )
            return arith("mul", small, scale)

        tables = [
            build.constant(np.arange(2**dtype.bits, dtype=np.uint8).view(dtype.numpy), DType.F32)
            for dtype in (DType.F4E2M1FN, DType.F8E8M0FNU)
        ]
        shifts = Term(build.constant([0, 4], DType.I8), ("half",))
        factors = []
        for rows, matrix, exponents in zip("mn", operands[:2], operands[2:], strict=True):
            terms = Term(matrix, (rows, "block", "byte")), Term(exponents, (rows, "block")), shifts
            factors.append(pointwise(build, terms, number, (rows, "block", "byte", "half"), tables))
        return [reduction(build, factors, "mn", "add", lambda x, y: arith("mul", x, y)).node]

    def roles(self) -> Mapping[int, Role]:
        any_byte, near_one = Between(-128, 127), Between(125, 127)
        return dict(enumerate([any_byte, any_byte, near_one, near_one]))

    @classmethod
    def draw_source(cls, sketch: Drawing, dtype: DType) -> int:
        return sketch.input([_draw_rows(sketch), sketch.rng.choice([1, 2, 4, 4, 8]), 16], dtype)

    @classmethod
    def draw(cls, sketch: Drawing, source: int) -> Sequence[int]:
        shape = sketch.shape(source)
        if shape[2:] != (16,) or not all(isinstance(dim, int) for dim in shape):
            return ()
        other = [_draw_rows(sketch), *shape[1:]]
        exponents = [sketch.input(each[:2], DType.I8) for each in (shape, other)]
        return sketch.composite(cls(), source, sketch.input(other, DType.I8), *exponents)


def _draw_rows(sketch: Drawing) -> int:
    return sketch.rng.choice([16, 32, 64]) if sketch.chance(0.6) else sketch.size("wide", 64)
