"""Running an op that is defined by the structured ops into which it decomposes."""

from collections.abc import Callable, Sequence

from mlirfuzz.interpret.errors import CannotInterpret
from mlirfuzz.interpret.machine import Frame
from mlirfuzz.interpret.values import Value, lift, shape_of
from mlirfuzz.oracle.bounded import Bounded
from mlirfuzz.oracle.evaluate import evaluate_bounded, require_affordable
from mlirfuzz.program.build import Builder
from mlirfuzz.program.dtypes import DType


def decomposed(
    frame: Frame,
    steps: Callable[[Builder, Sequence[int]], Sequence[int]],
    operands: Sequence[Value],
    dtypes: Sequence[DType],
) -> list[Bounded]:
    """The values of the nodes that `steps` builds from a node for each operand."""
    build, shapes = Builder(), [shape_of(operand) for operand in operands]
    if not all(map(all, shapes)):
        raise CannotInterpret("an operand has no elements")
    nodes = [build.input(shape, dtype) for shape, dtype in zip(shapes, dtypes, strict=True)]
    program = build.finish(*steps(build, nodes))
    require_affordable(program, {})
    return evaluate_bounded(program, map(lift, operands), frame.machine.numerics)
