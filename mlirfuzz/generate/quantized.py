"""Going between floats and int8, and the int8 matmul pipelines that are built of those steps.

Scales are powers of two, so that the only roundings are those that the IR asks for.
"""

from dataclasses import replace
from math import log2

import numpy as np

from mlirfuzz.generate.anchors import vector, zero_point
from mlirfuzz.generate.geometry import Geometry, draw_geometry
from mlirfuzz.generate.sketch import Along, Sketch
from mlirfuzz.program.dtypes import DType
from mlirfuzz.program.model import Shape
from mlirfuzz.program.named import NAMED_OPS, NamedOp
from mlirfuzz.program.scalar import Apply, Literal, Scalar, arith, cast

I8, I32, F32 = DType.I8, DType.I32, DType.F32


def scales(sketch: Sketch, shape: Shape, around: int, dtype: DType) -> Along:
    """Powers of two near `2**around`: one for the whole tensor, or one for each channel."""
    if shape and isinstance(count := shape[-1], int) and sketch.chance(0.6):
        values = [2.0 ** (around + sketch.rng.randint(-1, 1)) for _ in range(count)]
        return sketch.constant(values, dtype), [len(shape) - 1]
    return sketch.scalar(2.0**around, dtype), []


def dequantize(sketch: Sketch, value: int, to: DType) -> int:
    shape, unsigned = sketch.type(value).shape, sketch.chance(0.3)
    offset = Literal(sketch.rng.randint(-3, 3), to)

    def body(x: Scalar, scale: Scalar) -> Scalar:
        whole = cast(cast(x, I32, unsigned=unsigned), to)
        return arith("mul", arith("sub", whole, offset), scale)

    return sketch.elementwise(shape, [value, scales(sketch, shape, -2, to)], body)


def quantize(sketch: Sketch, value: int) -> int:
    """Scale a tensor so that a few of its elements saturate, then round, shift and clamp to i8."""
    shape, rng = sketch.type(value).shape, sketch.rng
    sample = abs(sketch.sample(value))
    typical = float(np.median(sample[np.isfinite(sample)])) if np.isfinite(sample).any() else 0
    scale = scales(sketch, shape, round(log2(36 / max(typical, 1 / 64))), F32)
    rounding, unsigned = (
        rng.choice(["math.roundeven", "math.roundeven", "math.round"]),
        sketch.chance(0.3),
    )
    least, greatest = (0, 255) if unsigned else (-128, 127)
    zero = least + 128 + rng.randint(-20, 20)

    def body(x: Scalar, factor: Scalar) -> Scalar:
        whole = Apply(rounding, (arith("mul", cast(x, F32), factor),), F32)
        shifted = arith("add", whole, Literal(zero, F32))
        clamped = arith("min", arith("max", shifted, Literal(least, F32)), Literal(greatest, F32))
        return cast(clamped, I8, unsigned=unsigned)

    return sketch.elementwise(shape, [value, scale], body)


def add_int8_pipeline(sketch: Sketch) -> int:
    """A matmul of 2 to 4 dims, whose batches may broadcast and whose operands may be transposed."""
    rng = sketch.rng
    batch = rng.choice(["", "", "b", "ab"])

    def term(matrix: str) -> str:
        kept = "".join(letter for letter in batch if sketch.chance(0.75))
        return kept + (matrix[::-1] if sketch.chance(0.3) else matrix)

    left, right = term("mk"), term("kn")
    result = "".join(letter for letter in batch if letter in left + right) + "mn"
    op = replace(
        NAMED_OPS["quantized_matmul"], operands=f"{left},{right},,->{result}", order=result + "k"
    )
    return int8_pipeline(sketch, op, draw_geometry(sketch, op))


def int8_pipeline(sketch: Sketch, op: NamedOp, geometry: Geometry) -> int:
    left, right, _, _, result = map(geometry.shape, op.terms)
    floats = F32 in sketch.options.dtypes
    on_the_fly = floats and sketch.chance(0.3)
    source = quantize(sketch, sketch.input(left, F32)) if on_the_fly else sketch.operand(left, I8)
    operands = [source, sketch.operand(right, I8)]
    operands += [zero_point(sketch), zero_point(sketch), sketch.fill(result, 0, I32)]
    named = [x for x in NAMED_OPS.values() if x.operands == op.operands and sketch.chance(0.7)]
    value = sketch.named(named[0] if named else replace(op, name="generic"), operands, op.maps())

    last, dtype = len(result) - 1, F32 if floats else I32
    if sketch.chance(0.5):
        bias: Along = vector(sketch, result[last], dtype), [last]
    else:  # As a 1xN matrix, which a map with a constant in it broadcasts.
        bias = sketch.input([1, result[last]], dtype), [None, last]
    if not floats:
        return sketch.elementwise(result, [value, bias], lambda x, b: arith("add", x, b))
    value = sketch.elementwise(
        result,
        [value, scales(sketch, tuple(result), -sketch.rng.randint(1, 5), F32), bias],
        lambda x, scale, b: arith("add", arith("mul", cast(x, F32), scale), b),
    )
    return quantize(sketch, value) if sketch.chance(0.6) else value
