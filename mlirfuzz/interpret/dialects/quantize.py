"""`iree_linalg_ext`: affine quantization, whose arithmetic is in the type of the scale."""

from collections.abc import Callable
from functools import partial

from mlirfuzz.interpret.elementwise import compute
from mlirfuzz.interpret.ir import Op
from mlirfuzz.interpret.machine import Frame, Rule
from mlirfuzz.interpret.structured import LoopNest, run_loops
from mlirfuzz.interpret.values import Value
from mlirfuzz.oracle.bounded import Bounded
from mlirfuzz.program.dtypes import DType
from mlirfuzz.program.formulas import call
from mlirfuzz.program.scalar import Element, Scalar, arith, cast


def _quantize(op: Op, dtype: DType, x: Scalar, scale: Scalar, *zero_point: Scalar) -> Scalar:
    level: Scalar = call("math.roundeven", call("arith.divf", cast(x, scale.dtype), scale))
    for zero in zero_point:
        level = arith("add", level, cast(zero, scale.dtype, unsigned=op.attr("zp_unsigned", False)))
    level = call("arith.maxnumf", level, op.attr("quant_min"))
    level = call("arith.minnumf", level, op.attr("quant_max"))
    return cast(level, dtype, unsigned=op.attr("storage_unsigned", False))


def _dequantize(op: Op, dtype: DType, x: Scalar, scale: Scalar, *zero_point: Scalar) -> Scalar:
    level = cast(x, DType.I64, unsigned=op.attr("input_unsigned", False))
    for zero in zero_point:
        level = arith("sub", level, cast(zero, DType.I64, unsigned=op.attr("zp_unsigned", False)))
    return cast(arith("mul", cast(level, scale.dtype), scale), dtype)


def _each(body: Callable[..., Scalar], frame: Frame, op: Op, *operands: Value) -> list[Bounded]:
    *inputs, init = (Element(number, x.dtype) for number, x in enumerate(op.operand_types))
    formula, maps = body(op, init.dtype, *inputs), op.attr("indexing_maps")
    nest = LoopNest(maps, [False] * maps[0].dims, op.operand_types, 1)
    return run_loops(
        frame, nest, lambda elements, _: [compute(frame, formula, *elements)], operands
    )


RULES: dict[str, Rule] = {
    "iree_linalg_ext.quantize_affine": partial(_each, _quantize),
    "iree_linalg_ext.dequantize_affine": partial(_each, _dequantize),
}
