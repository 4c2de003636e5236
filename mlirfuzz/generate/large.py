"""Shapes of a real model's size, for which compilers choose other kernels."""

from collections.abc import Sequence

from mlirfuzz.generate.anchors import add_op, draw_layout
from mlirfuzz.generate.geometry import Geometry
from mlirfuzz.generate.layers import apply_layer
from mlirfuzz.generate.problems import Window
from mlirfuzz.generate.sizes import weighted
from mlirfuzz.generate.sketch import Sketch
from mlirfuzz.program.affine import Expr
from mlirfuzz.program.composite import CompositeOp
from mlirfuzz.program.composites.reductions import ArgCompare, ArgMax, Reduce
from mlirfuzz.program.dtypes import DType
from mlirfuzz.program.named import NAMED_OPS
from mlirfuzz.program.terms import accumulator_of

# Matrix units take the narrow types. Without them, emulating so many products is slow.
_TYPES = {DType.F16: 4, DType.I8: 3, DType.BF16: 1, DType.F32: 2}
_MOST_ITERATIONS = 1 << 25


def add_large_aligned(sketch: Sketch) -> Sequence[int]:
    rng, selected = sketch.rng, sketch.options.operand_types(NAMED_OPS["matmul"])
    dtype = weighted(rng, {x: _TYPES.get(x, 0.1) for x in selected})
    dims: dict[str, Expr]
    match weighted(rng, {"matmul": 3, "conv": 1, "reduction": 1.5}):
        case "matmul":
            op = draw_layout(rng, NAMED_OPS["matmul"])
            rows, columns = rng.choice([1, 8, 128, 256, 512]), rng.choice([128, 256, 512])
            deepest = min(_MOST_ITERATIONS // (rows * columns), (1 << 19) // columns)
            inner = rng.choice([x for x in (64, 128, 256, 512, 1024, 4096) if x <= deepest][-3:])
            geometry = Geometry({"m": rows, "n": columns, "k": inner})
        case "conv":
            op = NAMED_OPS[
                rng.choice(["conv_2d_nhwc_hwcf", "conv_2d_nhwc_fhwc", "conv_2d_nchw_fchw"])
            ]
            size, kernel = rng.choice([8, 16]), rng.choice([1, 3, 3])
            dims = {"n": 1, "c": rng.choice([64, 128]), "f": rng.choice([64, 128])}
            dims |= dict.fromkeys("hwHW", size) | dict.fromkeys("yx", kernel)
            geometry = Geometry(
                dims, dict.fromkeys("HW", Window(low=kernel // 2, high=kernel // 2))
            )
        case _:  # As over a vocabulary.
            shape = [rng.choice([1, 1, 2, 4]), rng.choice([16384, 32000, 32768, 65536])]
            kinds: list[type[CompositeOp]] = [Reduce, ArgMax, ArgCompare]
            return apply_layer(rng.choice(kinds), sketch, sketch.input(shape, dtype))
    return [add_op(sketch, op, geometry, (dtype, dtype, accumulator_of(dtype)))]
